package edit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// draft is a file as the plan has it so far.
type draft struct {
	FileChange
	plan *planner
}

// set is the one way to change a draft. It refuses a file that may not be written.
func (d *draft) set(content []byte) error {
	if bytes.Equal(content, d.After) {
		return nil
	}
	if d.Path != source.Stdin {
		if err := d.plan.tree.permit(d.FileChange); err != nil {
			return err
		}
	}
	old := d.After
	d.After, d.plan.undo = content, append(d.plan.undo, func() { d.After = old })
	return nil
}

// open returns the draft of a file that was read earlier. It follows links, so
// that a file has one draft and a link is never replaced.
func (p *planner) open(file *source.File) *draft {
	key := file.Path
	if key != source.Stdin {
		key = document.RealPath(key)
	}
	if p.drafts[key] == nil {
		p.drafts[key] = &draft{FileChange{Path: shortPath(key), Before: file.Content, After: file.Content}, p}
	}
	return p.drafts[key]
}

// changed returns the drafts, for rendering with.
func (p *planner) changed() document.Drafts {
	drafts := document.Drafts{}
	for key, d := range p.drafts {
		if !bytes.Equal(d.Before, d.After) {
			drafts[key] = d.After
		}
	}
	return drafts
}

// try takes back all that attempt did to the plan if it fails.
func (p *planner) try(attempt func() error) error {
	steps, notes := len(p.undo), len(p.notes)
	err := attempt()
	if err != nil {
		for _, undo := range slices.Backward(p.undo[steps:]) {
			undo()
		}
		p.undo, p.notes = p.undo[:steps], p.notes[:notes]
	}
	return err
}

// read returns the draft of a file as it is on disk, where it need not exist.
func (p *planner) read(path string) (*draft, error) {
	if d := p.drafts[document.RealPath(path)]; d != nil {
		return d, nil
	}
	content, err := input.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	d := p.open(&source.File{Path: path, Content: content})
	d.New = err != nil
	return d, nil
}

// create adds a file, and returns its path. It never overwrites: where the
// name is taken by other content, the new file gets a number.
func (p *planner) create(dir, stem, extension, content string) (string, error) {
	for n, suffix := 1, ""; ; n, suffix = n+1, fmt.Sprint("-", n+1) {
		path := filepath.ToSlash(filepath.Join(dir, stem+suffix+extension))
		d, err := p.read(path)
		switch {
		case err != nil:
			return "", err
		case d.New && d.After == nil:
			return path, d.set([]byte(content))
		case string(d.After) == content:
			return path, nil
		}
	}
}

// shortPath makes a real path relative if it is below the working directory.
func shortPath(path string) string {
	if relative, err := filepath.Rel(document.RealPath("."), path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path)
}

func (p *planner) changeset(choices []*Choice) *Changeset {
	changes := &Changeset{Commands: p.commands, Fragments: p.fragments, directories: p.tree.directories()}
	for _, key := range slices.Sorted(maps.Keys(p.drafts)) {
		switch d := p.drafts[key]; {
		case bytes.Equal(d.Before, d.After):
		case key == source.Stdin:
			changes.Stdin = &d.FileChange
		default:
			changes.Files, changes.directories = append(changes.Files, d.FileChange), append(changes.directories, filepath.Dir(key))
			if !d.New && d.needsZeroContext() {
				p.noteOn(d.Path, "a change to %s is next to a line that may be secret, which the diff leaves out: git apply needs --unidiff-zero for it", d.Path)
			}
		}
	}
	for _, c := range choices {
		outcome := p.outcomes[c]
		outcome.Choice = c
		changes.Done = append(changes.Done, outcome)
	}
	changes.NewTargets = p.newTargets()
	changes.Notes, changes.directories = p.notes, slices.Compact(slices.Sorted(slices.Values(changes.directories)))
	return changes
}

// newTargets returns the overlays that were asked for, and the manifests that were put beside a named file.
func (p *planner) newTargets() (targets []string) {
	if p.exports {
		return nil
	}
	if p.opts.Overlay != "" && slices.ContainsFunc(slices.Collect(maps.Values(p.outcomes)), func(o Outcome) bool { return o.Overlay != "" }) {
		targets = append(targets, p.opts.Overlay)
	}
	for _, key := range slices.Sorted(maps.Keys(p.drafts)) {
		d := p.drafts[key]
		if d.New && d.After != nil && source.IsManifest(key) && !d.holdsValues && p.tree.below(key) == "" && !p.inKustomization(key) {
			targets = append(targets, d.Path)
		}
	}
	return slices.DeleteFunc(targets, func(target string) bool { return p.tree.below(target) != "" })
}

func (p *planner) inKustomization(name string) bool {
	return kustomize.Replaces(filepath.Dir(name), p.changed()) != nil && !strings.HasPrefix(filepath.Base(name), "scc-")
}
