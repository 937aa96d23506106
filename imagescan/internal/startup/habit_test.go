package startup

import "testing"

func TestAStepThatIsSkipped(t *testing.T) {
	checkScripts(t, script("/root/setup.sh", "helper"), [][2]string{
		{`set +e; gosu app helper migrate; app`, "switch-user?"},
		{`set +e; sudo touch /etc/a; app`, "switch-user?"},
		{`set +e; . /root/setup.sh; app`, "read /root/setup.sh?"},
		{`set +e; sudo chown -R app /data; app`, ""},
		{`sudo -n touch /etc/a || true; app`, ""},
		{`find /etc/app -type f -exec sed -i s/a/b/ {} \; ; python3 -c 'open("/etc/app/app.conf")'`, "write /etc/app/app.conf"},
		{`find /volume -type d -exec chmod 750 {} \; ; app`, ""},
	})
}

func TestWhatAScriptAsksTheKernel(t *testing.T) {
	checkScripts(t, "", [][2]string{
		{`f=/sys/kernel/mm/transparent_hugepage/enabled; if [ -w $f ]; then echo never > $f; fi; app`, ""},
		{`[ "$(awk '/^Uid:/{print $2}' /proc/self/status)" = 0 ] || exit 1; app`, "user-check"},
		{`if grep -q 'CapEff:.0*$' /proc/self/status; then exit 1; fi; app`, "user-check"},
	})
}

func TestAQueryMayFindNothing(t *testing.T) {
	checkScripts(t, tools("jq"), [][2]string{
		{`env | awk -F= '/^APP_/ {print tolower($1)}' | while read k; do echo $k >> /etc/a; done; app`, "write /etc/a?"},
		{`if [ -n "$(jq -r '.a // empty' /etc/app/app.conf)" ]; then touch /etc/a; fi; app`, "write /etc/a?"},
		{`if jq -e .a /etc/app/app.conf; then touch /etc/a; fi; app`, "write /etc/a?"},
		{`jq '.a = 1' /etc/app/app.conf > /etc/a; app`, "write /etc/a"},
		{`n=$(jq .a /etc/app/app.conf); [ -n "$n" ] || exit 1; touch /etc/a; app`, "write /etc/a"},
	})
}

func TestLessCommonWrites(t *testing.T) {
	checkScripts(t, tools("fallocate shred"), [][2]string{
		{`sed -n '/port/w /etc/out' /etc/app/app.conf`, "write /etc/out"},
		{`fallocate -l 1M /swap`, "write /swap"},
		{`shred -u /etc/app/app.conf`, "write /etc/app/app.conf"},
	})
}

func TestAnEntrypointInPython(t *testing.T) {
	for code, want := range map[string]string{
		"def place(): return os.path.join('/data', 'a')\nos.makedirs(place())":                                                                                        "write /data/a",
		"def place():\n  if busy(): return '/data/a'\n  return '/tmp/a'\nos.makedirs(place())":                                                                        "",
		"class A:\n  def __init__(self, d):\n    self.d = d\n  def run(self):\n    self.make('a')\n  def make(self, n):\n    os.mkdir(self.d + n)\nA('/data/').run()": "write /data/a",
		"class A:\n  def run(self):\n    pass\nclass B:\n  def run(self):\n    os.mkdir('/data/a')\nA().run()":                                                        "write /data/a?",
		"uid = os.getuid()\nif uid != 999: sys.exit('no')":                                                                                                            "user-check",
		"if os.stat('/volume').st_mode & 0o077: os.chmod('/volume', 0o700)":                                                                                           "not-owner /volume",
		"if stat.S_IMODE(os.stat('/data').st_mode) != 0o755: os.chmod('/data', 0o755)":                                                                                "",
		"os.mkdir(pwd.getpwuid(os.getuid()).pw_dir + '/.a')":                                                                                                          "write /.a",
		"os.setgid(pwd.getpwnam('app').pw_gid)":                                                                                                                       "switch-user",
		"os.setgid(os.getgid())":                                                                                                                                      "",
		"def die(m):\n  print(m)\n  sys.exit(1)\nif os.getuid() != 0: die('no')":                                                                                      "user-check",
		"def die(m):\n  sys.exit(1)\ntry:\n  os.mkdir('/data/a')\nexcept OSError as e:\n  die(e)":                                                                     "write /data/a",
		"def main():\n  if not os.access('/data', os.R_OK | os.W_OK): return 1\nsys.exit(main())":                                                                     "write /data",
		"def main():\n  if not os.access('/data', os.W_OK): print('no')\n  return 1\nsys.exit(main())":                                                                "",
		"os.mkdir(os.environ.setdefault('D', '/data/a'))":                                                                                                             "write /data/a",
		"os.mkdir(os.path.expandvars('$HOME/.a'))":                                                                                                                    "write /.a",
		"for top, dirs, files in os.walk('/volume'): os.chown(top, 999, 999)":                                                                                         "chown /volume",
		"shutil.unpack_archive('/a.tar', '/data')":                                                                                                                    "write /data",
		"os.nice(-5)": "capability",
		"socket.socket(socket.AF_INET, socket.SOCK_RAW, 1)":                           "capability",
		"s = socket.socket(socket.AF_UNIX)\ns.bind('/run/a.sock')":                    "write /run",
		"for line in fileinput.input('/etc/app/app.conf', inplace=True): print(line)": "write /etc/app/app.conf",
		"zipfile.ZipFile('/data/a.zip', 'w')":                                         "write /data/a.zip",
		"subprocess.run(['touch', 'a'], check=True, cwd='/data')":                     "write /data/a",
		"subprocess.run(['touch', '/data/a'], check=True, env=own())":                 "write /data/a?",
	} {
		checkScripts(t, script("/start.py", code), [][2]string{{"exec python3 /start.py", want}})
	}
}

