package result

import (
	"cmp"
	"maps"
	"slices"
)

// BlamedLayer is a layer that sets what makes images fail.
type BlamedLayer struct {
	Digest       string   `json:"digest"`
	Instruction  string   `json:"instruction,omitempty"`
	Images       int      `json:"images"`       // that fail through it
	Repositories int      `json:"repositories"` // that those are in
	Causes       []string `json:"causes"`       // the findings that it leads to, commonest first
}

// BlameLayers returns the layers that make the most published images fail, worst first.
func BlameLayers(results []Result) []BlamedLayer {
	const mostLayers, mostCauses = 10, 3
	type tally struct {
		instruction  string
		images       map[int]bool
		repositories map[string]bool
		causes       map[string]int
	}
	byDigest := map[string]*tally{}
	for i := range results {
		for _, finding := range results[i].Findings {
			if results[i].Published == nil || finding.Verdict != Fails || finding.SetBy.Digest == "" {
				continue
			}
			t := byDigest[finding.SetBy.Digest]
			if t == nil {
				t = &tally{finding.SetBy.Instruction, map[int]bool{}, map[string]bool{}, map[string]int{}}
				byDigest[finding.SetBy.Digest] = t
			}
			t.images[i], t.repositories[results[i].Published.Repository] = true, true
			t.causes[finding.Message]++
		}
	}
	var layers []BlamedLayer
	for digest, t := range byDigest {
		causes := slices.SortedFunc(maps.Keys(t.causes), func(a, b string) int { return cmp.Or(t.causes[b]-t.causes[a], cmp.Compare(a, b)) })
		layers = append(layers, BlamedLayer{digest, t.instruction, len(t.images), len(t.repositories), causes[:min(len(causes), mostCauses)]})
	}
	slices.SortFunc(layers, func(a, b BlamedLayer) int {
		return cmp.Or(b.Images-a.Images, b.Repositories-a.Repositories, cmp.Compare(a.Digest, b.Digest))
	})
	return layers[:min(len(layers), mostLayers)]
}
