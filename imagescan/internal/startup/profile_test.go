package startup

import (
	"cmp"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/profile"
)

func TestProfiles(t *testing.T) {
	const (
		files = `
program /opt/ledger
program /opt/java/bin/java
program /usr/bin/gunicorn
link /usr/bin/books /opt/ledger
file /etc/key 0600
file /etc/open-key 0644
dir /closed 0744
file /shared/old 0644
file /srv/ledger.jar
file /srv/other.py
file /srv/main.py
| import os
| def later():
|     os.mkdir("/data/guess")
file /srv/sure.py
| open("/data/sure", "w")
`
		binary = "programs: /opt/ledger"
		data   = "{write: {directory: /data, flag: [--dir, -d], env: DIR}}"
	)
	for _, tt := range []struct {
		name, match, needs, command, want string
		opaque                            bool
	}{
		{name: "the default", needs: data, command: "/opt/ledger", want: "write /data"},
		{name: "through a link", needs: data, command: "books", want: "write /data"},
		{name: "the variable", needs: data, command: "DIR=/tmp/a /opt/ledger"},
		{name: "the flag wins", needs: data, command: "DIR=/tmp/a /opt/ledger --dir /tmp -d=/var/lib/b", want: "write /var/lib/b"},
		{name: "a value that is not known", needs: data, command: "DIR=$SECRET /opt/ledger", opaque: true},
		{name: "a query", needs: data, command: "/opt/ledger --version"},
		{name: "getopt", match: binary + ", getopt: true, otherFlags: -P", needs: data, command: "/opt/ledger -vd/tmp -P/dev/x"},
		{name: "every need, in order", needs: data + ", {listen: {port: 80}}, {capability: NET_RAW}", command: "/opt/ledger", want: "write /data; bind 80; capability"},
		{name: "HOME", needs: "{write: {file: ~/.cache/a/b}, ifDenied: at-risk}", command: "/opt/ledger", want: "write /.cache/a?"},
		{name: "harmless", needs: "{write: {file: /a}, ifDenied: harmless}", command: "/opt/ledger"},
		{name: "no default", needs: "{write: {flag: -o}}", command: "/opt/ledger; /opt/ledger -o -"},
		{name: "conditions", needs: "{write: {file: /a}, if: --save}, {write: {file: /b}, unless: --save}", command: "/opt/ledger --save=yes", want: "write /a"},
		{name: "what is there", needs: "{write: {directory: /shared}}, {write: {directory: /shared, recursive: true}}", command: "/opt/ledger", want: "write /shared/old"},
		{name: "replaced", needs: "{write: {file: /shared/old, replaced: true}}, {create: {file: /etc/key}}, {create: {directory: /data}}", command: "/opt/ledger"},
		{name: "reading", needs: "{read: {file: /etc/key}}, {read: {file: /none}}, {read: {directory: /closed}}", command: "/opt/ledger", want: "read /etc/key; read /closed"},
		{name: "owning", needs: "{own: {directory: /shared}}, {create: {directory: /tmp/a}}, {own: {directory: /tmp/a}}", command: "/opt/ledger", want: "not-owner /shared"},
		{name: "a private mode", needs: "{private: {file: /etc/open-key}}, {private: {file: /tmp/k}}", command: "umask 077; : > /tmp/k; /opt/ledger", want: "not-owner /etc/open-key"},
		{name: "a passwd entry", needs: "{passwdEntry: true}", command: "LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=/etc/group NSS_WRAPPER_GROUP=/etc/group /opt/ledger", want: "no-account /etc/passwd"},
		{name: "addresses", needs: "{listen: {port: 80, flag: -l}}", command: "/opt/ledger -l 0.0.0.0:81 -l /run/a.sock", want: "bind 81; write /run/a.sock"},
		{name: "it omits something", match: binary + ", omits: plug-ins", command: "/opt/ledger", opaque: true},
		{name: "a bare name outside bin", match: "programs: ledger", needs: data, command: "/opt/ledger", opaque: true},
		{name: "before a built-in one", match: "programs: gunicorn", command: "gunicorn -b :80 a:b"},

		{name: "a script, and no guess", match: "script: /srv/main.py", needs: data, command: "cd /srv; python3 -d main.py", want: "write /data"},
		{name: "what is sure stays", match: "script: sure.py", command: "python3 /srv/sure.py", want: "write /data/sure"},
		{name: "another script", match: "script: /srv/main.py", needs: data, command: "python3 /srv/other.py", opaque: true},
		{name: "a jar", match: "jar: ledger*.jar", needs: data, command: "/opt/java/bin/java -cp /srv/ledger.jar:/lib Main --dir /var/lib/a", want: "write /var/lib/a"},
		{name: "a module, with its server's needs", match: "module: shop.wsgi", needs: data, command: "gunicorn -b :80 shop.wsgi:app", want: "bind 80; write /data"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			own, err := profile.Parse("p.yaml", "version: 1\nprofiles: [{name: ledger, "+cmp.Or(tt.match, binary)+", needs: ["+tt.needs+"]}]")
			if err != nil {
				t.Fatal(err)
			}
			tree, config := image(t, files)
			process, volumes := restricted()
			process.Command = []string{"sh", "-ec", tt.command}
			trace := Trace(tree, config, process, volumes, own...)
			if check(t, trace, tt.want); trace.Understood == tt.opaque {
				t.Errorf("blind spots: %+v", trace.BlindSpots)
			}
		})
	}
}

func TestAnApplicationIsNoStandardCommand(t *testing.T) {
	for command, understood := range map[string]bool{"/app/sync": false, "/usr/bin/sync": true, "/tini -- sync": true} {
		files, config := image(t, "program /app/sync\nprogram /usr/bin/sync\nprogram /tini")
		process, volumes := restricted()
		process.Command = strings.Fields(command)
		if trace := Trace(files, config, process, volumes); trace.Understood != understood {
			t.Errorf("%s: %+v", command, trace.BlindSpots)
		}
	}
}
