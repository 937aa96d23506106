package rules

import (
	"testing"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

// denied is an image whose script fails as an assigned UID, and one that differs just enough not to.
func denied(says string, fails, works pod) []example {
	return []example{{name: "denied", pod: fails, verdict: result.Fails, says: says}, {name: "allowed", pod: works}}
}

// needingRoot is a script that works only as root.
func needingRoot(says, script, files string) []example {
	return denied(says, pod{Script: script, Files: files}, pod{Script: script, Files: files, User: "root", Objects: testpod.Grant("anyuid")})
}

func TestFilePermissions(t *testing.T) {
	const readOnly = "securityContext: {readOnlyRootFilesystem: true}"
	testRule(t, Find("unwritable-path"), denied("/srv is root:root 0755",
		pod{Script: "touch /srv/x", Files: "dir /srv"}, pod{Script: "touch /srv/x", Files: "dir /srv 0775"})...)
	testRule(t, Find("unwritable-home"), denied("/.rc",
		pod{Script: `touch "$HOME/.rc"`}, pod{Script: `touch "$HOME/.rc"`, Container: "env: [{name: HOME, value: /tmp}]"})...)
	testRule(t, Find("read-only-path"), denied("/tmp/x",
		pod{Script: "touch /tmp/x", Container: readOnly}, pod{Script: "touch /tmp/x"})...)
	testRule(t, Find("unreadable-path"), denied("/key",
		pod{Script: "cat /key", Files: "file /key 0600"}, pod{Script: "cat /key", Files: "file /key 0640"})...)
	testRule(t, Find("not-executable"), denied("/tool",
		pod{Script: "/tool", Files: "program /tool 0700"}, pod{Script: "/tool", Files: "program /tool 0750"})...)
	testRule(t, Find("file-capability"), denied("/tool",
		pod{Script: "/tool", Files: "program /tool caps=NET_BIND_SERVICE"},
		pod{Script: "/tool", Files: "program /tool caps=NET_BIND_SERVICE", Container: "securityContext: {capabilities: {add: [NET_BIND_SERVICE]}}"})...)
}

func TestCallsThatNeedRoot(t *testing.T) {
	testRule(t, Find("ownership-change"), needingRoot("CHOWN", "chown app /tmp", "")...)
	testRule(t, Find("not-owner"), needingRoot("/tmp", "chmod 700 /tmp", "")...)
	testRule(t, Find("user-switch"), needingRoot("SETUID", "gosu app id", "")...)
	testRule(t, Find("account-setup"), needingRoot("useradd", "useradd bob", "")...)
	testRule(t, Find("user-check"), needingRoot("start.sh", `[ "$(id -u)" = 0 ] || exit 1`, "")...)
	testRule(t, Find("privileged-port"), needingRoot("80", "exec nc -l -p 80", "program /usr/bin/nc")...)
	testRule(t, Find("missing-capability"), denied("MKNOD",
		pod{Script: "mknod /tmp/tun c 10 200", Files: "program /usr/bin/mknod"}, pod{Script: "mknod /tmp/tun c 10 200 || true", Files: "program /usr/bin/mknod"})...)
}

func TestNoPasswdEntry(t *testing.T) {
	testRule(t, Find("no-passwd-entry"), denied("whoami",
		pod{Script: "whoami", Files: "program /usr/bin/whoami\nfile /etc/passwd 0664\n| root:x:0:0::/root:/bin/sh"},
		pod{Script: "whoami", Files: "program /usr/bin/whoami"})...)
}
