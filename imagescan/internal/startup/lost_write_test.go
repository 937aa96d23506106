package startup

import (
	"testing"

	"github.com/sccfit/sccfit/imagescan/model"
)

func TestAWriteThatIsNotChecked(t *testing.T) {
	const files = `
program /usr/bin/redis-server
link /etc/current.conf redis.conf
file /etc/redis.conf
| save ""
| include /etc/redis.d/*.conf
file /etc/redis.d/open.conf
| protected-mode no
file /etc/app/env.sh
| A=1
file /usr/local/bin/run 0755
| #!/bin/sh
| exec helper
`
	const redis = "; exec redis-server /etc/redis.conf"
	for _, tt := range []struct {
		name, script, want string
		harmless           int
	}{
		{"appended to the configuration", `echo "requirepass $SECRET" >> /etc/redis.conf` + redis, "write /etc/redis.conf", 0},
		{"through tee and a link", `echo a b | tee -a /etc/current.conf` + redis, "write /etc/redis.conf", 0},
		{"edited in place", `sed -i s/no/yes/ /etc/redis.d/open.conf` + redis, "write /etc/redis.d/open.conf", 0},
		{"a new file that would be included", `echo a b > /etc/redis.d/new.conf` + redis, "write /etc/redis.d/new.conf", 0},
		{"a file that was to be removed", `rm -f /etc/redis.d/open.conf` + redis, "write /etc/redis.d/open.conf", 0},
		{"in a child script", `sh -c 'echo a b >> /etc/redis.conf; echo done' || exit` + redis, "write /etc/redis.conf", 0},
		{"sourced", `echo A=2 > /etc/app/env.sh; . /etc/app/env.sh; helper`, "write /etc/app/env.sh", 0},
		{"run", `sed -i s/helper/app/ /usr/local/bin/run; run`, "write /usr/local/bin/run", 0},
		{"handed to an unknown program", `echo "$SECRET" > /etc/app/password; exec helper --from=/etc/app/password`, "write /etc/app/password", 0},
		{"read by an application's code", `echo A=2 > /etc/app/env.sh; python3 -c 'open("/etc/app/env.sh")'`, "write /etc/app/env.sh", 0},
		{"checked by a later step", `set -e; perl -pi -e s/A/B/ /etc/app/env.sh; grep -q B /etc/app/env.sh; helper`, "write /etc/app/env.sh", 0},

		{"named by a variable", `echo a > /run/token; TOKEN_AT=/run/token helper`, "write /run/token?", 0},
		{"only printed", `echo a >> /etc/app/env.sh; cat /etc/app/env.sh` + redis, "write /etc/app/env.sh?", 0},
		{"looked for first", `echo A=2 > /etc/app/more.sh; [ -f /etc/app/more.sh ] && . /etc/app/more.sh; helper`, "write /etc/app/more.sh?", 0},
		{"not seen to be used", `echo a > /data/page.html` + redis, "write /data/page.html?", 0},
		{"a job's output", `date > /data/report; echo done`, "write /data/report?", 0},
		{"a directory for an unknown program", `mkdir /var/log/app; helper`, "write /var/log/app?", 0},
		{"waved off, then read", `echo a b >> /etc/redis.conf || true` + redis, "write /etc/redis.conf?", 0},
		{"before a message", `echo a b > /etc/redis.d/new.conf && echo done` + redis, "write /etc/redis.d/new.conf?", 0},
		{"on a branch that cannot be decided", `if helper; then echo a b >> /etc/redis.conf; fi` + redis, "write /etc/redis.conf?", 0},

		{"a log line", `date >> /var/log/start.log; helper`, "", 1},
		{"a cache", `mkdir -p ~/.cache/app; helper`, "", 1},
		{"scratch that a known program does without", `mkdir /run/redis` + redis, "", 1},
		{"only the times", `touch /etc/redis.conf` + redis, "", 1},
		{"a fallback", `f=/etc/app/env.sh; echo a > $f || { cp $f /tmp; f=/tmp/env.sh; }; . $f`, "", 0},
		{"a fallback for the program", `f=/etc/new.conf; echo port 7000 > $f || f=/etc/redis.conf; exec redis-server $f`, "", 0},
		{"a fallback by status", `f=/etc/app/new.sh; echo A=1 > $f; if [ $? != 0 ]; then f=/tmp/a; echo A=1 > $f; fi; . $f`, "", 0},
		{"waved off, and not read", `echo a > /data/a || true; helper`, "", 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			tree, config := image(t, files+script("/start", "#!/bin/sh\n"+tt.script))
			process, volumes := restricted()
			process.Command = []string{"/start"}
			trace := Trace(tree, config, process, volumes)
			if check(t, trace, tt.want); len(trace.Unchecked) != tt.harmless {
				t.Errorf("called harmless: %+v", trace.Unchecked)
			}
			for _, fault := range trace.Faults {
				if fault.Consequence == "" {
					t.Errorf("%s has no consequence, so a run that starts would refute it", fault.Path)
				}
			}
		})
	}
}

