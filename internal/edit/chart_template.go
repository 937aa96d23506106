package edit

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/gotemplate"
	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
)

// template is the text of a chart's template, with line feeds, as it was and as OpenShift should get it.
type template struct{ original, edited string }

func (r *release) objectOf(name objectName) helm.Object {
	for _, object := range r.output.Objects {
		if nameOf(object.Node) == name {
			return object
		}
	}
	return helm.Object{}
}

// tryTemplates edits the template that renders a field, or a partial of the same chart.
func (r *release) tryTemplates(f flaw) {
	object := r.objectOf(f.object)
	if object.Template == "" {
		r.obstacle = cmp.Or(r.obstacle, errors.New("no value changes that alone, and its template is in a package; unpack that to have it edited"))
		return
	}
	if holdsSecret(f.want) && f.have == nil {
		r.obstacle = errCopiesSecret
		return
	}
	if r.tryIncludedFiles(f, object) {
		return
	}
	tried := 0
	for _, name := range append([]string{object.File}, partialsBeside(object.File)...) {
		file, err := r.read(name)
		if err != nil {
			continue
		}
		t := cmp.Or(r.templates[file], templateOf(file))
		for _, t.edited = range gotemplate.Edits(t.edited, stepsTo(f, r.now[f.object], r.wanted[f.object]), r.lineOf(f)) {
			if tried++; tried > maxGuesses {
				return
			}
			if f.want != nil {
				t.edited = r.withExpressions(f.object, t.original, t.edited)
			}
			if r.improves(file, func() error { return r.setTemplate(file, t) }, followsFrom(f), func() error { return r.checkVariants(f) }) {
				r.templates[file], r.itemInTemplate = t, r.itemInTemplate || f.addsItem()
				return
			}
		}
	}
}

var includedFile = lazy.Regexp(`\.Files\.Get +"([^"]+)"`)

// tryIncludedFiles edits a script that a template includes as it is. Such a file can hold no test for OpenShift.
func (r *release) tryIncludedFiles(f flaw, object helm.Object) bool {
	if r.shared || f.have == nil || f.want == nil {
		return false
	}
	return slices.ContainsFunc(includedFile.FindAllStringSubmatch(object.Template, -1), func(match []string) bool {
		file, err := r.read(path.Join(r.Chart, match[1]))
		return err == nil && string(file.After) == f.have.Value && r.improves(file, func() error { return file.set([]byte(f.want.Value)) }, followsFrom(f))
	})
}

func templateOf(file *draft) template {
	text := strings.ReplaceAll(input.Text(file.Before), "\r\n", "\n")
	text = strings.TrimSuffix(text, "\n") + "\n"
	return template{text, text}
}

// partialsBeside returns the files of named templates in the chart of a template.
func partialsBeside(template string) (partials []string) {
	dir := path.Dir(template)
	for path.Base(dir) != "templates" && dir != path.Dir(dir) {
		dir = path.Dir(dir)
	}
	if path.Base(dir) != "templates" {
		return nil // it is in crds/
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error { // Helm has read them all
		if err == nil && strings.HasPrefix(entry.Name(), "_") && !entry.IsDir() {
			partials = append(partials, name)
		}
		return err
	})
	return partials
}

func stepsTo(f flaw, have, want *document.Node) (steps []gotemplate.Step) {
	for _, segment := range f.path {
		have, want = have.Get(segment.Key), want.Get(segment.Key)
		if steps = append(steps, gotemplate.Step{Key: segment.Key, Have: have, Want: want}); segment.Name != "" {
			have, want = itemOf(have, segment.Key, segment.Name), itemOf(want, segment.Key, segment.Name)
			steps = append(steps, gotemplate.Step{Key: segment.Key, Name: segment.Name, NameKey: mergeKeys[segment.Key], Have: have, Want: want})
		}
	}
	if f.want == nil {
		steps[len(steps)-1].Want = nil
	}
	return steps
}

// lineOf returns the line of its template that a flaw is thought to come from.
func (r *release) lineOf(f flaw) int {
	i := slices.IndexFunc(r.choices, func(c *Choice) bool { return c.objectName() == f.object })
	if i < 0 {
		return 0
	}
	w := r.choices[i].Workload
	return w.Origin.Locate(f.path[min(len(w.TemplateKeys()), len(f.path)):]).Line
}

// scopeReference finds how a partial reaches the chart's scope: .Values, or .context.Values.
var scopeReference = lazy.Regexp(`[\s(]\$?((?:\.\w+)*?)\.(?:Values|Release|Chart)\b`)

func (r *release) setTemplate(file *draft, t template) error {
	text, stored := t.edited, input.Text(file.Before)
	if r.shared {
		scope := "$"
		if same := commonPrefixLength(t.original, t.edited); strings.HasPrefix(path.Base(file.Path), "_") {
			if match := scopeReference.FindStringSubmatch(t.original[max(0, strings.LastIndex(t.original[:same], "define ")):]); match != nil {
				scope += match[1]
			}
		}
		text = gotemplate.Conditional(t.original, t.edited, scope+onOpenShift)
	}
	if !strings.HasSuffix(stored, "\n") {
		text = strings.TrimSuffix(text, "\n")
	}
	return file.set(input.Encode(strings.ReplaceAll(text, "\n", inplace.Newline(stored)), file.Before))
}

func commonPrefixLength(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
