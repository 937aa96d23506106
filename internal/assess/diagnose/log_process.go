package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

// The three errors of the kernel that matter, as C, Go, Node, Java, Ruby and Rust spell them.
var (
	accessDenied = regexp.MustCompile(`(?i)permission denied|\bEACCES\b|AccessDeniedException|access is denied|\berr(?:no|code)[:= ]+13\b|\bos error 13\b`)
	notPermitted = regexp.MustCompile(`(?i)operation not permitted|\bEPERM\b|\berr(?:no|code)[:= ]+1\b`)
	readOnly     = regexp.MustCompile(`(?i)read-only file ?system|\bEROFS\b|No usable temporary directory`)
)

func refused(line string) bool {
	return accessDenied.MatchString(line) || notPermitted.MatchString(line)
}

func denial(kind model.FaultKind, action string, capabilities ...string) (Denial, bool) {
	return Denial{Fault: model.Fault{Kind: kind, Action: action, Capabilities: capabilities}}, true
}

var (
	switchCall = regexp.MustCompile(`(?i)\b(?:set(?:e|re|res)?[ug]id|setgroups|initgroups|setpriv|su-exec|gosu|runuser|chpst|setuidgid|applyuidgid)\b|` +
		`switch(?:ing)? to|(?:set|chang\w+)(?: to)? (?:the )?(?:supplementary )?(?:[ug]id|user|groups?)\b(?: id)?(?:[: ]+\S+){0,3}: |drop\w* (?:root )?privileges?`)
	switchRefusal = regexp.MustCompile(`(?i)^sudo: .*(?:no new privileges|effective uid is not 0|must be owned by uid 0|password is required|terminal is required|unable to change to root)|` +
		`^su: (?:must be|authentication failure|cannot set groups)|may not be used by non-root|can't drop privilege|is not in the sudoers`)
	accountTool = regexp.MustCompile(`(?i)\b(?:useradd|groupadd|usermod|groupmod|adduser|addgroup|chpasswd): .*(?:permission denied|cannot lock|only root|cannot open)`)
	noAccount   = regexp.MustCompile(`(?i)no user exists for uid|cannot find name for user ID|getpwuid\S*:? .*(?:not found|fail)|` +
		`could not look up (?:effective|local) user ID|user: unknown userid|uv_os_get_passwd|whoami: unknown uid|unknown uid \d+|` +
		`you do not exist in the passwd database|invalid null input: name|can't find user for \d+|I have no name!`)
	userCheck = regexp.MustCompile(`(?i)(?:must|needs? to|has to|should|can only) (?:be )?(?:run|started|executed) (?:as|by|with) (?:the )?(?:user )?\S+|` +
		`(?:must|need to) be (?:root|superuser)|please run (?:\w+ )*as \S+|requires? (?:root|superuser)|are you root\?`)
	notAUser = regexp.MustCompile(`(?i)\b(?:as|by|with) (?:an? |non|-)`)
)

func identityDenial(e entry) (Denial, bool) {
	switch line := e.text; {
	case accountTool.MatchString(line):
		return denial(model.FaultAccounts, "create or change an account")
	case switchRefusal.MatchString(line),
		notPermitted.MatchString(line) && !chownCall.MatchString(line) && switchCall.MatchString(line+e.call()):
		return denial(model.FaultSwitchUser, "switch to another user", "SETUID", "SETGID")
	case noAccount.MatchString(line):
		return denial(model.FaultNoAccount, "find its UID in /etc/passwd")
	case userCheck.MatchString(line) && !notAUser.MatchString(line) && (!refused(line) || e.path() == ""):
		return denial(model.FaultUserCheck, "pass its own check of who runs it")
	}
	return Denial{}, false
}

var (
	bindCall   = regexp.MustCompile(`(?i)\b(?:bind\w*|listen\w*|make_sock|BindException|SocketException|start server)\b|\bsocket\b.* port \d`)
	portNumber = regexp.MustCompile(`(?i)(?:\bport[ =:]+"?|(?:\d\.\d+|\]|\*|localhost|::|[\s"'(=]):|['"], )(\d{1,5})\b`)
	timeOfDay  = regexp.MustCompile(`\d\d:\d\d:\d\d`)
)

func portDenial(e entry) (Denial, bool) {
	if !accessDenied.MatchString(e.text) || !bindCall.MatchString(e.text+e.call()) || pathIn(e.text) != "" {
		return Denial{}, false
	}
	found, _ := denial(model.FaultBind, "listen on a port below 1024", "NET_BIND_SERVICE")
	for _, line := range slices.Concat([]string{e.text}, e.after, e.before) {
		for _, match := range portNumber.FindAllStringSubmatch(timeOfDay.ReplaceAllString(line, ""), -1) {
			if port, _ := strconv.Atoi(match[1]); port > 0 && port < 1024 {
				found.Port, found.Action = port, "listen on port "+match[1]
				return found, true
			}
		}
	}
	return found, true
}

