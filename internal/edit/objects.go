package edit

import (
	"path"
	"strings"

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
			p.command(applyCommand("", object.YAML))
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
