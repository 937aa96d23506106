package startup

import (
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/model"
)

// TestAfterAnInstaller runs each line of a build in /app, and then starts a script as an assigned UID.
func TestAfterAnInstaller(t *testing.T) {
	const (
		apt     = "apt-get update && apt-get install -y --no-install-recommends server\n"
		project = `echo '{"scripts": {"build": "tsc"}}' > package.json` + "\n"
	)
	tools := "dir /app\ndir /opt\ndir /usr/local/lib\n" + tools("dnf apk pip python3 npm go mvn composer a2enmod")
	for _, tt := range []struct{ name, build, start, want string }{
		{"a program of no known package", apt, "chown app /data; exec server", "chown /data; unread"},
		{"a program of a named package", "apt-get install -y memcached=1.6.18-1", "memcached -p 80", "bind 80"},
		{"which needs nothing", "apt-get install -y memcached", "/usr/bin/memcached", ""},
		{"which brings its configuration", "apt-get install -y supervisor", "supervisord -n", "unread"},
		{"or may have made a repository", "apt-get install -y git && git init -q", "git status", "unread"},
		{"another distribution's may differ", "apk add memcached", "memcached", "unread"},
		{"removed again", "apt-get install -y memcached && apt-get purge -y memcached", "memcached", "unread"},
		{"on one branch only", "if helper; then apt-get install -y memcached; else apt-get install -y curl; fi", "memcached", "unread"},
		{"only downloaded", "apt-get install -d memcached", "memcached", "unread"},

		{"no package opens /etc", apt, "echo > /etc/site/a.conf", "write /etc/site/a.conf"},
		{"nor /var", apt, "mkdir -p /var/lib/site; touch /var/lib/site/db", "write /var/lib/site/db; unread"},
		{"but Red Hat's do", "dnf install -y server", "touch /var/lib/site/db", "unread"},
		{"and PHP's", apt, "touch /var/lib/php/sessions/a", "unread"},
		{"and a file of a package may", "apt-get install -y ./server.deb", "touch /etc/site/a.conf", "unread"},
		{"a package's link may lead anywhere", apt, "touch /etc/httpd/logs/error", "unread"},
		{"mkdir -p may find it there", apt, "mkdir -p /var/lib/site", "unread"},
		{"a tool of the distribution", apt + "a2enmod rewrite", "touch /etc/site/a.conf", "write /etc/site/a.conf"},
		{"any other program", apt + "helper", "touch /etc/site/a.conf", "unread"},
		{"/usr/local is spared", apt, "mkdir -p /usr/local/lib/site", "write /usr/local/lib/site"},

		{"made for another user", apt + "install -d -o app -g app /var/log/a", "touch /var/log/a/log", "write /var/log/a/log"},
		{"made for root", apt + "mkdir -p /var/log/a", "touch /var/log/a/out", "write /var/log/a/out"},
		{"opened whole", apt + "chgrp -R 0 /var/log/a && chmod -R g=u /var/log/a", "mkdir -p /var/log/a/b; touch /var/log/a/out /var/log/a/b/c", ""},
		{"opened, but not what it holds", apt + "install -d -g 0 -m 775 /var/log/a", "touch /var/log/a/out", "unread"},
		{"no package has a PID file", apt + "install -d -g 0 -m 775 /run/a", "touch /run/a/a.pid", ""},
		{"opened to a group that is not known", apt + "chmod -R g+w /var/log/a", "touch /var/log/a/out", "unread"},
		{"opened by a pattern", apt + "chmod 666 /var/log/*/*", "touch /var/log/a/out", "unread"},
		{"opened by find", apt + "find /var/log -exec chmod 777 {} +", "touch /var/log/a/out", "unread"},

		{"pip leaves the project alone", "pip install flask", "mkdir -p /app/cache", "write /app/cache"},
		{"unless it builds it", "pip install .", "mkdir -p /app/cache", "unread"},
		{"a program in the requirements", "echo 'Gunicorn[gevent]>=21 # server' > r.txt && pip install -r r.txt", "gunicorn -b :80 a:b", "bind 80"},
		{"one that is commented out", "echo '# gunicorn' > r.txt && pip install -r r.txt", "gunicorn -b :8080 a:b", "unread"},
		{"one that others may not read", "umask 077 && pip install gunicorn", "gunicorn -b :8080 a:b", "unread"},
		{"a virtual environment", "python3 -m venv /opt/v && . /opt/v/bin/activate && pip install gunicorn", "/opt/v/bin/gunicorn -b :8080 a:b", ""},
		{"npm writes node_modules", project + "npm ci", "mkdir -p /app/uploads", "write /app/uploads"},
		{"under its umask", project + "npm ci", "touch /app/node_modules/a", "write /app/node_modules/a"},
		{"which can be opened", project + "npm ci && chgrp -R 0 . && chmod -R g=u .", "mkdir -p node_modules/.cache; touch node_modules/.cache/a", ""},
		{"a build writes more", project + "npm run build", "touch /app/dist/a", "write /app/dist/a"},
		{"and may set modes", `echo '{"scripts": {"postinstall": "chmod 777 dist"}}' > package.json && npm ci`, "touch /app/dist/a", "unread"},
		{"so may Maven", "mvn package", "touch /app/target/a", "unread"},
		{"but not in /etc", "mvn package", "touch /etc/site/a.conf", "write /etc/site/a.conf?"},
		{"and Composer's scripts", `echo '{"scripts": {"a": ["b"]}}' > composer.json && composer install`, "touch /app/var/a", "unread"},
		{"a compiler's output", "go build -o /usr/local/bin/site .", "site", ""},

		{"a step may have left a database", "go build -o /usr/local/bin/site . && python3 manage.py migrate", "site", "unread"},
		{"a directory may be empty", apt + "go build -o /usr/local/bin/site . && mkdir -p /var/lib/store && chown app /var/lib/store", "site", "unread"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			files, config := image(t, tools+"workdir /app\n")
			for i, line := range strings.Split(strings.TrimSpace(tt.build), "\n") {
				files = Build(files, config, []string{"sh", "-c", line}, &model.Origin{File: "Dockerfile", Line: i + 2})
			}
			config.Cmd = []string{"sh", "-ec", tt.start}
			process, volumes := restricted()
			check(t, Trace(files, config, process, volumes), tt.want)
		})
	}
}
