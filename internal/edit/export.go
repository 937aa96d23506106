package edit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
	"github.com/sccfit/sccfit/internal/workload"
)

// ExportDir is where the manifests go for the workloads of a cluster that is being left, unless an overlay is asked for.
const ExportDir = "openshift"

// export writes a workload of the cluster that is being left as a manifest for OpenShift, with its remedy. That cluster stays as it is.
func (p *planner) export(c *Choice, live workload.Live) error {
	w, dir := c.Workload, cmp.Or(p.opts.Overlay, ExportDir)
	p.exports = true
	_, object, err := storedAndEdited(c, live)
	if err != nil {
		return err
	}
	documents, err := p.exportedBeside(c, dir)
	if err != nil {
		return err
	}
	asManifest(object, w)
	name, err := p.create(dir, safeName(w.Namespace+"-"+strings.ToLower(w.Kind)+"-"+w.Name), ".yaml", strings.Join(append(documents, inplace.Format(object)), "---\n"))
	if err != nil {
		return err
	}
	p.note(result.Source{}, "%s has no SCC API, so nothing there is patched: the manifests in %s are for OpenShift, and lack what needs no change, such as Services and Secrets", live.Cluster.Name, dir)
	if live.Manager != "" {
		p.noteOn(name, "%s manages %s, so the lasting place for this change is %s", live.Manager, c, live.Source)
	}
	if p.opts.Overlay == "" {
		return nil
	}
	return p.listExport(dir, path.Base(name))
}

// exportedBeside returns the documents that go before a workload's. What an administrator applies gets a file of its own.
func (p *planner) exportedBeside(c *Choice, dir string) (documents []string, err error) {
	objects := c.Remedy.Objects
	if from := c.Remedy.Grant; from != nil {
		grant, err := parseGrant(from)
		if err != nil {
			return nil, err
		}
		if documents = grant.documents(false); from.Custom != nil {
			objects = append(slices.Clip(objects), result.Object{Kind: "scc", Name: from.Custom.Name, YAML: from.Custom.YAML, ClusterScoped: true})
		}
	}
	for _, object := range objects {
		if !object.ClusterScoped {
			node, err := document.Parse(object.YAML)
			if err != nil {
				return nil, err
			}
			documents = append(documents, inplace.Format(node.Set(document.NewString(c.Workload.Namespace), "metadata", "namespace")))
			continue
		}
		name, err := p.create(dir, safeName(strings.ToLower(object.Kind)+"-"+object.Name), ".yaml", object.YAML)
		if err != nil {
			return nil, err
		}
		p.noteOn(name, "a cluster administrator must apply this to OpenShift before %s can start: oc apply -f %s", c, quote.Word(name))
	}
	maps, err := editedConfigMaps(c)
	return append(documents, maps...), err
}

func editedConfigMaps(c *Choice) (documents []string, err error) {
	for _, edits := range groupBy(c.Remedy.ConfigMaps, func(edit result.ConfigMapEdit) string { return edit.Name }) {
		stored := c.Tree.Inventory.ConfigMaps[workload.Key{Namespace: c.Workload.Namespace, Name: edits[0].Name}]
		if stored == nil {
			return nil, byHand(edits[0], errNotWrittenOut)
		}
		edited := &corev1.ConfigMap{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: metav1.ObjectMeta{Name: stored.Name, Namespace: c.Workload.Namespace},
			Data: stored.DeepCopy().Data, BinaryData: stored.BinaryData,
		}
		for _, edit := range edits {
			var ok bool
			if edited.Data[edit.Key], ok = edit.Apply(edit.Script); !ok {
				return nil, byHand(edit, errNotWrittenOut)
			}
		}
		text, _ := json.Marshal(edited) // the API's own types always marshal
		node, err := document.ParseJSON(text)
		if err != nil {
			return nil, err
		}
		documents = append(documents, inplace.Format(node))
	}
	return documents, nil
}

// asManifest takes out of a stored object what its server and its controllers put in.
func asManifest(object *document.Node, w *workload.Workload) {
	drop := func(from *document.Node, keys ...string) {
		for _, key := range keys {
			if member := from.Get(key); member != nil {
				from.Delete(member)
			}
		}
	}
	metadata := object.Get("metadata").Set(document.NewString(w.Namespace), "namespace")
	drop(metadata, "uid", "resourceVersion", "generation", "creationTimestamp", "selfLink", "ownerReferences", "finalizers")
	drop(metadata.Get("annotations"), corev1.LastAppliedConfigAnnotation, "deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation")
	if metadata.Get("annotations").IsEmpty() {
		drop(metadata, "annotations")
	}
	template := object.Get(w.TemplateKeys()...)
	drop(template.Get("metadata"), "creationTimestamp")
	drop(template.Get("spec"), "serviceAccount")
	switch w.Kind {
	case "Job":
		drop(object.Get("spec"), "selector", "manualSelector")
		for _, labels := range []*document.Node{metadata.Get("labels"), template.Get("metadata", "labels")} {
			drop(labels, "controller-uid", "batch.kubernetes.io/controller-uid")
		}
	case "Pod":
		drop(object.Get("spec"), "nodeName", "priority", "preemptionPolicy")
	}
}

// listExport adds a file to the resources of the kustomization in dir.
func (p *planner) listExport(dir, name string) error {
	draft, err := p.read(cmp.Or(kustomize.FileIn(dir), path.Join(dir, "kustomization.yaml")))
	if err != nil {
		return err
	}
	const start = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n"
	text, line := cmp.Or(string(draft.After), start), "- "+name+"\n"
	switch {
	case strings.Contains(text, line):
		return nil
	case !strings.HasPrefix(text, start+"- ") && text != start:
		return fmt.Errorf("%s is not one that fix wrote; name a new directory with --overlay", draft.Path)
	}
	return draft.set([]byte(start + line + strings.TrimPrefix(text, start)))
}
