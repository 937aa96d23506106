package edit

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

var errNotWrittenOut = errors.New("it is not written out in a file that can be edited")

// editScripts changes the scripts that a workload mounts from ConfigMaps, where they are written.
func (p *planner) editScripts(choices ...*Choice) {
	for _, c := range choices {
		for _, script := range c.Remedy.ConfigMaps {
			p.fail(p.editScript(c, script), c)
		}
	}
}

func (p *planner) editScript(c *Choice, edit result.ConfigMapEdit) error {
	var err error
	switch file := edit.Source.File; {
	case file == "":
		err = errNotWrittenOut
	case c.Workload.Kind == result.KindComposeService: // it mounts a file, or a folder of them
		err = p.editScriptIn([]string{file, path.Join(file, edit.Key)}, edit)
	case path.Clean(file) == kustomize.FileIn(path.Dir(file)):
		names, _ := kustomize.References(path.Dir(file))
		err = p.editScriptIn(names, edit)
	default:
		err = p.editConfigMap(c, edit)
	}
	return byHand(edit, err)
}

// byHand adds to the reason why a script cannot be edited, if there is one, the lines to change.
func byHand(edit result.ConfigMapEdit, err error) error {
	if err == nil {
		return nil
	}
	var lines strings.Builder
	for _, change := range edit.Changes {
		fmt.Fprintf(&lines, "; line %d becomes `%s`", change.Line, strings.Join(strings.Fields(change.New), " "))
	}
	return fmt.Errorf("change %s of ConfigMap/%s in %s by hand, since %w%s", edit.Key, edit.Name, edit.Source.File, err, lines.String())
}

// edited is the script with the edit made, which another workload's fix may have done already.
func (p *planner) edited(edit result.ConfigMapEdit, text string) (string, bool) {
	if text != edit.Script && !p.scripts[text] {
		return "", false
	}
	after, ok := edit.Apply(text)
	p.scripts[after] = ok
	return after, ok
}

func (p *planner) editConfigMap(c *Choice, edit result.ConfigMapEdit) error {
	if written, ok := c.Workload.Origin.(*source.Written); ok && written.File.Path == source.Stdin && edit.Source.File == source.Stdin {
		return p.editConfigMapIn(p.open(written.File), edit)
	}
	draft, err := p.read(edit.Source.File)
	if err != nil {
		return err
	}
	return p.editConfigMapIn(draft, edit)
}

func (p *planner) editConfigMapIn(draft *draft, edit result.ConfigMapEdit) error {
	m := openManifest(draft)
	// An overlay or a Template may change the name, so the script itself is the last resort.
	for _, anyName := range []bool{false, true} {
		var after string
		configMap := m.find(func(node *document.Node) (ok bool) {
			if node.Text("kind") == "ConfigMap" && (anyName || node.Text("metadata", "name") == edit.Name) {
				after, ok = p.edited(edit, node.Text("data", edit.Key))
			}
			return ok
		})
		if configMap != nil {
			configMap.Set(document.NewString(after), "data", edit.Key)
			return m.save()
		}
	}
	return errNotWrittenOut
}

// editScriptIn finds the script among the files that a ConfigMap is made from.
func (p *planner) editScriptIn(names []string, edit result.ConfigMapEdit) error {
	for _, name := range names {
		if draft, err := p.read(name); err == nil { // a directory is no script
			if after, ok := p.edited(edit, string(draft.After)); ok {
				return draft.set([]byte(after))
			}
		}
	}
	return errNotWrittenOut
}
