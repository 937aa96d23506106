package repository

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
)

// Chart names a chart in a repository.
type Chart struct {
	Repository string // an HTTP URL, oci://HOST/PATH without the chart's name, or "@NAME" as added to Helm
	Name       string
	Version    string // one version, a range, or an OCI tag or digest; the latest release if empty
}

func (c Chart) String() string { return strings.TrimSpace(c.Name + " " + c.Version) }

// url is that of the chart itself.
func (c Chart) url() string { return strings.TrimSuffix(c.Repository, "/") + "/" + c.Name }

type chartQuestion struct {
	wanted    Chart
	dependent string
}

// Chart finds a chart: in a stand-in, among the scan's own charts, in a cache, or on the network.
// dependent is the directory of the chart that depends on it, if one does. The charts beside that one count too.
func (f *Finder) Chart(wanted Chart, dependent string) (Found, *Missing) {
	got := f.charts.Get(chartQuestion{wanted, dependent}, func() answer {
		found, missing := f.findChart(wanted, dependent)
		return answer{found, missing}
	})
	return got.found, got.missing
}

func (f *Finder) findChart(wanted Chart, dependent string) (Found, *Missing) {
	if strings.HasPrefix(wanted.Repository, "@") || strings.HasPrefix(wanted.Repository, "alias:") {
		if _, given := f.StandIn(wanted.Repository); !given {
			wanted.Repository = addedToHelm(wanted.Repository).URL
		}
	}
	if dir, ok := f.StandIn(wanted.url()); ok {
		return f.inStandIn(wanted, dir, true)
	}
	if dir, ok := f.StandIn(wanted.Repository); ok {
		return f.inStandIn(wanted, dir, false)
	}
	siblings := f.siblings(wanted.Name, dependent)
	sibling, fits := best(siblings, wanted.Version)
	fits = fits && (dependent != "" || wanted.Version != "" && wanted.Version != "*") // many a chart of one's own is named as a public one is
	taken := Found{sibling.path, fmt.Sprintf("%s, which is version %s, was taken for the chart %s", sibling.path, sibling.version, wanted)}
	if fits && !f.mayFetch(wanted) { // otherwise the repository itself has the say
		return taken, nil
	}
	found, missing := f.elsewhere(wanted)
	if missing != nil && fits {
		return Found{taken.Path, taken.Note + ", since " + missing.Reason}, nil
	}
	if missing != nil && len(siblings) > 0 {
		missing = &Missing{
			missing.Cause, fmt.Sprintf("%s, and %s is version %s", missing.Reason, siblings[0].path, siblings[0].version),
			missing.Settle + "; to judge with that version, pass " + StandInFlag(wanted.url(), siblings[0].path),
		}
	}
	return found, missing
}

// inStandIn takes another version only from a stand-in for the very chart.
func (f *Finder) inStandIn(wanted Chart, dir string, anyVersion bool) (Found, *Missing) {
	charts := named(f.standIns.Get(dir, func() []localChart { return chartsUnder(dir) }), wanted.Name)
	if chart, ok := best(charts, wanted.Version); ok {
		return Found{Path: chart.path}, nil
	}
	if len(charts) == 0 {
		return Found{}, &Missing{NotThere, fmt.Sprintf("%s, which stands for %s, has no chart %s", dir, Shown(wanted.Repository), wanted.Name), "put it there with `helm pull`"}
	}
	other, ok := best(charts, "")
	if !ok {
		other = charts[0]
	}
	if anyVersion {
		return Found{other.path, fmt.Sprintf("%s is version %s, and was judged in place of the chart %s", other.path, other.version, wanted)}, nil
	}
	return Found{}, &Missing{
		NotThere, fmt.Sprintf("the chart %s is wanted, and %s is version %s", wanted, other.path, other.version),
		"put the wanted version there; to judge with that one, pass " + StandInFlag(wanted.url(), other.path),
	}
}

// siblings returns the charts of a name in the scan, after the one beside dependent.
func (f *Finder) siblings(name, dependent string) []localChart {
	var beside []localChart
	if dependent != "" && path.Base(name) == name {
		beside = readCharts([]string{path.Join(dependent, "..", name)})
	}
	return slices.DeleteFunc(named(append(beside, f.inScan()...), name), func(c localChart) bool {
		return c.wraps || dependent != "" && document.RealPath(c.path) == document.RealPath(dependent)
	})
}

func named(charts []localChart, name string) []localChart {
	return slices.DeleteFunc(slices.Clone(charts), func(c localChart) bool { return c.name != path.Base(name) })
}

func best(charts []localChart, within string) (localChart, bool) {
	return highest(charts, within, func(c localChart) string { return cmp.Or(c.version, "0.0.0") })
}
