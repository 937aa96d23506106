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
	draft     *draft
	newline   string
	documents []*editedDocument
	trailer   string // the white space after the last JSON value
}

// editedDocument is a document of a manifest, with the new ones that go round it.
type editedDocument struct {
	document.Document
	data         *document.Node // nil until it is asked for
	above, below []string
}

func openManifest(file *draft) *manifest {
	text := input.Text(file.After)
	m := &manifest{draft: file, newline: inplace.Newline(text)}
	for _, doc := range document.Split(text) {
		m.documents, m.trailer = append(m.documents, &editedDocument{Document: doc}), text[doc.Offset+len(doc.Text):]
	}
	if len(m.documents) == 0 {
		m.documents = []*editedDocument{{}}
	}
	return m
}

// root returns the document's data, for the caller to change. It is nil if there is none.
func (d *editedDocument) root() *document.Node {
	if d.data == nil {
		d.data, _ = d.Parse() // a broken document has been reported, and stays as it is
	}
	return d.data
}

// find returns the first value in the manifest that matches, at any depth.
func (m *manifest) find(match func(*document.Node) bool) (found *document.Node) {
	for _, d := range m.documents {
		d.root().Walk(func(node *document.Node) {
			if found == nil && match(node) {
				found = node
			}
		})
	}
	return found
}

// commit puts the changes to the document's data into its text.
func (m *manifest) commit(d *editedDocument) error {
	if d.data == nil {
		return nil
	}
	text, err := inplace.Rewrite(d.Document, d.data)
	if d.data = nil; err != nil {
		return fmt.Errorf("%s:%d: %w", m.draft.Path, d.Line, err)
	}
	d.Text = text
	return nil
}

// save puts every change into the draft.
func (m *manifest) save() error {
	var text strings.Builder
	for _, d := range m.documents {
		if err := m.commit(d); err != nil {
			return err
		}
		for _, added := range d.above {
			m.writeDocument(&text, added, d.JSON)
		}
		if len(d.above) > 0 && !d.JSON && !strings.HasPrefix(d.Text, "---") {
			text.WriteString("---" + m.newline)
		}
		text.WriteString(d.Text)
		for _, added := range d.below {
			m.writeDocument(&text, added, d.JSON)
		}
		if len(d.below) > 0 && strings.HasSuffix(strings.TrimSpace(d.Text), "\n...") {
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
	d := m.documents[max(0, slices.IndexFunc(m.documents, func(d *editedDocument) bool { return d.root() != nil }))]
	if d.root() == nil {
		d.data = document.NewMapping()
	}
	change(d.data)
	return m.save()
}
