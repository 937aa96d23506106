package helm

import (
	"cmp"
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
	required []requirement
}

// requirement is a value that a chart requires, and that is not set.
type requirement struct {
	message   string
	isLiteral bool     // the message stands in a template; one that was put together may hold a value
	keys      []string // nil if the templates do not show which value it is
	isFilled  bool
}

const placeholder = "<required>"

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
		if !slices.ContainsFunc(r.required, func(known requirement) bool { return known.message == message }) {
			r.required = append(r.required, requirementIn(ready.chart, message))
		}
		return placeholder
	}
	for {
		if r.files, err = (engine.Engine{CustomTemplateFuncs: functions}).Render(ready.chart, ready.scope); err == nil {
			return r, nil
		}
		if r.fillIn(ready.values()) { // a template may use the value itself, once it has required it
			continue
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

func requirementIn(of *chart.Chart, message string) requirement {
	const value = `\$?\.Values\.([\w.]+)`
	call := `required\s+["` + "`]" + regexp.QuoteMeta(strings.ToValidUTF8(message, "")) + "[\"`]"
	asks, found := regexp.MustCompile(call+`\s+`+value+`|`+value+`\s*\|\s*`+call), requirement{message: message}
	eachTemplate(of, func(owner *chart.Chart, _ string, template *common.File) {
		found.isLiteral = found.isLiteral || strings.Contains(string(template.Data), message)
		if match := asks.FindSubmatch(template.Data); match != nil {
			found.keys = append(keysOf(owner), strings.Split(string(match[1])+string(match[2]), ".")...)
		}
	})
	return found
}

// fillIn gives the required values their placeholder, and reports whether that changed any.
func (r rendered) fillIn(values map[string]any) (changed bool) {
	for i, required := range r.required {
		r.required[i].isFilled = true
		if keys := required.keys; keys != nil && tableOf(values, keys) != nil && !required.isFilled {
			tableOf(values, keys)[keys[len(keys)-1]], changed = placeholder, true
		}
	}
	return changed
}

func (r requirement) omission() result.NotJudged {
	reason := "a required value is not set, so the chart was judged with a placeholder for it"
	if r.isLiteral && r.message != "" {
		reason += ": " + strings.Join(strings.Fields(r.message), " ")
	}
	return result.NotJudged{Reason: reason, Settle: "pass --set " + cmp.Or(strings.Join(r.keys, "."), "KEY") + "=VALUE, or the --values that have it"}
}

// keysOf returns where a subchart's values are among the release's.
func keysOf(sub *chart.Chart) []string {
	if sub.IsRoot() {
		return nil
	}
	return append(keysOf(sub.Parent()), sub.Name())
}
