package edit

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// kustomizeWriter is for workloads that kustomize renders.
type kustomizeWriter struct{}

func (kustomizeWriter) directory(c *Choice) string {
	if origin, ok := c.origin().(*source.Rendered); ok && origin.Unit.Kustomization != nil {
		return origin.Unit.Kustomization.Dir
	}
	return ""
}

func (kustomizeWriter) write(p *planner, choices []*Choice) {
	units := groupBy(choices, func(c *Choice) *source.Unit { return c.rendered().Unit })
	// An overlay that another builds on comes first, and may leave that one nothing to do.
	slices.SortStableFunc(units, func(a, b []*Choice) int { return depthOf(a[0].directory()) - depthOf(b[0].directory()) })
	for _, group := range units {
		unit := group[0].rendered().Unit
		apart, inPlace := divide(group, p.leavesOverlayAlone(unit))
		if len(inPlace) > 0 {
			o, err := p.overlayAt(*unit.Kustomization)
			if err == nil {
				err = o.start()
			}
			if p.fail(err, inPlace...); err == nil {
				o.edit(inPlace)
				o.editOwnScripts(inPlace)
			}
		}
		if len(apart) > 0 {
			p.fail(p.editOverKustomization(unit, apart), apart...)
		}
	}
}

// depthOf counts the kustomizations that one builds on, however indirectly. It has been rendered, so there is no cycle.
func depthOf(dir string) (depth int) {
	references, _ := kustomize.References(dir)
	for _, name := range references {
		if kustomize.FileIn(name) != "" {
			depth += 1 + depthOf(name)
		}
	}
	return depth
}

// leavesOverlayAlone returns the test of whether a choice must go to another overlay than the unit's.
func (p *planner) leavesOverlayAlone(unit *source.Unit) func(*Choice) bool {
	dir := unit.Kustomization.Dir
	named := p.tree.platformOf(dir)
	shared := sync.OnceValue(func() bool {
		return named != source.OpenShift && !p.tree.deploysToOpenShift(unit) && !p.tree.rendersForOpenShift(unit)
	})
	return func(c *Choice) bool {
		switch {
		case p.opts.Overlay != "":
			return !within(document.RealPath(dir), document.RealPath(p.opts.Overlay))
		case named == source.OtherPlatform:
			return shared() && (!p.opts.InPlace || !p.tree.names(dir))
		}
		return c.suitsOnlyOpenShift() && !p.opts.InPlace && shared()
	}
}

func (p *planner) editOverKustomization(unit *source.Unit, choices []*Choice) error {
	if unit.Application != nil && p.opts.Overlay == "" {
		return errSharedDeployer(unit.Deployer)
	}
	if dir := unit.Kustomization.Dir; p.tree.platformOf(dir) == source.OtherPlatform && p.opts.Overlay == "" {
		if twin := p.openShiftTwin(choices[0]); twin != "" {
			for _, c := range choices {
				p.outcomes[c] = Outcome{Superseded: true}
			}
			return p.supersede(dir, twin)
		}
	}
	o, err := p.overlayOnKustomization(*unit.Kustomization)
	if err != nil {
		return err
	}
	return o.editForOpenShift(choices)
}

// isOwnResource reports whether a file is listed by the kustomization in top itself, and not by a base.
func isOwnResource(top, file string) bool {
	for dir := path.Dir(file); !sameFile(dir, top); dir = path.Dir(dir) {
		if kustomize.FileIn(dir) != "" || dir == path.Dir(dir) {
			return false
		}
	}
	return true
}

// affixes are what a kustomization adds to the names of its objects, after its patches have run.
type affixes struct{ prefix, suffix string }

func affixesIn(root, overrides *document.Node) affixes {
	return affixes{cmp.Or(overrides.Text("namePrefix"), root.Text("namePrefix")), cmp.Or(overrides.Text("nameSuffix"), root.Text("nameSuffix"))}
}

// unaffixed returns a rendered name as a patch sees it.
func (a affixes) unaffixed(name string) string {
	return strings.TrimSuffix(strings.TrimPrefix(name, a.prefix), a.suffix)
}

// target aims a patch at one of some rendered objects. It has a namespace only where the name alone would match another too.
func (a affixes) target(name objectName, objects rendering) *document.Node {
	target := document.NewMapping().Set(document.NewString(name.kind), "kind").Set(document.NewString(a.unaffixed(name.name)), "name")
	for other := range objects {
		if other != name && other.kind == name.kind && other.name == name.name && name.namespace != "" {
			target.Set(document.NewString(name.namespace), "namespace")
		}
	}
	return target
}
