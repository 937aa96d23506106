package conf

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sccfit/sccfit/imagescan/model"
)

// YAML reads the first document of YAML or JSON. Each scalar becomes a setting
// that is named by the keys above it, joined with dots; lists add nothing to the name.
func YAML(file, text string) Settings {
	var root yaml.Node
	if yaml.Unmarshal([]byte(text), &root) != nil {
		return Settings{{Unparsed: true}}
	}
	var settings Settings
	var walk func(name string, node *yaml.Node)
	walk = func(name string, node *yaml.Node) {
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode {
				walk(name, child)
			} else if i%2 == 1 {
				walk(strings.TrimPrefix(name+"."+node.Content[i-1].Value, "."), child)
			}
		}
		if node.Kind == yaml.ScalarNode {
			// The line itself may be a whole JSON document, with its passwords.
			step := model.Step{File: file, Line: node.Line, Text: name + ": " + node.Value}
			settings = append(settings, Setting{Name: name, Args: []string{node.Value}, Step: step})
		}
	}
	walk("", &root)
	return settings
}

// XML reads each element as a setting whose Block holds its attributes.
func XML(file, text string) Settings {
	var settings Settings
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return settings
		} else if err != nil {
			return append(settings, Setting{Unparsed: true})
		}
		start, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		element := Setting{Name: start.Name.Local}
		for _, attr := range start.Attr {
			step := model.Step{File: file, Line: line, Text: "<" + element.Name + " " + attr.Name.Local + `="` + attr.Value + `">`}
			element.Block = append(element.Block, Setting{Name: attr.Name.Local, Args: []string{attr.Value}, Step: step})
		}
		settings = append(settings, element)
	}
}

// Dotted reads INI, and names each key "section.key", as YAML would.
func Dotted(file, text string) Settings {
	settings := INI(file, text)
	for i, s := range settings {
		settings[i].Name = strings.TrimPrefix(s.Section+"."+s.Name, ".")
	}
	return settings
}
