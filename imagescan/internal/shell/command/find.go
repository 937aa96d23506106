package command

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// visited is a file that find has come to.
type visited struct {
	name string
	proc.Entry
	guessed bool // it stands for the entries of a directory that are not known
}

type predicate func(visited) bool

// finder is one run of find. It reads its expression from args.
type finder struct {
	p                  *proc.Process
	args               []string
	minDepth, maxDepth int
	batches            []func()

	follow, depthFirst, acts, pruned, quit bool
	strays                                 bool // it looks for files to give away, and may not
}

func find(p *proc.Process) {
	f := &finder{p: p, args: p.Args[1:], maxDepth: 64}
	for len(f.args) > 0 && slices.Contains([]string{"-L", "-H", "-P"}, f.args[0]) {
		f.follow = f.next() != "-P"
	}
	var roots []string
	for len(f.args) > 0 && !strings.HasPrefix(f.args[0], "-") && f.args[0] != "!" && f.args[0] != "(" {
		roots = append(roots, f.next())
	}
	if roots == nil {
		roots = []string{"."}
	}
	f.strays = !p.Can("CHOWN") && slices.ContainsFunc(f.args, func(arg string) bool { return arg == "chown" || arg == "-user" || arg == "-uid" })
	matches := f.or()
	for _, root := range roots {
		f.walk(root, 0, func(file visited) bool { return matches(file) && !f.acts && f.print(file, "\n") })
	}
	for _, batch := range f.batches {
		batch()
	}
}

func (f *finder) walk(name string, depth int, visit predicate) {
	entry, err := f.p.Lstat(name)
	if target, statErr := f.p.Stat(name); f.follow && statErr == nil {
		entry = target
	}
	if errors.Is(err, proc.ErrUnknown) {
		f.unknown(name, visit)
	}
	if f.quit || !f.p.SpendOn(256) || !need(f.p, err, "cannot access") {
		return
	}
	if f.pruned = false; depth >= f.minDepth && !f.depthFirst {
		visit(visited{name: name, Entry: entry})
	}
	if entry.IsDir() && depth < f.maxDepth && !f.pruned && entry.Path != "/proc" {
		if depth == 0 && f.strays && f.p.OnClaim(entry.Path) && f.p.Either("", false) {
			_ = f.p.Touch(name + "/*") // what an earlier start has left, if it could
		}
		children, err := f.p.ReadDir(name)
		need(f.p, err, "cannot open")
		for _, child := range children {
			f.walk(strings.TrimSuffix(name, "/")+"/"+child, depth+1, visit)
		}
		if errors.Is(err, proc.ErrUnknown) {
			f.unknown(name, visit)
		}
	}
	if depth >= f.minDepth && f.depthFirst {
		visit(visited{name: name, Entry: entry})
	}
}

func (f *finder) unknown(dir string, visit predicate) {
	if !f.quit && !f.p.Building() && f.p.Either("", false) {
		visit(visited{name: strings.TrimSuffix(dir, "/") + "/" + proc.Unknown, guessed: true})
	}
}

func (f *finder) next() string {
	if len(f.args) == 0 {
		return ""
	}
	arg := f.args[0]
	f.args = f.args[1:]
	return arg
}

func (f *finder) accept(words ...string) bool {
	return len(f.args) > 0 && slices.Contains(words, f.args[0]) && f.next() != ""
}

func (f *finder) or() predicate {
	left := f.and()
	if !f.accept("-o", "-or") {
		return left
	}
	right := f.or()
	return func(file visited) bool { return left(file) || right(file) }
}

func (f *finder) and() predicate {
	var all []predicate
	for len(f.args) > 0 && !slices.Contains([]string{"-o", "-or", ")"}, f.args[0]) {
		if !f.accept("-a", "-and") {
			all = append(all, f.term())
		}
	}
	return func(file visited) bool {
		return !slices.ContainsFunc(all, func(holds predicate) bool { return !holds(file) })
	}
}

func always(visited) bool { return true }

func (f *finder) term() predicate {
	switch word := f.next(); word {
	case "!", "-not":
		inner := f.term()
		return func(file visited) bool { return file.guessed || !inner(file) }
	case "(":
		defer f.accept(")")
		return f.or()
	case "-maxdepth":
		f.maxDepth, _ = strconv.Atoi(f.next())
	case "-mindepth":
		f.minDepth, _ = strconv.Atoi(f.next())
	case "-follow":
		f.follow = true
	case "-depth":
		f.depthFirst = true
	case "-xdev", "-mount", "-true", "-noleaf":
	case "-prune":
		return func(visited) bool { f.pruned = true; return true }
	case "-quit":
		return func(visited) bool { f.quit = true; return true }
	case "-print", "-print0", "-printf", "-ls", "-delete", "-exec", "-execdir":
		f.acts = true
		return f.action(word)
	default:
		holds := f.condition(word)
		return func(file visited) bool { return file.guessed || holds(file) }
	}
	return always
}

