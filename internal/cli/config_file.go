package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/spelling"
)

// configVersion is the newest version of the file. Every older one stays readable.
const configVersion = "1"

// configFile is a .sccfit.yaml. It is read from the syntax tree, where 4.20 is not yet the number 4.2.
type configFile struct {
	name     string
	settings []setting
	waivers  []result.Waiver
}

// setting is a flag's name with its values, as the command line would give them.
type setting struct {
	name   string
	line   int
	values []string
}

func (c *configFile) errorAt(line int, format string, arguments ...any) error {
	return fmt.Errorf("%s:%d: %s", c.name, line, fmt.Sprintf(format, arguments...))
}

func readConfig(name string, flags map[string]*pflag.Flag) (*configFile, error) {
	c := &configFile{name: name}
	root, err := c.parse()
	if err != nil {
		return nil, err
	}
	if err := c.checkVersion(root); err != nil {
		return nil, err
	}
	known := append(slices.Sorted(maps.Keys(flags)), "version", "waivers")
	return c, c.eachKey(root, known, func(key, value *yaml.Node) error {
		switch key.Value {
		case "version":
			return nil
		case "waivers":
			return c.addWaivers(value)
		}
		return c.addSetting(flags[key.Value], key.Line, value)
	})
}

func (c *configFile) parse() (*yaml.Node, error) {
	content, err := input.ReadText(c.name)
	if err != nil {
		return nil, fmt.Errorf("reading the config file: %w", err)
	}
	var first, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(content))
	if err := decoder.Decode(&first); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", c.name, document.SyntaxError(err, content, 1))
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) {
		return nil, c.errorAt(max(second.Line, 1), "the file must hold just one YAML document")
	}
	if len(first.Content) == 0 {
		return &yaml.Node{Line: 1}, nil
	}
	return first.Content[0], nil
}

// checkVersion comes before all else, since a newer file may well have keys that are unknown here.
func (c *configFile) checkVersion(root *yaml.Node) error {
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		switch key, value := root.Content[i], root.Content[i+1]; {
		case key.Value != "version":
		case value.Value == configVersion:
			return nil
		default:
			return c.errorAt(key.Line, "version %q is not known; this sccfit reads version %s, and a later one may need an upgrade", value.Value, configVersion)
		}
	}
	return c.errorAt(1, "the file must say `version: %s`", configVersion)
}

// eachKey visits the members of a mapping, and gathers every mistake in it. Any key will do if none are known.
func (c *configFile) eachKey(mapping *yaml.Node, known []string, visit func(key, value *yaml.Node) error) error {
	if mapping.Kind != yaml.MappingNode {
		return c.errorAt(mapping.Line, "expected a mapping with the keys %s", strings.Join(known, ", "))
	}
	var mistakes []error
	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], unalias(pair[1])
		switch {
		case lines[key.Value] != 0:
			mistakes = append(mistakes, c.errorAt(key.Line, "%s is set twice, first on line %d", key.Value, lines[key.Value]))
		case known == nil || slices.Contains(known, key.Value):
			mistakes = append(mistakes, visit(key, value))
		default:
			mistakes = append(mistakes, c.unknown(key.Line, "key", key.Value, known))
		}
		lines[key.Value] = key.Line
	}
	return errors.Join(mistakes...)
}

func (c *configFile) unknown(line int, what, word string, known []string) error {
	if meant := spelling.Closest(word, known); meant != "" {
		return c.errorAt(line, "unknown %s %q; did you mean %s?", what, word, meant)
	}
	return c.errorAt(line, "unknown %s %q", what, word)
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (c *configFile) addSetting(flag *pflag.Flag, line int, node *yaml.Node) error {
	var values []string
	var err error
	if node.Kind == yaml.MappingNode && takesPairs(flag) {
		err = c.eachKey(node, nil, func(key, value *yaml.Node) error {
			text, err := c.scalar(flag.Name+": "+key.Value, value)
			values = append(values, key.Value+"="+text)
			return err
		})
	} else {
		values, err = c.scalars(flag.Name, node)
	}
	if err != nil {
		return err
	}
	if why := refusal(flag, values); why != "" {
		return c.errorAt(line, "%s cannot be set in a file, because %s; give --%[1]s on the command line", flag.Name, why)
	}
	c.settings = append(c.settings, setting{name: flag.Name, line: line, values: values})
	return nil
}

// scalars reads one value, or a list of them.
func (c *configFile) scalars(name string, node *yaml.Node) ([]string, error) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	values := make([]string, len(items))
	for i, item := range items {
		var err error
		if values[i], err = c.scalar(name, unalias(item)); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (c *configFile) scalar(name string, node *yaml.Node) (string, error) {
	if node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		return "", c.errorAt(node.Line, "%s needs a plain value, as it would have on the command line", name)
	}
	return node.Value, nil
}