func TestAWriteThatNoClusterAllows(t *testing.T) {
	for text, want := range map[string]string{
		"echo a > /data/a; helper":                    "",
		"echo a >> /etc/app/key; helper /etc/app/key": "read-only /etc/app/key",
	} {
		files, config := image(t, "")
		process, volumes := restricted()
		process.Command, process.ReadOnlyRoot = []string{"sh", "-c", text}, true
		check(t, Trace(files, config, process, volumes), want)
	}
}

func TestAnExitThatDependsOnTheUser(t *testing.T) {
	const serve = "\nexec busybox httpd -f -p $PORT"
	for _, tt := range []struct{ name, script, want string }{
		{"two tests", `if [ "$(id -u)" != 0 ] && [ $PORT -lt 1024 ]; then exit 1; fi`, "user-check"},
		{"nested", `if [ $EUID -ne 0 ]; then if [ $PORT -lt 1024 ]; then exit 1; fi; fi`, "user-check"},
		{"either will do", `[ $EUID = 0 ] || [ $PORT -ge 1024 ] || exit 1`, "user-check"},
		{"through a variable", `lowest=1024; [ $EUID = 0 ] && lowest=1; die() { exit 1; }; [ $PORT -ge $lowest ] || die`, "user-check"},
		{"after a helper", `helper; if [ $EUID != 0 ] && [ $PORT -lt 1024 ]; then exit 1; fi`, "user-check"},
		{"with success", `if [ $EUID != 0 ]; then echo needs root; exit 0; fi`, "user-check"},
		{"a check that passes", `if [ $EUID != 0 ] && [ $PORT -lt 80 ]; then exit 1; fi`, ""},
		{"the same for root", `if [ $EUID = 0 ]; then exec gosu app "$0"; fi; [ $PORT -gt 1024 ] || exit 1`, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			files, config := image(t, "env PORT=80\n"+script("/start", "#!/bin/bash\n"+tt.script+serve))
			process, volumes := restricted()
			process.Command, process.PortFloor = []string{"/start"}, 0
			check(t, Trace(files, config, process, volumes), tt.want)
		})
	}
}

func TestAnExitForWantOfHomeIsRepaired(t *testing.T) {
	files, config := image(t, "user app\nfile /home/app/settings\n"+script("/start", "#!/bin/sh\n[ -f ~/settings ] || exit 1"))
	process, volumes := restricted()
	process.Command = []string{"/start"}
	trace := Trace(files, config, process, volumes)
	want := model.Change{Op: model.OpSetEnv, Name: "HOME", Value: "/home/app"}
	if check(t, trace, "user-check"); t.Failed() || len(trace.Faults[0].Repairs) != 1 || trace.Faults[0].Repairs[0].Changes[0] != want {
		t.Errorf("want HOME set: %+v", trace.Faults)
	}
}
