package model

import (
	"fmt"
	"slices"
	"strings"
)

// FaultKind is the sort of thing that is denied.
type FaultKind string

// The kinds of fault.
const (
	FaultWrite          FaultKind = "write"           // a mode forbids creating, changing or removing Path
	FaultReadOnly       FaultKind = "read-only"       // Path is on a read-only root or mount
	FaultRead           FaultKind = "read"            // a mode forbids reading Path, or reaching it
	FaultExecute        FaultKind = "execute"         // a mode forbids running Path, or reaching it
	FaultWorkingDir     FaultKind = "working-dir"     // the working directory cannot be entered
	FaultNoProgram      FaultKind = "no-program"      // the container's command is empty, or is not in the image
	FaultChown          FaultKind = "chown"           // giving Path to another owner or group
	FaultNotOwner       FaultKind = "not-owner"       // only Path's owner may do it: chmod, or a program's own check
	FaultSwitchUser     FaultKind = "switch-user"     // gosu, su, sudo, a supervisor's user=
	FaultAccounts       FaultKind = "accounts"        // useradd and its kin
	FaultBind           FaultKind = "bind"            // Port is below the floor
	FaultFileCapability FaultKind = "file-capability" // exec fails: Path's capabilities are outside the bounding set
	FaultCapability     FaultKind = "capability"      // any other call that needs Capabilities
	FaultNoAccount      FaultKind = "no-account"      // the program looks its UID up in /etc/passwd, in vain
	FaultUnknownUser    FaultKind = "unknown-user"    // USER names nobody in /etc/passwd, so no container is created
	FaultNotCreated     FaultKind = "not-created"     // the kubelet or the runtime refuses a mount or a reference, for any user
	FaultUserCheck      FaultKind = "user-check"      // the application insists on a user that this is not
)

// IsWrite reports whether the kind is a write that is denied, by a mode or by a mount.
func (k FaultKind) IsWrite() bool { return k == FaultWrite || k == FaultReadOnly }

// The calls that more than one kind looks for in a log.
const (
	execCall  = `(?i)(?:^|[ :/])exec(?:ve|vp)?(?: container process)?\b|cannot execute|cannot run program|\bspawn\b|open executable|bad interpreter`
	chownCall = `(?i)\b[lf]?ch(?:own|grp)(?:at|Sync)?\b|(?:chang\w+|preserv\w+|set\w*) (?:the )?(?:owner(?:ship)?|group of)`
)

