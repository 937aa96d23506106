package cli

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sccfit/sccfit/internal/gate"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/source"
)

const (
	configName = ".sccfit.yaml"
	noConfig   = "none"
)

// configValue is the --config flag. Once a command has started, it also holds the files that were read.
type configValue struct {
	named   string
	file    *configFile // the one that governs the whole run, if one does
	folders []*folder
	// typed has, for each flag that the file added to, the values from the command line.
	typed      map[string][]string
	settings   []result.Setting
	exclusions []source.Exclusion
	notes      []result.Note
}

func (v *configValue) String() string        { return v.named }
func (v *configValue) Set(name string) error { v.named = name; return nil }
func (v *configValue) Type() string          { return "string" }

// configOf returns what the config file did to a command's flags.
func configOf(command *cobra.Command) *configValue {
	if flag := command.Flags().Lookup("config"); flag != nil {
		return flag.Value.(*configValue)
	}
	return &configValue{}
}

// addConfig lets a config file set the flags of every command that judges or gates.
func addConfig(root *cobra.Command, terminal *terminal) {
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		if command.Flags().Lookup("openshift") != nil || command.Flags().Lookup("fail-on") != nil {
			command.Flags().Var(&configValue{}, "config",
				"take flags and waivers from this `FILE`, or from "+noConfig+" (default the "+configName+" of each scanned folder)")
		}
	}
	root.PersistentPreRunE = func(command *cobra.Command, arguments []string) error {
		if command.Flags().Lookup("config") == nil {
			return nil
		}
		return configOf(command).load(command, arguments, terminal)
	}
}

func (v *configValue) load(command *cobra.Command, arguments []string, terminal *terminal) error {
	flags := command.Flags()
	typed, _ := flags.GetStringArray("exclude") // not every command has it
	for _, pattern := range typed {
		v.exclusions = append(v.exclusions, source.Exclusion{Pattern: pattern})
	}
	// Saved runs keep their own terms, so only a file that is named may change them.
	if v.named != noConfig && (v.named != "" || command.Name() != "report" && (command.Name() != "plan" || !slices.ContainsFunc(arguments, isSavedResults))) {
		targets := slices.DeleteFunc(slices.Clone(arguments), func(name string) bool { return flags.Lookup("exclude") == nil || !scan.IsPath(name) })
		if err := v.discover(targets, settableFlags(command.Root())); err != nil {
			return err
		}
	}
	for _, folder := range v.folders {
		if err := folder.bind(flags, terminal); err != nil {
			return err
		}
	}
	if v.file == nil {
		return v.apply(flags)
	}
	return v.apply(flags, v.file)
}

// notFromFile marks a flag that means something else for its command, so that a file's value for scan must not reach it.
const notFromFile = "sccfit/not-from-file"

// policyFlags each say what to judge against, so one on the command line beats any in the file.
var policyFlags = []string{"openshift", "snapshot", "live"}

// apply sets the flags that the command line left alone, from each file in turn. Lists of KEY=VALUE
// are merged, and the command line wins key by key. So does an earlier file, but for the limits.
func (v *configValue) apply(flags *pflag.FlagSet, files ...*configFile) error {
	v.typed = map[string][]string{}
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			v.record(flag, valuesOf(flag), true)
		}
	})
	policyTyped := slices.ContainsFunc(policyFlags, flags.Changed)
	for _, file := range files {
		for _, setting := range file.settings {
			if flag := flags.Lookup(setting.name); flag != nil && flag.Annotations[notFromFile] == nil && (!policyTyped || !slices.Contains(policyFlags, setting.name)) {
				if err := v.set(flag, file, setting); err != nil {
					return file.errorAt(setting.line, "%s: %v", setting.name, err)
				}
			}
		}
	}
	return nil
}

func (v *configValue) set(flag *pflag.Flag, file *configFile, s setting) error {
	_, fromFile := v.typed[flag.Name]
	written, values := s.values, file.resolve(flag, s.values)
	var given []string
	switch list, isList := flag.Value.(pflag.SliceValue); {
	case flag.Changed && isList && (takesPairs(flag) || flag.Name == "exclude"):
		given = slices.Clone(list.GetSlice())
		overruled := func(value string) bool { return takesPairs(flag) && hasKeyOf(given, value) }
		written, values = slices.DeleteFunc(slices.Clone(written), overruled), append(slices.DeleteFunc(values, overruled), given...)
	case flag.Changed && (!fromFile || !isLimit(flag.Name)):
		return nil
	}
	if !fromFile {
		v.typed[flag.Name] = given
	}
	if len(written) > 0 {
		v.record(flag, written, false)
	}
	return setFlag(flag, values)
}

