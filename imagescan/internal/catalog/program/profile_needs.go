package program

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/imagescan/profile"
)

// meet makes the calls of one need.
func meet(p *proc.Process, n profile.Need, flags conf.Settings, note proc.Note) {
	setting := n.Setting()
	values := flags.All(undashed(setting.Flag)...)
	if len(values) > 1 && n.Read == nil && n.Listen == nil { // only those add up
		values = values[len(values)-1:]
	}
	if len(values) == 0 {
		note.Variable = setting.Env
		values = conf.Settings{value(cmp.Or(p.Getenv(setting.Env), defaultOf(p, n)))}
	}
	if n.IfDenied == profile.AtRisk {
		note.Doubt = cmp.Or(n.Because, "its profile says that it may do without")
	}
	for _, s := range values {
		do, here := callOf(n), note
		if at := n.Path(); at != nil {
			s, here.Use = below(unless(s, "-"), at.SubPath), model.Use(at.Holds)
			if rest, ok := strings.CutPrefix(s.Value()+"/", "~/"); ok {
				s, here.Use = value(inHome(p, rest)), model.UseHome
			}
			if at.Recursive {
				here.Repairs = shareTree(p, s.Value(), here.Use)
			}
		}
		if n.IfDenied != profile.Harmless {
			need(p, s, do, here)
		} else if s.Value() != "" {
			_ = do(p, s.Value()) // for what it leaves behind
		}
	}
}

// defaultOf is what a need is for where nothing overrides it, or "".
func defaultOf(p *proc.Process, n profile.Need) string {
	switch at := n.Path(); {
	case at != nil && p.Getenv(at.ParentEnv) != "":
		return path.Join(p.Getenv(at.ParentEnv), path.Base(at.Default()))
	case at != nil && at.Variant != nil && p.Exists(at.Variant.IfExists):
		return at.Variant.Path
	case at != nil:
		return at.Default()
	case n.Listen != nil && n.Listen.Port != 0:
		return strconv.Itoa(n.Listen.Port)
	case n.Listen != nil:
		return n.Listen.Socket
	}
	return cmp.Or(n.Capability, account.PasswdFile)
}

func callOf(n profile.Need) call {
	switch isDir := n.Path() != nil && n.Path().Directory != nil; {
	case n.Read != nil && isDir:
		return listIfThere
	case n.Read != nil:
		return openIfThere
	case n.Write != nil && n.Write.Recursive:
		return makeTreeWritable
	case n.Write != nil && isDir:
		return makeWritable
	case n.Write != nil && n.Write.Replaced:
		return createBeside
	case n.Write != nil:
		return touchAll
	case n.Create != nil && isDir:
		return makeDirectory
	case n.Create != nil:
		return touchIfMissing
	case n.Own != nil:
		return func(p *proc.Process, name string) error { return ignoreMissing(p.Own(name)) }
	case n.Private != nil:
		return openIfPrivate
	case n.Run != nil:
		return runIfThere
	case n.User != nil:
		return func(p *proc.Process, _ string) error { return runAs(p, *n.User) }
	case n.Listen != nil:
		return listenAt
	case n.Capability != "":
		return func(p *proc.Process, name string) error { return p.Capable(name, "do what it needs "+name+" for") }
	}
	return func(p *proc.Process, _ string) error { _, err := p.LookupSelf(); return err }
}

func listIfThere(p *proc.Process, dir string) error {
	if err := openIfThere(p, dir); err != nil || !p.IsDir(dir) {
		return err
	}
	return p.Access(dir, model.Read|model.Execute)
}

func runIfThere(p *proc.Process, name string) error {
	if !p.Exists(name) {
		return nil
	}
	return p.Access(name, model.Execute)
}

func runAs(p *proc.Process, uid int64) error {
	if int64(p.UID()) == uid {
		return nil
	}
	return p.Deny(model.Fault{Kind: model.FaultUserCheck, Action: "work as any UID but " + strconv.FormatInt(uid, 10)})
}

func touchIfMissing(p *proc.Process, name string) error {
	if p.Exists(name) {
		return nil
	}
	return touchAll(p, name)
}

func openIfPrivate(p *proc.Process, name string) error {
	if entry, err := p.Stat(name); err == nil && !entry.Unsettled && entry.Mode&0o077 != 0 {
		return p.Deny(model.Fault{Kind: model.FaultNotOwner, Action: "use " + entry.Path + ", which others than its owner have access to", Path: name})
	}
	return openIfThere(p, name)
}

func listenAt(p *proc.Process, address string) error {
	if name, unix := strings.CutPrefix(address, "unix:"); unix || path.IsAbs(name) {
		p.Serve()
		return p.Socket(strings.TrimPrefix(name, "//"))
	}
	return p.Listen(address)
}
