package startup

import (
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/model"
)

func TestContainerSetUp(t *testing.T) {
	bind := func(p *model.Process) { p.Capabilities = []string{"NET_BIND_SERVICE"} }
	readOnly := func(p *model.Process) { p.ReadOnlyRoot = true }
	const server = "program /usr/bin/web caps=NET_BIND_SERVICE\n"
	for _, tt := range []struct {
		name, image string
		change      func(*model.Process)
		want        string
	}{
		{"no command", "", nil, "no-program"},
		{"missing command", "cmd absent", nil, "no-program absent"},
		{"missing behind a shell", `cmd ["sh", "-c", "/app/start --now"]`, nil, "no-program /app/start"},
		{"missing behind a wrapper", "cmd tini -- /app/start", nil, "no-program /app/start"},
		{"missing after a script's exec", script("/a", "#!/bin/sh\nexec \"$@\"") + "cmd /a shop", nil, "no-program shop"},
		{"missing by the script's own word", script("/a", "#!/bin/sh\nhelper\nexec gosu app shop") + "cmd /a", nil, "switch-user; no-program shop"},
		{"on a PATH that is not known", script("/a", "#!/bin/sh\neval $(helper)\nexec shop") + "cmd /a", nil, ""},
		{"missing and not missed", `cmd ["sh", "-c", "/app/hook || true; app"]`, nil, ""},
		{"perhaps built by then", `cmd ["sh", "-c", "helper build && /tmp/out"]`, nil, ""},
		{"missing interpreter", script("/a", "#!/bin/zsh") + "cmd /a", nil, "no-program /bin/zsh"},
		{"not executable", "file /usr/local/bin/a 999:999 0744\n| true\ncmd a", nil, "execute /usr/local/bin/a"},
		{"not readable", "file /a 0711\n| #!/bin/sh\ncmd /a", nil, "read /a"},
		{"out of reach", "program /root/a\ncmd /root/a", nil, "execute /root/a"},
		{"closed working directory", "workdir /root\ncmd cat /etc/passwd", nil, ""},
		{"used all the same", "workdir /root\nfile /root/a\ncmd cat a", nil, "working-dir /root/a"},
		{"missing working directory", "workdir /new\ncmd touch a", nil, "write /new/a"},
		{"missing VOLUME", "volume /new/a\nworkdir /new/a\ncmd touch a", nil, ""},
		{"read-only root", "cmd touch /tmp/a /dev/shm/a", readOnly, "read-only /tmp/a"},
		{"sticky directory", "file /tmp/a 0666\ncmd rm /tmp/a", nil, "not-owner /tmp/a"},
		{"another group", "cmd touch /shared/a", func(p *model.Process) { p.GID = new(int64(7)) }, "write /shared/a"},
		{"capability outside the set", server + "cmd web", nil, "file-capability /usr/bin/web"},
		{"capability, first", server + "cmd web --listen :80", bind, ""},
		{"capability, behind a wrapper", server + "cmd tini web --listen :80", bind, "bind 80"},
		{"capability, with escalation", server + "cmd tini web --listen :80", func(p *model.Process) { bind(p); p.NoNewPrivileges = false }, ""},
		{"capability without a file", "cmd helper --listen :80", bind, "bind 80"},
		{"port floor", "cmd helper --listen :80", func(p *model.Process) { p.PortFloor = 0 }, ""},
		{"injected name", "cmd whoami", nil, ""},
		{"no injection", "file /etc/passwd 0664\n| root:x:0:0:::\ncmd whoami", nil, "no-account /etc/passwd"},
		{"unknown USER", "user ghost\ncmd whoami", func(p *model.Process) { p.UID = nil }, "unknown-user /etc/passwd"},
		{"sudo, as the image's user", "user app\ncmd sudo mkdir /a", func(p *model.Process) { *p = anyUID() }, ""},
		{"sudo, as a stranger", "cmd sudo true", func(p *model.Process) { *p = anyUID(); p.UID = new(int64(7)) }, "switch-user"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			files, config := image(t, tt.image)
			process, volumes := restricted()
			if tt.change != nil {
				tt.change(&process)
			}
			check(t, Trace(files, config, process, volumes), tt.want)
		})
	}
}

func TestVolumes(t *testing.T) {
	group := new(int64(assigned))
	key := []model.VolumeFile{{Path: "key", Mode: 0o400, Unknown: true}}
	for _, tt := range []struct {
		name, script string
		volume       model.Volume
		mount        model.Mount
		want         string
	}{
		{"emptyDir", "touch /data/a", model.Volume{Type: model.Scratch}, model.Mount{}, ""},
		{"its mode is root's to set", "chmod 700 /data", model.Volume{Type: model.Scratch, Group: group}, model.Mount{}, "not-owner /data"},
		{"its times too", "cp -a /etc/app/. /data", model.Volume{Type: model.Scratch}, model.Mount{}, "not-owner /data"},
		{"it hides the image", "echo > /data/logs/a", model.Volume{Type: model.Scratch}, model.Mount{}, "write /data/logs/a"},
		{"mounted read-only", "touch /data/a", model.Volume{Type: model.Scratch}, model.Mount{ReadOnly: true}, "read-only /data/a"},
		{"claim with fsGroup", "touch /data/a", model.Volume{Type: model.Persistent, Group: group}, model.Mount{SubPath: "x"}, ""},
		{"a claim has strays at its second start", "find /data -mindepth 1 ! -user app -exec chown app {} +", model.Volume{Type: model.Persistent, Group: group}, model.Mount{}, "chown /data/*?"},
		{"also for xargs", "find /data -mindepth 1 ! -user app | xargs -r chown app", model.Volume{Type: model.Persistent, Group: group}, model.Mount{}, "chown /data/*?"},
		{"an emptyDir has none", "find /data -mindepth 1 ! -user app -exec chown app {} +", model.Volume{Type: model.Scratch}, model.Mount{}, ""},
		{"claim without", "touch /data/a", model.Volume{Type: model.Persistent}, model.Mount{}, "write /data/a"},
		{"host path", "touch /data/a", model.Volume{Type: model.Foreign}, model.Mount{}, "write /data/a?"},
		{"key with fsGroup", "cat /data/key", model.Volume{Type: model.Projected, Files: key, Group: group}, model.Mount{}, ""},
		{"key without", "cat /data/key", model.Volume{Type: model.Projected, Files: key}, model.Mount{}, "read /data/key"},
		{"script that is not in the scan", "/data/run.sh", model.Volume{Type: model.Projected, MoreFiles: true}, model.Mount{}, "unread"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			files, config := image(t, "dir /data/logs")
			process, _ := restricted()
			tt.volume.Name, tt.mount.Volume, tt.mount.Path = "v", "v", "/data"
			process.Command, process.Mounts = []string{"sh", "-c", tt.script}, []model.Mount{tt.mount}
			check(t, Trace(files, config, process, kernel.NewVolumes([]model.Volume{tt.volume})), tt.want)
		})
	}
}

func TestVolumesOutliveAContainer(t *testing.T) {
	files, config := image(t, "")
	process, volumes := restricted("/data")
	first := anyUID()
	first.Command, first.Mounts = []string{"mkdir", "-m", "700", "/data/root"}, process.Mounts
	check(t, Trace(files, config, first, volumes), "")
	process.Command = []string{"touch", "/data/root/a"}
	check(t, Trace(files, config, process, volumes), "write /data/root/a")
}
