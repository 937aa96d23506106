package startup

import (
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/model"
)

func startScript(t *testing.T, text string) model.Trace {
	t.Helper()
	files, config := image(t, script("/start", "#!/bin/bash\n"+text))
	process, volumes := restricted()
	process.Command = []string{"/start"}
	return Trace(files, config, process, volumes)
}

func TestScripts(t *testing.T) {
	for _, tt := range []struct{ name, script, want string }{
		{"fatal under set -e", "set -e; mkdir /data/a; app", "write /data/a"},
		{"a risk without it", "mkdir /data/a; app", "write /data/a?"},
		{"tolerated with true", "set -e; chown app /data || true; app", ""},
		{"last command of a job", "echo a > /data/a", "write /data/a"},
		{"and-list", "touch /data/a && exec app", "write /data/a"},
		{"every blocker", "set -e; mkdir /data/a; touch /data/a/b /var/log/c; chown app /shared; exec gosu app app", "write /data/a; write /var/log/c; chown /shared; switch-user"},
		{"root cause", "mkdir /data/a; cd /data/a || exit 1; app", "write /data/a"},
		{"root cause through a variable", "d=$(mktemp -d -p /data); echo a > $d/pid || exit", "write /data/tmp.XXXXXXXXXX"},
		{"explicit exit", "if ! touch /data/a; then echo no; exit 1; fi", "write /data/a"},
		{"saved status", "touch /data/a; rc=$?; [ $rc -eq 0 ] || exit $rc", "write /data/a"},
		{"die function", "die() { echo \"$*\"; exit 2; }; cp /etc/passwd /data || die no; app", "write /data/passwd"},
		{"pipefail", "set -eo pipefail; echo a | tee /data/a | cat; app", "write /data/a"},
		{"no pipefail", "set -e; echo a | tee /data/a | cat; app", "write /data/a?"},
		{"function in a condition", "set -e; f() { chown app /data; true; }; if f; then app; fi", ""},
		{"child script", "set -e; sh -ec 'touch /data/a; echo done'; app", "write /data/a"},
		{"fallback", "set -e; d=/data; [ -w $d ] || d=/tmp; touch $d/a", ""},
		{"root guard", `set -e; if [ "$(id -u)" = 0 ]; then chown -R app /data; exec gosu app "$0"; fi; app`, ""},
		{"server whose failure is only logged", "busybox httpd -f -p 80 || echo failed", "bind 80"},
		{"server with a fallback", "busybox httpd -f -p 80 || busybox httpd -f -p 8080", ""},
		{"files found by grep", "set -e; grep -rl port /etc/app | xargs sed -i s/80/81/", "write /etc/app/app.conf"},
		{"no file found by grep", "set -e; for f in $(grep -rl nothing /etc/app); do sed -i s/a/b/ $f; done; app", ""},
		{"perl only warns", "set -e; perl -pi -e s/80/81/ /etc/app/app.conf; helper", "write /etc/app/app.conf?"},
		{"perl edits", "set -e; echo 80 > /tmp/p; perl -pi -e 's/\\b80\\b/8080/' /tmp/p; busybox httpd -f -p $(cat /tmp/p)", ""},
		{"EUID guard", "set -e; ((EUID)) || chown app /data; app", ""},

		{"write check", "[ -w /data ] || { echo no; exit 1; }; app", "write /data"},
		{"write check that passes", "[ -w /shared ] || exit 1; app", ""},
		{"check by falling through", "if [ -w /data ]; then exec app; fi\necho no\nexit 1", "write /data"},
		{"name check", `u=$(id -un); if [ "$u" != app ]; then exit 1; fi`, "user-check"},
		{"root check in a function", `root() { if [[ $(id -u) = 0 ]]; then true; else false; fi; }; root || exit 1`, "user-check"},
		{"root check by case", `case $(whoami) in root) ;; *) exit 1;; esac`, "user-check"},
		{"root check by grep", `id | grep -q '^uid=0(' || exit 1`, "user-check"},
		{"check that is remembered", `bad=0; [ -w /data ] || bad=1; [ $bad -eq 0 ] || exit $bad`, "write /data"},
		{"check that is collected", `for d in /tmp /data; do [ -w $d ] || bad+=($d); done; [ ${#bad[@]} -eq 0 ] || exit 1`, "write /data"},
		{"fallback, then a missing password", `d=/data; [ -w $d ] || d=/tmp; [ -f $d/password ] || exit 1`, ""},
		{"error trap", "trap 'echo failed; exit 1' ERR; mkdir /data/a; app", "write /data/a"},
		{"exit trap", "trap 'rm -rf /tmp/a' EXIT; set -e; mkdir /data/a", "write /data/a"},
		{"exit trap that forgives", "trap 'exit 0' EXIT; set -e; mkdir /data/a", ""},
		{"refuses root", `[ "$(id -u)" != 0 ] || exit 1; app`, ""},
		{"missing password", `[ -n "$PASSWORD" ] || exit 1; app`, ""},
		{"missing password, as non-root", `if [ "$(id -u)" != 0 ]; then [ -n "$PASSWORD" ] || exit 1; fi; app`, "user-check?"},
		{"past a missing password", `set -e; : "${PASSWORD:?}"; [ "$TOKEN" ] || exit 1; touch /data/a`, "write /data/a"},
		{"missing directory variable", `set -e; [ -n "$DIR" ] || exit 1; mkdir -p "$DIR/a"`, ""},
		{"exit after the server", `if [ "$(id -u)" = 0 ]; then exec gosu app app; fi; app; exit 1`, ""},

		{"undecided branch", `set -e; if [ "$SECRET" = a ]; then touch /data/a; fi; app`, "write /data/a?"},
		{"undecided program", `set -e; if helper; then chown app /data; fi; app`, "chown /data?"},
		{"after an undecided branch", `set -e; if helper; then echo a; fi; touch /data/a`, "write /data/a"},
		{"on both branches", `set -e; if helper; then touch /data/a; else touch /data/b; fi`, "write /data/a; write /data/b?"},
		{"after a step that must work", `helper && touch /data/a`, "write /data/a"},
		{"in an error handler", `helper || { echo failed >> /var/log/a; exit 1; }; app`, ""},
		{"after a wait", "set -e; until helper; do sleep 1; done; touch /data/a", "write /data/a"},
		{"after a retry loop", "set -e; while true; do helper && break; sleep 1; done; touch /data/a", "write /data/a"},
		{"waits for a denial", "until mkdir /data/a; do sleep 1; done; app", "write /data/a"},
		{"endless job", "set -e; while :; do date >> /data/a; sleep 5; done", "write /data/a"},
		{"unknown name in a closed directory", `echo a > "/data/$(date +%s).log"`, "write /data/*.log"},
		{"a secret is set", `set -e; if [ -z "$SECRET" ]; then touch /data/a; fi`, ""},

		{"lost server", "app --listen :80; tail -f /dev/null", "bind 80"},
		{"background server", "app --listen :80 & wait", "bind 80"},
		{"background helper", "helper --listen :80 & exec app", "bind 80?"},
		{"background chown", "chown -R app /data & exec app", ""},

		{"own files", "set -e; mkdir /tmp/a; chmod 700 /tmp/a; chown $(id -u):0 /tmp/a; rm -r /tmp/a", ""},
		{"umask", "set -e; umask 777; touch /tmp/a; cat /tmp/a", "read /tmp/a"},
		{"chmod of a group's directory", "chmod 770 /shared", "not-owner /shared"},
		{"sed needs the directory", "sed -i s/80/81/ /etc/app/app.conf", "write /etc/app/app.conf"},
		{"find with +", "find /data ! -user root -exec chown root {} +", "chown /data"},
		{"find with ;", `find /data -exec chown root {} \;`, ""},
		{"xargs", "find /data | xargs chmod g+w", "not-owner /data"},
		{"install", "install -d -o app /tmp/a", "chown /tmp/a"},
		{"archive", "tar xzf /tmp/a.tgz -C /data", "write /data; not-owner /data?"},
		{"download", "set -e; cd /data; curl -fsSLO http://host/a.jar; wget -qO /var/log/b http://host", "write /data/a.jar; write /var/log/b"},
		{"standard streams", "set -e; echo a > /dev/stderr; echo a >> /proc/1/fd/1; echo a > /dev/shm/a; echo a > /dev/termination-log", ""},
		{"hosts file", "echo a >> /etc/hosts", "write /etc/hosts"},
		{"token", "cat /var/run/secrets/kubernetes.io/serviceaccount/token", ""},
		{"root directory", "touch /a", "write /a"},
		{"passwd by hand", "echo a >> /etc/passwd", "accounts /etc/passwd"},
		{"accounts", "set -e; groupmod -o -g 5 app; usermod -o -u 5 app", "accounts /etc/passwd; accounts /etc/passwd"},
		{"kernel parameter", "sysctl -w vm.max_map_count=262144", "capability"},
		{"packages", "apt-get install -y jq", "user-check"},
		{"wrappers", "exec tini -g -- dumb-init env A=/data nice -n 5 timeout 9 busybox sh -c 'touch $A/a'", "write /data/a"},
		{"su", "su -s /bin/sh app -c 'touch /var/log/a'", "switch-user; write /var/log/a"},
		{"setpriv", "exec setpriv --reuid=app --regid=app --init-groups app", "switch-user"},
		{"chroot", "exec chroot --userspec=999 / app", "switch-user"},
		{"until it is that user", `[ "$(id -un)" = app ] || exec gosu app "$0"; app`, "switch-user"},
	} {
		t.Run(tt.name, func(t *testing.T) { check(t, startScript(t, tt.script), tt.want) })
	}
}

