package edit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

// setAll makes changes in a tree of values. Unless explicit, it takes out a value that is there, and writes a null only for one that is not.
func setAll(values *document.Node, changes []valueChange, explicit bool, escape escaper) error {
	for _, change := range changes {
		if change.removes() && !explicit && change.deleteFrom(values) {
			continue
		}
		if err := change.setIn(values, escape); err != nil {
			return err
		}
	}
	return nil
}

// valuesFilesOf returns those of an Application that may be edited: the last first, and then those that it lists and that are not there yet.
func (all *deployed) valuesFilesOf(unit *source.Unit) []string {
	files := slices.Concat(unit.Application.OptionalValues, unit.Release.ValueFiles)
	slices.Reverse(files)
	return slices.DeleteFunc(files, func(file string) bool {
		return sameFile(file, path.Join(unit.Release.Chart, "values.yaml")) || !all.tree.holds(file)
	})
}

func (all *deployed) setInFile(unit *source.Unit, name string, changes []valueChange, explicit bool) error {
	file, err := all.read(name)
	if err != nil {
		return err
	}
	if !all.mayEdit(unit, name) {
		return errOthersRead(name)
	}
	file.holdsValues = true
	return cmp.Or(editValues(file, func(root *document.Node) { err = setAll(root, changes, explicit, escaperFor(nil)) }), err)
}

// addFileForEach has an ApplicationSet look for a values file for each of its Applications, and writes that of one.
func (all *deployed) addFileForEach(unit *source.Unit, at place, changes []valueChange, explicit bool) error {
	d := unit.Deployer
	if applicationSetOf(d) == nil || !all.hasOwnChart(unit) {
		return errNotWrittenOut
	}
	fileFor := func(application string) string { return "values-openshift-" + application + ".yaml" }
	err := at(func(template *document.Node, _ escaper) error {
		settings := sourceOf(template, unit.Application)
		if err := appendAt(settings, document.NewString(fileFor(template.Text("metadata", "name"))), "helm", "valueFiles"); err != nil {
			return err
		}
		if settings.Text("helm", "ignoreMissingValueFiles") != "true" {
			settings.Set(&document.Node{Kind: document.Bool, Value: "true"}, "helm", "ignoreMissingValueFiles")
			all.noteOn(d.File, "%s now passes over a values file that is missing, since not each of its Applications has one for OpenShift", d.Parent.Deployer)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return all.setInFile(unit, path.Join(unit.Release.Chart, fileFor(d.Name)), changes, explicit)
}

// argoValues is a way to set values in an Application's source.
type argoValues func(settings *document.Node, changes []valueChange, explicit bool, escape escaper) error

// apply first takes out the parameters for the values, since those would outrank them.
func (set argoValues) apply(settings *document.Node, changes []valueChange, explicit bool, escape escaper) error {
	var left []valueChange
	for _, change := range changes {
		parameters := settings.Get("helm", "parameters").Clone()
		parameter := parameters.Named(change.name())
		if parameter != nil {
			parameters.Delete(parameter)
			setOrDelete(settings.Get("helm"), "parameters", parameters)
		}
		if parameter == nil || explicit || !change.removes() {
			left = append(left, change)
		}
	}
	if len(left) == 0 {
		return nil
	}
	return set(settings, left, explicit, escape)
}

func setInline(settings *document.Node, changes []valueChange, explicit bool, escape escaper) error {
	if object := settings.Get("helm", "valuesObject").Clone(); !object.IsEmpty() {
		// A null in valuesObject is lost on the way to Helm. One in a parameter is not.
		var nulls []valueChange
		for _, change := range changes {
			if !change.removes() {
				if err := change.setIn(object, escape); err != nil {
					return err
				}
			} else if !change.deleteFrom(object) || explicit {
				nulls = append(nulls, change)
			}
		}
		setOrDelete(settings.Get("helm"), "valuesObject", object)
		return setParameters(settings, nulls, explicit, escape)
	}
	text := document.Document{Text: settings.Text("helm", "values"), Line: 1}
	values, err := text.Parse()
	if values = cmp.Or(values, document.NewMapping()); err != nil {
		return errNotWrittenOut // it is a template
	}
	if err := setAll(values, changes, explicit, escape); err != nil {
		return err
	}
	if values.IsEmpty() {
		setOrDelete(settings.Get("helm"), "values", nil)
		return nil
	}
	edited, err := inplace.Rewrite(text, values)
	settings.Set(document.NewString(strings.Trim(edited, "\n")+"\n"), "helm", "values")
	return err
}

func setParameters(settings *document.Node, changes []valueChange, _ bool, escape escaper) error {
	for _, change := range changes {
		if !change.value.IsScalar() || change.copies() {
			return fmt.Errorf("%s cannot be a parameter: %w", change.name(), errNotWrittenOut)
		}
		text := string(change.value.JSON())
		parameter := document.NewMapping().Set(document.NewString(change.name()), "name")
		if change.value.Kind == document.String {
			text = strings.ReplaceAll(change.value.Value, "$", "$$")
			parameter.Set(&document.Node{Kind: document.Bool, Value: "true"}, "forceString")
		}
		if err := appendAt(settings, escape(parameter.Set(document.NewString(text), "value")), "helm", "parameters"); err != nil {
			return err
		}
	}
	return nil
}
