package recording

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/profile"
	"github.com/sccfit/sccfit/internal/lazy"
)

// setting is a flag or a variable, with the value that it had in the run.
type setting struct {
	profile.Setting
	value string
}

var (
	namesPath = lazy.Regexp(`(?i)dir|path|file|folder|root|data|location|store|storage|log|cache|db|database|config`)
	namesPort = lazy.Regexp(`(?i)port|listen|bind|addr`)
	flagName  = lazy.Regexp(`^--?[A-Za-z][\w.-]*$`)
)

// settings lists the flags of the launch, and then the container's variables.
func (r *recorder) settings() (all []setting) {
	args := r.launch.Args
	for i := 1; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if flagName.MatchString(name) {
			all = append(all, setting{profile.Setting{Flag: profile.List{name}}, value})
		}
	}
	env := map[string]string{}
	for _, pair := range r.Model.Config().Env {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	for _, variable := range r.Process.Env {
		env[variable.Name] = variable.Value
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if !strings.ContainsAny(name, "$ ") && name != "PATH" && name != "PYTHONPATH" {
			all = append(all, setting{profile.Setting{Env: name}, env[name]})
		}
	}
	return all
}

// addSettings ties each written path and each port to the one flag or variable that names
// it, so that the recording holds for a pod that sets another value.
func (r *recorder) addSettings() {
	all := r.settings()
	only := func(names *lazy.Pattern, gives func(value string) bool) (setting, bool) {
		found := slices.DeleteFunc(slices.Clone(all), func(s setting) bool {
			return !gives(s.value) || !names.MatchString(s.Env+strings.Join(s.Flag, ""))
		})
		if len(found) != 1 {
			return setting{}, false
		}
		return found[0], true
	}
	for _, need := range r.needs {
		if address := need.Listen; address != nil {
			port := strconv.Itoa(address.Port)
			if s, found := only(namesPort, func(value string) bool { return value == port || strings.HasSuffix(value, ":"+port) }); found {
				address.Setting = s.Setting
			}
		}
		at := need.Write
		if at == nil {
			continue
		}
		for dir := at.Default(); path.IsAbs(dir) && dir != "/"; dir = path.Dir(dir) {
			if s, found := only(namesPath, func(value string) bool { return path.Clean(value) == dir }); found {
				subPath := strings.TrimPrefix(strings.TrimPrefix(at.Default(), dir), "/")
				*at = *pathOf(dir, at.Directory != nil)
				at.Setting, at.SubPath = s.Setting, subPath
				break
			}
		}
	}
}