// FaultDefinitions holds all that is known of each kind, in the order of a container's life.
var FaultDefinitions = []FaultDefinition{
	{
		Kind: FaultNotCreated, Errno: ENOENT,
		Rule:    "container-not-created",
		Summary: "A mount or a reference is refused, so the container is never created",
		Cause: "The kubelet stops at a key that its ConfigMap or Secret lacks, and at a `subPathExpr` whose variable is not set. The " +
			"runtime cannot mount a directory on a file, or a file on a directory, and a `subPath` that is not in its volume is made " +
			"as a directory. runc cannot make a mount point inside a read-only mount, as the token needs under `/run/secrets`. None " +
			"of this depends on the UID.",
		Fix: "Correct the key, the variable or the `subPath`, or mount the volume somewhere else.",
	},
	{
		Kind: FaultUnknownUser, Errno: EPERM,
		Rule:    "unknown-user",
		Summary: "USER names nobody in the image's /etc/passwd",
		Cause: "Where no UID is assigned, the runtime looks the image's USER up in its /etc/passwd, and cannot create the " +
			"container if it is not there.",
		Fix: "Make USER numeric, or set `runAsUser`.",
	},
	{
		Kind: FaultNoProgram, Errno: ENOENT,
		Rule:    "missing-program",
		Summary: "The container's command is not in the image",
		Cause: "The command is empty, or names a program that is not in the image: by itself, after a script's `exec`, or behind `sh -c` or a wrapper. " +
			"A pod's `command` replaces both ENTRYPOINT and CMD, and a volume hides whatever the image has beneath it.",
		Fix: "Correct the command, or the mount that hides the program.",
	},
	{
		Kind: FaultWorkingDir, Errno: EACCES, Edit: OpenForReading, RootNeeds: []string{"DAC_OVERRIDE"}, Evidence: outsideGroup,
		Rule:    "working-directory",
		Summary: "The working directory cannot be entered",
		Cause: "The runtime enters WORKDIR as root, so the container starts. But an identity that may not search that " +
			"directory, such as a home of mode 0700, cannot use any relative path.",
		Fix: "Give group 0 read and search permission on it, or set another `workingDir`.",
		Logs: []LogLine{
			{Precedence: 6, Errno: EACCES, Action: "enter {path}", Unnamed: "a directory", Pattern: `(?i)chdir to cwd|\bchdir\b|getcwd|uv_cwd|\bcd: |change (?:working )?dir`},
			{Precedence: 6, Action: "enter its working directory", Pattern: `Could not locate Gemfile`,
				Doubt: "the file may also be missing, or the working directory wrong"},
		},
	},
	{
		Kind: FaultExecute, Errno: EACCES, Edit: OpenForReading, RootNeeds: []string{"DAC_OVERRIDE"}, Evidence: outsideGroup,
		Rule:    "not-executable",
		Summary: "A program cannot be run by this identity",
		Cause: "The program, or a directory on the way to it, is open only to its owner, and the container runs as someone " +
			"else. A script has to be readable as well.",
		Fix: "Give group 0 read and execute permission on it.",
		Logs: []LogLine{
			{Precedence: 5, Errno: EACCES, Action: "run {path}", Unnamed: "a program", Pattern: execCall},
		},
	},
	{
		Kind: FaultFileCapability, Errno: EPERM, Edit: SettleFileCapability, Evidence: outOfBounds,
		Rule:    "file-capability",
		Summary: "A program has a file capability that the container drops",
		Cause: "The kernel refuses to run a program whose effective file capabilities are not all in the container's " +
			"bounding set, even if it never uses them. restricted-v2 drops them all.",
		Fix: "Remove the file capability if it is not needed. If it is NET_BIND_SERVICE, the container may add that with " +
			"no grant.",
		Logs: []LogLine{
			{Precedence: 5, Errno: EPERM, Action: "run {path}", Pattern: execCall + `|^\S+: (?:line )?\d+: \S+: Operation not permitted$`},
		},
	},
	{
		Kind: FaultWrite, Errno: EACCES, Edit: OpenForWriting, RootNeeds: []string{"DAC_OVERRIDE"}, Evidence: outsideGroup,
		Rule:    "unwritable-path",
		Summary: "Start-up writes where this identity may not",
		Cause: "The path belongs to root or to the image's own user, and the container runs as neither. This is the most " +
			"common failure after admission: caches, PID files, logs, data directories, and configuration that an " +
			"entrypoint edits. A VOLUME does not help, as OpenShift mounts nothing for it.",
		Fix: "Give group 0 the missing permission on just that path. For an empty directory of scratch files, an emptyDir " +
			"needs no rebuild. Never make it world-writable.",
		Logs: []LogLine{
			{Precedence: 7, Action: "write {path}", Unnamed: "its SQLite database, or the directory that holds it", Or: FaultReadOnly,
				Pattern: `(?i)attempt to write a readonly database|on a read-only directory`},
			{Precedence: 7, Action: "open its SQLite database", Or: FaultReadOnly, Pattern: `(?i)unable to open database file|SQLITE_CANTOPEN`,
				Doubt: "SQLite says the same of a directory that is missing"},
			{Precedence: 7, Action: "write {path}", Or: FaultReadOnly, Pattern: `\(read-only file system\?\)`,
				Doubt: "the script prints that guess for any file that it cannot change, and goes on"},
			{Precedence: 7, Action: "write {path}", Pattern: `MVStoreException: Could not open file`, Doubt: "H2 says the same of any error in opening it"},
		},
	},
	{
		Kind: FaultWrite, Use: UseHome, Evidence: whereHomeIs,
		Rule:    "unwritable-home",
		Summary: "A tool writes to HOME, which is not writable",
		Cause: "An assigned UID has no home of its own, so HOME is `/` unless the image or the pod sets it. npm, pip, Maven, " +
			"git and their kin keep caches and settings there.",
		Fix: "Set HOME to a directory that group 0 may write, in the image or in the pod.",
	},
	{
		Kind: FaultReadOnly, Errno: EROFS, Edit: OpenForWriting, OncePerTarget: true, Evidence: whyReadOnly,
		Rule:    "read-only-path",
		Summary: "Start-up writes to a read-only file system",
		Cause: "With `readOnlyRootFilesystem`, CRI-O mounts no tmpfs: /tmp, /run and every VOLUME are read-only, unlike " +
			"under podman. ConfigMap and Secret volumes are always read-only.",
		Fix: "Mount an emptyDir for scratch files, or a PersistentVolumeClaim for data.",
	},
	{
		Kind: FaultRead, Errno: EACCES, Edit: OpenForReading, RootNeeds: []string{"DAC_OVERRIDE"}, Evidence: outsideGroup,
		Rule:    "unreadable-path",
		Summary: "Start-up reads what this identity may not",
		Cause: "The file, or a directory on the way to it, is open only to its owner: `COPY --chmod=600`, a strict umask, or " +
			"a home directory of mode 0700.",
		Fix: "Give group 0 read permission on it. For a Secret with a strict `defaultMode`, an fsGroup opens it to the " +
			"pod.",
	},
	{
		Kind: FaultChown, Errno: EPERM, RootNeeds: []string{"CHOWN"}, OncePerStep: true, Evidence: needsRoot,
		Rule:    "ownership-change",
		Summary: "Start-up gives a file to another owner",
		Cause: "Only root may give a file away. Entrypoints and init containers do it to hand a volume to the application's " +
			"user, which fsGroup already does on OpenShift.",
		Fix: "Run the step only when `id -u` is 0. The script then works as before wherever it is root.",
		Logs: []LogLine{
			{Precedence: 8, Errno: EPERM, Action: "change the owner of {path}", Unnamed: "a file", Capabilities: []string{"CHOWN"}, Pattern: chownCall},
		},
	},
	{
		Kind: FaultNotOwner, Errno: EPERM, RootNeeds: []string{"FOWNER"}, OncePerStep: true,
		Rule:    "not-owner",
		Summary: "Start-up needs to own a file, not just to write it",
		Cause: "Only its owner may change a file's mode, and programs such as PostgreSQL insist on owning their data " +
			"directory. No directory of the image belongs to an assigned UID, nor does a volume's mount point: fsGroup " +
			"changes only its group. Others insist on a private mode, which fsGroup undoes: it adds group read and write to all that " +
			"is on a claim, at each mount, and group read to a Secret.",
		Fix: "Let the program create its directory one level down, so that it owns it. Run a script's chmod only as root. To keep a " +
			"mode on a claim, set `fsGroupChangePolicy: OnRootMismatch`, and restore the mode once.",
		Logs: []LogLine{
			{Precedence: 7, Action: "use {path} without owning it", Unnamed: "a file",
				Pattern: `(?i)has wrong ownership|dubious ownership|bad owner or permissions|must be owned by|is not owned by`},
			{Precedence: 7, Action: "use {path} with a mode that opens it to others", Unnamed: "a file",
				Pattern: `(?i)has invalid permissions|has group or world access|must be accessible by owner only|(?:permissions|mode) .*(?:are|is) too open|can only be writable by the owner`},
			{Precedence: 7, Action: "use a temporary directory that all may write and that has no sticky bit, such as an emptyDir; set TMPDIR to a directory that it makes there",
				Pattern: `could not find a temporary directory|(?:TMPDIR|temporary path|/tmp) is world-writable`},
			{Precedence: 10, Errno: EPERM, Action: "use {path} without owning it", Pattern: `handle-open: open: |FileSystemException: `},
			{Precedence: 8, Errno: EPERM, Action: "change the mode or times of {path}", Unnamed: "a file",
				Pattern: `(?i)\bf?chmod|\butime|\bchtimes|copystat|copymode|setPosixFilePermissions|SetUnixFileMode|(?:chang\w+|preserv\w+|set\w*) (?:the )?(?:permissions|mode|times)`},
		},
	},
	{
		Kind: FaultSwitchUser, Errno: EPERM, RootNeeds: []string{"SETGID", "SETUID"}, Evidence: needsRoot,
		Rule:    "user-switch",
		Summary: "Start-up switches to another user",
		Cause: "gosu, su, sudo and a supervisor's `user=` all assume that the container starts as root. Under an assigned " +
			"UID there is nothing to drop, and with escalation forbidden, sudo cannot gain anything.",
		Fix: "Switch only when `id -u` is 0, and otherwise run the program directly.",
		Logs: []LogLine{
			{Precedence: 2, Action: "switch to another user", Capabilities: []string{"SETUID", "SETGID"},
				Pattern: `(?i)\] Cannot set [ug]id \d|^sudo: .*(?:no new privileges|effective uid is not 0|must be owned by uid 0|password is required|terminal is required|unable to change to root)|` +
					`^su: (?:must be|authentication failure|cannot set groups)|may not be used by non-root|can't drop privilege|is not in the sudoers`},
			{Precedence: 2, Errno: EPERM, Action: "switch to another user", Capabilities: []string{"SETUID", "SETGID"}, Unless: chownCall,
				Pattern: `(?i)\b(?:set ?(?:e|re|res)?[ug]id|supplement\w+ group|setgroups|initgroups|setpriv|su-exec|gosu|runuser|chpst|setuidgid|applyuidgid)\b|` +
					`switch(?:ing)? to|(?:set|chang\w+)(?: to)? (?:the )?(?:supplementary )?(?:[ug]id|user|groups?)\b(?: id)?(?:[: ]+\S+){0,3}: |drop\w* (?:root )?privileges?`},
		},
	},
	{
		Kind: FaultAccounts, Errno: EACCES, RootNeeds: []string{"CHOWN", "DAC_OVERRIDE", "FOWNER"},
		Rule:    "account-setup",
		Summary: "Start-up creates or changes an account",
		Cause: "useradd, usermod and their kin need root. Images that honour PUID and PGID run them at every start, to match " +
			"a host's directory.",
		Fix: "Run the step only when `id -u` is 0. CRI-O gives an assigned UID an entry in /etc/passwd by itself.",
		Logs: []LogLine{
			{Precedence: 1, Action: "create or change an account",
				Pattern: `(?i)\b(?:useradd|groupadd|usermod|groupmod|adduser|addgroup|chpasswd): .*(?:permission denied|cannot lock|only root|cannot open)`},
		},
	},
	{
		Kind: FaultNoAccount, Errno: ENOENT,
		Rule:    "no-passwd-entry",
		Summary: "A program looks its UID up, and /etc/passwd has no entry",
		Cause: "CRI-O adds an entry for an assigned UID, unless /etc/passwd is missing, empty, or writable by its group. So " +
			"the old advice `chmod g=u /etc/passwd` turns the entry off, and the image then depends on its entrypoint to " +
			"write one.",
		Fix: "Leave /etc/passwd at 0644. Never make it writable: whoever can write it can name themselves root.",
		Repairs: []Repair{{
			Summary: "set /etc/passwd to 0644, so that CRI-O adds an entry for the UID",
			Changes: []Change{{Op: OpSetMode, Path: "/etc/passwd", Mode: 0o644}},
		}},
		Logs: []LogLine{
			{Precedence: 3, Action: "find its UID in /etc/passwd",
				Pattern: `(?i)no user exists for uid|cannot find name for user ID|getpwuid\S*:? .*(?:not found|fail)|` +
					`could not look up (?:effective|local) user ID|user: unknown userid|uv_os_get_passwd|whoami: unknown uid|unknown uid \d+|` +
					`you do not exist in the passwd database|invalid null input: name|local user with ID \d+ does not exist|getpwuid\(\): uid not found|No username set in the environment|can't find user for \d+|I have no name!`},
		},
	},
	{
		Kind: FaultUserCheck, Errno: EPERM,
		Rule:    "user-check",
		Summary: "The application insists on a particular user",
		Cause: "A script or program compares its user with the one that it expects, and exits. sccfit never proposes to " +
			"remove an application's own check.",
		Fix: "Run it as that user: in a user namespace (4.20 and later), or under nonroot-v2 with `runAsUser`.",
		Logs: []LogLine{
			{Precedence: 3, Action: "pass its own check of who runs it", Pathless: true, Unless: `(?i)\b(?:as|by|with) (?:an? |non|-)`,
				Pattern: `(?i)(?:must|needs? to|has to|should|can only) (?:be )?(?:run|started|executed) (?:this \w+ )?(?:as|by|with) (?:the )?(?:user )?\S+|` +
					`(?:must|need to) be (?:root|superuser)|please run (?:\w+ )*as \S+|only root (?:may|can)|requires? (?:root|superuser)|are you root\?`},
		},
	},
	{
		Kind: FaultBind, Errno: EACCES, Edit: LowerPortFloor, RootNeeds: []string{"NET_BIND_SERVICE"}, OncePerTarget: true, Evidence: belowFloor,
		Rule:    "privileged-port",
		Summary: "A server listens below port 1024",
		Cause: "Docker and recent containerd let any user bind any port; CRI-O leaves the floor at 1024. Adding " +
			"NET_BIND_SERVICE is not enough for a process that is not root: the program needs it as a file capability " +
			"too, and must be started directly, not through a script.",
		Fix: "Set the pod sysctl `net.ipv4.ip_unprivileged_port_start` to 0, which needs no grant. Or listen on a high " +
			"port, and move the Service's targetPort and the probes with it.",
		Logs: []LogLine{
			{Precedence: 4, Errno: EACCES, Action: "listen on {port}", Unnamed: "a port below 1024", Capabilities: []string{"NET_BIND_SERVICE"}, Pathless: true, Unless: `(?i)pid file|unix socket`,
				Pattern: `(?i)\b(?:bind\w*|listen\w*|make_sock|BindException|SocketException|UvException|start server)\b|\bsocket\b.* port \d`},
		},
	},
	{
		Kind: FaultCapability, Errno: EPERM, Evidence: needsRoot,
		Rule:    "missing-capability",
		Summary: "Start-up makes a call that needs a capability",
		Cause: "The program opens a raw socket, changes its root, or does something else that the kernel allows only with a " +
			"capability that the process lacks.",
		Fix: "Turn the feature off, or grant a custom SCC that allows just that capability.",
		Logs: []LogLine{
			needing("SYS_CHROOT", "change its root directory", `(?i)\bchroot\b`),
			needing("IPC_LOCK", "lock memory", `(?i)\bmlock|lock (?:JVM )?memory`),
			needing("SYS_RESOURCE", "raise a resource limit", `(?i)\b(?:setrlimit|ulimit|prlimit)\b`),
			needing("NET_ADMIN", "configure the network", `(?i)\b(?:iptables|nft|RTNETLINK|SIOCS\w+|TUNSETIFF)\b`),
			needing("NET_RAW", "open a raw socket", `(?i)raw socket|SOCK_RAW|\bping: |\bsocket(?:\(\))?: `),
			needing("SYS_NICE", "raise its priority", `(?i)\b(?:setpriority|sched_setscheduler|niceness)\b`),
			needing("SETPCAP", "set its capabilities", `(?i)\b(?:capset|cap_set_proc)\b`),
			needing("MKNOD", "create a device", `(?i)\bmknod\b`),
			needing("SYS_ADMIN", "administer the system", `(?i)^mount: |\b(?:unshare|sethostname)\b`),
		},
	},
}

