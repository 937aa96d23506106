package inplace

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
)

// rewriteCollection edits a mapping or list entry by entry. It reports false,
// having done nothing, where the whole must be written afresh.
func (r *rewriter) rewriteCollection(e entry, want *document.Node) bool {
	s := e.value
	match := r.matchItems
	if s.kind == document.Mapping {
		match = r.matchMembers
	}
	kept, added := match(s, want)
	switch {
	case s.flow && !slices.Contains(kept, true):
		return false
	case s.flow:
		r.editFlow(s, kept, added)
	case slices.Contains(kept, true) || len(added) > 0 && r.text.startsLine(s.entries[0].start):
		r.editBlock(s, kept, added)
	case r.text.startsLine(s.entries[0].start) && s.start == s.content && e.indicator < s.start:
		r.insert(e.indicator, " "+r.style.inline(want))
		r.editBlock(s, kept, nil)
	default:
		return false
	}
	return true
}

// matchItems rewrites the items that stay. It returns which those are, and what follows them.
func (r *rewriter) matchItems(s *syntax, want *document.Node) (kept []bool, added []*document.Node) {
	added = want.All()
	for i, e := range s.entries {
		name := e.value.name()
		gone := name != "" && !slices.ContainsFunc(added, func(item *document.Node) bool { return item.Text("name") == name })
		keep := len(added) > 0 && (!gone || len(s.entries)-i == 1 && added[0].Text("name") == "")
		if kept = append(kept, keep); keep {
			r.rewrite(s, e, added[0])
			added = added[1:]
		}
	}
	return kept, added
}

// matchMembers rewrites the members that stay. It returns which those are, and the new ones.
func (r *rewriter) matchMembers(s *syntax, want *document.Node) (kept []bool, added []*document.Node) {
	last := map[string]int{}
	for i, e := range s.entries {
		last[e.key] = i
	}
	given := document.NewMapping() // what the entries that stay will come to
	for i, e := range s.entries {
		value := want.Get(e.key)
		switch {
		case e.merge:
			kept = append(kept, r.keepMerge(s, e, want, given))
		case value != nil && last[e.key] == i:
			r.rewrite(s, e, value)
			given.Children = append(slices.DeleteFunc(given.Children, func(n document.Node) bool { return n.Key == e.key }), *value)
			fallthrough
		default:
			kept = append(kept, value != nil)
		}
	}
	for _, member := range want.All() {
		if !given.Get(member.Key).Equal(member) {
			added = append(added, member)
		}
	}
	return kept, added
}

// keepMerge reports whether a merge key can stay, and if so adds what it brings
// to given. A later key can override what a merge brings, but cannot remove it.
func (r *rewriter) keepMerge(parent *syntax, e entry, want, given *document.Node) bool {
	sources, before := []*syntax{e.value}, []*document.Node{e.merged}
	if e.value.kind == document.List {
		sources, before = nil, e.merged.All()
		for _, item := range e.value.entries {
			sources = append(sources, item.value)
		}
	}
	brought := document.NewMapping()
	for i, source := range slices.Backward(sources) {
		mapping := before[i]
		if source.alias != nil {
			mapping = r.anchors[source.alias]
		}
		if mapping == nil || mapping.Kind != document.Mapping {
			return false
		}
		for _, member := range mapping.All() {
			brought.Set(member, member.Key)
		}
	}
	for _, member := range brought.All() {
		if above := given.Get(member.Key); want.Get(member.Key) == nil || above != nil && !above.Equal(member) {
			return false
		}
	}
	if e.value.kind == document.Mapping {
		r.rewrite(parent, e, e.merged) // it is written out, and may have anchors and aliases of its own
	}
	for _, member := range brought.All() {
		given.Set(member, member.Key)
	}
	return true
}

func (r *rewriter) editBlock(s *syntax, kept []bool, added []*document.Node) {
	first, from := s.entries[0], 0
	if !kept[0] && !r.text.startsLine(first.start) {
		// The entry shares its line with a dash, which the next one moves up to.
		from = slices.Index(kept, true)
		if next := s.entries[from].start; !strings.Contains(string(r.text[first.start:next]), "#") {
			r.splice(first.start, next, "")
		} else {
			from = 1
			r.splice(r.text.blanksBefore(first.start), r.text.lineEnd(first.value.end), "")
		}
	}
	greedy := false
	for i, e := range s.entries[from:] {
		if kept[from+i] {
			greedy = e.value.greedy
			continue
		}
		end := r.text.nextLine(e.value.end)
		r.splice(r.ownLines(s, from+i), end, "")
		for ; greedy && end < len(r.text) && r.text.skipBlanks(end) == r.text.lineEnd(end); end = r.text.nextLine(end) {
			r.splice(end, r.text.nextLine(end), "")
		}
	}
	indent := strings.Repeat(" ", r.text.column(first.start))
	for _, child := range added {
		r.insert(r.text.nextLine(s.entries[max(lastKept(kept), 0)].value.end), r.style.blockEntry(s.kind, child, indent))
	}
}

// ownLines returns where the lines of an entry start: its comment is one of them.
// What is above the first entry of a document is about the whole.
func (r *rewriter) ownLines(s *syntax, i int) int {
	start := s.entries[i].start
	switch {
	case i > 0:
		return r.text.commentAbove(start, s.entries[i-1].value.end)
	case r.text.column(start) > 0:
		return r.text.commentAbove(start, 0)
	}
	return r.text.lineStart(start)
}

// editFlow edits what is between brackets, where at least one entry stays.
func (r *rewriter) editFlow(s *syntax, kept []bool, added []*document.Node) {
	last := lastKept(kept)
	for i, e := range s.entries {
		switch end := r.text.after(e.value.end, ','); {
		case kept[i]:
		case r.text.startsLine(e.start) && r.text.endsLine(end):
			r.splice(r.ownLines(s, i), r.text.nextLine(end), "")
		case i < last:
			r.splice(e.start, r.text.skipBlanks(end), "")
		default:
			r.splice(r.text.blanksBefore(e.start), end, "")
		}
	}
	final := s.entries[len(kept)-1].value.end
	r.finishFlow(s.kind, s.entries[last], added, r.text.after(final, ',') != final)
}

// finishFlow adds entries after the last that stays, and leaves a comma at the
// very end only where the author had one.
func (r *rewriter) finishFlow(kind document.Kind, last entry, added []*document.Node, trailingComma bool) {
	if len(added) == 0 && trailingComma {
		return
	}
	end, comma := last.value.end, r.text.after(last.value.end, ',')
	separator, indent := ","+r.style.space(), ""
	if r.text.startsLine(last.start) {
		indent = r.text.indentation(last.start)
		separator = ",\n" + indent
	}
	var parts []string
	for _, child := range added {
		text := r.style.inline(child)
		if r.text.startsLine(last.start) {
			text = r.style.flow(child, indent)
		}
		parts = append(parts, r.style.flowKey(kind, child)+text)
	}
	text := strings.Join(parts, separator)
	if len(added) > 0 && r.text.startsLine(last.start) && r.text.endsLine(comma) {
		if comma == end {
			r.insert(end, ",")
		}
		if trailingComma {
			text += ","
		}
		r.insert(r.text.nextLine(comma), indent+text+"\n")
		return
	}
	if len(added) > 0 {
		r.insert(end, separator+text)
	}
	if comma != end && !trailingComma {
		r.splice(comma-1, comma, "")
	}
}

// lastKept returns the index of the last entry that stays, or -1.
func lastKept(kept []bool) int {
	last := len(kept) - 1
	for last >= 0 && !kept[last] {
		last--
	}
	return last
}
