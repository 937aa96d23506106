// Package gotemplate proposes edits to a chart's template, which is not YAML until it
// is rendered. Each is a guess from the text, for the caller to check by rendering.
package gotemplate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
)

// Step is one level on the way from a rendered object to a value that must change.
type Step struct {
	Key string
	// Name is set where the step is to an item of the list at Key, which is the step before.
	Name, NameKey string
	Have, Want    *document.Node // nil where there is none
}

func (s Step) isItem() bool { return s.Name != "" }

func (s Step) in(parent *document.Node) *document.Node {
	if !s.isItem() {
		return parent.Get(s.Key)
	}
	items := parent.All()
	if i := slices.IndexFunc(items, func(item *document.Node) bool { return item.Text(s.NameKey) == s.Name }); i >= 0 {
		return items[i]
	}
	return nil
}

// editor proposes edits for one value.
type editor struct {
	all   lines
	steps []Step
	near  int
}

// Edits returns versions of a template that may render the wanted value, likeliest
// first. near is the line at which the value is thought to be.
func Edits(text string, steps []Step, near int) (edited []string) {
	e := editor{parse(text), steps, near}
	leaf := len(steps) - 1
	add := func(step int, edit func(step, start, end int) []string) {
		for _, start := range e.starts(step) {
			edited = append(edited, edit(step, start, e.all.blockEnd(start))...)
		}
	}
	if steps[leaf].Want == nil {
		add(leaf-1, e.omit)
		for step := slices.IndexFunc(steps, func(s Step) bool { return s.Want.IsEmpty() }); step <= leaf; step++ {
			add(step, e.drop)
		}
	}
	for step := leaf; step >= 0; step-- {
		add(step, e.rewrite)
	}
	if missing := slices.IndexFunc(steps, func(s Step) bool { return s.Have.IsEmpty() && !s.Want.IsEmpty() }); missing >= 0 {
		add(leaf-1, e.appendItem)
		add(leaf-1, e.appendOutsideGuard)
		add(missing, e.insert) // the key may be there, with nothing under it
		add(missing-1, e.insert)
	} else if steps[leaf].Want != nil {
		add(leaf, e.editScript)
	}
	return append(e.followingImage(edited), edited...)
}

// followingImage returns the edits that add a container, with its image as the template gives another's, so that the two stay alike.
func (e editor) followingImage(edited []string) (following []string) {
	image := e.steps[len(e.steps)-1].Want.Get("image")
	if image == nil {
		return nil
	}
	literal := inplace.Format(document.NewMapping().Set(image, "image"))
	for _, text := range edited {
		for _, l := range e.all {
			if l.key() == "image" && len(l.actions) > 0 && strings.Contains(text, literal) {
				following = append(following, strings.Replace(text, literal, l.text[l.keyColumn():], 1))
			}
		}
	}
	return following[:min(len(following), mostImages)]
}

const mostImages = 8

// starts returns the lines on which a step's key or item may be written, nearest first.
func (e editor) starts(step int) (found []int) {
	if step < 0 {
		return nil
	}
	s := e.steps[step]
	for i, l := range e.all {
		if s.isItem() != l.isItem() || !s.isItem() && l.key() != s.Key {
			continue
		}
		if parent := e.all.parentKey(i); parent == "" || step > 0 && parent == e.steps[step-1].Key {
			found = append(found, i)
		}
	}
	distance := func(i int) int {
		if s.isItem() && !strings.Contains(e.all[i:e.all.blockEnd(i)].String(), s.Name) {
			return len(e.all) + i
		}
		return max(i+1-e.near, e.near-i-1)
	}
	slices.SortStableFunc(found, func(a, b int) int { return distance(a) - distance(b) })
	return found
}

// drop deletes a key or an item. It keeps a mapping above the value in which other values could show up.
func (e editor) drop(step, start, end int) []string {
	if step < len(e.steps)-1 && e.all[start:end].hasActionLine() || step < len(e.steps)-1 && len(e.all[start].actions) > 0 {
		return nil
	}
	return []string{e.all.replace(e.all.commentStart(start), end, "")}
}

var operand = lazy.Regexp(`[\s({](\$?\w*(?:\.\w+)+|\$\w+|\.)[\s)}]`)

// omit leaves the unwanted keys out of a mapping that an action prints.
func (e editor) omit(step, start, end int) (edited []string) {
	var keys strings.Builder
	for _, member := range e.steps[step].Have.All() {
		if member.Key != "" && e.steps[step].Want.Get(member.Key) == nil {
			keys.WriteString(" " + strconv.Quote(member.Key))
		}
	}
	if keys.String() == "" {
		return nil
	}
	return e.call("(omit ", keys.String()+")", start, end)
}

