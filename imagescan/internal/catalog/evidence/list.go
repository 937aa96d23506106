package evidence

import (
	"strconv"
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

// subscript is list[i], list[from:to] and list.slice(from, to).
func (s scope) subscript(list string, bounds [][]token, slice bool) string {
	items := itemsOf(list)
	at := []int{0, len(items)}
	for i, bound := range bounds {
		if len(bound) == 0 {
			continue
		}
		n, err := strconv.Atoi(s.evaluate(bound))
		if err != nil || i > 1 || n < 0 {
			return unknown
		}
		at[i] = min(n, len(items))
	}
	switch {
	case at[0] >= at[1]:
		return no
	case slice:
		return listOf(items[at[0]:at[1]])
	}
	return items[at[0]]
}

// length is that of a list.
func length(value string) string {
	if items := itemsOf(value); items != nil {
		return strconv.Itoa(len(items))
	}
	return unknown
}

// unpack assigns the items of a list to several names.
func (s scope) unpack(targets [][]token, list string) {
	items := itemsOf(list)
	for i, target := range targets {
		if len(target) == 0 {
			continue
		}
		value := unknown
		if len(target) == 1 && i < len(items) && s.doubt == "" {
			value = items[i]
		}
		s.names[target[len(target)-1].value] = value
	}
}
