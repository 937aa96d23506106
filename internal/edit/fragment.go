package edit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

// fragmentWriter gives what a pod needs where no file holds one: for an image, a Dockerfile or a Compose service.
// A Compose file serves the platform that is being left, so it stays as it is.
type fragmentWriter struct{}

func (fragmentWriter) directory(c *Choice) string {
	if c.Workload == nil {
		return "."
	}
	if c.Workload.Kind == result.KindComposeService {
		return path.Dir(c.source().File)
	}
	return ""
}

func (fragmentWriter) write(p *planner, choices []*Choice) {
	for _, c := range choices {
		if p.editScripts(c); c.Remedy.NeedsPod() {
			p.fail(p.addFragment(c), c)
		}
	}
}

func (p *planner) addFragment(c *Choice) error {
	pod, _ := document.Parse("spec: {containers: [{name: app}]}") // as the scan judged it
	lines := []string{fmt.Sprintf("Add this to the pod template of each workload that runs %s.", c)}
	if c.Workload != nil {
		pod.Get("spec", "containers").All()[0].Set(document.NewString(c.Workload.Name), "name")
		lines = []string{fmt.Sprintf("Add this to the pod template of the workload that replaces %s.", c)}
	}
	for _, field := range c.Remedy.Fields {
		if field.Op == result.RemoveField {
			lines = append(lines, fmt.Sprintf("Leave out %s.", field.Path))
		}
	}
	if err := (podTemplate{root: pod}).apply(c.Remedy.Fields); err != nil {
		return err
	}
	if containers := pod.Get("spec", "containers"); len(containers.All()) == 1 && len(containers.All()[0].Children) == 1 {
		pod.Get("spec").Delete(containers)
	}
	var text strings.Builder
	text.WriteString(comment(lines))
	if !pod.Get("spec").IsEmpty() {
		text.WriteString(inplace.Format(pod))
	}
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
