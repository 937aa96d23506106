package program_test

import "testing"

func TestApache(t *testing.T) {
	const official = "/usr/local/apache2/conf/httpd.conf"
	check(t, []scenario{
		{name: "official image", run: "/usr/local/apache2/bin/httpd -DFOREGROUND", at: official + ":2",
			files: files{official: "ServerRoot /usr/local/apache2\nListen 80\nErrorLog /proc/self/fd/2\n", "/usr/local/apache2/logs/": ""},
			want:  []string{"bind 80", "write /usr/local/apache2/logs"}},
		{name: "sclorg", run: "/usr/sbin/httpd -D FOREGROUND", files: files{
			"/etc/httpd/conf/httpd.conf": "Listen 0.0.0.0:8080\nErrorLog |/usr/bin/cat\nUser default\n", "/run/httpd/ 0:48 777": "",
		}},
		{name: "conditions and variables", run: "/usr/sbin/apache2 -DTLS", env: []string{"LOGS=/var/log"}, files: files{
			"/etc/apache2/apache2.conf": "PidFile /tmp/pid\nDefine P 443\nInclude conf.d/\nErrorLog ${LOGS}/a\nErrorLog ${LOGS}/b\n",
			"/etc/apache2/conf.d/ports": "<IfModule ssl_module>\nListen 81\n</IfModule>\n<IfDefine !TLS>\nListen 82\n</IfDefine>\n" +
				"LoadModule ssl_module x\n<IfModule mod_ssl.c>\nListen ${P}\n</IfModule>\n",
		}, want: []string{"bind 443", "write /var/log/b"}},
		{name: "a writable PID file is not enough", run: "/usr/sbin/apache2",
			files: files{"/etc/apache2/apache2.conf": "PidFile /run/pid", "/run/pid 0:0 666": ""}, want: []string{"write /run"}},
		{name: "syntax check", run: "/usr/sbin/apache2 -t", files: files{"/etc/apache2/apache2.conf": "Listen 80"}},
	})
}

func TestCaddy(t *testing.T) {
	caddyfile := func(name, text string, want ...string) scenario {
		return scenario{name: name, run: "/bin/caddy run", files: files{"/app/Caddyfile": text}, want: want}
	}
	check(t, []scenario{
		caddyfile("plain", ":8080 {\n\tfile_server\n}"),
		caddyfile("no braces", ":80\nfile_server", "bind 80"),
		caddyfile("variable with a default", ":{$PORT:81} {\n\tfile_server\n}", "bind 81"),
		caddyfile("name", "example.com {\n\tfile_server\n}", "bind 443", "bind 80", "write /.local/share/caddy?"),
		caddyfile("own authority", "{\n\thttp_port 8080\n}\nlocalhost:8443 {\n\tfile_server\n}", "write /.local/share/caddy"),
		caddyfile("snippet", "(common) {\n\tencode gzip\n}\nhttp://a:8080, http://b:8080 {\n\timport common\n}"),
		{name: "JSON", run: "/bin/caddy run --config c.json", want: []string{"bind 80"},
			files: files{"/app/c.json": `{"apps":{"http":{"servers":{"a":{"listen":[":80"]}}}}}`}},
		{name: "file server", run: "/bin/caddy file-server", want: []string{"bind 80"}},
	})
}

func TestProxies(t *testing.T) {
	check(t, []scenario{
		{name: "HAProxy confines itself", run: "/bin/haproxy -f /etc/h", repaired: true, want: []string{"capability", "switch-user"},
			files: files{"/etc/h": "global\n chroot /var/lib\n user app\n group app\nuserlist u\n user joe\nfrontend f\n bind :8080\n"}},
		{name: "HAProxy's addresses", run: "/bin/haproxy -f /etc/d", want: []string{"write /run/s", "bind 80", "bind 443"},
			files: files{"/etc/d/a.cfg": "global\n stats socket /run/s\n stats timeout 1s\nfrontend f\n bind *:80-89,ipv6@:443,fd@3\n"}},
		{name: "HAProxy in the foreground writes no PID file", run: "/bin/haproxy -db -p /run/p -f /etc/h", files: files{"/etc/h": "global\n daemon"}},
		{name: "HAProxy's master does", run: "/bin/haproxy -W -db -p /run/p -f /etc/h", files: files{"/etc/h": "global"}, want: []string{"write /run/p"}},
		{name: "lighttpd", run: "/bin/lighttpd -D -f /etc/l", want: []string{"bind 443", "bind 80", "write /var/log/e.log"},
			files: files{"/etc/l": "var.logs = \"/var/log\"\nserver.errorlog=logs + \"/e.log\" # x\n$SERVER[\"socket\"] == \":443\" {\n}\n"}},
		{name: "Varnish", run: "/usr/sbin/varnishd -a http=:80,HTTP", files: files{"/var/lib/varnish/": ""},
			want: []string{"bind 80", "write /var/lib/varnish/varnishd"}},
		{name: "Squid", run: "/usr/sbin/squid -N", want: []string{"write /run/squid.pid", "write /var/spool/squid", "write /var/log/squid/access.log"},
			files: files{"/etc/squid/squid.conf": "http_port 3128\ncache_dir ufs /var/spool/squid 1 1 1", "/var/log/squid/": ""}},
		{name: "Tinyproxy", run: "/usr/bin/tinyproxy -d", want: []string{"write /run/t"},
			files: files{"/etc/tinyproxy/tinyproxy.conf": "Port 8888\nUser app\nLogFile \"/var/log/t\"\nPidFile \"/run/t\""}},
		{name: "Traefik's flags", run: "/traefik --entryPoints.web.address=:80/tcp", want: []string{"bind 80?"}, opaque: true},
		{name: "Traefik's file", run: "/traefik", files: files{"/etc/traefik/traefik.toml": "[entryPoints.web]\naddress = \":8000\""}},
		{name: "Envoy", run: "/envoy -c /e.yaml", want: []string{"bind 80?"},
			files: files{"/e.yaml": "static_resources:\n  listeners:\n  - address: {socket_address: {port_value: 80}}"}},
	})
}
