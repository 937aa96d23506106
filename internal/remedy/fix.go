package remedy

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

// failingContainer is one container, with one thing that stops it.
type failingContainer struct {
	*facts.Container
	pod     *facts.Pod
	planner *Planner
	fault   model.Fault
}

// candidateFixes lists the steps that may clear an obstacle, best first. The search
// takes the first that does.
func (p *plan) candidateFixes(o obstacle) []step {
	failing := failingContainer{Container: p.after.Container(o.container), pod: p.after, planner: p.planner, fault: o.fault}
	switch {
	case o.kubelet && failing.Process.UID != nil && p.strategy.identity == ownOrRoot:
		return []step{inPod("set runAsNonRoot: false on "+failing.Name+", which asks for UID 0", containerSettings(failing.Container).runAsNonRoot.set(new(false)))}
	case o.kubelet:
		return failing.numericUser(p.strategy.prefer)
	case failing.pod.Unmappable(failing.Container):
		return []step{inPod("run "+failing.Name+" as 1000, which its user namespace can map", containerSettings(failing.Container).runAsUser.set(new(int64(1000))))}
	}
	var fixes []step
	if p.strategy.custom() && o.definite() && failing.Identity != nil && failing.Identity.UID == 0 {
		fixes = failing.capabilityFixes() // root is denied only for want of a capability
	}
	if o.fault.NextStart {
		fixes = append(fixes, keepModes())
	}
	known := failing.repairs()
	if p.strategy.leavesData && o.fault.Use == model.UseData {
		known = nil
	}
	if p.strategy.identity == ownUser {
		known = append(known, failing.ownClaim()...)
	}
	for _, fix := range slices.Concat(known, failing.fixesForKind()) {
		// A plan that keeps the image's user is the way round a rebuild.
		if len(fix.changes) == 0 || p.strategy.identity == assigned || p.strategy.identity == asWritten {
			fixes = append(fixes, fix)
		}
	}
	rank := func(s step) int {
		if s.lastResort || len(s.harms) > 0 {
			return 2
		}
		if (len(s.changes) > 0) != (p.strategy.prefer == inImage) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(fixes, func(a, b step) int { return rank(a) - rank(b) })
	if p.strategy.custom() && o.definite() {
		fixes = append(fixes, failing.capabilityFixes()...)
	}
	return fixes
}

// fixesForKind are the fixes that follow from the kind of fault alone.
func (c failingContainer) fixesForKind() []step {
	switch c.fault.Kind.Definition().Edit {
	case model.OpenForWriting:
		return c.makeWritable()
	case model.OpenForReading:
		return c.makeReadable()
	case model.LowerPortFloor:
		return c.lowerPortFloor()
	case model.SettleFileCapability:
		return c.fileCapability()
	}
	return nil
}

func (c failingContainer) inImage(words string, changes ...model.Change) step {
	return step{words: words, image: c.Image, changes: changes}
}

func inPod(words string, fields ...result.FieldEdit) step { return step{words: words, fields: fields} }

// repairs are the fixes that the script or the program knows of. Each goes in
// the pod if it can, and in the image if it can.
func (c failingContainer) repairs() []step {
	var fixes []step
	for _, repair := range slices.Concat(c.fault.Repairs, c.fault.Kind.Definition().Repairs) {
		fix := step{words: repair.Summary, image: c.Image}
		if fix.scripts, fix.changes = c.inConfigMaps(repair.Changes); len(fix.scripts) > 0 {
			fix.words += ", in ConfigMap/" + fix.scripts[0].Name
		}
		if fields, elsewhere := c.asFields(fix.changes); len(fields) > 0 {
			inPod := fix
			inPod.fields, inPod.changes = fields, elsewhere
			fixes = append(fixes, inPod)
			// Where data lies is the pod's business: in the image it would move for everyone.
			fix.lastResort = c.fault.Use == model.UseData && slices.ContainsFunc(fix.changes, setsVariable)
		}
		fixes = append(fixes, fix)
	}
	return fixes
}

func setsVariable(change model.Change) bool { return change.Op == model.OpSetEnv }

// asFields turns into edits of the pod those changes that can be made there. A
// variable is left to the image where the pod's would override one that was not read.
func (c failingContainer) asFields(changes []model.Change) (fields []result.FieldEdit, others []model.Change) {
	fields = c.inCommand(changes)
	inCommand := len(fields) > 0
	for _, change := range changes {
		switch {
		case change.Op == model.OpSetEnv && c.pod.UnreadConfigMap(c.Container, change.Name) == "":
			fields = append(fields, setEnv(c.Container, change.Name, change.Value))
		case !change.Op.EditsCommand() || !inCommand:
			others = append(others, change)
		}
	}
	return fields, others
}

func (c failingContainer) lowerPortFloor() []step {
	isFloor := func(s corev1.Sysctl) bool { return s.Name == facts.PortFloorSysctl }
	if c.pod.Spec().HostNetwork || slices.ContainsFunc(c.pod.Decision.Pod.Sysctls, isFloor) {
		return nil
	}
	fix := inPod("set the sysctl "+facts.PortFloorSysctl+" to 0", appendTo(sysctls, corev1.Sysctl{Name: facts.PortFloorSysctl, Value: "0"}))
	fix.summary = summaryTemplate{format: "allow port %s with a sysctl", object: strconv.Itoa(c.fault.Port)}
	return []step{fix}
}

func (c failingContainer) fileCapability() []step {
	var fixes []step
	// Only where the program is understood would its need of the capability show.
	if c.Trace.Understood {
		fixes = append(fixes, c.inImage("remove the file capability of "+c.fault.Path, model.Change{Op: model.OpDropCapabilities, Path: c.fault.Path}))
	}
	if slices.Equal(c.fault.Capabilities, []string{netBindService}) {
		fixes = append(fixes, addCapabilities(c.Container, netBindService))
	}
	return fixes
}

// numericUser satisfies the kubelet, which cannot tell who a name is.
func (c failingContainer) numericUser(prefer place) []step {
	uid := c.UID()
	if uid == nil || *uid == 0 {
		return nil
	}
	fixes := []step{
		inPod(fmt.Sprintf("set runAsUser: %d", *uid), containerSettings(c.Container).runAsUser.set(uid)),
		setUser(c.Image, strconv.FormatInt(*uid, 10)),
	}
	if prefer == inImage {
		slices.Reverse(fixes)
	}
	return fixes
}

func setUser(image, user string) step {
	return step{words: "set USER " + user, image: image, changes: []model.Change{{Op: model.OpSetUser, Value: user}}}
}

// capabilityFixes are the fixes that only a custom SCC allows.
func (c failingContainer) capabilityFixes() []step {
	needed := c.fault.Capabilities
	if len(needed) == 0 {
		needed = c.fault.Kind.Definition().RootNeeds
	}
	if len(needed) == 0 {
		return nil
	}
	add := addCapabilities(c.Container, needed...)
	escalate := step{words: "allow privilege escalation in " + c.Name, fields: []result.FieldEdit{escalationOf(c.Container).set(new(true))}}
	if len(add.fields) == 0 {
		return []step{escalate}
	}
	return []step{add, {words: add.words + ", and allow privilege escalation", fields: slices.Concat(add.fields, escalate.fields)}}
}

func addCapabilities(c *facts.Container, names ...string) step {
	var add step
	have := facts.CapabilityNames(addedCapabilities(c))
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(have, name) })
	for _, name := range names {
		add.fields = append(add.fields, appendTo(addedCapabilitiesOf(c), corev1.Capability(name)))
	}
	add.words = "add " + list(names) + " to " + c.Name
	return add
}
