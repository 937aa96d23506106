package edit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

// addition is objects that go beside a workload: its grant, or the claims and the like that its remedy makes.
type addition struct {
	grant
	isGrant bool
}

// fileStem starts the name of a file that holds them.
func (a addition) fileStem(workload string) string {
	if a.isGrant {
		return safeName(workload) + "-grant"
	}
	return safeName(workload) + "-" + strings.ToLower(a.objects[0].Text("kind"))
}

// additions returns what goes beside a choice's workload. What only a cluster
// administrator may apply goes in a file of its own, next to the given one.
func (p *planner) additions(c *Choice, workload *document.Node, beside string) (all []addition, err error) {
	if c.Remedy.Grant != nil {
		g, err := p.prepareGrant(c, workload, beside)
		if err != nil {
			return nil, err
		}
		all = append(all, addition{g, true})
	}
	var own result.Grant
	for _, object := range c.Remedy.Objects {
		switch {
		case !object.ClusterScoped:
			own.Objects = append(own.Objects, object)
		case beside == source.Stdin:
			p.command(applyCommand(c.Workload.Namespace, object.YAML))
		default:
			name, err := p.create(path.Dir(beside), strings.ToLower(object.Kind)+"-"+safeName(object.Name), ".yaml", object.YAML)
			if err != nil {
				return nil, err
			}
			p.noteOn(name, "a cluster administrator must apply this %s before %s can start: oc apply -f %s", object.Kind, c, quote.Word(name))
		}
	}
	if len(own.Objects) == 0 {
		return all, nil
	}
	g, err := parseGrant(&own)
	if g.precede(workload.Get("metadata", "annotations")); c.Workload.NamespaceAssumed {
		g.followNamespace(c.Workload.Namespace)
	}
	return append(all, addition{grant: g}), err
}

// addFragment gives what a pod needs in order to run an image or a Dockerfile that came without one.
func (p *planner) addFragment(c *Choice) error {
	pod, _ := document.Parse("spec: {containers: [{name: app}]}") // as the scan judged it
	if err := (podTemplate{root: pod}).apply(c.Remedy.Fields); err != nil {
		return err
	}
	if containers := pod.Get("spec", "containers"); len(containers.All()[0].Children) == 1 {
		pod.Get("spec").Delete(containers)
	}
	text := comment([]string{fmt.Sprintf("Add this to the pod template of each workload that runs %s.", c)}) + inplace.Format(pod)
	objects := c.Remedy.Objects
	if grant := c.Remedy.Grant; grant != nil {
		if objects = slices.Concat(objects, grant.Objects); grant.Custom != nil {
			objects = append(objects, *grant.Custom)
		}
	}
	for _, object := range objects {
		text += "---\n" + object.YAML
	}
	p.fragments = append(p.fragments, text)
	return nil
}
