package kustomize

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

const (
	// inMemory is a directory beside each kustomization, in which the library sees files that are elsewhere or nowhere.
	inMemory = ".sccfit-in-memory"
	// unknownData is the key that marks a generated object for which a file is missing.
	unknownData = "sccfit-unknown-data"

	settleAbsent = "put it in place, as the deployment does, or correct the path"
)

func (d *disk) omit(file, reason, settle string) {
	d.output.Omitted = append(d.output.Omitted, result.NotJudged{Source: result.Source{File: file}, Reason: reason, Settle: settle})
}

func (d *disk) note(file, message string) {
	d.output.Notes = append(d.output.Notes, result.Note{Source: result.Source{File: file}, Message: message})
}

func isInline(reference string) bool {
	return strings.Contains(reference, "\n") || strings.HasPrefix(reference, "{") || strings.Contains(reference, ": ")
}

// find returns the real path of what a kustomization file refers to, and whether that is there. A remote that is not has been accounted for.
func (d *disk) find(reference, file string, mayBeDirectory bool) (string, bool) {
	if isRemote(reference) {
		given, ok := d.ask(request{File: d.display(file), Remote: parseRemote(reference, mayBeDirectory)})
		return document.RealPath(given.Found.Path), ok
	}
	name := filepath.Clean(reference)
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(file), name)
	}
	dir, base, err := d.CleanedAbs(name)
	if err != nil || base != "" {
		return name, err == nil && d.mayLoad(file, dir.Join(base))
	}
	listed, err := os.ReadDir(name)
	return name, err != nil || len(listed) > 0 || d.drafts[filepath.Join(name, "kustomization.yaml")] != nil // a submodule that is not checked out is empty
}

// mayLoad is kustomize's load restrictor, whose own error does not survive the library's attempt to read the file as a directory.
func (d *disk) mayLoad(file, name string) bool {
	relative, err := filepath.Rel(filepath.Dir(file), name)
	if d.unrestricted || err == nil && filepath.IsLocal(relative) {
		return true
	}
	if d.refusal == nil {
		d.refusal = fmt.Errorf("%s loads %s from outside its directory, which kustomize refuses by default; if it is built that way, pass --load-restrictor LoadRestrictionsNone",
			d.display(file), d.display(name))
	}
	return false
}

// localize returns a reference as the library can follow it with no network, and whether there is anything to follow.
func (d *disk) localize(reference, file string, mayBeDirectory bool) (string, bool) {
	name, ok := d.find(reference, file, mayBeDirectory)
	if !ok || !isRemote(reference) {
		return reference, ok
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		relative, err := filepath.Rel(filepath.Dir(file), name)
		return relative, err == nil
	}
	local := path.Join(inMemory, fmt.Sprint(len(d.standsFor)), filepath.Base(name))
	d.standsFor[filepath.Join(filepath.Dir(file), local)] = name
	return local, true
}

// pathFields are the lists in a kustomization whose items are paths, or have one under "path".
var pathFields = []struct {
	key            string
	mayBeDirectory bool
}{
	{"resources", true}, {"bases", true}, {"components", true}, {"generators", true}, {"transformers", true}, {"validators", true},
	{"patches", false}, {"patchesStrategicMerge", false}, {"patchesJson6902", false}, {"replacements", false}, {"crds", false}, {"configurations", false},
}

// leaveOutMissing drops from a kustomization what is not there or needs another program, so that the rest can still be judged.
func (d *disk) leaveOutMissing(root *document.Node, file string) {
	for _, field := range pathFields {
		var kept []*document.Node
		for _, item := range root.All(field.key) {
			reference := item
			if item.Kind == document.Mapping {
				reference = item.Get("path")
			}
			if reference.IsEmpty() || d.keeps(field.key, reference, file, field.mayBeDirectory) {
				kept = append(kept, item)
			}
		}
		if list := root.Get(field.key); list != nil && list.Kind == document.List {
			root.Set(document.NewList(kept...), field.key)
		}
	}
	if schema := root.Get("openapi", "path"); schema != nil && !d.keeps("openapi", schema, file, false) {
		root.Delete(root.Get("openapi"))
	}
	for _, generator := range slices.Concat(root.All("configMapGenerator"), root.All("secretGenerator")) {
		d.leaveOutData(generator, file)
	}
}

func (d *disk) keeps(key string, reference *document.Node, file string, mayBeDirectory bool) bool {
	written := reference.Value
	plugin, _ := document.Parse(written)
	if !isInline(written) {
		var ok bool
		if reference.Value, ok = d.localize(written, file, mayBeDirectory); !ok {
			if !isRemote(written) {
				d.omit(d.display(file), fmt.Sprintf("%s, under %s, is not there", written, key), settleAbsent)
			}
			return false
		}
	}
	if !slices.Contains([]string{"generators", "transformers", "validators"}, key) {
		return true
	}
	name := filepath.Join(filepath.Dir(file), reference.Value)
	if !isInline(written) {
		content, _ := d.drafts.Read(d.actual(name)) // it may be a directory
		for _, first := range document.Split(input.Text(content)) {
			if plugin, _ = first.Parse(); plugin != nil {
				break
			}
		}
	}
	if version := plugin.Text("apiVersion"); version == "" || version == "builtin" {
		return true
	}
	d.output.Uses = append(d.output.Uses, name)
	d.omit(d.display(file), fmt.Sprintf("the plugin %s was not run", plugin.Text("kind")), "scan what `kustomize build` prints")
	return false
}

// leaveOutData marks a generator for which a file is missing, as one with secrets is in every checkout.
// Its object is then left out of the output, and so is one from outside the scan, whose content is unknown.
func (d *disk) leaveOutData(generator *document.Node, file string) {
	omitted, lacksFile := len(d.output.Omitted), false
	isAbsent := func(item *document.Node) bool {
		written := sourceOf(item)
		local, ok := d.localize(written, file, false)
		if item.Value = strings.TrimSuffix(item.Value, written) + local; !ok && !isRemote(written) {
			d.omit(d.display(file), written+" is not there", "put it in place")
		}
		lacksFile = lacksFile || !ok
		return !ok
	}
	for _, key := range []string{"envs", "files"} {
		if items := generator.All(key); len(items) > 0 {
			generator.Set(document.NewList(slices.DeleteFunc(items, isAbsent)...), key)
		}
	}
	if old := generator.Get("env"); !old.IsEmpty() && isAbsent(old) {
		generator.Delete(old)
	}
	if lacksFile {
		extend(generator, "literals", document.NewString(unknownData+"=true"))
		d.lacksData = true
	}
	for _, absent := range d.output.Omitted[omitted:] { // data makes no pod, so it is no stop
		d.note(d.display(file), fmt.Sprintf("%s, so what %s holds is unknown; to have that judged, %s", absent.Reason, generator.Text("name"), absent.Settle))
	}
	d.output.Omitted = d.output.Omitted[:omitted]
}
