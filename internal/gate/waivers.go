package gate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gobwas/glob"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/memo"
	"github.com/sccfit/sccfit/internal/result"
)

// inForce returns the waivers as they stand before any is used. Each lasts to the end of its day, in UTC.
func inForce(waivers []result.Waiver, now time.Time) []result.Waiver {
	waivers = slices.Clone(waivers)
	for i := range waivers {
		waivers[i].State = result.Unused
		if last, err := time.Parse(time.DateOnly, waivers[i].Expires); err != nil || !now.Before(last.AddDate(0, 0, 1)) {
			waivers[i].State = result.Expired
		}
	}
	return waivers
}

// scope is what a waiver allows.
func scope(w result.Waiver) string {
	return fmt.Sprintf("%q", []string{w.Workload, w.Image, w.Grant, w.File, w.Namespace, strings.Join(slices.Sorted(slices.Values(w.Rules)), ","), string(w.Privilege)})
}

// waiverIndex has the numbers of the waivers, by the text that an object's name must start with to fit each.
type waiverIndex map[string][]int

func indexWaivers(waivers []result.Waiver) waiverIndex {
	index := waiverIndex{}
	for i, w := range waivers {
		var start string
		if w.File == "" && (w.Workload == "" || w.Grant == "") {
			_, name, _ := strings.Cut(w.Workload+w.Grant, "/")
			start, _, _ = strings.Cut(name, "*")
		}
		if w.Grant != "" && w.Image != "" { // it may cover a workload by its image alone
			start = ""
		}
		index[start] = append(index[start], i)
	}
	return index
}

