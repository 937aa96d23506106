package remedy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
)

// conventionalUID is the USER of Red Hat's own images.
const conventionalUID = "1001"

// keepPortable makes sure that the workload still runs on the cluster being
// left, where nothing assigns a UID and the image's USER counts. Where it cannot, it says so.
func (p *plan) keepPortable() *plan {
	var seen []string
	for was := range containerPairs(p.before, p.after) {
		if slices.Contains(seen, was.Image) {
			continue
		}
		seen = append(seen, was.Image)
		extra, ok := p.portability(was, containerNamed(p.after, was.Name))
		switch {
		case !ok:
		case len(extra.changes) == 0:
			p.steps = append(slices.Clip(p.steps), extra)
		default:
			extra.incidental = true
			if next := p.plus(extra); p.keepsCourse(next) && !blocked(next.after) {
				p = next
			}
		}
	}
	return p
}

func (p *plan) portability(was, now *facts.Container) (step, bool) {
	var dropped *int64
	if p.after.AskedUID(now) == nil {
		dropped = p.before.AskedUID(was)
	}
	if dropped != nil && *dropped == 0 {
		dropped = nil // the image's own user can be no worse
	}
	if unread(was) {
		return step{caveats: []string{p.unreadWarning(was)}}, dropped != nil
	}
	changes := imageChanges(p.steps)[was.Image]
	own, err := was.Model.Identify(model.Process{})
	if err != nil {
		return step{}, false
	}
	name, group, _ := strings.Cut(was.Model.Config().User, ":")
	_, notNumeric := strconv.Atoi(name)

	switch {
	case dropped != nil && (own.UID == 0 || notNumeric != nil && checksNonRoot(p.before, was)):
		if len(changes) > 0 || hasDockerfile(was) {
			return setUser(was.Image, strconv.FormatInt(*dropped, 10)), true
		}
		fate := "run as root"
		if checksNonRoot(p.before, was) {
			fate = "fail runAsNonRoot, since its image's USER is root or a name"
		}
		return step{caveats: []string{fmt.Sprintf("on plain Kubernetes, %s would then %s: keep this change in an OpenShift-only patch", was.Name, fate)}}, true
	case len(changes) == 0 || slices.ContainsFunc(changes, func(c model.Change) bool { return c.Op == model.OpSetUser }):
		return step{}, false
	case own.UID == 0:
		return setUser(was.Image, conventionalUID), p.needsNoRoot(was.Image)
	case losesAccess(was, own, changes):
		return setUser(was.Image, fmt.Sprintf("%d:0", own.UID)), true
	}
	return setUser(was.Image, strings.TrimSuffix(fmt.Sprintf("%d:%s", own.UID, group), ":")), notNumeric != nil
}

func (p *plan) unreadWarning(c *facts.Container) string {
	fate := "runs as root if its image's USER is root"
	if checksNonRoot(p.before, c) {
		fate = "fails runAsNonRoot if its image's USER is root or a name"
	}
	return fmt.Sprintf("on plain Kubernetes, %s then %s; make USER numeric, or keep this change in an OpenShift-only patch", c.Name, fate)
}

// losesAccess reports whether the image's own user had, through its group, a file that goes to group 0.
func losesAccess(c *facts.Container, own model.Identity, changes []model.Change) bool {
	return !slices.Contains(own.Groups, 0) && slices.ContainsFunc(changes, func(change model.Change) bool {
		file, err := c.Model.Stat(change.Path)
		if change.Op == model.OpSetEnv && change.Name == "HOME" {
			return change.Value != own.Home
		}
		return change.Op == model.OpShare && err == nil && file.UID != own.UID && slices.Contains(own.Groups, file.GID)
	})
}

// needsNoRoot reports whether an image that runs as root today would work on plain
// Kubernetes as an ordinary user. Data that root has written rules that out.
func (p *plan) needsNoRoot(image string) bool {
	// A group-writable /etc/passwd gets no entry added, as under containerd.
	probe := p.plus(setUser(image, conventionalUID), step{image: image, changes: []model.Change{{Op: model.OpSetMode, Path: "/etc/passwd", Mode: 0o664}}})
	if probe == nil {
		probe = p.plus(setUser(image, conventionalUID))
	}
	if probe == nil || hasClaims(p.before) || slices.ContainsFunc(p.met, func(o obstacle) bool { return o.fault.Use == model.UseData }) {
		return false
	}
	for _, c := range facts.OnKubernetes(probe.after.Workload, probe.after.World).Containers {
		if c.Image == image && (!c.Trace.Understood || len(c.Faults())+len(c.Model.Config().Volumes) > 0) {
			return false
		}
	}
	return true
}
