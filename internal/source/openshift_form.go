package source

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// openShiftForms is what the loader knows of the overlays that stand for other files on OpenShift.
type openShiftForms struct {
	replaced  map[string]bool    // the real paths of what they are judged in place of
	standsFor map[string][]entry // by an overlay's real path, those in the scan that it builds on
	// without has, by an overlay's real path, the files that it lists and that are not in the scan.
	without map[string]map[string]bool
}

// addOpenShiftForms adds to a walk what fix wrote beside its targets, and notes what that replaces.
func (l *loader) addOpenShiftForms(tree *walker) {
	l.forms = openShiftForms{replaced: map[string]bool{}, standsFor: map[string][]entry{}, without: map[string]map[string]bool{}}
	var places []string
	for _, at := range slices.Concat(tree.files, tree.units) {
		switch {
		case !at.named || at.path == Stdin:
		case at.isDir:
			places = append(places, kustomize.PlaceBeside(at.path))
		default:
			places = append(places, kustomize.PlaceIn(path.Dir(at.path)), kustomize.PlaceFor(at.path))
			tree.addDerived(path.Dir(at.path))
		}
	}
	inScan := func(name string) bool { return tree.listed[document.RealPath(name)] }
	for _, dir := range places {
		if replaced := kustomize.Replaces(dir, nil); !inScan(dir) && slices.ContainsFunc(replaced, inScan) && !tree.leavesOut(dir, true) {
			at := directoryEntry(dir)
			l.forms.without[at.real] = map[string]bool{}
			for _, name := range replaced {
				l.forms.without[at.real][document.RealPath(name)] = !inScan(name)
			}
			tree.add(at)
		}
	}
	for _, at := range tree.units {
		if at.kind == (kustomization{}) {
			l.replaceBy(at, tree)
		}
	}
}

// addDerived adds the Dockerfiles in a directory that stand for vendors' images.
func (w *walker) addDerived(dir string) {
	entries, _ := os.ReadDir(dir) // the named file may be all that can be read there
	for _, listed := range entries {
		name := path.Join(dir, listed.Name())
		if !strings.HasSuffix(name, ".Dockerfile") {
			continue
		}
		if text, _ := input.ReadText(name); derivedFrom(text) != "" { // one that cannot be read was not asked for
			w.add(entry{path: name, real: document.RealPath(name)})
		}
	}
}

// checkReplaced keeps an overlay that nobody may be deploying from hiding a privileged pod or a grant in what it builds on.
func (l *loader) checkReplaced(overlay entry, judged *Inventory) {
	if slices.ContainsFunc(l.targets, func(target string) bool { return document.RealPath(target) == overlay.real }) {
		return
	}
	for _, at := range l.forms.standsFor[overlay.real] {
		for _, replaced := range l.readReplaced(at) {
			if hidden := hiddenPrivilege(replaced.objects, judged); hidden != "" {
				judged.notRendered(at.path, fmt.Sprintf("nothing in the scan deploys %s in its place, and without that %s", overlay.path, hidden),
					"if the overlay is what is deployed, name "+overlay.path+" as a target too")
			}
		}
	}
}

// readReplaced does not go on to what a kustomization stands for in its turn, since that may be a cycle.
func (l *loader) readReplaced(at entry) []piece {
	if at.kind == (kustomization{}) {
		return []piece{l.renderOverlay(at)}
	}
	return at.kind.read(l, at)
}

func (l *loader) replaceBy(overlay entry, tree *walker) {
	remarks := &tree.remarks
	replace := func(name, format string, args ...any) {
		if resolved := document.RealPath(name); l.mayClaim(resolved, overlay.real) {
			l.forms.replaced[resolved] = true
			remarks.Notes = append(remarks.Notes, result.Note{Source: result.Source{File: kustomize.FileIn(overlay.path)}, Message: fmt.Sprintf(format, args...)})
		}
	}
	for _, name := range kustomize.Replaces(overlay.path, nil) {
		replace(name, "%s was judged in place of what it builds on, so on OpenShift deploy that", overlay.path)
		resolved := document.RealPath(name)
		for _, listed := range [][]entry{tree.files, tree.units} {
			if i := slices.IndexFunc(listed, func(at entry) bool { return at.real == resolved }); i >= 0 && listed[i].kind != nil {
				l.forms.standsFor[overlay.real] = append(l.forms.standsFor[overlay.real], listed[i])
			}
		}
	}
	for _, other := range kustomize.Supersedes(overlay.path) {
		if PlatformNamed(path.Base(other)) == OtherPlatform { // a comment alone must not hide an overlay from the gate
			replace(other, "%s is for another platform, and %s was judged in its place", other, overlay.path)
		}
	}
}
