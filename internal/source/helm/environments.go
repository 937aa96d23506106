package helm

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/workload"
)

var environmentValues = lazy.Regexp(`^(values[-._].+|.+[-._]values)\.ya?ml$`)

// environmentDirs are where a chart's authors keep a values file for each environment, under any name.
var environmentDirs = []string{"values", "env", "envs", "environments"}

// Environments returns the values files in a chart's directory that each stand for one way to deploy it.
func Environments(dir string) (files []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error { // the scan reports what cannot be listed
		top, _, isBelow := strings.Cut(name, "/")
		switch extension := path.Ext(name); {
		case name == ".":
		case entry.IsDir() && !slices.Contains(environmentDirs, top):
			return fs.SkipDir
		case extension != ".yaml" && extension != ".yml", strings.Contains(name, "schema"), strings.HasPrefix(name, strings.TrimSuffix(OpenShiftValues, ".yaml")):
		case isBelow, environmentValues.MatchString(name), len(workload.Environments(name)) > 0:
			files = append(files, path.Join(dir, name))
		}
		return nil
	})
	return files
}

var (
	upgradeTest = lazy.Regexp(`\.Release\.Is(Upgrade|Install)`)
	lookupTest  = lazy.Regexp(`\{\{-?\s*(if|with|range)\b[^}]*\blookup\b`)
)

// Conditional returns the text of each template that may render otherwise on an upgrade, and of each that asks the cluster, by its path.
func Conditional(dir string) (onUpgrade, onLookup map[string]string) {
	onUpgrade, onLookup = map[string]string{}, map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), "templates", func(name string, _ fs.DirEntry, _ error) error { // rendering reports what cannot be read
		file := path.Join(dir, name)
		text, _ := input.ReadText(file)
		if strings.Contains(text, ".Release.Is") && upgradeTest.MatchString(text) {
			onUpgrade[file] = text
		}
		if strings.Contains(text, "lookup") && lookupTest.MatchString(text) {
			onLookup[file] = text
		}
		return nil
	})
	return onUpgrade, onLookup
}
