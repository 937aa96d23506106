package rewrite

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

// maxCopies is the most COPY lines that a rewrite adds.
const maxCopies = 24

// amendCopies changes the flags of the COPY lines that wrote the files, if that
// is exact, and leaves nothing for a RUN to do or there is no shell to run it.
func (w *writer) amendCopies() {
	rest := slices.DeleteFunc(slices.Clone(w.steps), w.canAmend)
	if len(rest)+len(w.texts) > 0 && w.lacks(w.scriptFor(nil, rest)) == "" {
		return
	}
	for _, name := range w.changed(slices.DeleteFunc(w.steps, func(s step) bool { return !w.canAmend(s) })) {
		by, was, now := w.build.Copied[name].Step, w.before.At(name), w.Files.At(name)
		w.explain(by.Node.StartLine - 1)
		if was.UID != now.UID {
			w.setFlag(by.Node, "chown", fmt.Sprintf("%d:%d", now.UID, now.GID))
		} else if was.GID != now.GID {
			user, _, _ := strings.Cut(flagOf(by.Node, "chown"), ":")
			w.setFlag(by.Node, "chown", fmt.Sprintf("%s:%d", cmp.Or(user, fmt.Sprint(now.UID)), now.GID))
		}
		if was.Mode != now.Mode {
			digits := cmp.Or(len(flagOf(by.Node, "chmod")), 4) // as many as it has
			w.setFlag(by.Node, "chmod", fmt.Sprintf("%0*o", min(digits, 4), uint32(now.Mode)))
		}
	}
	w.steps = rest
}

// canAmend reports whether flags can make a step: they apply to all that a COPY
// writes, the directories that it creates included.
func (w *writer) canAmend(s step) bool {
	by, now := w.build.Copied[s.Path].Step, w.Files.At(s.Path)
	if by == nil || now == nil || s.Op != model.OpShare && s.Op != model.OpSetOwner && s.Op != model.OpSetMode ||
		by.Kind != "COPY" || !by.Copy.Plain || by.Varies || !w.isOwn(by) || w.lastToTouch([]step{s}, nil) != slices.Index(w.build.Steps, by) {
		return false
	}
	return !slices.ContainsFunc(by.Copy.Files, func(name string) bool {
		was, other := w.before.At(name), w.Files.At(name)
		return w.build.Copied[name].Step != by || was.Unsettled || was.Caps != nil ||
			other.Mode != now.Mode || other.Mode > 0o777 || other.UID != now.UID || other.GID != now.GID
	})
}

// copyWhereRunFails makes changes by COPY where a RUN cannot: in an image with no
// shell, and in a volume where the image's builder has discarded the work of a RUN.
func (w *writer) copyWhereRunFails() error {
	if lacking := w.lacks(w.scriptFor(nil, w.steps)); lacking != "" && len(w.steps) > 0 {
		if err := w.addCopies(w.steps); err != nil {
			return fmt.Errorf("the image has no %s, and %w", lacking, err)
		}
		w.steps = nil
	}
	discarded := func(s step) bool { return w.reaches(s, w.inheritedVolumes()) && w.inLastRun(s) }
	if !slices.ContainsFunc(w.steps, discarded) {
		return nil
	}
	if err := w.addCopies(slices.DeleteFunc(slices.Clone(w.steps), func(s step) bool { return !discarded(s) })); err != nil {
		return fmt.Errorf("the image's builder discards what RUN does in a volume, and %w", err)
	}
	w.steps = slices.DeleteFunc(w.steps, discarded)
	return nil
}

// inheritedVolumes are those whose VOLUME cannot be moved, as it is not in the final stage.
func (w *writer) inheritedVolumes() []string {
	volumes := slices.Clone(w.build.BaseVolumes)
	for _, s := range w.build.Steps {
		if s.Kind == "VOLUME" && !w.isOwn(s) {
			volumes = append(volumes, s.Values...)
		}
	}
	return volumes
}

// copyLine is a COPY of sources that all end with one owner and mode in one directory.
type copyLine struct {
	from, flags, dest string
	sources           []string
}

