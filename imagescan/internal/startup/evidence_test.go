package startup

import "testing"

func TestGeneralEvidence(t *testing.T) {
	for _, tt := range []struct{ name, image, want string }{
		{"root image", "cmd app", ""},
		{"data flag", "cmd app --data-dir=/data", "write /data"},
		{"log flag", "cmd app --log-file /var/log/app.log", "write /var/log"},
		{"shipped data", "file /data/a\n| a\ncmd app --data-dir /data", "write /data?"},
		{"not even its own user", "user app\ndir /data\ncmd app --data-dir /var/lib", ""},
		{"listen flag", "cmd app -listen-address 0.0.0.0:443", "bind 443"},
		{"exposed port", "expose 80\ncmd app --port 80", "bind 80"},
		{"another server's port", "cmd app --host db --port 443 --addr db:80", ""},
		{"EXPOSE alone", "expose 80\ncmd app", "bind 80?"},
		{"EXPOSE of a high port too", "expose 80 8080\ncmd app", ""},
		{"EXPOSE left by a base image", "expose 80\nenv APP_URLS=http://web:8080\ncmd app", ""},
		{"port on every address", "cmd app --host 0.0.0.0 --port 80", "bind 80"},
		{"port of no host", "cmd app --port 80", "bind 80?"},
		{"a count after -p", "cmd app -p 4", ""},
		{"wildcard after any flag", "cmd app -l http://*:80", "bind 80"},
		{"wildcard in a variable", "env APP_URLS=http://+:80\ncmd app", "bind 80?"},
		{"empty state directory", "user app\ncmd app -b /data", "write /data"},
		{"empty directory of root's", "dir /data\ncmd app -b /data", "write /data?"},
		{"directory to serve", "file /srv/index.html\ncmd app -r /srv", ""},
		{"log after any flag", "cmd app -l /var/log/a.log", "write /var/log?"},
		{"relative data directory", "workdir /var/lib\ncmd app --data-dir state", "write /var/lib/state"},
		{"another program's socket", "cmd app --upstream /run/a.sock", ""},
		{"key of several words", "file /a.conf\n| pid file = /run/a.pid\ncmd app /a.conf", "write /run"},
		{"XML", "file /a.xml\n| <!--\n| <logdir>/run</logdir>\n| -->\n| <logdir>/var/log</logdir>\ncmd app /a.xml", "write /var/log"},
		{"closed key", "file /k 0600\nfile /a.conf\n| key = /k\ncmd app /a.conf", "read /k"},
		{"a user to become", "cmd app --user app", "switch-user?"},
		{"a user to log in as", "cmd app --user app --host db", ""},
		{"variable", "env APP_CACHE_DIR=/var/lib/a\ncmd app", "write /var/lib/a?"},
		{"configuration", "file /a.yaml\n| log_dir: /var/log\ncmd app -c /a.yaml", "write /var/log"},
		{"closed configuration", "file /a.yaml 0600\n| a\ncmd app -c /a.yaml", "read /a.yaml"},
		{"usual configuration", "expose 80\ncmd app", "bind 80?"},
		{"new directory in its user's home", "user app\ndir /home/app 999:999\ndir /data\ncmd app --home=/home/app/a", "write /home/app/a"},
		{"new directory among code", "user app\ndir /data\ndir /srv 999:999\nfile /srv/a\ncmd app --theme-dir=/srv/b", "write /srv/b?"},
		{"missing directory to read", "cmd app --plugin-dir=/srv/b", ""},
		{"directory of closed files", "file /srv/a 0600\ncmd app -F /srv", "read /srv/a"},
		{"directory with one closed file", "file /srv/a 0600\nfile /srv/b\ncmd app -F /srv", "read /srv/a?"},
		{"log in the foreground", "file /a.yaml\n| log_dir: /var/log\ncmd app --no-daemon -c /a.yaml", "write /var/log?"},
		{"state in its name", "dir /var/lib/app\ncmd app", "write /var/lib/app?"},
		{"state moved elsewhere", "dir /var/lib/app\ncmd app -s /tmp/state", ""},
		{"set aside for its user", "user app\ncmd helper", "write /data?"},
		{"unused home and owned code", "user app\ndir /data\ndir /home/app 999:999\ndir /app 999:999\nfile /app/a 999:999\nworkdir /app\ncmd helper", ""},
		{"closed file", "user app\ndir /data\nfile /app/key 999:999 0600\nworkdir /app\ncmd helper", "read /app/key?"},
		{"volume", "volume /data\ncmd helper", "write /data?"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if tt.name != "usual configuration" {
				tt.image += "\nfile /etc/app/app.conf"
			}
			files, config := image(t, tt.image)
			process, volumes := restricted()
			trace := Trace(files, config, process, volumes)
			if check(t, trace, tt.want); trace.Understood {
				t.Error("an unknown program is called understood")
			}
		})
	}
}

