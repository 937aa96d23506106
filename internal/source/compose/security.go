package compose

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/workload"
)

func (c *conversion) setSecurity() {
	config, own, pod := c.config, &corev1.SecurityContext{}, &corev1.PodSecurityContext{}
	c.container.SecurityContext, c.pod.SecurityContext = own, pod
	c.pod.HostNetwork, c.pod.HostPID, c.pod.HostIPC = config.NetworkMode == "host", config.Pid == "host", config.Ipc == "host"
	if config.Privileged {
		own.Privileged = new(true)
	}
	if config.ReadOnly {
		own.ReadOnlyRootFilesystem = new(true)
	}
	if len(config.CapAdd)+len(config.CapDrop) > 0 {
		own.Capabilities = &corev1.Capabilities{Add: c.capabilities(config.CapAdd), Drop: c.capabilities(config.CapDrop)}
	}
	user, group, _ := strings.Cut(config.User, ":")
	own.RunAsUser, own.RunAsGroup = c.id("user", user), c.id("group", group)
	for _, name := range config.GroupAdd {
		if id := c.id("group", name); id != nil {
			pod.SupplementalGroups = append(pod.SupplementalGroups, *id)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(config.Sysctls)) {
		pod.Sysctls = append(pod.Sysctls, corev1.Sysctl{Name: name, Value: config.Sysctls[name]})
	}
	for _, option := range config.SecurityOpt {
		setOption(own, strings.ReplaceAll(option, "=", ":"))
	}
	c.addPlaceholders()
}

func (c *conversion) capabilities(names []string) (all []corev1.Capability) {
	for _, name := range names {
		if !c.unset.in(name) {
			all = append(all, corev1.Capability(strings.TrimPrefix(strings.ToUpper(name), "CAP_")))
		}
	}
	return all
}

// id returns nil for a name, which a pod cannot give.
func (c *conversion) id(what, name string) *int64 {
	id, err := strconv.ParseInt(name, 10, 64)
	if err == nil || name == "root" {
		return &id
	}
	if name != "" && !c.unset.in(name) {
		c.leave("a pod cannot ask for the %s %s by name, so it is judged without that", what, name)
	}
	return nil
}

// setOption takes one of security_opt. OpenShift has no AppArmor, so that makes no difference.
func setOption(own *corev1.SecurityContext, option string) {
	switch kind, value, _ := strings.Cut(option, ":"); {
	case kind == "no-new-privileges" && value != "false" && own.Privileged == nil:
		own.AllowPrivilegeEscalation = new(false)
	case kind == "seccomp" && value == "unconfined":
		own.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeUnconfined}
	case kind == "seccomp" && value != "builtin":
		own.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeLocalhost, LocalhostProfile: new(value[strings.LastIndexByte(value, '/')+1:])}
	case kind == "systempaths":
		own.ProcMount = new(corev1.UnmaskedProcMount)
	case kind == "label" && value == "disable":
		own.SELinuxOptions = &corev1.SELinuxOptions{Type: "spc_t"}
	case kind == "label" && strings.HasPrefix(value, "type:"):
		own.SELinuxOptions = &corev1.SELinuxOptions{Type: strings.TrimPrefix(value, "type:")}
	}
}

// addPlaceholders lists the attributes that admission looks at, and that an unset variable decides.
func (c *conversion) addPlaceholders() {
	config, unsettled := c.config, c.unsettled[c.config.Name]
	values := map[string][]string{
		"user": {config.User}, "group_add": config.GroupAdd, "cap_add": config.CapAdd, "security_opt": config.SecurityOpt,
		"network_mode": {config.NetworkMode}, "pid": {config.Pid}, "ipc": {config.Ipc},
		"privileged": {unsettled["privileged"]}, "read_only": {unsettled["read_only"]}, "volumes": {unsettled["volumes"]},
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if i := slices.IndexFunc(values[key], c.unset.in); i >= 0 {
			at, _ := c.origin.find(key)
			c.Workload.Placeholders = append(c.Workload.Placeholders, workload.Placeholder{Field: key, Text: reference.FindString(values[key][i]), Source: at})
		}
	}
}
