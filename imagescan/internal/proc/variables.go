package proc

import (
	"maps"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/memo"
)

// Reads records which variables the runs of a machine have looked at. A container that differs
// only in others starts just the same, so every look at a variable must come through here.
type Reads struct {
	names    map[string]bool
	searches map[string]Search // by a key that settles what each matches
}

// Search picks variables by name and value. It is kept, so it must hold no Process, and read nothing that changes.
type Search func(name, value string) bool

// NewReads returns an empty record.
func NewReads() *Reads { return &Reads{names: map[string]bool{}, searches: map[string]Search{}} }

// Add records all that another, which may be nil, does.
func (r *Reads) Add(more *Reads) {
	if more != nil {
		maps.Copy(r.names, more.names)
		maps.Copy(r.searches, more.searches)
	}
}

func (r *Reads) name(name string) {
	if r != nil {
		r.names[name] = true
	}
}

// Search returns the variables of env that match, and notes that any others that do would matter too.
func (r *Reads) Search(env map[string]string, key string, matches Search) map[string]string {
	found := map[string]string{}
	for name, value := range env {
		if matches(name, value) {
			found[name] = value
			r.name(name)
		}
	}
	if r != nil {
		r.searches[key] = matches
	}
	return found
}

// Tell reports whether the runs, which had one set of variables, could go otherwise with another. With no record they could.
func (r *Reads) Tell(had, other map[string]string) bool {
	if r == nil {
		return !maps.Equal(had, other)
	}
	for name := range had {
		if _, kept := other[name]; !kept && r.names[name] {
			return true
		}
	}
	for name, value := range other {
		if old, was := had[name]; (!was || old != value) && (r.names[name] || r.wouldFind(name, value)) {
			return true
		}
	}
	return false
}

var searchResults memo.Map[[3]string, bool]

func (r *Reads) wouldFind(name, value string) bool {
	for key, matches := range r.searches {
		if searchResults.Get([3]string{key, name, value}, func() bool { return matches(name, value) }) {
			return true
		}
	}
	return false
}

// PodVariables returns those that a pod sets, as a process has them.
func PodVariables(variables []model.Variable) map[string]string {
	env := make(map[string]string, len(variables))
	for _, v := range variables {
		if env[v.Name] = v.Value; v.Unknown {
			env[v.Name] = Unknown
		}
	}
	return env
}

// Getenv returns a variable, or "" if it is not set.
func (p *Process) Getenv(name string) string {
	value, _ := p.LookupEnv(name)
	return value
}

// LookupEnv returns a variable, and whether it is set.
func (p *Process) LookupEnv(name string) (string, bool) {
	p.NoteVariable(name)
	value, ok := p.env[name]
	return value, ok
}

// Variables returns those that match. Searches with the same key must match the same.
func (p *Process) Variables(key string, matches Search) map[string]string {
	return p.run.machine.Reads.Search(p.env, key, matches)
}

// VariablesStarting returns those whose names have a prefix.
func (p *Process) VariablesStarting(prefix string) map[string]string {
	return p.Variables("starting "+prefix, func(name, _ string) bool { return strings.HasPrefix(name, prefix) })
}

// Environ returns a copy of the environment. Every variable then matters, so prefer Variables.
func (p *Process) Environ() map[string]string {
	return p.Variables("all", func(_, _ string) bool { return true })
}

// Inherited returns the environment, which must not be changed, to a shell. That must call NoteVariable for each name that it looks up.
func (p *Process) Inherited() map[string]string { return p.env }

// NoteVariable records that the process depends on a variable, or on its absence.
func (p *Process) NoteVariable(name string) { p.run.machine.Reads.name(name) }

// SetEnviron replaces the environment, and takes the map over.
func (p *Process) SetEnviron(env map[string]string) { p.env = env }

// Setenv sets a variable.
func (p *Process) Setenv(name, value string) {
	p.Unsetenv(name)
	p.env[name] = value
}

// Unsetenv removes a variable.
func (p *Process) Unsetenv(name string) {
	p.NoteVariable(name) // runs are compared by their variables
	env := make(map[string]string, len(p.env)+1)
	maps.Copy(env, p.env)
	delete(env, name)
	p.env = env
}
