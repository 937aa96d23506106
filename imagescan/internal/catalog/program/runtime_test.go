package program_test

import "testing"

func TestPHP(t *testing.T) {
	official := files{
		"/usr/local/etc/php-fpm.conf":             "[global]\ninclude=etc/php-fpm.d/*.conf",
		"/usr/local/etc/php-fpm.d/docker.conf":    "[global]\nerror_log = /proc/self/fd/2\n[www]\naccess.log = /proc/self/fd/2",
		"/usr/local/etc/php-fpm.d/www.conf":       "[www]\nuser = app\nlisten = /run/$pool.sock\nlisten.owner = app\nlisten.group = app",
		"/usr/local/etc/php-fpm.d/zz-docker.conf": "[www]\nlisten = 9000",
	}
	check(t, []scenario{
		{name: "official image", files: official, run: "/usr/local/sbin/php-fpm"},
		{name: "socket", files: official.with(files{"/usr/local/etc/php-fpm.d/zz-docker.conf": "", "/run/ 0:0 775": ""}),
			run: "/usr/local/sbin/php-fpm", want: []string{"chown /run/www.sock"}, repaired: true},
		{name: "Debian", files: files{"/etc/php/8.2/fpm/php-fpm.conf": "[global]\npid = /run/p"}, run: "/usr/sbin/php-fpm8.2 -F",
			want: []string{"write /var/log/php-fpm.log", "write /run/p"}},
		{name: "built-in server", run: "/bin/php -S 0.0.0.0:80", want: []string{"bind 80"}},
	})
}

func TestPythonServers(t *testing.T) {
	config := func(text string) files { return files{"/app/gunicorn.conf.py": text} }
	site := files{
		"/app/manage.py": `os.environ.setdefault("DJANGO_SETTINGS_MODULE", "site.settings")`,
		"/app/site/settings.py": "BASE = Path(__file__).resolve().parent.parent\nSTATIC_ROOT = BASE / 'static'\n" +
			"DATABASES = {'default': {'ENGINE': os.getenv('ENGINE', 'django.db.backends.sqlite3'), 'NAME': BASE / 'db.sqlite3'}}",
	}
	check(t, []scenario{
		{name: "http.server", run: "/bin/python3 -u -m http.server -b :: 80", want: []string{"bind 80"}},
		{name: "module", run: "/bin/python3.12 -m uvicorn app:app --port=80", want: []string{"bind 80"}, opaque: true},
		{name: "Django", run: "/bin/python manage.py runserver 0:80", files: files{"/app/manage.py": ""}, want: []string{"bind 80"}},
		{name: "Django's static files", run: "/bin/python manage.py collectstatic --noinput", files: site, want: []string{"write /app/static"}},
		{name: "Django's database", run: "/bin/python manage.py migrate", files: site, want: []string{"write /app", "write /app/db.sqlite3"}},
		{name: "Django's other database", run: "/bin/python manage.py migrate", files: site, env: []string{"ENGINE=postgresql"}},
		{name: "factory", run: "/bin/gunicorn a:make()", files: files{"/app/a.py": "def make():\n  os.mkdir('/var/a')"}, want: []string{"write /var/a"}},
		{name: "inline code", run: `/bin/python -c "open('/var/a', 'w')"`, want: []string{"write /var/a"}},
		{name: "closed application", run: "/bin/gunicorn web.main:app", files: files{"/app/web/main.py 100:100 600": "x"}, want: []string{"read /app/web/main.py"}},
		{name: "Flask", run: "/bin/flask run", env: []string{"FLASK_RUN_PORT=80"}, want: []string{"bind 80"}},
		{name: "Gunicorn's computed address", run: "/bin/gunicorn a:b", files: config("port = os.environ.get('P', 80)\nbind = f'0.0.0.0:{port}'"), want: []string{"bind 80"}},
		{name: "Gunicorn's file makes a directory", run: "/bin/gunicorn a:b", files: config("os.makedirs('/var/log/a')"), want: []string{"write /var/log/a"}},
		{name: "Gunicorn's file", run: "/bin/gunicorn a:b", files: config("bind = [':80', 'unix:/run/s']\naccesslog = '-'\nerrorlog = os.getenv('L', '/var/log/e')"),
			want: []string{"write /var/log/e", "bind 80", "write /run/s"}, at: "/app/gunicorn.conf.py:3"},
		{name: "Gunicorn's flags win", run: "/bin/gunicorn -b :8000 a:b", files: config("bind = ':80'")},
		{name: "a computed value is not guessed", run: "/bin/gunicorn a:b", files: config("bind = ':80'\nif x:\n    bind = f':{port}'")},
		{name: "Gunicorn's user", run: "/bin/gunicorn a:b", files: config("user = 'app'\ngroup = 'app'\n"), want: []string{"switch-user"}, repaired: true},
		{name: "Gunicorn on a read-only root", run: "/bin/gunicorn a:b", as: readOnly, want: []string{"read-only /tmp"}},
		{name: "uWSGI", run: "/bin/uwsgi u.ini", want: []string{"chown /tmp/s"}, repaired: true,
			files: files{"/app/u.ini": "[uwsgi]\nbase = /tmp\nuid = app\nsocket = %(base)/s\nchown-socket = app:app\n"}},
		{name: "Bundler", run: "/bin/bundle exec puma -p 80", files: files{"/app/Gemfile": ""}, want: []string{"write /app/Gemfile.lock", "bind 80"}},
		{name: "Puma", run: "/bin/puma", env: []string{"PORT=80"}, want: []string{"bind 80", "write /app/tmp/pid"},
			files: files{"/app/config/puma.rb": "port ENV.fetch(\"PORT\") { 3000 }\npidfile 'tmp/pid'\nstate_path ENV['S'] if ENV['S']", "/app/tmp/": ""}},
	})
}

