package source

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// found is a file, the directory of a kustomization, or a chart.
type found struct {
	path  string // as the user named it
	real  string
	named bool // it is a target itself
}

// walker lists what is in the targets, each thing once.
type walker struct {
	files, kustomizations, charts []found
	visited                       map[string]bool
	tracker                       tracker
	remarks                       Inventory
}

func walk(targets []string) *walker {
	w := &walker{visited: map[string]bool{}, tracker: tracker{}}
	var dirs []found
	for _, target := range targets {
		at := found{path: filepath.ToSlash(target), real: document.RealPath(target), named: true}
		info, err := os.Stat(target)
		switch base := path.Base(at.path); {
		case target == Stdin:
			w.addFile(found{path: Stdin, real: Stdin, named: true})
		case err == nil && info.IsDir():
			at.path = path.Clean(at.path)
			dirs = append(dirs, at)
		case err == nil && (kustomize.IsFile(base) || base == helm.ChartFile):
			w.addUnit(found{path: path.Dir(at.path), real: filepath.Dir(at.real), named: true})
		case helm.IsPackage(base):
			w.charts = append(w.charts, at)
		default:
			w.addFile(at)
		}
	}
	for _, dir := range dirs {
		w.addUnit(dir)
	}
	for _, dir := range dirs {
		w.directory(dir, rulesAbove(dir.path))
	}
	return w
}

func (w *walker) addFile(file found) {
	if !w.visited[file.real] {
		w.visited[file.real], w.files = true, append(w.files, file)
	}
}

// addUnit reports whether a directory is a chart.
func (w *walker) addUnit(dir found) (isChart bool) {
	list := &w.kustomizations
	if isChart = exists(path.Join(dir.path, helm.ChartFile)); isChart {
		list = &w.charts
	} else if kustomize.FileIn(dir.path) == "" {
		return false
	}
	if !slices.ContainsFunc(*list, func(other found) bool { return other.real == dir.real }) {
		*list = append(*list, dir)
	}
	return isChart
}

func (w *walker) directory(dir found, rules ignoreRules) {
	if w.visited[dir.real] {
		return
	}
	w.visited[dir.real] = true
	entries, err := os.ReadDir(dir.path)
	if err != nil {
		w.remarks.unreadable(dir.path, err)
	}
	isChart, rules := w.addUnit(dir), rules.with(dir.path)
	for _, entry := range entries {
		name, kind := entry.Name(), entry.Type()
		at := found{path: path.Join(dir.path, name), real: filepath.Join(dir.real, name)}
		if kind&fs.ModeSymlink != 0 {
			at.real, kind = document.RealPath(at.path), 0 // a broken link is reported when it is read
			if info, err := os.Stat(at.path); err == nil {
				kind = info.Mode().Type()
			}
		}
		ignored := rules.ignore(at.path, kind.IsDir())
		switch {
		case name == ".git", name == "node_modules", ignored && !w.tracker.has(at.path):
		case isChart && slices.Contains([]string{"templates", "charts", "crds", helm.ChartFile}, name):
		case kind.IsDir() && !within(at.real, dir.real): // not a link back up
			below := rules
			if ignored { // it is entered only for what git has in it
				below = append(slices.Clip(rules), ignoreRule{dir: absolute(at.path), segments: []string{"**"}})
			}
			w.directory(at, below)
		case kind.IsRegular() && helm.IsPackage(name):
			w.remarks.Notes = append(w.remarks.Notes, result.Note{
				Source: result.Source{File: at.path}, Message: "if this is a packaged chart, it was not judged; name it as a target",
			})
		case kind.IsRegular() && !kustomize.IsFile(name) && (IsManifest(name) || IsDockerfile(name)):
			w.addFile(at)
		}
	}
}

// IsManifest reports whether a file is named as YAML or JSON is.
func IsManifest(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}
