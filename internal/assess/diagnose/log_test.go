package diagnose

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestDenials(t *testing.T) {
	const traceback = "Traceback (most recent call last):\n  File \"/app/main.py\", line 3, in <module>\n    "
	for log, want := range map[string]string{
		// Go
		"2026/01/02 10:11:12 open /var/lib/app/state.db: permission denied":          "write? /var/lib/app/state.db",
		"panic: mkdir data: permission denied":                                       "write data/",
		`{"caller":"app/main.go:41","err":"open /etc/app/a.key: permission denied"}`: "read? /etc/app/a.key",
		"10:11:12 listen tcp :443: bind: permission denied":                          "bind 443",
		"listen unix /run/app.sock: bind: permission denied":                         "write /run/app.sock",
		"fork/exec /opt/tool: permission denied":                                     "execute /opt/tool",
		"user: unknown userid 1000190000":                                            "no-account",
		"open /tmp/x: read-only file system":                                         "read-only /tmp/x",
		// C
		`nginx: [emerg] mkdir() "/var/cache/nginx/a" failed (13: Permission denied)`:             "write /var/cache/nginx/a/",
		"(13)Permission denied: AH00072: make_sock: could not bind to address [::]:80":           "bind 80",
		"(13)Permission denied: AH00091: httpd: could not open error log file /logs/error.log.":  "write /logs/error.log",
		"Could not open configuration file /etc/a.cfg : Permission denied":                       "read /etc/a.cfg",
		`initdb: error: could not change permissions of directory "/d": Operation not permitted`: "not-owner /d",
		`FATAL:  data directory "/d" has wrong ownership`:                                        "not-owner /d",
		"setgid(101) failed (1: Operation not permitted)":                                        "switch-user",
		"chroot(\"/var/empty\"): Operation not permitted":                                        "capability",
		"error: could not lock config file //.gitconfig: Permission denied":                      "write //.gitconfig home",
		// Python
		traceback + "os.makedirs(d)\nPermissionError: [Errno 13] Permission denied: 'out'":          "write out/",
		traceback + "s.bind(('', 80))\nPermissionError: [Errno 13] Permission denied":               "bind 80",
		traceback + "os.setuid(33)\n    ^^^^\nPermissionError: [Errno 1] Operation not permitted":   "switch-user",
		traceback + "os.chown(p, 0, 0)\nPermissionError: [Errno 1] Operation not permitted: '/srv'": "chown /srv",
		"KeyError: 'getpwuid(): uid not found: 1000190000'":                                         "no-account",
		"FileNotFoundError: [Errno 2] No usable temporary directory found in ['/tmp', '/app']":      "read-only /tmp/",
		// Node
		"Error: EACCES: permission denied, mkdir '/srv/up'\n  code: 'EACCES',\n  path: '/srv/up'": "write /srv/up/",
		"Error: listen EACCES: permission denied 0.0.0.0:80":                                      "bind 80",
		"npm ERR! code EACCES\nnpm ERR! syscall mkdir\nnpm ERR! path /.npm":                       "write /.npm home",
		// Java
		"java.io.FileNotFoundException: /opt/app/logs/a.log (Permission denied)": "write? /opt/app/logs/a.log",
		"Caused by: java.nio.file.AccessDeniedException: /work":                  "write? /work",
		"java.net.BindException: Permission denied":                              "bind",
		// Ruby and PHP
		"/usr/lib/ruby/fileutils.rb:240:in `mkdir': Permission denied @ dir_s_mkdir - /app/tmp (Errno::EACCES)":             "write /app/tmp/",
		`Permission denied - bind(2) for "0.0.0.0" port 80 (Errno::EACCES)`:                                                 "bind 80",
		"PHP Warning:  file_put_contents(/srv/c.txt): Failed to open stream: Permission denied in /srv/index.php on line 3": "write /srv/c.txt",
		// Shell
		"/entry.sh: line 4: /etc/app/out: Permission denied":             "read? /etc/app/out",
		"/entry.sh: 4: cannot create out.txt: Permission denied":         "write out.txt",
		"./entry.sh: 3: .: cannot open /app/a.env: Permission denied":    "read /app/a.env",
		"mkdir: cannot create directory ‘/data’: Permission denied":      "write /data/",
		"chown: changing ownership of '/data': Operation not permitted":  "chown /data",
		`error: failed switching to "redis": operation not permitted`:    "switch-user",
		"useradd: Permission denied.\nuseradd: cannot lock /etc/passwd":  "accounts",
		"exec /usr/bin/ping: operation not permitted":                    "file-capability /usr/bin/ping",
		"This script must be run as root":                                "user-check",
		"\x1b[31mtouch: cannot touch '/a': Permission denied\x1b[0m\r\n": "write /a",
		// None of OpenShift's doing
		"git@example.com: Permission denied (publickey).":      "",
		"ERROR:  permission denied for table orders":           "",
		"dial tcp 127.0.0.1:5432: connect: connection refused": "",
		"the server must be run as a daemon":                   "",
		"open /etc/app.yaml: no such file or directory":        "",
	} {
		expect(t, log, want)
	}
}

func TestRealLogs(t *testing.T) {
	text, err := os.ReadFile("testdata/logs.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, sample := range strings.Split(regexp.MustCompile(`(?m)^#.*\n`).ReplaceAllString(string(text), ""), "\n=")[1:] {
		want, log, _ := strings.Cut(sample, "\n")
		expect(t, log, strings.TrimSpace(want))
	}
}

func TestLinesKeepTheirSource(t *testing.T) {
	for log, want := range map[string]string{
		"[pod/web-0/app] up":                                                        "web-0 app up",
		"web-5d8f7c9b6d-x2x7k proxy up":                                             "web-5d8f7c9b6d-x2x7k proxy up",
		`Defaulted container "app" out of: app, proxy` + "\r\nup":                   " app up",
		`{"message":"up","kubernetes":{"pod_name":"web-0","container_name":"app"}}`: "web-0 app up",
	} {
		if line := Lines(log)[0]; line.Pod+" "+line.Container+" "+line.text != want {
			t.Errorf("%s: got %+v, want %s", log, line, want)
		}
	}
}

func TestALongLineKeepsItsErrorAndNoSecret(t *testing.T) {
	filler := strings.Repeat("word ", 200)
	denials := Denials(filler + "password=hunter2secret open /a: permission denied " + filler)
	if log := denials[0].Log; !strings.Contains(log, "open /a: permission denied") || strings.Contains(log, "hunter2") || len(log) > longestLine+10 {
		t.Error(log)
	}
}

func expect(t *testing.T, log, want string) {
	t.Helper()
	var got []string
	for _, d := range DenialsIn(Lines(log)) {
		got = append(got, spell(d))
	}
	if strings.Join(got, "; ") != want {
		t.Errorf("%s\n got %q, want %q", log, got, want)
	}
}

func spell(d Denial) string {
	text := string(d.Kind)
	if d.ReadOrWrite {
		text += "?"
	}
	if d.Path != "" {
		text += " " + d.Path
	}
	if d.Directory {
		text += "/"
	}
	if d.Port != 0 {
		text += fmt.Sprint(" ", d.Port)
	}
	if d.Use == "home" {
		text += " home"
	}
	if d.Doubt != "" {
		text += " perhaps"
	}
	return text
}
