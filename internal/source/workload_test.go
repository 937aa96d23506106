package source

import (
	"fmt"
	"strings"
	"testing"
)

func TestAContainerWithNoNameIsAProblem(t *testing.T) {
	inv := loadText("{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{image: a}]}}")
	if said := fmt.Sprint(inv.Problems); len(inv.Workloads) > 0 || !strings.Contains(said, "a container has no name") {
		t.Errorf("got %d workloads, and %s", len(inv.Workloads), said)
	}
}
