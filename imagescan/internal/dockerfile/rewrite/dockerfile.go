package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// writer writes a plan to a Dockerfile. Each way of making a change takes what
// it can from texts and steps, and the cheapest goes first.
type writer struct {
	*Plan
	*editor
	build    *dockerfile.Build
	texts    []textEdit
	steps    []step
	rewrites []model.Rewrite
	userDone bool   // an added USER has the last word
	reason   string // the comment that the first change is still to get
}

// Rewrite returns the Dockerfile and the files of its context that change. The
// plan must have been made for the build's image.
func (p *Plan) Rewrite(build *dockerfile.Build) ([]model.Rewrite, error) {
	w := &writer{Plan: p, editor: newEditor(build.Source), build: build, texts: slices.Clone(p.texts), steps: slices.Clone(p.steps)}
	w.texts = slices.DeleteFunc(w.texts, w.editSource)
	w.steps = slices.DeleteFunc(w.steps, w.dropSetcap)
	w.steps = slices.DeleteFunc(w.steps, w.isWritten)
	w.reason = w.describe()
	w.amendCopies()
	if err := w.copyWhereRunFails(); err != nil {
		return nil, err
	}
	if err := w.addRun(); err != nil {
		return nil, err
	}
	w.writeEnv()
	w.writeUser()
	w.writeCommand()
	after := w.bytes()
	if bytes.Equal(after, build.Source.Raw) {
		return w.rewrites, nil
	}
	if _, err := dockerfile.Parse(build.Source.Path, after); err != nil {
		return nil, fmt.Errorf("the changes cannot be written as instructions: %w", err)
	}
	return append([]model.Rewrite{{Path: build.Source.Path, Before: build.Source.Raw, After: after}}, w.rewrites...), nil
}

// isOwn is true of a step that is written in the final stage. Other stages may
// serve other targets, so new instructions never go there.
func (w *writer) isOwn(s *dockerfile.Step) bool { return s.Stage == w.build.Final && !s.Trigger }

// lastStep is the index of the last step that passes a test, or -1.
func (w *writer) lastStep(test func(*dockerfile.Step) bool) int {
	for i, s := range slices.Backward(w.build.Steps) {
		if test(s) {
			return i
		}
	}
	return -1
}

func is(kinds ...string) func(*dockerfile.Step) bool {
	return func(s *dockerfile.Step) bool { return slices.Contains(kinds, s.Kind) }
}

var changesFiles = is("RUN", "COPY", "ADD", "WORKDIR")

// endOf is the line after which an instruction follows step i, in the final stage.
func (w *writer) endOf(i int) int {
	if i >= 0 && w.isOwn(w.build.Steps[i]) {
		return w.build.Steps[i].Node.EndLine
	}
	return w.build.Final.From.EndLine
}

// isWritten reports whether the last RUN makes a change already. The model
// cannot show that where it does not know what the modes were before.
func (w *writer) isWritten(s step) bool { return w.reachesUnknown(s) && w.inLastRun(s) }

func (w *writer) inLastRun(s step) bool {
	last := w.lastStep(is("RUN"))
	if last < 0 || w.lastToTouch([]step{s}, nil) > last {
		return false
	}
	text := ""
	for word := w.build.Steps[last].Node.Next; word != nil; word = word.Next {
		text = word.Value // the script is the last word, in either form
	}
	return !slices.ContainsFunc(w.scriptFor(nil, []step{s}), func(c command) bool {
		return !slices.ContainsFunc(strings.Split(text, "&&"), func(written string) bool {
			paths, ok := strings.CutPrefix(strings.TrimSpace(written), c.head+" ")
			return ok && strings.Contains(" "+paths+" ", " "+c.paths[0]+" ")
		})
	})
}

var programDirs = []string{"/bin", "/usr/bin", "/usr/local/bin", "/sbin", "/usr/sbin"}

// lacks names a program that the image is known not to have, of those that a script needs.
func (w *writer) lacks(s script) string {
	for _, tool := range s.tools() {
		if !slices.ContainsFunc(programDirs, func(dir string) bool {
			_, err := w.before.Resolve(path.Join(dir, tool), tree.Lookup{})
			return (err == nil || errors.Is(err, tree.ErrUnknown)) && (tool != "sh" || dir == "/bin")
		}) {
			return tool
		}
	}
	return ""
}
