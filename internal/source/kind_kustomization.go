package source

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
	"github.com/sccfit/sccfit/internal/workload"
)

// kustomization is a directory with a kustomization file.
type kustomization struct{}

func (kustomization) detect(at entry) bool { return at.isDir && kustomize.FileIn(at.path) != "" }

func (kustomization) includes(at entry) []string {
	references, _ := kustomize.References(at.path)
	return references
}

func (kustomization) read(l *loader, at entry) []piece {
	if references, component := kustomize.References(at.path); component && !at.named {
		return []piece{unusedComponent(kustomize.FileIn(at.path), references)}
	}
	rendered := l.renderOverlay(at)
	l.checkReplaced(at, rendered.objects)
	return []piece{rendered}
}

func (l *loader) renderOverlay(at entry) piece {
	k := l.kustomization(at.path)
	k.Without = l.forms.without[at.real]
	return renderKustomization(&Unit{Name: "overlay " + at.path, Kustomization: k, dir: at.path}, l.settingAt(at.real))
}

// kustomization returns a directory to render as the options say.
func (l *loader) kustomization(dir string) *kustomize.Kustomization {
	k := kustomize.New(dir, kustomize.Outside{Remote: l.findRemote, Chart: l.findChart, Release: l.release})
	k.Unrestricted = l.optionsAt(document.RealPath(dir)).Unrestricted
	return k
}

func renderKustomization(unit *Unit, in setting) piece {
	rendered, objects := kustomizedObjects(unit, in, nil)
	return rendered.with(objects)
}

// kustomizedObjects returns the objects that a unit renders to with some drafts, and a piece with all else of it.
func kustomizedObjects(unit *Unit, in setting, drafts document.Drafts) (rendered piece, objects []object) {
	rendered = piece{unit: unit, objects: &Inventory{}}
	output, err := unit.Kustomization.Render(drafts)
	rendered.report(kustomize.FileIn(unit.Kustomization.Dir), output.Gaps, err)
	rendered.omit("", output.Omitted)
	rendered.objects.Notes = output.Notes
	rendered.use(output.Uses...)
	for _, file := range output.Files {
		rendered.use(file.Path)
		if dir := path.Dir(file.Path); kustomize.IsFile(path.Base(file.Path)) && document.RealPath(dir) != document.RealPath(unit.dir) {
			rendered.use(dir)
		}
	}
	sources := newKustomizeSources(unit.Kustomization.Dir, output.Files)
	for _, made := range output.Objects {
		objects = append(objects, newObject(made.Node, in, inUnit{unit, sources.locator(made)}))
	}
	return rendered, objects
}

// shapesPods matches a patch or a manifest that may change who a pod is, or add a container.
var shapesPods = lazy.Regexp(`\b(securityContext|host(Network|PID|IPC|Users|Path|Port)|serviceAccount(Name)?|initContainers|required-scc|roleRef|SecurityContextConstraints|securitycontextconstraints)\b|\bimage"?:`)

// unusedComponent accounts for a component, which cannot be rendered by itself.
func unusedComponent(file string, references []string) piece {
	objects := &Inventory{}
	matters := slices.ContainsFunc(append(references, file), func(name string) bool {
		text, _ := input.ReadText(name) // a directory has none, and is looked at by itself
		return shapesPods.MatchString(text)
	})
	if !matters {
		objects.Coverage.PassOver(result.UnusedPatch, file)
		return piece{objects: objects}
	}
	objects.notRendered(file, "this component adds or changes pods, and no kustomization in the scan uses it", "scan an overlay that lists it under components")
	return piece{objects: objects}
}

// isDeployedItself reports whether a kustomization is an environment in its own right, though the one beside it builds on it, as prod may on stage.
func isDeployedItself(overlay, user entry, references []string) bool {
	if overlay.kind != (kustomization{}) || filepath.Dir(overlay.real) != filepath.Dir(user.real) || PlatformNamed(filepath.Base(user.real)) == OpenShift {
		return false
	}
	name := filepath.Base(overlay.real)
	if _, component := kustomize.References(overlay.path); component || sharedPart.MatchString(name) {
		return false
	}
	hasBase := slices.ContainsFunc(references, func(name string) bool { return kustomize.FileIn(name) != "" })
	return hasBase || len(workload.Environments(name)) > 0 || environmentParent.MatchString(filepath.Base(filepath.Dir(overlay.real)))
}

var (
	sharedPart        = lazy.Regexp(`(?i)(^|[-_.])(bases?|common|shared|core)([-_.]|$)`)
	environmentParent = lazy.Regexp(`(?i)^(overlays?|envs?|environments?|clusters?|stages?)$`)
)
