package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/tui/internal/inspect"
	"github.com/sccfit/sccfit/tui/internal/listing"
)

// copy goes through the terminal (OSC 52), and so works over SSH. The text is
// disarmed, since it is likely to be pasted into a shell.
func (a *app) copy(what, text string) tea.Cmd {
	a.say("Copied %s, if the terminal allows that.", what)
	return tea.SetClipboard(printable.Text(text))
}

// askCopy offers what there is to copy about a workload and one of its remedies, by default the staged or the best.
func (a *app) askCopy(item *listing.Item, remedy *result.Remedy) {
	r := &item.Result
	var choices []choice
	offer := func(what, text string) {
		if first, _, _ := strings.Cut(text, "\n"); text != "" {
			choices = append(choices, choice{what, first, func() tea.Cmd { return a.copy(what, text) }})
		}
	}
	name, config := strings.ToLower(r.Kind)+"/"+r.Name, a.configFor(item)
	// A remedy found under a what-if must not leave as though it were real.
	if remedy = cmp.Or(remedy, item.StagedOrBest()); remedy != nil && !a.session.Supposing() {
		offer("the fix command", a.options.Command(config, "fix", "--only", name, "--remedy", remedy.ID))
		choices = append(choices, choice{"the remedy's changes", remedy.Summary, func() tea.Cmd { return a.copyChanges(item, *remedy) }})
		if grant := remedy.Grant; grant != nil {
			offer("the grant's commands", strings.Join(grant.Commands, "\n"))
			offer("the grant's YAML", grantYAML(grant))
		}
		for _, plan := range remedy.Data {
			if plan.Job != nil {
				offer("the Job for "+plan.Claim, plan.Job.YAML)
			}
		}
	}
	offer("the explain command", a.options.Command(config, "explain", name))
	offer("the verify command", a.options.Command(config, "verify", "--only", name))
	offer("the admitted YAML", admittedYAML(r))
	a.offer("Copy", choices, "")
}

// configFor names the workload's project where another has one of the same name, which a command would otherwise take too.
func (a *app) configFor(item *listing.Item) scan.Config {
	config, namespace := a.session.Config(), item.Result.Namespace
	if slices.ContainsFunc(a.listing.Items, func(other listing.Item) bool { return other.Name == item.Name && other.Result.Namespace != namespace }) {
		config.Files.Namespace, config.Cluster.AllNamespaces = namespace, false
	}
	return config
}

func (a *app) copyChanges(item *listing.Item, remedy result.Remedy) tea.Cmd {
	subject, _ := a.session.Subject(item.Key)
	return runInForeground(a, "Working out the diff", func(context.Context) (*edit.Changeset, error) {
		plan := inspect.Plans(subject, []result.Remedy{remedy})[0]
		return plan.Changes, plan.Err
	}, func(changes *edit.Changeset) tea.Cmd { return a.copy("the remedy's changes", script(changes)) })
}

func grantYAML(grant *result.Grant) string {
	var documents []string
	if grant.Custom != nil {
		documents = append(documents, grant.Custom.YAML)
	}
	for _, object := range grant.Objects {
		documents = append(documents, object.YAML)
	}
	return strings.Join(documents, "---\n")
}

// admittedYAML is the part of a pod's spec that admission fills in. It is empty for a rejected pod.
func admittedYAML(r *result.Result) string {
	if !r.Admission.Admitted {
		return ""
	}
	type container struct {
		Name            string                 `json:"name"`
		SecurityContext corev1.SecurityContext `json:"securityContext"`
	}
	spec := struct {
		SecurityContext *corev1.PodSecurityContext `json:"securityContext,omitempty"`
		InitContainers  []container                `json:"initContainers,omitempty"`
		Containers      []container                `json:"containers"`
	}{SecurityContext: r.Admission.PodSecurityContext}
	for _, c := range r.Containers {
		list := &spec.Containers
		if c.Init {
			list = &spec.InitContainers
		}
		*list = append(*list, container{c.Name, c.SecurityContext})
	}
	text, _ := yaml.Marshal(spec) // these types always marshal
	return "# security contexts, as admission leaves them\n" + string(text)
}
