package listing

import (
	"regexp"
	"slices"
	"strings"
)

// field is a part of a row that a filter can name.
type field int

const (
	anyField field = iota
	nameField
	kindField
	projectField
	verdictField
	imageField
	sccField
	ruleField
	remedyField
	sourceField
	repositoryField
	ownerField
	privilegeField
	uidField
	gateField
	fields
)

var fieldNames = map[string]field{
	"name": nameField, "kind": kindField, "project": projectField, "namespace": projectField, "ns": projectField, "verdict": verdictField,
	"image": imageField, "scc": sccField, "rule": ruleField, "remedy": remedyField, "source": sourceField, "repo": repositoryField,
	"owner": ownerField, "privilege": privilegeField, "uid": uidField, "gate": gateField,
}

// texts holds each field's values in small letters, one to a line, so that ^ and $ match at the ends of each.
type texts [fields]string

func textsOf(r *Row) (t texts) {
	judged := &r.Result
	set := func(f field, values ...string) { t[f] = strings.ToLower(strings.Join(values, "\n")) }
	var rules []string
	for _, finding := range judged.Findings {
		if finding.Verdict != "" && r.Verdict != Reading {
			rules = append(rules, finding.Rule)
		}
	}
	if best := r.Best(); best != nil {
		set(remedyField, string(best.Kind), best.ID)
	}
	set(nameField, judged.Name, r.Name, judged.Title())
	set(kindField, judged.Kind)
	set(projectField, judged.Namespace)
	set(verdictField, string(r.Verdict))
	set(imageField, r.Images...)
	set(sccField, judged.Admission.SCC)
	set(ruleField, rules...)
	set(sourceField, judged.Source.File, judged.Source.Via)
	set(repositoryField, judged.Repository)
	set(ownerField, judged.Owner)
	set(privilegeField, string(judged.Privilege))
	set(uidField, r.UID)
	// A word such as "deploy" is in most paths, so a file is searched only when it is asked for.
	set(anyField, append(slices.Clone(t[nameField:sourceField]), judged.Source.Via)...)
	return t
}

// term is one word of a filter: [!][FIELD:]TEXT.
type term struct {
	negated bool
	field   field
	text    string
	pattern *regexp.Regexp // if the text is a regular expression
}

// filter holds terms that a row must all meet.
type filter []term

func parseFilter(text string) (f filter) {
	for word := range strings.FieldsSeq(text) {
		var t term
		word, t.negated = strings.CutPrefix(word, "!")
		// An image's tag has a colon too.
		if name, value, ok := strings.Cut(word, ":"); ok && fieldNames[strings.ToLower(name)] != anyField {
			t.field, word = fieldNames[strings.ToLower(name)], value
		}
		if strings.ContainsAny(word, `^$*+?|([{\`) { // a dot alone is part of a name
			t.pattern, _ = regexp.Compile("(?im)" + word) // one that is half typed counts as text
		}
		if t.text = strings.ToLower(word); word != "" {
			f = append(f, t)
		}
	}
	return f
}

func (f filter) admits(item *Item) bool {
	return !slices.ContainsFunc(f, func(t term) bool { return t.matches(item) == t.negated })
}

func (t term) matches(item *Item) bool {
	text := item.texts[t.field]
	switch {
	case t.field == gateField:
		text = item.Gate.Word
	case t.field == anyField && (t.text == "staged" && item.Staged != "" || t.text == "changed" && item.Was != nil):
		return true
	}
	if t.pattern != nil {
		return t.pattern.MatchString(text)
	}
	return strings.Contains(text, t.text)
}
