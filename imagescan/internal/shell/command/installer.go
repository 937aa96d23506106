package command

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// installers stand in a build for the programs whose names match.
var installers = []struct {
	names *lazy.Pattern
	run   proc.Program
}{
	{named(`apt|apt-get|aptitude|dpkg|dpkg-reconfigure|apk|yum|dnf|dnf5|microdnf|tdnf|rpm|zypper|install_packages`), installPackages},
	{named(`a2(en|dis)(mod|site|conf)|php(en|dis)mod|update-(ca-certificates|ca-trust|alternatives|locale)|ldconfig|locale-gen|localedef|` +
		`fc-cache|apt-key|add-apt-repository|debconf-set-selections|dpkg-divert`), configureSystem},
	{named(`docker-php-(ext-\w+|source)|pecl`), installPHPExtensions},
	{named(`pip[\d.]*`), func(p *proc.Process) { pip(p, p.Args[1:]) }},
	{named(`python[\d.]*`), python},
	{named(`npm|yarn|yarnpkg|pnpm`), nodePackages},
	{named(`gem|bundle|bundler`), rubyGems},
	{named(`composer(\.phar)?`), composer},
	{named(`go`), goTool},
	{named(`gcc|cc|g\+\+|clang|rustc`), compiler},
	{named(`mvn|mvnw|gradle|gradlew|dotnet|javac|jar`), buildProject},
	{named(`pipx|pipenv|poetry|uv|npx|corepack|cargo|git`), installLibraries},
	{named(`gpg|gpgconf|apt-mark|apt-cache|jq|strip`), func(*proc.Process) {}},
	{named(`perl`), func(p *proc.Process) {
		if !editsInPlace(p) {
			installAnything(p)
		}
	}},
}

func named(names string) *lazy.Pattern { return lazy.Regexp(`^(` + names + `)$`) }

// Installer returns what stands in a build for a program that is not a standard
// command. It returns nil for a script that is better read than guessed at.
func Installer(exe proc.Executable) proc.Program {
	var install proc.Program
	for _, installer := range installers {
		if installer.names.MatchString(exe.Name) {
			install = installer.run
		}
	}
	switch {
	case install != nil:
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

// installAnything is a program of which nothing is known.
func installAnything(p *proc.Process) {
	mayWrite(p, nil, systemDirs...)
	unlistBelow(p, "/srv", nil)
	installLibraries(p)
	if p.IsRoot() {
		p.Unlist(p.Dir())
	}
}

// installLibraries is a language's tool that may install anywhere that such tools do.
func installLibraries(p *proc.Process) {
	for _, dir := range slices.Concat([]string{"/usr", "/opt", "/go", "/var/lib/gems", p.Getenv("VIRTUAL_ENV")}, searchPath(p)) {
		unlistBelow(p, dir, nil)
	}
	if home := p.Getenv("HOME"); home != "/" {
		unlistBelow(p, home, nil)
	}
	mayWriteProject(p, nil)
	mayWriteArguments(p, nil)
}

func searchPath(p *proc.Process) []string { return strings.Split(p.Getenv("PATH"), ":") }

// ownFiles describes what a process makes under its umask.
func ownFiles(p *proc.Process) *tree.Unseen {
	unseen := tree.Anything()
	like := &unseen.Like
	like.Mode, like.KnownBits = 0o777&^p.Umask, 0o700|p.Umask
	like.UID, like.OwnerSet = p.UID(), !p.Guessing()
	return &unseen
}

// mayWrite says that each of the paths may exist from now on, with more entries below it.
func mayWrite(p *proc.Process, unseen *tree.Unseen, names ...string) {
	for _, name := range names {
		found, err := p.Files().Resolve(p.Abs(name), tree.Lookup{})
		switch {
		case name == "" || !path.IsAbs(p.Abs(name)) || found.Path == "/":
		case err == nil:
			unlistBelow(p, found.Path, unseen)
		case errors.Is(err, tree.ErrNotExist), errors.Is(err, tree.ErrUnknown):
			only := unseen.Value()
			if only.Names = []string{found.FirstMissing()}; !proc.Known(only.Names[0]) {
				only.Names = nil
			}
			unlist(p, found.DirPath, found.Dir, &only)
		}
	}
}

// mayWriteHome is mayWrite for names in the home directory.
func mayWriteHome(p *proc.Process, unseen *tree.Unseen, names string) {
	for name := range strings.FieldsSeq(names) {
		mayWrite(p, unseen, p.Getenv("HOME")+"/"+name)
	}
}

// mayWriteVariables is mayWrite for the paths in the variables whose names match.
func mayWriteVariables(p *proc.Process, unseen *tree.Unseen, names *lazy.Pattern) {
	var paths []string
	for _, value := range p.Variables("paths named "+names.String(), func(name, value string) bool { return names.MatchString(name) && path.IsAbs(value) }) {
		paths = append(paths, strings.Split(value, ":")...)
	}
	slices.Sort(paths)
	mayWrite(p, unseen, paths...)
}

// mayWriteArguments is mayWrite for each absolute path that the program is given.
func mayWriteArguments(p *proc.Process, unseen *tree.Unseen) {
	for _, arg := range p.Args[1:] {
		if name := arg[strings.IndexByte(arg, '=')+1:]; path.IsAbs(name) {
			mayWrite(p, unseen, name)
		}
	}
}

// mayWriteProject is mayWrite for the working directory. Of / it spares what is there already.
func mayWriteProject(p *proc.Process, unseen *tree.Unseen) {
	if p.Dir() == "/" {
		mayWrite(p, unseen, "/target", "/build", "/dist", "/node_modules", "/vendor", "/obj", "/out")
		return
	}
	unlistBelow(p, p.Dir(), unseen)
}

// unlistBelow says that any directory at or below dir that the process can write to may have new entries.
func unlistBelow(p *proc.Process, dir string, unseen *tree.Unseen) {
	if entry, err := p.Stat(dir); err == nil {
		_ = p.Files().Walk(entry.Path, func(at string, node *tree.Node) error { // never fails
			unlist(p, at, node, unseen)
			return nil
		})
	}
}

func unlist(p *proc.Process, at string, node *tree.Node, unseen *tree.Unseen) {
	if !node.IsDir() || p.Mounted(at) || !p.IsRoot() && !p.Guessing() && !node.Unsettled && p.Allowed(at)&model.Write == 0 {
		return
	}
	if unseen != nil && node.Known() == 0 { // it may have a default ACL, which takes the umask's place
		unseen = &tree.Unseen{Names: unseen.Names, Like: tree.Anything().Like}
	}
	p.UnlistAs(at, unseen)
}

// provide says that programs are in a directory from now on.
func provide(p *proc.Process, dir string, programs []string) {
	entry, err := p.Stat(dir)
	if err != nil || len(programs) == 0 || p.Umask&0o005 != 0 {
		return
	}
	p.Files().Update(entry.Path, func(meta *tree.Meta) {
		meta.ChangeUnseen(func(u *tree.Unseen) { u.Programs = slices.Concat(u.Programs, programs) })
	})
}

// programsOf looks packages up in a table from patterns of their names to the programs that they hold.
func programsOf(table map[string]string, packages []string) (programs []string) {
	for _, name := range packages {
		for patterns, held := range table {
			if slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok }) {
				programs = append(programs, strings.Fields(strings.ReplaceAll(held, "=", name))...)
			}
		}
	}
	slices.Sort(programs)
	return slices.Compact(programs)
}
