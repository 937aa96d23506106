package document

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a value, in JSON's terms.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Number
	String
	Mapping
	List
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "a mapping", "a list"}[k]
}

// Node is a value, with its aliases and merge keys resolved. The methods that
// only read accept a nil Node, so that look-ups can be chained.
type Node struct {
	Key      string // in the mapping above it
	Value    string // a string's content; any other scalar as JSON writes it
	Children []Node
	Line     int32 // of its key, if it has one
	Kind     Kind
	// Repeated is set where the mapping above has Key more than once. As with
	// kubectl, this node is the last of them and the others are gone.
	Repeated Repeat
}

// Repeat says whether a key was written more than once.
type Repeat uint8

// The ways in which a key is repeated.
const (
	Once Repeat = iota
	SameValue
	OtherValue
)

// Get follows keys through mappings. It returns nil where one is missing.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if n == nil || n.Kind != Mapping {
			return nil
		}
		n = n.find(func(child *Node) bool { return child.Key == key })
	}
	return n
}

// IndexName is what stands for the name of an item that has none.
func IndexName(index int) string { return "#" + strconv.Itoa(index) }

// Named returns the item of a list whose "name", or whose IndexName, is name, or nil.
func (n *Node) Named(name string) *Node {
	if n == nil || n.Kind != List {
		return nil
	}
	if digits, ok := strings.CutPrefix(name, "#"); ok {
		if i, err := strconv.Atoi(digits); err == nil && i >= 0 && i < len(n.Children) {
			return &n.Children[i]
		}
	}
	return n.find(func(item *Node) bool { return item.Text("name") == name })
}

func (n *Node) find(match func(*Node) bool) *Node {
	for i := range n.Children {
		if match(&n.Children[i]) {
			return &n.Children[i]
		}
	}
	return nil
}

// Text returns the scalar at keys, or "" if there is none.
func (n *Node) Text(keys ...string) string {
	if n = n.Get(keys...); n == nil {
		return ""
	}
	return n.Value
}

// All returns the items of the list, or the members of the mapping, at keys.
func (n *Node) All(keys ...string) []*Node {
	if n = n.Get(keys...); n == nil {
		return nil
	}
	all := make([]*Node, len(n.Children))
	for i := range all {
		all[i] = &n.Children[i]
	}
	return all
}

// Walk visits n and everything below it, parents first.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for i := range n.Children {
		n.Children[i].Walk(visit)
	}
}

// Clone returns a copy that shares nothing with n.
func (n *Node) Clone() *Node {
	if n == nil {
		return nil
	}
	clone := *n
	clone.Walk(func(node *Node) { node.Children = slices.Clone(node.Children) })
	return &clone
}

// Equal reports whether two trees hold the same data, whatever the order of their keys.
func (n *Node) Equal(other *Node) bool {
	if n == nil || other == nil {
		return n == other
	}
	if n.Kind != other.Kind || n.Value != other.Value || len(n.Children) != len(other.Children) {
		return false
	}
	for i := range n.Children {
		mine, theirs := &n.Children[i], &other.Children[i]
		if n.Kind == Mapping && mine.Key != theirs.Key {
			theirs = other.Get(mine.Key)
		}
		if !mine.Equal(theirs) {
			return false
		}
	}
	return true
}

// JSON returns the value as compact JSON, with its keys in order.
func (n *Node) JSON() []byte { return n.appendJSON(nil) }

func (n *Node) appendJSON(out []byte) []byte {
	switch {
	case n == nil || n.Kind == Null:
		return append(out, "null"...)
	case n.Kind == String:
		return append(out, Quote(n.Value)...)
	case n.IsScalar():
		return append(out, n.Value...)
	}
	brackets := "[]"
	if n.Kind == Mapping {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i := range n.Children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.Kind == Mapping {
			out = append(append(out, Quote(n.Children[i].Key)...), ':')
		}
		out = n.Children[i].appendJSON(out)
	}
	return append(out, brackets[1])
}

// Quote returns text as a quoted string that JSON and YAML both read.
func Quote(text string) string {
	if quoted := strconv.Quote(text); json.Valid([]byte(quoted)) {
		return quoted // leaves <, > and & readable
	}
	quoted, _ := json.Marshal(text) // a string always marshals
	return string(quoted)
}

// lastOfEach drops from a mapping's members those whose key comes again.
func lastOfEach(members []Node) []Node {
	const few = 16 // up to here, searching beats hashing
	var seen map[string]int
	if len(members) > few {
		seen = make(map[string]int, len(members))
	}
	kept := members[:0]
	for _, member := range members {
		i, again := seen[member.Key]
		if seen == nil {
			i = slices.IndexFunc(kept, func(earlier Node) bool { return earlier.Key == member.Key })
			again = i >= 0
		}
		if !again {
			if seen != nil {
				seen[member.Key] = len(kept)
			}
			kept = append(kept, member)
			continue
		}
		member.Repeated = max(kept[i].Repeated, SameValue)
		if !member.Equal(&kept[i]) {
			member.Repeated = OtherValue
		}
		kept[i] = member
	}
	return kept
}
