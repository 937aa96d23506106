package program

import (
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// table lists the families. docs/programs.md says how to add one.
func table() []family {
	return slices.Concat(webServers(), runtimes(), stores(), infrastructure(), jvmServers())
}

func webServers() []family {
	return []family{
		{name: "nginx", commands: "nginx nginx-debug openresty", run: nginx, queries: "-v -V -h", measured: "nginx-stock"},
		{name: "Apache httpd", commands: "apache2", run: apache, queries: "-v -V -l -L -h", measured: "apache-env-www-data"},
		{name: "httpd (Apache or BusyBox)", commands: "httpd", run: httpd, queries: "-V -l -L", measured: "busybox-scratch-httpd"},
		{name: "Caddy", commands: "caddy", run: caddy, measured: "caddy-internal-tls"},
		{name: "HAProxy", commands: "haproxy", run: haproxy, queries: "-v -vv", measured: "haproxy-packaged"},
		{name: "lighttpd", commands: "lighttpd", run: lighttpd, queries: "-v -V -h", measured: "lighttpd-packaged"},
		{name: "Varnish", commands: "varnishd", run: varnish, queries: "-V -C -x", measured: "varnish-packaged"},
		{name: "Squid", commands: "squid", run: squid, queries: "-v -h -k", measured: "squid-packaged"},
		{name: "Tinyproxy", commands: "tinyproxy", run: tinyproxy, queries: "-v -h", measured: "tinyproxy-packaged"},
		{name: "Traefik", commands: "traefik", run: traefik, queries: "version healthcheck"},
		{name: "Envoy", commands: "envoy", run: envoy},
	}
}

func runtimes() []family {
	return []family{
		{name: "PHP-FPM", commands: "php-fpm*", run: phpFPM, queries: "-v -i -m -h", measured: "php-fpm-tcp"},
		{name: "PHP", commands: "php php[0-9]*", run: php, answers: true, queries: "-v -i -m -h", measured: "php-built-in-server"},
		{name: "Python", commands: "python python[23] python[23].[0-9] python3.[0-9][0-9]", run: python, answers: true, queries: "-V", measured: "python-http-server"},
		{name: "pip", commands: "pip pip3*", run: pip, scripted: true, queries: "-V", measured: "python-pip-job"},
		{name: "Gunicorn", commands: "gunicorn gunicorn3", run: gunicorn, scripted: true, queries: "-v -h", measured: "gunicorn-logs-link"},
		{name: "Uvicorn", commands: "uvicorn", run: uvicorn, scripted: true, measured: "uvicorn-port-80"},
		{name: "Flask", commands: "flask", run: flask, scripted: true, answers: true, measured: "flask-run"},
		{name: "uWSGI", commands: "uwsgi uwsgi_python3* uwsgi-core", run: uwsgi, measured: "uwsgi-pid-file"},
		{name: "Node.js", commands: "node nodejs", run: node, answers: true, queries: "-v", measured: "node-uploads"},
		{name: "npm", commands: "npm", run: npm, scripted: true, queries: "-v", measured: "node-npm-install-at-start"},
		{name: "npx", commands: "npx", run: npx, scripted: true, queries: "-v", measured: "npx-fetch"},
		{name: "Yarn", commands: "yarn yarnpkg", run: yarn, scripted: true, queries: "-v", standsIn: always, measured: "yarn-start"},
		{name: "Ruby", commands: "ruby ruby[23].[0-9]", run: ruby, answers: true, queries: "-v", measured: "ruby-webrick-pid-file"},
		{name: "Puma", commands: "puma", run: puma, scripted: true, queries: "-V -h", measured: "puma-pid-file"},
		{name: "Bundler", commands: "bundle bundler bundle[23].[0-9]", run: bundler, scripted: true, queries: "-v", measured: "bundler-no-lock-file"},
		{name: "Java", commands: "java", run: java, answers: true, measured: "java-gc-log"},
		{name: "Maven", commands: "mvn", run: maven, queries: "-v", standsIn: always, measured: "maven-home-variable"},
		{name: "git", commands: "git", run: git, measured: "git-config-job"},
	}
}

func stores() []family {
	return []family{
		{name: "PostgreSQL", commands: "postgres postmaster", run: postgres, queries: "-V", measured: "postgres-pod-volumes"},
		{name: "initdb", commands: "initdb", run: initdb, queries: "-V", measured: "postgres-group0-pgdata"},
		{name: "pg_ctl", commands: "pg_ctl", run: pgCtl, queries: "-V", measured: "postgres-pg-ctl"},
		{name: "pg_ctlcluster", commands: "pg_ctlcluster", run: pgCtlCluster, scripted: true, measured: "postgres-ctlcluster"},
		{name: "PostgreSQL's clients", commands: "psql pg_dump pg_dumpall createdb createuser", run: postgresClient, scripted: true, answers: true, queries: "-V", measured: "postgres-clients"},
		{name: "PgBouncer", commands: "pgbouncer", run: pgbouncer, queries: "-V -h", measured: "pgbouncer-packaged"},
		{name: "MariaDB and MySQL", commands: "mariadbd mysqld", run: mysqld, queries: "-V", measured: "mariadb-packaged"},
		{name: "mysqld_safe", commands: "mariadbd-safe mysqld_safe", run: mysqldSafe, standsIn: always, measured: "mariadb-safe-group0"},
		{name: "mariadb-install-db", commands: "mariadb-install-db mysql_install_db", run: mysqlInstall, scripted: true, standsIn: always, measured: "mariadb-install-user"},
		{name: "Redis and Valkey", commands: "redis-server redis-sentinel valkey-server valkey-sentinel", run: redis, queries: "-v -h", measured: "redis-aof-flags"},
		{name: "memcached", commands: "memcached", run: memcached, queries: "-V -h", measured: "memcached-pid-file"},
		{name: "SQLite", commands: "sqlite3", run: sqlite, answers: true, queries: "-version", measured: "sqlite-journal"},
		{name: "etcd", commands: "etcd", run: etcd, measured: "etcd-default-dir"},
		{name: "InfluxDB", commands: "influxd", run: influxdb, queries: "version config print-config help", measured: "influxdb-packaged"},
		{name: "Distribution registry", commands: "registry docker-registry", run: registry, queries: "-v", measured: "registry-packaged"},
		{name: "Database clients", commands: "pg_isready mysql mariadb mysqladmin mariadb-admin redis-cli valkey-cli", run: client, scripted: true, answers: true},
		{name: "MongoDB", commands: "mongod", run: mongod},
		{name: "Elasticsearch and OpenSearch", commands: "elasticsearch opensearch", run: elasticsearch, queries: "-V", standsIn: always},
	}
}

func infrastructure() []family {
	return []family{
		{name: "RabbitMQ", commands: "rabbitmq-server", run: rabbitmq, standsIn: isRabbitMQ, measured: "rabbitmq-cookie"},
		{name: "Mosquitto", commands: "mosquitto", run: mosquitto, queries: "-h", measured: "mosquitto-packaged"},
		{name: "NATS", commands: "nats-server", run: nats, queries: "-v -h -t", measured: "nats-jetstream"},
		{name: "dnsmasq", commands: "dnsmasq", run: dnsmasq, queries: "-v --test", measured: "dnsmasq-port-53"},
		{name: "Unbound", commands: "unbound", run: unbound, queries: "-V -h", measured: "unbound-default-user"},
		{name: "BIND", commands: "named", run: named, queries: "-v -V", measured: "named-user-flag"},
		{name: "NSD", commands: "nsd", run: nsd, queries: "-v -h", measured: "nsd-port-53"},
		{name: "Prometheus", commands: "prometheus", run: prometheus, queries: "-h", measured: "prometheus-reset-data"},
		{name: "Alertmanager", commands: "alertmanager prometheus-alertmanager", run: alertmanager, queries: "-h", measured: "alertmanager-new-dir"},
		{name: "Pushgateway", commands: "pushgateway prometheus-pushgateway", run: pushgateway, queries: "-h", measured: "pushgateway-no-persistence"},
		{name: "Prometheus exporters", commands: "prometheus-*-exporter *_exporter", run: exporter, queries: "-h", measured: "blackbox-exporter-plain"},
		{name: "Grafana", commands: "grafana grafana-server", run: grafana, queries: "-v cli"},
		{name: "rsyslog", commands: "rsyslogd", run: rsyslog, queries: "-v", measured: "rsyslog-pid-file"},
		{name: "syslog-ng", commands: "syslog-ng", run: syslogNG, queries: "-V -s --syntax-only", measured: "syslog-ng-persist-file"},
		{name: "Postfix", commands: "postfix", run: postfix, answers: true, measured: "postfix-start-fg"},
		{name: "postconf", commands: "postconf", run: postconf, answers: true, measured: "postfix-postconf"},
		{name: "Dovecot", commands: "dovecot", run: dovecot, queries: "-n -a --build-options", measured: "dovecot-packaged"},
		{name: "vsftpd", commands: "vsftpd", run: vsftpd, queries: "-v", measured: "vsftpd-packaged"},
		{name: "sshd", commands: "sshd", run: sshd, queries: "-V", measured: "sshd-packaged"},
		{name: "ssh-keygen", commands: "ssh-keygen", run: sshKeygen, measured: "ssh-passwd-pod-command"},
		{name: "ssh", commands: "ssh scp sftp", run: ssh, answers: true, queries: "-V", measured: "ssh-client-no-passwd-entry"},
		{name: "Dropbear", commands: "dropbear", run: dropbear, queries: "-V -h", measured: "dropbear-host-key"},
		{name: "dropbearkey", commands: "dropbearkey", run: dropbearKey, queries: "-h", measured: "dropbear-host-key"},
		{name: "GnuPG", commands: "gpg gpg2", run: gpg, answers: true, measured: "gpg-import-job"},
		{name: "socat", commands: "socat", run: socat, answers: true, queries: "-V -h", measured: "socat-port-25"},
		{name: "ping", commands: "ping ping6", run: ping, answers: true, measured: "busybox-ping"},
		{name: "supervisord", commands: "supervisord", run: supervisord, scripted: true, queries: "-v -h", measured: "supervisor-nginx"},
		{name: "runit", commands: "runsvdir", run: runsvdir, measured: "runit-service"},
		{name: "s6", commands: "s6-svscan", run: s6Svscan, measured: "s6-svscan-service"},
		{name: "s6-overlay", commands: "s6-overlay-suexec s6-overlay-preinit", run: s6Overlay},
		{name: "cron", commands: "cron crond", run: cron, queries: "-V", measured: "busybox-httpd-cron"},
	}
}

func jvmServers() []family {
	return []family{
		{name: "Tomcat", mains: "org.apache.catalina.startup.Bootstrap", run: tomcat, queries: "stop", measured: "tomcat-packaged"},
		{name: "Jetty", mains: "start.jar org.eclipse.jetty.start.Main", run: jetty, queries: "--dry-run", measured: "jetty-packaged"},
		{name: "ZooKeeper", mains: "org.apache.zookeeper.server.*Main", run: zookeeper, measured: "zookeeper-data-dir"},
		{name: "Kafka", mains: "kafka.Kafka", run: kafka},
	}
}

// client is for a program that only talks to a server.
func client(*proc.Process) {}
