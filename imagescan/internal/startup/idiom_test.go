package startup

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestIdiomsOfCommonImages(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/idioms.txtar")
	if err != nil {
		t.Fatal(err)
	}
	images := map[string]string{}
	for _, file := range archive.Files {
		images[file.Name] = string(file.Data)
	}
	const data = "/var/lib/postgresql/data"
	unprivileged := images["nginx"] + images["unprivileged"]
	for _, tt := range []struct {
		name, image string
		mounts      []string
		want        string
	}{
		{"postgres, data at the mount point", images["postgres, guarded"], []string{data}, "not-owner " + data},
		{"postgres, data below it", images["postgres, guarded"] + "env PGDATA=" + data + "/18", []string{data}, ""},
		{"postgres for group 0", images["postgres, for group 0"], nil, ""},
		{"postgres for group 0, with a volume", images["postgres, for group 0"], []string{"/var/lib/pgsql/data"}, ""},
		{"redis", images["redis"], nil, "write /data?"},
		{"redis with a volume", images["redis"], []string{"/data"}, ""},
		{"nginx", images["nginx"], []string{"/var/cache/nginx"}, "bind 80; write /run/nginx.pid"},
		{"unprivileged nginx", unprivileged, nil, ""},
		{"a template moves its port", unprivileged + "env PORT=443", nil, "bind 443"},
		{"nginx for group 0", images["nginx, for group 0"], nil, ""},
		{"httpd for group 0", images["httpd, for group 0"], nil, ""},
		{"httpd", images["httpd"], nil, "bind 80; write /usr/local/apache2/logs"},
		{"tomcat", images["tomcat"], nil, ""},
		{"caddy", images["caddy"], nil, "file-capability /usr/bin/caddy; bind 80"},
		{"closed working directory", images["closed working directory"], nil, ""},
		{"and a relative path", images["closed working directory"] + "cmd ./server", nil, "working-dir /home/nonroot/server"},
		{"s6-overlay", images["s6-overlay"], nil, "switch-user?"},
		{"site copied at start", images["site copied at start"], nil, "not-owner /var/www/html?; bind 80"},
		{"libraries with root guards", images["libraries with root guards"], nil, ""},
		{"and a closed data directory", images["libraries with root guards"] + "env APP_DATA=/data/a", nil, "write /data/a"},
		{"user made at start", images["user made at start"], nil, "accounts /etc/passwd; accounts /etc/passwd; chown /config; switch-user"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			files, config := image(t, tt.image)
			process, volumes := restricted(tt.mounts...)
			check(t, Trace(files, config, process, volumes), tt.want)
		})
	}
	t.Run("caddy with NET_BIND_SERVICE", func(t *testing.T) {
		files, config := image(t, images["caddy"])
		process, volumes := restricted()
		process.Capabilities = []string{"NET_BIND_SERVICE"}
		check(t, Trace(files, config, process, volumes), "")
	})
	t.Run("s6-overlay as root", func(t *testing.T) {
		files, config := image(t, images["s6-overlay"])
		_, volumes := restricted()
		check(t, Trace(files, config, anyUID(), volumes), "")
	})
}