func TestChecksInOtherLanguages(t *testing.T) {
	checkScripts(t, "", [][2]string{
		{`perl -e 'die "run me as root if you can" unless $> == 0;'`, "user-check"},
		{`perl -e 'die "not as root" if $> == 0;'`, ""},
		{`ruby -e 'abort "no" unless Process.uid.zero?'`, "user-check"},
		{`ruby -e 'abort "no" unless File.writable?("/data")'`, "write /data"},
		{`ruby -e 'abort "no" unless File.writable?("/volume")'`, ""},
		{`ruby -e 'File.chmod(0700, "/volume")'`, "not-owner /volume"},
		{`php -r 'if (!is_writable("/data")) exit(1);'`, "write /data"},
	})
}

func TestARepairGoesToTheTemplate(t *testing.T) {
	const settings = "server:\n  port: 5353\n  username: \"app\"\n"
	for text, file := range map[string]string{
		"cat > /tmp/u.conf <<E\n" + settings + "E": "/start",
		"envsubst < /template > /tmp/u.conf":       "/template",
	} {
		files, config := image(t, tools("unbound")+script("/template", settings)+script("/start", "#!/bin/sh\n"+text+"\nexec unbound -c /tmp/u.conf")+"cmd /start")
		process, volumes := restricted()
		if got := changes(Trace(files, config, process, volumes)); len(got) != 1 || got[0].Path != file || got[0].New != "    username: \"\"\n" {
			t.Errorf("want the name cleared in %s: %+v", file, got)
		}
	}
}

func TestTheLogLineThatIsExpected(t *testing.T) {
	for command, want := range map[string]string{
		`python3 -c 'os.mkdir("/data/a")'`: "PermissionError: [Errno 13] Permission denied: '/data/a'",
		"helper --data-dir /data":          "", // its wording is not known
	} {
		files, config := image(t, script("/start", "#!/bin/sh\n"+command)+"cmd /start")
		process, volumes := restricted()
		if faults := Trace(files, config, process, volumes).Faults; len(faults) != 1 || faults[0].Log != want || faults[0].Logged {
			t.Errorf("%s: want %q, and not as logged: %+v", command, want, faults)
		}
	}
}

// A volume there would not help: its mount point is root's.
func TestADatabaseInAVolumeThatIsNotMounted(t *testing.T) {
	files, config := image(t, tools("initdb")+"dir /data 1777 999:999\nvolume /data\nenv PGDATA=/data\ncmd initdb")
	for _, mounts := range [][]string{nil, {"/data"}} {
		process, volumes := restricted(mounts...)
		check(t, Trace(files, config, process, volumes), "not-owner /data")
	}
}

func TestARepairGoesToTheScriptThatWasCopied(t *testing.T) {
	for edit, file := range map[string]string{"": "/service", "echo >> /tmp/run": "/tmp/run"} {
		files, config := image(t, script("/service", "#!/bin/sh\nexec gosu app app")+script("/start", "#!/bin/sh\ncp /service /tmp/run\n"+edit+"\nexec /tmp/run")+"cmd /start")
		process, volumes := restricted()
		if got := changes(Trace(files, config, process, volumes)); len(got) != 1 || got[0].Path != file {
			t.Errorf("want a change to %s: %+v", file, got)
		}
	}
}

func TestAnErrorThatIsCaught(t *testing.T) {
	const files = "user app\ndir /data\nfile /etc/app/key 0640 999:999\nfile /etc/app/roots 0600\n"
	checkScripts(t, files, [][2]string{
		{`node -e 'fs.writeFile("/data/a", "").catch(noop)'`, ""},
		{`node -e 'fs.writeFile("/data/a", "").catch(() => {})'`, ""},
		{`node -e 'fs.writeFile("/data/a", "").catch(() => process.exit(1))'`, "write /data/a"},
		{`node -e 'async function main() { await fs.mkdir("/data/a") }; main().catch(console.error)'`, "write /data/a"},
		{`python3 -c 'with suppress(OSError): open("/etc/app/key")'`, "read /etc/app/key?"},
		{`python3 -c 'with suppress(OSError): open("/etc/app/roots")'`, ""},
	})
}
