package tracer

import "syscall"

const (
	auditArch = 0xc00000b7

	sysFstatat        = syscall.SYS_FSTATAT
	sysProcessVMReadv = syscall.SYS_PROCESS_VM_READV
	sysRenameat2      = syscall.SYS_RENAMEAT2
	sysExecveat       = syscall.SYS_EXECVEAT
	sysStatx          = 291
)

// olderCalls is empty, as this architecture has only the calls that take a directory's descriptor.
var olderCalls map[int64]call
