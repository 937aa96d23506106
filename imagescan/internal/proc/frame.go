package proc

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/redact/secret"
)

// frame is one link of the chain of steps that leads to a call.
type frame struct {
	parent *frame
	step   model.Step
	site   uint64 // the same in every run
	depth  int
}

var seed = maphash.MakeSeed()

func (f *frame) push(step model.Step) *frame {
	next := &frame{parent: f, step: step}
	if f != nil {
		next.site, next.depth = f.site, f.depth+1
	}
	next.site = maphash.Comparable(seed, struct {
		uint64
		model.Step
	}{next.site, step})
	return next
}

func (f *frame) steps() []model.Step {
	var steps []model.Step
	for ; f != nil; f = f.parent {
		if f.step.Text != "" {
			steps = append(steps, f.step)
		}
	}
	slices.Reverse(steps)
	return steps
}

// commandLine spells the container's command on one short line.
func commandLine(argv []string) string {
	words := slices.Clone(argv)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \n;") {
			words[i] = "'" + strings.Join(strings.Fields(word), " ") + "'"
		}
	}
	return secret.Shorten(strings.Join(words, " "), 120)
}
