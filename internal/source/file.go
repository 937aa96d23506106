package source

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

func (inv *Inventory) unreadable(path string, err error) {
	problem := result.Problem{Source: result.Source{File: path}}
	if syntax, ok := errors.AsType[*document.Error](err); ok {
		problem.Source.Line, problem.Message = syntax.Line, syntax.Message
	} else if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == path {
		problem.Message = "cannot be read: " + failed.Err.Error()
	} else {
		problem.Message = "cannot be read: " + err.Error()
	}
	inv.Problems = append(inv.Problems, problem)
}

// inFile is the place of the objects that stand in a file.
type inFile struct {
	file       *File
	via        string
	parameters Parameters
}

func (f inFile) origin(o object) workload.Origin {
	return &Written{File: f.file, Address: o.address, Parameters: f.parameters, via: f.via, object: o.node, template: workload.KindNamed(o.kind).Template}
}

func (f inFile) source(_ object, at *document.Node) result.Source {
	return result.Source{File: f.file.Path, Line: int(at.Line), Via: f.via}
}

// meantAsManifest tells a broken manifest from the other YAML and JSON in a repository.
var meantAsManifest = regexp.MustCompile(`(?m)^(apiVersion|kind)\s*:|"apiVersion"\s*:`)

// addFile adds the objects in a file. A file that the user named must have some.
func (inv *Inventory) addFile(file *File, from setting) {
	text, _, err := document.Text(file.Content)
	if err != nil {
		inv.unreadable(file.Path, err)
		return
	}
	if !from.named && !strings.Contains(text, "kind") && !strings.Contains(text, "apiVersion") {
		return
	}
	strict := from.named || meantAsManifest.MatchString(text)
	documents := document.Split(text)
	understood := make([]bool, len(documents))
	inv.addEach(len(documents), func(part *Inventory, i int) {
		root, err := documents[i].Parse()
		if err != nil && strict {
			part.unreadable(file.Path, err)
		}
		o := newObject(root, from, inFile{file: file, via: from.via})
		o.address.Document = i
		understood[i] = part.addDocument(o) || err != nil
	})
	if from.named && !slices.Contains(understood, true) {
		inv.Problems = append(inv.Problems, result.Problem{
			Source:  result.Source{File: file.Path},
			Message: "holds no Kubernetes object: nothing in it has an apiVersion and a kind",
		})
	}
}

// addDocument reports whether a document is a Kubernetes object, or was meant as one.
func (inv *Inventory) addDocument(o object) bool {
	makesPods := workload.KindNamed(o.kind).Name != ""
	switch {
	case o.kind != "" && o.apiVersion != "", o.kind == "List":
		inv.add(o)
	case makesPods && o.node.Get("metadata") != nil:
		inv.problem(o, o.node, "apiVersion is missing")
	case o.apiVersion != "" && o.node.Get("metadata") != nil && o.node.Get("spec") != nil:
		o.kind = "object"
		inv.problem(o, o.node, "kind is missing")
	default:
		return false
	}
	return true
}
