package program_test

import "testing"

func TestBrokers(t *testing.T) {
	rabbit := files{"/var/lib/rabbitmq/ 0:0 1777": "", "/var/log/rabbitmq/ 0:0 1777": ""}
	home := []string{"HOME=/var/lib/rabbitmq"}
	check(t, []scenario{
		{name: "RabbitMQ's official image", run: "/opt/rabbitmq/sbin/rabbitmq-server", files: rabbit, env: home},
		{name: "RabbitMQ without a HOME", run: "/opt/rabbitmq/sbin/rabbitmq-server", files: rabbit, want: []string{"write /.erlang.cookie"}},
		{name: "another user's cookie", run: "/opt/rabbitmq/sbin/rabbitmq-server", env: home, repaired: true,
			files: rabbit.with(files{"/var/lib/rabbitmq/.erlang.cookie 100:0 440": "c"}), want: []string{"not-owner /var/lib/rabbitmq/.erlang.cookie"}},
		{name: "MQTT", run: "/bin/mosquitto -c /m", want: []string{"read /etc/pw", "write /var/lib?"},
			files: files{"/m": "include_dir /etc/m\npersistence true\npersistence_location /var/lib/", "/etc/m/a.conf": "password_file /etc/pw", "/etc/pw 100:100 600": "x"}},
		{name: "NATS", run: "/bin/nats-server -c /n", files: files{"/n": "port: 4222\njetstream { store_dir = \"/data\" }"}, want: []string{"write /data/jetstream"}},
		{name: "NATS under /tmp", run: "/bin/nats-server -js"},
	})
}

func TestNameAndLogServers(t *testing.T) {
	const unbound = "/etc/unbound/unbound.conf"
	syslog := files{"/etc/rsyslog.conf": "input(type=\"imtcp\" port=\"5514\")", "/bin/rsyslogd": binary}
	check(t, []scenario{
		{name: "dnsmasq", run: "/bin/dnsmasq -k", want: []string{"bind 53"}},
		{name: "dnsmasq's directory", run: "/bin/dnsmasq -k", files: files{"/etc/dnsmasq.conf": "conf-dir=/etc/d/,*.conf", "/etc/d/a.conf": "port=5353", "/etc/d/b.bak": "port=53"}},
		{name: "Unbound's default user", run: "/usr/sbin/unbound", files: files{unbound: "include-toplevel: d/*", "/etc/unbound/d/a": "server:\n  port: 5353\n"}, want: []string{"switch-user"}, repaired: true},
		{name: "Unbound's named user", run: "/usr/sbin/unbound", files: files{unbound: "server:\n  interface: ::@5353\n  username: app\n"}, want: []string{"switch-user"}, repaired: true},
		{name: "BIND", run: "/bin/named -g -u app", want: []string{"switch-user", "write /var/lib", "bind 53"},
			files: files{"/etc/named.conf": "options { // listen-on port 5353\n directory \"/var/lib\"; };"}},
		{name: "NSD", run: "/bin/nsd -d", files: files{"/var/lib/nsd/ 0:0 755": ""}, want: []string{"bind 53", "switch-user", "write /var/lib/nsd/nsd.db?"}},
		{name: "NSD's address", run: "/bin/nsd -d", files: files{"/etc/nsd/nsd.conf": "server:\n  ip-address: ::@5353\n  username: \"\"\n  database: \"\"\n"}},
		{name: "Dovecot", run: "/bin/dovecot -F", want: []string{"user-check"}},
		{name: "syslog-ng", run: "/bin/syslog-ng -F", want: []string{"write /var/lib/syslog-ng", "bind 514"},
			files: files{"/var/lib/syslog-ng/ 0:0 755": "", "/etc/syslog-ng/syslog-ng.conf": "source s { udp(port(514)); };\ndestination d { tcp(\"a\" port(601)); };"}},
		{name: "Postfix", run: "/bin/postfix start-fg", want: []string{"user-check", "switch-user"}},
		{name: "a look at Postfix's settings", run: "/bin/postconf myhostname"},
		{name: "vsftpd", run: "/bin/vsftpd -olisten_port=2121", files: files{"/etc/vsftpd.conf": "listen=YES"}, want: []string{"not-owner /etc/vsftpd.conf", "user-check", "capability?"}},
		{name: "rsyslog as process 1", run: "/bin/sh -c 'exec rsyslogd -n'", files: syslog},
		{name: "rsyslog as a child", run: "/bin/sh -c 'rsyslogd; sleep 9'", files: syslog, want: []string{"write /run"}},
		{name: "rsyslog's user", run: "/bin/rsyslogd -n", files: files{"/etc/rsyslog.conf": "$PrivDropToUser app\n$PrivDropToGroup app\n"},
			want: []string{"switch-user"}, repaired: true},
		{name: "rsyslog's port and file", run: "/bin/rsyslogd -n", files: files{"/etc/rsyslog.conf": "$UDPServerRun 514\n*.*;auth.none -/var/log/syslog"},
			want: []string{"bind 514", "write /var/log/syslog?"}},
	})
}