func (f *finder) print(file visited, end string) bool {
	f.p.Print(file.name + end)
	return true
}

func (f *finder) action(word string) predicate {
	switch word {
	case "-print":
		return func(file visited) bool { return f.print(file, "\n") }
	case "-print0":
		return func(file visited) bool { return f.print(file, "\x00") }
	case "-delete":
		f.depthFirst = true
		return func(file visited) bool { return file.name == "." || need(f.p, f.p.Remove(file.name), "cannot delete") }
	case "-exec", "-execdir":
		return f.exec()
	case "-printf":
		format := Unescape(f.next())
		return func(file visited) bool {
			text := strings.NewReplacer("%p", file.name, "%f", path.Base(file.name), "%h", path.Dir(file.name)).Replace(format)
			f.p.Print(statField.Compiled().ReplaceAllLiteralString(text, proc.Unknown))
			return true
		}
	}
	return func(visited) bool { report(f.p); return true }
}

// exec is -exec. Only in its + form does a command's failure become find's.
func (f *finder) exec() predicate {
	var argv, names []string
	for len(f.args) > 0 && f.args[0] != ";" && (f.args[0] != "+" || len(argv) == 0 || argv[len(argv)-1] != "{}") {
		argv = append(argv, f.next())
	}
	if f.next() != "+" {
		return func(file visited) bool {
			status := f.p.Spawn(replaced(argv, "{}", file.name)...)
			f.p.Ignore(status)
			return !status.Failed()
		}
	}
	f.batches = append(f.batches, func() {
		if len(names) > 0 {
			f.p.Adopt(f.p.Spawn(slices.Concat(argv[:len(argv)-1], names)...))
		}
	})
	return func(file visited) bool { names = append(names, file.name); return true }
}

func replaced(argv []string, old, text string) []string {
	argv = slices.Clone(argv)
	for i, arg := range argv {
		argv[i] = strings.ReplaceAll(arg, old, text)
	}
	return argv
}

var fileTypes = map[model.FileType]string{model.Regular: "f", model.Directory: "d", model.Symlink: "l", model.Special: "spcb"}

func (f *finder) condition(word string) predicate {
	switch word {
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		return f.name(word)
	case "-type", "-xtype":
		letters := f.next()
		return func(file visited) bool { return strings.ContainsAny(letters, fileTypes[file.Type]) }
	case "-user", "-uid":
		uid, ok := f.p.Accounts().UID(f.next())
		return func(file visited) bool { return ok && file.UID == uid }
	case "-group", "-gid":
		gid, ok := f.p.Accounts().GID(f.next())
		return func(file visited) bool { return ok && file.GID == gid }
	case "-perm":
		return permission(f.next())
	case "-empty":
		return func(file visited) bool {
			return file.IsDir() && file.Len() == 0 || file.Type == model.Regular && file.Size == 0
		}
	case "-readable", "-writable", "-executable":
		want := model.Read >> strings.IndexByte("rwe", word[1])
		f.p.DependsOnUser()
		return func(file visited) bool { return f.p.Allowed(file.name)&want != 0 }
	case "-false", "-nouser", "-nogroup":
		return func(visited) bool { return false }
	}
	f.next() // a time, a size or the like
	return func(visited) bool { return f.p.At(model.Step{Line: 1}).Either("", false) }
}

func (f *finder) name(word string) predicate {
	mode := pattern.EntireString
	if word[1] == 'i' {
		mode |= pattern.NoGlobCase
	}
	expr, err := pattern.Regexp(f.next(), mode)
	re, compileErr := regexp.Compile(expr)
	return func(file visited) bool {
		if word == "-name" || word == "-iname" {
			file.name = path.Base(file.name)
		}
		return err == nil && compileErr == nil && re.MatchString(file.name)
	}
}

func permission(spec string) predicate {
	change, ok := ParseMode(strings.TrimLeft(spec, "-/+"), 0)
	return func(file visited) bool {
		if !ok {
			return false
		}
		switch want := change(0, false); spec[0] {
		case '-':
			return file.Mode&want == want
		case '/', '+':
			return file.Mode&want != 0
		default:
			return file.Mode == want
		}
	}
}
