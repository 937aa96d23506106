# Every key of version 1. Never change this file: add one for a new version.
version: 1
profiles:
- name: ledger
  programs: [/opt/ledger/bin/ledger, ledgerd]
  queries: [-V, version]
  getopt: true
  otherFlags: [-n]
  omits: its plug-ins were not looked at
  measuredBy: a run on the test cluster
  needs:
  - write: {directory: /var/lib/ledger, flag: [--data-dir, -d], env: LEDGER_DIR, subPath: books, holds: data, recursive: true}
    unless: --in-memory
    log: "cannot open {path}: {error}"
  - write: {file: ~/.cache/ledger/index, replaced: true, holds: scratch}
    ifDenied: at-risk
    because: every search is slow
  - read: {file: ledger.conf, variant: {ifExists: /etc/debian_version, path: /etc/ledger.conf}}
  - create: {directory: "", flag: --spool}
    ifDenied: harmless
  - own: {directory: /var/lib/ledger}
  - private: {file: /etc/ledger/key}
    ifDenied: fails
  - listen: {port: 80, flag: --port, env: PORT}
  - listen: {socket: /run/ledger.sock}
  - capability: NET_RAW
    if: [--ping]
  - passwdEntry: true
- {name: reports, script: /app/reports.py, needs: []}
- {name: billing, jar: billing-*.jar, needs: []}
- {name: shop, programs: gunicorn, module: shop.wsgi, needs: []}
