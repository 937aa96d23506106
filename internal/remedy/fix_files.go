package remedy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
)

// protectedPaths are the paths that are never made writable: whoever can write them can
// become someone else, or replace the system's programs.
var protectedPaths = strings.Fields(`/ /etc /etc/passwd /etc/group /etc/shadow /etc/gshadow /etc/sudoers /etc/sudoers.d /etc/pam.d
	/bin /sbin /lib /lib64 /usr /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/local /usr/local/bin /usr/local/sbin`)

// sharedDirs are the directories that hold many programs' files. Where one needs a
// place in them, it is given that place and no more.
var sharedDirs = strings.Fields(`/home /media /mnt /opt /run /srv /tmp /usr/local/etc /usr/local/lib /usr/local/share /usr/share /usr/src
	/var /var/cache /var/lib /var/log /var/opt /var/run /var/spool /var/tmp`)

func isSystem(dir string) bool {
	return slices.Contains(protectedPaths, dir) || slices.Contains(sharedDirs, dir)
}

func (c failingContainer) makeWritable() []step {
	if c.fault.Volume != "" {
		return c.openVolume()
	}
	fixes := slices.Concat(c.moveHome(), c.moveWorkingDir(), c.joinGroup())
	if c.fault.Kind == model.FaultWrite && c.fault.Blocker != nil {
		fixes = append(fixes, c.shareForWriting()...)
	}
	fixes = slices.Concat(fixes, c.mountScratch(), c.mountClaim())
	if c.fault.Kind == model.FaultReadOnly && c.fault.Doubt == "" && c.SecurityContext != nil && facts.IsTrue(c.SecurityContext.ReadOnlyRootFilesystem) {
		readOnly := fieldAt[*bool](securityOf(c.Container), "readOnlyRootFilesystem")
		fixes = append(fixes, step{
			words: "remove readOnlyRootFilesystem from " + c.Name, fields: []result.FieldEdit{readOnly.remove()}, lastResort: true,
		})
	}
	return fixes
}

// openVolume gives the pod an fsGroup, where its SCC assigns none.
func (c failingContainer) openVolume() []step {
	uid := c.UID()
	if c.pod.Decision.Pod.FSGroup != nil || uid == nil {
		return nil
	}
	return []step{inPod("set fsGroup, which opens its volumes to the pod", fsGroup.set(uid))}
}

// moveWorkingDir is for a command that writes in its working directory, when that is /.
func (c failingContainer) moveWorkingDir() []step {
	if c.WorkingDir != "" || path.Clean("/"+c.Model.Config().WorkingDir) != "/" || path.Dir(c.fault.Path) != "/" || c.fault.Use == model.UseData {
		return nil
	}
	workingDir := fieldAt[string](c.Path(), "workingDir")
	return []step{inPod("work in /tmp instead of /", workingDir.set("/tmp"))}
}

// failsIfPresent matches the ways of making a directory that do not accept one that exists.
var failsIfPresent = lazy.Regexp(`\bmkdir(\s+[^-\s]|(Sync)?\([^,]*\))`)

func (c failingContainer) shareForWriting() []step {
	fault, blocker := c.fault, *c.fault.Blocker
	if fault.Missing&model.Write == 0 {
		return c.makeReadable() // a directory on the way cannot be searched
	}
	if _, err := c.Model.Stat(blocker.Path); err != nil && blocker.UnknownMode && blocker.Type == model.Directory { // an installer may have made it, or not
		return []step{c.forGroupZero("create "+blocker.Path+" for group 0", model.Change{Op: model.OpMakeDir, Path: blocker.Path})}
	}
	var fixes []step
	if !slices.Contains(protectedPaths, blocker.Path) {
		// A directory that is the program's own is opened whole, as it may write to all that is there.
		whole := blocker.Type == model.Directory && !isSystem(blocker.Path) && c.hasClosed(blocker.Path, model.Write) &&
			(fault.Use != "" && model.Within(blocker.Path, "/var") || fault.Use == model.UseData || fault.Use == model.UseHome || fault.Path == blocker.Path && fault.Use != "")
		whole = whole && protectedCode(c.Container, blocker.Path) == ""
		access := fault.Missing
		if whole {
			access = model.Read | model.Write | model.Execute
		}
		fixes = append(fixes, c.share(blocker.Path, access, whole))
	}
	besideCode := c.writesBesideCode()
	if !isSystem(blocker.Path) && !besideCode || fault.Path == blocker.Path {
		return fixes
	}
	// Making just the program's own place is narrower than opening the directory.
	name, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(fault.Path, blocker.Path), "/"), "/")
	own := path.Join(blocker.Path, name)
	if _, err := c.Model.Stat(own); err == nil {
		return fixes
	}
	switch {
	case fault.Directory && fault.Marker,
		rest == "" && fault.Directory && failsIfPresent.MatchString(fault.LastStep().Text):
		return fixes
	case rest != "" || fault.Directory:
		return append([]step{c.forGroupZero("create "+own+" for group 0", model.Change{Op: model.OpMakeDir, Path: own})}, fixes...)
	case slices.Contains(protectedPaths, own):
		return nil
	case fault.Marker:
		return fixes
	case besideCode || blocker.Path == "/var/log" || len(fixes) == 0: // elsewhere, PID files and sockets have to be made anew
		return append([]step{c.forGroupZero("create "+own+" for group 0", model.Change{Op: model.OpMakeFile, Path: own})}, fixes...)
	}
	return fixes
}

