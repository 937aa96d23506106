package startup

import (
	"testing"

	"github.com/sccfit/sccfit/imagescan/model"
)

func TestAStepThatIsNotFollowed(t *testing.T) {
	files := script("/handlers.py", "def save(name):\n    open(name, 'w')") + tools("redis-server ionice") + "program /usr/sbin/enable-feature\nfile /etc/app/app.conf\n" + script("/limits.py", "import os\nprint(os.cpu_count())") +
		script("/render.py", "import sys\nsource, target = sys.argv[1:3]\nopen(target, 'w').write(open(source).read())") +
		script("/any.py", "import targets\nfor name in targets.all():\n    open(name, 'w')") +
		script("/entry.py", "import os, sys\nif len(sys.argv) > 1:\n    os.execvp(sys.argv[1], sys.argv[1:])") + script("/entry.rb", "exec(*ARGV)")
	checkScripts(t, files, [][2]string{
		{"helper set /etc/app/app.conf a b; app", "unread"},
		{"helper --to /etc/app/new.conf; app", "unread"},
		{"helper --in-place /etc/app/app.conf", "unread"},
		{"enable-feature; app", "unread"},
		{"python3 /any.py; app", "unread"},
		{"helper --config /etc/app/app.conf; app", ""},
		{"helper check config /etc/app/app.conf; app", ""},
		{"python3 /handlers.py; app", ""},
		{"ionice --some-option 3 true", ""},
		{"value=$(helper get /etc/app/app.conf); app", ""},
		{"helper --path /metrics /volume/a; app", ""},
		{"exec helper /etc/app", ""},
		{"python3 /render.py /etc/app/app.conf /volume/a; app", ""},
		{"python3 /render.py /etc/app/app.conf /data/a; app", "write /data/a"},
		{"python3 /limits.py; [ -f /shared/a ] || touch /data/a", "write /data/a"},
		{"helper; [ -f /shared/a ] || touch /data/a", "write /data/a?"},
		{"exec helper --from vault -- redis-server --save '' --port 80", "bind 80?"},
		{"exec helper redis-server --save '' --port 80", "bind 80?"},
		{"exec helper install test", ""},
		{"exec python3 /entry.py touch /data/a", "write /data/a"},
		{"exec ruby /entry.rb touch /data/a", "write /data/a"},
		{`node -e 'fs.writeFileSync(process.argv[1], "")' /data/a`, "write /data/a"},
		{`ruby -e 'a = 1; File.write(ARGV[0], a)' /data/a`, "write /data/a"},
		{`perl -e 'open(my $f, ">", $ARGV[0]) or die; print $f 1' /data/a`, "write /data/a"},
		{`php -r 'file_put_contents("/data/a", 1) or exit(1);'`, "write /data/a"},
		{`TMPDIR=/volume ruby -e 'Dir.mktmpdir { |d| puts d }'`, ""},
	})
}

func TestWhatAnImageHandsToItsUser(t *testing.T) {
	const handed = "user app\ndir /data\ndir /app 999:999\nworkdir /app\nfile /app/quiet.py\n| print(1)\nfile /app/busy.py\n| open(name(), 'w')\n"
	for _, tt := range []struct{ name, image, by, want string }{
		{"an opaque program", "cmd helper", "RUN chown -R app /app", "write /app?"},
		{"one that has a place of its own", "cmd helper --state /tmp/a", "RUN chown -R app /app", ""},
		{"a directory that came with the code", "cmd helper", "COPY --chown=app . /app", ""},
		{"code that shows no write", "cmd python3 quiet.py", "RUN chown -R app /app", ""},
		{"code that writes somewhere", "cmd python3 busy.py", "RUN chown -R app /app", "write /app?"},
		{"a database", "dir /app/db 999:999\nfile /app/db/a.sqlite3 999:999\ncmd python3 quiet.py", "COPY . .", "write /app/db/a.sqlite3?; write /app/db?"},
		{"a database to look things up in", "dir /app/db\nfile /app/db/a.sqlite3\ncmd python3 quiet.py", "COPY . .", ""},
		{"a framework", "user root\nfile /app/bin/console\nfile /app/config/bundles.php\ncmd php -S :8000", "COPY . .", "write /app/var/cache?"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			files, config := image(t, handed+tt.image)
			meta := files.At("/app").Meta
			meta.Origin = &model.Origin{Instruction: tt.by}
			files.Put("/app", meta)
			process, volumes := restricted()
			check(t, Trace(files, config, process, volumes), tt.want)
		})
	}
}

func TestAServerThatMissesALostValue(t *testing.T) {
	files := tools("uvicorn") + "workdir /app\nfile /app/main.py\n| if not os.environ.get('KEY'):\n|     raise ValueError('no key')\n"
	checkScripts(t, files, [][2]string{
		{`set +e; date > key; KEY=$(cat key) exec uvicorn main:app`, "write /app/key"},
		{`exec uvicorn main:app`, ""},
	})
}
