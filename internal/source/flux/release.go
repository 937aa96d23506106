package flux

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/sccfit/sccfit/internal/source/document"
)

// ReleaseName returns the name of the Helm release that a HelmRelease makes.
func ReleaseName(spec *document.Node, name string) string {
	const longest, kept, hashed = 53, 40, 6
	if target := spec.Text("targetNamespace"); target != "" {
		name = target + "-" + name
	}
	if name = cmp.Or(spec.Text("releaseName"), name); len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name[:kept], sum[:hashed])
}

// Values are what a HelmRelease lays over its chart's own. A single value that the files do not give is a placeholder in them.
type Values struct {
	Node *document.Node
	// Unseen names each whole set of values that the files do not give.
	Unseen []string
}

// ValuesOf merges the values of a HelmRelease in a namespace, step for step as Flux does.
func (c Cluster) ValuesOf(spec *document.Node, namespace string) (values Values, err error) {
	merged, inline := map[string]any{}, asValues(spec.Get("values"))
	for _, entry := range spec.All("valuesFrom") {
		from, key := Reference{entry.Text("kind"), namespace, entry.Text("name")}, cmp.Or(entry.Text("valuesKey"), "values.yaml")
		object := c(from)
		text, known := dataOf(object)[key]
		switch {
		case known:
		case object == nil && mayExistUnseen(entry):
			text = encryptedMark
		case entry.Text("optional") == "true":
			continue
		default:
			return values, fmt.Errorf("%s has no key %s", from, key)
		}
		if entry.Text("targetPath") != "" {
			merged = loader.MergeMaps(merged, inline)
			if err := setValue(merged, entry, text, fmt.Sprintf("<%s in %s>", key, from)); err != nil {
				return values, fmt.Errorf("%s in %s cannot be set at %s", key, from, entry.Text("targetPath"))
			}
			continue
		}
		more, err := parseValues(text, from)
		if errors.Is(err, errEncrypted) {
			values.Unseen = append(values.Unseen, from.String())
		} else if err != nil {
			return values, fmt.Errorf("%s in %s is not a YAML mapping", key, from)
		}
		merged = loader.MergeMaps(merged, asValues(more))
	}
	data, err := json.Marshal(loader.MergeMaps(merged, inline))
	if err == nil {
		values.Node, err = document.ParseJSON(data)
	}
	return values, err
}

// asValues gives a mapping the form that Helm's functions take.
func asValues(node *document.Node) (values map[string]any) {
	_ = json.Unmarshal(node.JSON(), &values) // anything else sets nothing
	return values
}

var errEncrypted = errors.New("the values are encrypted as a whole")

// parseValues takes a file that SOPS encrypted value by value too.
func parseValues(text string, from Reference) (*document.Node, error) {
	root, err := document.Parse(text)
	switch {
	case isEncrypted(text), root.Get("sops") != nil && len(root.Children) == 2 && isEncrypted(root.Text("data")):
		return nil, errEncrypted
	case err != nil, root.IsEmpty():
		return nil, err
	case root.Kind != document.Mapping:
		return nil, errors.New("it is no mapping")
	}
	root.Delete(root.Get("sops"))
	root.Walk(func(node *document.Node) {
		if isEncrypted(node.Value) {
			node.Value = fmt.Sprintf("<%s in %s>", cmp.Or(node.Key, "an item"), from)
		}
	})
	return root, nil
}

var literalEscapes = strings.NewReplacer(`\`, `\\`, ",", `\,`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// setValue carries out an entry of valuesFrom that has a targetPath.
func setValue(values map[string]any, entry *document.Node, text, placeholder string) error {
	target := entry.Text("targetPath") + "="
	isQuoted := func(quote string) bool { return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) }
	switch {
	case isEncrypted(text):
		return strvals.ParseIntoString(target+placeholder, values)
	case entry.Text("literal") == "true":
		return strvals.ParseIntoString(target+literalEscapes.Replace(text), values)
	case isQuoted(`'`), isQuoted(`"`):
		return strvals.ParseIntoString(target+strings.Trim(text, `'"`), values)
	}
	return strvals.ParseInto(target+text, values)
}
