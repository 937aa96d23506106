package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source/document"
)

// disk is the files as the library sees them. The library has no switch for the
// network, so each file is checked here before the library can act on it.
type disk struct {
	filesys.FileSystem
	k            *Kustomization
	root         string
	drafts       document.Drafts
	edited       *document.Node // the kustomization file in root, if it was edited
	replies      map[request]reply
	takes        map[step]bool // the only steps to take, unless it is nil
	tracking     tracking
	unrestricted bool

	output    Output
	refusal   error
	ownSchema bool
	lacksData bool
	unpatched bool
	namespace string // that the kustomization in root sets
	steps     []step
	standsFor map[string]string // the real path of each remote file, by its path under inMemory
}

// actual returns the file that the library's name stands for.
func (d *disk) actual(name string) string { return cmp.Or(d.standsFor[name], name) }

// display returns a real path as the user would name it.
func (d *disk) display(name string) string {
	if relative, err := filepath.Rel(d.root, name); err == nil {
		if spelt := path.Join(d.k.Dir, filepath.ToSlash(relative)); document.RealPath(spelt) == name {
			return spelt
		}
	}
	return filepath.ToSlash(name)
}

// CleanedAbs knows the drafts, and the directories that only they are in.
func (d *disk) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	if _, drafted := d.drafts[name]; drafted || d.standsFor[name] != "" {
		return filesys.ConfirmedDir(filepath.Dir(name)), filepath.Base(name), nil
	}
	for draft := range d.drafts {
		if strings.HasPrefix(draft, name) && name == filepath.Dir(draft) {
			return filesys.ConfirmedDir(name), "", nil
		}
	}
	return d.FileSystem.CleanedAbs(name)
}

// ReadFile gives UTF-8, whatever the file's encoding.
func (d *disk) ReadFile(name string) ([]byte, error) {
	name = d.actual(name)
	content, err := d.drafts.Read(name)
	if err != nil {
		return nil, err
	}
	text := input.WithLF(input.Text(content))
	if strings.Contains(name, inMemory) { // a chart made it, so it has no line to point at
		return content, nil
	}
	d.output.Files = append(d.output.Files, File{d.display(name), text})
	if IsFile(filepath.Base(name)) {
		content, err = d.prepare(name, text)
	} else {
		content, err = []byte(text), d.check(text)
	}
	if err != nil && d.refusal == nil {
		d.refusal = fmt.Errorf("%s: %w", d.display(name), err)
	}
	return content, err
}

// check refuses an alias bomb, and a built-in transformer that would fetch a file.
func (d *disk) check(text string) error {
	if !strings.Contains(text, "*") && !strings.Contains(text, "builtin") && !strings.Contains(text, `\`) {
		return nil
	}
	for _, doc := range document.Split(text) {
		root, err := doc.Parse()
		if invalid, ok := errors.AsType[*document.Error](err); ok && invalid.Limit {
			return err
		}
		for _, object := range append(root.All("items"), root) {
			if object.Text("apiVersion") == "builtin" {
				if err := d.checkReferences(object); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (d *disk) checkReferences(root *document.Node) (err error) {
	eachReference(root, func(reference *document.Node) {
		switch {
		case err != nil:
		case strings.Contains(reference.Value, "\n") || strings.HasPrefix(reference.Value, "{"):
			err = d.check(reference.Value)
		case isRemote(reference.Value), isRemote(sourceOf(reference)):
			err = fmt.Errorf("line %d: a remote file is not fetched from there; scan what `kustomize build` prints", reference.Line)
		}
	})
	return err
}

// prepare returns a kustomization file as the library should read it.
func (d *disk) prepare(name, text string) ([]byte, error) {
	root, err := document.Parse(text)
	if d.edited != nil && filepath.Dir(name) == d.root {
		root = d.edited.Clone()
	}
	if err != nil || root == nil || root.Kind != document.Mapping {
		return []byte(text), err
	}
	for i := range root.Children { // kustomize takes its keys in any case
		for _, field := range pathFields {
			if strings.EqualFold(root.Children[i].Key, field.key) {
				root.Children[i].Key = field.key
			}
		}
	}
	if filepath.Dir(name) == d.root {
		override(root, d.k.Overrides)
		if d.tracking != noOrigins {
			extend(root, "buildMetadata", document.NewString("originAnnotations"))
		}
		d.namespace = root.Text("namespace")
	}
	d.inflateCharts(root, name)
	d.leaveOutMissing(root, name)
	d.skipSteps(root, name)
	d.leaveOutPatches(root)
	d.ownSchema = d.ownSchema || root.Get("openapi") != nil
	return root.JSON(), d.checkReferences(root)
}
