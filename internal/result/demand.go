package result

import "strings"

// Demand is one thing that takes a pod above restricted, or that an SCC allows beyond restricted-v2.
type Demand struct {
	Code      DemandCode `json:"code,omitempty"`
	Privilege Privilege  `json:"privilege"`
	Reason    string     `json:"reason"`
	// ByDefault is true where the pod does not ask for it, and the platform gives it to all of its kind.
	ByDefault bool `json:"byDefault,omitempty"`
}

// DemandCode says what a demand is for, and never changes once released. Some are followed by a value, or by * for any.
type DemandCode string

// The codes of demands.
const (
	DemandPrivileged   DemandCode = "privileged"
	DemandHostProcess  DemandCode = "hostProcess"
	DemandHostNetwork  DemandCode = "hostNetwork"
	DemandHostPID      DemandCode = "hostPID"
	DemandHostIPC      DemandCode = "hostIPC"
	DemandHostPort     DemandCode = "hostPort"
	DemandRoot         DemandCode = "root"
	DemandOwnUID       DemandCode = "runAsUser"
	DemandOwnGroup     DemandCode = "fsGroup"
	DemandEscalation   DemandCode = "allowPrivilegeEscalation"
	DemandSELinuxLevel DemandCode = "seLinuxLevel"
	DemandEverySCC     DemandCode = "everySCC" // those that are yet to be made too

	DemandHostWrite   DemandCode = "hostPathWrite:"
	DemandHostRead    DemandCode = "hostPathRead:"
	DemandVolume      DemandCode = "volume:"
	DemandSysctl      DemandCode = "sysctl:"
	DemandCapability  DemandCode = "capability:"
	DemandSELinuxType DemandCode = "seLinuxType:"
	DemandSeccomp     DemandCode = "seccomp:"
)

// For adds the value that a code is about.
func (c DemandCode) For(value string) DemandCode { return c + DemandCode(value) }

// Covers reports whether whoever has c gains nothing by other.
func (c DemandCode) Covers(other DemandCode) bool {
	kind, value, _ := strings.Cut(string(c), ":")
	otherKind, otherValue, _ := strings.Cut(string(other), ":")
	switch DemandCode(kind + ":") {
	case DemandHostWrite, DemandHostRead:
		isBelow := otherValue == value || strings.HasPrefix(otherValue, strings.TrimSuffix(value, "/")+"/")
		return isBelow && (otherKind == kind || DemandCode(otherKind+":") == DemandHostRead)
	default:
	}
	switch c {
	case other:
		return true
	case DemandPrivileged:
		return other != DemandEverySCC
	case DemandRoot:
		return other == DemandOwnUID
	case DemandHostNetwork:
		return other == DemandHostPort
	case DemandCapability.For("ALL"), DemandSeccomp.For("unconfined"):
		return otherKind == kind
	default:
		prefix, isPattern := strings.CutSuffix(string(c), "*")
		return isPattern && strings.HasPrefix(string(other), prefix)
	}
}

// Highest returns the first of the demands at the highest level, which is restricted if there is none.
func Highest(demands []Demand) Demand {
	highest := Demand{Privilege: Restricted}
	for _, demand := range demands {
		if demand.Privilege.Rank() > highest.Privilege.Rank() {
			highest = demand
		}
	}
	return highest
}

// Level returns how far a demand can take a pod. Nonroot is what nonroot-v2 allows,
// and the capabilities that reach no further than the container's own processes.
func (c DemandCode) Level() Privilege {
	switch kind, value, _ := strings.Cut(string(c), ":"); {
	case c == DemandPrivileged, c == DemandHostProcess, c == DemandEverySCC:
		return Privileged
	case DemandCode(kind+":") == DemandCapability:
		return capabilityLevel(value)
	case c == DemandOwnUID, c == DemandOwnGroup, c == DemandSELinuxLevel, strings.HasPrefix(string(c), string(DemandSeccomp.For("localhost/"))):
		return NonRoot
	case c == DemandRoot, c == DemandEscalation, c == DemandVolume.For("nfs"), DemandCode(kind+":") == DemandSeccomp, DemandCode(kind+":") == DemandSysctl:
		return Root
	}
	return Host
}

// capabilityLevel ranks a capability by what it can be turned into. One that is not known counts as root's.
func capabilityLevel(name string) Privilege {
	switch name {
	case "NET_BIND_SERVICE":
		return Restricted
	case "IPC_LOCK", "SYS_NICE", "SYS_RESOURCE", "KILL", "AUDIT_WRITE", "LEASE":
		return NonRoot
	case "SYS_TIME", "SYSLOG", "PERFMON", "AUDIT_CONTROL", "AUDIT_READ":
		return Host
	case "*", "ALL", "SYS_ADMIN", "SYS_MODULE", "SYS_RAWIO", "SYS_BOOT", "BPF", "DAC_READ_SEARCH", "MAC_ADMIN", "MAC_OVERRIDE":
		return Privileged
	}
	return Root
}
