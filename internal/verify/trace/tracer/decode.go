//go:build linux && (amd64 || arm64)

package tracer

import (
	"bytes"
	"encoding/binary"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/sccfit/sccfit/internal/verify/trace"
)

// entered is a call that a thread is in.
type entered struct {
	call
	tid       int
	arguments [6]uint64
}

func (e *entered) value(a argument) uint64 { return e.arguments[a.index()] }

var denials = map[syscall.Errno]string{syscall.EACCES: "EACCES", syscall.EPERM: "EPERM", syscall.EROFS: "EROFS"}

// events describes the call, which the thread must still be stopped in. It returns none for one that tells nothing.
func (e *entered) events(errno syscall.Errno) []trace.Event {
	event := trace.Event{Call: e.name, Op: e.op, Directory: e.directory, Capability: e.capability, Error: denials[errno]}
	switch {
	case errno != 0 && !event.Denied(), errno == 0 && e.keepsIDs(), e.times != 0 && e.value(e.times) == 0:
		return nil
	case e.address != 0:
		return e.bound(event)
	case e.openFlags != 0:
		event.Op, event.Directory = opening(e.value(e.openFlags))
	case e.openHow != 0:
		var flags [8]byte
		readMemory(e.tid, e.value(e.openHow), flags[:])
		event.Op, event.Directory = opening(binary.NativeEndian.Uint64(flags[:]))
	case e.accessMode != 0:
		event.Op = accessing(e.value(e.accessMode), event.Denied())
	}
	if errno == 0 && (event.Op == trace.Look || event.Op == trace.Enter || event.Op == trace.Privileged) {
		return nil
	}
	if event.Path = e.pathAt(e.place); e.to == (place{}) {
		return []trace.Event{event}
	}
	renamed := event
	renamed.Op, renamed.Path = trace.Replace, e.pathAt(e.to)
	return []trace.Event{event, renamed}
}

// keepsIDs reports whether a call names only the container's own IDs, which any identity may.
func (e *entered) keepsIDs() bool {
	other := func(own int) func(argument) bool {
		return func(a argument) bool { return int32(e.value(a)) != -1 && uint32(e.value(a)) != uint32(own) }
	}
	return len(e.uids)+len(e.gids) > 0 && !slices.ContainsFunc(e.uids, other(os.Getuid())) && !slices.ContainsFunc(e.gids, other(os.Getgid()))
}

func opening(flags uint64) (op trace.Op, directory bool) {
	const pathOnly = 0x200000
	switch directory = flags&syscall.O_DIRECTORY != 0; { // O_TMPFILE includes it
	case flags&pathOnly != 0:
		return trace.Look, directory
	case flags&(syscall.O_ACCMODE|syscall.O_CREAT|syscall.O_TRUNC) != 0:
		return trace.Write, directory
	}
	return trace.Read, directory
}

func accessing(mode uint64, denied bool) trace.Op {
	const executeOK, writeOK = 1, 2
	switch {
	case mode&writeOK != 0:
		return trace.TestWrite
	case mode&executeOK != 0 && denied:
		return trace.Execute
	}
	return trace.Look
}

func (e *entered) bound(event trace.Event) []trace.Event {
	const shortest = 4
	address := make([]byte, min(max(uint32(e.value(e.address+1)), shortest), syscall.SizeofSockaddrUnix))
	if address = readMemory(e.tid, e.value(e.address), address); len(address) < shortest {
		if event.Op = trace.Bind; event.Denied() {
			return []trace.Event{event}
		}
		return nil
	}
	switch binary.NativeEndian.Uint16(address) {
	case syscall.AF_INET, syscall.AF_INET6:
		if event.Op, event.Port = trace.Bind, int(binary.BigEndian.Uint16(address[2:])); event.Port != 0 {
			return []trace.Event{event}
		}
	case syscall.AF_UNIX:
		if name, _, _ := bytes.Cut(address[2:], []byte{0}); len(name) > 0 { // an abstract socket is no file
			event.Op, event.Path = trace.Write, e.resolve(atCurrentDirectory, string(name))
			return []trace.Event{event}
		}
	}
	return nil
}

func (e *entered) pathAt(at place) string {
	if at == (place{}) {
		return ""
	}
	descriptor, name := atCurrentDirectory, ""
	if at.descriptor != 0 {
		descriptor = int(int32(e.value(at.descriptor)))
	}
	if at.path != 0 && e.value(at.path) != 0 {
		var read bool
		if name, read = readString(e.tid, e.value(at.path)); !read {
			return ""
		}
	}
	return e.resolve(descriptor, name)
}

func (e *entered) resolve(descriptor int, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	link := "fd/" + strconv.Itoa(descriptor)
	if descriptor == atCurrentDirectory {
		link = "cwd"
	}
	base := readProcLink(e.tid, link)
	if base == "" {
		return ""
	}
	if !path.IsAbs(base) { // a pipe or a socket
		return procPath(e.tid, link)
	}
	return path.Join(strings.TrimSuffix(base, " (deleted)"), name)
}

func procPath(tid int, name string) string { return "/proc/" + strconv.Itoa(tid) + "/" + name }

// readProcLink reads a link of a thread's in /proc. Root may read those of another user only as that user.
func readProcLink(tid int, name string) string {
	target, err := os.Readlink(procPath(tid, name))
	var owner syscall.Stat_t
	if err != nil && os.Getuid() == 0 && syscall.Stat(procPath(tid, ""), &owner) == nil {
		actAs := func(uid, gid uint32) { // in this thread alone; a refusal shows in the link that is not read
			_, _, _ = syscall.RawSyscall(syscall.SYS_SETFSGID, uintptr(gid), 0, 0)
			_, _, _ = syscall.RawSyscall(syscall.SYS_SETFSUID, uintptr(uid), 0, 0)
		}
		actAs(owner.Uid, owner.Gid)
		target, _ = os.Readlink(procPath(tid, name))
		actAs(0, uint32(os.Getgid()))
	}
	return target
}

// describeProgram adds what a process has become to the event of its exec.
func describeProgram(pid int, event *trace.Event) {
	const mostArguments, longestArgument = 32, 512
	line, _ := os.ReadFile(procPath(pid, "cmdline")) // it may have been killed
	for argument := range bytes.SplitSeq(bytes.TrimSuffix(line, []byte{0}), []byte{0}) {
		if len(event.Arguments) < mostArguments {
			event.Arguments = append(event.Arguments, string(argument[:min(len(argument), longestArgument)]))
		}
	}
	var process syscall.Stat_t
	_ = syscall.Stat(procPath(pid, ""), &process)                     // the same
	for _, name := range []string{event.Path, procPath(pid, "exe")} { // they differ for a script
		var file syscall.Stat_t
		if syscall.Stat(name, &file) != nil {
			continue
		}
		size, _ := syscall.Getxattr(name, "security.capability", nil) // most files have none
		event.Elevates = event.Elevates || size > 0 ||
			file.Mode&syscall.S_ISUID != 0 && file.Uid != process.Uid || file.Mode&syscall.S_ISGID != 0 && file.Gid != process.Gid
	}
}
