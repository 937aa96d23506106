package evidence

import (
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// itemMark starts each item of a list, so that adding two lists joins them.
const itemMark = "\x1f"

func listOf(items []string) string {
	var list strings.Builder
	for _, item := range items {
		if isList(item) {
			item = unknown
		}
		if list.WriteString(itemMark + item); list.Len() > proc.MaxText {
			return unknown
		}
	}
	return list.String()
}

func isList(value string) bool { return strings.Contains(value, itemMark) }

// itemsOf returns nil for a value that is not known to be a list.
func itemsOf(value string) []string {
	if !strings.HasPrefix(value, itemMark) {
		return nil
	}
	return strings.Split(value, itemMark)[1:]
}

// lastItem is the port of a pair such as (host, port). Any other value is its own last item.
func lastItem(value string) string { return value[strings.LastIndex(value, itemMark)+1:] }

// forEach follows a JavaScript callback once for each item of a list, and reports whether it could.
func (s scope) forEach(list string, callback []token) bool {
	parts := split(callback, "=>")
	if itemsOf(list) == nil || len(parts) != 2 || len(parts[0]) != 1 || len(parts[1]) == 0 {
		return false
	}
	fn := &function{scope: s, parameters: parts[0], body: body(parts[1])}
	if parts[0][0].kind == group {
		fn.parameters = parts[0][0].inner
	}
	if fn.body == nil {
		fn.body = parts[1:]
	}
	for _, item := range itemsOf(list) {
		s.invoke(fn, &arguments{positional: []string{item}})
	}
	return true
}
