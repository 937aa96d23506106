package rewrite

import (
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/model"
)

// describe is the one comment that tells a later reader why the Dockerfile changed.
func (w *writer) describe() string {
	var clauses []string
	add := func(applies bool, clause string) {
		if applies && !slices.Contains(clauses, clause) {
			clauses = append(clauses, clause)
		}
	}
	for _, s := range w.steps {
		switch {
		case s.Op == model.OpDropCapabilities:
			add(true, "drop a file capability")
		case s.Op == model.OpSetMode && s.Path == account.PasswdFile:
			add(true, "let CRI-O add it to /etc/passwd")
		default:
			add(true, "give that group access")
		}
	}
	for _, text := range w.texts {
		add(text.path == account.GroupFile, "give that group access")
		add(text.path != account.GroupFile, "adapt start-up")
	}
	add(!slices.Equal(w.Config.Entrypoint, w.was.Entrypoint) || !slices.Equal(w.Config.Cmd, w.was.Cmd), "adapt start-up")
	for _, entry := range w.Config.Env {
		name, _, _ := strings.Cut(entry, "=")
		add(!slices.Contains(w.was.Env, entry), "set "+name)
	}
	was, now := w.numeric(w.was.User), w.numeric(w.Config.User)
	if len(clauses) == 0 && was == now {
		return "# This is " + w.was.User + ", by number, which is all that the kubelet's runAsNonRoot can check."
	}
	wasRoot := strings.HasPrefix(was+":", "0:")
	add(was != now && wasRoot, "stop running as root")
	add(w.Config.User != w.was.User && !wasRoot, "use a numeric USER")
	return "# OpenShift runs this as an arbitrary UID in group 0: " + strings.Join(clauses, ", ") + "."
}

// explain puts the reason after a line, unless an earlier change has it.
func (w *writer) explain(line int) {
	if w.reason != "" {
		w.addAfter(line, w.reason+w.eol)
	}
	w.reason = ""
}

// insert adds an instruction after a line.
func (w *writer) insert(line int, instruction string) {
	w.explain(line)
	w.addAfter(line, instruction)
}

// respell gives an instruction new arguments.
func (w *writer) respell(node *parser.Node, arguments string) {
	w.explain(node.StartLine - 1)
	w.setArguments(node, arguments)
}
