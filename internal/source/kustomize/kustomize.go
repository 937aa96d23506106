// Package kustomize renders a kustomization in process. It runs no plugin, and the
// library never sees a URL: what is in another repository comes through Outside.
package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/worker"
)

// Kustomization is a directory to render.
type Kustomization struct {
	Dir string
	// SeesCluster says that its helmCharts are told of the cluster's APIs, as Argo CD tells them and kustomize alone does not.
	SeesCluster bool
	// Overrides is an Argo CD Application's "kustomize" settings, if there are any.
	Overrides *document.Node
	// Unrestricted lets it load files from outside its directory.
	Unrestricted bool
	// Edit changes the kustomization file before each rendering, in memory, as a deployer does. Where
	// Dir has no such file, it is given an empty mapping.
	Edit func(root *document.Node)
	// Files are read as if they were on disk. Dir may hold nothing else, and need not exist then.
	Files document.Drafts
	// Without has the real paths of the files whose objects are to be left out.
	Without map[string]bool

	outside Outside
}

// New returns a directory to render. A Kustomization that is made otherwise finds nothing in other repositories.
func New(dir string, outside Outside) *Kustomization {
	return &Kustomization{Dir: dir, outside: outside}
}

// Output is what a kustomization renders to.
type Output struct {
	Objects []Object
	Files   []File             // that were read, in order
	Uses    []string           // other files and directories that are part of it
	Gaps    []string           // what is broken, each as the rest of a sentence about the kustomization
	Omitted []result.NotJudged // what is missing: each has only a file, a Reason and a Settle
	Notes   []result.Note

	Requests []request // of one pass in the worker; Render leaves none
}

// Object is a rendered object.
type Object struct {
	Node *document.Node
	File string // of the resource that it started as; empty if it was generated
}

// File is a file that went into a kustomization.
type File struct{ Path, Text string }

// IsFile reports whether a file of this name makes its directory a kustomization.
func IsFile(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// FileIn returns the path of the kustomization file in a directory, or "".
func FileIn(dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if info, err := os.Stat(path.Join(dir, name)); err == nil && !info.IsDir() {
			return path.Join(dir, name)
		}
	}
	return ""
}

// References returns the paths that the kustomization in a directory names, and
// whether it is a component, which cannot be rendered alone.
func References(dir string) (paths []string, component bool) {
	root, _ := document.Drafts(nil).Parse(FileIn(dir)) // rendering reports a broken one
	eachReference(root, func(reference *document.Node) {
		if name := path.Join(dir, sourceOf(reference)); name != path.Clean(dir) {
			paths = append(paths, name)
		}
	})
	if component = root.Text("kind") == "Component"; component && Replaces(dir, nil) != nil {
		return append(paths, path.Join(dir, "..")), false
	}
	return paths, component
}

// renderer keeps a kustomization within the limits that docs/limits.md states.
// It also keeps the library's globals, and its warnings, out of this process.
var renderer = &worker.Job[rendering, Output]{Name: "kustomize", Do: rendering.run, Memory: 1 << 30, Time: 2 * time.Minute}

func init() { renderer.Serve() }

type rendering struct {
	Kustomization *Kustomization
	Drafts        document.Drafts
	Root          *document.Node // stands for the kustomization file, if that was edited
	Replies       map[request]reply
	NoOrigins     bool
}

// Render is kustomize build, with drafts in place of the files on disk. Its error repeats no value.
func (k *Kustomization) Render(drafts document.Drafts) (Output, error) {
	return k.render(drafts, false)
}

// Objects is Render for a caller that needs no object's File, which takes time to work out.
func (k *Kustomization) Objects(drafts document.Drafts) ([]Object, error) {
	output, err := k.render(drafts, len(k.Without) == 0)
	return output.Objects, err
}

