package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sccfit/sccfit/internal/gate"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

// folder is a directory whose config file governs only a part of the run.
type folder struct {
	file     *configFile
	above    []*configFile // the files of the folders that it is in, outermost first
	defaults []*configFile // those above its git checkout, which say only what its own file does not
	input    *inputFlags   // as the command line and those files set them
	output   *outputFlags
}

// discover reads the config files in, above and below the targets. One that governs them all is the run's own.
func (v *configValue) discover(targets []string, settable map[string]*pflag.Flag) error {
	var files []*configFile
	for _, name := range v.candidates(targets) {
		if v.named != "" && name != v.named {
			v.note(name, "it is not used, since --config names another")
			continue
		} else if name != v.named && source.Excludes(v.exclusions, name) {
			continue
		}
		file, err := readConfig(name, settable)
		if err != nil {
			return err
		}
		above, defaults := v.filesAbove(name, files)
		if len(above) > 0 {
			v.confine(file, above[0])
		}
		files, v.exclusions = append(files, file), append(v.exclusions, file.exclusions()...)
		if outside := slices.IndexFunc(targets, func(target string) bool { return !file.governs(target) }); len(files) == 1 && (outside < 0 || v.named != "") {
			v.file = file
		} else {
			v.folders = append(v.folders, &folder{file: file, above: above, defaults: defaults})
		}
	}
	if _, err := os.Stat(configName); err == nil && v.named == "" && (v.file == nil || v.file.name != configName) {
		v.note(configName, "it governs only what is under its folder; pass --config "+configName+" to apply it to the other targets")
	}
	return nil
}

// filesAbove returns the files that govern another's folder: those in its own git checkout, and those above that.
// A submodule is no checkout of its own here, since a commit can add one.
func (v *configValue) filesAbove(name string, files []*configFile) (own, outer []*configFile) {
	root := realDir(name)
	for ; root != filepath.Dir(root); root = filepath.Dir(root) {
		if info, err := os.Stat(filepath.Join(root, ".git")); err == nil && info.IsDir() {
			break
		}
	}
	for _, other := range files {
		switch {
		case !other.governs(name):
		case isWithin(root, realDir(other.name)) || other.name == v.named:
			own = append(own, other)
		default:
			outer = append(outer, other)
		}
	}
	return own, outer
}

// candidates lists the config files that may count, each before those below it.
func (v *configValue) candidates(targets []string) []string {
	names := source.Find(configName, targets, v.exclusions)
	if len(targets) == 0 {
		targets = []string{"."}
	}
	here := document.RealPath(".")
	for _, target := range targets {
		names = append(names, filepath.Join(target, configName))
		for dir := document.RealPath(target); dir != here && isWithin(here, dir); {
			dir = filepath.Dir(dir)
			relative, _ := filepath.Rel(here, dir) // it is within
			names = append(names, filepath.Join(relative, configName))
		}
	}
	if v.named != "" {
		names = slices.Insert(names, 0, v.named)
	}
	seen := map[string]bool{}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, err := os.Stat(name)
		again := seen[document.RealPath(name)]
		seen[document.RealPath(name)] = true
		return again || err != nil && name != v.named
	})
	found := names
	if v.named != "" {
		found = names[1:]
	}
	slices.SortStableFunc(found, func(a, b string) int { return strings.Compare(realDir(a)+"/", realDir(b)+"/") })
	return names
}

func realDir(name string) string { return document.RealPath(filepath.Dir(name)) }

func isWithin(dir, name string) bool {
	relative, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(relative)
}

func (c *configFile) governs(name string) bool {
	return isWithin(realDir(c.name), document.RealPath(name))
}

// exclusions are the file's patterns, which hold for its own folder alone.
func (c *configFile) exclusions() (all []source.Exclusion) {
	for _, setting := range c.settings {
		for _, pattern := range setting.values {
			if setting.name == "exclude" {
				all = append(all, source.Exclusion{Pattern: pattern, Dir: filepath.Dir(c.name)})
			}
		}
	}
	return all
}

// describesFolder are the keys that say how a folder is deployed, and the limits, which count only where they are stricter.
var describesFolder = strings.Fields(`owner namespace openshift uid-range values set param release-name image dockerfile build-context build-arg target
	source api-versions helm-version load-restrictor mesh-cni platform profiles offline fail-on max-privilege`)

// confine keeps a file that was added deeper in a repository from loosening the one that its owners guard.
func (v *configValue) confine(file, outer *configFile) {
	var dropped []string
	file.settings = slices.DeleteFunc(file.settings, func(s setting) bool {
		setAbove := slices.ContainsFunc(outer.settings, func(other setting) bool { return other.name == s.name })
		drops := !slices.Contains(describesFolder, s.name) || isLimit(s.name) && !isStricter(s, outer) || !isLimit(s.name) && setAbove && !strings.Contains(strings.Join(s.values, ""), "=")
		if drops {
			dropped = append(dropped, s.name)
		}
		return drops
	})
	if len(file.waivers) > 0 {
		file.waivers, dropped = nil, append(dropped, "waivers")
	}
	if len(dropped) > 0 {
		v.note(file.name, fmt.Sprintf("its %s did not count, since %s governs this folder too; move them there", strings.Join(dropped, ", "), outer.name))
	}
}

// isStricter reports whether a limit asks at least as much as the file above does.
func isStricter(limit setting, outer *configFile) bool {
	value, above := strings.Join(limit.values, ""), map[string]string{"fail-on": string(gate.Default.FailOn), "max-privilege": string(gate.Default.MaxPrivilege)}
	for _, other := range outer.settings {
		above[other.name] = strings.Join(other.values, "")
	}
	if limit.name == "fail-on" {
		return result.Verdict(value).Rank() >= result.Verdict(above[limit.name]).Rank()
	}
	return result.Privilege(value).Rank() <= result.Privilege(above[limit.name]).Rank()
}

func (v *configValue) note(file, message string) {
	v.notes = append(v.notes, result.Note{Source: result.Source{File: filepath.ToSlash(file)}, Message: message})
}

// bind gives the folder flags of its own: those that were typed, and then what its file and those above it set.
func (f *folder) bind(typed *pflag.FlagSet, terminal *terminal) error {
	scratch, config := &cobra.Command{}, &configValue{}
	f.input, f.output = addInputFlags(scratch, terminal), addOutputFlags(scratch, terminal)
	flags := scratch.Flags()
	flags.Var(config, "config", "")
	var err error
	typed.VisitAll(func(flag *pflag.Flag) {
		if own := flags.Lookup(flag.Name); flag.Changed && own != nil && flag.Name != "config" {
			err = cmp.Or(err, setFlag(own, valuesOf(flag)))
		}
	})
	config.file = f.file
	files := append(slices.Clone(f.above), f.file)
	for _, outer := range slices.Backward(f.defaults) { // for all else, an earlier file wins already
		rest := *outer
		rest.settings = slices.DeleteFunc(slices.Clone(rest.settings), func(s setting) bool {
			return isLimit(s.name) && slices.ContainsFunc(f.file.settings, func(own setting) bool { return own.name == s.name })
		})
		files = append(files, &rest)
	}
	return cmp.Or(err, config.apply(flags, files...))
}