// appendItem adds an item to a list that an action prints.
func (e editor) appendItem(step, start, end int) []string {
	// A list that is written out, or that has its own guard, takes a plain item.
	isWritten := slices.ContainsFunc(e.all[start+1:end], func(l line) bool { return l.isItem() || l.opensGuard() })
	if item := e.steps[step+1]; item.isItem() && !isWritten && (start == 0 || !e.all[start-1].opensGuard()) {
		return e.call("(append (", " | default list) "+expression(item.Want)+")", start, end)
	}
	return nil
}

// appendOutsideGuard adds an item to a list that is rendered only if a value is set. The key comes out of that condition.
func (e editor) appendOutsideGuard(step, start, end int) []string {
	item := e.steps[step+1]
	if !item.isItem() || start == 0 || !e.all[start-1].opensGuard() || end == len(e.all) || len(e.all[start].actions) > 0 && end > start+1 {
		return nil
	}
	if _, balanced := e.all[end].nest(nil); balanced {
		return nil // the condition holds more than the list
	}
	indent := strings.Repeat(" ", e.all[start:end].innerColumn())
	key, rest, _ := strings.Cut(e.all[start].text, ":")
	if rest = strings.TrimSpace(rest); rest != "" {
		rest = indent + rest + "\n"
	}
	added := inplace.Indent(inplace.Format(document.NewList(item.Want)), indent)
	return []string{e.all.replace(start-1, end+1, key+":\n"+e.all[start-1].text+rest+e.all[start+1:end+1].String()+added)}
}

func expression(value *document.Node) string {
	text := "(list"
	switch {
	case value.IsScalar():
		return string(value.JSON())
	case value.Kind == document.Mapping:
		text = "(dict"
	}
	for _, child := range value.All() {
		if value.Kind == document.Mapping {
			text += " " + strconv.Quote(child.Key)
		}
		text += " " + expression(child)
	}
	return text + ")"
}

// call passes each operand that a block prints, in turn, through a function.
func (e editor) call(before, after string, start, end int) (edited []string) {
	for i := start; i < end; i++ {
		l := e.all[i]
		if l.printsAt() < 0 || i > start && l.content() != "" {
			continue
		}
		for _, at := range operand.FindAllStringSubmatchIndex(l.text, -1) {
			edited = append(edited, e.all.replace(i, i+1, l.text[:at[2]]+before+l.text[at[2]:at[3]]+after+l.text[at[3]:]))
		}
	}
	return edited
}

const placeholder = "sccfitaction"

// rewrite edits as YAML a block whose only actions stand for scalars.
func (e editor) rewrite(step, start, end int) []string {
	if e.all[start:end].hasActionLine() {
		return nil
	}
	var actions []string
	doc := document.Document{Line: 1, Text: action.ReplaceAllStringFunc(e.all[start:end].String(), func(written string) string {
		name := fmt.Sprint(placeholder, len(actions), "x")
		actions = append(actions, name, written)
		return name
	})}
	root, _ := doc.Parse() // what does not parse has no children
	if len(root.All()) != 1 || !change(root.All()[0], e.steps[step:]) {
		return nil
	}
	text, err := inplace.Rewrite(doc, root)
	if err != nil {
		return nil
	}
	return []string{e.all.replace(start, end, strings.NewReplacer(actions...).Replace(text))}
}

// change makes the value of the first step as it is wanted. It writes nothing that was rendered from values.
func change(node *document.Node, steps []Step) bool {
	if len(steps) == 1 {
		want := steps[0].Want
		isWord := want != nil && want.IsScalar() && !strings.ContainsAny(want.Value, " \n")
		if want == nil || !isWord && !node.Equal(steps[0].Have) {
			return false
		}
		node.Set(want)
		return true
	}
	next := steps[1]
	switch child := next.in(node); {
	case node.Kind == document.String, child == nil && !next.Have.IsEmpty(), child == nil && next.Want == nil:
		return false
	case child == nil && next.isItem():
		at := min(slices.Index(steps[0].Want.All(), next.Want), len(node.Children))
		node.Set(document.NewList(slices.Insert(node.All(), at, next.Want)...))
	case child == nil:
		node.Set(next.Want, next.Key)
	case next.Want.IsEmpty():
		node.Delete(child)
	default:
		return change(child, steps[1:])
	}
	return true
}

