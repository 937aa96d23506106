package source

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/compose"
	"github.com/sccfit/sccfit/internal/source/document"
)

// composeFile is a Compose file. Helm's values and other YAML have services too, so it must be named like one, or by the user.
type composeFile struct{}

func (composeFile) detect(at entry) bool {
	if at.isDir || at.path == Stdin || !compose.IsName(at.path) && (!at.named || !IsManifest(at.path)) {
		return false
	}
	text, _ := input.ReadText(at.path) // as a manifest, it is reported
	return compose.IsText(input.WithLF(text))
}

// composeProject is a Compose file that waits to be compared with the other sources.
type composeProject struct {
	entry
	*compose.Project
	err error
}

func (composeFile) read(l *loader, at entry) []piece {
	project := composeProject{entry: at}
	root, _ := l.treeOf(at.path, ".")
	project.Project, project.err = compose.Load(context.Background(), compose.Layers(at.path, !at.named), document.RealPath(cmp.Or(root, path.Dir(at.path))))
	return []piece{{objects: &Inventory{composed: []composeProject{project}}}}
}

// forDevelopers matches the name of a Compose file, or of its folder, that says that it is never deployed.
var forDevelopers = lazy.Regexp(`(?i)(^|[._-])(dev|devel|development|devcontainer|local|debug|tests?|testing|e2e|ci|github|gitlab|circleci)([._-]|$)`)

func (p composeProject) isForDevelopers(targets []string) bool {
	dir := path.Dir(p.path)
	isTarget := slices.ContainsFunc(targets, func(target string) bool { return document.RealPath(target) == document.RealPath(dir) })
	return !p.named && (forDevelopers.MatchString(path.Base(p.path)) || !isTarget && forDevelopers.MatchString(path.Base(dir)))
}

// addComposed adds the services that no manifest deploys already, each once.
func (l *loader) addComposed(inv *Inventory) {
	parts := map[string]bool{}
	for _, p := range inv.composed {
		if p.err == nil {
			for _, name := range p.Parts {
				parts[document.RealPath(name)] = true
			}
		}
	}
	// A base comes first, so that a layer over it adds only what it changes.
	slices.SortStableFunc(inv.composed, func(a, b composeProject) int { return a.rank(l.targets) - b.rank(l.targets) })
	c := composer{loader: l, inv: inv, manifests: slices.Clone(inv.Workloads), added: map[string][]*compose.Service{}}
	for _, p := range inv.composed {
		switch {
		case parts[p.real] && !p.named:
		case p.isForDevelopers(l.targets):
			inv.Coverage.PassOver(result.ComposeFile, p.path)
			for _, service := range cmp.Or(p.Project, &compose.Project{}).Services {
				c.addContext(service)
			}
		case p.err != nil:
			part := &Inventory{}
			part.unreadable(p.path, errors.New(strings.Join(strings.Fields(p.err.Error()), " ")))
			part.setTerms(l.termsAt(p.real))
			inv.Merge(part)
		default:
			c.addProject(p)
		}
	}
}

func (p composeProject) rank(targets []string) int {
	switch {
	case p.isForDevelopers(targets):
		return 2
	case compose.IsBase(p.path):
		return 0
	}
	return 1
}
