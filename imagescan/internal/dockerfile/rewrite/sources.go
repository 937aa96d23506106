package rewrite

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/imagescan/internal/shell"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/input"
)

// editSource makes an edit where the file's text comes from, if the image has
// that text as it is there.
func (w *writer) editSource(text textEdit) bool {
	from := w.build.Copied[text.path]
	if from.Heredoc != "" {
		return w.editHeredoc(from, text)
	}
	if from.Disk == "" {
		return false
	}
	for name, other := range w.build.Copied {
		if other.Disk == from.Disk && name != text.path {
			return false // the other copy would change too
		}
	}
	before, err := input.ReadFile(from.Disk)
	after := shell.Unfold(text.after, text.isNew)
	switch {
	case err != nil:
		return false
	case string(before) == text.before:
	case !strings.Contains(text.before, "\r") && string(before) == strings.ReplaceAll(text.before, "\n", "\r\n"):
		after = strings.ReplaceAll(after, "\n", "\r\n") // as git checks it out on Windows
	default:
		return false
	}
	w.rewrites = append(w.rewrites, model.Rewrite{Path: from.Disk, Before: before, After: []byte(after)})
	return true
}

func (w *writer) editHeredoc(from dockerfile.Copied, text textEdit) bool {
	node := from.Step.Node
	if from.Step.Trigger || len(node.Heredocs) != 1 {
		return false
	}
	doc := node.Heredocs[0]
	lines := slices.Collect(strings.Lines(text.after))
	if doc.Content != text.before || strings.Contains(text.after, "\r") || slices.Contains(lines, doc.Name+"\n") ||
		doc.Chomp && strings.Contains("\n"+text.after, "\n\t") {
		return false
	}
	body := node.EndLine - 1 - countLines(doc.Content)
	if doc.Expand && strings.ContainsAny(text.after, "$"+string(w.source.Escape)) {
		// Nothing in the body was expanded, and nothing that is added must be.
		opening := regexp.MustCompile(`(<<-?)(` + regexp.QuoteMeta(doc.Name) + `)(\s)`)
		for i := node.StartLine - 1; i < body; i++ {
			w.lines[i] = opening.ReplaceAllString(w.lines[i], `$1"$2"$3`)
		}
	}
	written := slices.Clone(w.lines[body : node.EndLine-1])
	clear(w.lines[body : node.EndLine-1])
	for _, l := range text.lines {
		if l.number > 0 {
			w.addAfter(body, written[l.number-1])
		} else {
			w.addAfter(body, strings.TrimSuffix(l.text, "\n")+w.eol)
		}
	}
	return true
}

// dropSetcap takes away a capability by removing the line that gives it, where
// the file is not likely to have had one before.
func (w *writer) dropSetcap(s step) bool {
	node := w.before.At(s.Path)
	if s.Op != model.OpDropCapabilities || node == nil || node.Caps == nil {
		return false
	}
	from, copied := w.build.Copied[s.Path]
	if stage := w.source.Stage(from.Step.From()); stage != nil && w.lacks(w.scriptFor(nil, []step{s})) != "" {
		for _, line := range stage.Nodes {
			if from.Source != "" && dockerfile.SetcapPath(line) == from.Source {
				w.take(line)
				return true
			}
		}
	}
	// Packages such as ping's set NET_RAW themselves.
	if !copied && slices.Contains(node.Caps.Permitted, "NET_RAW") {
		return false
	}
	mentions := 0
	for _, other := range w.build.Steps {
		mentions += strings.Count(other.Node.Original, "setcap ")
	}
	at := w.lastStep(func(other *dockerfile.Step) bool {
		name := dockerfile.SetcapPath(other.Node)
		return name != "" && w.resolved(name) == s.Path
	})
	// With no layer of the Dockerfile's before it, its absence would not show in a history.
	if at < 0 || mentions > 1 || w.build.BaseSetsCapabilities || !w.isOwn(w.build.Steps[at]) ||
		!slices.ContainsFunc(w.build.Steps[:at], is("RUN", "COPY", "ADD")) {
		return false
	}
	w.take(w.build.Steps[at].Node)
	return true
}
