package source

import (
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

// Stdin is the target, and the file name, of standard input.
const Stdin = "-"

// File is a file as it was when it was read.
type File struct {
	Path    string // as the user named it, with forward slashes
	Content []byte
}

// Address is the place of an object in a file.
type Address struct {
	Document int    // in the order of document.Split
	Items    []Item // the lists that it is in, outermost first
}

// Item is a place in a List's "items" or a Template's "objects".
type Item struct {
	Key   string
	Index int
}

func (a Address) item(key string, index int) Address {
	a.Items = append(a.Items[:len(a.Items):len(a.Items)], Item{key, index})
	return a
}

// Written is the Origin of a workload that stands in a file, or came on standard input.
type Written struct {
	File    *File
	Address Address
	// Parameters has the values of the Template that the workload is in, if it is in one.
	Parameters Parameters
	Unit       *Unit // the Template or Application that deploys it, if one does

	via      string
	object   *document.Node
	template []string
}

// Locate implements Origin.
func (w *Written) Locate(field result.Path) result.Source {
	node, _ := nearest(w.object, w.template, field)
	return result.Source{File: w.File.Path, Line: int(node.Line), Via: w.via}
}

// nearest returns a field of the pod template in object or, if it is not there,
// the last node on the way to it.
func nearest(object *document.Node, template []string, field result.Path) (node *document.Node, exact bool) {
	if len(field) == 0 {
		return object, true
	}
	if node = object.Get(template...); node == nil {
		return object, false
	}
	for _, segment := range field {
		next := node.Get(segment.Key)
		if next != nil && segment.Name != "" {
			node, next = next, next.Named(segment.Name)
		}
		if next == nil {
			return node, false
		}
		node = next
	}
	return node, true
}
