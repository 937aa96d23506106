package command

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// Where installers put things.
var (
	systemDirs   = strings.Fields("/bin /sbin /lib /lib64 /usr /etc /opt /run /var")
	languageDirs = strings.Fields("/usr /opt /go /var/lib/gems")

	systemInstaller   = regexp.MustCompile(`^(apt|apt-get|aptitude|dpkg|dpkg-reconfigure|apk|yum|dnf|microdnf|tdnf|rpm|zypper|install_packages)$`)
	languageInstaller = regexp.MustCompile(`^(pip[\d.]*|pipx|pipenv|poetry|uv|npm|npx|yarn|pnpm|corepack|gem|bundle|composer|go|cargo|mvn|gradle|dotnet|gcc|cc|g\+\+|javac|git)$`)
	inert             = regexp.MustCompile(`^(gpg|gpgconf|apt-mark|apt-cache|jq|strip)$`)
)

// Installer returns what stands in a build for a program that is not a standard
// command. It returns nil for a script that is better read than guessed at.
func Installer(exe proc.Executable) proc.Program {
	var install proc.Program
	switch {
	case systemInstaller.MatchString(exe.Name):
		install = installPackages
	case languageInstaller.MatchString(exe.Name):
		install = installLibraries
	case exe.Name == "perl":
		install = func(p *proc.Process) {
			if !editsInPlace(p) {
				installAnything(p)
			}
		}
	case inert.MatchString(exe.Name):
		install = func(*proc.Process) {}
	case exe.IsShellScript() && !packaged(exe):
		return nil
	default:
		install = installAnything
	}
	return func(p *proc.Process) {
		if len(p.Args) != 2 || !slices.Contains([]string{"--version", "-version", "version", "-v", "-V", "--help"}, p.Args[1]) {
			install(p)
		}
		p.Print(proc.Maybe)
		p.MarkUnknownStatus()
	}
}

func installPackages(p *proc.Process) {
	if !changesPackages(p) && p.Name() != "install_packages" {
		return
	}
	dirs := systemDirs
	if strings.HasPrefix(p.Name(), "apt") && slices.Contains(p.Args, "update") {
		dirs = []string{"/var/lib/apt", "/var/cache/apt"}
	}
	for _, dir := range dirs {
		unlistBelow(p, dir)
	}
}

func installLibraries(p *proc.Process) {
	if slices.Contains(p.Args, "install") && slices.Contains(p.Args, "--user") {
		_ = p.MkdirAll(p.Getenv("HOME")+"/.local/lib/python3/site-packages", 0o755) // then the build fails
	}
	for _, dir := range slices.Concat(languageDirs, strings.Split(p.Getenv("PATH"), ":"), []string{p.Getenv("VIRTUAL_ENV")}) {
		unlistBelow(p, dir)
	}
	for _, dir := range []string{p.Getenv("HOME"), p.Dir()} {
		if dir != "/" {
			unlistBelow(p, dir)
		}
	}
	for _, arg := range p.Args[1:] {
		if name := arg[strings.IndexByte(arg, '=')+1:]; path.IsAbs(name) && name != "/" {
			mayCreate(p, name)
		}
	}
}

// mayCreate says that a path which a program is given may exist from now on, with anything below it.
func mayCreate(p *proc.Process, name string) {
	if found, err := p.Files().Resolve(name, tree.Lookup{}); err != nil {
		p.Unlist(found.DirPath)
	} else {
		unlistBelow(p, found.Path)
	}
}

// installAnything is a program of which nothing is known.
func installAnything(p *proc.Process) {
	for _, dir := range systemDirs {
		unlistBelow(p, dir)
	}
	unlistBelow(p, "/srv")
	installLibraries(p)
	if p.IsRoot() {
		p.Unlist(p.Dir())
	}
}
