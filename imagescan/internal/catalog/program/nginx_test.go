package program_test

import (
	"fmt"
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

func TestNginx(t *testing.T) {
	const main = "/etc/nginx/nginx.conf"
	const temps = "client_body_temp_path /tmp/a; proxy_temp_path /tmp/b; fastcgi_temp_path /tmp/c; uwsgi_temp_path /tmp/d; scgi_temp_path /tmp/e;"
	good := func(server string) string {
		return "pid /tmp/pid; error_log stderr;\nhttp { access_log off; " + temps + "\n" + server + "}"
	}
	official := files{
		"/usr/sbin/nginx-debug": binary, "/var/cache/nginx/": "",
		"/var/log/nginx/error.log": "-> /dev/stderr", "/var/log/nginx/access.log": "-> /dev/stdout",
		main:                             "user app;\npid /var/run/nginx.pid;\nhttp { include conf.d/*.conf; }",
		"/etc/nginx/conf.d/default.conf": "server {\n listen 80;\n listen [::]:80;\n}",
	}
	tempFaults := func(pattern, body string) (faults []string) {
		for _, name := range []string{body, "proxy", "fastcgi", "uwsgi", "scgi"} {
			faults = append(faults, "write "+fmt.Sprintf(pattern, name))
		}
		return faults
	}
	check(t, []scenario{
		{name: "official image", files: official, run: "/usr/sbin/nginx -g 'daemon off;'",
			want: append(tempFaults("/var/cache/nginx/%s_temp", "client"), "bind 80", "write /run/nginx.pid")},
		{name: "official image as root", files: official, run: "/usr/sbin/nginx", as: asRoot("CHOWN", "SETUID", "SETGID", "NET_BIND_SERVICE")},
		{name: "root without capabilities", files: official.with(files{main: good("server { listen 8080; }")}), run: "/usr/sbin/nginx", as: asRoot(),
			want: []string{"chown /tmp/a", "chown /tmp/b", "chown /tmp/c", "chown /tmp/d", "chown /tmp/e", "switch-user"}},
		{name: "unprivileged image", files: official.with(files{main: good("server { listen 8080; }")}), run: "/usr/sbin/nginx"},
		{name: "version", files: official, run: "/usr/sbin/nginx -v"},
		{name: "signal", files: official, run: "/usr/sbin/nginx -s reload"},
		{name: "sclorg", run: "/usr/sbin/nginx", files: files{
			"/etc/redhat-release": "", "/run/ 1001:0 775": "", "/var/lib/nginx/tmp/ 1001:0 770": "", "/var/log/nginx/ 1001:0 771": "",
			main: "error_log /var/log/nginx/error.log;\nhttp { server { listen 8080 default_server; } }",
		}},
		{name: "Alpine", run: "/usr/sbin/nginx", files: files{
			"/etc/alpine-release": "", "/run/nginx/ 100:100 755": "", "/var/lib/nginx/tmp/ 100:100 755": "",
			main: "error_log stderr; http { access_log off; server { listen 8080; } }",
		}, want: append(tempFaults("/var/lib/nginx/tmp/%s", "client_body"), "write /run/nginx/nginx.pid")},
		{name: "Bitnami", run: "/opt/bitnami/nginx/sbin/nginx", files: files{"/opt/bitnami/nginx/conf/nginx.conf": good("server { listen 8080; }")}},
		{name: "a build that is not known assumes no default", run: "/srv/nginx", files: files{main: "http { server { listen 8080; } }"}, opaque: true},
		{name: "a host alone means port 80", files: official.with(files{main: good("server { listen localhost; }")}), run: "/usr/sbin/nginx",
			want: []string{"bind 80"}, at: main + ":3"},
		{name: "no listen means port 8000", files: official.with(files{main: good("server { }")}), run: "/usr/sbin/nginx"},
		{name: "logs that are no files", run: "/usr/sbin/nginx",
			files: official.with(files{main: good("server { listen 8080; access_log syslog:server=x; access_log /var/log/$host.log; }")})},
		{name: "closed temporary directory", run: "/usr/sbin/nginx",
			files: official.with(files{main: good("server { listen 8080; }"), "/tmp/a/ 100:0 700": ""}), want: []string{"write /tmp/a?"}},
		{name: "closed key and include", run: "/usr/sbin/nginx", files: official.with(files{
			main: good("include site;"), "/etc/nginx/site 0:0 600": "server { listen 8443; ssl_certificate_key key; }", "/etc/nginx/key 0:0 600": "k",
		}), want: []string{"read /etc/nginx/site", "read /etc/nginx/key"}},
		{name: "partly generated", files: official.with(files{main: proc.Unknown + ";\nerror_log stderr;"}), run: "/usr/sbin/nginx",
			want: []string{"write /run/nginx.pid?"}},
	})
}
