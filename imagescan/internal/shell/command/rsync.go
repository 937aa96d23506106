package command

import (
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func rsync(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "ef rsh filter exclude exclude-from include include-from files-from chown chmod log-file timeout")
	if options.Has("daemon") {
		p.Application(evidence.General)
		return
	}
	if len(operands) < 2 || options.Has("n", "dry-run") || strings.Contains(operands[len(operands)-1], ":") {
		probe(p)
		return
	}
	sources, to := operands[:len(operands)-1], operands[len(operands)-1]
	into := p.IsDir(to) || strings.HasSuffix(to, "/") || p.IsDir(sources[0]) || len(sources) > 1 || strings.HasSuffix(sources[0], "/")
	if into && !need(p, p.MkdirAll(to, 0o777), "cannot create") {
		return
	}
	for _, from := range sources {
		target := to
		if into && !strings.HasSuffix(from, "/") {
			target = path.Join(to, path.Base(from))
		}
		switch {
		case !strings.Contains(from, ":") && !options.Has("exclude", "exclude-from", "include", "f", "filter", "files-from", "R", "relative", "chmod"):
			syncer(p, options).copy(from, target)
			continue
		case into:
			unpack(p, to)
		default:
			save(p, to)
		}
		if p.IsDir(target) && !options.Has("files-from") {
			source, _ := p.Stat(from) // a remote one is not known
			syncDirectory(p, options, source, target)
		}
		p.Blind(model.BlindProgram, "which files rsync copies is not known")
	}
}

// preserves reports whether an attribute is kept: by its letter or its name, or by -a.
func preserves(options Options, letter, name string) bool {
	return options.Has(letter, name, "a", "archive") && !options.Has("no-"+letter, "no-"+name)
}

// syncer copies as rsync does, which renames a new file over each that differs.
func syncer(p *proc.Process, options Options) copier {
	return copier{
		p: p, recursive: preserves(options, "r", "recursive"), links: preserves(options, "l", "links") && !options.Has("L", "copy-links"),
		keep: options.Has("ignore-existing"), renames: !options.Has("inplace"),
		attributes: func(source proc.Entry, to string, existed bool) {
			if existed && p.IsDir(to) {
				syncDirectory(p, options, source, to)
			} else {
				keepAttributes(p, source, to, preserves(options, "o", "owner"), preserves(options, "p", "perms"))
			}
		},
	}
}

// syncDirectory sets what differs on a directory that was there, which only its owner may.
func syncDirectory(p *proc.Process, options Options, source proc.Entry, dir string) {
	target, err := p.Stat(dir)
	if err != nil || target.Unsettled {
		return
	}
	known := source.Node != nil && !source.Unsettled
	doing := ""
	switch {
	case preserves(options, "t", "times") && !options.Has("O", "omit-dir-times"):
		doing = "failed to set times on"
	case known && preserves(options, "p", "perms") && source.Mode != target.Mode:
		doing = "failed to set permissions on"
	case known && preserves(options, "g", "group") && source.GID != target.GID && source.GID == p.GID():
		doing = "chgrp failed on"
	default:
		return
	}
	need(p, p.AsOwner(dir), doing)
}
