package edit

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

const (
	overlayHeader   = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"
	componentHeader = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: []\n"
	argoSkip        = "# " + source.SkipRendering + "\n"
)

func errSharedDeployer(d *source.Deployer) error {
	own := "an Application of its own"
	if d.Kind != source.ArgoApplication {
		own = "an entry point of its own, such as clusters/openshift"
	}
	return fmt.Errorf("the change suits only OpenShift, and %s may deploy to the cluster being left; pass --in-place if it does not, or give OpenShift %s", d, own)
}

// isFree reports whether a directory is not there yet, or is an overlay for OpenShift.
func isFree(dir string) bool {
	_, err := os.Lstat(dir)
	return err != nil || kustomize.Replaces(dir, nil) != nil
}

// askedOverlay returns the directory that --overlay gives to a base.
func (p *planner) askedOverlay(base string) string {
	dir := path.Clean(filepath.ToSlash(p.opts.Overlay))
	if p.severalBases {
		return path.Join(dir, safeName(shortPath(document.RealPath(base))))
	}
	return dir
}

// layOverManifests writes the choices for one directory to an overlay on its plain manifests. That is best a whole
// deployment, but kustomize cannot make one of files that repeat an object: each of those gets an overlay of its own.
func (p *planner) layOverManifests(choices []*Choice) {
	var own []string
	byFile := groupBy(choices, func(c *Choice) string { return c.written().File.Path })
	for _, group := range byFile {
		own = append(own, group[0].written().File.Path)
	}
	base := path.Dir(own[0])
	dir := kustomize.PlaceIn(base)
	if p.opts.Overlay != "" {
		dir = p.askedOverlay(base)
	}
	all := slices.DeleteFunc(p.tree.manifestsIn(base), func(name string) bool {
		file, err := p.read(name)
		return err != nil || checkNotEncrypted(file.FileChange) != nil || generatesName.Match(file.Before)
	})
	err := p.layOver(dir, slices.Concat(all, own), choices)
	if err != nil {
		err = p.layOver(dir, own, choices)
	}
	if _, refused := errors.AsType[refusal](err); err == nil || refused || p.opts.Overlay != "" {
		p.fail(err, choices...)
		return
	}
	for _, group := range byFile {
		file := group[0].written().File.Path
		if err := p.layOver(kustomize.PlaceFor(file), []string{file}, group); err != nil {
			p.fail(fmt.Errorf("%w; the change needs an overlay, unless --in-place says that the file serves only OpenShift", err), group...)
		}
	}
}

func (p *planner) layOver(dir string, files []string, choices []*Choice) error {
	if p.opts.Overlay == "" && !isFree(dir) {
		return errInUse(dir)
	}
	return p.try(func() error {
		o, err := p.newOverlay(kustomize.Kustomization{Dir: dir}, argoSkip+overlayHeader, files...)
		if err != nil {
			return err
		}
		p.noteOn(o.file.Path, "on OpenShift, deploy %s in place of the files that it lists: oc kustomize --load-restrictor LoadRestrictionsNone %s | oc apply -f -",
			dir, quote.Word(dir))
		p.noteUnlisted(o, path.Dir(files[0]))
		return o.editForOpenShift(choices)
	})
}

// generatesName matches an object that is named when it is made, which kustomize cannot hold.
var generatesName = lazy.Regexp(`\bgenerateName"?:`)

// noteUnlisted names the manifests in and below a directory that its overlay does not deploy.
func (p *planner) noteUnlisted(o *overlay, base string) {
	const mostNamed = 12
	listed := kustomize.Replaces(o.Dir, p.changed())
	left := slices.DeleteFunc(slices.Clone(p.tree.Inventory.Manifests), func(name string) bool {
		return !within(name, base) || slices.ContainsFunc(listed, func(other string) bool { return path.Clean(other) == path.Clean(name) })
	})
	if len(left) > mostNamed {
		left = append(left[:mostNamed], fmt.Sprintf("%d more", len(left)-mostNamed))
	}
	if len(left) > 0 {
		p.noteOn(o.file.Path, "%s does not deploy %s; deploy each beside it, as you do today or by its own overlay", o.Dir, strings.Join(left, ", "))
	}
}

