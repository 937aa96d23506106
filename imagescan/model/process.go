package model

import "strings"

// Process is what a container runtime is asked to start. Whatever is left
// unset comes from the image.
type Process struct {
	Image ImageName // what the pod calls its image, which picks the recordings that are replayed

	UID, GID     *int64
	Groups       []int64 // supplementary, the volumes' group included
	StrictGroups bool    // ignore memberships in the image's /etc/group

	Capabilities    []string // the bounding set, without "CAP_"
	NoNewPrivileges bool
	Privileged      bool // /proc/sys and /sys are writable
	PortFloor       int  // the lowest port that needs no capability: 1024 unless a sysctl lowers it

	Command, Args []string // override ENTRYPOINT and CMD, as in a pod
	Env           []Variable
	MoreEnv       bool // further variables are set, and their names are not known
	WorkingDir    string

	Mounts       []Mount
	ReadOnlyRoot bool
	NoToken      bool // no service account token is mounted
}

// Capabilities are all of Linux's, without "CAP_".
var Capabilities = strings.Fields(`AUDIT_CONTROL AUDIT_READ AUDIT_WRITE BLOCK_SUSPEND BPF CHECKPOINT_RESTORE CHOWN
	DAC_OVERRIDE DAC_READ_SEARCH FOWNER FSETID IPC_LOCK IPC_OWNER KILL LEASE LINUX_IMMUTABLE MAC_ADMIN MAC_OVERRIDE MKNOD
	NET_ADMIN NET_BIND_SERVICE NET_BROADCAST NET_RAW PERFMON SETFCAP SETGID SETPCAP SETUID SYSLOG SYS_ADMIN SYS_BOOT SYS_CHROOT
	SYS_MODULE SYS_NICE SYS_PACCT SYS_PTRACE SYS_RAWIO SYS_RESOURCE SYS_TIME SYS_TTY_CONFIG WAKE_ALARM`)

// Variable is an environment variable.
type Variable struct {
	Name, Value string
	Unknown     bool // set, but to a value that is not known, such as a Secret's
}

// Mount places a Volume in a container.
type Mount struct {
	Volume   string
	Path     string
	SubPath  string
	ReadOnly bool
}

// VolumeType says what a volume holds when it is first mounted.
type VolumeType string

// The kinds of volume.
const (
	Scratch    VolumeType = "scratch"    // empty, root's, 0777: an emptyDir
	Projected  VolumeType = "projected"  // read-only files: a ConfigMap, a Secret and their kin
	Persistent VolumeType = "persistent" // root's, 0755, and may hold earlier data: a claim
	Foreign    VolumeType = "foreign"    // owner, mode and content unknown: a host path, NFS
)

// Volume is storage that a pod's containers can mount.
type Volume struct {
	Name      string
	Type      VolumeType
	Group     *int64 // the fsGroup, where it applies to this volume
	Files     []VolumeFile
	MoreFiles bool // a Projected volume holds further files, whose names are not known
	Mode      Mode // of those further files; zero if it is not known
}

// VolumeFile is a file of a Projected volume.
type VolumeFile struct {
	Path    string // relative to the volume
	Mode    Mode
	UID     int64 // root, for all but a token
	Content []byte
	Unknown bool // the content is not known
}

// Identity is who a process is, as CRI-O sets it up.
type Identity struct {
	UID, GID int64
	Groups   []int64 // sorted, the primary group included
	Name     string  // empty if /etc/passwd has no entry for the UID, even after injection
	Injected bool    // the runtime added that entry
	Home     string
}
