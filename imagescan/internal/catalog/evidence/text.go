package evidence

import (
	"os"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

var (
	percentField = lazy.Regexp(`%[sd]`)
	bracedField  = lazy.Regexp(`\{\w*\}`)
)

// fillFields puts values in place of a format's fields, in order.
func fillFields(field *lazy.Pattern, format string, args arguments) string {
	i := -1
	return proc.Clip(field.ReplaceAllStringFunc(format, func(match string) string {
		i++
		if name := strings.Trim(match, "{}"); args.has(i, name) && !isList(args.get(i, name)) {
			return args.get(i, name)
		}
		return unknown
	}))
}

// text gives the result of a call that makes one string or path of others, and reports whether c is one.
func (s scope) text(c callee, args arguments) (string, bool) {
	of, first := c.receiver, args.get(0, "")
	switch name := c.last(); {
	case name == "splitext" && proc.Known(first):
		return listOf([]string{strings.TrimSuffix(first, path.Ext(first)), path.Ext(first)}), true
	case name == "basename" && proc.Known(first):
		return strings.TrimSuffix(path.Base(first), args.get(1, "")), true
	case name == "expandvars":
		return proc.Clip(os.Expand(first, func(name string) string { return s.variable(name, unknown) })), true
	case name == "listdir", name == "readdirSync":
		names, err := s.p.ReadDir(first)
		return knownList(names, err), true
	case c.name == "glob.glob", c.name == "glob":
		return knownList(s.p.Glob(first)), true
	case !proc.Known(of) || of == "" || isList(of):
		return "", false
	case name == "glob":
		return knownList(s.p.Glob(of + "/" + first)), true
	case name == "iterdir":
		return knownList(s.p.Glob(of + "/*")), true
	case name == "format":
		return fillFields(bracedField, of, args), true
	case name == "with_suffix":
		return strings.TrimSuffix(of, path.Ext(of)) + first, true
	case (name == "endswith" || name == "endsWith") && proc.Known(first) && !isList(first):
		return boolean(strings.HasSuffix(of, first)), true
	case name == "removesuffix" && proc.Known(first):
		return strings.TrimSuffix(of, first), true
	case name == "replace" && len(args.positional) == 2 && proc.Known(first) && first != "":
		return proc.Clip(strings.Replace(of, first, args.get(1, ""), maxItems)), true
	}
	return "", false
}

// maxItems bounds the files that a loop is followed over.
const maxItems = 32

func knownList(items []string, err error) string {
	if err != nil || len(items) == 0 {
		return unknown
	}
	return listOf(items[:min(len(items), maxItems)])
}

// ofFile is an attribute of a path, or of what stat says of it.
func (s scope) ofFile(file, name string) string {
	entry, err := s.p.Stat(file)
	switch {
	case name == "name":
		return path.Base(file)
	case name == "stem":
		return strings.TrimSuffix(path.Base(file), path.Ext(file))
	case err != nil || entry.Unsettled:
		return unknown
	case strings.HasSuffix(name, "gid"):
		return account.Decimal(entry.GID)
	case strings.HasSuffix(name, "mode"): // without the bits of its type
		return account.Decimal(uint32(entry.Mode))
	}
	return account.Decimal(entry.UID)
}

// ofUser is an attribute of the entry of /etc/passwd for a name or a number.
func (s scope) ofUser(who, name string) string {
	user, listed := s.p.Accounts().User(who)
	switch {
	case !listed:
	case name == "pw_uid":
		return account.Decimal(user.UID)
	case name == "pw_gid":
		return account.Decimal(user.GID)
	case name == "pw_name":
		return user.Name
	case name == "pw_dir":
		return user.Home
	}
	return unknown
}
