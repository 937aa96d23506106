package profile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/spelling"
)

// Error is a mistake in a file of profiles.
type Error struct {
	Origin
	Message string
}

func (e *Error) Error() string { return e.String() + ": " + e.Message }

func (o Origin) String() string { return fmt.Sprintf("%s:%d", o.File, o.Line) }

func (o Origin) errorf(format string, args ...any) error {
	return &Error{o, fmt.Sprintf(format, args...)}
}

// Load reads files of profiles, and the .yaml and .yml files of directories, in order.
func Load(paths ...string) ([]Profile, error) {
	var all []Profile
	for _, name := range paths {
		files := []string{name}
		if entries, err := os.ReadDir(name); err == nil {
			files = nil
			for _, entry := range entries {
				if ext := filepath.Ext(entry.Name()); (ext == ".yaml" || ext == ".yml") && !strings.HasPrefix(entry.Name(), ".") {
					files = append(files, filepath.Join(name, entry.Name()))
				}
			}
		}
		if len(files) == 0 {
			return nil, fmt.Errorf("%s holds no .yaml or .yml file", name)
		}
		for _, file := range files {
			text, err := input.ReadText(file)
			if err != nil {
				return nil, err
			}
			profiles, err := Parse(filepath.ToSlash(file), text)
			if err != nil {
				return nil, err
			}
			all = append(all, profiles...)
		}
	}
	return all, nil
}

var syntaxError = lazy.Regexp(`^yaml: line (\d+): (.*)`)

// Parse reads the text of one file, which may have several documents. Its error is an *Error.
func Parse(name, text string) (profiles []Profile, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var root yaml.Node
		switch err := decoder.Decode(&root); {
		case errors.Is(err, io.EOF) && len(profiles) == 0:
			return nil, Origin{name, 1}.errorf("there is no profile; a file has version: %d, and a list named profiles", Version)
		case errors.Is(err, io.EOF):
			return profiles, nil
		case err != nil:
			if parts := syntaxError.FindStringSubmatch(err.Error()); parts != nil {
				line, _ := strconv.Atoi(parts[1])
				return nil, Origin{name, line}.errorf("this is not YAML: %s", parts[2])
			}
			return nil, Origin{name, 1}.errorf("this is not YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
		case root.Content[0].Tag == "!!null":
			continue
		}
		more, err := parseDocument(name, root.Content[0])
		if err != nil {
			return nil, err
		}
		profiles = append(profiles, more...)
	}
}

func parseDocument(name string, root *yaml.Node) ([]Profile, error) {
	// A later version may have other fields, which are no mistake.
	var head struct{ Version yaml.Node }
	if root.Decode(&head) == nil && head.Version.Value != strconv.Itoa(Version) {
		return nil, Origin{name, cmp.Or(head.Version.Line, root.Line)}.errorf("this sccfit reads profiles that say version: %d", Version)
	}
	var file File
	d := decoder{file: name}
	if err := d.decode("the file", root, reflect.ValueOf(&file).Elem()); err != nil {
		return nil, err
	}
	for i := range file.Profiles {
		if err := file.Profiles[i].validate(); err != nil {
			return nil, err
		}
	}
	return file.Profiles, nil
}

// maxNodes bounds a document, in which aliases may repeat a part many times.
const maxNodes = 100_000

// decoder fills in a File. Unlike the YAML library it gives each mistake its
// line in the format's own words, and quotes no value.
type decoder struct {
	file  string
	nodes int
}

func (d *decoder) decode(what string, node *yaml.Node, into reflect.Value) error {
	at := Origin{d.file, node.Line}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch d.nodes++; {
	case d.nodes > maxNodes:
		return at.errorf("the file has more than %d values", maxNodes)
	case node.Tag == "!!null":
		return at.errorf("%s has no value", what)
	case into.Kind() == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.decode(what, node, into.Elem())
	case into.Kind() == reflect.Struct:
		return d.mapping(what, node, into)
	case into.Kind() != reflect.Slice:
		if node.Decode(into.Addr().Interface()) != nil {
			return at.errorf("%s must be %s", what, cmp.Or(map[reflect.Kind]string{reflect.Int: "a number", reflect.Bool: "true or false"}[into.Kind()], "text"))
		}
		return nil
	}
	items := node.Content
	if node.Kind == yaml.ScalarNode && into.Type() == reflect.TypeFor[List]() {
		items = []*yaml.Node{node}
	} else if node.Kind != yaml.SequenceNode {
		return at.errorf("%s must be a list", what)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.decode("an item of "+what, item, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) mapping(what string, node *yaml.Node, into reflect.Value) error {
	fields := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(into.Type()) {
		switch key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key {
		case "": // its own fields follow
		case "-":
			into.FieldByIndex(field.Index).Set(reflect.ValueOf(Origin{d.file, node.Line}))
		default:
			fields[key] = into.FieldByIndex(field.Index)
		}
	}
	keys := slices.Sorted(maps.Keys(fields))
	if node.Kind != yaml.MappingNode {
		return Origin{d.file, node.Line}.errorf("%s must be a mapping, with keys among %s", what, strings.Join(keys, ", "))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key, at := pair[0].Value, Origin{d.file, pair[0].Line}
		field, unused := fields[key]
		switch near := spelling.Closest(key, keys); {
		case unused:
			delete(fields, key)
			if err := d.decode(key, pair[1], field); err != nil {
				return err
			}
		case slices.Contains(keys, key):
			return at.errorf("%s is given twice", key)
		case near != "":
			return at.errorf("%s has no key %q; did you mean %s?", what, key, near)
		default:
			return at.errorf("%s has no key %q; its keys are %s", what, key, strings.Join(keys, ", "))
		}
	}
	return nil
}
