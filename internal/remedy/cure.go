package remedy

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
)

// patient is one container, with one thing that stops it.
type patient struct {
	*facts.Container
	pod     *facts.Pod
	planner *Planner
	fault   model.Fault
}

// cures lists the steps that may clear an obstacle, best first. The search
// takes the first that does.
func (p *plan) cures(o obstacle) []step {
	sick := patient{Container: p.after.Container(o.container), pod: p.after, planner: p.planner, fault: o.fault}
	switch {
	case o.kubelet && sick.Process.UID != nil && p.rung.identity == ownOrRoot:
		return []step{inPod("set runAsNonRoot: false on "+sick.Name+", which asks for UID 0", containerSettings(sick.Container).runAsNonRoot.set(new(false)))}
	case o.kubelet:
		return sick.numericUser(p.rung.prefer)
	case sick.pod.Unmappable(sick.Container):
		return []step{inPod("run "+sick.Name+" as 1000, which its user namespace can map", containerSettings(sick.Container).runAsUser.set(new(int64(1000))))}
	}
	var cures []step
	if p.rung.custom() && o.definite() && sick.Identity != nil && sick.Identity.UID == 0 {
		cures = sick.powers() // root is denied only for want of a capability
	}
	for _, cure := range slices.Concat(sick.repairs(), sick.remedies()) {
		// A plan that keeps the image's user is the way round a rebuild.
		if len(cure.changes) == 0 || p.rung.identity == assigned || p.rung.identity == asWritten {
			cures = append(cures, cure)
		}
	}
	misplaced := func(s step) int {
		if s.lastResort || len(s.harms) > 0 {
			return 2
		}
		if (len(s.changes) > 0) != (p.rung.prefer == inImage) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(cures, func(a, b step) int { return misplaced(a) - misplaced(b) })
	if p.rung.custom() && o.definite() {
		cures = append(cures, sick.powers()...)
	}
	return cures
}

// remedies are the cures that follow from the kind of fault alone.
func (c patient) remedies() []step {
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

func (c patient) inImage(words string, changes ...model.Change) step {
	return step{words: words, image: c.Image, changes: changes}
}

func inPod(words string, fields ...fieldEdit) step { return step{words: words, fields: fields} }

// repairs are the cures that the script or the program knows of. Each goes in
// the pod if it can, and in the image if it can.
func (c patient) repairs() []step {
	var cures []step
	for _, repair := range slices.Concat(c.fault.Repairs, c.fault.Kind.Definition().Repairs) {
		cure := step{words: repair.Summary, image: c.Image}
		if cure.scripts, cure.changes = c.inConfigMaps(repair.Changes); len(cure.scripts) > 0 {
			cure.words += ", in ConfigMap/" + cure.scripts[0].Name
		}
		if fields, elsewhere := c.asFields(cure.changes); len(fields) > 0 {
			inPod := cure
			inPod.fields, inPod.changes = fields, elsewhere
			cures = append(cures, inPod)
			// Where data lies is the pod's business: in the image it would move for everyone.
			cure.lastResort = c.fault.Use == model.UseData && slices.ContainsFunc(cure.changes, setsVariable)
		}
		cures = append(cures, cure)
	}
	return cures
}

func setsVariable(change model.Change) bool { return change.Op == model.OpSetEnv }

// asFields turns into edits of the pod those changes that can be made there. A
// variable is left to the image where the pod's would override one that was not read.
func (c patient) asFields(changes []model.Change) (fields []fieldEdit, others []model.Change) {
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

func (c patient) lowerPortFloor() []step {
	isFloor := func(s corev1.Sysctl) bool { return s.Name == facts.PortFloorSysctl }
	if c.pod.Spec().HostNetwork || slices.ContainsFunc(c.pod.Decision.Pod.Sysctls, isFloor) {
		return nil
	}
	cure := inPod("set the sysctl "+facts.PortFloorSysctl+" to 0", appendTo(sysctls, corev1.Sysctl{Name: facts.PortFloorSysctl, Value: "0"}))
	cure.gist = gist{format: "allow port %s with a sysctl", object: strconv.Itoa(c.fault.Port)}
	return []step{cure}
}

func (c patient) fileCapability() []step {
	var cures []step
	// Only where the program is understood would its need of the capability show.
	if c.Trace.Understood {
		cures = append(cures, c.inImage("remove the file capability of "+c.fault.Path, model.Change{Op: model.OpDropCapabilities, Path: c.fault.Path}))
	}
	if slices.Equal(c.fault.Capabilities, []string{netBindService}) {
		cures = append(cures, addCapabilities(c.Container, netBindService))
	}
	return cures
}

// numericUser satisfies the kubelet, which cannot tell who a name is.
func (c patient) numericUser(prefer place) []step {
	uid := c.UID()
	if uid == nil || *uid == 0 {
		return nil
	}
	cures := []step{
		inPod(fmt.Sprintf("set runAsUser: %d", *uid), containerSettings(c.Container).runAsUser.set(uid)),
		setUser(c.Image, strconv.FormatInt(*uid, 10)),
	}
	if prefer == inImage {
		slices.Reverse(cures)
	}
	return cures
}

func setUser(image, user string) step {
	return step{words: "set USER " + user, image: image, changes: []model.Change{{Op: model.OpSetUser, Value: user}}}
}

// powers are the cures that only a custom SCC allows.
func (c patient) powers() []step {
	needed := c.fault.Capabilities
	if len(needed) == 0 {
		needed = c.fault.Kind.Definition().RootNeeds
	}
	if len(needed) == 0 {
		return nil
	}
	add := addCapabilities(c.Container, needed...)
	escalate := step{words: "allow privilege escalation in " + c.Name, fields: []fieldEdit{escalationOf(c.Container).set(new(true))}}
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
