package edit

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/source/document"
)

// patchLive gives the commands that carry out a choice for a workload in a cluster.
func (p *planner) patchLive(c *Choice) error {
	w := c.Workload
	if from := c.Remedy.Grant; from != nil {
		grant, err := parseGrant(from)
		if err != nil {
			return err
		}
		if from.Custom != nil {
			p.command(applyCommand(w.Namespace, from.Custom.YAML))
		}
		if len(grant.objects) > 0 {
			p.command(applyCommand(w.Namespace, grant.yaml()))
		}
	}
	for _, object := range c.Remedy.Objects {
		namespace := w.Namespace
		if object.ClusterScoped {
			namespace = "" // it has none, or its own
		}
		p.command(applyCommand(namespace, object.YAML))
	}
	patch, err := livePatch(c)
	if err != nil || patch.IsEmpty() {
		return err
	}
	if w.Kind == "Pod" || w.Kind == "Job" {
		p.note(c.source(), "%s cannot be patched, because the API server does not let a %s's pod change: "+
			"make it again from its manifest, with this JSON patch: %s", c, w.Kind, patch.JSON())
		return nil
	}
	p.command(fmt.Sprintf("oc patch %s -n %s --type=json -p %s",
		quote.Word(strings.ToLower(w.Kind)+"/"+w.Name), quote.Word(w.Namespace), quote.Word(string(patch.JSON()))))
	if w.Kind == "ReplicaSet" || w.Kind == "ReplicationController" {
		p.note(c.source(), "%s does not replace its pods when it is patched: delete them afterwards", c)
	}
	return nil
}

func livePatch(c *Choice) (*document.Node, error) {
	// The API server marshals these same types, so it has every mapping that this has.
	data, err := json.Marshal(c.Workload.Template)
	if err != nil {
		return nil, err
	}
	have, err := document.ParseJSON(data)
	if err != nil {
		return nil, err
	}
	want := have.Clone()
	err = podTemplate{root: want}.apply(c.Remedy.Fields)
	return jsonPatch(c.Workload.TemplateKeys(), have, want), err
}

func applyCommand(namespace, objects string) string {
	words := []string{"oc", "apply", "-n", namespace, "-f", "-"}
	if namespace == "" {
		words = slices.Delete(words, 2, 4)
	}
	return fmt.Sprintf("%s <<'EOF'\n%s\nEOF", quote.Command(words...), strings.TrimRight(objects, "\n"))
}
