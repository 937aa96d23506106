package command

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

var (
	systemDirs = strings.Fields("/bin /sbin /lib /lib64 /usr /etc /opt /run /var")
	// packagedPrograms has the programs that are the same in every distribution's package: they have no file
	// capability, no wrapper script, and no setting that the package decides. An = stands for the package's name.
	packagedPrograms = map[string]string{
		"bash curl wget jq gosu su-exec tini dumb-init catatonit openssl rsync gawk unzip socat git perl ruby": "=",
		"python3 python3-minimal python3-venv python3-flask python3-django":                                    "python3",
		"python3.[0-9] python3.[0-9][0-9]":                                                                     "=", "python-is-python3": "python python3", "python3-pip py3-pip": "python3 pip3 pip",
		"nodejs": "node", "npm": "node npm npx", "php-cli": "php", "ruby-full": "ruby",
		"default-j[rd][ek]* openjdk-*-j[rd][ek] openjdk-*-headless openjdk[0-9]*-jre* java-*-openjdk java-*-openjdk-headless": "java",
		"openssh-client openssh-clients openssh-keygen":                                                                       "ssh-keygen", "gettext gettext-base gettext-envsubst": "envsubst",
		"netcat-openbsd netcat-traditional nmap-ncat": "nc", "procps procps-ng": "ps pgrep pkill free",
	}
	// debianPrograms has those of which that is known for Debian's package alone.
	debianPrograms = map[string]string{
		"haproxy memcached redis-server caddy gunicorn uvicorn puma busybox": "=", "busybox-static": "busybox", "redis": "redis-server",
		"supervisor": "supervisord",
	}
	// openInPackages matches where packages do let anyone write, and the names that they give to links into another directory.
	openInPackages = lazy.Regexp(`^/var/(lib/php|crash|metrics|spool/samba|cache/fonts)$|^/run/(screen|uscreens)$|` +
		`^/[^/]+/.+/(logs?|run|te?mp|work|cache|state|data|var|conf|webapps|uploads)$`)
	packageVersion = lazy.Regexp(`[=<>~@/:].*`)
)

// packagedFiles describes what a distribution's packages hold.
func packagedFiles(closedToGroupZero bool) *tree.Unseen {
	unseen := tree.Anything()
	unseen.Like.KnownBits, unseen.Like.Packaged, unseen.Unlike = 0o702, closedToGroupZero, openInPackages.Compiled()
	return &unseen
}

func installPackages(p *proc.Process) {
	apt := strings.HasPrefix(p.Name(), "apt") || p.Name() == "install_packages"
	options, operands := Parse(p.Args[1:], "otX virtual repository setopt enablerepo disablerepo releasever installroot root target-release")
	switch root := options.Value("installroot", "root"); {
	case !changesPackages(p) && !hasAny(p.Args, "full-upgrade localinstall groupinstall build-dep in") && p.Name() != "install_packages":
	case root != "":
		mayWrite(p, nil, root)
	case apt && slices.Contains(operands, "update"):
		mayWrite(p, packagedFiles(true), "/var/lib/apt", "/var/cache/apt")
	case slices.ContainsFunc(operands, isPackageFile): // no distribution's rules hold for it
		mayWrite(p, nil, systemDirs...)
	default:
		// Red Hat's packages give a daemon's directories to group 0, with write access.
		unlistSystem(p, apt || p.Name() == "apk" || strings.HasPrefix(p.Name(), "dpkg"))
		if !options.Has("download-only", "downloadonly", "d", "simulate", "dry-run", "s", "only-upgrade") {
			trackPrograms(p, operands, apt)
		}
	}
}

func isPackageFile(name string) bool {
	return slices.Contains([]string{".deb", ".rpm", ".apk"}, path.Ext(name))
}

// unlistSystem spares /usr/local and the directories for temporary files, in which no package has a file.
func unlistSystem(p *proc.Process, closedToGroupZero bool) {
	for _, dir := range systemDirs {
		unseen := packagedFiles(closedToGroupZero || dir != "/var" && dir != "/run")
		if dir == "/opt" { // vendors' own repositories
			unseen.Like.KnownBits, unseen.Like.Packaged = 0o700, false
		}
		entry, err := p.Stat(dir)
		if err != nil {
			continue
		}
		_ = p.Files().Walk(entry.Path, func(at string, node *tree.Node) error { // never fails
			if at == "/usr/local" || at == "/var/tmp" {
				return fs.SkipDir
			}
			unlist(p, at, node, unseen)
			return nil
		})
	}
}

// trackPrograms notes the programs of the packages that are installed by name, and forgets those that are removed.
func trackPrograms(p *proc.Process, operands []string, apt bool) {
	packages := make([]string, len(operands))
	for i, operand := range operands {
		packages[i] = packageVersion.ReplaceAllString(operand, "")
	}
	programs := programsOf(packagedPrograms, packages)
	if apt {
		programs = append(programs, programsOf(debianPrograms, packages)...)
	}
	adds := hasAny(operands, "install add in reinstall") || p.Name() == "install_packages"
	removes := hasAny(operands, "remove purge del erase autoremove")
	for _, dir := range []string{"/usr/bin", "/usr/sbin", "/bin", "/sbin"} {
		if entry, err := p.Stat(dir); err == nil && removes {
			// A virtual package of apk, or a name that is not known, may stand for any.
			all := slices.ContainsFunc(operands, func(name string) bool { return !proc.Known(name) || strings.HasPrefix(name, ".") })
			p.Files().Update(entry.Path, func(meta *tree.Meta) {
				meta.ChangeUnseen(func(u *tree.Unseen) {
					u.Programs = slices.DeleteFunc(slices.Clone(u.Programs), func(name string) bool { return all || slices.Contains(programs, name) })
				})
			})
		} else if adds {
			provide(p, dir, programs)
		}
	}
}

// configureSystem is a distribution's tool that adds files of the sort that its packages hold.
func configureSystem(p *proc.Process) {
	unlistSystem(p, true)
	mayWriteArguments(p, nil)
}

// installPHPExtensions is pecl, and the helpers in PHP's own images.
func installPHPExtensions(p *proc.Process) {
	if _, err := p.Stat("/sbin/apk"); err == nil { // there they install a compiler first
		unlistSystem(p, true)
	}
	mayWrite(p, ownFiles(p), "/usr/local", "/usr/src", "/usr/lib/php", "/usr/share/php", "/tmp/pear")
}
