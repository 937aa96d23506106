package edit

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/gotemplate"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
)

// expression is a name or a path as it was rendered, and as its source writes it.
type expression struct {
	rendered, written string
	isAccount         bool // so no other name is made from it
}

// mostExact orders expressions as they are to be tried.
func mostExact(a, b expression) int {
	return cmp.Or(len(b.rendered)-len(a.rendered), score(b.isAccount)-score(a.isAccount))
}

// replacePath puts the expression in place of a path, and of the start of any path below it.
func (e expression) replacePath(text string) string {
	if !strings.HasPrefix(e.rendered, "/") || e.rendered == "/" {
		return text
	}
	whole := regexp.MustCompile(`(^|[^\w./}-])` + regexp.QuoteMeta(e.rendered) + `($|[^\w.-])`)
	return whole.ReplaceAllString(text, "${1}"+strings.ReplaceAll(e.written, "$", "$$")+"${2}")
}

// replaceName puts the expression in place of a name, or of the start of one that was made from it.
func (e expression) replaceName(name string) string {
	if rest, ok := strings.CutPrefix(name, e.rendered); ok && (rest == "" || rest[0] == '-' && !e.isAccount) {
		return e.written + rest
	}
	return name
}

// expressionsOf returns how an object's template writes its name, its account and its mounts,
// so that what is added follows the release and its values as they do.
func (r *release) expressionsOf(object objectName) []expression {
	if known, ok := r.expressions[object]; ok || r.unit.Deployer != nil {
		return known
	}
	var found []expression
	rendered := []string{object.name}
	r.now[object].Walk(func(node *document.Node) {
		if node.Key == "serviceAccountName" || node.Key == "mountPath" {
			rendered = append(rendered, node.Value)
		}
	})
	for _, key := range []string{"name", "serviceAccountName", "mountPath"} {
		for _, written := range gotemplate.Expressions(r.objectOf(object).Template, key) {
			if value := r.evaluate(written); slices.Contains(rendered, value) && value != "" {
				found = append(found, expression{value, written, key == "serviceAccountName"})
			}
		}
	}
	slices.SortStableFunc(found, mostExact)
	r.expressions[object] = found
	return found
}

// evaluate returns what an expression gives in a template of its own, or "".
func (r *release) evaluate(written string) string {
	settings, drafts := r.Release, r.changed()
	settings.ValueFiles = r.files()
	drafts[document.RealPath(path.Join(r.Chart, "templates", "sccfit-expression.yaml"))] = []byte("kind: Expression\nvalue: " + written + "\n")
	output, _ := settings.Render(drafts) // it may need a variable of its own template
	return renderingOf(output)[objectName{kind: "Expression"}].Text("value")
}

var namingLine = lazy.Regexp(`^(\s*(?:- )?(name|claimName|serviceAccountName): )([\w.-]+)\n$`)

// withExpressions rewrites the lines of a text that the original lacks. In a pod, a plain name is a container's or a volume's.
func (r *release) withExpressions(object objectName, original, text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		if !strings.Contains("\n"+original, "\n"+line) {
			for _, e := range r.expressionsOf(object) {
				if match := namingLine.FindStringSubmatch(line); match == nil {
					line = e.replacePath(line)
				} else if (match[2] != "name" || original == "") && !r.inValues[match[3]] {
					line = match[1] + e.replaceName(match[3]) + "\n"
				}
			}
		}
		lines.WriteString(line)
	}
	return lines.String()
}

// checkOwnClaims refuses a claim that every release of the chart would share.
func (r *release) checkOwnClaims(c *Choice, added addition) error {
	other := r.Release
	other.Name, other.ValueFiles = "another-release", r.files()
	output, _ := other.Render(r.changed()) // if it fails, there can be no other release
	objects := renderingOf(output)
	for _, object := range added.objects {
		if name := nameOf(object); name.kind == "PersistentVolumeClaim" && objects[name] != nil && objects[c.objectName()] == nil && !r.inValues[name.name] {
			return fmt.Errorf("every release would share the claim %s; add one by hand that is named as the workload is", name.name)
		}
	}
	return nil
}
