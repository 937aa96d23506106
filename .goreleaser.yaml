version: 2
project_name: sccfit

before:
  hooks:
    # The image has no base, so it takes its root certificates from the machine that builds it.
    - install -D -m 644 /etc/ssl/certs/ca-certificates.crt .cache/ca-certificates.crt
    # Every plugin carries the tracers for Linux, whatever it runs on itself.
    - make tracers

builds:
  - &build
    id: linux-amd64
    main: ./cmd/oc-sccfit
    binary: oc-sccfit
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    tags: [prebuilt]
    ldflags: ["-s -w -X github.com/sccfit/sccfit/internal/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64_v1]
  - <<: *build
    id: others
    # Each platform compiles the Kubernetes libraries anew, which takes minutes.
    skip: '{{ isEnvSet "ONE_PLATFORM" }}'
    targets: [linux_arm64, darwin_amd64_v1, darwin_arm64, windows_amd64_v1, windows_arm64]

archives:
  - name_template: "sccfit_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - {src: completion/*, strip_parent: true}

checksum:
  name_template: checksums.txt

nfpms:
  - formats: [deb, rpm]
    description: &summary Find who a workload runs as on OpenShift, and the smallest fix
    homepage: &home https://github.com/sccfit/sccfit
    maintainer: The sccfit maintainers
    license: Apache-2.0
    contents:
      - {src: /usr/bin/oc-sccfit, dst: /usr/bin/kubectl-sccfit, type: symlink}
      - {src: completion/*, dst: /usr/bin/}
      - {src: LICENSE, dst: /usr/share/doc/sccfit/copyright}

# The manifest is written to dist/krew, for a pull request to the krew index.
krews:
  - short_description: Fit workloads to OpenShift's SCCs and UIDs
    description: *summary
    homepage: *home
    skip_upload: true
    repository: {owner: sccfit, name: krew-index}
    url_template: https://github.com/sccfit/sccfit/releases/download/{{ .Tag }}/{{ .ArtifactName }}

dockers:
  - &image
    goarch: amd64
    use: buildx
    dockerfile: packaging/Containerfile
    extra_files: [.cache/ca-certificates.crt]
    image_templates: ["ghcr.io/sccfit/sccfit:{{ .Version }}-amd64"]
    build_flag_templates: [--platform=linux/amd64]
  - <<: *image
    goarch: arm64
    image_templates: ["ghcr.io/sccfit/sccfit:{{ .Version }}-arm64"]
    build_flag_templates: [--platform=linux/arm64]

docker_manifests:
  - name_template: ghcr.io/sccfit/sccfit:{{ .Version }}
    image_templates: &images ["ghcr.io/sccfit/sccfit:{{ .Version }}-amd64", "ghcr.io/sccfit/sccfit:{{ .Version }}-arm64"]
  - name_template: ghcr.io/sccfit/sccfit:latest
    skip_push: auto
    image_templates: *images

release:
  github: {owner: sccfit, name: sccfit}
  prerelease: auto