// addCopies copies each file again, with new flags. A directory gets its owner
// and mode when an empty one of its name is copied over it.
func (w *writer) addCopies(steps []step) error {
	for _, s := range steps {
		if s.Op == model.OpDropCapabilities || s.Op == model.OpMakeFile || s.Op == model.OpMakeLink || s.Path == "/" || w.reachesUnknown(s) {
			return fmt.Errorf("COPY cannot make the change to %s: make it where that comes from", s.Path)
		}
	}
	empty, directories := w.unusedStageName("empty"), w.unusedStageName("directories")
	var lines []copyLine
	var emptyCopies []string
	for _, name := range w.changed(steps) {
		node := w.Files.At(name)
		line := copyLine{from: directories, dest: strings.TrimSuffix(path.Dir(name), "/") + "/"}
		line.flags = fmt.Sprintf("--chown=%d:%d --chmod=%s", node.UID, node.GID, node.Mode)
		if !node.IsDir() {
			var source string
			if line.from, source = w.sourceOf(name); source == "" {
				return fmt.Errorf("it is not known where to copy %s from", name)
			}
			if line.sources = []string{source}; path.Base(source) != path.Base(name) {
				line.dest = name
			}
		}
		if strings.ContainsAny(name+strings.Join(line.sources, ""), "$\"'\\`*?[") || !fitsLine(name) {
			return fmt.Errorf("COPY cannot safely name %q", name)
		}
		i := slices.IndexFunc(lines, func(l copyLine) bool { return l.from == line.from && l.flags == line.flags && l.dest == line.dest })
		if i < 0 {
			i, lines = len(lines), append(lines, copyLine{from: line.from, flags: line.flags, dest: line.dest})
		}
		if node.IsDir() {
			directory := "/" + strconv.Itoa(i+1) + "/"
			lines[i].sources = []string{directory}
			emptyCopies = append(emptyCopies, w.copyInstruction(copyLine{from: empty, sources: []string{"/"}, dest: directory + path.Base(name) + "/"}))
		} else {
			lines[i].sources = append(lines[i].sources, line.sources...)
		}
	}
	if len(lines)+len(emptyCopies) > maxCopies {
		return fmt.Errorf("the changes would take more than %d COPY lines: make them in the stage that builds the files", maxCopies)
	}
	if len(emptyCopies) > 0 {
		if err := w.addStages(empty, directories, emptyCopies); err != nil {
			return err
		}
	}
	at := w.endOf(w.lastStep(changesFiles))
	w.explain(at)
	for _, line := range lines {
		w.addAfter(at, w.copyInstruction(line))
	}
	return nil
}

// sourceOf says where a file can be copied from again: the context, a stage or the base.
func (w *writer) sourceOf(name string) (from, source string) {
	node := w.before.At(name)
	if node.Caps != nil || slices.ContainsFunc(w.texts, func(t textEdit) bool { return t.path == name }) {
		return "", ""
	}
	copied, ok := w.build.Copied[name]
	switch {
	case ok && node.Origin != copied.Step.Origin && node.Origin.Line != copied.Step.Origin.Line:
	case ok && copied.Step.From() == "":
		return "", strings.TrimPrefix(copied.Source, "/")
	case ok:
		return copied.Step.From(), copied.Source
	case w.build.BaseRef != "" && (node.Origin == nil || node.Origin.File == ""):
		return w.build.BaseRef, name
	}
	return "", ""
}

func (w *writer) copyInstruction(line copyLine) string {
	words := append(slices.Clone(line.sources), line.dest)
	arguments := strings.Join(words, " ")
	if slices.ContainsFunc(words, func(word string) bool { return !plain.MatchString(word) || word[0] == '-' }) {
		arguments = execForm(words...)
	}
	if line.flags != "" {
		arguments = line.flags + " " + arguments
	}
	if line.from != "" {
		arguments = "--from=" + line.from + " " + arguments
	}
	return w.instruction("COPY", arguments)
}

func (w *writer) unusedStageName(name string) string {
	unused := name
	for n := 2; w.source.Stage(unused) != nil || strings.Contains(strings.Join(w.source.Lines, ""), "="+unused); n++ {
		unused = name + strconv.Itoa(n)
	}
	return unused
}

// addStages puts the stages of empty directories before the final one, and before its comments.
func (w *writer) addStages(empty, directories string, emptyCopies []string) error {
	final := slices.Index(w.source.Stages, w.build.Final)
	for _, stage := range w.source.Stages {
		for _, node := range stage.Nodes {
			if n, err := strconv.Atoi(flagOf(node, "from")); err == nil && n >= final {
				return fmt.Errorf("a new stage would renumber --from=%d on line %d: name that stage", n, node.StartLine)
			}
		}
	}
	at := w.build.Final.From.StartLine - 1
	top := at
	for top > 0 && isComment(w.lines[top-1]) {
		top--
	}
	if top > 0 { // comments at the very top may be parser directives
		at = top
	}
	as := " " + w.word("AS") + " "
	w.addAfter(at,
		"# Copying an empty directory over another sets its owner and mode, with no RUN."+w.eol,
		w.instruction("FROM", "scratch"+as+empty), w.instruction("WORKDIR", "/"), w.instruction("FROM", "scratch"+as+directories))
	w.addAfter(at, append(emptyCopies, w.eol)...)
	return nil
}
