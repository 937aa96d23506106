package program_test

import "testing"

func TestPythonRunners(t *testing.T) {
	project := files{"/app/pyproject.toml": "", "/app/uv.lock": "", "/app/.venv/pyvenv.cfg": "", "/app/.venv/bin/python": binary, "/app/main.py": "os.mkdir('/var/a')"}
	built := files{"/home/app/.cache/pypoetry/virtualenvs/a/pyvenv.cfg": "", "/bin/true": binary}
	check(t, []scenario{
		{name: "uv", run: "/bin/uv run --frozen main.py", files: project, want: []string{"write /.cache/uv", "write /var/a"}},
		{name: "uv with a cache", run: "/bin/uv run python -m http.server 80", files: project, env: []string{"XDG_CACHE_HOME=/tmp"}, want: []string{"bind 80"}},
		{name: "uv without an environment", run: "/bin/uv sync --no-cache", files: files{"/app/pyproject.toml": "", "/app/uv.lock": ""}, want: []string{"write /app/.venv"}},
		{name: "Poetry", run: "/bin/poetry run gunicorn -b :80", want: []string{"write /.cache/pypoetry/virtualenvs", "bind 80"}},
		{name: "Poetry in the project", run: "/bin/poetry run python main.py", files: project, want: []string{"write /var/a"}},
		{name: "Poetry told to do without", run: "/bin/poetry run true", files: built, env: []string{"POETRY_VIRTUALENVS_CREATE=false"}},
		{name: "Poetry's environment in another home", run: "/bin/poetry run true", files: built, want: []string{"read"}, repaired: true},
		{name: "Poetry's settings in another home", run: "/bin/poetry run true", want: []string{"read"}, repaired: true,
			files: files{"/home/app/.config/pypoetry/config.toml": "[virtualenvs]\ncreate = false\n"}},
		{name: "Pipenv", run: "/bin/pipenv run true", want: []string{"write /.local/share/virtualenvs"}},
		{name: "Celery", run: "/bin/celery -A tasks beat", files: files{"/app/tasks.py": ""}, want: []string{"write /app"}},
		{name: "Celery's settings", run: "/bin/celery -A tasks beat", files: files{"/app/tasks.py": "app.config_from_object(a)"}, want: []string{"write /app?"}},
		{name: "Celery's worker", run: "/bin/celery -A tasks worker --pidfile /tmp/a", files: files{"/app/tasks.py": ""}},
		{name: "Ansible", run: "/bin/ansible-galaxy list", want: []string{"write /.ansible/tmp"}},
		{name: "Ansible's settings", run: "/bin/ansible-playbook a.yml", files: files{"/app/ansible.cfg": "[defaults]\nlocal_tmp = /tmp/a"}, want: []string{"write /.ansible/tmp?"}},
	})
}

func TestDjangoBehindAServer(t *testing.T) {
	site := files{
		"/app/wsgi.py":     "from django.core.wsgi import get_wsgi_application\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'settings')",
		"/app/settings.py": "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': '/app/db'}}",
	}
	check(t, []scenario{
		{name: "a default that is not used", run: "/bin/gunicorn wsgi", files: site},
		{name: "a shipped database", run: "/bin/gunicorn wsgi", files: site.with(files{"/app/db": ""}), want: []string{"write /app?", "write /app/db?"}},
		{name: "runserver", run: "/bin/python -m django runserver --settings settings", files: site, want: []string{"write /app", "write /app/db"}},
		{name: "a log", run: "/bin/gunicorn wsgi", want: []string{"write /var/log/a"},
			files: site.with(files{"/app/settings.py": "LOGGING = {'handlers': {'a': {'filename': '/var/log/a'}}}"})},
	})
}

func TestLaunchers(t *testing.T) {
	apache := files{"/etc/apache2/mods-available/a.load": "", "/etc/apache2/mods-available/b.load": "", "/etc/apache2/mods-enabled/b.load": ""}
	check(t, []scenario{
		{name: "PM2", run: "/bin/pm2-runtime start a.js", files: files{"/app/a.js": "app.listen(80)"}, want: []string{"write /.pm2", "bind 80"}},
		{name: "PM2_HOME", run: "/bin/pm2-runtime ecosystem.config.js", env: []string{"PM2_HOME=/tmp/a"}, opaque: true},
		{name: "pnpm", run: "/bin/pnpm start", files: files{"/app/package.json": `{"scripts": {"start": "echo > a"}}`}, want: []string{"write /app/a"}},
		{name: "Composer", run: "/bin/composer install", files: files{"/app/composer.lock": ""}, want: []string{"write /app/vendor/composer"}},
		{name: ".NET SDK", run: "/bin/dotnet run", want: []string{"write /.dotnet"}},
		{name: ".NET", run: "/bin/dotnet a.dll", opaque: true},
		{name: "Rails", run: "/bin/bundle exec rails s -e production -p 80", files: files{"/app/tmp/ 0:0 775": ""}, want: []string{"bind 80"}},
		{name: "Rails's PID file", run: "/bin/rails server", files: files{"/app/tmp/ 0:0 775": "", "/app/tmp/pids/": ""}, want: []string{"write /app/tmp/pids/server.pid"}},
		{name: "Go", run: "/bin/go vet", want: []string{"write /.cache/go-build"}},
		{name: "Go with XDG_CACHE_HOME", run: "/bin/go vet", env: []string{"XDG_CACHE_HOME=/var/log"}, want: []string{"write /var/log/go-build"}},
		{name: "Helm", run: "/bin/helm template a", opaque: true},
		{name: "Erlang", run: "/bin/erlexec -sname a", want: []string{"write /.erlang.cookie"}},
		{name: "Erlang with no name", run: "/bin/erlexec -noinput", opaque: true},
		{name: "Erlang's cookie in a file", run: "/bin/erlexec -sname a -args_file vm.args", files: files{"/app/vm.args": "-setcookie a"}, opaque: true},
		{name: "Gradle", run: "/bin/java -jar gradle-wrapper.jar run", want: []string{"write /.gradle?"}},
		{name: "H2", run: "/bin/java -jar a.jar", files: files{"/app/application.properties": "a.url=jdbc:h2:file:./data/a;B=c"}, want: []string{"write /app/data?"}},
		{name: "a2enmod", run: "/bin/a2enmod a b", files: apache, want: []string{"write /etc/apache2/mods-enabled/a.load", "write /var/lib/apache2/module/enabled_by_admin"}},
		{name: "a2dismod", run: "/bin/a2dismod a b", files: apache, want: []string{"write /etc/apache2/mods-enabled/b.load", "write /var/lib/apache2/module/disabled_by_admin"}},
	})
}

func TestCodeThatAServerHosts(t *testing.T) {
	site := files{
		"/usr/local/etc/php-fpm.conf": "[global]\nerror_log = syslog\n[www]\nlisten = 9000\nuser = app", "/var/www/html/index.php 100:100 644": "",
	}
	check(t, []scenario{
		{name: "code alone", run: "/usr/local/sbin/php-fpm", files: site, opaque: true},
		{name: "with a place for uploads", run: "/usr/local/sbin/php-fpm", files: site.with(files{"/var/www/html/public/media/a/ 100:100 755": ""}),
			want: []string{"write /var/www/html/public/media/a?"}},
	})
}
