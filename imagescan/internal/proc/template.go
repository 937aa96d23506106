package proc

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// maxRead bounds the files that are remembered as possible templates.
const maxRead = 64

func (p *Process) noteRead(resolved string) {
	if r := p.run; len(r.read) < maxRead && !slices.Contains(r.read, resolved) {
		r.read = append(r.read, resolved)
	}
}

// Source finds where the image holds a line of a file that start-up has written: in a template, or in
// a script's here-document. It returns the step itself if the file is as it was, or the line is not in just one place.
func (p *Process) Source(step model.Step) model.Step {
	found, err := p.run.Files.Resolve(step.File, tree.Lookup{})
	if err != nil || p.isAsBuilt(found.Path) {
		return step
	}
	var sources []model.Step
	for _, file := range p.run.read {
		if !p.isAsBuilt(file) {
			continue
		}
		text, _ := p.run.machine.text(p.run.Files.At(file)) // one that is not known has no lines
		for i, line := range strings.Split(text, "\n") {
			if strings.TrimSpace(line) == step.Text {
				sources = append(sources, model.Step{File: file, Line: i + 1, Text: step.Text})
			}
		}
	}
	if len(sources) != 1 {
		return step
	}
	return sources[0]
}

func (p *Process) isAsBuilt(resolved string) bool {
	node := p.run.Files.At(resolved)
	return node != nil && node == p.run.machine.image.At(resolved)
}

// NoteCopy remembers that one resolved path is a copy of another, unless it may outlast the pod.
func (p *Process) NoteCopy(from, to string) {
	if p.run.copies == nil {
		p.run.copies = map[string]string{}
	}
	if !p.OnClaim(to) && !p.Building() {
		p.run.copies[to] = from
	}
}

// Original is the file of the image that a resolved path is an unchanged copy of, or else that path.
func (p *Process) Original(resolved, text string) string {
	if from, copied := p.run.copies[resolved]; copied && p.isAsBuilt(from) {
		if original, _ := p.run.machine.text(p.run.Files.At(from)); original == text {
			return from
		}
	}
	return resolved
}
