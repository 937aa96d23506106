package source

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/workload"
)

// installation is one way to install a chart that nothing in the scan deploys.
type installation struct {
	unit   *Unit
	named  []string // the values files that it stands for
	output helm.Output
	err    error
}

// install lays the values for OpenShift, if the chart has them, over all the others.
func install(name string, release helm.Release, values []string) installation {
	release.ValueFiles = values
	forOpenShift := path.Join(release.Dir(), helm.OpenShiftValues)
	isGiven := func(given string) bool { return document.RealPath(given) == document.RealPath(forOpenShift) }
	if exists(forOpenShift) && !slices.ContainsFunc(values, isGiven) {
		release.ValueFiles = append(slices.Clip(values), forOpenShift)
	}
	each := installation{unit: &Unit{Name: name, Release: &release, dir: release.Chart}, named: values}
	each.output, each.err = release.Render(nil)
	return each
}

// assumedValues returns the file of values for OpenShift, if the installation has that though the user did not name it.
func (i installation) assumedValues() string {
	if files := i.unit.Release.ValueFiles; len(files) > len(i.named) {
		return files[len(files)-1]
	}
	return ""
}

func (i installation) renders() bool { return i.err == nil && !i.output.Partial }

// variant renders the installation again, with a change to its release. It repeats none of the remarks on the chart.
func (i installation) variant(suffix string, change func(*helm.Release)) installation {
	i.unit = &Unit{Name: i.unit.Name + " " + suffix, Release: new(*i.unit.Release), dir: i.unit.dir}
	change(i.unit.Release)
	i.output, i.err = i.unit.Release.Render(nil)
	i.output.Off, i.output.DisputedNulls = nil, ""
	return i
}

func (i installation) piece(l *loader) piece {
	rendered, objects := chartObjects(i.unit, l.settingAt(document.RealPath(i.unit.dir)), i.output, i.err)
	if file := i.assumedValues(); file != "" {
		rendered.note(file, "the chart was rendered with these values, so install it with --values "+file)
	}
	return rendered.with(objects)
}

// underHelm3 adds what Helm 3 renders otherwise, unless it is known which Helm installs the chart.
func (l *loader) underHelm3(each installation, own piece) []piece {
	if each.unit.Release.Helm != 0 || each.output.DisputedNulls == "" {
		return nil
	}
	return []piece{each.variant("under Helm 3", func(r *helm.Release) { r.Helm = 3 }).piece(l).without(own)}
}

// checkAssumedValues keeps values that nobody may be using from hiding a privileged pod or a grant.
func (l *loader) checkAssumedValues(each installation, own piece) {
	file := each.assumedValues()
	if file == "" {
		return
	}
	bare := each.variant("without "+path.Base(file), func(r *helm.Release) { r.ValueFiles = each.named }).piece(l)
	if hidden := hiddenPrivilege(bare.objects, own.objects); hidden != "" {
		own.objects.notRendered(file, "nothing in the scan installs the chart with these values, and without them "+hidden,
			"if it is installed with them, pass --values "+strings.Join(each.unit.Release.ValueFiles, " --values "))
	}
}

// conditional accounts for the workloads and grants that a first installation with no cluster does not show.
func (l *loader) conditional(each installation, installed piece) []piece {
	if each.renders() {
		installed.checkLookups(each.unit.dir)
	}
	if !differsOnUpgrade(each.unit.dir) {
		return nil
	}
	// Many a chart refuses to upgrade a release that it cannot look up. What it still renders then counts.
	upgraded := each.variant("on an upgrade", func(r *helm.Release) { r.Upgrade = true })
	if upgraded.output.Partial {
		upgraded.output.Gaps, upgraded.output.Omitted = nil, nil
	}
	if upgraded.err != nil {
		return nil
	}
	return []piece{upgraded.piece(l).without(installed)}
}

// checkLookups names the templates of a chart's rendering that wait for something in the cluster.
func (p piece) checkLookups(chart string) {
	_, onLookup := helm.Conditional(chart)
	for _, file := range slices.Sorted(maps.Keys(onLookup)) {
		if templatesPods(onLookup[file]) && !slices.Contains(p.uses, document.RealPath(file)) {
			p.objects.notRendered(file, "it renders only if `lookup` finds something in the cluster", "scan what `helm template --dry-run=server` prints")
		}
	}
}

func differsOnUpgrade(chart string) bool {
	onUpgrade, _ := helm.Conditional(chart)
	return slices.ContainsFunc(slices.Collect(maps.Values(onUpgrade)), templatesPods)
}

func (p piece) failed() bool { return len(p.objects.Problems) > 0 && len(p.objects.Workloads) == 0 }

// without leaves out what an environment merely repeats of the chart's own rendering.
func (p piece) without(own piece) piece {
	objects := p.objects
	objects.Problems = slices.DeleteFunc(objects.Problems, func(problem result.Problem) bool {
		return !own.failed() && slices.ContainsFunc(own.objects.Problems, func(other result.Problem) bool {
			return strings.TrimPrefix(other.Message, own.unit.Name) == strings.TrimPrefix(problem.Message, p.unit.Name)
		})
	})
	sameText := func(a, b *workload.ConfigMap) bool { return maps.Equal(a.Data, b.Data) }
	if !reflect.DeepEqual(objects.Policy, own.objects.Policy) || !maps.EqualFunc(objects.ConfigMaps, own.objects.ConfigMaps, sameText) {
		return p
	}
	objects.Workloads = slices.DeleteFunc(objects.Workloads, func(w *workload.Workload) bool {
		return slices.ContainsFunc(own.objects.Workloads, func(other *workload.Workload) bool {
			return identify(w) == identify(other) && reflect.DeepEqual(w.Template, other.Template) && reflect.DeepEqual(w.ClaimTemplates, other.ClaimTemplates)
		})
	})
	if len(objects.Workloads) == 0 {
		objects.Scope, objects.definitions = workload.Scope{}, nil
	}
	return p
}
