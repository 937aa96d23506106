package edit

import (
	"fmt"
	"slices"
	"sync"

	"github.com/sccfit/sccfit/internal/edit/gotemplate"
	"github.com/sccfit/sccfit/internal/source/helm"
)

// variant is the chart under values that the scan may not have used: its own defaults, or an environment's.
// Every one of them reads the templates, so an edit there must hold for each.
type variant struct {
	helm.Release
	name string
	gaps int // before any edit
}

// otherValues returns the variants of a release that render as they are.
func (r *release) otherValues() func() []variant {
	return sync.OnceValue(func() (variants []variant) {
		for _, file := range append([]string{""}, helm.Environments(r.Chart)...) {
			v := variant{Release: r.Release, name: "the chart's default values"}
			if v.ValueFiles, v.Values, v.Set, v.SetString = nil, "", nil, nil; file != "" {
				v.ValueFiles, v.name = []string{file}, file
			}
			if output, err := v.Render(nil); err == nil && !output.Partial {
				v.gaps = output.Flaws()
				variants = append(variants, v)
			}
		}
		return variants
	})
}

// addsItem reports whether a flaw asks for a variable, a mount, a volume or a container. Those work only together.
func (f flaw) addsItem() bool { return f.want != nil && f.path[len(f.path)-1].Name != "" }

// checkVariants makes sure that an edit to a template breaks no variant, and that each gets an item that it adds.
func (r *release) checkVariants(f flaw) error {
	for _, v := range r.variants() {
		output, err := v.Render(r.changed())
		if err != nil || output.Flaws() > v.gaps {
			return refusal{fmt.Errorf("the edit that does it would break the chart under %s", v.name)}
		}
		if !f.addsItem() {
			continue
		}
		steps := stepsTo(f, renderingOf(output)[f.object], r.wanted[f.object])
		lacksOwner := slices.ContainsFunc(steps[:len(steps)-2], func(s gotemplate.Step) bool { return s.Have == nil })
		if !lacksOwner && steps[len(steps)-1].Have == nil {
			return refusal{fmt.Errorf("the edit that does it would have no effect under %s, and the others would", v.name)}
		}
	}
	return nil
}
