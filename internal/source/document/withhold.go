package document

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/redact/secret"
)

// WithoutValues returns a library's message about some texts, on one line and with
// none of their values in it. Keys, names and paths stay, since they say where the fault is.
func WithoutValues(message string, texts ...string) string {
	v := values{names: map[string]bool{}}
	for _, text := range texts {
		v.addText(text, 0)
	}
	message = dump.ReplaceAllString(oneLine(message), "[...]")
	message = quoted.ReplaceAllStringFunc(message, func(word string) string { // a parser quotes a part of a value
		inner := word[1 : len(word)-1]
		if !v.names[inner] && !fileName.MatchString(inner) && slices.ContainsFunc(v.found, func(value string) bool { return strings.Contains(value, inner) }) {
			return `"` + secret.Masked + `"`
		}
		return word
	})
	files := strings.Join(fileName.FindAllString(message, -1), " ")
	return secret.Mask(message, slices.DeleteFunc(v.found, func(value string) bool { return v.names[value] || strings.Contains(files, value) })...)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

var (
	// dump is where a message prints a whole patch, object, list or line, or the start of a value.
	dump     = lazy.Regexp("`.*`|" + `\[patch: ".*"\]|map\[.*\]|\{".*\}|\[(?:\d+ )+\d+\]|\bnode contents: .*|\b(?:anchor|character) '[^']*'`)
	quoted   = lazy.Regexp(`"[^"\s]{3,}"`)
	fileName = lazy.Regexp(`[\w./-]+\.(?:ya?ml|json|tpl|txt|env)\b`)

	nameKey = lazy.Regexp(`^(?:apiVersion|kind|group|version|name|namespace|alias|op|path|fieldPaths?|resources|bases|components|envs?|files|patchesStrategicMerge)$`)
	// holdsSecrets are the keys below which even a plain word may be one.
	holdsSecrets = []string{"data", "stringData", "literals", "value"}
	plainWord    = lazy.Regexp(`^[a-z]*$`)
	setting      = lazy.Regexp(`^[\s-]*"?([^\s=:"]+)"?\s*(?:=|: )\s*(.*)`)
)

// values gathers what a message must not repeat.
type values struct {
	found []string
	names map[string]bool
}

func (v *values) addText(text string, depth int) {
	for _, doc := range Split(text) {
		if root, err := doc.Parse(); err == nil && root != nil && !root.IsScalar() && depth < 3 {
			v.addNode(root, "", false, depth)
			continue
		}
		for line := range input.Lines(doc.Text) { // of an env file, say, or of broken YAML
			if match := setting.FindStringSubmatch(line); match == nil || !nameKey.MatchString(match[1]) {
				v.add(line, true)
			}
		}
	}
}

func (v *values) addNode(n *Node, key string, isSecret bool, depth int) {
	switch {
	case !n.IsScalar():
		for _, child := range n.All() {
			inner := key // an item of a list goes by the list's
			if child.Key != "" {
				inner, v.names[child.Key] = child.Key, true
			}
			v.addNode(child, inner, isSecret || slices.Contains(holdsSecrets, inner) || secret.Is(inner, child.Value), depth)
		}
	case strings.Contains(strings.TrimSpace(n.Value), "\n") || strings.HasPrefix(n.Value, "{"): // a patch, or a whole file
		v.found = append(v.found, oneLine(n.Value))
		v.addText(n.Value, depth+1)
	case !isSecret && nameKey.MatchString(key):
		v.names[n.Value] = true
	case n.Kind != Bool:
		v.add(n.Value, isSecret)
	}
}

// add takes a value in each form that a message may give it. A plain word is
// in the message's own sentences too, so it counts only where secrets are kept.
func (v *values) add(value string, isSecret bool) {
	value = oneLine(value)
	if match := setting.FindStringSubmatch(value); match != nil {
		v.found, value = append(v.found, value), strings.Trim(match[2], `"'`)
	}
	if isSecret || !plainWord.MatchString(value) {
		quoted := strconv.Quote(value)
		v.found = append(v.found, value, quoted[1:len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(value)))
	}
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(` "',=`, r) }) {
		if !plainWord.MatchString(word) {
			v.found = append(v.found, word)
		}
	}
}
