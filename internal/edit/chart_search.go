package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxGuesses bounds the renderings that are spent on one field, for each kind of edit.
const maxGuesses = 24

// flaw is a way in which a release does not render as wanted.
type flaw struct {
	object objectName
	difference
}

func (f flaw) id() string { return fmt.Sprint(f.object, f.path, string(f.have.JSON())) }

func (r *release) flaws() (flaws []flaw) {
	names := r.wanted.names()
	for _, name := range r.now.names() {
		if r.wanted[name] == nil {
			names = append(names, name)
		}
	}
	for _, name := range names {
		for _, d := range differences(nil, r.now[name], r.wanted[name]) {
			if f := (flaw{name, d}); !r.tolerated[f.id()] {
				flaws = append(flaws, f)
			}
		}
	}
	return flaws
}

// search makes the edits that bring the rendering to what is wanted, in the order
// that a chart's user would prefer them.
//
// What feeds a field cannot be read from a template in general. So each kind of edit
// is guessed, and a guess is kept only if rendering shows that it mends something
// and disturbs nothing.
func (r *release) search() { r.searchWith(r.tryValues, r.tryTemplates, r.trySubchartNulls) }

func (r *release) searchWith(menders ...func(flaw)) {
	r.trySwitches()
	for _, mend := range menders {
		for _, f := range r.flaws() {
			if slices.ContainsFunc(r.flaws(), func(left flaw) bool { return left.id() == f.id() }) { // an earlier edit may have mended it
				mend(f)
			}
		}
	}
}

// improves keeps a change to a file if it mends a flaw of this release, and brings none
// to any release but those that are tolerable.
func (r *release) improves(file *draft, change func() error, tolerable func(flaw) bool, checks ...func() error) bool {
	before := map[*release]state{}
	tolerated := map[*release][]flaw{}
	err := r.try(func() error {
		if err := change(); err != nil {
			return err
		}
		for i, other := range slices.Concat([]*release{r}, r.releases) {
			if i > 0 && (other == r || !other.reads(file)) {
				continue
			}
			before[other] = other.state
			mended, brought, err := other.renderAgain()
			if err != nil || other == r && !mended || slices.ContainsFunc(brought, func(f flaw) bool { return !tolerable(f) }) {
				return r.rejection(other, err)
			}
			tolerated[other] = brought
		}
		var err error
		for _, check := range checks {
			err = errors.Join(err, check())
		}
		return err
	})
	if _, refused := errors.AsType[refusal](err); refused {
		r.obstacle = err
	}
	for other, old := range before {
		if err != nil {
			other.state = old
			continue
		}
		for _, f := range tolerated[other] {
			other.tolerated[f.id()] = true
		}
	}
	return err == nil
}

func (r *release) rejection(by *release, err error) error {
	if by != r {
		return refusal{fmt.Errorf("the edit that does it would change %s too", by.unit.Name)}
	}
	return errors.Join(err, errors.New("it is not the edit"))
}

// reads reports whether a file goes into the release's rendering.
func (r *release) reads(file *draft) bool {
	return !file.holdsValues || r.isDefaults(file.Path) || slices.ContainsFunc(r.files(), func(name string) bool { return sameFile(name, file.Path) })
}

// renderAgain says whether a flaw has gone since the last rendering, and which have come.
func (r *release) renderAgain() (mended bool, brought []flaw, err error) {
	old, had := r.output, map[string]bool{}
	for _, f := range r.flaws() {
		had[f.id()] = true
	}
	if err := r.render(); err != nil {
		return false, nil, err
	}
	kept, brought := divide(r.flaws(), func(f flaw) bool { return had[f.id()] })
	mended = len(kept) < len(had)
	if r.output.Flaws() > old.Flaws() || mended && !r.output.Valid() && old.Valid() {
		err = errors.New("the chart does not take those values")
	}
	return mended, brought, err
}

// followsFrom returns the test for what may change along with a field: a
// chart's own account and bindings follow a change of name, as they should.
func followsFrom(cause flaw) func(flaw) bool {
	return func(f flaw) bool {
		return cause.path[len(cause.path)-1].Key == "serviceAccountName" && (f.object.kind == "ServiceAccount" || strings.HasSuffix(f.object.kind, "RoleBinding"))
	}
}
