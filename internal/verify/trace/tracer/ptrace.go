//go:build linux && (amd64 || arm64)

package tracer

import (
	"bytes"
	"fmt"
	"syscall"
	"unsafe"
)

// What package syscall lacks of ptrace(2).
const (
	ptraceSeize          = 0x4206
	ptraceListen         = 0x4208
	ptraceGetSyscallInfo = 0x420e

	optionTraceSeccomp = 1 << 7
	optionExitKill     = 1 << 20

	eventSeccomp = 7
	eventStop    = 128

	syscallStop = syscall.SIGTRAP | 0x80
)

func ptrace(request, tid int, data uintptr) error {
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PTRACE, uintptr(request), uintptr(tid), 0, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// seize traces a process, and every thread and child that it will have.
func seize(pid int) error {
	const options = syscall.PTRACE_O_TRACESYSGOOD | syscall.PTRACE_O_TRACEEXEC | optionTraceSeccomp | optionExitKill |
		syscall.PTRACE_O_TRACEFORK | syscall.PTRACE_O_TRACEVFORK | syscall.PTRACE_O_TRACECLONE
	if err := ptrace(ptraceSeize, pid, options); err != nil {
		return fmt.Errorf("ptrace: %w", err)
	}
	return nil
}

// syscallInfo is the kernel's ptrace_syscall_info.
type syscallInfo struct {
	_    [4]byte
	arch uint32
	_    [2]uint64
	// value is the call's number as it is entered, and its result as it returns.
	value     int64
	arguments [6]uint64
	_         uint64
}

func infoOf(tid int) (info syscallInfo, err error) {
	_, _, errno := syscall.RawSyscall6(syscall.SYS_PTRACE, ptraceGetSyscallInfo, uintptr(tid), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	if errno != 0 {
		return info, errno
	}
	return info, nil
}

// readMemory fills as much of a buffer as it can from a stopped thread.
func readMemory(tid int, address uint64, buffer []byte) []byte {
	local, remote := syscall.Iovec{Base: &buffer[0], Len: uint64(len(buffer))}, [2]uint64{address, uint64(len(buffer))}
	count, _, errno := syscall.RawSyscall6(sysProcessVMReadv, uintptr(tid), uintptr(unsafe.Pointer(&local)), 1, uintptr(unsafe.Pointer(&remote)), 1, 0)
	if errno == 0 {
		return buffer[:count]
	}
	// This is slower, and is still allowed once the thread belongs to another user.
	peeked, _ := syscall.PtracePeekData(tid, uintptr(address), buffer)
	return buffer[:peeked]
}

// readString reads in aligned pieces, as the page after the string may not be mapped.
func readString(tid int, address uint64) (string, bool) {
	const piece = 256
	var text []byte
	for buffer := make([]byte, piece); len(text) < syscall.PathMax; {
		read := readMemory(tid, address, buffer[:piece-address%piece])
		before, _, ended := bytes.Cut(read, []byte{0})
		if text = append(text, before...); ended || len(read) == 0 {
			return string(text), ended
		}
		address += uint64(len(read))
	}
	return "", false
}