func (k *Kustomization) render(drafts document.Drafts, noOrigins bool) (Output, error) {
	job := rendering{Kustomization: k, Drafts: document.Drafts{}, Replies: map[request]reply{}, NoOrigins: noOrigins}
	maps.Copy(job.Drafts, k.Files)
	maps.Copy(job.Drafts, drafts)
	if k.Edit != nil {
		file := cmp.Or(FileIn(k.Dir), path.Join(k.Dir, konfig.DefaultKustomizationFileName()))
		root, err := job.Drafts.Parse(file)
		if errors.Is(err, fs.ErrNotExist) {
			job.Drafts[document.RealPath(file)] = []byte("{}")
		} else if err != nil {
			return Output{}, fmt.Errorf("%s: %w", file, err)
		}
		job.Root = cmp.Or(root, document.NewMapping())
		k.Edit(job.Root)
	}
	for range deepestRemote {
		output, err := renderer.Run(job)
		if len(output.Requests) == 0 {
			return output, err
		}
		for _, asked := range output.Requests {
			job.Replies[asked] = k.answer(asked, job.Drafts)
		}
	}
	return Output{}, fmt.Errorf("its remote bases are more than %d deep", deepestRemote)
}

// deepestRemote bounds the passes of a rendering: each finds the remote parts of those that the last one found.
const deepestRemote = 20

// buildOnce runs the library.
func (j rendering) buildOnce(takes map[step]bool, tracking tracking) (*disk, resmap.ResMap, error) {
	k, unrestricted := j.Kustomization.asDeployed(j.Drafts)
	d := &disk{
		FileSystem: filesys.MakeFsOnDisk(), k: k, root: document.RealPath(k.Dir), drafts: document.Drafts{}, edited: j.Root, replies: j.Replies, takes: takes, tracking: tracking,
		unrestricted: unrestricted || j.Kustomization.Unrestricted, standsFor: map[string]string{},
	}
	maps.Copy(d.drafts, j.Drafts)
	resources, err := run(d)
	return d, resources, cmp.Or(d.refusal, err)
}

func (j rendering) run() (Output, error) {
	disk, resources, err := j.build(nil)
	if len(disk.output.Requests) > 0 {
		return disk.output, nil
	}
	if lacksPart := len(disk.output.Omitted)+len(disk.output.Gaps) > 0 || disk.lacksData; err != nil && disk.refusal == nil && lacksPart {
		if partial, built := j.buildWithoutDependents(); partial != nil && len(partial.output.Omitted)+len(partial.output.Gaps) > 0 {
			disk, resources, err = partial, built, nil
		}
	}
	if err != nil {
		return disk.output, cmp.Or(disk.refusal, disk.explain(err))
	}
	for _, resource := range resources.Resources() {
		var made Object
		if origin, err := resource.GetOrigin(); err == nil && origin != nil && origin.Path != "" {
			if name := disk.actual(filepath.Join(disk.root, origin.Path)); !strings.Contains(name, inMemory) {
				made.File = disk.display(document.RealPath(name))
			}
		}
		if _, unknown := resource.GetDataMap()[unknownData]; unknown || made.File != "" && j.Kustomization.Without[document.RealPath(made.File)] {
			continue
		}
		data, err := resource.MarshalJSON()
		if err == nil {
			made.Node, err = document.ParseJSON(data)
		}
		if err != nil {
			return disk.output, fmt.Errorf("%s/%s: %w", resource.GetKind(), resource.GetName(), disk.explain(err))
		}
		annotations := made.Node.Get("metadata", "annotations")
		annotations.Delete(annotations.Get("config.kubernetes.io/origin"))
		disk.output.Objects = append(disk.output.Objects, made)
	}
	return disk.output, nil
}

func run(disk *disk) (resources resmap.ResMap, err error) {
	defer func() {
		if disk.ownSchema { // the library keeps it in a global
			openapi.ResetOpenAPI()
		}
		if cause := recover(); cause != nil { // some malformed patches make it panic
			err = fmt.Errorf("kustomize failed: %v", cause)
		}
	}()
	options := krusty.MakeDefaultOptions()
	if disk.unrestricted {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	return krusty.MakeKustomizer(options).Run(disk, disk.root)
}

// explain keeps the last cause of the library's error, which it wraps and repeats once for each level.
func (d *disk) explain(err error) error {
	const level = "accumulating resources from "
	var texts []string
	for _, file := range d.output.Files {
		texts = append(texts, file.Text)
	}
	if d.k.Overrides != nil {
		texts = append(texts, string(d.k.Overrides.JSON()))
	}
	if d.edited != nil {
		texts = append(texts, string(d.edited.JSON()))
	}
	message := strings.ReplaceAll(err.Error(), d.root, d.k.Dir)
	if i := strings.LastIndex(message, level); i >= 0 {
		message = message[i+len(level):]
	}
	return errors.New(document.WithoutValues(message, texts...))
}