func TestSupervisors(t *testing.T) {
	supervisor := func(own, program string) files {
		return files{
			"/etc/supervisord.conf":    "[supervisord]\nlogfile=/dev/null\npidfile=/run/pid\n" + own + "\n[include]\nfiles = supervisor/*.conf",
			"/etc/supervisor/web.conf": "[program:web]\n" + program + "\n", "/bin/python3": binary,
		}
	}
	const web = "command=python3 -m http.server %(ENV_PORT)s"
	port := []string{"PORT=8080"}
	service := files{"/sv/web/run": "#!/bin/sh\nexec python3 -m http.server 80", "/bin/python3": binary}
	check(t, []scenario{
		{name: "supervisord", run: "/bin/supervisord", files: supervisor("", web), env: port},
		{name: "its users", run: "/bin/supervisord", files: supervisor("user=root", web+"\nuser=app"), env: port, want: []string{"switch-user", "switch-user"}, repaired: true},
		{name: "its users, as root", run: "/bin/supervisord", files: supervisor("user=root", web+"\nuser=app"), env: port, as: asRoot("SETUID", "SETGID")},
		{name: "its programs", run: "/bin/supervisord", files: supervisor("", web+"\nstdout_logfile=/var/log/%(program_name)s"), env: []string{"PORT=80"},
			want: []string{"write /var/log/web", "bind 80"}, at: "/etc/supervisor/web.conf:3"},
		{name: "one that is not started", run: "/bin/supervisord", files: supervisor("", web+"\nautostart=false"), env: []string{"PORT=80"}},
		{name: "one that runs once", run: "/bin/supervisord", files: supervisor("", "command=sh -c ': > /x'\nautorestart=false"), want: []string{"write /x?"}},
		{name: "runit", run: "/bin/runsvdir -P /sv", files: service, want: []string{"write /sv/web/supervise", "bind 80"}},
		{name: "s6", run: "/bin/s6-svscan /sv", files: service.with(files{"/sv/web/ 0:0 775": "", "/sv/web/down": ""}), want: []string{"write /sv/.s6-svscan"}},
		{name: "s6-overlay", run: "/bin/s6-overlay-suexec", want: []string{"switch-user?"}},
		{name: "cron", run: "/bin/cron -f", want: []string{"write /run/crond.pid", "switch-user"}},
		{name: "cron as root", run: "/bin/cron -f", as: asRoot("SETUID", "SETGID")},
	})
}

func TestBusyBox(t *testing.T) {
	applets := files{"/bin/busybox": binary, "/bin/httpd": "-> busybox", "/bin/crond": "-> busybox", "/bin/ping": "-> busybox"}
	installed := files{"/usr/bin/": unlisted}
	check(t, []scenario{
		{name: "httpd", run: "/bin/httpd -f", files: applets, want: []string{"bind 80"}},
		{name: "httpd's user", run: "/bin/httpd -fp 8080 -u app", files: applets, want: []string{"switch-user"}, repaired: true},
		{name: "httpd's user, in the shell form", run: "/bin/sh -c 'httpd -u app -fp 8080'", files: applets, want: []string{"switch-user"}, repaired: true},
		{name: "httpd's page", run: "/bin/httpd -p 8080 -h /www", files: applets.with(files{"/www/index.html 0:0 600": "x"}), want: []string{"read /www/index.html?"}},
		{name: "crond", run: "/bin/crond -f", files: applets, want: []string{"switch-user?"}},
		{name: "an applet of an installed BusyBox", run: "/bin/sh -c 'busybox httpd -fp 8080 -u app'", files: installed, want: []string{"switch-user"}, unread: true},
		{name: "an installed crond", run: "/bin/sh -c 'crond -f'", files: installed, want: []string{"switch-user?"}, unread: true},
		{name: "ping", run: "/bin/ping x", files: applets, want: []string{"capability"}},
		{name: "Alpine's ping", run: "/bin/ping x", files: applets.with(files{"/etc/alpine-release": ""})},
	})
}

func TestSmallTools(t *testing.T) {
	check(t, []scenario{
		{name: "socat listens", run: "/bin/socat TCP4-LISTEN:25,fork TCP:mail:25", want: []string{"bind 25"}},
		{name: "socat connects", run: "/bin/socat tcp-l:2525 TCP:mail:25"},
		{name: "socat's socket", run: "/bin/socat UNIX-LISTEN:/run/s,fork -", want: []string{"write /run/s"}},
		{name: "GnuPG's home", run: "/bin/gpg --import k", want: []string{"write /.gnupg"}},
		{name: "GNUPGHOME", run: "/bin/gpg --import k", env: []string{"GNUPGHOME=/tmp/g"}},
		{name: "Dropbear", run: "/bin/dropbear -F -r /k", files: files{"/k 0:0 600": "k"}, want: []string{"read /k", "bind 22"}},
		{name: "dropbearkey", run: "/bin/dropbearkey -t rsa -f /etc/k", want: []string{"write /etc/k"}},
		{name: "OpenSSL", run: "/bin/openssl req -x509 -keyout /etc/k -out /tmp/c", want: []string{"write /etc/k"}},
		{name: "OpenSSL prints", run: "/bin/openssl rand -hex 8"},
		{name: "htpasswd", run: "/bin/htpasswd -bc /etc/users a b", want: []string{"write /etc/users"}},
		{name: "keytool", run: "/bin/keytool -importcert -keystore /etc/cacerts", files: files{"/etc/cacerts": "k"}, want: []string{"write /etc/cacerts"}},
		{name: "rsync's daemon", run: "/bin/rsync --daemon", files: files{"/etc/rsyncd.conf": "pid file = /var/r/pid", "/var/r/ 100:100 755": ""}, want: []string{"write /var/r?"}},
	})
}
