package edit

import (
	"cmp"
	"errors"
	"regexp"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

// editOwnScripts edits scripts where they are written, unless that is in a base which others read too.
func (o *overlay) editOwnScripts(choices []*Choice) {
	for _, c := range choices {
		inBase := slices.ContainsFunc(c.Remedy.ConfigMaps, func(edit result.ConfigMapEdit) bool {
			return !within(document.RealPath(edit.Source.File), document.RealPath(o.Dir))
		})
		if inBase && (c.suitsOnlyOpenShift() && !o.opts.InPlace || o.opts.Overlay != "") || o.tryScripts(c) != nil {
			o.patchScripts(c)
		}
	}
}

func (o *overlay) tryScripts(c *Choice) error {
	return o.try(func() (err error) {
		for _, script := range c.Remedy.ConfigMaps {
			err = cmp.Or(err, o.editScript(c, script))
		}
		return err
	})
}

var generatedSuffix = regexp.MustCompile(`-[2-9b-df-hkmt]{10}$`)

// patchScripts gives the overlay a workload's scripts as its remedy wants them.
func (o *overlay) patchScripts(c *Choice) {
	for _, edit := range c.Remedy.ConfigMaps {
		after, ok := edit.Apply(edit.Script)
		err := errNotWrittenOut
		if ok {
			name := o.unaffixed(generatedSuffix.ReplaceAllString(edit.Name, ""))
			err = o.patchScript(name, edit.Key, after)
		}
		o.fail(byHand(edit, err), c)
	}
}

func (o *overlay) patchScript(name, key, script string) error {
	has := func() bool {
		return slices.ContainsFunc(o.now.names(), func(n objectName) bool { return o.now[n].Text("data", key) == script })
	}
	if has() {
		return nil
	}
	target := document.NewMapping().Set(document.NewString("ConfigMap"), "kind").Set(document.NewString(name), "name")
	patch := document.NewMapping().Set(document.NewString("v1"), "apiVersion").Set(target.Get("kind"), "kind").
		Set(target.Get("name"), "metadata", "name").Set(document.NewString(script), "data", key)
	err := o.listPatch("patches", target, patch, "")
	if err == nil {
		o.now, err = o.render()
	}
	if err == nil && !has() {
		return errors.New("no patch in " + o.Dir + " reaches it")
	}
	return err
}
