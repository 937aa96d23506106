package kustomize

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source/document"
)

// disk is the files as the library sees them. The library has no switch for the
// network, so each file is checked here before the library can act on it.
type disk struct {
	filesys.FileSystem
	k      *Kustomization
	root   string
	drafts document.Drafts
	edited *document.Node // the kustomization file in root, if it was edited

	output    Output
	refusal   error
	ownSchema bool
}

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
	for draft := range d.drafts {
		if name == draft {
			return filesys.ConfirmedDir(filepath.Dir(name)), filepath.Base(name), nil
		} else if name == filepath.Dir(draft) {
			return filesys.ConfirmedDir(name), "", nil
		}
	}
	return d.FileSystem.CleanedAbs(name)
}

// ReadFile gives UTF-8, whatever the file's encoding.
func (d *disk) ReadFile(name string) ([]byte, error) {
	content, err := d.drafts.Read(name)
	if err != nil {
		return nil, err
	}
	text := input.WithLF(input.Text(content))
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
		case !d.k.Remote && (isRemote(reference.Value) || isRemote(sourceOf(reference))):
			err = fmt.Errorf("line %d: it refers to a remote file, which is fetched only with --remote-bases", reference.Line)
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
	if filepath.Dir(name) == d.root {
		override(root, d.k.Overrides)
		extend(root, "buildMetadata", document.NewString("originAnnotations"))
	}
	d.leaveOut(root, filepath.Dir(name))
	d.ownSchema = d.ownSchema || root.Get("openapi") != nil
	return root.JSON(), d.checkReferences(root)
}

// leaveOut drops what needs the network or another program, so that the rest can still be judged.
func (d *disk) leaveOut(root *document.Node, dir string) {
	drop := func(key string, why func(*document.Node) string) {
		for _, item := range slices.Backward(root.All(key)) {
			if gap := why(item); gap != "" {
				d.output.Gaps = append(d.output.Gaps, gap)
				root.Get(key).Delete(item)
			}
		}
	}
	for _, key := range []string{"resources", "bases", "components"} {
		drop(key, func(item *document.Node) string {
			if d.k.Remote || !isRemote(item.Value) {
				return ""
			}
			return fmt.Sprintf("has the remote base %s, which was not fetched or judged; --remote-bases fetches it", withoutCredentials(item.Value))
		})
	}
	drop("helmCharts", func(chart *document.Node) string {
		return fmt.Sprintf("inflates the chart %s, which was not judged; pipe in the output of kustomize build --enable-helm", chart.Text("name"))
	})
	for _, key := range []string{"generators", "transformers", "validators"} {
		drop(key, func(item *document.Node) string {
			plugin, _ := d.drafts.Parse(filepath.Join(dir, item.Value)) // it may be inline, or a directory
			if version := plugin.Text("apiVersion"); version == "" || version == "builtin" {
				return ""
			}
			return fmt.Sprintf("uses the plugin %s, which was not run; pipe in the output of kustomize build", plugin.Text("kind"))
		})
	}
}
