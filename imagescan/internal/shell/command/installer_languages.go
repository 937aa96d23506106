package command

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

var (
	nodeVariables    = lazy.Regexp(`(?i)^(npm_config_(cache|prefix)|yarn_(cache|global)_folder|pnpm_home|xdg_(cache|data)_home|\w+_(browsers_path|cache_(dir|folder)))$`)
	rubyVariables    = lazy.Regexp(`^(GEM_HOME|BUNDLE_(PATH|BIN|APP_CONFIG|USER_HOME))$`)
	phpVariables     = lazy.Regexp(`^COMPOSER_(HOME|CACHE_DIR|VENDOR_DIR)$`)
	goVariables      = lazy.Regexp(`^(GO(PATH|BIN|CACHE|MODCACHE)|XDG_CACHE_HOME)$`)
	projectVariables = lazy.Regexp(`^(MAVEN_CONFIG|GRADLE_USER_HOME|DOTNET_CLI_HOME|NUGET_PACKAGES)$`)

	// setsModes matches a script of package.json that may leave other modes than its umask gives.
	setsModes = lazy.Regexp(`\b(chmod|chown|chgrp|umask|setfacl|sh|bash|make|tar|unzip|cp|rsync)\b`)
)

// project is what package.json and composer.json say of the code that an install runs.
type project struct {
	Scripts    map[string]json.RawMessage
	Workspaces json.RawMessage
}

// readProject reports false for a file that may be there, and could not be read.
func readProject(p *proc.Process, file string) (found project, known bool) {
	text, err := p.ReadFile(file)
	return found, errors.Is(err, proc.ErrNotExist) || err == nil && json.Unmarshal([]byte(text), &found) == nil
}

func nodePackages(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "Cw prefix cwd dir workspace registry cache omit location filter")
	own := ownFiles(p)
	own.Like.OwnerSet = own.Like.OwnerSet && !p.IsRoot() // as root, npm before 9 gives files to the owner of the directory above
	mayWriteHome(p, own, ".npm .npmrc .cache .config .local .node-gyp .yarn .yarnrc .pnpm-store")
	mayWriteVariables(p, own, nodeVariables)
	mayWriteArguments(p, own)
	if options.Has("g", "global") || options.Value("location") == "global" || hasAny(operands, "global link") {
		mayWrite(p, own, "/usr/local", "/usr/bin", "/usr/lib/node_modules", path.Dir(p.Exe.Dir)+"/lib/node_modules", p.Exe.Dir)
		return
	}
	if len(operands) > 0 && hasAny(operands[:1], "cache config set") {
		return
	}
	p = p.Fork()
	if dir := options.Value("C", "prefix", "cwd", "dir"); dir != "" && p.Chdir(dir) != nil {
		mayWrite(p, nil, dir)
		return
	}
	manifest, known := readProject(p, "package.json")
	runsScripts := len(operands) > 0 && !hasAny(operands[:1], "install i ci add prune")
	for name, script := range manifest.Scripts {
		runsScripts = runsScripts || !options.Has("ignore-scripts") && (strings.HasSuffix(name, "install") || strings.HasSuffix(name, "prepare"))
		known = known && !setsModes.Match(script)
	}
	mayWrite(p, own, strings.Fields("node_modules package.json package-lock.json yarn.lock pnpm-lock.yaml .yarn .pnp.cjs .pnp.loader.mjs")...)
	switch {
	case !known && (runsScripts || manifest.Scripts == nil), manifest.Workspaces != nil, p.Exists("pnpm-workspace.yaml"), hasAny(operands, "exec x dlx"):
		mayWriteProject(p, nil)
	case runsScripts:
		mayWriteProject(p, own)
	}
}

