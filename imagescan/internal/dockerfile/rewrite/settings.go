package rewrite

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
)

// writeEnv sets variables after every instruction that could see them, so that
// the rest of the build goes as it did.
func (w *writer) writeEnv() {
	var pairs []string
	lastUse := w.lastStep(func(s *dockerfile.Step) bool {
		return changesFiles(s) || strings.Contains(s.Node.Original, "$") && !is("CMD", "ENTRYPOINT", "HEALTHCHECK")(s)
	})
	at := lastUse
	for _, entry := range w.Config.Env {
		if slices.Contains(w.was.Env, entry) {
			continue
		}
		name, value, _ := strings.Cut(entry, "=")
		pair := name + "=" + w.literal(value)
		last := w.lastStep(func(s *dockerfile.Step) bool {
			return s.Kind == "ENV" && slices.ContainsFunc(s.Values, func(v string) bool { return strings.HasPrefix(v, name+"=") })
		})
		if last > lastUse && w.isOwn(w.build.Steps[last]) && len(w.build.Steps[last].Values) == 1 {
			w.respell(w.build.Steps[last].Node, pair)
			continue
		}
		pairs, at = append(pairs, pair), max(at, last)
	}
	if len(pairs) > 0 {
		w.insert(w.endOf(at), w.instruction("ENV", strings.Join(pairs, " ")))
	}
}

// writeUser edits the final USER, unless that would change who carries out a later step.
func (w *writer) writeUser() {
	if w.userDone || w.Config.User == w.was.User {
		return
	}
	last := w.lastStep(is("USER"))
	if last >= 0 && w.isOwn(w.build.Steps[last]) && w.lastStep(w.needsOldUser) < last && !w.runFollows(last) {
		w.respell(w.build.Steps[last].Node, w.Config.User)
		return
	}
	w.insert(w.endOf(max(last, w.lastStep(changesFiles))), w.instruction("USER", w.Config.User))
}

// needsOldUser reports whether a step would go differently under the new USER.
// Even the same user's number can matter: BuildKit gives a new WORKDIR to the
// group of that number, and not to the user's own group.
func (w *writer) needsOldUser(s *dockerfile.Step) bool {
	same := w.numeric(w.was.User) == w.numeric(w.Config.User)
	if s.Kind != "WORKDIR" {
		return s.Kind == "RUN" && !same
	}
	dir := w.before.At(w.resolved(s.Values[0]))
	return !same || dir != nil && dir.UID != dir.GID && account.Decimal(dir.UID) == w.Config.User
}

// runFollows reports whether the added RUN relies on the USER of a step.
func (w *writer) runFollows(user int) bool { return len(w.paths()) > 0 && w.place() >= user }

func (w *writer) writeCommand() {
	entrypoint, cmd := !slices.Equal(w.Config.Entrypoint, w.was.Entrypoint), !slices.Equal(w.Config.Cmd, w.was.Cmd)
	if entrypoint && !w.setCommand("ENTRYPOINT", w.Config.Entrypoint) {
		// A new ENTRYPOINT drops a CMD that is inherited.
		last := w.lastStep(is("CMD"))
		cmd = cmd || len(w.Config.Cmd) > 0 && (last < 0 || !w.isOwn(w.build.Steps[last]))
	}
	if cmd {
		w.setCommand("CMD", w.Config.Cmd)
	}
}

// setCommand reports whether it could edit an instruction in place.
func (w *writer) setCommand(keyword string, argv []string) bool {
	last := w.lastStep(is(keyword))
	if last < 0 || !w.isOwn(w.build.Steps[last]) {
		w.insert(w.endOf(len(w.build.Steps)-1), w.instruction(keyword, execForm(argv...)))
		return false
	}
	node, text := w.build.Steps[last].Node, ""
	if len(argv) > 0 {
		text = argv[len(argv)-1]
	}
	if node.Attributes["json"] || !fitsLine(text) || text != strings.TrimSpace(text) ||
		strings.HasPrefix(text, "[") || strings.HasSuffix(text, string(w.source.Escape)) {
		text = execForm(argv...)
	}
	w.respell(node, text)
	return true
}
