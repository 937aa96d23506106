package rewrite

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/model"
)

// alter changes an entry that exists. One that an installer may have made is
// left unknown in the model, and changed in the build.
func (p *Plan) alter(change model.Change) error {
	found, err := p.resolve(change.Path)
	if err != nil && !errors.Is(err, tree.ErrUnknown) {
		return err
	}
	change.Path = found.Path
	p.makeVolume(found.Path)
	node := p.Files.At(found.Path)
	uid, isUID := account.ID(change.Value)
	switch {
	case change.Op == model.OpSetOwner && !isUID:
		return errors.New("not a user's number")
	case node == nil:
		p.record(step{Change: change, needsChgrp: change.Op == model.OpShare})
	case change.Op == model.OpShare:
		change.Recursive = change.Recursive && node.IsDir()
		p.share(change)
	case change.Op == model.OpSetOwner && (node.UID != uid || node.GID != 0 || node.Unsettled):
		p.record(step{Change: change})
		p.update(change.Path, func(m *tree.Meta) {
			chgrp(m)
			m.UID, m.OwnerSet = uid, true
		})
	case change.Op == model.OpSetMode && (node.Mode != change.Mode || node.Unsettled && !node.ModeSet):
		p.record(step{Change: change})
		p.update(change.Path, func(m *tree.Meta) { m.Chmod(func(model.Mode, bool) model.Mode { return change.Mode }) })
	case change.Op == model.OpDropCapabilities && (node.Caps != nil || node.Unsettled):
		p.record(step{Change: change})
		p.update(change.Path, func(m *tree.Meta) { m.Caps = nil })
	}
	return nil
}

func (p *Plan) share(change model.Change) {
	needsChgrp, lacking := false, false
	p.visit(change, func(_ string, node *tree.Node) {
		unknown := node.Unsettled || change.Recursive && node.Unlisted != nil
		needsChgrp = needsChgrp || unknown || node.GID != 0
		lacking = lacking || shared(node.Meta, change) != node.Mode
	})
	if !needsChgrp && !lacking {
		return
	}
	p.record(step{Change: change, needsChgrp: needsChgrp})
	p.visit(change, func(name string, _ *tree.Node) {
		apply := func(m *tree.Meta) {
			if needsChgrp {
				chgrp(m)
			}
			m.Chmod(func(mode model.Mode, _ bool) model.Mode { return shared(tree.Meta{Type: m.Type, Mode: mode}, change) })
		}
		p.update(name, func(m *tree.Meta) {
			if apply(m); change.Recursive {
				m.ChangeUnseen(func(u *tree.Unseen) { apply(&u.Like) })
			}
		})
	})
}

// visit calls see for each entry that a change reaches.
func (p *Plan) visit(change model.Change, see func(string, *tree.Node)) {
	_ = p.Files.Walk(change.Path, func(name string, node *tree.Node) error { // never fails
		see(name, node)
		if !change.Recursive {
			return fs.SkipDir
		}
		return nil
	})
}

// shared is an entry's mode after chmod g+rwx, or after chmod -R g+rwX.
func shared(m tree.Meta, change model.Change) model.Mode {
	access := change.Access
	if m.Type == model.Symlink {
		return m.Mode
	}
	if change.Recursive && m.Type != model.Directory && m.Mode&0o111 == 0 {
		access &^= model.Execute
	}
	return m.Mode | model.Mode(access)<<3
}

// chgrp mirrors chown(2), which strips a file's privileges even when root calls it.
func chgrp(m *tree.Meta) {
	m.GID, m.GroupSet = 0, true
	if m.Type == model.Directory {
		return
	}
	m.Caps = nil
	m.Mode &^= model.Setuid
	if m.Mode&0o010 != 0 {
		m.Mode &^= model.Setgid
	}
}

