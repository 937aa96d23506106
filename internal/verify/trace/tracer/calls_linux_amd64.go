package tracer

import (
	"syscall"

	"github.com/sccfit/sccfit/internal/verify/trace"
)

const (
	auditArch = 0xc000003e

	sysFstatat        = syscall.SYS_NEWFSTATAT
	sysProcessVMReadv = 310
	sysRenameat2      = 316
	sysExecveat       = 322
	sysStatx          = 332
)

// olderCalls take no directory's descriptor.
var olderCalls = map[int64]call{
	syscall.SYS_OPEN:    {name: "open", place: byPath, openFlags: 2},
	syscall.SYS_CREAT:   {name: "creat", op: trace.Write, place: byPath},
	syscall.SYS_MKDIR:   {name: "mkdir", op: trace.Write, place: byPath, directory: true},
	syscall.SYS_MKNOD:   {name: "mknod", op: trace.Write, place: byPath},
	syscall.SYS_SYMLINK: {name: "symlink", op: trace.Write, place: place{path: 2}},
	syscall.SYS_LINK:    {name: "link", op: trace.Write, place: place{path: 2}},
	syscall.SYS_UNLINK:  {name: "unlink", op: trace.Remove, place: byPath},
	syscall.SYS_RMDIR:   {name: "rmdir", op: trace.Remove, place: byPath},
	syscall.SYS_RENAME:  {name: "rename", op: trace.Remove, place: byPath, to: place{path: 2}},
	syscall.SYS_ACCESS:  {name: "access", place: byPath, accessMode: 2},
	syscall.SYS_STAT:    {name: "stat", op: trace.Look, place: byPath},
	syscall.SYS_LSTAT:   {name: "lstat", op: trace.Look, place: byPath},
	syscall.SYS_CHMOD:   {name: "chmod", op: trace.Chmod, place: byPath},
	syscall.SYS_UTIME:   {name: "utime", op: trace.Chmod, place: byPath, times: 2},
	syscall.SYS_UTIMES:  {name: "utimes", op: trace.Chmod, place: byPath, times: 2},
	syscall.SYS_CHOWN:   {name: "chown", op: trace.Chown, place: byPath, uids: []argument{2}, gids: []argument{3}},
	syscall.SYS_LCHOWN:  {name: "lchown", op: trace.Chown, place: byPath, uids: []argument{2}, gids: []argument{3}},
}
