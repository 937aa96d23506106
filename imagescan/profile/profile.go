// Package profile is the format that says what a program needs in order to work.
// It serves the built-in catalogue and a team's own programs alike.
package profile

import (
	"cmp"

	"github.com/sccfit/sccfit/imagescan/model"
)

// Version is that of the format.
const Version = 1

// File is one file of profiles.
type File struct {
	Version  int       `yaml:"version"`
	Profiles []Profile `yaml:"profiles"`
}

// Profile says which program it is for, and all that the program needs.
type Profile struct {
	Name string `yaml:"name"`
	// Programs are paths or globs. A bare name matches only in the system's bin directories.
	Programs List `yaml:"programs,omitempty"`
	// Script is the path, or a glob, of the file that an interpreter is given.
	Script string `yaml:"script,omitempty"`
	// Jar is the same for a jar that Java is given, by itself or on its class path.
	Jar string `yaml:"jar,omitempty"`
	// Module is the Python module or the Java class that is run.
	Module string `yaml:"module,omitempty"`
	// Recorded is set in a profile that verify has saved.
	Recorded *Recording `yaml:"recorded,omitempty"`

	// Queries are the arguments, besides --version and --help, with which the program only prints something.
	Queries List `yaml:"queries,omitempty"`
	// Getopt is true for a program in which -abc is three flags.
	Getopt bool `yaml:"getopt,omitempty"`
	// OtherFlags take a value, and matter to no need. Only a getopt program has to list them.
	OtherFlags List `yaml:"otherFlags,omitempty"`

	// Needs are in the order in which the program meets them.
	Needs []Need `yaml:"needs"`
	// Omits says what the needs leave out. It is reported as a blind spot.
	Omits string `yaml:"omits,omitempty"`
	// MeasuredBy names the run in which the needs were seen.
	MeasuredBy string `yaml:"measuredBy,omitempty"`

	Origin Origin `yaml:"-"`
}

// Origin is where a profile or a need is written.
type Origin struct {
	File string
	Line int
}

// Need is one thing that a program does. It has exactly one of the first ten fields.
type Need struct {
	// Read is a file or a directory that the program reads, if it is there.
	Read *Path `yaml:"read,omitempty"`
	// Write is a file that the program writes, or a directory that it makes files in. Missing parents are made.
	Write *Path `yaml:"write,omitempty"`
	// Create is a file or a directory that the program makes if it is missing.
	Create *Path `yaml:"create,omitempty"`
	// Own is a file or a directory that must belong to the user, if it is there.
	Own *Path `yaml:"own,omitempty"`
	// Private is a file or a directory that only its owner may have access to, if it is there.
	Private *Path `yaml:"private,omitempty"`
	// Run is a program that it starts, if it is there.
	Run *Path `yaml:"run,omitempty"`
	// Listen is a port or a Unix socket.
	Listen *Address `yaml:"listen,omitempty"`
	// Capability is named as in a pod: NET_RAW.
	Capability string `yaml:"capability,omitempty"`
	// PasswdEntry is true for a program that looks its own UID up.
	PasswdEntry bool `yaml:"passwdEntry,omitempty"`
	// User is the one UID as which the program works.
	User *int64 `yaml:"user,omitempty"`

	// If holds arguments, one of which must be given for the need to apply.
	If List `yaml:"if,omitempty"`
	// Unless holds arguments, any of which takes the need away.
	Unless List `yaml:"unless,omitempty"`

	IfDenied Outcome `yaml:"ifDenied,omitempty"`
	// Because says why a denial is only a risk.
	Because string `yaml:"because,omitempty"`
	// Log is the program's error, in which {path}, {port}, {uid}, {errno}, {error} and {reason} are filled in.
	Log string `yaml:"log,omitempty"`

	Origin Origin `yaml:"-"`
}

// Setting says how a default is overridden: by a flag, or else by a variable.
type Setting struct {
	// Flag is the flag's name, or all its names, with dashes.
	Flag List   `yaml:"flag,omitempty"`
	Env  string `yaml:"env,omitempty"`
}

// Path is absolute, relative to the working directory, or starts with ~/ for HOME.
type Path struct {
	// File is the default, for a file.
	File string `yaml:"file,omitempty"`
	// Directory is the default, for a directory. It is "" for one that has none.
	Directory *string `yaml:"directory,omitempty"`
	Setting   `yaml:",inline"`
	// ParentEnv is a variable that replaces the directory above the default, as XDG_CACHE_HOME does.
	ParentEnv string `yaml:"parentEnv,omitempty"`
	// Variant is another default, which some builds have compiled in.
	Variant *Variant `yaml:"variant,omitempty"`
	// SubPath is added to whichever path applies.
	SubPath string `yaml:"subPath,omitempty"`

	// Holds decides the fix for a write: data is never moved to an emptyDir.
	Holds Content `yaml:"holds,omitempty"`
	// Recursive is true for a directory in which the program writes all that it finds.
	Recursive bool `yaml:"recursive,omitempty"`
	// Replaced is true for a file that is written under another name, and then renamed.
	Replaced bool `yaml:"replaced,omitempty"`
}

// Variant is the default in images that have a certain file.
type Variant struct {
	IfExists string `yaml:"ifExists"`
	Path     string `yaml:"path"`
}

// Address has a port or a socket as its default. A flag or a variable may give a port, HOST:PORT or a socket's path.
type Address struct {
	Port    int    `yaml:"port,omitempty"`
	Socket  string `yaml:"socket,omitempty"`
	Setting `yaml:",inline"`
}

// Outcome is what a denial makes of the workload.
type Outcome string

// The outcomes. The default is Fails.
const (
	Fails    Outcome = "fails"
	AtRisk   Outcome = "at-risk"
	Harmless Outcome = "harmless"
)

// Content is what a written path is for.
type Content string

// The kinds of content.
const (
	Data    Content = "data"
	Scratch Content = "scratch"
)

// List is one word, or several.
type List []string

// Path returns the path of a need that has one, or nil.
func (n Need) Path() *Path { return cmp.Or(n.Read, n.Write, n.Create, n.Own, n.Private, n.Run) }

// Kind is that of the fault that the need is when it is denied.
func (n Need) Kind() model.FaultKind {
	switch {
	case n.Read != nil:
		return model.FaultRead
	case n.Own != nil, n.Private != nil:
		return model.FaultNotOwner
	case n.Run != nil:
		return model.FaultExecute
	case n.Listen != nil && n.Listen.Socket == "":
		return model.FaultBind
	case n.Capability != "":
		return model.FaultCapability
	case n.PasswdEntry:
		return model.FaultNoAccount
	case n.User != nil:
		return model.FaultUserCheck
	}
	return model.FaultWrite
}

// Setting returns what overrides the need's default.
func (n Need) Setting() Setting {
	switch {
	case n.Path() != nil:
		return n.Path().Setting
	case n.Listen != nil:
		return n.Listen.Setting
	}
	return Setting{}
}

// Entry is the script, jar or module, if the profile names one.
func (p *Profile) Entry() string { return cmp.Or(p.Script, p.Jar, p.Module) }

// Default is the file or the directory, whichever is given.
func (p *Path) Default() string { return *cmp.Or(p.Directory, &p.File) }
