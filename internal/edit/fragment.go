package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/source/document"
)

// fragmentWriter gives what a pod needs in order to run an image or a Dockerfile that came without one.
type fragmentWriter struct{}

func (fragmentWriter) directory(c *Choice) string {
	if c.Workload == nil {
		return "."
	}
	return ""
}

func (fragmentWriter) write(p *planner, choices []*Choice) {
	for _, c := range choices {
		p.fail(p.addFragment(c), c)
	}
}

func (p *planner) addFragment(c *Choice) error {
	pod, _ := document.Parse("spec: {containers: [{name: app}]}") // as the scan judged it
	if err := (podTemplate{root: pod}).apply(c.Remedy.Fields); err != nil {
		return err
	}
	if containers := pod.Get("spec", "containers"); len(containers.All()[0].Children) == 1 {
		pod.Get("spec").Delete(containers)
	}
	var text strings.Builder
	text.WriteString(comment([]string{fmt.Sprintf("Add this to the pod template of each workload that runs %s.", c)}) + inplace.Format(pod))
	objects := c.Remedy.Objects
	if grant := c.Remedy.Grant; grant != nil {
		if objects = slices.Concat(objects, grant.Objects); grant.Custom != nil {
			objects = append(objects, *grant.Custom)
		}
	}
	for _, object := range objects {
		text.WriteString("---\n" + object.YAML)
	}
	p.fragments = append(p.fragments, text.String())
	return nil
}
