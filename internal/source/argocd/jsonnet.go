package argocd

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/go-jsonnet"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/worker"
)

// Jsonnet is a file to evaluate.
type Jsonnet struct {
	File      string
	Dir, Root string         // of its source, and of its repository, which it may not read out of
	Settings  *document.Node // the source's directory.jsonnet
	Drafts    document.Drafts
}

// Evaluated is what a file evaluates to.
type Evaluated struct {
	Objects []*document.Node
	Files   []string // the real paths of those that were read
}

// evaluator keeps a file within the limits that docs/limits.md states.
var evaluator = &worker.Job[Jsonnet, Evaluated]{Name: "jsonnet", Do: Jsonnet.run, Memory: 1 << 30, Time: time.Minute}

func init() { evaluator.Serve() }

// Evaluate returns the file's objects. expand fills in the values of its variables.
func (j Jsonnet) Evaluate(expand func(string) string) (Evaluated, error) {
	j.Settings = j.Settings.Clone()
	for _, variable := range append(j.Settings.All("extVars"), j.Settings.All("tlas")...) {
		variable.Set(document.NewString(expand(variable.Text("value"))), "value")
	}
	return evaluator.Run(j)
}

func (j Jsonnet) run() (output Evaluated, err error) {
	files := &importer{root: document.RealPath(j.Root), paths: []string{j.Dir}, drafts: j.Drafts, contents: map[string]jsonnet.Contents{}}
	for _, library := range j.Settings.All("libs") {
		files.paths = append(files.paths, filepath.Join(j.Root, library.Value))
	}
	vm := jsonnet.MakeVM()
	vm.Importer(files)
	define := func(variables []*document.Node, asText, asCode func(name, value string)) {
		for _, variable := range variables {
			set := asText
			if variable.Text("code") == "true" {
				set = asCode
			}
			set(variable.Text("name"), variable.Text("value"))
		}
	}
	define(j.Settings.All("extVars"), vm.ExtVar, vm.ExtCode)
	define(j.Settings.All("tlas"), vm.TLAVar, vm.TLACode)
	text, err := vm.EvaluateFile(document.RealPath(j.File))
	if output.Files = files.read; err != nil {
		message, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), files.root+string(filepath.Separator), ""), "\n") // the rest quotes the code
		return output, errors.New(document.WithoutValues(message, string(j.Settings.JSON())))
	}
	root, err := document.ParseJSON([]byte(text))
	if err != nil {
		return output, err
	}
	if output.Objects = []*document.Node{root}; root.Kind == document.List {
		output.Objects = root.All()
	}
	if slices.ContainsFunc(output.Objects, func(object *document.Node) bool { return object.Text("kind") == "" }) {
		return output, errors.New("it is neither a Kubernetes object nor a list of them")
	}
	return output, nil
}

// importer looks beside the importing file, and then in the library paths from the last to the first.
type importer struct {
	root     string
	paths    []string
	drafts   document.Drafts
	contents map[string]jsonnet.Contents // the library wants the same one each time
	read     []string
}

func (i *importer) Import(from, name string) (jsonnet.Contents, string, error) {
	for _, dir := range slices.Backward(append(slices.Clip(i.paths), filepath.Dir(from))) {
		file := document.RealPath(filepath.Join(dir, name))
		if filepath.IsAbs(name) {
			file = document.RealPath(name)
		}
		if relative, err := filepath.Rel(i.root, file); err != nil || !filepath.IsLocal(relative) {
			continue
		}
		if contents, ok := i.contents[file]; ok {
			return contents, file, nil
		}
		content, err := i.drafts.Read(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		i.contents[file], i.read = jsonnet.MakeContents(input.Text(content)), append(i.read, file)
		return i.contents[file], file, err
	}
	return jsonnet.Contents{}, "", fmt.Errorf("%s is not in the repository", name)
}
