package program_test

import (
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

func TestPostgres(t *testing.T) {
	const start = "/bin/sh -c 'initdb && pg_ctl -o \"-c listen_addresses=\" start && postgres'"
	image := files{"/usr/bin/initdb": binary, "/usr/bin/pg_ctl": binary, "/usr/bin/postgres": binary, "/run/postgresql/ 0:0 3777": "", "/data/ 100:0 770": ""}
	check(t, []scenario{
		{name: "a directory that is there", run: start, files: image, env: []string{"PGDATA=/data"}, want: []string{"not-owner /data"}, repaired: true},
		{name: "a directory of its own", run: start, files: image, env: []string{"PGDATA=/data/18"}},
		{name: "as root", run: "/usr/bin/initdb /tmp/db", as: asRoot(), want: []string{"user-check"}},
		{name: "a cluster from the build", run: "/usr/bin/postgres -D /data", files: image.with(files{"/data/postgresql.conf": "port 5433"}),
			want: []string{"not-owner /data"}},
		{name: "sockets", run: "/bin/sh -ec 'initdb; echo \"unix_socket_directories = /run, /tmp\" >> $PGDATA/postgresql.conf; postgres'",
			files: image, env: []string{"PGDATA=/tmp/db"}, want: []string{"write /run"}},
		{name: "sockets of a build from source", run: "/bin/sh -ec '/opt/pg/bin/initdb; /opt/pg/bin/postgres'", env: []string{"PGDATA=/tmp/db"},
			files: files{"/opt/pg/bin/initdb": binary, "/opt/pg/bin/postgres": binary}},
		{name: "Debian's wrapper", run: "/usr/bin/pg_ctlcluster 15 main start", want: []string{"user-check /data"},
			files: image.with(files{"/etc/postgresql/15/main/postgresql.conf": "data_directory = '/data' # here"})},
		{name: "PgBouncer", run: "/bin/pgbouncer /p.ini", files: files{"/p.ini": "[pgbouncer]\nuser = app\nunix_socket_dir = /run\n"},
			want: []string{"switch-user"}, repaired: true},
	})
}

func TestMySQL(t *testing.T) {
	image := files{
		"/etc/mysql/my.cnf": "[client]\nport = 1\n!includedir /etc/mysql/conf.d/", "/etc/mysql/conf.d/a.cnf": "[mysqld]\npid_file = /run/mysqld/pid",
		"/run/mysqld/ 0:0 1777": "", "/var/lib/mysql/ 100:0 770": "", "/usr/bin/mariadb-install-db": "#!/bin/sh\n",
	}
	check(t, []scenario{
		{name: "the user is ignored", run: "/usr/sbin/mariadbd --user=app", files: image},
		{name: "root must name one", run: "/usr/sbin/mariadbd", files: image, as: asRoot(), want: []string{"user-check"}},
		{name: "closed tables have one cure", run: "/usr/sbin/mysqld", want: []string{"write /var/lib/mysql/a"}, repaired: true,
			files: image.with(files{"/var/lib/mysql/a 100:100 660": "", "/var/lib/mysql/b/ 100:100 700": "", "/var/lib/mysql/b/c 100:100 660": ""})},
		{name: "an installer's file", run: "/usr/sbin/mysqld", files: image.with(files{"/var/lib/mysql/debian.flag": ""})},
		{name: "flags win", run: "/usr/sbin/mysqld --pid-file=/run/pid", files: image, want: []string{"write /run/pid"}},
		{name: "install", run: "/bin/sh /start", want: []string{"chown /var/lib/mysql"}, repaired: true,
			files: image.with(files{"/start": "set -e\nmariadb-install-db \\\n  --user=app --skip-test-db\n"})},
		{name: "mysqld_safe", run: "/usr/bin/mysqld_safe", files: files{"/var/lib/mysql/ 100:0 770": ""}, want: []string{"write /run/mysqld"}},
	})
}

func TestStores(t *testing.T) {
	check(t, []scenario{
		{name: "Redis saves later", run: "/bin/redis-server", want: []string{"write /app?"}},
		{name: "Redis never saves", run: "/bin/redis-server --save '' --pidfile /run/pid"},
		{name: "Redis's journal", run: "/bin/valkey-server /r.conf --dir /data", files: files{"/r.conf": "dir /tmp\nappendonly yes", "/data/": ""},
			want: []string{"write /data/appendonlydir"}, at: "/r.conf:2"},
		{name: "Redis enters every directory", run: "/bin/redis-server /r.conf --dir /tmp", files: files{"/r.conf": "dir /data", "/data/ 100:100 750": ""},
			want: []string{"read /data"}},
		{name: "a password that is not known", run: "/bin/redis-server --requirepass " + proc.Unknown + " --appendonly yes", want: []string{"write /app/appendonlydir"}},
		{name: "flags that are not known", run: "/bin/redis-server --appendonly yes " + proc.Unknown, want: []string{"write /app/appendonlydir?"}},
		{name: "a sentinel", run: "/bin/redis-sentinel /etc/s", files: files{"/etc/s": "port 26379"}, want: []string{"write /etc/s", "write /etc"}},
		{name: "memcached", run: "/bin/memcached -u app -P /run/pid -vp 11212"},
		{name: "memcached's store", run: "/bin/memcached -o modern,ext_path=/var/lib/m:1g", want: []string{"write /var/lib/m"}},
		{name: "memcached as root", run: "/bin/memcached", as: asRoot(), want: []string{"user-check"}},
		{name: "SQLite reads", run: "/bin/sqlite3 db 'select 1'", files: files{"/app/db": ""}},
		{name: "SQLite writes", run: "/bin/sqlite3 db 'select 1; DELETE from t'", files: files{"/app/db 0:0 664": ""}, want: []string{"write /app"}},
		{name: "etcd", run: "/bin/etcd -name a", want: []string{"write /app/a.etcd"}},
		{name: "InfluxDB", run: "/bin/influxd", env: []string{"INFLUXDB_DATA_WAL_DIR=/wal"}, want: []string{"write /wal?"},
			files: files{"/etc/influxdb/influxdb.conf": "[meta]\ndir = \"/tmp/m\"\n[data]\ndir = \"/tmp/d\"\nwal-dir = \"/tmp/w\""}},
		{name: "registry", run: "/bin/registry serve /c", files: files{"/c": "storage: {filesystem: {rootdirectory: /data}}"}, want: []string{"write /data?"}},
		{name: "MongoDB", run: "/bin/mongod --dbpath /data", want: []string{"write /data?"}},
		{name: "Elasticsearch's official image", run: "/es/bin/elasticsearch",
			files: files{"/es/ 0:0 775": "", "/es/config/ 0:0 775": "", "/es/config/elasticsearch.yml": "cluster.name: a"}},
		{name: "Prometheus", run: "/bin/prometheus", want: []string{"write /app/data"}},
		{name: "Prometheus beside its configuration", run: "/bin/prometheus --storage.tsdb.path=/p", files: files{"/p/ 0:0 775": "", "/p/prometheus.yml": ""}},
		{name: "Debian's Prometheus", run: "/usr/bin/prometheus", files: files{"/var/lib/dpkg/info/prometheus.list": ""}, want: []string{"write /var/lib/prometheus/metrics2"}},
		{name: "Alertmanager", run: "/bin/alertmanager --storage.path /app", want: []string{"write /app?"}},
		{name: "Grafana", run: "/bin/grafana server cfg:default.paths.data=/tmp cfg:default.log.mode=console", env: []string{"GF_PATHS_DATA=/data"}, want: []string{"write /data?"}},
	})
}