// writesBesideCode reports whether the directory that refuses holds code, and need not be opened for this write. Where
// the image's own user may write there, its program may write more than was seen, unless this is only a PID file or a log.
func (c failingContainer) writesBesideCode() bool {
	dir := c.fault.Blocker
	if dir.Type != model.Directory || isSystem(dir.Path) {
		return false
	}
	if exposedCode(c.Container, model.Change{Op: model.OpShare, Path: dir.Path}) != "" {
		return true
	}
	return hasShell(c.Container) && path.Dir(c.fault.Path) == dir.Path && slices.Contains([]string{".pid", ".log"}, path.Ext(c.fault.Path)) &&
		findCode(c.Container, dir.Path, func(model.File) bool { return true }) != ""
}

func (c failingContainer) makeReadable() []step {
	blocker := c.fault.Blocker
	if c.fault.Volume != "" {
		return c.openVolume()
	}
	if blocker == nil || strings.HasSuffix(blocker.Path, "shadow") && path.Dir(blocker.Path) == "/etc" {
		return nil
	}
	access := c.fault.Missing &^ model.Write
	if blocker.Type != model.Directory {
		return append(c.joinGroup(), c.share(blocker.Path, access, false))
	}
	// A closed directory of closed files is an application that was copied in
	// that way. A home is not opened whole: it may hold keys that nothing reads.
	whole := !isSystem(blocker.Path) && blocker.Path != "/root" && path.Dir(blocker.Path) != "/home" && c.hasClosed(blocker.Path, model.Read)
	return append(c.joinGroup(), c.share(blocker.Path, model.Read|model.Execute, whole))
}

// joinGroup is for a file that the image's own user has through a group, and would lose if it went to group 0.
func (c failingContainer) joinGroup() []step {
	file := c.fault.Blocker
	if file == nil || !reachedThroughGroup(c.Container, *file) || model.Access(file.Mode>>3)&c.fault.Missing != c.fault.Missing {
		return nil
	}
	return []step{inPod(fmt.Sprintf("add group %d, which has %s, to supplementalGroups", file.GID, file.Path), appendTo(supplementalGroups, file.GID))}
}

// reachedThroughGroup reports whether the image's own user has more access to a file than a stranger, only for being in its group.
func reachedThroughGroup(c *facts.Container, file model.File) bool {
	own, err := c.Model.Identify(model.Process{})
	return err == nil && own.UID != 0 && file.UID != own.UID && slices.Contains(own.Groups, file.GID) && !slices.Contains(own.Groups, 0) &&
		(file.Mode>>3)&^file.Mode&0o7 != 0
}

func (c failingContainer) share(name string, access model.Access, whole bool) step {
	verb, what := "read", name
	switch {
	case access&model.Write != 0:
		verb = "write"
	case access&model.Execute != 0 && c.fault.Kind == model.FaultExecute && name == c.fault.Path:
		verb = "run"
	}
	if whole {
		what += " and what it holds"
	}
	share := c.forGroupZero("let group 0 "+verb+" "+what, model.Change{Op: model.OpShare, Path: name, Access: access, Recursive: whole})
	share.lastResort = len(c.joinGroup()) > 0
	return share
}

func (c failingContainer) forGroupZero(words string, change model.Change) step {
	fix := c.inImage(words, change)
	fix.summary = summaryTemplate{"open %s to group 0", change.Path, "paths"}
	return fix
}

// hasClosed reports whether a directory holds an entry on which group 0 lacks the access.
func (c failingContainer) hasClosed(dir string, access model.Access) bool {
	entries, _ := c.Model.ReadDir(dir) // one that cannot be listed holds none that is known
	return slices.ContainsFunc(entries, func(file model.File) bool {
		bits := model.Access(file.Mode)
		if file.GID == 0 {
			bits = model.Access(file.Mode >> 3)
		}
		return file.Type != model.Symlink && bits&access != access
	})
}
