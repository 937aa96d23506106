package startup

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

const assigned = 1000190000

const distribution = `
link /bin usr/bin
link /usr/bin/sh dash
link /var/run ../run
dir /run
dir /home
dir /root 0700
dir /tmp 1777
dir /var/tmp 1777
dir /var/log
dir /var/lib
dir /usr/local/bin
dir /data 999:999
dir /shared 0775
program /usr/bin/sudo 4755
program /usr/bin/su 4755
file /etc/app/app.conf
| port 80
file /etc/passwd
| root:x:0:0:root:/root:/bin/bash
| app:x:999:999::/home/app:/bin/sh
file /etc/group
| root:x:0:
| app:x:999:
`

const commands = `app apt-get awk basename bash cat chgrp chmod chown chpasswd chroot cp curl cut dash date dirname dpkg-query dumb-init
	env envsubst find flock getent gosu grep groupadd groupmod head helper id install ln ls md5sum mkdir mktemp mv nice nohup node python3 ruby perl php
	readlink realpath rm run-parts runuser sed seq setcap setpriv sleep sort start-stop-daemon stat su-exec sysctl tail tar tee timeout tini touch tr true
	uname useradd usermod wget which whoami xargs`

// image lays files, in the notation of testimage, over a small distribution.
func image(t testing.TB, text string) (*tree.Tree, model.Config) {
	t.Helper()
	files := tree.New()
	for name := range strings.FieldsSeq(commands) {
		files.Put("/usr/bin/"+name, tree.Meta{Type: model.Regular, Mode: 0o755, Size: 1, Binary: true})
	}
	// Commands of the same size would be taken for hard links to it.
	files.Put("/usr/bin/busybox", tree.Meta{Type: model.Regular, Mode: 0o755, Size: 2, Binary: true})
	img := testimage.MustParse(t, distribution+text)
	for _, layer := range img.Layers {
		for _, file := range layer.Files {
			meta := tree.Meta{Type: model.Regular, Mode: model.Mode(cmp.Or(file.Mode, 0o644)), UID: uint32(file.UID), GID: uint32(file.GID)}
			switch {
			case file.Link != "":
				meta.Type, meta.Link = model.Symlink, file.Link
			case file.Type == testimage.Dir:
				meta.Type, meta.Mode = model.Directory, model.Mode(cmp.Or(file.Mode, 0o755))
			case file.Content == testimage.ELF:
				meta.Binary, meta.Size = true, 1
			default:
				meta.Content, meta.Size = tree.Text(file.Content), int64(len(file.Content))
			}
			if file.Caps != nil {
				meta.Caps = &tree.Caps{Permitted: file.Caps, Effective: true}
			}
			files.Put(path.Join("/", file.Path), meta)
		}
	}
	return files, model.Config{
		User: img.User, Entrypoint: img.Entrypoint, Cmd: img.Cmd, Env: img.Env, WorkingDir: img.WorkingDir, Volumes: img.Volumes, Ports: img.Ports,
	}
}

// script is a file in the notation of testimage.
func script(name, text string) string {
	return "\nfile " + name + " 0755\n| " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n| ") + "\n"
}

// restricted is a process under restricted-v2, with an emptyDir on each of the paths.
func restricted(paths ...string) (model.Process, kernel.Volumes) {
	process := model.Process{
		UID: new(int64(assigned)), Groups: []int64{assigned}, NoNewPrivileges: true, PortFloor: 1024,
		Env: []model.Variable{{Name: "SECRET", Unknown: true}},
	}
	var volumes []model.Volume
	for _, at := range paths {
		volumes = append(volumes, model.Volume{Name: at, Type: model.Scratch, Group: process.UID})
		process.Mounts = append(process.Mounts, model.Mount{Volume: at, Path: at})
	}
	return process, kernel.NewVolumes(volumes)
}

func anyUID() model.Process {
	return model.Process{PortFloor: 1024, Capabilities: strings.Fields("CHOWN DAC_OVERRIDE FOWNER FSETID KILL NET_BIND_SERVICE SETGID SETPCAP SETUID")}
}

// summary spells a trace as "write /data/x; chown /data?", where ? marks a doubt.
func summary(trace model.Trace) string {
	var all []string
	for _, fault := range trace.Faults {
		text := strings.TrimSpace(string(fault.Kind) + " " + fault.Path)
		if fault.Port != 0 {
			text += fmt.Sprint(" ", fault.Port)
		}
		if fault.Doubt != "" {
			text += "?"
		}
		all = append(all, text)
	}
	if trace.Unread != "" {
		all = append(all, "unread")
	}
	return strings.Join(all, "; ")
}

func check(t *testing.T, trace model.Trace, want string) {
	t.Helper()
	if got := summary(trace); got != want {
		t.Errorf("got  %q\nwant %q\n%+v", got, want, trace)
	}
}

func text(content string) tree.Meta {
	return tree.Meta{Type: model.Regular, Mode: 0o644, Content: tree.Text(content), Size: int64(len(content))}
}