func TestEntryFiles(t *testing.T) {
	const library = "file /app/config.py\n| import os\n| LOGS = os.getenv('LOGS', '/var/log')\nfile /app/db.js\n| require('fs').mkdirSync('/data/db')\n" +
		"file /app/c.json\n| {\"logFile\": \"/var/log/a.log\"}\n"
	for _, tt := range []struct{ program, source, want string }{
		{"python3", `open("/data/a", "w").write("a")`, "write /data/a"},
		{"python3", "with open('/etc/passwd') as f:\n    print(f.read())", ""},
		{"python3", "import os\nD = os.path.join(os.path.dirname(__file__), 'cache')\nif not os.path.exists(D):\n    os.makedirs(D)", "write /app/cache"},
		{"python3", "from pathlib import Path\nd = Path.home() / '.app'\nd.mkdir(exist_ok=True)\n(d / 'a').write_text('a')", "write /.app"},
		{"python3", "import logging, config\nlogging.basicConfig(filename=f'{config.LOGS}/a.log')", "write /var/log/a.log"},
		{"python3", "def main(port=80):\n    HTTPServer(('', port), H).serve_forever()\n\nif __name__ == '__main__':\n    main()", "bind 80"},
		{"python3", "app.run(host='0.0.0.0', port=int(os.environ.get('PORT', 8080)))\nsock.listen(5)", ""},
		{"python3", "try:\n    os.mkdir('/data/a')\nexcept OSError:\n    pass", ""},
		{"python3", "try:\n    os.mkdir('/data/a')\nexcept FileExistsError:\n    pass", "write /data/a"},
		{"python3", "@app.post('/')\ndef save():\n    open('/data/a', 'a')", "write /data?"},
		{"python3", "if os.environ.get('SECRET') == 'a':\n    open('/data/a', 'w')", "write /data?"},
		{"python3", "if os.environ.get('DEBUG'):\n    open('/data/a', 'w')\n# open('/data/b', 'w')\n'''open('/data/c', 'w')'''", ""},
		{"python3", "db = sqlite3.connect('app.db')\nsqlite3.connect(':memory:')", "write /app/app.db"},
		{"python3", "if os.geteuid() != 0:\n    sys.exit('run as root')", "user-check"},
		{"python3", "for d in ['/tmp/a', '/data/a']:\n    os.makedirs(d)\nopen('/tmp/a/b', 'w')", "write /data/a"},
		{"python3", "DIRS = ('/tmp/a', '/data/a')\nfor d in DIRS:\n    os.makedirs(d)", "write /data/a"},
		{"python3", "db = sqlite3.connect('/etc/passwd')\ndb.execute('select 1')", ""},
		{"python3", "db = sqlite3.connect('/app/db.js')\ndb.execute('INSERT INTO a VALUES (1)')", "write /app; write /app/db.js"},
		{"python3", "engine = create_engine('sqlite:////data/a.db')\nBase.metadata.create_all(engine)", "write /data/a.db"},
		{"ruby", "=begin\nFile.write('/data/a', 'x')\n=end\nFile.write('/data/b', 'x')\n__END__\nFile.write('/var/c', 'x')", "write /data/b"},
		{"python3", "subprocess.run(['mkdir', '/data/a'], check=True)\nsubprocess.run(['mkdir', '/var/a'])", "write /data/a; write /var/a?"},
		{"python3", "argv = ['app', '--listen'] + [':80']\nos.execvp('app', argv)", "bind 80"},
		{"python3", "argv = ['app', '--listen', ':80']\nargv.pop()\nos.execvp('app', argv)", "unread"},
		{"python3", "shutil.chown('/shared', 'app')", "chown /shared"},
		{"python3", "os.chdir('/tmp')\nopen('a', 'w')", ""},
		{"python3", "dictConfig({'handlers': {'file': {'filename': '/var/log/a'}}})", "write /var/log/a"},
		{"python3", "os.replace('/tmp/a', '/app/db.js')", "write /app/db.js"},
		{"python3", "os.remove('/app/db.js')\nnames.remove('/app/c.json')", "write /app"},
		{"python3", "template.stream(a=1).dump('/data/a')\njson.dump(a, f)", "write /data/a"},
		{"python3", "d = '/data' if os.getenv('HOME') else '/tmp'\ntempfile.mkstemp(dir=d)", "write /data"},
		{"python3", "@app.on_event('startup')\nasync def go():\n    os.mkdir('/data/a')", "write /data/a"},
		{"python3", "async def life(app):\n    os.mkdir('/data/a')\n    yield\n    os.mkdir('/var/b')\napp = FastAPI(lifespan=life)", "write /data/a"},
		{"python3", "os.environ['D'] = '/data'\nos.execlp('sh', 'sh', '-c', 'touch $D/a')\nos.mkdir('/var/b')", "write /data/a"},
		{"python3", "os.setgroups([])", "switch-user"},
		{"python3", "for name in sorted(glob.glob('/app/*.js')):\n    open(os.path.splitext(name)[0], 'w')", "write /app/db"},
		{"python3", "for name in os.listdir('/app'):\n    if not name.endswith('.json'):\n        continue\n    open('/data/%s.out' % name, 'w')", "write /data/c.json.out"},
		{"python3", "for p in Path('/app').glob('*.js'):\n    open('{}/{name}'.format('/data', name=p.stem), 'w')", "write /data/db"},
		{"python3", "u = pwd.getpwnam('app')\nos.chown('/shared', u.pw_uid, u.pw_gid)", "chown /shared"},
		{"python3", "if os.stat('/shared').st_uid != os.getuid():\n    sys.exit('not mine')", "user-check"},
		{"python3", "if not os.access('/data', os.W_OK):\n    raise SystemExit('closed')", "write /data"},
		{"python3", "if not os.access('/data', os.W_OK):\n    print('closed')", ""},
		{"python3", "assert getpass.getuser() == 'app', 'run as app'", "user-check"},
		{"python3", "shutil.copytree('/etc/app', '/shared', dirs_exist_ok=True)", "not-owner /shared"},
		{"node", "fs.accessSync('/data', fs.constants.W_OK)", "write /data"},
		{"node", "const { PORT = 80, HOST } = process.env;\napp.listen(PORT)", "bind 80"},
		{"node", "const dirs = ['/tmp/a', 'up'];\ndirs.forEach(d => fs.mkdirSync(path.resolve(d)))", "write /app/up"},
		{"node", "execSync('touch /data/a')", "write /data/a"},
		{"ruby", `File.write("tmp/server.pid", Process.pid)`, "write /app/tmp"},
		{"ruby", "dir = ENV.fetch('DIR', '/data')\nFileUtils.mkdir_p \"#{dir}/a\" unless Dir.exist?(dir)", "write /data/a"},
		{"ruby", "WEBrick::HTTPServer.new(Port: ENV.fetch('PORT', 80).to_i).start", "bind 80"},
		{"ruby", "post '/' do\n  File.open('/data/a', 'a') { |f| f.puts 1 }\nend", "write /data?"},
		{"ruby", "begin\n  Dir.mkdir('/data/a')\nrescue Errno::EACCES\nend\nLogger.new($stdout)\n# Dir.mkdir('/a')", ""},
		{"perl", "my $dir = $ENV{DIR} // '/data';\nopen(my $out, '>>', \"$dir/a\") or die $!;", "write /data/a"},
		{"perl", "open(my $in, '<', '/etc/passwd') or die;\nmkdir('/data/a');", "write /data/a?"},
		{"php", "<?php\n$db = new PDO('sqlite:' . __DIR__ . '/a.db');", "write /app/a.db"},
		{"php", "<?php\nfile_put_contents('/data/a', 1);", "write /data?"},
		{"python3", "d = '/data/a'\ntry:\n    os.makedirs(d)\nexcept OSError:\n    d = '/tmp'\nopen(d + '/f', 'w')", ""},
		{"python3", "try:\n    os.makedirs('/data/a')\nexcept OSError:\n    os.makedirs('/data/b')", "write /data/b"},
		{"python3", "class C:\n    def __init__(self, d):\n        os.makedirs(d)\nC('/data/a')", "write /data/a"},
		{"python3", "p.add_argument('-o', '--out-dir', default='/data/a')\nargs = p.parse_args()\nos.makedirs(args.out_dir)", "write /data/a"},
		{"python3", "shelve.open('visits')", "write /app"},
		{"node", "const config = require('./c.json')\nfs.openSync(config.logFile, 'a')", "write /var/log/a.log"},
		{"node", "import {mkdir} from 'fs/promises'\nawait mkdir(new URL('./a', import.meta.url))", "write /app/a"},
		{"node", "const dir = path.join(__dirname, 'up')\nif (!fs.existsSync(dir)) fs.mkdirSync(dir)", "write /app/up"},
		{"node", "const port = process.env.PORT || 80;\nhttp.createServer((q, s) => {\n  s.end(/['\"]/)\n}).listen(port, () => {});", "bind 80"},
		{"node", "const log = fs.createWriteStream(`${process.env.DIR ?? '/var/log'}/a.log`, {flags: 'a'})", "write /var/log/a.log"},
		{"node", "try { fs.writeFileSync('/data/a', '') } catch (e) { console.log(e) }\n// fs.mkdirSync('/a')", ""},
		{"node", "app.post('/', (q, s) => { fs.writeFileSync('/data/a', q.body) })", "write /data?"},
		{"node", "const db = require('./db');", "write /data/db"},
		{"node", "async function main() {\n  await fs.promises.mkdir('/data/a')\n}\nmain().then(done)", "write /data/a"},
	} {
		t.Run(tt.source, func(t *testing.T) {
			files, config := image(t, library+script("/app/main", tt.source)+"workdir /app\ncmd "+tt.program+" main")
			process, volumes := restricted()
			check(t, Trace(files, config, process, volumes), tt.want)
		})
	}
}

func FuzzEntryFile(f *testing.F) {
	f.Add("def f(a=1):\n  if not a: return\n  else:\n    open(f'{a}/x', 'w')\nfor x in [1]: f(x)\ntry: f()\nexcept: raise")
	f.Add("const {a} = require('./main'); if (a) f(); else if (b) { x = {a: `${b}`} }\nfunction f(a) { for (const b of [a]) f(b) }")
	f.Add("d = ENV['D'] || \"#{__dir__}/a\"\nFileUtils.mkdir_p d\nopen(my $f, '>', \"$d/a\") or die;\nnew PDO('sqlite:' . $d);")
	f.Fuzz(func(t *testing.T, source string) {
		for _, program := range []string{"python3", "node", "ruby", "perl", "php"} {
			files, config := image(t, "cmd "+program+" /main")
			files.Put("/main", text(source))
			process, volumes := restricted()
			if Trace(files, config, process, volumes).Understood {
				t.Error("an application's own code is called understood")
			}
		}
	})
}
