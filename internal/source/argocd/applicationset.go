package argocd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// Inputs are what generators look at.
type Inputs struct {
	// Clusters are the Secrets that register a cluster with Argo CD.
	Clusters []*document.Node
	// Repository returns the root of a git repository that has a path.
	Repository func(url, revision, wanted string) (string, *repository.Missing)
	Drafts     document.Drafts
}

// Generated is what an ApplicationSet comes to.
type Generated struct {
	Applications []*document.Node
	// Unanswered has a reason for each generator that the files cannot answer.
	Unanswered []*repository.Missing
	Faults     []error  // that Argo CD would meet too
	Files      []string // that generators read
}

// unanswered is the error of a generator that needs more than the files.
type unanswered struct{ *repository.Missing }

func (u unanswered) Error() string { return u.Reason }

// generation is one ApplicationSet being worked out.
type generation struct {
	Inputs
	syntax
	files []string
}

// Generate returns the Applications of an ApplicationSet. A generator that fails costs only its own.
func Generate(set *document.Node, inputs Inputs) (generated Generated) {
	spec := set.Get("spec")
	g := &generation{Inputs: inputs, syntax: syntax{Go: spec.Text("goTemplate") == "true"}}
	for _, option := range spec.All("goTemplateOptions") {
		g.Options = append(g.Options, option.Value)
	}
	if spec.Get("template").IsEmpty() || spec.Get("generators").IsEmpty() {
		return Generated{Faults: []error{errors.New("it needs both generators and a template")}}
	}
	for i, generator := range spec.All("generators") {
		all, err := g.parameters(generator, 0)
		for _, parameters := range all {
			var application *document.Node
			if application, err = g.application(set, generator, parameters); err != nil {
				break
			}
			generated.Applications = append(generated.Applications, application)
		}
		if why, ok := errors.AsType[unanswered](err); ok {
			generated.Unanswered = append(generated.Unanswered, why.Missing)
		} else if err != nil {
			generated.Faults = append(generated.Faults, fmt.Errorf("generator %d: %w", i+1, err))
		}
	}
	generated.Files = g.files
	return generated
}

func (g *generation) application(set, generator, parameters *document.Node) (*document.Node, error) {
	template := set.Get("spec", "template")
	for _, settings := range generator.All() {
		if own := settings.Get("template"); own != nil {
			template = mergePatch(template, withoutEmpty(own.Clone()))
		}
	}
	application, err := g.fill(template, parameters)
	if err != nil {
		return nil, err
	}
	if text := set.Get("spec", "templatePatch"); text != nil && text.Value != "" {
		if text, err = g.fill(text, parameters); err != nil {
			return nil, err
		}
		patch, err := document.Parse(text.Value)
		if err != nil || !patch.IsEmpty() && patch.Kind != document.Mapping {
			return nil, errors.New("templatePatch is not a YAML mapping once it is filled in")
		}
		if !patch.IsEmpty() {
			patch.Get("spec").Delete(patch.Get("spec", "project")) // no patch may change that
			application = mergePatch(application, patch)
		}
	}
	application.Key, application.Line = "", set.Line
	application.Set(set.Get("apiVersion"), "apiVersion").Set(document.NewString("Application"), "kind")
	return application.Set(document.NewString(set.Text("metadata", "namespace")), "metadata", "namespace"), nil
}

// withoutEmpty drops what a generator's template has only because the schema requires it.
func withoutEmpty(node *document.Node) *document.Node {
	if node.Kind == document.Mapping {
		for _, member := range node.All() {
			withoutEmpty(member)
		}
		node.Children = slices.DeleteFunc(node.Children, func(member document.Node) bool { return member.Value == "" && len(member.Children) == 0 })
	}
	return node
}