func TestAsRoot(t *testing.T) {
	for text, want := range map[string]string{
		"chown -R app /var/log; exec gosu app touch /var/log/a":              "",
		"exec su-exec app touch /var/log/a":                                  "write /var/log/a",
		"useradd -m -u 7 new; runuser -u new -- touch /home/new/a":           "",
		"su app -c 'app --listen :80'":                                       "bind 80",
		"sudo -u app sudo mkdir /var/lib/a":                                  "",
		"usermod -u 5 app; setpriv --reuid app --clear-groups touch /data/a": "write /data/a",
		`[ "$(id -u)" != 0 ] || exit 1`:                                      "user-check",
	} {
		t.Run(text, func(t *testing.T) {
			files, config := image(t, `cmd ["sh", "-ec", `+quote(text)+`]`)
			check(t, Trace(files, config, anyUID(), nil), want)
		})
	}
}

func quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `\"`) + `"` }

func TestFaultShowsItsChain(t *testing.T) {
	trace := startScript(t, "set -e\nsave() {\n  echo \"$SECRET\" > ~/.token\n}\nsave")
	if len(trace.Faults) != 1 {
		t.Fatalf("faults: %+v", trace.Faults)
	}
	fault := trace.Faults[0]
	want := []model.Step{{Text: "/start"}, {File: "/start", Line: 6, Text: "save"}, {File: "/start", Line: 4, Text: `echo "$SECRET" > ~/.token`}}
	if len(fault.Steps) != len(want) || fault.Steps[0] != want[0] || fault.Steps[1] != want[1] || fault.Steps[2] != want[2] {
		t.Errorf("steps: %+v", fault.Steps)
	}
	if b := fault.Blocker; fault.Use != model.UseHome || fault.Missing != model.Write || b.Path != "/" || b.Owner != "root:root" || b.Mode != 0o555 {
		t.Errorf("fault %+v, blocker %+v", fault, b)
	}
}

