package cli

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/result"
)

func (c *configFile) addWaivers(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode {
		return c.errorAt(list.Line, "waivers must be a list")
	}
	var mistakes []error
	for _, item := range list.Content {
		waiver, err := c.waiver(unalias(item))
		c.waivers, mistakes = append(c.waivers, waiver), append(mistakes, err)
	}
	return errors.Join(mistakes...)
}

func (c *configFile) waiver(node *yaml.Node) (result.Waiver, error) {
	w := result.Waiver{Source: result.Source{File: filepath.ToSlash(c.name), Line: node.Line}}
	texts := map[string]*string{
		"workload": &w.Workload, "image": &w.Image, "grant": &w.Grant, "file": &w.File, "namespace": &w.Namespace,
		"privilege": (*string)(&w.Privilege), "reason": &w.Reason, "approver": &w.Approver, "ticket": &w.Ticket, "expires": &w.Expires,
	}
	err := c.eachKey(node, append(slices.Sorted(maps.Keys(texts)), "rules"), func(key, value *yaml.Node) (err error) {
		if key.Value == "rules" {
			w.Rules, err = c.ruleIDs(value)
		} else {
			*texts[key.Value], err = c.scalar(key.Value, value)
		}
		return err
	})
	if err != nil {
		return w, err
	}
	w.File, w.Reason = c.path(w.File), strings.TrimSpace(w.Reason)
	if flaw := flawOf(&w); flaw != "" {
		return w, c.errorAt(node.Line, "this waiver %s", flaw)
	}
	return w, nil
}

func (c *configFile) ruleIDs(node *yaml.Node) ([]string, error) {
	var known []string
	for _, rule := range rules.All() {
		known = append(known, rule.ID)
	}
	known = append(known, result.CheckUnrendered, result.CheckOperatorPods, result.CheckUnknownGrant, result.CheckDefinedTwice, result.CheckNoTagChosen, result.CheckVerdict)
	ids, err := c.scalars("rules", node)
	for _, id := range ids {
		if id == result.CheckPrivilege || id == result.CheckGrant {
			return nil, c.errorAt(node.Line, "%s is waived by a level, as in `privilege: host`", id)
		} else if !slices.Contains(known, id) {
			return nil, c.unknown(node.Line, "rule", id, known)
		}
	}
	return ids, err
}

// flawOf completes "this waiver ...", or returns "". A waiver must say exactly
// what it allows, so that it cannot come to cover more than was agreed.
func flawOf(w *result.Waiver) string {
	_, badDate := time.Parse(time.DateOnly, w.Expires)
	allows := len(w.Rules) > 0 || w.Privilege != ""
	isObject := func(pattern string) bool {
		kind, name, _ := strings.Cut(pattern, "/")
		return pattern == "" || kind != "" && name != ""
	}
	switch {
	case w.Workload+w.Image+w.Grant+w.File == "":
		return "must name a workload, an image, a grant or a file"
	case !isObject(w.Workload) || !isObject(w.Grant):
		return "must name its object as KIND/NAME, such as DaemonSet/node-agent"
	case w.File != "" && (allows || w.Workload+w.Image+w.Grant+w.Namespace != ""):
		return "names a file, which excuses only that the file is not judged or has a mistake; give it just a reason and a date"
	case w.File == "" && !allows:
		return "must say what it allows: rules, a privilege, or both"
	case w.Grant != "" && w.Privilege == "" && !slices.Contains(w.Rules, result.CheckUnknownGrant):
		return "names a grant, so it must give the privilege that it allows"
	case w.Privilege != "" && w.Privilege.Rank() < 0:
		return "must have one of these privileges: " + strings.Join(privilegeNames(), ", ")
	case w.Reason == "":
		return "needs a reason"
	case badDate != nil:
		return "needs its last day, as in `expires: 2030-06-30`"
	}
	return ""
}
