package startup

import (
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/model"
)

func changes(trace model.Trace) []model.Change {
	var all []model.Change
	for _, fault := range trace.Faults {
		for _, repair := range fault.Repairs {
			all = append(all, repair.Changes...)
		}
	}
	return slices.Compact(all)
}

func TestRepairs(t *testing.T) {
	const root = `if [ "$(id -u)" = 0 ]; then `
	for _, tt := range []struct{ name, script, want string }{
		{"chown", "  chown -R app /data # keep", "  " + root + "chown -R app /data; fi # keep"},
		{"two on a line", "mkdir /tmp/a && chown app /tmp/a && chmod 700 /data", "mkdir /tmp/a && " + root + "chown app /tmp/a; fi && " + root + "chmod 700 /data; fi"},
		{"one that works stays", "touch /tmp/a; chmod 600 /tmp/a; chgrp app /data", "touch /tmp/a; chmod 600 /tmp/a; " + root + "chgrp app /data; fi"},
		{"several lines", "chown app \\\n  /data 2>/dev/null", root + "chown app \\\n  /data 2>/dev/null; fi"},
		{"pipeline", "find /data -print0 | xargs -0 chown app", root + "find /data -print0 | xargs -0 chown app; fi"},
		{"find", "find /data -exec chown app {} +", root + "find /data -exec chown app {} +; fi"},
		{"account", "getent passwd web || useradd web", "getent passwd web || " + root + "useradd web; fi"},
		{"passwd by hand", "echo a >> /etc/passwd", root + "echo a >> /etc/passwd; fi"},
		{"here-document", "chpasswd <<E\na:b\nE", root + "chpasswd <<E; fi\na:b\nE"},
		{"gosu", `A=1 exec gosu app app "$@" >&2`, root + `A=1 exec gosu app app "$@"; else A=1 exec app "$@"; fi >&2`},
		{"in a variable", "as='su-exec app'\n$as app &\nwait $!", "as='su-exec app'\n" + root + "$as app; else app; fi &\nwait $!"},
		{"in the arguments", "set -- gosu app app\nexec \"$@\"", root + "set -- gosu app app; fi\nexec \"$@\""},
		{"runs itself", `[ "$(id -un)" = app ] || exec gosu app "$0"`, `[ "$(id -un)" = app ] || ` + root + `exec gosu app "$0"; fi`},
		{"su", "exec su -s /bin/sh -c 'app run' app", root + "exec su -s /bin/sh -c 'app run' app; else exec /bin/sh -c 'app run'; fi"},
		{"setpriv", "setpriv --reuid=app --clear-groups -- app", root + "setpriv --reuid=app --clear-groups -- app; else app; fi"},
		{"sudo", "sudo mkdir /tmp/a", "if sudo -n -l >/dev/null 2>&1; then sudo mkdir /tmp/a; else mkdir /tmp/a; fi"},
		{"sudo chown", "sudo chown app /data", "if sudo -n -l >/dev/null 2>&1; then sudo chown app /data; fi"},
		{"install", "install -d -o app -m 750 /tmp/a", root + "install -d -o app -m 750 /tmp/a; else mkdir -p /tmp/a; fi"},
		{"after a wrapper", "exec env A=1 gosu app app", root + "exec env A=1 gosu app app; else exec env A=1 app; fi"},
		{"su with a here-document", "su app <<E\napp\nE", root + "su app; else bash; fi <<E\napp\nE"},
		{"in an eval", `eval "exec gosu ${U:-app} app $A"`, root + `eval "exec gosu ${U:-app} app $A"; else eval "exec app $A"; fi`},
		{"in a bare eval", `eval exec /usr/bin/gosu app app`, root + `eval exec /usr/bin/gosu app app; else eval exec app; fi`},
		{"in another shell", `exec sh -c 'cd /tmp && setpriv --reuid=app --clear-groups app'`,
			root + `exec sh -c 'cd /tmp && setpriv --reuid=app --clear-groups app'; else exec sh -c 'cd /tmp && app'; fi`},
		{"start-stop-daemon", "A=1 start-stop-daemon --start --chuid app --exec /usr/bin/app -- -c x",
			root + "A=1 start-stop-daemon --start --chuid app --exec /usr/bin/app -- -c x; else A=1 start-stop-daemon --start --exec /usr/bin/app -- -c x; fi"},
		{"cp -a", "mkdir /tmp/a; cp -av /tmp/a/. /dev/shm", "mkdir /tmp/a; " + root + "cp -av /tmp/a/. /dev/shm; else cp -RPv /tmp/a/. /dev/shm; fi"},
		{"cp behind a wrapper", "mkdir /tmp/a; nice cp -rp /tmp/a/. /dev/shm", "mkdir /tmp/a; " + root + "nice cp -rp /tmp/a/. /dev/shm; else nice cp -r /tmp/a/. /dev/shm; fi"},
		{"cp over a read-only file", "install -m 444 /etc/group /tmp/a; cp /etc/group /tmp/a", "install -m 444 /etc/group /tmp/a; cp -f /etc/group /tmp/a"},
		{"appending to a read-only file", "install -m 444 /etc/group /tmp/a && echo b | cat >> /tmp/a",
			"install -m 444 /etc/group /tmp/a && { if [ -O /tmp/a ]; then chmod u+w /tmp/a; fi; echo b | cat >> /tmp/a; }"},
		{"tar of a whole directory", "tar -C /etc/app -cf - . | tar -C /shared -xf -",
			"tar -C /etc/app -cf - . | " + root + "tar -C /shared -xf -; else tar -C /shared -xf - --no-recursion --exclude=.; fi"},
		{"tar of what is not known", "curl x | tar xz -C /shared", "curl x | " + root + "tar xz -C /shared; else tar xz -C /shared --no-recursion --exclude=.; fi"},
		{"tar of named members", "tar -C /etc -cf - app | tar -C /shared -xf -", "tar -C /etc -cf - app | tar -C /shared -xf -"},
		{"time zone", `ln -snf "/usr/share/zoneinfo/$Z" /etc/localtime`, root + `ln -snf "/usr/share/zoneinfo/$Z" /etc/localtime; else export TZ="$Z"; fi`},
		{"time zone in a variable", `z=/usr/share/zoneinfo/UTC; ln -snf "$z" /etc/localtime`,
			`z=/usr/share/zoneinfo/UTC; ` + root + `ln -snf "$z" /etc/localtime; else export TZ="${z#/usr/share/zoneinfo/}"; fi`},
		{"bash style", "[[ -d /data ]] && chown app /data", `[[ -d /data ]] && if [[ "$(id -u)" == 0 ]]; then chown app /data; fi`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			text := "set -e\n" + tt.script
			edited := strings.SplitAfter("#!/bin/bash\n"+text+"\n", "\n")
			for _, change := range changes(startScript(t, text)) {
				lines := edited[change.Line-1:][:strings.Count(change.Old, "\n")]
				if change.Op != model.OpReplaceLines || change.Path != "/start" || strings.Join(lines, "") != change.Old {
					t.Fatalf("%+v does not fit %q", change, lines)
				}
				copy(lines, strings.SplitAfter(change.New, "\n"))
			}
			if got := strings.Join(edited[2:], ""); got != tt.want+"\n" {
				t.Fatalf("got  %s\nwant %s", got, tt.want)
			}
			check(t, startScript(t, "set -e\n"+tt.want), "")
		})
	}
}

