package program

import (
	"errors"
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// maxIncludes bounds the files of one configuration, which may include itself.
const maxIncludes = 500

// reader loads a program's configuration, with the files that it includes.
type reader struct {
	parse conf.Parser
	// log is the program's message for a file that it may not read. Without one,
	// the program passes such a file over.
	log string
	// include returns the patterns of the files that a directive includes.
	include func(conf.Setting) []string
	// visit, if set, sees each directive in order before anything else does. It
	// may change it, or drop it with all that it encloses.
	visit func(*conf.Setting) (keep bool)
	// additive is for a program in which a later directive does not override an
	// earlier one, so that an unread include casts no doubt on the others.
	additive bool

	files  int
	unread string // a file of which not all is known
}

// includes returns a reader's include for directives whose arguments are
// patterns, relative to the file that holds them.
func includes(names ...string) func(conf.Setting) []string {
	return func(s conf.Setting) []string {
		var patterns []string
		if (conf.Settings{s}).Has(names...) {
			for _, arg := range s.Args {
				patterns = append(patterns, under(path.Dir(s.Step.File), value(arg)).Value())
			}
		}
		return patterns
	}
}

// load reads the file that a setting names; an empty name gives no settings. If
// it returns false the family should return, because its defaults may not apply.
func (r reader) load(p *proc.Process, file conf.Setting) (conf.Settings, bool) {
	if file.Value() == "" {
		return nil, true
	}
	settings, ok := r.read(p.At(file.Step), file.Value())
	if r.unread != "" {
		p.Blind(model.BlindValue, "not all of "+r.unread+" is known")
		// Asking turns each fault that follows into a doubt that names the file.
		ok = ok && slices.ContainsFunc(settings, known) && p.At(model.Step{Text: r.unread}).Either(r.unread, true)
	}
	if !ok {
		p.MarkUnknownWrites()
	}
	return settings, ok
}

// loadAny reads those of the files that are there, in order.
func (r reader) loadAny(p *proc.Process, files ...string) (conf.Settings, bool) {
	var all conf.Settings
	for _, file := range files {
		if file == "" || !p.Exists(file) {
			continue
		}
		settings, ok := r.load(p, value(file))
		if !ok {
			return nil, false
		}
		all = append(all, settings...)
	}
	return all, true
}

func known(s conf.Setting) bool { return proc.Known(s.Name) }

func (r *reader) read(p *proc.Process, name string) (conf.Settings, bool) {
	if r.files++; r.files > maxIncludes {
		p.Blind(model.BlindLimit, "the configuration of "+p.Name()+" includes too many files")
		return nil, false
	}
	text, err := p.ReadFile(name)
	if r.log == "" && err != nil && !errors.Is(err, proc.ErrUnknown) {
		return nil, true
	}
	if !need(p, value(name), func(*proc.Process, string) error { return err }, proc.Note{Log: r.log}) {
		return nil, false
	}
	name = path.Clean(p.Abs(name))
	settings := r.parse(name, text)
	if i := slices.IndexFunc(settings, func(s conf.Setting) bool { return s.Unparsed }); i >= 0 {
		if proc.Known(text) {
			p.Blind(model.BlindSyntax, name+" could not be parsed, so the settings of "+p.Name()+" are not known")
		} else {
			r.unread = name
		}
		return nil, false
	}
	if len(settings) == 0 && !proc.Known(text) || slices.ContainsFunc(settings, func(s conf.Setting) bool { return !known(s) }) {
		r.unread = name
	}
	return r.resolve(p, settings), true
}

// resolve puts each included file in the place of its directive.
func (r *reader) resolve(p *proc.Process, settings conf.Settings) conf.Settings {
	resolved := slices.Grow(conf.Settings(nil), len(settings))
	for _, s := range settings {
		if r.visit != nil && !r.visit(&s) {
			continue
		}
		s.Block = r.resolve(p, s.Block)
		resolved = append(resolved, s)
		if r.include != nil {
			for _, pattern := range r.include(s) {
				resolved = append(resolved, r.readAll(p.At(s.Step), pattern)...)
			}
		}
	}
	return resolved
}

func (r *reader) readAll(p *proc.Process, pattern string) conf.Settings {
	unread := r.unread
	if p.IsDir(pattern) {
		pattern += "/*"
	}
	names, err := p.Glob(pattern)
	if len(names) == 0 && p.Exists(pattern) {
		names = []string{pattern} // out of reach, which reading it will show
	}
	if errors.Is(err, proc.ErrUnknown) {
		p.Need(err)
		if dir, _ := p.Stat(path.Dir(pattern)); p.Mounted(dir.Path) {
			r.unread = pattern
		}
	}
	var all conf.Settings
	for _, name := range slices.DeleteFunc(names, p.IsDir) {
		settings, ok := r.read(p, name)
		if !ok && !p.Status().Failed() {
			r.unread = name
		}
		all = append(all, settings...)
	}
	if r.additive {
		r.unread = unread
	}
	return all
}
