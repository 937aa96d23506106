// Package redact keeps secrets out of results.
package redact

import (
	"reflect"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/parallel"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/result"
)

// Result returns a result that is fit to show. The edits of its remedies stay
// exact, since they are yet to be applied.
func Result(r result.Result, known secret.Known) result.Result {
	if len(known) > 0 { // in prose only, since a value may happen to be a container's name too
		r.Findings = slices.Clone(r.Findings)
		for i, finding := range r.Findings {
			r.Findings[i] = everyString(finding, known.Mask)
			r.Findings[i].Container, r.Findings[i].Field = finding.Container, finding.Field
		}
		r.Remedies, r.NoRemedy = slices.Clone(r.Remedies), everyString(r.NoRemedy, known.Mask)
		for i := range r.Remedies {
			maskRemedy(&r.Remedies[i], known)
		}
	}
	return All(r)
}

func maskRemedy(remedy *result.Remedy, known secret.Known) {
	masked := everyString(*remedy, known.Mask)
	// These hold names that are yet to be applied, and a password may happen to be one of them.
	masked.ID, masked.SCC, masked.Data = remedy.ID, remedy.SCC, remedy.Data
	if remedy.Grant != nil {
		reasons := masked.Grant.Justification
		masked.Grant = new(*remedy.Grant)
		masked.Grant.Justification = reasons
	}
	*remedy = masked
}

// Report returns a copy that is fit to publish. The edits of its remedies say
// where a script changes, but not its text: no pattern can vouch for a whole script.
func Report(report *result.Report) *result.Report {
	published := *report
	published.Results = nil
	published = All(published)
	published.Results = slices.Clone(report.Results)
	parallel.Each(len(published.Results), func(i int) {
		r := &published.Results[i]
		*r = All(*r)
		r.Remedies = slices.Clone(r.Remedies)
		for j := range r.Remedies {
			withholdScripts(&r.Remedies[j])
		}
	})
	return &published
}

func withholdScripts(remedy *result.Remedy) {
	remedy.Fields, remedy.Images, remedy.ConfigMaps = slices.Clone(remedy.Fields), slices.Clone(remedy.Images), slices.Clone(remedy.ConfigMaps)
	for i, edit := range remedy.Fields {
		if slices.ContainsFunc(edit.Path, func(s result.Segment) bool { return s.Key == "command" || s.Key == "args" }) {
			remedy.Fields[i].Value = nil
		}
	}
	for i := range remedy.Images {
		remedy.Images[i].Changes = withoutText(remedy.Images[i].Changes)
	}
	for i := range remedy.ConfigMaps {
		edit := &remedy.ConfigMaps[i]
		edit.Changes, edit.Script = withoutText(edit.Changes), ""
	}
}

func withoutText(changes []model.Change) []model.Change {
	changes = slices.Clone(changes)
	for i, change := range changes {
		if change.Op == model.OpReplaceLines || change.Op.EditsCommand() {
			changes[i] = model.Change{Op: change.Op, Path: change.Path, Line: change.Line}
		}
	}
	return changes
}

// All returns a copy of a value with what looks like a secret masked in each of its strings.
func All[T any](value T) T { return everyString(value, secret.Known(nil).Mask) }

// exact are the types that are left as they are: what is to be applied, and what only ever holds names and numbers.
var exact = []reflect.Type{
	reflect.TypeFor[result.FieldEdit](), reflect.TypeFor[result.ImageEdit](), reflect.TypeFor[result.ConfigMapEdit](),
	reflect.TypeFor[result.Object](), reflect.TypeFor[result.Admission](), reflect.TypeFor[result.Source](),
}

// everyString applies mask to each string in a value. It goes by reflection so
// that a field added later is covered without anyone's remembering to.
func everyString[T any](value T, mask func(string) string) T {
	masked, _ := rewrite(reflect.ValueOf(value), mask)
	return masked.Interface().(T)
}

// rewrite copies only what it changes, because results share slices with the images' traces.
func rewrite(v reflect.Value, mask func(string) string) (_ reflect.Value, changed bool) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() != reflect.TypeFor[string]() { // one of a fixed set of words
			break
		}
		if masked := mask(v.String()); masked != v.String() {
			return reflect.ValueOf(masked), true
		}
	case reflect.Pointer:
		if inner, changed := rewrite(v.Elem(), mask); changed {
			return copyOf(inner).Addr(), true
		}
	case reflect.Slice:
		return rewriteParts(v, v.Len(), reflect.Value.Index, mask)
	case reflect.Struct:
		if !slices.Contains(exact, v.Type()) {
			return rewriteParts(v, v.NumField(), reflect.Value.Field, mask)
		}
	default:
	}
	return v, false
}

func rewriteParts(v reflect.Value, count int, part func(reflect.Value, int) reflect.Value, mask func(string) string) (_ reflect.Value, changed bool) {
	for i := range count {
		if !part(v, i).CanInterface() {
			continue
		}
		if masked, differs := rewrite(part(v, i), mask); differs {
			if !changed {
				v, changed = copyOf(v), true
			}
			part(v, i).Set(masked)
		}
	}
	return v, changed
}

func copyOf(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Slice {
		v = reflect.AppendSlice(reflect.Zero(v.Type()), v)
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}
