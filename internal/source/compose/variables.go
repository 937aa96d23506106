package compose

import (
	"errors"
	"io/fs"
	"maps"
	"strings"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/interpolation"
	"github.com/compose-spec/compose-go/v2/template"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
)

// unset holds the variables that would come from the shell of whoever runs Compose. Compose makes such a variable
// blank. Here it stays ${NAME}, since nothing may pass on a guess, and sccfit's own environment is not the deployer's.
type unset map[string]bool

var reference = lazy.Regexp(`\$\{(\w+)\}`)

// in reports whether a value depends on one.
func (u unset) in(value string) bool {
	return u.replace(value, func(string) string { return "" }) != value
}

func (u unset) replace(value string, with func(name string) string) string {
	return reference.ReplaceAllStringFunc(value, func(match string) string {
		if name := match[2 : len(match)-1]; u[name] {
			return with(name)
		}
		return match
	})
}

// lookup gives ${NAME} for a variable that has no value, unless the text has a default for it.
func (u unset) lookup(text string, known template.Mapping) template.Mapping {
	return func(name string) (string, bool) {
		if value, ok := known(name); ok {
			return value, true
		}
		for _, operator := range []string{":-", "-", ":+", "+"} {
			if strings.Contains(text, "${"+name+operator) {
				return "", false
			}
		}
		u[name] = true
		return "${" + name + "}", true
	}
}

// keepIn has compose-go leave these variables in place, also where it wants a number or a port.
func (u unset) keepIn(options *interpolation.Options) {
	options.Substitute = func(text string, known template.Mapping) (string, error) {
		return template.Substitute(text, u.lookup(text, known))
	}
	options.TypeCastMapping = maps.Clone(options.TypeCastMapping)
	for path, cast := range options.TypeCastMapping {
		options.TypeCastMapping[path] = func(value string) (any, error) {
			if u.in(value) {
				return value, nil
			}
			return cast(value)
		}
	}
	options.TypeCastMapping["services.*.ports.[]"] = func(value string) (any, error) {
		inContainer := value[strings.LastIndexByte(value, ':')+1:]
		switch {
		case u.in(inContainer):
			return map[string]any{"target": 0}, nil
		case u.in(value):
			return inContainer, nil
		}
		return value, nil
	}
}

// readEnvFile adds a file's variables to those that are set. A file that is kept out of git is no error.
func (u unset) readEnvFile(name, format string, set, project map[string]string) (found bool, err error) {
	text, err := input.ReadText(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if format == "raw" {
		for line := range strings.Lines(input.WithLF(text)) {
			if key, value, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "="); ok && !strings.HasPrefix(key, "#") {
				set[key] = value
			}
		}
		return true, nil
	}
	lookup := u.lookup(text, func(name string) (string, bool) {
		if value, ok := project[name]; ok {
			return value, true
		}
		value, ok := set[name]
		return value, ok
	})
	if dotenv.ParseWithFormat(strings.NewReader(text), name, set, dotenv.LookupFn(lookup), "") != nil {
		return false, &fs.PathError{Op: "read", Path: name, Err: errEnvFile}
	}
	return true, nil
}

// errEnvFile stands for the parser's own error, which quotes the line and so perhaps a password.
var errEnvFile = errors.New("a line of it is not NAME=VALUE, or lacks a closing quote")
