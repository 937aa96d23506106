package remedy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
)

// conventionalUID is the USER of Red Hat's own images.
const conventionalUID = "1001"

// keepPortable ends each edited image on a numeric USER, where that does no harm.
// On the cluster being left nothing assigns a UID, so it is USER that counts there.
func (p *plan) keepPortable() *plan {
	var seen []string
	for was, now := range containerPairs(p.before, p.after) {
		if unread(was) || slices.Contains(seen, was.Image) {
			continue
		}
		seen = append(seen, was.Image)
		user := p.portableUser(was, now)
		if user == "" {
			continue
		}
		extra := setUser(was.Image, user)
		extra.notInSummary = true
		if next := p.plus(extra); p.reachesSameProgram(next) && !blocked(next.after) && next.check().noWorseThan(p.check()) {
			p = next.handOver(was, user)
		}
	}
	return p
}

// handOver gives what was opened to the image's new USER too, if that cures a harm.
// A user who has an account gets that account's group on Kubernetes, whatever USER says.
func (p *plan) handOver(c *facts.Container, user string) *plan {
	uid, throughGroup := strings.CutSuffix(user, ":0")
	if !throughGroup {
		return p
	}
	extra := step{words: "give what is opened to UID " + uid, image: c.Image, notInSummary: true}
	for _, change := range imageChanges(p.steps)[c.Image] {
		opens := change.Op == model.OpShare && change.Access&model.Write != 0 || change.Op == model.OpMakeDir || change.Op == model.OpMakeFile
		if opens && !isSystem(change.Path) {
			extra.changes = append(extra.changes, model.Change{Op: model.OpSetOwner, Path: change.Path, Value: uid})
		}
	}
	if len(extra.changes) == 0 {
		return p
	}
	if next := p.plus(extra); p.reachesSameProgram(next) && !blocked(next.after) && next.check().noWorseThan(p.check()) && !p.check().noWorseThan(next.check()) {
		return next
	}
	return p
}

// portableUser is the USER that the image should have. It is empty where USER is best left alone.
func (p *plan) portableUser(was, now *facts.Container) string {
	changes := imageChanges(p.steps)[was.Image]
	own, err := was.Model.Identify(model.Process{})
	if err != nil {
		return ""
	}
	name, group, _ := strings.Cut(was.Model.Config().User, ":")
	_, notNumeric := strconv.Atoi(name)
	asked := p.before.AskedUID(was)
	dropped := asked != nil && *asked != 0 && p.after.AskedUID(now) == nil

	switch {
	case dropped && (own.UID == 0 || notNumeric != nil && checksNonRoot(p.before, was)):
		if len(changes) > 0 || hasDockerfile(was) {
			return strconv.FormatInt(*asked, 10)
		}
	case len(changes) == 0 || slices.ContainsFunc(changes, func(c model.Change) bool { return c.Op == model.OpSetUser }):
	case own.UID == 0:
		// A start-up that leaves root for an account of its own goes on running as that account.
		user, plain := conventionalUID, onKubernetes(p.before).Container(was.Name)
		if owner := plain.Owner(); asked == nil && owner != nil && *owner != 0 {
			user = strconv.FormatInt(*owner, 10)
		}
		if p.needsNoRoot(was.Image, user) {
			return user
		}
		if staysRoot(plain, onKubernetes(p.after).Container(was.Name)) {
			return user + ":0" // what it did as root before it switched, it now does through group 0
		}
	case needsGroupZero(was, own, changes):
		return fmt.Sprintf("%d:0", own.UID)
	case notNumeric != nil:
		return strings.TrimSuffix(fmt.Sprintf("%d:%s", own.UID, group), ":")
	}
	return ""
}

// needsGroupZero reports whether the image's own user is to use something that goes to group 0.
func needsGroupZero(c *facts.Container, own model.Identity, changes []model.Change) bool {
	return !slices.Contains(own.Groups, 0) && slices.ContainsFunc(changes, func(change model.Change) bool {
		return change.Op == model.OpSetEnv && change.Name == "HOME" && change.Value != own.Home || takesGroup(c, change)
	})
}

// takesGroup reports whether a change gives group 0 a file that the image's own user has through another group.
func takesGroup(c *facts.Container, change model.Change) bool {
	if change.Op != model.OpShare {
		return false
	}
	file, err := c.Model.Stat(change.Path)
	return err == nil && reachedThroughGroup(c, file)
}

// needsNoRoot reports whether an image that runs as root today would work on plain
// Kubernetes as an ordinary user. Data that root has written rules that out.
func (p *plan) needsNoRoot(image, user string) bool {
	// A group-writable /etc/passwd gets no entry added, as under containerd.
	probe := p.plus(setUser(image, user), step{image: image, changes: []model.Change{{Op: model.OpSetMode, Path: "/etc/passwd", Mode: 0o664}}})
	if probe == nil {
		probe = p.plus(setUser(image, user))
	}
	if probe == nil || ownership.HasClaims(p.before) || slices.ContainsFunc(p.cleared, func(o obstacle) bool { return o.fault.Use == model.UseData }) {
		return false
	}
	for _, c := range onKubernetes(probe.after).Containers {
		if c.Image == image && (!c.Trace.Understood || len(c.Faults())+len(c.Model.Config().Volumes) > 0) {
			return false
		}
	}
	return true
}
