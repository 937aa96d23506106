package verify

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/redact/secret"
)

// podConfig is a pod as one run will have it: who each container is, and what stands
// in for what cannot be had.
type podConfig struct {
	pod        *facts.Pod
	control    bool
	untraced   bool
	once       bool // with no second start
	volumes    []model.Volume
	sysctls    []string
	containers []containerConfig
}

// containerConfig is one container of a podConfig.
type containerConfig struct {
	*facts.Container
	process model.Process
	local   *localImage
	secrets []string // values that must not reach a report
}

// placeholder is the value of whatever is set but not known, such as a Secret's.
const placeholder = "sccfit-stand-in"

// asAdmitted configures the pod as admission left it.
func (v *verifier) asAdmitted(pod *facts.Pod, images map[string]*localImage) podConfig {
	ids := &idMap{verifier: v}
	config := podConfig{pod: pod, volumes: volumesOf(pod, ids)}
	for _, c := range pod.Containers {
		config.containers = append(config.containers, v.configure(pod, c, images[c.Image], ids))
	}
	config.sysctls = v.sysctls(pod, pod.Containers[0].Process.PortFloor)
	return config
}

// asOwnUser configures the unedited pod as it would run on a laptop: as the user that
// its image or its author names, with nothing taken away.
func (v *verifier) asOwnUser() podConfig {
	inputs := v.subject.Inputs
	inputs.Observed = nil
	pod, ids := facts.OnKubernetes(v.subject.Workload, inputs), &idMap{verifier: v}
	config := podConfig{pod: pod, control: true, volumes: volumesOf(pod, ids), sysctls: v.sysctls(pod, 0)}
	for _, c := range pod.Containers {
		c := v.configure(pod, c, v.images[c.Image], ids)
		process := &c.process
		process.Capabilities, process.NoNewPrivileges, process.ReadOnlyRoot = v.engine.Capabilities, false, false
		if c.Process.UID == nil && process.GID == nil && c.Model != nil {
			process.GID = ids.optional(groupOfUser(c.Model))
		}
		config.containers = append(config.containers, c)
	}
	return config
}

// groupOfUser is the group half of USER, which an engine honours and CRI-O does not.
func groupOfUser(image *imagescan.Image) *int64 {
	_, group, _ := strings.Cut(image.Config().User, ":")
	table, _ := image.ReadFile("/etc/group") // without one, only a number will do
	for line := range strings.Lines(string(table)) {
		if fields := strings.Split(line, ":"); len(fields) > 2 && fields[0] == group {
			group = fields[2]
		}
	}
	if gid, err := strconv.ParseInt(group, 10, 64); err == nil {
		return &gid
	}
	return nil
}

func (v *verifier) configure(pod *facts.Pod, c *facts.Container, local *localImage, ids *idMap) containerConfig {
	r := containerConfig{Container: c, process: pod.Runnable(c), local: local}
	r.process.UID, r.process.GID = ids.optional(c.UID()), ids.optional(r.process.GID)
	r.process.Groups = slices.Clone(r.process.Groups)
	for i, group := range r.process.Groups {
		r.process.Groups[i] = ids.of(group)
	}
	var unknown []string
	for i, variable := range r.process.Env {
		named := func(v model.Variable) bool { return v.Name == variable.Name }
		switch read := slices.IndexFunc(c.Process.Env, named); {
		case slices.ContainsFunc(v.Env, named):
		case variable.Unknown:
			r.process.Env[i], unknown = model.Variable{Name: variable.Name, Value: placeholder}, append(unknown, variable.Name)
		case read >= 0 && c.Process.Env[read].Unknown:
			r.secrets = append(r.secrets, variable.Value)
		}
	}
	for _, variable := range v.Env {
		const word = 12 // a longer value may be a URL with a password in it
		r.process.Env = append(r.process.Env, variable)
		if secret.Is(variable.Name, variable.Value) || len(variable.Value) > word && variable.Value[0] != '/' {
			r.secrets = append(r.secrets, variable.Value)
		}
	}
	if len(unknown) > 0 {
		v.noteDifference("%s in %s had a stand-in value; --env gives a real one", strings.Join(unknown, ", "), c.Name)
	}
	return r
}

// volumesOf puts an empty directory in place of storage whose mode is set outside the pod.
func volumesOf(pod *facts.Pod, ids *idMap) []model.Volume {
	volumes := pod.Volumes()
	for i := range volumes {
		if isReplaced(volumes[i]) {
			volumes[i].Type = model.Scratch
		}
		volumes[i].Group = ids.optional(volumes[i].Group)
	}
	return volumes
}

func isReplaced(volume model.Volume) bool {
	return volume.Type == model.Foreign || volume.Type == model.Persistent && volume.Group == nil
}

// namespaced matches the sysctls that touch only a container's own namespaces.
var namespaced = lazy.Regexp(`^(net\.|kernel\.(shm|msg|sem)|fs\.mqueue\.)[\w.-]*$`)

func (v *verifier) sysctls(pod *facts.Pod, portFloor int) []string {
	const pingRange = "net.ipv4.ping_group_range"
	var own []string
	ping := "0 " + strconv.FormatInt(v.engine.MaxID, 10)
	for _, sysctl := range pod.Decision.Pod.Sysctls {
		switch name := strings.ReplaceAll(sysctl.Name, "/", "."); {
		case name == facts.PortFloorSysctl:
		case name == pingRange && !v.engine.Rootless:
			ping = sysctl.Value
		case namespaced.MatchString(name) && name != pingRange && !strings.Contains(sysctl.Value, ","):
			own = append(own, name+"="+sysctl.Value)
		default:
			v.noteDifference("the sysctl %s was not set", name)
		}
	}
	return append([]string{facts.PortFloorSysctl + "=" + strconv.Itoa(portFloor), pingRange + "=" + ping}, own...)
}

// idMap finds room for IDs that are beyond a rootless engine's range. To a
// program, any UID that its image does not know is like any other.
type idMap struct {
	verifier *verifier
	beyond   []int64
}

// firstSpareID is in a stretch that no distribution gives to an account.
const firstSpareID = 61900

func (m *idMap) of(id int64) int64 {
	highest := m.verifier.engine.MaxID
	if id <= highest || highest == 0 {
		return id
	}
	if !slices.Contains(m.beyond, id) {
		m.beyond = append(m.beyond, id)
	}
	spare := min(firstSpareID, highest) - int64(slices.Index(m.beyond, id))
	m.verifier.noteDifference("this engine has no ID above %d, so %d stood in for %d", highest, spare, id)
	return spare
}

func (m *idMap) optional(id *int64) *int64 {
	if id == nil {
		return nil
	}
	return new(m.of(*id))
}

var notInHostname = lazy.Regexp(`[^a-z0-9-]+`)

// hostname is a StatefulSet's first, which is also what facts gives for metadata.name.
func (c podConfig) hostname() string {
	if c.pod.Bare() {
		return "pod"
	}
	name := notInHostname.ReplaceAllString(cmp.Or(c.pod.Spec().Hostname, c.pod.Workload.Name+"-0"), "-")
	return strings.TrimLeft(name[max(0, len(name)-63):], "-")
}