// candidates returns, in order, the waivers that may cover an objection.
func (index waiverIndex) candidates(o *objection) []int {
	var names []string
	for _, r := range append(slices.Clip(o.users), o.result) {
		if r != nil {
			names = append(names, r.Name)
		}
	}
	if o.grant != nil {
		names = append(names, o.grant.Name)
	}
	if o.unjudged != nil {
		_, name, _ := strings.Cut(o.unjudged.Subject, "/")
		names = append(names, name)
	}
	found := slices.Clone(index[""])
	for _, name := range names {
		for last := range len(name) {
			found = append(found, index[name[:last+1]]...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// waive excuses the objection by the first waiver that covers it. An expired
// waiver takes the baseline's excuse away too, or its date would mean nothing.
func (o *objection) waive(gate *result.Gate, index waiverIndex) {
	for _, i := range index.candidates(o) {
		switch waiver := &gate.Waivers[i]; {
		case waiver.Terms != gate.TermsAt(o.Terms).WaiversOf, !o.coveredBy(waiver):
		case waiver.State == result.Expired:
			o.InBaseline, o.lapse = false, " (its waiver expired on "+waiver.Expires+")"
		default:
			o.InBaseline, o.Waiver, waiver.State = false, new(i), result.Applied
			return
		}
	}
}

func (o *objection) coveredBy(w *result.Waiver) bool {
	listsCheck := slices.Contains(w.Rules, o.Check)
	switch {
	case w.File != "":
		return (o.unjudged != nil || o.Check == result.CheckMistake) && matches(w.File, o.Source.File)
	case o.unjudged != nil:
		kind, name, _ := strings.Cut(o.unjudged.Subject, "/")
		return listsCheck && kind != "" && w.Image == "" && matchesObject(w.Workload+w.Grant, kind, name) && matches(w.Namespace, o.unjudged.Namespace)
	case o.grant != nil && w.Grant != "":
		return (o.grant.Privilege.Rank() <= w.Privilege.Rank() || listsCheck) && matchesObject(w.Grant, o.grant.Kind, o.grant.Name) && matches(w.Namespace, o.grant.Namespace)
	case o.grant != nil: // a workload that may have the privilege may have the grant that gives it
		return o.grant.Privilege.Rank() <= w.Privilege.Rank() && slices.ContainsFunc(o.users, func(r *result.Result) bool { return names(w, r, "") })
	case o.demand != nil:
		return o.demand.Privilege.Rank() <= w.Privilege.Rank() && names(w, o.result, "")
	case o.result != nil:
		return listsCheck && names(w, o.result, cmp.Or(o.finding, &result.Finding{}).Container)
	}
	return false
}

// names reports whether a waiver is for a workload. Its image must match that of the container, or of each if none is given.
func names(w *result.Waiver, r *result.Result, container string) bool {
	otherImage := func(c result.Container) bool {
		return (container == "" || container == c.Name) && !matches(w.Image, c.Image)
	}
	return w.Workload+w.Image != "" && matchesObject(w.Workload, r.Kind, r.Name) && matches(w.Namespace, r.Namespace) && !slices.ContainsFunc(r.Containers, otherImage)
}

func matchesObject(pattern, kind, name string) bool {
	kindPattern, namePattern, _ := strings.Cut(pattern, "/")
	return matches(strings.ToLower(kindPattern), strings.ToLower(kind)) && matches(namePattern, name)
}

// matches reports whether text fits a pattern in which * stands for any text. An empty pattern fits all.
func matches(pattern, text string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == "" || pattern == text
	}
	compiled := globs.Get(pattern, func() glob.Glob {
		compiled, _ := glob.Compile(strings.ReplaceAll(glob.QuoteMeta(pattern), `\*`, "*")) // one that fails fits nothing
		return compiled
	})
	return compiled != nil && compiled.Match(text)
}

var globs memo.Map[string, glob.Glob]

// suggestWaiver returns an item for the config file's list of waivers that excuses the objection, or "" if none can.
// It ends with the next quarter, so that the same input gives the same report for months.
func (o *objection) suggestWaiver(gate *result.Gate, ofWorkload []*objection, now time.Time) string {
	var what string
	switch {
	case o.grant != nil && o.grant.Doubt != "":
		what = object("grant", o.grant.Title(), o.grant.Namespace) + ", rules: [" + o.Check + "]"
	case o.grant != nil:
		what = object("grant", o.grant.Title(), o.grant.Namespace) + ", privilege: " + string(o.grant.Privilege)
	case o.result != nil && (o.result.Kind == result.KindImage || o.result.Kind == result.KindDockerfile): // it is in no project
		what = object("workload", o.result.Kind+"/"+o.result.Name, "") + allowing(ofWorkload)
	case o.result != nil:
		what = object("workload", o.result.Kind+"/"+o.result.Name, o.result.Namespace) + allowing(ofWorkload)
	case o.unjudged != nil && strings.Contains(o.unjudged.Subject, "/"):
		what = object("workload", o.unjudged.Subject, o.unjudged.Namespace) + ", rules: [" + o.Check + "]"
	case o.Source.File != "" && o.Check != result.CheckLoosened:
		file := o.Source.File
		if config := gate.TermsAt(gate.TermsAt(o.Terms).WaiversOf).Config; config != nil && !filepath.IsAbs(file) {
			if relative, err := filepath.Rel(filepath.Dir(config.File), file); err == nil {
				file = filepath.ToSlash(relative)
			}
		}
		what = object("file", file, "")
	default:
		return ""
	}
	last := time.Date(now.Year(), (now.Month()-1)/3*3+7, 0, 0, 0, 0, 0, time.UTC)
	return fmt.Sprintf("- {%s, reason: SAY WHY, expires: %s}", what, last.Format(time.DateOnly))
}

// allowing gives the keys of one waiver for all the objections to a workload.
func allowing(objections []*objection) (keys string) {
	var rules []string
	for _, o := range objections {
		if o.demand != nil {
			keys = ", privilege: " + string(o.result.Privilege)
		} else if !slices.Contains(rules, o.Check) {
			rules = append(rules, o.Check)
		}
	}
	if len(rules) > 0 {
		keys = ", rules: [" + strings.Join(rules, ", ") + "]" + keys
	}
	return keys
}

var plainYAML = lazy.Regexp(`^[\pL\pN/][\pL\pN./_-]*( [\pL\pN./_-]+)*$`)

func object(key, name, namespace string) string {
	quoted := func(text string) string {
		if plainYAML.MatchString(text) {
			return text
		}
		return strconv.Quote(text)
	}
	if namespace == "" {
		return key + ": " + quoted(name)
	}
	return key + ": " + quoted(name) + ", namespace: " + quoted(namespace)
}
