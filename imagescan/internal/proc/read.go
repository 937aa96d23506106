package proc

import (
	"errors"
	"path"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Open checks that a file can be opened for reading, for a program that needs a
// file, such as a key, whose content does not matter here.
func (p *Process) Open(name string) (Entry, error) {
	c := call{kind: model.FaultRead, verb: "read", name: name, want: model.Read}
	found, err := p.resolve(c, false)
	if err == nil {
		err = p.check(c, found.Path, Entry{found.Path, found.Node}, model.Read)
		p.use(name, max(p.reads, LookedAt))
	}
	return entryOf(found, err), err
}

// ReadFile returns a file's text, which may have unknown parts. If
// the whole of it is in doubt, the error is ErrUnknown and the text a mark.
func (p *Process) ReadFile(name string) (string, error) {
	entry, err := p.Open(name)
	switch {
	case errors.Is(err, ErrUnknown):
		return Maybe, err
	case err != nil:
		return "", err
	case entry.IsDir():
		return "", &pathError{path: entry.Path, err: ErrIsDir}
	case entry.Path == "/dev/null":
		return "", nil
	case entry.Path == "/proc/1/status":
		return p.describeSelf(), nil
	case entry.Path == "/dev/stdin":
		return p.Stdin.ReadAll(), nil
	case entry.Type == model.Special:
		return Maybe, nil
	}
	p.noteRead(entry.Path)
	text, ok := p.run.machine.text(entry.Node)
	if !ok {
		text = Maybe
	}
	if p.SpendOn(len(text)); strings.HasPrefix(text, Maybe) || strings.TrimSpace(text) == Unknown {
		e := &pathError{path: entry.Path, err: ErrUnknown, why: "the content of " + entry.Path + " is not known"}
		if p.Mounted(entry.Path) && p.VolumeAt(entry.Path) == "" {
			e.why = "" // the runtime's own files
		}
		return text, e
	}
	return text, nil
}

// text reads a file's content, from its store at most once.
func (m *Machine) text(node *tree.Node) (string, bool) {
	if text, ok := node.Content.(tree.Text); ok {
		return string(text), true
	}
	if text, ok := m.texts[node]; ok {
		return text, true
	}
	content, err := node.Read()
	if err == nil && node.Content != nil {
		m.texts[node] = string(content)
	}
	return string(content), err == nil
}

// ReadDir lists a directory, sorted. With ErrUnknown it returns the names that are known.
func (p *Process) ReadDir(name string) ([]string, error) {
	entry, err := p.Open(name)
	switch {
	case err != nil:
		return nil, err
	case !entry.IsDir():
		return nil, &pathError{path: entry.Path, err: ErrNotDir}
	case entry.Unlisted != nil:
		return entry.Names(), &pathError{path: entry.Path, err: ErrUnknown, why: p.whyUnknown(entry.Path, entry)}
	}
	p.run.spend(entry.Len() / 16)
	return entry.Names(), nil
}

// Glob lists the paths that match a shell pattern. With an error, which is a
// denial or ErrUnknown, it returns those that it could find.
func (p *Process) Glob(glob string) ([]string, error) {
	matches := []string{""}
	var failure error
	parts := strings.Split(glob, "/")
	for i, part := range parts {
		var next []string
		for _, prefix := range matches {
			if i > 0 {
				prefix += "/"
			}
			names, err := p.matching(prefix, part)
			if Denied(err) || errors.Is(err, ErrUnknown) {
				failure = err
			}
			for _, name := range names {
				next = append(next, prefix+name)
			}
		}
		if matches = next; !p.run.spend(len(matches) / 4) {
			return nil, &pathError{err: ErrUnknown}
		}
	}
	var found []string
	for _, match := range matches {
		if _, err := p.Lstat(match); err == nil && (!strings.HasSuffix(match, "/") || p.IsDir(match)) {
			found = append(found, match)
		} else if errors.Is(err, ErrUnknown) {
			failure = err
		}
	}
	return found, failure
}

func (p *Process) matching(dir, part string) ([]string, error) {
	if !pattern.HasMeta(part, 0) {
		return []string{unescape(part)}, nil
	}
	if dir == "" {
		dir = "."
	}
	names, err := p.ReadDir(dir)
	var matches []string
	glob := strings.ReplaceAll(part, "[!", "[^")
	for _, name := range names {
		if ok, _ := path.Match(glob, name); ok && (name[0] != '.' || part[0] == '.') {
			matches = append(matches, name)
		}
	}
	return matches, err
}

func unescape(text string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}
