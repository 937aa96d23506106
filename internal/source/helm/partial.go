package helm

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/sccfit/sccfit/internal/result"
)

// mostFailures bounds the renderings that are spent on a chart whose templates fail one after another.
const mostFailures = 20

// rendered is the text of each template that could be rendered, by its name in Helm.
type rendered struct {
	files    map[string]string
	failures []failure
	required []string // the chart's message for each required value that is not set
}

type failure struct {
	template string
	err      error
}

// renderTemplates goes on where Helm would stop: a required value becomes a placeholder, and a template that fails is left out.
func renderTemplates(ready prepared) (r rendered, err error) {
	functions := RepeatableFunctions()
	functions["required"] = func(message string, value any) any {
		if value != nil && value != "" {
			return value
		}
		if !slices.Contains(r.required, message) {
			r.required = append(r.required, message)
		}
		return "<required>"
	}
	for {
		if r.files, err = (engine.Engine{CustomTemplateFuncs: functions}).Render(ready.chart, ready.scope); err == nil {
			return r, nil
		}
		name := dropTemplateIn(err.Error(), ready.chart)
		if r.failures = append(r.failures, failure{name, err}); name == "" || len(r.failures) > mostFailures {
			return r, r.failures[0].err
		}
	}
}

// eachTemplate visits the templates of a chart and of its subcharts.
func eachTemplate(of *chart.Chart, visit func(owner *chart.Chart, name string, template *common.File)) {
	for _, template := range of.Templates {
		visit(of, path.Join(of.ChartFullPath(), template.Name), template)
	}
	for _, dependency := range of.Dependencies() {
		eachTemplate(dependency, visit)
	}
}

func isPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }

// dropTemplateIn takes from a chart the first template that an error names, and returns its name. A partial stays.
func dropTemplateIn(message string, of *chart.Chart) (dropped string) {
	first, drop := len(message), func() {}
	eachTemplate(of, func(owner *chart.Chart, name string, template *common.File) {
		if at := strings.Index(message, name); at >= 0 && !isPartial(name) && (at < first || at == first && len(name) > len(dropped)) {
			first, dropped = at, name
			drop = func() {
				owner.Templates = slices.DeleteFunc(slices.Clone(owner.Templates), func(other *common.File) bool { return other == template })
			}
		}
	})
	drop()
	return dropped
}

// requiredValue names a value that a chart asks for with a message, if its templates show which that is.
func requiredValue(of *chart.Chart, message string) result.NotJudged {
	const value = `\$?\.Values\.([\w.]+)`
	call := `required\s+["` + "`]" + regexp.QuoteMeta(message) + "[\"`]"
	asks := regexp.MustCompile(call + `\s+` + value + `|` + value + `\s*\|\s*` + call)
	key, quoted := "KEY", ""
	eachTemplate(of, func(owner *chart.Chart, _ string, template *common.File) {
		if strings.Contains(string(template.Data), message) { // one that was put together may hold a value
			quoted = ": " + strings.Join(strings.Fields(message), " ")
		}
		if match := asks.FindSubmatch(template.Data); match != nil {
			key = strings.Join(append(keysOf(owner), string(match[1])+string(match[2])), ".")
		}
	})
	return result.NotJudged{
		Reason: "a required value is not set, so the chart was judged with a placeholder for it" + quoted,
		Settle: "pass --set " + key + "=VALUE, or the --values that have it",
	}
}

// keysOf returns where a subchart's values are among the release's.
func keysOf(sub *chart.Chart) []string {
	if sub.IsRoot() {
		return nil
	}
	return append(keysOf(sub.Parent()), sub.Name())
}