func errInUse(dir string) error {
	return fmt.Errorf("%s is in use; name a directory for OpenShift's overlay with --overlay", dir)
}

// overlayOnKustomization returns the overlay that stands for a kustomization on OpenShift.
func (p *planner) overlayOnKustomization(k kustomize.Kustomization) (*overlay, error) {
	base := k.Dir
	if k.Dir = kustomize.PlaceBeside(base); p.opts.Overlay != "" {
		k.Dir = p.askedOverlay(base)
	}
	_, err := os.Stat(path.Join(base, ".sccfit.yaml")) // which would not govern an overlay beside it
	if p.opts.Overlay != "" || err != nil && p.tree.holds(k.Dir) && isFree(k.Dir) {
		p.noteOn(k.Dir, "on OpenShift, deploy %s in place of %s", k.Dir, base)
		return p.newOverlay(k, overlayHeader, base)
	}
	if p.tree.platformOf(base) == source.OtherPlatform {
		return nil, errors.New(base + " is for another platform; name a directory for OpenShift's overlay with --overlay")
	}
	// No overlay may be inside its base, and there is no other place in the targets.
	if k.Dir = kustomize.PlaceIn(base); !isFree(k.Dir) {
		return nil, errInUse(k.Dir)
	}
	p.noteOn(k.Dir, "on OpenShift, deploy %s with the component %s: list it under components in Argo CD or Flux, or run kustomize edit add component %[2]s "+
		"in the pipeline; for an overlay instead, pass --overlay DIR", base, path.Base(k.Dir))
	return p.newOverlay(k, componentHeader)
}

// newOverlay opens an overlay on some files or directories, and makes it if it is not there.
func (p *planner) newOverlay(k kustomize.Kustomization, header string, bases ...string) (*overlay, error) {
	o, err := p.overlayAt(k)
	if err == nil && o.file.After == nil {
		if err = o.file.set([]byte(kustomize.ReplacesMark + "\n" + header)); slices.ContainsFunc(bases, source.IsManifest) {
			o.onlyFiles = slices.Compact(slices.Sorted(slices.Values(bases)))
		}
	}
	if err != nil {
		return nil, err
	}
	for _, base := range bases {
		o.list("resources", document.NewString(relativePath(k.Dir, base)))
	}
	return o, o.save()
}

// relativePath leads from a directory to a file. A link to the file stays a link.
func relativePath(dir, to string) string {
	to = filepath.Join(document.RealPath(filepath.Dir(to)), filepath.Base(to))
	relative, err := filepath.Rel(document.RealPath(dir), to)
	if err != nil {
		relative = to // on another drive
	}
	return filepath.ToSlash(relative)
}

// openShiftTwin returns the directory of an overlay for OpenShift that has a choice's workload too, or "".
func (p *planner) openShiftTwin(c *Choice) string {
	for _, w := range p.tree.Inventory.Workloads {
		unit := source.UnitOf(w)
		if unit != nil && unit.Kustomization != nil && w.Kind == c.Workload.Kind && w.Origin.Locate(nil).File == c.source().File &&
			p.tree.platformOf(unit.Kustomization.Dir) == source.OpenShift {
			return unit.Kustomization.Dir
		}
	}
	return ""
}

// supersede records in OpenShift's overlay that another platform's is not deployed there.
func (p *planner) supersede(other, twin string) error {
	file, err := p.read(kustomize.FileIn(twin))
	if err != nil {
		return err
	}
	p.noteOn(file.Path, "%s is for another platform and stays as it is; %s now says so, and a scan judges that in its place", other, twin)
	return file.prepend(kustomize.SupersedesMark + relativePath(twin, other))
}

// prepend adds a first line.
func (d *draft) prepend(line string) error {
	text := input.Text(d.After)
	return d.set(input.Encode(line+inplace.Newline(text)+text, d.After))
}
