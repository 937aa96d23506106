package profile

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/sccfit/sccfit/imagescan/model"
)

func (p *Profile) validate() error {
	switch {
	case p.Name == "":
		return p.Origin.errorf("a profile needs a name")
	case len(p.Programs) == 0 && p.Entry() == "":
		return p.Origin.errorf("say what the profile is for, with programs, script, jar or module")
	case count(p.Script != "", p.Jar != "", p.Module != "") > 1:
		return p.Origin.errorf("give only one of script, jar and module")
	case p.Needs == nil:
		return p.Origin.errorf("list what the program needs; needs: [] says that it needs nothing")
	case slices.ContainsFunc(p.OtherFlags, isNoFlag):
		return p.Origin.errorf("write each of otherFlags as the program is given it, with its dashes and no value")
	}
	for _, pattern := range append(slices.Clip(p.Programs), p.Entry()) {
		if _, err := glob.Compile(pattern, '/'); err != nil {
			return p.Origin.errorf("%q is not a valid glob", pattern)
		}
		if strings.Contains(pattern, "/") && !path.IsAbs(pattern) && !strings.HasPrefix(pattern, "**/") {
			return p.Origin.errorf("%q must be a bare name, or start with / or **/", pattern)
		}
	}
	for _, need := range p.Needs {
		if problem := cmp.Or(need.problem(), need.Path().problem(need.Write != nil), need.Listen.problem()); problem != "" {
			return need.Origin.errorf("%s", problem)
		}
	}
	return nil
}

func (n Need) problem() string {
	switch {
	case count(n.Read != nil, n.Write != nil, n.Create != nil, n.Own != nil, n.Private != nil, n.Run != nil, n.Listen != nil, n.Capability != "", n.PasswdEntry, n.User != nil) != 1:
		return "a need has exactly one of read, write, create, own, private, run, listen, capability, passwdEntry and user"
	case n.User != nil && (*n.User < 0 || *n.User > math.MaxInt32):
		return "user is a UID"
	case !slices.Contains([]Outcome{"", Fails, AtRisk, Harmless}, n.IfDenied):
		return "ifDenied is fails, at-risk or harmless"
	case n.Capability != "" && !slices.Contains(model.Capabilities, n.Capability):
		return "capability must be one of Linux's, in capitals and without CAP_, such as NET_RAW"
	case slices.ContainsFunc(n.Setting().Flag, isNoFlag):
		return "write a flag as the program is given it, with its dashes and no value"
	case strings.ContainsAny(n.Setting().Env, "$= "):
		return "env is only the variable's name"
	}
	return ""
}

func (p *Path) problem(written bool) string {
	if p == nil {
		return ""
	}
	name := p.Default()
	switch {
	case p.File != "" && p.Directory != nil:
		return "give a file or a directory, not both"
	case name == "" && len(p.Flag) == 0 && p.Env == "":
		return "give a file, a directory, a flag or an env"
	case strings.Contains(name, "$") || strings.HasPrefix(name, "~") && !strings.HasPrefix(name+"/", "~/"):
		return "a path expands nothing but a leading ~/; name a variable with env, and what follows it with subPath"
	case p.ParentEnv != "" && (name == "" || strings.ContainsAny(p.ParentEnv, "$= ")):
		return "parentEnv is only a variable's name, and needs a default whose parent it replaces"
	case !slices.Contains([]Content{"", Data, Scratch}, p.Holds):
		return "holds is data or scratch"
	case p.Recursive && (!written || p.Directory == nil), p.Replaced && (!written || p.Directory != nil):
		return "recursive is for writing a directory, and replaced for writing a file"
	case p.Variant != nil && (p.Variant.IfExists == "" || p.Variant.Path == ""):
		return "a variant needs both ifExists and path"
	}
	return ""
}

func (a *Address) problem() string {
	switch {
	case a == nil:
	case a.Port < 0 || a.Port > math.MaxUint16:
		return "a port is from 1 to 65535"
	case a.Port != 0 && a.Socket != "", a.Port == 0 && a.Socket == "" && len(a.Flag) == 0 && a.Env == "":
		return "give one port or socket, or a flag or an env that names one"
	case a.Socket != "" && !path.IsAbs(a.Socket):
		return "a socket is an absolute path"
	}
	return ""
}

func isNoFlag(word string) bool {
	return !strings.HasPrefix(word, "-") || strings.Trim(word, "-") == "" || strings.ContainsAny(word, "=| ")
}

func count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}
