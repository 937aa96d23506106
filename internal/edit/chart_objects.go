package edit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/gotemplate"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
)

// addObjects adds a template for what goes beside a workload.
func (r *release) addObjects(c *Choice) error {
	additions, err := r.additions(c, r.now[c.objectName()], path.Join(r.Dir(), helm.ChartFile))
	if err != nil || len(additions) == 0 {
		return err
	}
	if err := r.render(); err != nil { // another release may have added the same
		return err
	}
	for _, added := range additions {
		added.objects = slices.DeleteFunc(added.objects, func(object *document.Node) bool {
			return r.now.has(object.Text("kind"), object.Text("metadata", "name"), c.Workload)
		})
		if len(added.objects) > 0 {
			err = cmp.Or(err, r.addTemplate(c, added))
		}
	}
	return err
}

func (r *release) addTemplate(c *Choice, added addition) error {
	if r.Name == "" && added.isGrant && (r.inValues[c.Remedy.Grant.ServiceAccount] || len(r.expressionsOf(c.objectName())) == 0) {
		r.noteOn(r.File(), "a grant names its account outright; if the chart derives that from the release's name, run fix with --release-name")
	}
	if helm.IsPackage(r.Chart) {
		name, err := r.create(r.Dir(), added.fileStem(c.Workload.Name), ".yaml", added.yaml())
		r.noteOn(name, "a packaged chart cannot hold %s, so apply it before you install, and scan it with the chart: oc apply -f %s", path.Base(name), quote.Word(name))
		return err
	}
	added.followNamespace(r.Namespace)
	text := r.templateFor(added.grant, added.isGrant || r.shared)
	if accounts, rest := divide(added.objects, func(o *document.Node) bool { return o.Text("kind") == "ServiceAccount" }); !r.shared && len(accounts) > 0 && len(rest) > 0 {
		// The pod names its account on every cluster.
		text = r.templateFor(grant{objects: accounts}, false) + "---\n" + r.templateFor(grant{rest, added.justification}, true)
	}
	before, text := r.now, r.withExpressions(c.objectName(), "", text)
	_, err := r.create(path.Join(r.Chart, "templates"), added.fileStem(c.Workload.Name), ".yaml", text)
	if err = cmp.Or(err, r.render()); err != nil {
		return err
	}
	for _, object := range added.objects {
		if r.now[nameOf(object)] == nil {
			return fmt.Errorf("when it is rendered again, the chart has no %s/%s", object.Text("kind"), object.Text("metadata", "name"))
		}
	}
	return cmp.Or(r.now.check(before), r.checkOwnClaims(c, added))
}

// templateFor makes objects render only for this release, if a deployer names it.
func (r *release) templateFor(objects grant, onlyOnOpenShift bool) string {
	var conditions []string
	if onlyOnOpenShift {
		conditions = append(conditions, onOpenShift)
	}
	if r.unit.Deployer != nil {
		conditions = append(conditions, fmt.Sprintf("eq .Release.Name %q", r.Name), fmt.Sprintf("eq .Release.Namespace %q", r.Namespace))
	}
	text := strings.ReplaceAll(objects.yaml(), "{{", `{{ "{{" }}`)
	switch len(conditions) {
	case 0:
		return text
	case 1:
		return gotemplate.Conditional("", text, conditions[0])
	}
	return gotemplate.Conditional("", text, "and ("+strings.Join(conditions, ") (")+")")
}
