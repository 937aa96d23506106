package layer

import (
	"encoding/binary"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
)

// capabilityNames is in the order of linux/capability.h.
var capabilityNames = [...]string{
	"CHOWN", "DAC_OVERRIDE", "DAC_READ_SEARCH", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID", "SETPCAP",
	"LINUX_IMMUTABLE", "NET_BIND_SERVICE", "NET_BROADCAST", "NET_ADMIN", "NET_RAW", "IPC_LOCK", "IPC_OWNER",
	"SYS_MODULE", "SYS_RAWIO", "SYS_CHROOT", "SYS_PTRACE", "SYS_PACCT", "SYS_ADMIN", "SYS_BOOT", "SYS_NICE",
	"SYS_RESOURCE", "SYS_TIME", "SYS_TTY_CONFIG", "MKNOD", "LEASE", "AUDIT_WRITE", "AUDIT_CONTROL", "SETFCAP",
	"MAC_OVERRIDE", "MAC_ADMIN", "SYSLOG", "WAKE_ALARM", "BLOCK_SUSPEND", "AUDIT_READ", "PERFMON", "BPF",
	"CHECKPOINT_RESTORE",
}

const maxCapabilitySize = 24

// decodeCapabilities reads the kernel's vfs_cap_data: a revision with the
// effective flag, then pairs of permitted and inheritable words. Revision 3 adds
// the UID that was root where the file was built, which is disregarded: the
// author asked for the capability either way.
func decodeCapabilities(raw string) *tree.Caps {
	word := func(i int) uint64 { return uint64(binary.LittleEndian.Uint32([]byte(raw[4*i:]))) }
	var permitted uint64
	switch {
	case len(raw) == 12 && raw[3] == 1:
		permitted = word(1)
	case len(raw) == 20 && raw[3] == 2, len(raw) == 24 && raw[3] == 3:
		permitted = word(1) | word(3)<<32
	default:
		return nil
	}
	caps := &tree.Caps{Effective: word(0)&1 != 0}
	for bit, name := range capabilityNames { // the kernel masks off the bits that it does not know
		if permitted>>bit&1 != 0 {
			caps.Permitted = append(caps.Permitted, name)
		}
	}
	return caps
}