// create makes a directory or an empty file for group 0. Like mkdir -p and
// touch, it keeps one that is there.
func (p *Plan) create(change model.Change, kind model.FileType) error {
	access := model.Read | model.Write
	if kind == model.Directory {
		access |= model.Execute
	}
	found, err := p.resolve(change.Path)
	share := model.Change{Op: model.OpShare, Path: found.Path, Access: access}
	switch {
	case err == nil && found.Node.Type != kind:
		return fmt.Errorf("a %s is there already", found.Node.Type)
	case err == nil:
		p.makeVolume(found.Path)
		p.share(share)
		return nil
	case !errors.Is(err, tree.ErrNotExist) && !errors.Is(err, tree.ErrUnknown):
		return err
	}
	made := step{Change: model.Change{Op: change.Op, Path: found.Path}}
	if parent := path.Dir(found.Path); kind == model.Regular && p.Files.At(parent) == nil {
		made.parent = parent
	}
	p.record(made)
	p.make(found.Path, kind)
	p.share(share)
	return nil
}

// link adds a symbolic link to a directory that is there. It never replaces anything.
func (p *Plan) link(change model.Change) error {
	dir, err := p.resolve(path.Dir(change.Path))
	if err != nil {
		return err
	}
	change.Path = path.Join(dir.Path, path.Base(change.Path))
	switch node := p.Files.At(change.Path); {
	case !dir.Node.IsDir():
		return tree.ErrNotDir
	case !path.IsAbs(change.Value) || strings.ContainsRune(change.Value, 0):
		return errors.New("its target is not an absolute path")
	case node == nil:
		p.record(step{Change: change})
		p.Files.Put(change.Path, tree.Meta{Type: model.Symlink, Mode: 0o777, Link: change.Value, Origin: &proposed})
	case node.Link != change.Value:
		return fmt.Errorf("a %s is there already", node.Type)
	}
	return nil
}

// make adds an entry and its parents as root would, with a umask of 022.
func (p *Plan) make(name string, kind model.FileType) {
	if p.Files.At(path.Dir(name)) == nil {
		p.make(path.Dir(name), model.Directory)
	}
	p.makeVolume(path.Dir(name))
	parent := p.Files.At(path.Dir(name))
	meta := tree.Meta{Type: kind, Mode: 0o644, Origin: &proposed}
	if kind == model.Directory {
		meta.Mode = 0o755 | parent.Mode&model.Setgid
	}
	if parent.Mode&model.Setgid != 0 {
		meta.GID = parent.GID
	}
	if found, err := p.Files.Resolve(name, tree.Lookup{}); errors.Is(err, tree.ErrUnknown) { // an installer may have made it already
		meta = found.OrUnseen(name, meta)
	}
	p.Files.Put(name, meta)
}

// record adds a step, or widens an earlier share of the same path.
func (p *Plan) record(next step) {
	i := slices.IndexFunc(p.steps, func(s step) bool {
		return s.Op == next.Op && s.Path == next.Path && s.Recursive == next.Recursive
	})
	if i < 0 {
		p.steps = append(p.steps, next)
		return
	}
	next.Access |= p.steps[i].Access
	next.needsChgrp = next.needsChgrp || p.steps[i].needsChgrp
	p.steps[i] = next
}

func (p *Plan) update(name string, change func(*tree.Meta)) {
	p.Files.Update(name, func(m *tree.Meta) {
		change(m)
		m.Settle()
		m.Origin = &proposed
	})
}

// changed lists the entries whose owner or mode some steps change, with the
// directories that they create on the way. Parents come first.
func (p *Plan) changed(steps []step) []string {
	names := map[string]bool{}
	for _, s := range steps {
		if s.Op == model.OpMakeLink {
			names[s.Path] = true
			continue
		}
		p.visit(s.Change, func(name string, now *tree.Node) {
			was := p.before.At(name)
			if now.Type != model.Symlink && (was == nil || was.Mode != now.Mode || was.UID != now.UID || was.GID != now.GID || was.Caps != now.Caps) {
				names[name] = true
			}
		})
		for dir := path.Dir(s.Path); p.before.At(dir) == nil; dir = path.Dir(dir) {
			names[dir] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// reachesUnknown reports whether a step reaches anything that the model does not know.
func (p *Plan) reachesUnknown(s step) bool {
	if s.Op == model.OpMakeLink {
		return false
	}
	unknown := p.Files.At(s.Path) == nil || p.before.At(s.Path) != nil && p.before.At(s.Path).Unsettled
	p.visit(s.Change, func(_ string, node *tree.Node) {
		unknown = unknown || node.Unsettled || s.Recursive && node.Unlisted != nil
	})
	return unknown
}
