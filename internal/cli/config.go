package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/result"
)

const (
	configName = ".sccfit.yaml"
	noConfig   = "none"
)

// configValue is the --config flag. Once a command has started, it also holds the file that was read.
type configValue struct {
	named string
	file  *configFile
	// typed has, for each flag that the file added to, the values from the command line.
	typed map[string][]string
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
				"take flags and waivers from this `FILE`, or from "+noConfig+" (default "+configName+" here, or in the scanned directory)")
		}
	}
	root.PersistentPreRunE = func(command *cobra.Command, arguments []string) error {
		if command.Flags().Lookup("config") == nil {
			return nil
		}
		config := configOf(command)
		name, err := config.find(arguments, terminal)
		if name == "" || err != nil {
			return err
		}
		if config.file, err = readConfig(name, settableFlags(root)); err != nil {
			return err
		}
		return config.apply(command.Flags())
	}
}

// find prefers the working directory's file, so that a file added deeper in a
// repository cannot take the place of the one that its owners guard.
func (v *configValue) find(arguments []string, terminal *terminal) (string, error) {
	if v.named == noConfig {
		return "", nil
	} else if v.named != "" {
		return v.named, nil
	}
	var names []string
	var seen []os.FileInfo
	for _, dir := range append([]string{"."}, arguments...) {
		name := filepath.Join(dir, configName)
		info, err := os.Stat(name)
		if err == nil && !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			names, seen = append(names, name), append(seen, info)
		}
	}
	switch {
	case len(names) == 0:
		return "", nil
	case len(names) > 1 && names[0] != configName:
		return "", fmt.Errorf("both %s and %s could apply; choose one with --config, or scan the directories apart", names[0], names[1])
	case len(names) > 1:
		fmt.Fprintln(terminal.err, printable.Line("note: "+names[1]+" is not read, because the working directory has its own; --config chooses"))
	}
	return names[0], nil
}

// policyFlags each say what to judge against, so one on the command line beats any in the file.
var policyFlags = []string{"openshift", "snapshot", "live"}

// apply sets the flags that the command line left alone. Lists of KEY=VALUE
// are merged, and the command line wins key by key.
func (v *configValue) apply(flags *pflag.FlagSet) error {
	v.typed = map[string][]string{}
	policyTyped := slices.ContainsFunc(policyFlags, flags.Changed)
	for _, setting := range v.file.settings {
		flag := flags.Lookup(setting.name)
		if flag == nil || policyTyped && slices.Contains(policyFlags, setting.name) {
			continue
		}
		values := v.file.resolve(flag, setting.values)
		var typed []string
		if list, isList := flag.Value.(pflag.SliceValue); flag.Changed && isList && takesPairs(flag) {
			typed = slices.Clone(list.GetSlice())
			values = append(slices.DeleteFunc(values, func(value string) bool { return hasKeyOf(typed, value) }), typed...)
		} else if flag.Changed {
			continue
		}
		if err := setFlag(flag, values); err != nil {
			return v.file.errorAt(setting.line, "%s: %v", setting.name, err)
		}
		v.typed[flag.Name] = typed
	}
	return nil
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
	return fmt.Sprintf("%s:%d: %s", v.file.name, v.file.settings[i].line, name)
}
