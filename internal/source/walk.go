package source

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// walker lists what is in the targets, each thing once.
type walker struct {
	files   []entry // those of no kind too
	units   []entry // of a composite kind
	remarks Inventory

	listed, entered map[string]bool
	tracker         tracker
	excluded        exclusions
}

func walk(targets []string, exclude []Exclusion) *walker {
	w := &walker{listed: map[string]bool{}, entered: map[string]bool{}, tracker: tracker{}, excluded: newExclusions(exclude, targets)}
	for _, exclusion := range exclude {
		w.remarks.Coverage.Exclude(exclusion.Pattern)
	}
	var dirs []entry
	for _, target := range targets {
		at := entry{path: filepath.ToSlash(target), real: document.RealPath(target), named: true}
		info, err := os.Stat(target)
		switch base := path.Base(at.path); {
		case target == Stdin:
			w.add(entry{path: Stdin, real: Stdin, named: true})
		case w.leavesOut(at.path, err == nil && info.IsDir()):
		case err == nil && info.IsDir():
			at.path, at.isDir = path.Clean(at.path), true
			dirs = append(dirs, at)
		case err == nil && (kustomize.IsFile(base) || base == helm.ChartFile):
			w.add(entry{path: path.Dir(at.path), real: filepath.Dir(at.real), isDir: true, named: true})
		default:
			w.add(at)
		}
	}
	for _, dir := range dirs {
		w.add(dir)
	}
	for _, dir := range dirs {
		w.directory(dir, rulesAbove(dir.path))
	}
	return w
}

// Find returns the files of that name that a scan of the targets would come across.
func Find(name string, targets []string, exclude []Exclusion) (paths []string) {
	for _, file := range walk(targets, exclude).files {
		if path.Base(file.path) == name {
			paths = append(paths, file.path)
		}
	}
	return paths
}

func (w *walker) add(at entry) {
	if w.listed[at.real] {
		return
	}
	w.listed[at.real], at = true, at.detected()
	if _, isComposite := at.kind.(composite); isComposite {
		w.units = append(w.units, at)
	} else if at.kind != nil || !at.isDir {
		w.files = append(w.files, at)
	}
}

func (w *walker) leavesOut(name string, isDir bool) bool {
	pattern := w.excluded.match(name, isDir)
	if pattern != "" {
		w.remarks.Coverage.Exclude(pattern, name)
	}
	return pattern != ""
}

// chartParts are what Helm reads of a chart's directory.
var chartParts = []string{"templates", "charts", "crds", helm.ChartFile}

func (w *walker) directory(dir entry, rules ignoreRules) {
	if w.entered[dir.real] {
		return
	}
	w.entered[dir.real] = true
	entries, err := os.ReadDir(dir.path)
	if err != nil {
		w.remarks.unreadable(dir.path, err)
	}
	w.add(dir)
	isChart, rules := chart{}.detect(dir), rules.with(dir.path)
	for _, listed := range entries {
		name, mode := listed.Name(), listed.Type()
		at := entry{path: path.Join(dir.path, name), real: filepath.Join(dir.real, name)}
		if mode&fs.ModeSymlink != 0 {
			at.real, mode = document.RealPath(at.path), 0 // a broken link is reported when it is read
			if info, err := os.Stat(at.path); err == nil {
				mode = info.Mode().Type()
			}
		}
		at.isDir = mode.IsDir()
		ignored := rules.ignore(at.path, at.isDir)
		switch {
		case name == ".git", isChart && slices.Contains(chartParts, name), kustomize.IsFile(name) && !isChart, w.leavesOut(at.path, at.isDir):
		case name == "node_modules", ignored && !w.tracker.has(at.path):
			w.remarks.Coverage.PassOver(result.Ignored, at.path)
		case at.isDir && within(at.real, dir.real): // a link back up
		case at.isDir && ignored: // it is entered only for what git has in it
			w.directory(at, rules.add(at.path, "**"))
		case at.isDir:
			w.directory(at, rules)
		case kustomize.IsFile(name):
			w.units = append(w.units, entry{path: dir.path, real: dir.real, isDir: true, named: dir.named, kind: kustomization{}})
		case mode.IsRegular():
			w.add(at)
		}
	}
}
