package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// clusterWriter carries out choices for workloads that were read from a cluster: as commands
// on OpenShift, and as manifests for OpenShift on the cluster that is being left.
type clusterWriter struct{}

func (clusterWriter) directory(c *Choice) string {
	if _, live := c.origin().(workload.Live); live {
		return "."
	}
	return ""
}

func (clusterWriter) write(p *planner, choices []*Choice) {
	var s script
	for _, c := range choices {
		switch live := c.origin().(workload.Live); {
		case live.Cluster.Leaving:
			p.fail(p.export(c, live), c)
		case len(c.Remedy.Images) > 0:
			p.note(c.source(), "%s needs its new image before its pod can change, so it gets no command yet: deploy that image, and run fix again", c)
		default:
			s.cluster = live.Cluster
			p.fail(p.patchLive(&s, c, live), c)
		}
	}
	if s.cluster != nil {
		p.commands = append(p.commands, s.parts()...)
	}
}

// patchLive adds the commands that carry out a choice.
func (p *planner) patchLive(s *script, c *Choice, live workload.Live) error {
	w := c.Workload
	have, want, err := storedAndEdited(c, live)
	if err != nil {
		return err
	}
	patch := jsonPatch(nil, have, want)
	switch {
	case patch.IsEmpty() && len(c.Remedy.ConfigMaps) == 0:
	case live.Manager != "" && w.Observed.Owner == "": // a remedy that an owner would undo has been chosen by name
		return fmt.Errorf("%s manages it and would undo a patch, so the change belongs in %s; run fix there, or make the edits above by hand", live.Manager, live.Source)
	case !patch.IsEmpty() && (w.Kind == "Pod" || w.Kind == "Job"):
		return fmt.Errorf("the API server does not let a %s's pod change: run fix on its manifest, or make it again with this JSON patch: %s", w.Kind, patch.JSON())
	}
	if err := s.addObjects(c); err != nil {
		return err
	}
	for _, edit := range c.Remedy.ConfigMaps {
		after, ok := edit.Apply(edit.Script)
		if !ok {
			return byHand(edit, errNotWrittenOut)
		}
		change := jsonPatcher{document.NewList()}
		change.add("test", "/data/"+pointerEscapes.Replace(edit.Key), document.NewString(edit.Script))
		change.add("replace", "/data/"+pointerEscapes.Replace(edit.Key), document.NewString(after))
		s.patch(w.Namespace, "", "configmap", edit.Name, change.operations)
	}
	if patch.IsEmpty() {
		return nil
	}
	for _, data := range c.Remedy.Data {
		if data.Required && !data.NewClaim {
			s.require(quote.Command("oc", "wait", "job/"+data.Job.Name, "-n", w.Namespace, "--for=condition=complete", "--timeout=0"))
			p.note(c.source(), "the commands stop unless Job/%s has handed claim %s over; `scan -v` prints that Job", data.Job.Name, data.Claim)
		}
	}
	s.patch(w.Namespace, workload.KindNamed(w.Kind).Groups[0], strings.ToLower(w.Kind), w.Name, patch)
	stuck := w.Kind == "StatefulSet" && len(w.Observed.Status.Failures) > 0
	if stuck || w.Kind == "ReplicaSet" || w.Kind == "ReplicationController" {
		p.note(c.source(), "%s does not replace these pods when it is patched: delete them afterwards", c)
	}
	return nil
}

// storedAndEdited returns an object as the server has it, and with a choice's edits. The
// template that was judged will not do: it has resolved images, and what was only supposed.
func storedAndEdited(c *Choice, live workload.Live) (have, want *document.Node, err error) {
	if have, err = document.ParseJSON([]byte(live.Stored)); err != nil {
		return nil, nil, err
	}
	want = have.Clone()
	template := want.Get(c.Workload.TemplateKeys()...)
	err = podTemplate{root: template}.apply(c.Remedy.Fields)
	// The server would fill the account's name in again from its old spelling.
	if spec := template.Get("spec"); spec.Get("serviceAccount") != nil && spec.Get("serviceAccountName") == nil {
		spec.Delete(spec.Get("serviceAccount"))
	}
	return have, want, err
}

// addObjects adds the commands that create what a choice needs beside its workload.
func (s *script) addObjects(c *Choice) error {
	namespace := c.Workload.Namespace
	if from := c.Remedy.Grant; from != nil {
		grant, err := parseGrant(from)
		if err != nil {
			return err
		}
		if from.Custom != nil {
			s.apply("", from.Custom.YAML, s.isAdministrator())
		}
		if len(grant.objects) > 0 {
			s.apply(namespace, grant.yaml(), s.isAdministrator())
		}
		if !s.isAdministrator() {
			s.requireGrant(namespace, scc.Account(namespace, from.ServiceAccount).Name, from.SCC)
		}
	}
	for _, object := range c.Remedy.Objects {
		if !object.ClusterScoped {
			s.apply(namespace, object.YAML, s.cluster.May("create", "", strings.ToLower(object.Kind)+"s", namespace))
		} else {
			s.apply("", object.YAML, s.isAdministrator()) // it has no namespace, or its own
		}
	}
	if !s.isAdministrator() && slices.ContainsFunc(c.Remedy.Objects, func(o result.Object) bool { return o.ClusterScoped }) {
		s.unseen = true
	}
	return nil
}