func TestWhatIsNeverSkipped(t *testing.T) {
	for _, text := range []string{
		`[ "$(id -u)" = 0 ] || exit 1`,
		"find /data -exec chown app {} + -exec app {} +",
		"mkdir /data/a",
		"exec chown app /data",
		`eval "gosu app" app`,
		`c="gosu app app"; eval "$c"`,
		`ln -s "$HOME/logs" /logs`,
		"[ -f /etc/app.conf ] || cp /etc/group /etc/app.conf",
	} {
		trace := startScript(t, text)
		if len(trace.Faults) == 0 || len(changes(trace)) > 0 {
			t.Errorf("%s: %+v", text, trace.Faults)
		}
	}
}

func TestRepairOfAnExecForm(t *testing.T) {
	for _, tt := range []struct{ cmd, want, user string }{
		{`["gosu", "app", "app", "run"]`, "app run", "999"},
		{`["env", "A=1", "setpriv", "--reuid=app", "--clear-groups", "app"]`, "env A=1 app", "999:0"},
		{`["su", "app", "-c", "app run"]`, "sh -c app run", "999"},
	} {
		files, config := image(t, "cmd "+tt.cmd)
		process, volumes := restricted()
		offered := Trace(files, config, process, volumes).Faults[0].Repairs[0].Changes
		argv, _ := model.EditCommand(config.Cmd, offered)
		if strings.Join(argv, " ") != tt.want || !slices.Contains(offered, model.Change{Op: model.OpSetUser, Value: tt.user}) {
			t.Errorf("%s: got %q by %+v", tt.cmd, argv, offered)
		}
	}
}

