//go:build linux && (amd64 || arm64)

package tracer

import (
	"maps"
	"syscall"

	"github.com/sccfit/sccfit/internal/verify/trace"
)

// argument is a position among a call's arguments, from 1. Zero is none.
type argument int

func (a argument) index() int { return int(a) - 1 }

// place is where a call's arguments name a file: a path from a directory's descriptor, or either alone.
type place struct{ descriptor, path argument }

// call says how to read one system call.
type call struct {
	name string
	op   trace.Op
	place
	to         place // the new name in a rename
	directory  bool
	capability string

	openFlags  argument
	openHow    argument // points to the flags
	statFlags  argument
	accessMode argument
	times      argument
	address    argument // a socket's, with its length next
	uids, gids []argument
}

var (
	byPath       = place{path: 1}
	byDescriptor = place{descriptor: 1}
	byBoth       = place{descriptor: 1, path: 2}
)

// These have one number on every architecture.
const sysOpenat2, sysFaccessat2, sysFchmodat2 = 437, 439, 452

const (
	atCurrentDirectory = -100
	atEmptyPath        = 0x1000
)

// calls are those that an identity can be denied, by number.
var calls = func() map[int64]call {
	all := map[int64]call{
		syscall.SYS_OPENAT:    {name: "openat", place: byBoth, openFlags: 3},
		sysOpenat2:            {name: "openat2", place: byBoth, openHow: 3},
		syscall.SYS_TRUNCATE:  {name: "truncate", op: trace.Write, place: byPath},
		syscall.SYS_MKDIRAT:   {name: "mkdirat", op: trace.Write, place: byBoth, directory: true},
		syscall.SYS_MKNODAT:   {name: "mknodat", op: trace.Write, place: byBoth},
		syscall.SYS_SYMLINKAT: {name: "symlinkat", op: trace.Write, place: place{2, 3}},
		syscall.SYS_LINKAT:    {name: "linkat", op: trace.Write, place: place{3, 4}},
		syscall.SYS_UNLINKAT:  {name: "unlinkat", op: trace.Remove, place: byBoth},
		syscall.SYS_RENAMEAT:  {name: "renameat", op: trace.Remove, place: byBoth, to: place{3, 4}},
		sysRenameat2:          {name: "renameat2", op: trace.Remove, place: byBoth, to: place{3, 4}},
		syscall.SYS_FACCESSAT: {name: "faccessat", place: byBoth, accessMode: 3},
		sysFaccessat2:         {name: "faccessat2", place: byBoth, accessMode: 3},
		sysFstatat:            {name: "fstatat", op: trace.Look, place: byBoth, statFlags: 4},
		sysStatx:              {name: "statx", op: trace.Look, place: byBoth, statFlags: 3},
		syscall.SYS_CHDIR:     {name: "chdir", op: trace.Enter, place: byPath, directory: true},
		syscall.SYS_EXECVE:    {name: "execve", op: trace.Execute, place: byPath},
		sysExecveat:           {name: "execveat", op: trace.Execute, place: byBoth},
		syscall.SYS_FCHMOD:    {name: "fchmod", op: trace.Chmod, place: byDescriptor},
		syscall.SYS_FCHMODAT:  {name: "fchmodat", op: trace.Chmod, place: byBoth},
		sysFchmodat2:          {name: "fchmodat2", op: trace.Chmod, place: byBoth},
		syscall.SYS_UTIMENSAT: {name: "utimensat", op: trace.Chmod, place: byBoth, times: 3},
		syscall.SYS_FCHOWN:    {name: "fchown", op: trace.Chown, place: byDescriptor, uids: []argument{2}, gids: []argument{3}},
		syscall.SYS_FCHOWNAT:  {name: "fchownat", op: trace.Chown, place: byBoth, uids: []argument{3}, gids: []argument{4}},
		syscall.SYS_BIND:      {name: "bind", address: 2},
		syscall.SYS_SETUID:    {name: "setuid", op: trace.SwitchUser, capability: "SETUID", uids: []argument{1}},
		syscall.SYS_SETREUID:  {name: "setreuid", op: trace.SwitchUser, capability: "SETUID", uids: []argument{1, 2}},
		syscall.SYS_SETRESUID: {name: "setresuid", op: trace.SwitchUser, capability: "SETUID", uids: []argument{1, 2, 3}},
		syscall.SYS_SETGID:    {name: "setgid", op: trace.SwitchUser, capability: "SETGID", gids: []argument{1}},
		syscall.SYS_SETREGID:  {name: "setregid", op: trace.SwitchUser, capability: "SETGID", gids: []argument{1, 2}},
		syscall.SYS_SETRESGID: {name: "setresgid", op: trace.SwitchUser, capability: "SETGID", gids: []argument{1, 2, 3}},
		syscall.SYS_SETGROUPS: {name: "setgroups", op: trace.SwitchUser, capability: "SETGID"},

		syscall.SYS_SOCKET:             {name: "socket", op: trace.Privileged, capability: "NET_RAW"},
		syscall.SYS_CHROOT:             {name: "chroot", op: trace.Privileged, capability: "SYS_CHROOT"},
		syscall.SYS_MOUNT:              {name: "mount", op: trace.Privileged, capability: "SYS_ADMIN"},
		syscall.SYS_CAPSET:             {name: "capset", op: trace.Privileged, capability: "SETPCAP"},
		syscall.SYS_SETPRIORITY:        {name: "setpriority", op: trace.Privileged, capability: "SYS_NICE"},
		syscall.SYS_SCHED_SETSCHEDULER: {name: "sched_setscheduler", op: trace.Privileged, capability: "SYS_NICE"},
		syscall.SYS_SETRLIMIT:          {name: "setrlimit", op: trace.Privileged, capability: "SYS_RESOURCE"},
		syscall.SYS_PRLIMIT64:          {name: "prlimit", op: trace.Privileged, capability: "SYS_RESOURCE"},
		syscall.SYS_MLOCK:              {name: "mlock", op: trace.Privileged, capability: "IPC_LOCK"},
		syscall.SYS_MLOCKALL:           {name: "mlockall", op: trace.Privileged, capability: "IPC_LOCK"},
	}
	maps.Copy(all, olderCalls)
	return all
}()
