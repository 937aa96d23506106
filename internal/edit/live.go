package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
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
	var patched []*Choice
	for _, c := range choices {
		switch live := c.origin().(workload.Live); {
		case live.Cluster.Leaving:
			p.fail(p.export(c, live), c)
		case len(c.Remedy.Images) > 0:
			p.note(c.source(), "%s needs its new image before its pod can change, so it gets no command yet: deploy that image, and run fix again", c)
		default:
			s.cluster, patched = live.Cluster, append(patched, c)
			p.fail(s.addObjects(c), c)
		}
	}
	p.patchScripts(&s, patched)
	for _, c := range patched {
		p.fail(p.patchLive(&s, c), c)
	}
	p.commands = append(p.commands, s.parts()...)
}

// patchScripts adds one patch for each script in a ConfigMap, however many workloads need a change to it.
func (p *planner) patchScripts(s *script, choices []*Choice) {
	type place struct{ namespace, name, key, before string }
	var places []place
	after := map[place]string{}
	for _, c := range choices {
		for _, edit := range c.Remedy.ConfigMaps {
			at := place{c.Workload.Namespace, edit.Name, edit.Key, edit.Script}
			text, ok := edit.Apply(cmp.Or(after[at], edit.Script))
			if !ok {
				p.fail(fmt.Errorf("another workload needs a different change to %s of ConfigMap/%s; fix that one, then scan again", edit.Key, edit.Name), c)
				continue
			}
			places = distinct.Append(places, at)
			after[at] = text
			p.note(c.source(), "the pods of %s run the edited %s when they next start", c, edit.Key)
		}
	}
	for _, at := range places {
		patch, pointer := jsonPatcher{document.NewList()}, "/data/"+pointerEscapes.Replace(at.key)
		patch.add("test", pointer, document.NewString(at.before))
		patch.add("replace", pointer, document.NewString(after[at]))
		s.patch(at.namespace, "", "configmap", at.name, patch.operations)
	}
}

// patchLive adds the command that changes a choice's workload.
func (p *planner) patchLive(s *script, c *Choice) error {
	w, live := c.Workload, c.origin().(workload.Live)
	have, want, err := storedAndEdited(c, live)
	if err != nil {
		return err
	}
	patch := jsonPatch(have, want)
	switch {
	case patch.IsEmpty() && len(c.Remedy.ConfigMaps) == 0:
		return nil
	case live.Manager != "" && w.Observed.Owner == "": // a remedy that an owner would undo has been chosen by name
		return fmt.Errorf("%s manages it and would undo a patch, so the change belongs in %s; run fix on a checkout of that, or make the edits above by hand", live.Manager, live.Source)
	case patch.IsEmpty():
		return nil
	case w.Kind == "Pod" || w.Kind == "Job":
		return fmt.Errorf("the API server does not let a %s's pod change: run fix on its manifest, or make it again with this JSON patch: %s", w.Kind, patch.JSON())
	}
	for _, data := range c.Remedy.Data {
		if data.Required && !data.NewClaim {
			s.checks = distinct.Append(s.checks, check{
				command:   quote.Command("oc", "wait", "job/"+data.Job.Name, "-n", w.Namespace, "--for=condition=complete", "--timeout=0"),
				otherwise: "Job/" + data.Job.Name + " has not handed claim " + data.Claim + " over; if that was done, or it holds no data, set DATA_DONE=yes",
				unless:    "DATA_DONE",
			})
			p.note(c.source(), "the commands stop unless Job/%s has handed claim %s over; `scan -v` prints that Job", data.Job.Name, data.Claim)
		}
	}
	s.patch(w.Namespace, workload.KindNamed(w.Kind).Groups[0], strings.ToLower(w.Kind), w.Name, onlyFor(have, patch))
	stuck := w.Kind == "StatefulSet" && len(w.Observed.Status.Failures) > 0
	if stuck || w.Kind == "ReplicaSet" || w.Kind == "ReplicationController" || have.Text("spec", "updateStrategy", "type") == "OnDelete" {
		p.note(c.source(), "%s does not replace these pods when it is patched: delete them afterwards", c)
	}
	return nil
}

// onlyFor has a patch fail on another object of the same name, or on this one once its spec has changed. It could overwrite that change.
func onlyFor(object, patch *document.Node) *document.Node {
	guarded := jsonPatcher{document.NewList()}
	for _, key := range []string{"uid", "generation"} {
		if value := object.Get("metadata", key); value != nil {
			guarded.add("test", "/metadata/"+key, value)
		}
	}
	return document.NewList(slices.Concat(guarded.operations.All(), patch.All())...)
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
	for _, action := range c.Remedy.Actions {
		if action.Command != "" {
			s.changes = distinct.Append(s.changes, change{command: action.Command, permitted: s.cluster.IsAdministrator()})
		}
	}
	if from := c.Remedy.Grant; from != nil {
		grant, err := parseGrant(from)
		if err != nil {
			return err
		}
		if from.Custom != nil {
			s.apply("", from.Custom.YAML, s.cluster.IsAdministrator())
		}
		if len(grant.objects) > 0 {
			s.apply(namespace, grant.yaml(), s.cluster.IsAdministrator())
			s.requireGrant(namespace, from.ServiceAccount, from.SCC)
		}
	}
	for _, object := range c.Remedy.Objects {
		if object.ClusterScoped {
			s.apply("", object.YAML, s.cluster.IsAdministrator()) // it has no namespace, or its own
		} else {
			s.apply(namespace, object.YAML, s.cluster.May("create", "", strings.ToLower(object.Kind)+"s", namespace))
		}
	}
	return nil
}
