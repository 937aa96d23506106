package startup

import (
	"fmt"
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

func describe(files *tree.Tree, name string) string {
	found, err := files.Resolve(name, tree.Lookup{})
	switch {
	case err != nil:
		return err.Error()
	case found.Node.Unsettled:
		return "unsettled"
	case found.Node.Caps != nil:
		return fmt.Sprint(found.Node.Caps.Permitted)
	}
	return fmt.Sprintf("%d:%d %s", found.Node.UID, found.Node.GID, found.Node.Mode)
}

func TestBuild(t *testing.T) {
	absent, unknown := tree.ErrNotExist.Error(), tree.ErrUnknown.Error()
	for _, tt := range []struct{ user, line, path, want string }{
		{"", "mkdir -p /a/b && chgrp -R 0 /a && chown app /a/b && chmod -R g=u /a", "/a/b", "999:0 0775"},
		{"", "useradd -u 1001 -g 0 -m web", "/home/web", "1001:0 0755"},
		{"", "groupadd -r g && useradd -r -g g u && install -d -o u -g g -m 700 /a", "/a", "998:998 0700"},
		{"", "setcap cap_net_bind_service=+ep /usr/bin/app", "/usr/bin/app", "[NET_BIND_SERVICE]"},
		{"", "setcap cap_net_raw+ep /usr/bin/app && chown app /usr/bin/app", "/usr/bin/app", "999:0 0755"},
		{"app:0", "umask 077 && echo a > /tmp/a", "/tmp/a", "999:0 0600"},
		{"app", "mkdir /a || true", "/a", absent},
		{"", "apt-get update", "/usr/bin/nginx", absent},
		{"", "apt-get install -y nginx", "/usr/bin/nginx", unknown},
		{"", "apt-get install -y nginx && mkdir -p /a", "/a", "0:0 0755"},
		{"", "apt-get install -y nginx && chown -R app:0 /var/lib/nginx", "/var/lib/nginx", "unsettled"},
		{"", "apt-get install -y nginx && chown -R app:0 /var/lib/nginx && chmod 770 /var/lib/nginx", "/var/lib/nginx", "999:0 0770"},
		{"", "apt-get install -y nginx && chown nginx /data", "/data", "unsettled"},
		{"", "tar xf /a.tar -C /data", "/data/a", unknown},
		{"", "if helper; then chmod 777 /data; fi", "/data", "unsettled"},
		{"", "helper && chmod 777 /data", "/data", "999:999 0777"},
		{"", "echo a > /dev/null", "/dev", absent},
	} {
		t.Run(tt.line, func(t *testing.T) {
			files, _ := image(t, "")
			before := describe(files, tt.path)
			built := Build(files, model.Config{User: tt.user}, []string{"/bin/sh", "-c", tt.line}, &model.Origin{Line: 1})
			if got := describe(built, tt.path); got != tt.want {
				t.Errorf("%s is %s, want %s", tt.path, got, tt.want)
			}
			if describe(files, tt.path) != before {
				t.Error("the base was changed")
			}
		})
	}
}

func TestBuildOnAnUnreadBase(t *testing.T) {
	origin := &model.Origin{File: "Dockerfile", Line: 2}
	base := tree.New()
	base.Update("/", func(meta *tree.Meta) { meta.Unlisted = origin })
	line := "useradd -u 1001 -g 0 web && install -d -o web -g 0 -m 750 /a"
	built := Build(base, model.Config{}, []string{"/bin/sh", "-c", line}, origin)
	if got := describe(built, "/a"); got != "1001:0 0750" || built.At("/a").Origin != origin {
		t.Errorf("/a is %s", got)
	}
}