func TestPackageManagers(t *testing.T) {
	site := files{"/usr/local/lib/python3.12/site-packages/Flask-3.0.dist-info/": ""}
	project := files{"/app/ 0:0 775": "", "/app/package.json": `{"scripts": {"prestart": "", "start": "serve"}, "dependencies": {"a": "1"}}`}
	check(t, []scenario{
		{name: "pip falls back to HOME", run: "/usr/local/bin/pip install requests", files: site, want: []string{"write /.local"}},
		{name: "pip with a HOME", run: "/usr/local/bin/pip install requests", files: site, env: []string{"HOME=/tmp"}},
		{name: "pip with nothing to do", run: "/usr/local/bin/pip install -r r.txt", files: site.with(files{"/app/r.txt": "flask>=3"})},
		{name: "pip in a virtual environment", run: "/venv/bin/python -m pip install a", env: []string{"HOME=/tmp"},
			files: files{"/venv/pyvenv.cfg": "", "/venv/lib/python3.12/site-packages/": ""}, want: []string{"write /venv/lib/python3.12/site-packages"}},
		{name: "a new virtual environment", run: "/bin/sh -ec 'python3 -m venv /tmp/v; . /tmp/v/bin/activate; pip install a'", files: files{"/bin/python3": binary}},
		{name: "npm runs a script", run: "/bin/npm start", files: project.with(files{"/app/node_modules/.bin/serve": "#!/bin/sh\n: > /run/x"}),
			want: []string{"write /run/x"}},
		{name: "npm fetches", run: "/bin/npm ci", files: project, want: []string{"write /.npm"}},
		{name: "npm with a cache", run: "/bin/npm install", files: project, env: []string{"npm_config_cache=/tmp/npm"}},
		{name: "npx fetches", run: "/bin/npx -y serve", want: []string{"write /.npm"}},
		{name: "Yarn", run: "/bin/yarn", files: project.with(files{"/app/ 0:0 775": "", "/app/node_modules/": ""}), want: []string{"write /app/node_modules"}},
		{name: "Maven", run: "/bin/mvn validate", want: []string{"write /.m2/repository"}},
		{name: "Maven with a repository", run: "/bin/mvn validate", env: []string{"MAVEN_OPTS=-Dmaven.repo.local=/tmp/m2"}},
	})
}

