// Package verify runs a workload's containers for real, as OpenShift would, and
// turns what they are denied into facts. It is the only part of sccfit that
// executes an image.
//
// What a run shows goes into the subject's facts.Inputs as needs, which the model
// checks again against whatever image and identity it judges. So the ordinary
// rules report them, and the ordinary search fixes them.
package verify

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/verify/engine"
	"github.com/sccfit/sccfit/internal/verify/traffic"
)

// The bounds on each container, unless Options say otherwise.
const (
	DefaultTimeout = time.Minute
	DefaultMemory  = 2 << 30
)

// ErrNoEngine means that neither podman nor Docker answers. Commands spells what would have been run.
var ErrNoEngine = engine.ErrNone

// Options say how containers are run. The zero value is ready for use.
type Options struct {
	Engine  string // one of engine.Names; by default the first that answers
	Network bool
	Timeout time.Duration
	Memory  int64            // bytes
	Env     []model.Variable // set in every container, over the pod's own
	Traffic []traffic.Step   // sent once the pod is up, in each run

	// Progress, if not nil, is told each step in a few words.
	Progress func(step string)
}

func (o Options) withDefaults() Options {
	o.Timeout, o.Memory = cmp.Or(o.Timeout, DefaultTimeout), cmp.Or(o.Memory, DefaultMemory)
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	return o
}

// Verified is a subject that knows what its runs showed, and its result.
type Verified struct {
	Subject scan.Subject
	Result  result.Result
	Traced  map[string]Traced // by container, for the workload as it is; none for one that was not traced
}

// Verify runs one subject of a scan whose images have been read, and judges it
// again. A container that cannot be run is a finding, not an error. Nothing is
// left in the engine, even if the context is cancelled.
func Verify(ctx context.Context, s *scan.Scan, subject scan.Subject, options Options) (Verified, error) {
	return withVerifier(ctx, s, subject, options, func(v *verifier) result.Result {
		if !subject.Facts().Decision.Admitted {
			return subject.Judge()
		}
		v.fetchImages(ctx)
		trial := v.try(ctx, v.subject.Facts(), nil).saveInSubject()
		judged := v.subject.Judge()
		judged.Trial = trial
		return judged
	})
}

// verifier is the runs of one subject, and all that has been made for them.
type verifier struct {
	Options
	engine  *engine.Engine
	scan    *scan.Scan
	subject scan.Subject

	dir    string // scratch space
	prefix string
	names  int
	made   engine.Leftovers

	images       map[string]*localImage // each image as it is now, by the workload's name for it
	control      map[string]attempt     // by container; nil until it has been run
	controlTwice bool                   // it was started a second time
	tracers      map[string]tracerLayer // by architecture
	traced       map[string]Traced
	differences  []string
}

func withVerifier(ctx context.Context, s *scan.Scan, subject scan.Subject, options Options, work func(*verifier) result.Result) (Verified, error) {
	if s.Images == nil {
		return Verified{}, errors.New("a container cannot be run without its image; leave out --no-images")
	}
	hasImage := func(c *facts.Container) bool { return c.Model != nil || c.Unread != nil }
	if !slices.ContainsFunc(subject.Facts().Containers, hasImage) { // an operator picks them
		return Verified{Subject: subject, Result: subject.Judge()}, nil
	}
	found, err := engine.Find(ctx, options.Engine)
	if err != nil {
		return Verified{}, cmp.Or(ctx.Err(), err)
	}
	v := &verifier{
		Options: options.withDefaults(), engine: found, scan: s, subject: subject,
		prefix: "sccfit-" + strings.ToLower(rand.Text()[:10]), images: map[string]*localImage{}, tracers: map[string]tracerLayer{},
	}
	if v.dir, err = os.MkdirTemp("", "sccfit-verify-"); err != nil {
		return Verified{}, err
	}
	judged := work(v)
	if failure := errors.Join(found.Remove(ctx, v.made), os.RemoveAll(v.dir)); failure != nil {
		err = fmt.Errorf("could not remove all that is named %s-*: %w", v.prefix, failure)
	}
	return Verified{Subject: v.subject, Result: judged, Traced: v.traced}, cmp.Or(err, ctx.Err())
}

// name returns a new name for something in the engine or the scratch directory.
func (v *verifier) name() string {
	v.names++
	return fmt.Sprintf("%s-%d", v.prefix, v.names)
}

// tag returns a new name for an image, which is removed at the end.
func (v *verifier) tag() string {
	tag := "localhost/" + v.name() + ":latest"
	v.made.Images = append(v.made.Images, tag)
	return tag
}

// noteDifference records something that is not as on OpenShift, and what was done instead.
func (v *verifier) noteDifference(format string, arguments ...any) {
	if text := fmt.Sprintf(format, arguments...); !slices.Contains(v.differences, text) {
		v.differences = append(v.differences, text)
	}
}