// insert adds the next step's key or item to a block.
func (e editor) insert(step, start, end int) []string {
	if step == len(e.steps)-1 {
		return nil
	}
	next, first := e.steps[step+1], e.all[start]
	column := first.keyColumn()
	if !first.isItem() {
		column = e.all[start:end].innerColumn()
	}
	added := document.NewMapping().Set(next.Want, next.Key)
	if next.isItem() {
		if added = document.NewList(next.Want); e.steps[step].Want.All()[0] == next.Want && !e.steps[step].Have.IsEmpty() {
			end = start + 1
		}
	} else if slices.ContainsFunc(e.all[start:end], func(l line) bool { return l.key() == next.Key && l.keyColumn() == column }) {
		return nil // under other values the key would be there twice
	}
	return []string{e.all.replace(end, end, inplace.Indent(inplace.Format(added), strings.Repeat(" ", column)))}
}

// innerColumn returns where the keys or dashes that are directly in a block start.
func (all lines) innerColumn() int {
	for i, l := range all {
		if i > 0 && l.content() != "" {
			return l.indent()
		}
		if column := l.printsAt(); column > all[0].indent() {
			return column
		}
	}
	return all[0].indent() + 2
}

// editScript changes the lines of a script that has actions elsewhere.
func (e editor) editScript(step, start, end int) []string {
	script := func(value *document.Node) string {
		var text strings.Builder
		text.WriteString(value.Value)
		for _, item := range value.All() {
			text.WriteString(strings.TrimSuffix(item.Value, "\n") + "\n")
		}
		return strings.TrimSuffix(text.String(), "\n") + "\n"
	}
	have, block := script(e.steps[step].Have), e.all[start:end].String()
	for _, edit := range joined(udiff.Lines(have, script(e.steps[step].Want))) {
		if edit.Start == edit.End { // the line below shows the place
			edit.End += strings.IndexByte(have[edit.End:], '\n') + 1
			edit.New += have[edit.Start:edit.End]
		}
		old := have[edit.Start:edit.End]
		i := slices.IndexFunc(e.all[start:end], func(l line) bool {
			return old != "" && strings.HasPrefix(strings.TrimSpace(old)+"\n", strings.TrimSpace(l.text)+"\n")
		})
		if i < 0 {
			return nil
		}
		indent := strings.Repeat(" ", max(0, e.all[start+i].indent()-line{text: old}.indent()))
		block = strings.Replace(block, inplace.Indent(old, indent), inplace.Indent(edit.New, indent), 1)
	}
	return []string{e.all.replace(start, end, block)}
}

// joined makes one of edits that touch.
func joined(edits []udiff.Edit) (all []udiff.Edit) {
	for _, edit := range edits {
		if last := len(all) - 1; last >= 0 && all[last].End == edit.Start {
			all[last].End, all[last].New = edit.End, all[last].New+edit.New
		} else {
			all = append(all, edit)
		}
	}
	return all
}

// wholeBlocks extends each edit until every condition that opens in it closes in it.
func wholeBlocks(original string, edits []udiff.Edit) (whole []udiff.Edit) {
	for len(edits) > 0 {
		edit := edits[0]
		for edits = edits[1:]; !isBalanced(original[edit.Start:edit.End]) || !isBalanced(edit.New); {
			if len(edits) > 0 && edits[0].Start == edit.End {
				edit.End, edit.New, edits = edits[0].End, edit.New+edits[0].New, edits[1:]
			} else if next := edit.End + strings.IndexByte(original[edit.End:], '\n') + 1; next > edit.End {
				edit.End, edit.New = next, edit.New+original[edit.End:next]
			} else {
				break // rendering will refuse it
			}
		}
		whole = append(whole, edit)
	}
	return joined(whole)
}

// Conditional returns a template that renders as edited where a condition holds, and otherwise as original.
func Conditional(original, edited, condition string) string {
	edits := wholeBlocks(original, joined(udiff.Lines(original, edited)))
	for i, edit := range edits {
		old := original[edit.Start:edit.End]
		indent := strings.Repeat(" ", line{text: old + edit.New}.indent())
		switch {
		case edit.New == "":
			edits[i].New = indent + "{{- if not (" + condition + ") }}\n" + old
		case old == "":
			edits[i].New = indent + "{{- if " + condition + " }}\n" + edit.New
		default:
			edits[i].New = indent + "{{- if " + condition + " }}\n" + edit.New + indent + "{{- else }}\n" + old
		}
		edits[i].New += indent + "{{- end }}\n"
	}
	text, _ := udiff.Apply(original, edits) // they come from this very text
	return text
}
