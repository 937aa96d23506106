// Package recording turns what a traced container did into a profile, which later
// scans replay with no engine. A profile holds no secret, and no name that is one run's alone.
package recording

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/imagescan/profile"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/verify"
	"github.com/sccfit/sccfit/internal/verify/trace"
)

// ErrNeedless is the error for a container that has no program to record.
var ErrNeedless = errors.New("it runs only the shell and standard commands, which a scan follows by itself")

// Container is a container that was run, with all that is known of that.
type Container struct {
	*facts.Container
	Pod    *facts.Pod
	Traced verify.Traced
	// Mask hides each secret that the container was given.
	Mask func(string) string
}

// Profile returns what the container needed. Its error says why the run is not fit to record.
func (c Container) Profile() (profile.Profile, error) {
	switch {
	case c.Run == nil || c.Trace == nil:
		return profile.Profile{}, errors.New("it was not run")
	case len(c.Traced.Accesses) == 0:
		return profile.Profile{}, errors.New("it was not traced")
	case !c.Run.Conclusive():
		return profile.Profile{}, errors.New("its run was inconclusive")
	case len(c.Trace.Launches) == 0:
		return profile.Profile{}, ErrNeedless
	}
	view, err := imagescan.NewPod(c.Pod.Volumes()).View(c.Model, c.Process)
	if err != nil {
		return profile.Profile{}, err
	}
	r := &recorder{Container: c, view: view, launch: mainLaunch(c.Trace)}
	recorded := r.identify()
	accesses := r.accesses()
	r.addWrites(accesses)
	r.addReads(accesses)
	r.addOthers(accesses)
	r.addObserved()
	r.addSettings()
	r.addSettled()
	recorded.Needs = append([]profile.Need{}, r.needs...)
	switch {
	case !c.Traced.Complete:
		recorded.Omits = "no recorded run of " + recorded.Name + " was seen whole"
	case !c.Traced.Exercised && c.Run.Outcome != result.Exited:
		recorded.Omits = "only the start-up of " + recorded.Name + " was recorded"
	}
	return recorded, nil
}

type recorder struct {
	Container
	view   *imagescan.View
	launch model.Launch
	needs  []profile.Need
}

// accesses leaves out what a scan follows by itself: the standard commands of an entrypoint, whose
// later versions may do otherwise. Of the control run it keeps what the run as admitted did not get to.
func (r *recorder) accesses() (kept []verify.Access) {
	launched := map[bool]bool{} // by whether it is the control
	for _, a := range r.Traced.Accesses {
		isLaunch := func(l model.Launch) bool { return isProgram(l, a.Program, r.view) }
		launched[a.Control] = launched[a.Control] || a.Step > 0 || isProgram(r.launch, a.Program, r.view)
		switch {
		case a.Effect == verify.Harmless, a.Op == trace.TestWrite && a.Effect == verify.Used:
		case a.Control && a.Effect == verify.Used && !r.Run.Failed:
		case launched[a.Control], slices.ContainsFunc(r.Trace.Launches, isLaunch), a.Effect > verify.Used && r.isObserved(a):
			kept = append(kept, a)
		}
	}
	return kept
}

// isObserved reports whether only the run has shown a denial.
func (r *recorder) isObserved(a verify.Access) bool {
	return slices.ContainsFunc(r.Pod.Inputs.Observed[r.Name].Needs, func(n model.Need) bool {
		return n.Kind == a.Need.Kind && n.Path == a.Need.Path && n.Port == a.Need.Port
	})
}

func (r *recorder) add(need profile.Need, effect verify.Effect) {
	if effect != verify.Fatal {
		need.IfDenied = profile.AtRisk
	}
	r.needs = withNeed(r.needs, need)
}

