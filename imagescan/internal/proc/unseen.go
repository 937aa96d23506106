package proc

import (
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// bounds is what an entry is sure to allow this process, and what it may allow.
func (p *Process) bounds(node *tree.Node) (sure, possible model.Access) {
	if node.Unsettled && !p.Can("DAC_OVERRIDE") {
		return p.creds.Bounds(node)
	}
	return p.creds.Allowed(node), p.creds.Allowed(node)
}

// mayWrite reports whether the process is sure to have write access to an entry, and whether it may have.
func (p *Process) mayWrite(meta tree.Meta) (sure, possible bool) {
	low, high := p.bounds(&tree.Node{Meta: meta})
	return low&model.Write != 0, high&model.Write != 0
}

// knowsUnseen reports whether what is known of the entries that a look-up could not see still holds.
// It does not where start-up may have added some of its own.
func (p *Process) knowsUnseen(found tree.Found) bool {
	if found.Dir.Unseen == nil || p.guessing {
		return false
	}
	_, open := p.mayWrite(found.Dir.Meta)
	return p.Building() || !open || !p.run.unknownWrites
}

// guess describes an entry that a look-up could not see, if it exists.
func (p *Process) guess(found tree.Found, at string, kind model.FileType) tree.Meta {
	if !p.knowsUnseen(found) {
		found.Dir = &tree.Node{Meta: tree.Meta{Unlisted: found.Dir.Unlisted}}
	}
	return found.Guess(at, kind)
}

// createAmongUnseen is the check on making an entry where an installer may have left it, or a directory
// above it. The call is denied only if it is in every such case. It returns the entry that the call leaves.
func (p *Process) createAmongUnseen(c call, found tree.Found, made tree.Meta, reuse bool) (tree.Meta, error) {
	dir := Entry{found.DirPath, found.Dir}
	sure, possible := p.mayWrite(dir.Meta)
	if parent := path.Dir(found.Path); parent != dir.Path {
		var open bool
		sure, open = p.mayWrite(found.Guess(parent, model.Directory))
		possible = possible || open
	}
	old := found.Guess(found.Path, made.Type)
	reuse = reuse && Known(found.Path) && !slices.Contains([]string{".pid", ".lock", ".sock"}, path.Ext(found.Path)) // no package ships those
	oldSure, oldPossible := p.mayWrite(old)
	switch {
	case sure && (!reuse || oldSure):
		return made, nil
	case !possible && reuse && made.Type == model.Directory: // it is done only if it was there
		made = old
	case !possible && (!reuse || !oldPossible || path.Dir(found.Path) == dir.Path && p.newFileIn(dir, made)):
		return made, p.refuse(c, found.Path, dir, model.Write)
	}
	p.cannotTell(c, found.Path, dir)
	return made, nil
}

// OnUnseen has a call that changes an owner or a mode act on the entries of a directory that the tree lacks.
func (p *Process) OnUnseen(dir string, change func(name string) error) {
	node, name := p.run.Files.At(dir), path.Join(dir, ".unseen")
	if node == nil || node.Unlisted == nil || !p.Building() && (node.Unseen == nil || !p.Can("CHOWN") && !p.Can("FOWNER")) {
		return
	}
	p.run.Files.Put(name, node.Unseen.Value().Like)
	_ = change(name) // if it is denied, they stay as they are
	like := p.run.Files.At(name).Meta
	like.Unsettle()
	like.Origin = nil
	p.run.Files.Remove(name)
	p.run.Files.Update(dir, func(meta *tree.Meta) { meta.ChangeUnseen(func(u *tree.Unseen) { u.Like = like }) })
}

// forgetUnseen is for a change of owner or mode to a name that is known only in part.
func (p *Process) forgetUnseen(name string) {
	found, err := p.run.Files.Resolve(path.Dir(path.Join("/", KnownPrefix(p.Abs(name))+"x")), tree.Lookup{})
	if err != nil {
		found.Path = found.DirPath
	}
	_ = p.run.Files.Walk(found.Path, func(at string, node *tree.Node) error {
		if node.Unseen != nil {
			p.run.Files.Update(at, func(meta *tree.Meta) {
				meta.Unlist(meta.Unlisted, &tree.Unseen{Names: node.Unseen.Names, Like: tree.Anything().Like})
			})
		}
		return nil
	})
}

// installed reports whether a command that LookPath could not see is sure to be there.
func (p *Process) installed(name string) bool {
	return slices.ContainsFunc(p.candidates(name), func(file string) bool {
		found, _ := p.run.Files.Resolve(p.Abs(file), tree.Lookup{})
		return found.Program() && p.Allowed(found.DirPath)&model.Execute != 0
	})
}

// amongUnseen reports whether a file that refuses a call is an installer's, or a directory of the base that one added to.
func (p *Process) amongUnseen(blocker *model.File) bool {
	if blocker == nil {
		return false
	}
	node := p.run.Files.At(blocker.Path)
	return blocker.UnknownMode || node != nil && node.Unseen != nil && blocker.Origin.Line == 0
}

// blindToLeftovers is for an application that is judged by what its image holds. From a Dockerfile it may not be known
// whether a directory that it made is empty, or whether a step left a database beside the code.
func (p *Process) blindToLeftovers() {
	for _, at := range p.run.machine.image.UnlistedDirs() {
		node := p.run.Files.At(at)
		if node == nil || node.Unlisted == nil || node.Unlisted.Line == 0 || node.Unseen.Value().Names != nil || p.Mounted(at) {
			continue
		}
		like := node.Unseen.Value().Like
		madeEmpty := node.Origin != nil && node.Origin.Line > 0 && node.Len() == 0
		besideCode := like.Known() == 0 && p.dir != "/" && model.Within(at, p.dir)
		if open, _ := p.mayWrite(node.Meta); !open && (madeEmpty || besideCode) {
			p.Blind(model.BlindFile, "what "+at+" holds depends on what "+node.Unlisted.String()+" leaves behind")
			return
		}
	}
}
