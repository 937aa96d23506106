# The known programs whose needs follow from flags and variables alone.
# docs/profiles.md explains the format. The first profile that matches is used.
# measuredBy names a case in fixtures/runtime. A profile without one gives at most at-risk.
version: 1
profiles:
- name: Prometheus
  programs: "**/prometheus"
  queries: -h
  measuredBy: prometheus-reset-data
  needs:
  - listen: {port: 9090, flag: --web.listen-address}
    log: &bindFailed 'level=error err="listen tcp :{port}: bind: {reason}"'
  - &webConfig
    read: {flag: --web.config.file}
    log: 'level=error err="open {path}: {reason}"'
  - read:
      file: prometheus.yml
      flag: --config.file
      variant: {ifExists: /var/lib/dpkg/info/prometheus.list, path: /etc/prometheus/prometheus.yml}
    log: &configDenied 'level=error msg="Error loading config" err="open {path}: {reason}"'
  - write:
      directory: data
      flag: --storage.tsdb.path
      variant: &debianData {ifExists: /var/lib/dpkg/info/prometheus.list, path: /var/lib/prometheus/metrics2}
      holds: data
    unless: &agent [--agent, --enable-feature=agent]
    log: &dataDenied 'level=error msg="Error opening query log file" err="open {path}/queries.active: {reason}"'
  - write: {directory: data, flag: --storage.tsdb.path, variant: *debianData, subPath: wal, recursive: true, holds: data}
    unless: *agent
    log: &walDenied 'level=error err="opening storage failed: open {path}: {reason}"'
  - write: {directory: data-agent, flag: --storage.agent.path, holds: data}
    if: *agent
    log: *dataDenied
  - write: {directory: data-agent, flag: --storage.agent.path, subPath: wal, recursive: true, holds: data}
    if: *agent
    log: *walDenied

- name: Alertmanager
  programs: ["**/alertmanager", "**/prometheus-alertmanager"]
  queries: -h
  measuredBy: alertmanager-new-dir
  needs:
  - listen: {port: 9093, flag: --web.listen-address}
    log: *bindFailed
  - *webConfig
  - read:
      file: alertmanager.yml
      flag: --config.file
      variant: {ifExists: /var/lib/dpkg/info/prometheus-alertmanager.list, path: /etc/prometheus/alertmanager.yml}
    log: *configDenied
  - create: &silences
      directory: data
      flag: --storage.path
      variant: {ifExists: /var/lib/dpkg/info/prometheus-alertmanager.list, path: /var/lib/prometheus/alertmanager}
      holds: data
    log: 'level=error msg="Unable to create data directory" err="mkdir {path}: {reason}"'
  - write: *silences
    ifDenied: at-risk
    because: Alertmanager starts, but cannot save its silences
    log: 'msg="Running maintenance failed" err="open {path}/silences: {reason}"'

- name: Pushgateway
  programs: ["**/pushgateway", "**/prometheus-pushgateway"]
  queries: -h
  measuredBy: pushgateway-no-persistence
  needs:
  - listen: {port: 9091, flag: --web.listen-address}
    log: *bindFailed
  - *webConfig
  - write:
      flag: --persistence.file
      variant: {ifExists: /var/lib/dpkg/info/prometheus-pushgateway.list, path: /var/lib/prometheus/pushgateway.data}
      replaced: true
      holds: data
    ifDenied: at-risk
    because: the Pushgateway starts, but cannot save its metrics
    log: 'level=error msg="error persisting metrics" err="open {path}: {reason}"'

- name: Node exporter
  programs: ["**/*node-exporter", "**/*node_exporter"]
  queries: -h
  measuredBy: node-exporter-plain
  needs: &exporter
  - listen: {port: 9100, flag: --web.listen-address} # the default ports of exporters are all above 9000
    log: *bindFailed
  - *webConfig
  - read: {flag: --config.file}
    log: *configDenied

- name: Other Prometheus exporters
  programs: ["**/prometheus-*-exporter", "**/*_exporter"]
  queries: -h
  measuredBy: blackbox-exporter-plain
  omits: what the exporter collects, and from where, is not known
  needs: *exporter

- name: Dropbear
  programs: "**/dropbear"
  queries: [-V, -h]
  getopt: true
  otherFlags: [-P, -b, -c, -G, -I, -K, -T, -W]
  measuredBy: dropbear-host-key
  omits: which of its default keys Dropbear finds was not followed
  needs:
  - read: {flag: -r}
    log: "Early exit: No hostkeys available."
  - listen: {port: 22, flag: -p}
    log: "Failed listening on '{port}': Error listening: {error}"

- name: ssh
  programs: ["**/ssh", "**/scp", "**/sftp"]
  queries: -V
  measuredBy: ssh-client-no-passwd-entry
  needs:
  - passwdEntry: true
    log: No user exists for uid {uid}

- name: GnuPG
  programs: ["**/gpg", "**/gpg2"]
  getopt: true
  otherFlags: [--recipient, -r, --local-user, -u, --keyring, --passphrase, --passphrase-file]
  measuredBy: gpg-import-job
  needs:
  - create: &keys {directory: ~/.gnupg, flag: --homedir, env: GNUPGHOME}
    unless: &noKeys [--dearmor, --enarmor, --no-options]
    log: "gpg: Fatal: can't create directory '{path}': {error}"
  - write: *keys # it keeps locks and sockets beside its keys, even to list them
    unless: *noKeys
    ifDenied: at-risk
    because: gpg does some of its work without writing there
    log: "gpg: failed to create temporary file in '{path}': {error}"
  - write: {flag: [--output, -o]}
    log: "gpg: can't create '{path}': {error}"

- name: Go
  programs: "**/bin/go"
  queries: [version, env, help]
  measuredBy: go-build-cache
  omits: what go builds and runs is not known
  needs:
  - create: &buildCache {directory: ~/.cache/go-build, env: GOCACHE, parentEnv: XDG_CACHE_HOME, holds: scratch}
    log: "failed to initialize build cache at {path}: {reason}"
  - write: *buildCache
    ifDenied: at-risk
    because: go can use a cache that holds all it needs
    log: "open {path}: {reason}"

- name: Helm
  programs: "**/helm"
  queries: [version, env, -h]
  measuredBy: helm-repo-add
  omits: what Helm reads and installs is not known
  needs:
  - write: {directory: ~/.config/helm, env: HELM_CONFIG_HOME, parentEnv: XDG_CONFIG_HOME, holds: scratch}
    if: add
    unless: --repository-config
    log: "Error: mkdir {path}: {reason}"
  - write: {directory: ~/.cache/helm, flag: --repository-cache, env: HELM_CACHE_HOME, parentEnv: XDG_CACHE_HOME, holds: scratch}
    if: add
    log: "Error: open {path}: {reason}"

- name: logrotate
  programs: logrotate
  queries: [-d, --debug]
  getopt: true
  otherFlags: [--log, -l, --mail, -m]
  measuredBy: logrotate-job
  omits: which logs logrotate changes was not followed
  needs:
  - write:
      file: /var/lib/logrotate.status
      flag: [--state, -s]
      variant: {ifExists: /var/lib/logrotate, path: /var/lib/logrotate/status}
      replaced: true
      holds: scratch
    unless: /dev/null
    log: "error: error creating stub state file {path}: {error}"

- name: Database clients
  programs: ["**/pg_isready", "**/mysql", "**/mariadb", "**/mysqladmin", "**/mariadb-admin", "**/redis-cli", "**/valkey-cli"]
  needs: []
