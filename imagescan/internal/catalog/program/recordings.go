package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/imagescan/profile"
)

const maxLaunches = 64

// Replay checks the recordings of one container against its start-up, over all the runs of that.
type Replay struct {
	image      model.ImageName
	recordings []*profile.Profile
	launches   []model.Launch
	used       []*profile.Profile
	harmless   []model.Fault // the denials that a recorded run did without
}

// NewReplay takes the recordings of an image from a team's profiles, and returns those that were written by hand too.
func NewReplay(profiles []profile.Profile, image model.ImageName) (r *Replay, written []profile.Profile) {
	r = &Replay{image: image}
	for i, own := range profiles {
		switch {
		case own.Recorded == nil:
			written = append(written, own)
		case own.Recorded.Fit(image) > 0:
			r.recordings = append(r.recordings, &profiles[i])
		}
	}
	return r, written
}

// After returns a Program that does all that the given one does, and then what its recordings say.
func (r *Replay) After(known proc.Program) proc.Program {
	return func(p *proc.Process) {
		launch := model.Launch{Called: path.Join(p.Exe.Dir, p.Exe.Name), Path: p.Exe.Path, Args: p.Args, Dir: p.Dir()}
		r.note(launch)
		recordings := r.of(launch)
		if len(recordings) == 0 || slices.ContainsFunc(p.Args[1:], family{}.isQuery) {
			known(p)
			return
		}
		// Where several fit alike, all but one are of another image. Their needs are checked, and nothing is taken on trust.
		if only := recordings[0]; len(recordings) == 1 && only.Omits == "" {
			p.Vouch(known)
		} else {
			known(p)
		}
		for _, recording := range recordings {
			if !slices.Contains(r.used, recording) {
				r.used = append(r.used, recording)
			}
			if !p.Status().Failed() {
				r.replay(p, recording, len(recordings) == 1)
			}
		}
	}
}

func (r *Replay) note(launch model.Launch) {
	same := func(other model.Launch) bool {
		return other.Called == launch.Called && slices.Equal(other.Args, launch.Args)
	}
	if len(r.launches) < maxLaunches && !slices.ContainsFunc(r.launches, same) {
		r.launches = append(r.launches, launch)
	}
}

// of returns the recordings of a launch whose image fits best.
func (r *Replay) of(launch model.Launch) (best []*profile.Profile) {
	fit := 0
	for _, recording := range r.recordings {
		switch own := recording.Recorded.Fit(r.image); {
		case own < fit || !recording.IsOf(launch):
		case own > fit:
			fit, best = own, []*profile.Profile{recording}
		default:
			best = append(best, recording)
		}
	}
	return best
}

func (r *Replay) replay(p *proc.Process, recording *profile.Profile, trusted bool) {
	rest := *recording
	rest.Needs = nil
	for _, n := range recording.Needs {
		if n.IfDenied != profile.Harmless {
			if n.IfDenied == profile.AtRisk {
				n.Because = cmp.Or(n.Because, "it did so in a recorded run, and none shows whether it can do without")
			}
			rest.Needs = append(rest.Needs, n)
		} else if fault := faultOf(p, n); trusted && !slices.ContainsFunc(r.harmless, fault.Same) {
			r.harmless = append(r.harmless, fault)
		}
	}
	familyOf(&rest, true).run(p)
}

// faultOf is the kind and the target of the fault that a need is when it is denied.
func faultOf(p *proc.Process, n profile.Need) model.Fault {
	fault := model.Fault{Kind: n.Kind()}
	if at := n.Path(); at != nil {
		if fault.Path = p.Abs(at.Default()); strings.HasPrefix(at.Default(), "~/") {
			fault.Path = inHome(p, at.Default()[2:])
		}
	} else if n.Listen != nil {
		fault.Port = n.Listen.Port
	}
	return fault
}

// Conclude takes from a trace the doubts that a recorded run has settled, and says if a recording of the image was of no use.
func (r *Replay) Conclude(trace *model.Trace) {
	trace.Launches = r.launches
	for i := range trace.Launches {
		launch := &trace.Launches[i]
		launch.Args = slices.Clone(launch.Args)
		for j, arg := range launch.Args {
			launch.Args[j] = proc.Show(arg)
		}
	}
	trace.Faults = slices.DeleteFunc(trace.Faults, func(fault model.Fault) bool {
		return fault.Doubt != "" && fault.Consequence == "" && fault.Volume == "" && slices.ContainsFunc(r.harmless, func(h model.Fault) bool {
			return (h.Kind == fault.Kind || h.Kind.IsWrite() && fault.Kind.IsWrite()) && h.Path == fault.Path && h.Port == fault.Port
		})
	})
	named := slices.IndexFunc(r.recordings, func(recording *profile.Profile) bool { return recording.Recorded.Fit(r.image) > 1 })
	if named >= 0 && len(r.used) == 0 && !trace.Understood {
		unused := r.recordings[named]
		trace.AddBlindSpot(model.BlindSpot{
			Kind:   model.BlindProgram,
			Reason: "the recording at " + unused.Origin.String() + " is of " + unused.Name + ", which this container is not seen to run; record it again",
		})
	}
}
