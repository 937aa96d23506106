package helm

import (
	"maps"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/workload"
)

// SwitchedOff is a part of a chart that holds a workload, and that the values keep from being rendered.
type SwitchedOff struct {
	What  string   // "Deployment in templates/exporter.yaml", or "subchart redis"
	Needs []string // the settings that it waits for, as for --set, where the chart shows them plainly
}

func (s SwitchedOff) String() string {
	if len(s.Needs) == 0 {
		return s.What
	}
	return s.What + " (" + strings.Join(s.Needs, ",") + ")"
}

var kindLine = lazy.Regexp(`(?m)^(?:\{[^{\n]*\s)?kind:[ \t]*["']?(\w*)`)

// kindsIn returns the kinds of workload that a piece of a template spells out. One that an action names is "workload".
func kindsIn(text, whole []byte) (kinds []string) {
	for _, match := range kindLine.FindAllSubmatch(text, -1) {
		if kind := string(match[1]); workload.KindNamed(kind).Name != "" {
			kinds = append(kinds, kind)
		} else if kind == "" && strings.Contains(string(whole), " containers:") {
			kinds = append(kinds, "workload")
		}
	}
	return kinds
}

// workloadsOff returns the workloads in the templates that are not among the objects.
func workloadsOff(ready prepared, objects []Object) (off []SwitchedOff) {
	made := map[string][]string{}
	for _, object := range objects {
		made[object.Name] = append(made[object.Name], object.Node.Text("kind"))
	}
	eachTemplate(ready.chart, func(owner *chart.Chart, name string, template *common.File) {
		if isPartial(name) || path.Base(name) == "NOTES.txt" || kindsIn(template.Data, template.Data) == nil {
			return
		}
		tree := &parse.Tree{Mode: parse.SkipFuncCheck}
		if _, err := tree.Parse(string(template.Data), "", "", map[string]*parse.Tree{}); err != nil {
			return // rendering has reported it
		}
		_, relative, _ := strings.Cut(name, "/")
		guards{ready.values(), keysOf(owner)}.eachText(tree.Root, nil, func(text []byte, needs []string) {
			for _, kind := range kindsIn(text, template.Data) {
				isMade := slices.Contains(made[name], kind) || kind == "workload" && len(made[name]) > 0
				if !isMade || len(needs) > 0 {
					off = append(off, SwitchedOff{kind + " in " + relative, needs})
				}
			}
		})
	})
	return off
}

// guards reads the conditions in the templates of the subchart whose values are at keys.
type guards struct {
	values common.Values
	keys   []string
}

// eachText visits the text of a template, with the settings that the conditions round it ask for and do not have.
func (g guards) eachText(list *parse.ListNode, needs []string, visit func(text []byte, needs []string)) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			visit(node.Text, needs)
		case *parse.IfNode:
			g.eachText(node.List, slices.Concat(needs, g.unmet(node.Pipe, true)), visit)
			g.eachText(node.ElseList, slices.Concat(needs, g.unmet(node.Pipe, false)), visit)
		case *parse.WithNode:
			g.eachText(node.List, needs, visit)
		case *parse.RangeNode:
			g.eachText(node.List, needs, visit)
		}
	}
}

// unmet returns the settings without which a condition cannot come out as wanted.
func (g guards) unmet(condition parse.Node, wanted bool) (needs []string) {
	pipe, isPipe := condition.(*parse.PipeNode)
	if !isPipe {
		if key, value := g.value(condition); value == !wanted {
			return []string{key + map[bool]string{true: "=true", false: "=false"}[wanted]}
		}
		return nil
	}
	if len(pipe.Cmds) != 1 {
		return nil
	}
	first, rest := pipe.Cmds[0].Args[0], pipe.Cmds[0].Args[1:]
	switch function := first.String(); {
	case len(rest) == 0:
		return g.unmet(first, wanted)
	case function == "not":
		return g.unmet(rest[0], !wanted)
	case function == "and" && wanted, function == "or" && !wanted:
		for _, operand := range rest {
			needs = append(needs, g.unmet(operand, wanted)...)
		}
	case len(rest) == 2 && (function == "eq" && wanted || function == "ne" && !wanted):
		key, value := g.value(rest[0])
		if literal, ok := rest[1].(*parse.StringNode); ok && value != nil && value != literal.Text {
			needs = []string{key + "=" + literal.Text}
		}
	}
	return needs
}

var plainValue = lazy.Regexp(`^\$?\.Values\.([\w.]+)$`)

// value returns the key that an operand names, and its value if that is set and is no table.
func (g guards) value(operand parse.Node) (key string, value any) {
	match := plainValue.FindStringSubmatch(operand.String())
	if match == nil {
		return "", nil
	}
	key = strings.Join(append(slices.Clip(g.keys), match[1]), ".")
	value, _ = g.values.PathValue(key)
	return key, value
}

// subcharts returns each dependency that may hold a workload, by the keys of its values, as it would be named if it were off.
func subcharts(parent *chart.Chart, above string) map[string]SwitchedOff {
	all := map[string]SwitchedOff{}
	for _, declared := range parent.Metadata.Dependencies {
		key, sub := above+declared.Name, subchart(parent, declared.Name)
		if declared.Alias != "" {
			key = above + declared.Alias
		}
		holdsWorkload := sub == nil
		if sub != nil {
			eachTemplate(sub, func(_ *chart.Chart, _ string, t *common.File) {
				holdsWorkload = holdsWorkload || kindsIn(t.Data, t.Data) != nil
			})
			maps.Copy(all, subcharts(sub, key+"."))
		}
		off := SwitchedOff{What: "subchart " + key}
		if condition, _, _ := strings.Cut(declared.Condition, ","); condition != "" {
			off.Needs = []string{above + strings.TrimSpace(condition) + "=true"}
		} else if len(declared.Tags) > 0 {
			off.Needs = []string{"tags." + declared.Tags[0] + "=true"}
		}
		if holdsWorkload {
			all[key] = off
		}
	}
	return all
}

// subchartsOff returns those of a chart's subcharts that Helm has dropped from it, but not the ones inside those.
func subchartsOff(before map[string]SwitchedOff, after *chart.Chart) (off []SwitchedOff) {
	for key, dropped := range before {
		keys, parent := strings.Split(key, "."), after
		for _, name := range keys[:len(keys)-1] {
			if parent != nil {
				parent = subchart(parent, name)
			}
		}
		if parent != nil && !slices.ContainsFunc(parent.Metadata.Dependencies, func(d *chart.Dependency) bool { return d.Name == keys[len(keys)-1] }) {
			off = append(off, dropped)
		}
	}
	slices.SortFunc(off, func(a, b SwitchedOff) int { return strings.Compare(a.What, b.What) })
	return off
}
