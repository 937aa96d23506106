// Package rewrite turns changes to an image into their effect on its model, and
// into the Dockerfile instructions that have the same effect on a real build.
package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Plan is a set of changes worked out against one image.
type Plan struct {
	// The image afterwards.
	Files  *tree.Tree
	Config model.Config

	before *tree.Tree
	was    model.Config
	steps  []step     // those changes to owners, modes and names that make a difference
	texts  []textEdit // one for each file whose content changes
}

// step is a change whose Path is resolved.
type step struct {
	model.Change
	needsChgrp bool   // a share that needs chgrp as well as chmod
	parent     string // the directory that a new file needs first
}

// proposed is the origin of all that a plan sets.
var proposed = model.Origin{Instruction: "the proposed change"}

// order is the sequence in which changes are made, whatever order they come in.
// A mode is set before bits are added to it, so that neither undoes the other.
var order = []model.Op{
	model.OpReplaceLines, model.OpDropCapabilities, model.OpMakeDir, model.OpMakeFile, model.OpMakeLink,
	model.OpSetOwner, model.OpSetMode, model.OpShare, model.OpSetEnv, model.OpSetUser, model.OpReplaceScript, model.OpReplaceArguments,
}

// Apply works out changes on a fork of files. Those that are repeated, or that
// the image has already, are left out of the plan.
func Apply(files *tree.Tree, config model.Config, changes []model.Change) (*Plan, error) {
	p := &Plan{Files: files.Fork(), Config: config, before: files, was: config}
	changes = sortChanges(changes)
	if err := p.replaceLines(changes); err != nil {
		return nil, err
	}
	// A script that the image does not have is the pod's to edit.
	p.Config.Entrypoint, _ = model.EditCommand(config.Entrypoint, changes)
	p.Config.Cmd, _ = model.EditCommand(config.Cmd, changes)
	for _, change := range changes {
		if err := p.apply(change); err != nil {
			return nil, fmt.Errorf("%s %s: %w", change.Op, cmp.Or(change.Path, change.Name, change.Value), err)
		}
	}
	// Steps can cancel out, as when one clears a bit that the next adds again.
	p.steps = slices.DeleteFunc(p.steps, func(s step) bool { return len(p.changed([]step{s})) == 0 && !p.reachesUnknown(s) })
	return p, nil
}

// sortChanges drops duplicates and sorts. Recursive shares go first, parents before
// children, so that whatever they cover is seen to be needless.
func sortChanges(changes []model.Change) []model.Change {
	var distinct []model.Change
	for _, change := range changes {
		if !slices.Contains(distinct, change) {
			distinct = append(distinct, change)
		}
	}
	reach := func(c model.Change) int {
		if c.Op == model.OpShare && c.Recursive {
			return strings.Count(path.Clean(c.Path), "/") - 1<<16
		}
		return 0
	}
	slices.SortStableFunc(distinct, func(a, b model.Change) int {
		return cmp.Or(slices.Index(order, a.Op)-slices.Index(order, b.Op), reach(a)-reach(b))
	})
	return distinct
}

func (p *Plan) apply(change model.Change) error {
	switch change.Op {
	case model.OpReplaceLines, model.OpReplaceScript, model.OpReplaceArguments:
		return nil // done text by text
	case model.OpSetEnv:
		return p.setEnv(change.Name, change.Value)
	case model.OpSetUser:
		return p.setUser(change.Value)
	case model.OpMakeDir:
		return p.create(change, model.Directory)
	case model.OpMakeFile:
		return p.create(change, model.Regular)
	case model.OpMakeLink:
		return p.link(change)
	case model.OpShare, model.OpSetOwner, model.OpSetMode, model.OpDropCapabilities:
		return p.alter(change)
	}
	return errors.New("no such kind of change")
}

func (p *Plan) setEnv(name, value string) error {
	if name == "" || strings.ContainsAny(name, "=$\"'`\\ \t\r\n\x00") || strings.ContainsAny(value, "\r\n\x00") {
		return errors.New("a Dockerfile cannot set this variable")
	}
	env := slices.Clone(p.Config.Env)
	if i := slices.IndexFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") }); i >= 0 {
		env[i] = name + "=" + value
	} else {
		env = append(env, name+"="+value)
	}
	p.Config.Env = env
	return nil
}

func (p *Plan) setUser(user string) error {
	if user == "" || strings.ContainsAny(user, "$\"'`\\ \t\r\n\x00") {
		return errors.New("not a user")
	}
	if user != p.Config.User {
		p.Config.User, p.Config.UserOrigin = user, proposed
	}
	return nil
}

// resolve follows every link, because chgrp -R does not follow its argument.
func (p *Plan) resolve(name string) (tree.Found, error) {
	if !path.IsAbs(name) || strings.ContainsRune(name, 0) {
		return tree.Found{}, errors.New("not an absolute path")
	}
	return p.Files.Resolve(name, tree.Lookup{})
}
