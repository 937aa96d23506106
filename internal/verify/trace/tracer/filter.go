//go:build linux && (amd64 || arm64)

package tracer

import (
	"syscall"
	"unsafe"
)

// installFilter makes the kernel stop this thread, and all that come of it, at the calls in the table alone.
func installFilter() error {
	const (
		load, ifEqual, ifSet = syscall.BPF_LD | syscall.BPF_W | syscall.BPF_ABS, syscall.BPF_JMP | syscall.BPF_JEQ, syscall.BPF_JMP | syscall.BPF_JSET
		// Offsets in seccomp_data.
		number, architecture, firstArgument = 0, 4, 16

		setNoNewPrivileges, filterMode = 38, 2
	)
	allow, stop := syscall.SockFilter{Code: syscall.BPF_RET, K: 0x7fff0000}, syscall.SockFilter{Code: syscall.BPF_RET, K: 0x7ff00000}
	filter := []syscall.SockFilter{{Code: load, K: architecture}, {Code: ifEqual, K: auditArch, Jt: 1}, allow, {Code: load, K: number}}
	for n, c := range calls {
		then := []syscall.SockFilter{stop}
		if c.statFlags != 0 { // the C library's fstat, which is frequent and is never denied
			then = []syscall.SockFilter{{Code: load, K: firstArgument + 8*uint32(c.statFlags.index())}, {Code: ifSet, K: atEmptyPath, Jf: 1}, allow, stop}
		}
		filter = append(append(filter, syscall.SockFilter{Code: ifEqual, K: uint32(n), Jf: uint8(len(then))}), then...)
	}
	filter = append(filter, allow)

	program := syscall.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, setNoNewPrivileges, 1, 0, 0, 0, 0); errno != 0 {
		return errno
	}
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_SECCOMP, filterMode, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