func TestFaultSaysWhetherADirectoryIsWanted(t *testing.T) {
	for text, want := range map[string]bool{"mkdir -p /data/a/b": true, "tar xf a -C /data b": true, "touch /data/a": false} {
		if faults := startScript(t, text).Faults; len(faults) != 1 || faults[0].Directory != want {
			t.Errorf("%s: %+v", text, faults)
		}
	}
}

func TestSecretsAreNotShown(t *testing.T) {
	files, config := image(t, "env DB_PASSWORD=hunter22\n"+script("/start", `[ "$(id -u)" = 0 ] || { echo "no use for $DB_PASSWORD"; exit 1; }`))
	process, volumes := restricted()
	process.Command = []string{"/start", "--password=swordfish", "db://me:opensesame@host"}
	trace := Trace(files, config, process, volumes)
	check(t, trace, "user-check")
	for _, fault := range trace.Faults {
		if shown := fault.Log + " " + fault.Steps[0].Text; shown != "no use for *** /start --password=*** db://me:***@host" {
			t.Errorf("shown: %q", shown)
		}
	}
}

func TestAScriptThatIsNotKnownIsUnread(t *testing.T) {
	for _, text := range []string{
		"curl -o /tmp/init https://example.invalid && chmod +x /tmp/init && /tmp/init; app",
		"curl https://example.invalid | sh",
		`sh -c "$(helper script)"`,
	} {
		if trace := startScript(t, text); trace.Unread == "" {
			t.Errorf("%s: it passes for read", text)
		}
	}
	if trace := startScript(t, `eval "$(helper env)"; app`); trace.Unread != "" {
		t.Errorf("settings from a program: %s", trace.Unread)
	}
}
