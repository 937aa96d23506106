package edit

import (
	"cmp"
	"encoding/json"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/scc"
)

// planWithResources plans each choice for a pod inside a custom resource as choices for the resources that its fields are
// written in. The writers then treat those as they do any object, and the choice stands or falls with all of them.
func (p *planner) planWithResources(choices []*Choice) {
	var all []*Choice
	parts := map[*Choice][]*Choice{}
	for _, c := range choices {
		origin, assembled := c.origin().(*source.Assembled)
		if !assembled {
			all = append(all, c)
			continue
		}
		var err error
		parts[c], err = c.byResource(origin)
		p.fail(err, c)
		all = append(all, parts[c]...)
	}
	p.plan(all)
	for c, own := range parts {
		for _, part := range own {
			p.fail(p.failed[part], c)
			p.outcomes[c] = cmp.Or(p.outcomes[c], p.outcomes[part])
		}
	}
}

func (c *Choice) byResource(origin *source.Assembled) (parts []*Choice, err error) {
	edits, err := origin.Edits(c.Workload, c.Remedy.Fields)
	for i, edit := range edits {
		part := *c
		if i > 0 { // all but the fields goes with the pod's own resource
			part.Remedy = result.Remedy{Summary: c.Remedy.Summary, OpenShiftOnly: c.Remedy.OpenShiftOnly}
		}
		part.Workload, part.Remedy.Fields = edit.Resource, edit.Fields
		if i == 0 && part.Remedy.Grant != nil && origin.Permissions() != nil {
			part.grantInResource(origin.Permissions())
		}
		parts = append(parts, &part)
	}
	return parts, err
}

// grantInResource makes the grant an item of an operator's permissions. Its account, role and binding are made from that.
func (c *Choice) grantInResource(permissions result.Path) {
	grant := *c.Remedy.Grant
	item, _ := json.Marshal(struct { // these types always marshal
		Account string              `json:"serviceAccountName"`
		Rules   []rbacv1.PolicyRule `json:"rules"`
	}{grant.ServiceAccount, []rbacv1.PolicyRule{scc.UseRule(grant.SCC)}})
	grant.Objects = nil
	c.Remedy.Grant, c.Remedy.Fields = &grant, append(c.Remedy.Fields, result.FieldEdit{Op: result.AppendItem, Path: permissions, Value: item})
}