var (
	execCall  = regexp.MustCompile(`(?i)(?:^|[ :/])exec(?:ve|vp)?(?: container process)?\b|cannot execute|cannot run program|\bspawn\b|open executable|bad interpreter`)
	chdirCall = regexp.MustCompile(`(?i)chdir to cwd|\bchdir\b|\bcd: |change (?:working )?directory`)
	quotedRun = regexp.MustCompile(`exec: "([^"]+)"`)
)

func execDenial(e entry) (found Denial, ok bool) {
	path := pathIn(e.text)
	if match := quotedRun.FindStringSubmatch(e.text); match != nil {
		path = match[1]
	}
	switch runs := execCall.MatchString(e.text); {
	case runs && notPermitted.MatchString(e.text) && path != "":
		found, ok = denial(model.FaultFileCapability, "run "+path)
	case runs && accessDenied.MatchString(e.text):
		found, ok = denial(model.FaultExecute, "run "+cmp.Or(path, "a program"))
	case chdirCall.MatchString(e.text) && accessDenied.MatchString(e.text):
		found, ok = denial(model.FaultWorkingDir, "enter "+cmp.Or(path, "a directory"))
	}
	found.Path = path
	return found, ok
}

var (
	chownCall  = regexp.MustCompile(`(?i)\b[lf]?ch(?:own|grp)(?:at|Sync)?\b|(?:chang\w+|preserv\w+|set\w*) (?:the )?(?:owner(?:ship)?|group of)`)
	chmodCall  = regexp.MustCompile(`(?i)\bf?chmod|\butime|\bchtimes|copystat|copymode|(?:chang\w+|preserv\w+|set\w*) (?:the )?(?:permissions|mode|times)`)
	ownerCheck = regexp.MustCompile(`(?i)has wrong ownership|dubious ownership|bad owner or permissions|must be owned by|is not owned by`)
)

func ownerDenial(e entry) (found Denial, ok bool) {
	path := e.path()
	switch call := e.text + e.call(); {
	case ownerCheck.MatchString(e.text):
		found, ok = denial(model.FaultNotOwner, "use "+cmp.Or(path, "a file")+" without owning it")
	case !notPermitted.MatchString(e.text):
	case chownCall.MatchString(call):
		found, ok = denial(model.FaultChown, "change the owner of "+cmp.Or(path, "a file"), "CHOWN")
	case chmodCall.MatchString(call):
		found, ok = denial(model.FaultNotOwner, "change the mode or times of "+cmp.Or(path, "a file"))
	}
	found.Path = path
	return found, ok
}

var capabilityCalls = []struct {
	pattern            *regexp.Regexp
	action, capability string
}{
	{regexp.MustCompile(`(?i)\bchroot\b`), "change its root directory", "SYS_CHROOT"},
	{regexp.MustCompile(`(?i)\bmlock|lock (?:JVM )?memory`), "lock memory", "IPC_LOCK"},
	{regexp.MustCompile(`(?i)\b(?:setrlimit|ulimit|prlimit)\b`), "raise a resource limit", "SYS_RESOURCE"},
	{regexp.MustCompile(`(?i)\b(?:iptables|nft|RTNETLINK|SIOCS\w+|TUNSETIFF)\b`), "configure the network", "NET_ADMIN"},
	{regexp.MustCompile(`(?i)raw socket|SOCK_RAW|\bping: |\bsocket(?:\(\))?: `), "open a raw socket", "NET_RAW"},
	{regexp.MustCompile(`(?i)\b(?:setpriority|sched_setscheduler|niceness)\b`), "raise its priority", "SYS_NICE"},
	{regexp.MustCompile(`(?i)\b(?:capset|cap_set_proc)\b`), "set its capabilities", "SETPCAP"},
	{regexp.MustCompile(`(?i)\bmknod\b`), "create a device", "MKNOD"},
	{regexp.MustCompile(`(?i)^mount: |\b(?:unshare|sethostname)\b`), "administer the system", "SYS_ADMIN"},
}

func capabilityDenial(e entry) (Denial, bool) {
	if !notPermitted.MatchString(e.text) {
		return Denial{}, false
	}
	for _, call := range capabilityCalls {
		if call.pattern.MatchString(e.text + e.call()) {
			return denial(model.FaultCapability, call.action, call.capability)
		}
	}
	return Denial{}, false
}

var pythonError = regexp.MustCompile(`^\w*Error: \[Errno \d+\]`)

// call returns the statement that a Python traceback shows above its error,
// which alone says what was attempted.
func (e entry) call() string {
	if !pythonError.MatchString(e.text) {
		return ""
	}
	for _, line := range slices.Backward(e.before) {
		if statement := strings.Trim(line, " \t\r^~"); statement != "" && !strings.HasPrefix(statement, `File "`) {
			return " " + statement
		}
	}
	return ""
}
