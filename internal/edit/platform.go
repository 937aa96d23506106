package edit

import (
	"path/filepath"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// platformOf goes by the names below the targets. A target's own name counts only for an
// overlay, or if it is nothing but the platform's: openshift-migration may hold anything.
func (t *Tree) platformOf(dir string) source.Platform {
	if kustomize.Replaces(dir, nil) != nil {
		return source.OpenShift
	}
	name := t.below(dir)
	if base := filepath.Base(dir); (name == "." || name == "") && (kustomize.FileIn(dir) != "" || !strings.ContainsAny(base, "-_. ")) {
		name = base
	}
	return source.PlatformNamed(name)
}

func (c *Choice) suitsOnlyOpenShift() bool { return len(c.Remedy.OpenShiftOnly) > 0 }

const sccRolePrefix = "system:openshift:scc:"

// needsOpenShift reports whether an object is of one of OpenShift's kinds, or grants an SCC.
func needsOpenShift(object *document.Node) bool {
	group, _, _ := strings.Cut(object.Text("apiVersion"), "/")
	grantsSCC := func(rule *document.Node) bool {
		return slices.ContainsFunc(rule.All("resources"), document.NewString("securitycontextconstraints").Equal)
	}
	return strings.HasSuffix(group, ".openshift.io") || slices.Contains([]string{"DeploymentConfig", "Template"}, object.Text("kind")) && group == "v1" ||
		strings.HasPrefix(object.Text("roleRef", "name"), sccRolePrefix) || object.Text("metadata", "namespace") == "openshift-gitops" ||
		slices.ContainsFunc(object.All("rules"), grantsSCC) || slices.ContainsFunc(object.All("items"), needsOpenShift)
}

func (r rendering) needsOpenShift() bool {
	for _, object := range r {
		if needsOpenShift(object) {
			return true
		}
	}
	return false
}

// rendersForOpenShift reports whether a kustomization, as it was scanned, has an object that needs OpenShift.
func (t *Tree) rendersForOpenShift(unit *source.Unit) bool {
	return t.openShiftUnits.Get(unit, func() bool {
		objects, _ := render(unit.Kustomization, nil) // the scan has rendered it
		return objects.needsOpenShift()
	})
}

// fileNeedsOpenShift reports whether a file, as it was scanned, has an object that does.
func (t *Tree) fileNeedsOpenShift(name string, content []byte) bool {
	return t.openShiftFiles.Get(name, func() bool {
		return slices.ContainsFunc(document.Split(input.Text(content)), func(doc document.Document) bool {
			root, _ := doc.Parse() // a broken document has been reported
			return needsOpenShift(root)
		})
	})
}

// manifestsServeOpenShift reports whether only OpenShift reads the plain manifests of a directory.
func (p *planner) manifestsServeOpenShift(dir string) bool {
	return p.tree.platformOf(dir) == source.OpenShift || slices.ContainsFunc(p.tree.manifestsIn(dir), func(name string) bool {
		file, err := p.read(name)
		return err == nil && p.tree.fileNeedsOpenShift(name, file.Before)
	})
}

// grantsTo reports whether the plain manifests grant an SCC to a workload's account, in whichever directory.
func (t *Tree) grantsTo(w *workload.Workload) bool {
	return slices.ContainsFunc(t.Inventory.Policy.RoleBindings, func(binding rbacv1.RoleBinding) bool {
		return binding.Namespace == w.Namespace && strings.HasPrefix(binding.RoleRef.Name, sccRolePrefix) &&
			slices.ContainsFunc(binding.Subjects, func(s rbacv1.Subject) bool { return s.Name == scc.AccountName(&w.Template.Spec) })
	})
}

// deploysToOpenShift reports whether a unit's deployer, if it has one, shows a sign of that.
func (t *Tree) deploysToOpenShift(unit *source.Unit) bool {
	if unit == nil || unit.Deployer == nil {
		return false
	}
	d := unit.Deployer
	if app := unit.Application; app != nil {
		name := source.PlatformNamed(app.Name + "/" + d.Object.Text("spec", "destination", "name"))
		return name == source.OpenShift || name == source.AnyPlatform && (needsOpenShift(d.Object) || app.File != nil && t.fileNeedsOpenShift(app.File.Path, app.File.Content))
	}
	return t.platformOf(d.Entry) == source.OpenShift || slices.ContainsFunc(t.Inventory.Kustomized(unit), needsOpenShift)
}