// addOthers adds what is neither a read nor a write.
func (r *recorder) addOthers(accesses []verify.Access) {
	const firstEphemeralPort = 32768
	for _, a := range accesses {
		denied := a.Effect > verify.Used
		switch {
		case a.Op == trace.Bind && a.Port > 0 && a.Port < firstEphemeralPort:
			r.add(profile.Need{Listen: &profile.Address{Port: a.Port}}, a.Effect)
		case a.Op == trace.Execute && r.exists(a.Path) && (denied || !isSystems(a.Path) && !isProgram(r.launch, a.Path, r.view)):
			r.add(profile.Need{Run: r.at(a, a.Path, false)}, a.Effect)
		case a.Op == trace.Chmod && a.Need.Kind == model.FaultNotOwner && r.exists(a.Path):
			r.add(profile.Need{Own: r.at(a, a.Path, r.isDir(a.Path))}, a.Effect)
		case a.Op == trace.Privileged && denied:
			r.add(profile.Need{Capability: a.Capability}, a.Effect)
		case (a.Need.Kind == model.FaultChown || a.Need.Kind == model.FaultSwitchUser) && denied:
			r.addOwnUser(a.Need.Capabilities, a.Effect)
		}
	}
}

// addOwnUser is for a call that names a user. It works as the container's own, or for root with those capabilities.
func (r *recorder) addOwnUser(capabilities []string, effect verify.Effect) {
	uid := r.ownUID()
	if r.add(profile.Need{User: &uid}, effect); uid == 0 {
		for _, capability := range capabilities {
			r.add(profile.Need{Capability: capability}, effect)
		}
	}
}

func (r *recorder) ownUID() int64 {
	own, _ := r.Model.Identify(model.Process{UID: r.Pod.AskedUID(r.Container.Container)}) // it has been run as that
	return own.UID
}

// addObserved adds what only the log has shown, and makes sure that a run which failed is not replayed as a pass.
func (r *recorder) addObserved() {
	for _, need := range r.Pod.Inputs.Observed[r.Name].Needs {
		effect := verify.Lost
		if need.Doubt == "" {
			effect = verify.Fatal
		}
		switch {
		case need.Kind == model.FaultNoAccount:
			r.add(profile.Need{PasswdEntry: true}, effect)
		case need.Kind == model.FaultUserCheck:
			r.addOwnUser(nil, effect)
		case need.Kind == model.FaultWrite && need.Path != "" && r.exists(need.Path) && need.Doubt == "":
			r.add(profile.Need{Write: r.at(verify.Access{Need: need}, r.absolute(need.Path), r.isDir(need.Path))}, effect)
		}
	}
	if r.Run.Failed && len(r.Faults()) == 0 {
		r.needs = withNeed(r.needs, profile.Need{
			User: new(r.ownUID()), IfDenied: profile.AtRisk, Because: "a recorded run failed as another user, and no denied call showed why",
		})
	}
}

// addSettled adds, as harmless, each doubt of a scan's that the run has settled.
func (r *recorder) addSettled() {
	for _, fault := range r.Pod.Inputs.Observed[r.Name].Refuted {
		if fault.Doubt == "" || slices.ContainsFunc(r.Faults(), fault.Same) || !r.isPlain(fault.Path) {
			continue
		}
		need, at := profile.Need{IfDenied: profile.Harmless}, pathOf(fault.Path, fault.Directory)
		switch fault.Kind {
		case model.FaultWrite, model.FaultReadOnly:
			need.Write = at
		case model.FaultRead:
			need.Read = at
		case model.FaultExecute:
			need.Run = at
		case model.FaultNotOwner:
			need.Own = at
		case model.FaultBind:
			need.Listen = &profile.Address{Port: fault.Port}
		default:
			continue
		}
		if fault.Path != "" || fault.Port != 0 {
			r.needs = withNeed(r.needs, need)
		}
	}
}

// withNeed adds a need to a list, or keeps the graver outcome of one that is there.
func withNeed(needs []profile.Need, need profile.Need) []profile.Need {
	gravity := []profile.Outcome{profile.Harmless, profile.AtRisk, profile.Fails}
	rank := func(n profile.Need) int { return slices.Index(gravity, cmp.Or(n.IfDenied, profile.Fails)) }
	switch at := slices.IndexFunc(needs, func(n profile.Need) bool { return sameNeed(n, need) }); {
	case at < 0:
		return append(needs, need)
	case rank(need) > rank(needs[at]):
		needs[at] = need
	}
	return needs
}

func sameNeed(a, b profile.Need) bool {
	a.IfDenied, a.Because, a.Origin = b.IfDenied, b.Because, b.Origin
	return reflect.DeepEqual(a, b)
}
