package startup

import (
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/model"
)

// checkScripts runs each script with set -e, as restricted-v2 does, with an emptyDir on /volume.
func checkScripts(t *testing.T, files string, scripts [][2]string) {
	for _, tt := range scripts {
		t.Run(tt[0], func(t *testing.T) {
			tree, config := image(t, files+script("/start", "#!/bin/bash\nset -e\n"+tt[0])+"cmd /start")
			process, volumes := restricted("/volume")
			check(t, Trace(tree, config, process, volumes), tt[1])
		})
	}
}

func TestADenialThatIsTriedAgain(t *testing.T) {
	checkScripts(t, "", [][2]string{
		{`n=0; while [ $n -lt 30 ]; do touch /data/a && break; n=$((n+1)); sleep 1; done; [ $n -lt 30 ] || exit 1; app`, "write /data/a"},
		{`for ((i=0; i<5; i++)); do if mkdir /data/a; then ok=1; break; fi; sleep 1; done; [ "$ok" ] || exit 1; app`, "write /data/a"},
		{`while true; do if touch /data/a; then break; else echo waiting; fi; sleep 1; done; app`, "write /data/a"},
		{`failed=no; chown app /shared || failed=yes; echo checked; if [ $failed = yes ]; then exit 1; fi; app`, "chown /shared"},
		{`n=0; until touch /data/a || [ $n -ge 5 ]; do n=$((n+1)); sleep 1; done; app`, ""},
		{`while true; do date > /data/a || true; if [ -f /tmp/stop ]; then break; fi; sleep 5; done`, ""},
		{`touch /data/a || true; [ -n "$PASSWORD" ] || exit 1; app`, ""},
	})
}

func TestAWriteThatIsSkipped(t *testing.T) {
	const files = `
program /usr/bin/redis-server
env PORT=7000
expose 7000
file /etc/redis.conf
| save ""
| include /etc/redis.d/*.conf
file /etc/redis.d/open.conf
| protected-mode no
`
	const redis = "; exec redis-server /etc/redis.conf"
	checkScripts(t, files, [][2]string{
		{`if [ -w /etc/redis.d ]; then echo port $PORT > /etc/redis.d/port.conf; else echo cannot; fi` + redis, "write /etc/redis.d"},
		{`echo port $PORT >> /etc/redis.conf || true` + redis, "write /etc/redis.conf"},
		{`if [ -w /etc/redis.conf ]; then echo requirepass $SECRET >> /etc/redis.conf; fi` + redis, "write /etc/redis.conf?"},
		{`if [ -w /etc/redis.conf ]; then echo tcp-keepalive 60 >> /etc/redis.conf; fi` + redis, ""},
		{`if [ -w /data ]; then date > /data/started; fi` + redis, ""},
		{`c=/tmp/r.conf; if [ -w /etc/redis.d ]; then c=/etc/redis.d/r.conf; fi; echo 'save ""' > $c; exec redis-server $c`, ""},
	})
}

func TestHomeOfAMountedPasswd(t *testing.T) {
	for line, want := range map[string]string{"app:x:1000190000:0::/tmp:/bin/sh\n": "", "app:x:7:0::/tmp:/bin/sh\n": "write /x"} {
		files, config := image(t, "")
		process, _ := restricted()
		process.Command, process.Mounts = []string{"sh", "-c", "touch $HOME/x"}, []model.Mount{{Volume: "v", Path: "/etc/passwd", SubPath: "passwd"}}
		volume := model.Volume{Name: "v", Type: model.Projected, Files: []model.VolumeFile{{Path: "passwd", Mode: 0o644, Content: []byte(line)}}}
		check(t, Trace(files, config, process, kernel.NewVolumes([]model.Volume{volume})), want)
	}
}
