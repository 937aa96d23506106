package edit

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
)

// valueChange is a value that a release should have. A null removes it.
type valueChange struct {
	keys       []string
	old, value *document.Node // old is nil if the deployer's own values lack it
}

func (c valueChange) removes() bool { return c.value.Kind == document.Null }

func (c valueChange) name() string {
	var keys []string
	for _, key := range c.keys {
		keys = append(keys, strings.ReplaceAll(key, ".", `\.`))
	}
	return strings.Join(keys, ".")
}

func describe(changes []valueChange) string {
	var settings []string
	for _, change := range changes {
		if settings = append(settings, change.name()); change.value.IsScalar() && !change.copies() {
			settings[len(settings)-1] += "=" + string(change.value.JSON())
		}
	}
	return strings.Join(settings, ", ")
}

// copies reports whether the new value holds a part of the old one, as a list or a script does.
func (c valueChange) copies() bool {
	return !c.removes() && !c.old.IsEmpty() && (slices.ContainsFunc(c.old.All(), func(item *document.Node) bool { return !item.IsScalar() }) ||
		c.old.Kind == document.List && !strings.Contains(strings.ToLower(c.name()), "securitycontext") || strings.ContainsAny(c.old.Value, " \n"))
}

// setIn refuses to copy a value from elsewhere, or to put what a variable or a parameter stands for in its place.
func (c valueChange) setIn(values *document.Node, escape escaper) error {
	if c.copies() && !values.Get(c.keys...).Equal(c.old) {
		return fmt.Errorf("%s is not written out there, and fix copies no value", c.name())
	}
	values.Set(escape(c.value), c.keys...)
	return nil
}

// deleteFrom takes the value out, with each mapping that it leaves empty, and reports whether it was there.
func (c valueChange) deleteFrom(values *document.Node) bool {
	if values.Get(c.keys...) == nil {
		return false
	}
	for end := len(c.keys); end > 0 && (end == len(c.keys) || values.Get(c.keys[:end]...).IsEmpty()); end-- {
		values.Get(c.keys[:end-1]...).Delete(values.Get(c.keys[:end]...))
	}
	return true
}

// foundValues is what values alone can do for a release.
type foundValues struct {
	changes   []valueChange
	tolerated map[string]bool
	left      error // what they cannot
}

// findValues searches a release's values as for any chart, but in a file that exists only for the search, and with the chart closed to edits.
func (all *deployed) findValues(unit *source.Unit) (found foundValues, err error) {
	again, err := source.NewRerendering(all.changed()).Of(unit)
	if err != nil {
		return found, err
	}
	settings := *again.Unit.Release
	before, err := document.Parse(settings.Values)
	if err != nil {
		return found, errors.New("its values are not YAML")
	}
	before = withParameters(cmp.Or(before, document.NewMapping()), &settings)
	name := filepath.Join(os.TempDir(), "sccfit-search", "values.yaml")
	settings.Values, settings.ValueFiles = "", append(slices.Clip(settings.ValueFiles), name)

	scratch := &planner{opts: Options{InPlace: true}, tree: &Tree{Inventory: source.New(), Named: []string{name}}, drafts: map[string]*draft{}, failed: map[*Choice]error{}}
	for key, d := range all.drafts {
		scratch.drafts[key] = &draft{d.FileChange, scratch}
	}
	file := scratch.open(&source.File{Path: name})
	file.After = before.JSON()
	r := (&chart{planner: scratch, templates: map[*draft]template{}}).newRelease(unit, settings)
	r.choices, r.valuesFile, r.releases = all.choices[unit], name, []*release{r}
	if err := r.render(); err != nil {
		return found, err
	}
	if r.wanted, err = all.withChoices(r.now, unit); err != nil {
		return foundValues{left: err}, nil //nolint:nilerr // a post-renderer may make what the choices change
	}
	r.searchWith(r.tryValues, r.trySubchartNulls)
	for _, c := range r.choices {
		if r.obstacle = errors.New("no value that was tried changes that alone, and its chart is not among the targets"); found.left == nil {
			found.left = r.checkMended(c)
		}
	}
	after, err := document.Parse(string(file.After))
	found.changes, found.tolerated = changesBetween(nil, before, after), r.tolerated
	return found, err
}

var plainSetting = lazy.Regexp(`^([\w-]+(?:\.[\w-]+)*)=([\w./:-]*)$`)

// withParameters moves a release's plain settings into its values, which they would otherwise outrank in a search.
func withParameters(values *document.Node, settings *helm.Release) *document.Node {
	move := func(list []string, typed bool) []string {
		return slices.DeleteFunc(slices.Clone(list), func(setting string) bool {
			parts := plainSetting.FindStringSubmatch(setting)
			if parts == nil {
				return false
			}
			value, err := document.ParseJSON([]byte(parts[2]))
			if err != nil || value == nil || !typed || strings.Contains(parts[2], ".") {
				value = document.NewString(parts[2])
			}
			values.Set(value, strings.Split(parts[1], ".")...)
			return true
		})
	}
	settings.Set, settings.SetString = move(settings.Set, true), move(settings.SetString, false)
	return values
}

func changesBetween(above []string, before, after *document.Node) (changes []valueChange) {
	for _, value := range after.All() {
		switch keys, old := append(slices.Clip(above), value.Key), before.Get(value.Key); {
		case value.Equal(old):
		case value.Kind == document.Mapping && !value.IsEmpty():
			changes = append(changes, changesBetween(keys, old, value)...)
		default:
			changes = append(changes, valueChange{keys, old, value})
		}
	}
	return changes
}
