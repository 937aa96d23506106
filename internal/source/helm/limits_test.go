package helm

import (
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

func TestARenderingIsBounded(t *testing.T) {
	for _, c := range []struct {
		template string
		limit    time.Duration
		want     string
	}{
		{`{{ until 3 }} {{ until -2 }} {{ untilStep 1 8 3 }} {{ untilStep 1 8 0 }} {{ untilStep 8 1 1 }}`, time.Hour, "[0 1 2] [0 -1] [1 4 7] [] []"},
		{`{{ range until 100000 }}{{ $_ := until 100000 }}{{ end }}`, time.Hour, "loops count more than 10000000 numbers"},
		{`{{ range 20000000 }}{{ end }}`, time.Nanosecond, "still running after 1ns"},
	} {
		loaded := &chart.Chart{
			Metadata:  &chart.Metadata{Name: "shop", APIVersion: "v2"},
			Templates: []*common.File{{Name: "templates/a.yaml", Data: []byte(c.template)}},
		}
		files, err := renderWithin(c.limit, loaded, common.Values{"Values": common.Values{}})
		got := files["shop/templates/a.yaml"]
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s gave %q, want %q", c.template, got, c.want)
		}
	}
}
