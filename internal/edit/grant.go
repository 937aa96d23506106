package edit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

const commentWidth = 100

// grant is the objects that go beside a workload.
type grant struct {
	objects       []*document.Node
	justification []string
}

func parseGrant(from *result.Grant) (grant, error) {
	g := grant{justification: from.Justification}
	for _, generated := range from.Objects {
		object, err := document.Parse(generated.YAML)
		if err != nil || object == nil {
			return g, fmt.Errorf("the generated %s/%s is not an object", generated.Kind, generated.Name)
		}
		g.objects = append(g.objects, object)
	}
	return g, nil
}

// prepareGrant returns the grant for a choice's workload, and puts its custom
// SCC, if it has one, in a file of its own next to the given one.
func (p *planner) prepareGrant(c *Choice, workload *document.Node, beside string) (grant, error) {
	from := c.Remedy.Grant
	g, err := parseGrant(from)
	if err != nil {
		return g, err
	}
	g.precede(workload.Get("metadata", "annotations"))
	if c.Workload.NamespaceAssumed {
		g.followNamespace(c.Workload.Namespace)
	}
	switch {
	case from.Custom == nil:
	case beside == source.Stdin:
		p.command(applyCommand("", from.Custom.YAML))
	default:
		var name string
		name, err = p.create(path.Dir(beside), "scc-"+safeName(from.Custom.Name), ".yaml", from.Custom.YAML)
		p.note(result.Source{File: name}, "a cluster administrator must apply this SCC before %s can start: oc apply -f %s", c, quote.Word(name))
	}
	return g, err
}

// precede makes the objects ready in time for a workload with the given
// annotations. A hook or an early wave runs before ordinary objects are made,
// and would wait for its account for ever.
func (g grant) precede(annotations *document.Node) {
	timing := document.NewMapping()
	for _, key := range []string{"helm.sh/hook", "argocd.argoproj.io/hook", "argocd.argoproj.io/sync-wave"} {
		if value := annotations.Get(key); value != nil {
			timing.Set(value, key)
		}
	}
	if timing.Get("helm.sh/hook") != nil {
		weight, _ := strconv.Atoi(annotations.Text("helm.sh/hook-weight")) // Helm takes anything else as 0 too
		timing.Set(document.NewString(strconv.Itoa(weight-1)), "helm.sh/hook-weight")
	}
	for _, object := range g.objects {
		for _, annotation := range timing.All() {
			object.Set(annotation, "metadata", "annotations", annotation.Key)
		}
	}
}

// followNamespace lets the objects go wherever the workload is applied. RBAC
// takes a RoleBinding's account that names no namespace to be in the binding's own.
func (g grant) followNamespace(assumed string) {
	for _, object := range g.objects {
		holders := []*document.Node{object.Get("metadata")}
		if object.Text("kind") == "RoleBinding" {
			holders = append(holders, object.All("subjects")...)
		}
		for _, holder := range holders {
			if holder.Text("namespace") == assumed {
				holder.Delete(holder.Get("namespace"))
			}
		}
	}
}

// rename changes the name of one of the objects, and the others' references to it.
func (g grant) rename(kind, from, to string) {
	for _, object := range g.objects {
		for _, holder := range append(object.All("subjects"), object.Get("roleRef"), object.Get("metadata")) {
			if holder.Text("name") == from && cmp.Or(holder.Text("kind"), object.Text("kind")) == kind {
				holder.Set(document.NewString(to), "name")
			}
		}
	}
}

// annotate puts the justification where no comment can go.
func (g grant) annotate() {
	for _, object := range g.objects {
		if object.Text("kind") == "RoleBinding" && len(g.justification) > 0 {
			object.Set(document.NewString(strings.Join(g.justification, " ")), "metadata", "annotations", "kubernetes.io/description")
		}
	}
}

func (g grant) documents(asJSON bool) []string {
	if asJSON {
		g.annotate()
	}
	var documents []string
	for i, object := range g.objects {
		switch {
		case asJSON:
			documents = append(documents, string(object.JSON())+"\n")
		case i == 0:
			documents = append(documents, comment(g.justification)+inplace.Format(object))
		default:
			documents = append(documents, inplace.Format(object))
		}
	}
	return documents
}

func (g grant) yaml() string { return strings.Join(g.documents(false), "---\n") }

// comment returns YAML comment lines, starting a new one for each sentence.
func comment(sentences []string) string {
	var text strings.Builder
	for _, sentence := range sentences {
		words := strings.FieldsFunc(sentence, func(c rune) bool { return c == ' ' || !unicode.IsPrint(c) })
		if len(words) > 0 {
			text.WriteString("# " + strings.Join(printable.Wrap(strings.Join(words, " "), commentWidth-len("#   ")), "\n#   ") + "\n")
		}
	}
	return text.String()
}

// checkProject warns where Argo CD would not sync a grant.
func (p *planner) checkProject(c *Choice) {
	from := c.Remedy.Grant
	if from == nil || c.Workload == nil || source.UnitOf(c.Workload) == nil || source.UnitOf(c.Workload).Application == nil {
		return
	}
	objects := slices.Clone(from.Objects)
	if from.Custom != nil {
		objects = append(objects, *from.Custom)
	}
	for _, generated := range objects {
		object, _ := document.Parse(generated.YAML) // parseGrant reports a broken one
		group, namespace := strings.TrimSuffix(path.Dir(object.Text("apiVersion")), "."), c.Workload.Namespace
		if strings.HasPrefix(generated.Kind, "Cluster") || generated.Kind == "SecurityContextConstraints" {
			namespace = ""
		}
		if why := source.UnitOf(c.Workload).Application.Refusal(group, generated.Kind, namespace); why != "" {
			p.note(c.source(), "Argo CD will refuse to sync %s/%s: %s; allow it there, or move it to an application that may create it",
				generated.Kind, generated.Name, why)
		}
	}
}