func isLimit(name string) bool { return name == "fail-on" || name == "max-privilege" }

// record remembers a flag for a later run to compare with. A list may hold secrets, and so only its digest is kept, and only from a file.
func (v *configValue) record(flag *pflag.Flag, values []string, typed bool) {
	if !gate.Compares(flag.Name) || refusal(flag, nil) != "" {
		return
	}
	switch _, isList := flag.Value.(pflag.SliceValue); {
	case flag.Name == "exclude":
	case isList && typed:
		values = []string{"given"}
	case isList:
		v.settings = slices.DeleteFunc(v.settings, func(s result.Setting) bool { return s.Name == flag.Name && s.Typed })
		if takesPairs(flag) {
			values = slices.Sorted(slices.Values(values))
		}
		values = []string{fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", values)))}
	case flag.NoOptDefVal != "" && slices.Equal(values, []string{"false"}) && !typed:
		return
	case flag.NoOptDefVal != "":
		values = []string{""}
	}
	for _, value := range values {
		v.settings = append(v.settings, result.Setting{Name: flag.Name, Value: value, Typed: typed})
	}
}

func setFlag(flag *pflag.Flag, values []string) error {
	flag.Changed = true
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		return list.Replace(values)
	}
	if len(values) != 1 {
		return fmt.Errorf("give one value, not %d", len(values))
	}
	if err := flag.Value.Set(values[0]); err != nil {
		return fmt.Errorf("%q is not a valid %s", values[0], flag.Value.Type())
	}
	return nil
}

func hasKeyOf(pairs []string, pair string) bool {
	return slices.ContainsFunc(pairs, func(other string) bool { return parseLink(other).Ref == parseLink(pair).Ref })
}

// placeholder is the word that stands for a flag's value in its help: "FILE", "REF=SOURCE".
// It is how a file knows what to do with a flag that it has never heard of.
func placeholder(flag *pflag.Flag) string {
	word, _ := pflag.UnquoteUsage(flag)
	return word
}

func takesPairs(flag *pflag.Flag) bool { return strings.Contains(placeholder(flag), "=") }

// resolve makes the paths among a flag's values relative to the working directory.
func (c *configFile) resolve(flag *pflag.Flag, values []string) []string {
	word := placeholder(flag)
	ends := func(suffix string) bool { return strings.HasSuffix(word, suffix) }
	resolved := slices.Clone(values)
	for i, value := range values {
		lead := ""
		if key, rest, ok := strings.Cut(value, "="); ok && takesPairs(flag) {
			lead, value = key+"=", rest
		}
		transport, path, _ := strings.Cut(value, ":")
		switch {
		case ends("FILE") || ends("DIR") || ends("PATH"):
			resolved[i] = lead + c.path(value)
		case ends("SOURCE") && slices.Contains([]string{"oci", "oci-archive", "docker-archive"}, transport):
			resolved[i] = lead + transport + ":" + c.path(path)
		}
	}
	return resolved
}

func (c *configFile) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.ToSlash(filepath.Join(filepath.Dir(c.name), name))
}

// describe says what the file set, for every report to show. The values of lists may be secret, and are left out.
func (v *configValue) describe(flags *pflag.FlagSet) *result.Config {
	config := &result.Config{File: filepath.ToSlash(v.file.name)}
	for _, name := range slices.Sorted(maps.Keys(v.typed)) {
		flag := flags.Lookup(name)
		if _, isList := flag.Value.(pflag.SliceValue); isList {
			config.Flags = append(config.Flags, "--"+name)
		} else {
			config.Flags = append(config.Flags, spell(flag, valuesOf(flag))...)
		}
	}
	return config
}

// place says where a flag got its value: "--fail-on", or ".sccfit.yaml:3: fail-on".
func (v *configValue) place(name string) string {
	if _, fromFile := v.typed[name]; !fromFile {
		return "--" + name
	}
	i := slices.IndexFunc(v.file.settings, func(s setting) bool { return s.name == name })
	if i < 0 {
		return "the config file above " + v.file.name + ": " + name
	}
	return fmt.Sprintf("%s:%d: %s", v.file.name, v.file.settings[i].line, name)
}
