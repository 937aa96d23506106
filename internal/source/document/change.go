package document

import "slices"

// NewString returns a string.
func NewString(text string) *Node { return &Node{Kind: String, Value: text} }

// NewMapping returns an empty mapping.
func NewMapping() *Node { return &Node{Kind: Mapping} }

// NewList returns a list of copies of the items.
func NewList(items ...*Node) *Node {
	list := &Node{Kind: List}
	for _, item := range items {
		list.Append(item)
	}
	return list
}

// Set puts a copy of value at keys, and returns n. Whatever is on the way and is
// not a mapping becomes one. Like Append and Delete, it may move n's children,
// so pointers to them must be fetched again.
func (n *Node) Set(value *Node, keys ...string) *Node {
	at := n
	for _, key := range keys {
		if at.Kind != Mapping {
			at.Kind, at.Value, at.Children = Mapping, "", nil
		}
		if at.Get(key) == nil {
			at.Children = append(at.Children, Node{Key: key, Line: at.Line})
		}
		at = at.Get(key)
	}
	value = value.Clone()
	at.Kind, at.Value, at.Children = value.Kind, value.Value, value.Children
	return n
}

// Append adds a copy of item to a list. Null counts as an empty list.
func (n *Node) Append(item *Node) {
	item = item.Clone()
	item.Key = ""
	n.Kind, n.Children = List, append(n.Children, *item)
}

// Delete removes a child, if it is one.
func (n *Node) Delete(child *Node) {
	if i := slices.Index(n.All(), child); i >= 0 {
		n.Children = slices.Delete(n.Children, i, i+1)
	}
}

// IsEmpty reports whether n is missing, null, or a mapping or list with nothing in it.
func (n *Node) IsEmpty() bool {
	return n == nil || n.Kind == Null || !n.IsScalar() && len(n.Children) == 0
}

// IsScalar reports whether n is neither a mapping nor a list.
func (n *Node) IsScalar() bool { return n.Kind != Mapping && n.Kind != List }

// Only returns a mapping with just the members of n that have the given keys.
func (n *Node) Only(keys ...string) *Node {
	part := *n
	part.Children = slices.DeleteFunc(slices.Clone(n.Children), func(member Node) bool {
		return !slices.Contains(keys, member.Key)
	})
	return &part
}