func TestJava(t *testing.T) {
	const tomcat = "/bin/java -cp x -Dcatalina.base=/t -Dhttp=80 org.apache.catalina.startup.Bootstrap start"
	server := func(port string) files {
		return files{"/t/conf/server.xml": "<Server port=\"8005\">\n<!-- <Connector port=\"443\"/> -->\n<Connector port=\"" + port + "\"/></Server>"}
	}
	check(t, []scenario{
		{name: "GC log", run: "/bin/java -Xlog:gc*:file=/var/log/gc:time -Xlog:gc:stdout -jar a.jar", want: []string{"write /var/log/gc"}},
		{name: "Spring's port", run: "/bin/java -jar a.jar", env: []string{"SERVER_PORT=80"}, want: []string{"bind 80"}},
		{name: "Spring's flag wins", run: "/bin/java -jar a.jar --server.port=8080", files: files{"/app/application.yml": "server:\n  port: 80"}},
		{name: "read-only root", run: "/bin/java -jar a.jar", as: readOnly, want: []string{"read-only /tmp?"}},
		{name: "Tomcat without its logs", run: tomcat, files: server("8080")},
		{name: "Tomcat's port", run: tomcat, files: server("${http}"), want: []string{"bind 80"}, at: "/t/conf/server.xml:3"},
		{name: "Tomcat with a WAR", run: tomcat, files: server("8080").with(files{"/t/webapps/a.war": "", "/t/work/ 0:0 1777": ""}), want: []string{"write /t/webapps?"}},
		{name: "Jetty", run: "/bin/java -jar /j/start.jar jetty.http.port=80", want: []string{"bind 80"}},
		{name: "ZooKeeper", run: "/bin/java org.apache.zookeeper.server.quorum.QuorumPeerMain /z", files: files{"/z": "dataDir=/data"}, want: []string{"write /data/version-2"}},
		{name: "Kafka", run: "/bin/java kafka.Kafka /k", files: files{"/k": "log.dirs=/tmp/a, /data"}, want: []string{"write /data?"}},
	})
}

func TestGitAndSSH(t *testing.T) {
	repository := files{"/app/.git/ 0:0 775": "", "/bin/git": binary}
	noEntry := files{"/etc/passwd 0:0 664": "root:x:0:0::/:/bin/sh\napp:x:100:100::/:/bin/sh\n"}
	check(t, []scenario{
		{name: "global settings", run: "/bin/git config --global user.name x", want: []string{"write /"}},
		{name: "reading them", run: "/bin/git config --global user.name"},
		{name: "another user's repository", run: "/bin/git status", files: repository, want: []string{"not-owner /app"}, repaired: true},
		{name: "a safe one", run: "/bin/sh -ec 'git config --global --add safe.directory /app; git status'", files: repository, env: []string{"HOME=/tmp"}},
		{name: "clone", run: "/bin/git clone --depth 1 https://example.com/a.git", want: []string{"write /app/a/.git"}},
		{name: "clone over ssh", run: "/bin/git clone git@example.com:a /tmp/a", files: noEntry, want: []string{"no-account /etc/passwd"}},
		{name: "ssh-keygen", run: "/bin/ssh-keygen -t ed25519", want: []string{"write /.ssh"}},
		{name: "sshd", run: "/bin/sshd -D", files: files{"/etc/ssh/sshd_config": "", "/etc/ssh/ssh_host_rsa_key 0:0 600": "k"},
			want: []string{"read /etc/ssh/ssh_host_rsa_key", "bind 22", "switch-user?"}},
		{name: "sshd needs only one key", run: "/bin/sshd -o Port=2222",
			files: files{"/etc/ssh/sshd_config": "", "/etc/ssh/ssh_host_rsa_key 0:0 600": "k", "/etc/ssh/ssh_host_ecdsa_key 0:0 640": "k"}, want: []string{"switch-user?"}},
	})
}