func rubyGems(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "ijnv install-dir bindir jobs retry path without with version")
	if len(operands) > 0 && operands[0] == "exec" {
		installAnything(p)
		return
	}
	own := ownFiles(p)
	mayWriteHome(p, own, ".bundle .gem .cache .local")
	mayWriteVariables(p, own, rubyVariables)
	mayWriteArguments(p, own)
	mayWrite(p, own, "/usr/local", "/var/lib/gems", "/usr/bin", "/usr/lib/ruby", "/usr/lib64/gems", "/usr/share/gems")
	if prefix := path.Dir(p.Exe.Dir); prefix != "/usr" {
		mayWrite(p, own, prefix)
	}
	mayWrite(p, own, options.Values("i", "n", "install-dir", "bindir", "path")...)
	if p.Name() != "gem" || hasAny(operands, "build unpack") { // where Bundler installs is a setting of the project
		mayWriteProject(p, own)
	}
}

func composer(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "d working-dir")
	own := ownFiles(p)
	mayWriteHome(p, own, ".composer .cache .config .local")
	mayWriteVariables(p, own, phpVariables)
	mayWriteArguments(p, nil)
	mayWrite(p, nil, options.Value("d", "working-dir"))
	// Scripts may set any mode, as Symfony's do. Plugins install into directories of their own choice.
	if manifest, known := readProject(p, "composer.json"); !known || manifest.Scripts != nil && !options.Has("no-scripts") || hasAny(operands, "create-project run-script run exec") {
		own = nil
	}
	mayWriteProject(p, own)
}

func goTool(p *proc.Process) {
	if len(p.Args) < 2 || hasAny(p.Args[1:2], "run generate test tool") {
		installAnything(p)
		return
	}
	mayWriteHome(p, nil, "go .cache .config") // the module cache is read-only
	mayWriteVariables(p, nil, goVariables)
	if p.Args[1] != "build" || !writesProgram(p) {
		mayWriteProject(p, ownFiles(p))
		mayWriteArguments(p, ownFiles(p))
	}
}

func compiler(p *proc.Process) {
	if hasAny(p.Args, "-c -S -E") || !writesProgram(p) {
		mayWriteProject(p, ownFiles(p))
		mayWriteArguments(p, ownFiles(p))
	}
}

// writesProgram makes the executable that -o names, and reports whether it names one.
func writesProgram(p *proc.Process) bool {
	i := slices.IndexFunc(p.Args, func(arg string) bool { return arg == "-o" || strings.HasPrefix(arg, "-o=") })
	if i < 0 || p.Args[i] == "-o" && i+1 == len(p.Args) {
		return false
	}
	name, joined := strings.CutPrefix(p.Args[i], "-o=")
	if !joined {
		name = p.Args[i+1]
	}
	if !proc.Known(name) || strings.HasSuffix(name, "/") || p.IsDir(name) || p.MkdirAll(path.Dir(name), 0o777) != nil {
		return false
	}
	if _, err := p.Create(name, 0o777, true); err != nil {
		return false
	}
	entry, err := p.Stat(name)
	if err == nil {
		p.Amend(entry.Path, func(meta *tree.Meta) { // the linker replaces a file that is there
			*meta = tree.Meta{Type: meta.Type, Mode: 0o777 &^ p.Umask, UID: p.UID(), GID: meta.GID, Size: 1, Binary: true}
			if p.Guessing() {
				meta.Unsettled, meta.ModeSet = true, true
			}
		})
	}
	return err == nil
}

// buildProject is a build tool of the JVM or of .NET. Its plugins may set any mode.
func buildProject(p *proc.Process) {
	mayWriteHome(p, ownFiles(p), ".m2 .gradle .dotnet .nuget .local .cache .config .kotlin .aspnet")
	mayWriteVariables(p, ownFiles(p), projectVariables)
	mayWriteProject(p, nil)
	mayWriteArguments(p, nil)
	for _, arg := range p.Args[1:] {
		if strings.HasPrefix(arg, "../") {
			mayWrite(p, nil, arg)
		}
	}
}
