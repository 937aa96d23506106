package gate

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// loosened objects to what a config file has changed since the earlier run, so that
// a change cannot pass by rewriting the gate. The command line may ask what it likes.
func (c *comparison) loosened(report *result.Report, gate *result.Gate, pairs []*result.Result, now time.Time) (all []objection) {
	earlier := cmp.Or(c.earlier.Gate, &result.Gate{Terms: Default})
	object := func(terms int, at result.Source, code, message, settle string) {
		o := objection{Objection: result.Objection{
			Check: result.CheckLoosened, Subject: at.File, Source: at, Effect: result.Failed, Terms: terms,
			Message: message, Settle: settle, Fingerprint: digest(result.CheckLoosened, at.File, code),
		}}
		if !slices.ContainsFunc(all, func(other objection) bool { return other.Fingerprint == o.Fingerprint }) {
			all = append(all, o)
		}
	}
	for _, terms := range comparedTerms(report, gate, earlier, pairs) {
		is, was := gate.TermsAt(terms[0]), earlier.TermsAt(terms[1])
		for _, change := range changes(is, was) {
			object(terms[0], result.Source{File: cmp.Or(is.Config, was.Config, &result.Config{}).File}, change.name, change.message,
				"undo that, or give --"+change.name+" on the job's command line for the one change that adopts it")
		}
	}
	for i := range gate.Waivers {
		waiver := &gate.Waivers[i]
		waiver.New = !slices.ContainsFunc(earlier.Waivers, func(was result.Waiver) bool {
			moved := !slices.ContainsFunc(gate.Waivers, func(other result.Waiver) bool { return other.Source.File == was.Source.File })
			return scope(was) == scope(*waiver) && was.Expires >= waiver.Expires && (was.Source.File == waiver.Source.File || moved)
		})
		if why := tooWide(waiver, now); waiver.New && waiver.State != result.Expired && why != "" {
			object(waiver.Terms, waiver.Source, scope(*waiver), "it has a new waiver that "+why, "name the one workload, and a date on which to look at it again")
		}
	}
	return all
}

// comparedTerms pairs the index of each of the gate's terms with those that governed the same things before.
func comparedTerms(report *result.Report, gate, earlier *result.Gate, pairs []*result.Result) (all [][2]int) {
	inUse := map[int]bool{}
	add := func(now, was int) {
		if inUse[now] = true; !slices.Contains(all, [2]int{now, was}) {
			all = append(all, [2]int{now, was})
		}
	}
	for i := range report.Results {
		if pairs[i] != nil {
			add(report.Results[i].Terms, pairs[i].Terms)
		}
	}
	followed := maps.Clone(inUse)
	for i := range report.Results {
		if r := &report.Results[i]; pairs[i] == nil && (!followed[r.Terms] || r.Terms == 0) {
			add(r.Terms, termsOver(earlier, r.Source.File))
		}
	}
	for i := range len(gate.MoreTerms) + 1 {
		if config := gate.TermsAt(i).Config; !inUse[i] && config != nil {
			add(i, termsOver(earlier, config.File))
		}
	}
	return all
}

// termsOver returns the index of the terms that govern a file.
func termsOver(gate *result.Gate, file string) (index int) {
	longest := ""
	for i, terms := range gate.MoreTerms {
		if terms.Config == nil {
			continue
		}
		if dir := path.Dir(terms.Config.File) + "/"; (dir == "./" || strings.HasPrefix(file, dir)) && len(dir) >= len(longest) {
			index, longest = i+1, dir
		}
	}
	return index
}

type change struct{ name, message string }

// changeNoVerdict are the flags that a baseline's run may have had otherwise.
var changeNoVerdict = strings.Fields(`output owner change verbose offline baseline deadline jobs shard keep-account in-place only remedy cache-size`)

// Compares reports whether a change to a flag may hide a fault from the gate.
func Compares(flag string) bool { return !slices.Contains(changeNoVerdict, flag) }

// tightensIfDropped are the settings that only ever let more through.
var tightensIfDropped = []string{"no-images", "scc", "exclude"}

func changes(now, was *result.Terms) (all []change) {
	for _, setting := range slices.Concat(now.Settings, was.Settings) {
		name := setting.Name
		isSame := func(other result.Setting) bool {
			return other.Name == name && (other.Value == setting.Value || other.Value == "" || setting.Value == "")
		}
		isTyped := func(other result.Setting) bool {
			return other.Name == name && other.Typed && (name != "exclude" || isSame(other))
		}
		isSet, wasSet := slices.ContainsFunc(now.Settings, isSame), slices.ContainsFunc(was.Settings, isSame)
		switch {
		case setting.Typed, !Compares(name), slices.ContainsFunc(now.Settings, isTyped):
		case name == "fail-on" && now.FailOn.Rank() < was.FailOn.Rank():
			all = append(all, change{name, fmt.Sprintf("it loosens the gate with --fail-on=%s, where the baseline's run had %s", cmp.Or(now.FailOn, "never"), was.FailOn)})
		case name == "max-privilege" && now.MaxPrivilege.Rank() > was.MaxPrivilege.Rank():
			all = append(all, change{name, fmt.Sprintf("it loosens the gate with --max-privilege=%s, where the baseline's run had %s", now.MaxPrivilege, was.MaxPrivilege)})
		case name == "fail-on", name == "max-privilege", isSet && wasSet, !isSet && slices.Contains(tightensIfDropped, name):
		case name == "namespace" && (!isSet || !workload.IsPlatformOwn(setting.Value)): // a manifest could as well name it
		default:
			all = append(all, change{name, "it changes " + name + " from what the baseline's run had, and that may hide a fault"})
		}
	}
	return all
}

// longestWaiver is how far ahead a new waiver may end, in years.
const longestWaiver = 5

// tooWide says why a waiver is a change of the gate and no exception to it, or gives "".
func tooWide(w *result.Waiver, now time.Time) string {
	namesOne := func(pattern string) bool {
		last := path.Base(pattern)
		return pattern != "" && (!strings.Contains(last, "*") || len(strings.Trim(strings.TrimSuffix(last, path.Ext(last)), "*")) >= 3)
	}
	switch {
	case !slices.ContainsFunc([]string{w.Workload, w.Image, w.Grant, w.File}, namesOne):
		return "names nothing in particular"
	case w.Expires > now.AddDate(longestWaiver, 0, 0).Format(time.DateOnly):
		return fmt.Sprintf("lasts for more than %d years", longestWaiver)
	}
	return ""
}