func needing(capability, action, pattern string) LogLine {
	return LogLine{Precedence: 9, Errno: EPERM, Action: action, Capabilities: []string{capability}, Pattern: pattern}
}

func outsideGroup(fault Fault, _ Process, who Identity) string {
	file := fault.Blocker
	if file == nil || file.GID != 0 || Access(file.Mode>>3)&fault.Missing != fault.Missing || slices.Contains(who.Groups, 0) {
		return ""
	}
	return fmt.Sprintf("group 0 may do this, but the container runs with group %d instead", who.GID)
}

func needsRoot(fault Fault, _ Process, who Identity) string {
	switch needed := strings.Join(fault.Capabilities, " and "); {
	case needed == "":
		return ""
	case who.UID == 0:
		return "that needs " + needed + ", which the container drops"
	default:
		return fmt.Sprintf("that needs %s, which UID %d does not hold", needed, who.UID)
	}
}

func outOfBounds(fault Fault, _ Process, _ Identity) string {
	return "it has the file capability " + strings.Join(fault.Capabilities, " and ") + ", which is outside the container's bounding set"
}

func whereHomeIs(_ Fault, _ Process, who Identity) string { return "HOME is " + who.Home }

func whyReadOnly(fault Fault, _ Process, _ Identity) string {
	switch {
	case fault.Volume != "":
		return "volume " + fault.Volume + " is read-only"
	case Within(fault.Path, "/proc") || Within(fault.Path, "/sys"):
		return "that is a setting of the kernel's: put it in the pod's sysctls, or on the node with a Tuned profile"
	}
	return "readOnlyRootFilesystem is true, and no volume covers that path"
}

func belowFloor(_ Fault, process Process, _ Identity) string {
	return fmt.Sprintf("ports below %d need NET_BIND_SERVICE, which the process does not hold", process.PortFloor)
}
