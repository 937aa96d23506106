package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source/document"
)

// manifest is a YAML or JSON file whose data is being changed.
type manifest struct {
	draft   *draft
	newline string
	parts   []*part
	trailer string // the white space after the last JSON value
}

// part is a document of a manifest, with the new ones that go round it.
type part struct {
	document.Document
	data         *document.Node // nil until it is asked for
	above, below []string
}

func openManifest(file *draft) *manifest {
	text := input.Text(file.After)
	m := &manifest{draft: file, newline: inplace.Newline(text)}
	for _, doc := range document.Split(text) {
		m.parts, m.trailer = append(m.parts, &part{Document: doc}), text[doc.Offset+len(doc.Text):]
	}
	if len(m.parts) == 0 {
		m.parts = []*part{{}}
	}
	return m
}

// root returns the document's data, for the caller to change. It is nil if there is none.
func (pt *part) root() *document.Node {
	if pt.data == nil {
		pt.data, _ = pt.Parse() // a broken document has been reported, and stays as it is
	}
	return pt.data
}

// find returns the first value in the manifest that matches, at any depth.
func (m *manifest) find(match func(*document.Node) bool) (found *document.Node) {
	for _, pt := range m.parts {
		pt.root().Walk(func(node *document.Node) {
			if found == nil && match(node) {
				found = node
			}
		})
	}
	return found
}

// commit puts the changes to the document's data into its text.
func (m *manifest) commit(pt *part) error {
	if pt.data == nil {
		return nil
	}
	text, err := inplace.Rewrite(pt.Document, pt.data)
	if pt.data = nil; err != nil {
		return fmt.Errorf("%s:%d: %w", m.draft.Path, pt.Line, err)
	}
	pt.Text = text
	return nil
}

// save puts every change into the draft.
func (m *manifest) save() error {
	var text strings.Builder
	for _, pt := range m.parts {
		if err := m.commit(pt); err != nil {
			return err
		}
		for _, added := range pt.above {
			m.writeDocument(&text, added, pt.JSON)
		}
		if len(pt.above) > 0 && !pt.JSON && !strings.HasPrefix(pt.Text, "---") {
			text.WriteString("---" + m.newline)
		}
		text.WriteString(pt.Text)
		for _, added := range pt.below {
			m.writeDocument(&text, added, pt.JSON)
		}
		if len(pt.below) > 0 && strings.HasSuffix(strings.TrimSpace(pt.Text), "\n...") {
			text.WriteString("..." + m.newline) // the next document need not start with ---
		}
	}
	return m.draft.set(input.Encode(text.String()+m.trailer, m.draft.After))
}

func (m *manifest) writeDocument(text *strings.Builder, added string, isJSON bool) {
	if text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
		text.WriteString(m.newline)
	}
	if !isJSON && text.Len() > 0 {
		text.WriteString("---" + m.newline)
	}
	text.WriteString(strings.ReplaceAll(added, "\n", m.newline))
}

// editMapping changes a file that holds one mapping, or is to hold one.
func editMapping(file *draft, change func(root *document.Node)) error {
	m := openManifest(file)
	pt := m.parts[max(0, slices.IndexFunc(m.parts, func(pt *part) bool { return pt.root() != nil }))]
	if pt.root() == nil {
		pt.data = document.NewMapping()
	}
	change(pt.data)
	return m.save()
}