func TestAnExecFormGetsTheRepairsOfAScript(t *testing.T) {
	const root = `/bin/sh|-c|if [ "$(id -u)" = 0 ]; then exec `
	for _, tt := range []struct {
		name, image string
		want        []string // the command after each repair
	}{
		{"cp", `cmd ["cp", "-rp", "/etc/app/.", "/dev/shm/"]`,
			[]string{root + `cp -rp "$@"; else exec cp -r "$@"; fi|sh|/etc/app/.|/dev/shm/`, "cp|-r|/etc/app/.|/dev/shm/"}},
		{"behind a wrapper", `cmd ["tini", "--", "/bin/cp", "--preserve=all", "-R", "/etc/app/.", "/dev/shm"]`,
			[]string{"tini|--|" + root + `/bin/cp --preserve=all "$@"; else exec /bin/cp "$@"; fi|sh|-R|/etc/app/.|/dev/shm`, "tini|--|/bin/cp|-R|/etc/app/.|/dev/shm"}},
		{"behind an entrypoint", script("/start", "#!/bin/sh\nexec \"$@\"") + `entrypoint ["/start"]` + "\n" + `cmd ["cp", "-a", "/etc/app/.", "/dev/shm"]`,
			[]string{root + `cp -a "$@"; else exec cp -RP "$@"; fi|sh|/etc/app/.|/dev/shm`, "cp|-RP|/etc/app/.|/dev/shm"}},
		{"chown", `cmd ["chown", "-R", "app", "/data"]`, []string{root + `chown "$@"; fi|sh|-R|app|/data`}},
		{"install", `cmd ["install", "-d", "-o", "app", "/tmp/a b"]`,
			[]string{root + `install -d -o app "$@"; else exec mkdir -p "$@"; fi|sh|/tmp/a b`, "mkdir|-p|/tmp/a b"}},
		{"gosu", `cmd ["gosu", "app", "app"]`, []string{"app", root + `gosu app "$@"; else exec "$@"; fi|sh|app`}},
		{"a read-only file", "file /tmp/a 0444\n" + `cmd ["cp", "/etc/group", "/tmp/a"]`, []string{"cp|-f|/etc/group|/tmp/a"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			files, config := image(t, tt.image)
			process, volumes := restricted()
			var got []string
			for _, repair := range Trace(files, config, process, volumes).Faults[0].Repairs {
				argv, _ := model.EditCommand(config.Cmd, repair.Changes)
				got = append(got, strings.Join(argv, "|"))
			}
			if !slices.Equal(got, tt.want) {
				t.Errorf("got  %q\nwant %q", got, tt.want)
			}
		})
	}
}

func TestRepairOfAnInlineScript(t *testing.T) {
	files, config := image(t, `cmd ["sh", "-c", "chown app /data && exec gosu app app"]`)
	process, volumes := restricted()
	argv, ok := model.EditCommand(config.Cmd, changes(Trace(files, config, process, volumes)))
	want := `if [ "$(id -u)" = 0 ]; then chown app /data; fi && if [ "$(id -u)" = 0 ]; then exec gosu app app; else exec app; fi`
	if !ok || argv[2] != want {
		t.Errorf("got %q, %v", argv, ok)
	}
}
