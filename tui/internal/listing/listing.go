package listing

import "slices"

// Listing is the table of workloads.
type Listing struct {
	// What the user has chosen. Call Arrange after changing any of them.
	Filter   string
	Order    Order
	Grouping Grouping

	Items    []Item // every workload, in order of project and name
	Summary  Summary
	Entries  []Entry // the lines of the table
	Matching int     // the workloads that pass the filter
	Cursor   int     // in Entries

	// held is what the cursor keeps to while rows move. Until the user picks
	// something it is zero, and the cursor stays at the top.
	held   place
	folded map[place]bool
}

// Entry is a line of the table: a workload, or the heading of a group.
type Entry struct {
	Item  *Item  // nil for a heading
	Group *Group // nil without a grouping
}

type place struct {
	group string
	key   Key
}

func (e Entry) place() (p place) {
	if e.Group != nil {
		p.group = e.Group.Name
	}
	if e.Item != nil {
		p.key = e.Item.Key
	}
	return p
}

// Show replaces the workloads, and keeps the selection on the same one.
func (b *Listing) Show(items []Item) {
	b.Items, b.Summary = items, summarize(items)
	b.Arrange()
}

// Arrange filters, sorts and groups the workloads.
func (b *Listing) Arrange() {
	filter := parseFilter(b.Filter)
	items := make([]*Item, 0, len(b.Items))
	for i := range b.Items {
		if filter.admits(&b.Items[i]) {
			items = append(items, &b.Items[i])
		}
	}
	items, b.Matching, b.Entries = b.Order.sort(items), len(items), b.Entries[:0]
	if b.Grouping == Ungrouped {
		b.list(items, nil)
	} else {
		for _, group := range b.Grouping.gather(items) {
			b.Entries = append(b.Entries, Entry{Group: group})
			if group.Folded = b.folded[place{group: group.Name}]; !group.Folded {
				b.list(group.Items, group)
			}
		}
	}
	b.Cursor = b.find(b.held)
}

func (b *Listing) list(items []*Item, group *Group) {
	for _, item := range items {
		b.Entries = append(b.Entries, Entry{Item: item, Group: group})
	}
}

func (b *Listing) find(held place) int {
	if held == (place{}) {
		return 0
	}
	i := slices.IndexFunc(b.Entries, func(e Entry) bool { return e.place() == held })
	if i < 0 && held.key != "" {
		i = slices.IndexFunc(b.Entries, func(e Entry) bool { return e.place().key == held.key })
	}
	if i < 0 { // the line has gone: stay where it was
		i = max(0, min(b.Cursor, len(b.Entries)-1))
	}
	return i
}

// Selected returns the entry under the cursor. It is zero if the table is empty.
func (b *Listing) Selected() Entry {
	if len(b.Entries) == 0 {
		return Entry{}
	}
	return b.Entries[b.Cursor]
}

// Move moves the cursor down, or up, as far as the table goes. Moving by 0 holds the selection.
func (b *Listing) Move(by int) {
	b.Cursor = max(0, min(b.Cursor+by, len(b.Entries)-1))
	b.held = b.Selected().place()
}

// Step moves to the next workload down (1) or up (-1), and returns it; nil if there is none.
func (b *Listing) Step(direction int) *Item {
	for i := b.Cursor + direction; i >= 0 && i < len(b.Entries); i += direction {
		if item := b.Entries[i].Item; item != nil {
			b.Move(i - b.Cursor)
			return item
		}
	}
	return nil
}

// Release lets the cursor go back to the top at the next Arrange.
func (b *Listing) Release() { b.held = place{} }

// Fold hides or shows the workloads of the selected group.
func (b *Listing) Fold(folded bool) {
	group := b.Selected().Group
	if group == nil {
		return
	}
	if b.folded == nil {
		b.folded = map[place]bool{}
	}
	b.held = place{group: group.Name}
	b.folded[b.held] = folded
	b.Arrange()
}

// Item returns the workload of that key, or nil.
func (b *Listing) Item(key Key) *Item {
	if i := slices.IndexFunc(b.Items, func(item Item) bool { return item.Key == key }); i >= 0 {
		return &b.Items[i]
	}
	return nil
}
