package evidence

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// act makes a call that touches files, ports or accounts.
func (s scope) act(c callee, args arguments) {

	if args.callback && c.last() != "listen" && s.doubt == "" {
		s.doubt = "its error goes to a callback, which may let it pass"
	}
	if s.useDatabase(c, args) || s.spawn(c, args) || s.usePrivilege(c, args) {
		return
	}
	switch name := strings.TrimSuffix(c.last(), "Sync"); name {
	case "chdir":
		if s.doubt == "" && args.has(0, "") {
			s.need(s.p.Chdir(args.get(0, "")), c.line)
		}
	case "exit":
		if code := args.get(0, ""); code != "" && code != "0" {
			if proc.Known(code) { // main may have returned it
				s.because = cmp.Or(s.because, s.refused)
			}
			s.quit(c.line)
		}
	case "rubyTemporary":
		s.need(RubyTemporaryFiles(s.p), c.line)
	case "mkdtemp", "mkstemp", "NamedTemporaryFile", "TemporaryDirectory", "TemporaryFile":
		if args.has(-1, "dir") {
			s.useFile(c, name, args)
		} else if s.python && s.p.Allowed("/var/tmp")&model.Write == 0 && s.p.Allowed(".")&model.Write == 0 {
			s.need(s.p.CreateIn(s.p.TempDir()), c.line)
		}
	default:
		if port, err := strconv.Atoi(lastItem(s.port(c, args))); err == nil {
			s.need(s.p.Bind(port), c.line)
		} else {
			s.useFile(c, name, args)
		}
	}
}

// port is the port that a call listens on, if it is such a call.
func (s scope) port(c callee, args arguments) string {
	switch name := c.last(); {
	case name == "listen" && (!s.python || strings.HasPrefix(c.name, "app")), name == "start_http_server":
		return args.get(0, "port")
	case s.python && (name == "bind" || name == "create_server" || name == "server_class" || strings.HasSuffix(name, "Server")):
		return args.get(0, "port")
	case name == "make_server", name == "run_simple":
		return args.get(1, "port")
	case slices.Contains([]string{"run", "serve", "run_app", "start_server", "run_server", "WebSocketServer"}, name):
		return args.get(-1, "port")
	}
	return ""
}

// handlerFile finds the first file that a logging.ini opens.
var handlerFile = lazy.Regexp(`(?m)^class\s*[=:].*FileHandler\s*\n(?:\w.*\n)*?args\s*[=:]\s*\(\s*['"]([^'"%]+)`)

// useFile makes a call that reads or changes a file, if it is one.
func (s scope) useFile(c callee, name string, args arguments) {
	p := s.p
	if s.doubt != "" {
		p = p.Inferring()
	}
	file, change := s.change(p, c, name, args)
	if change == nil {
		if file = s.reads(c, name, args); proc.KnownPrefix(file) != "" && !isList(file) {
			entry, err := p.Open(file)
			s.seen.opened = append(s.seen.opened, entry.Path)
			s.need(err, c.line)
		}
		return
	}
	switch {
	case proc.KnownPrefix(file) != "" && !isList(file):
		s.need(change(file), c.line)
	case file != "" && !s.tolerated:
		if s.seen.writesSomewhere = true; s.doubt != doubtFunction {
			s.seen.unplaced = cmp.Or(s.seen.unplaced, s.step(c.line))
		}
	}
}

// reads is the file that a call reads, or "".
func (s scope) reads(c callee, name string, args arguments) string {
	if name == "read_text" || name == "read_bytes" || name == "readFile" || name == "open" && c.opensFile() {
		return c.subject(args)
	}
	return ""
}

// opensFile tells an open of a file from that of a connection or a browser.
func (c callee) opensFile() bool {
	return slices.Contains([]string{"open", "io.open", "gzip.open", "codecs.open", "fs.open"}, c.name) || c.last() == "openSync" || c.receiver != unknown
}

var writeFlag = lazy.Regexp(`\bO_(CREAT|WRONLY|RDWR)\b`)

// opens is change for the calls named open.
func (s scope) opens(p *proc.Process, c callee, args arguments) (string, func(string) error) {
	mode := args.get(1, "mode")
	if c.receiver != unknown && c.subject(args) == c.receiver {
		mode = args.get(0, "mode")
	}
	switch {
	case c.name == "shelve.open" && args.get(1, "flag") != "r", c.name == "dbm.open" && strings.ContainsAny(args.get(1, "flag"), "cnw"):
		return args.get(0, "filename"), func(file string) error { return touch(p, file) }
	case c.name == "tarfile.open" && strings.ContainsAny(mode[:min(1, len(mode))], "wax"):
		return args.get(0, "name"), s.write
	case c.name == "os.open" && writeFlag.MatchString(s.step(c.line).Text), c.opensFile() && strings.ContainsAny(mode, "wax+"):
		return c.subject(args), s.write
	}
	return "", nil
}

// change is the path that a call changes, and what it does to it.
func (s scope) change(p *proc.Process, c callee, name string, args arguments) (string, func(string) error) {
	makeDirectory := func(dir string) error { return p.MkdirAll(dir, 0o777) }
	switch name {
	case "makedirs", "mkdir", "ensureDir", "mkdirp":
		return c.subject(args), makeDirectory
	case "write_text", "write_bytes", "touch", "writeFile", "appendFile", "createWriteStream", "outputFile", "writeJson":
		return c.subject(args), s.write
	case "open":
		return s.opens(p, c, args)
	case "FileHandler", "RotatingFileHandler", "TimedRotatingFileHandler", "WatchedFileHandler":
		return args.get(0, "filename"), s.write
	case "basicConfig", "File":
		return args.get(-1, "filename"), s.write
	case "dump", "to_csv", "to_parquet", "savefig": // each takes an open file too
		if path.IsAbs(args.get(0, "")) && len(args.positional) == 1 {
			return args.get(0, ""), s.write
		}
	case "write": // of an XML tree
		if path.Ext(args.get(0, "")) == ".xml" && p.Exists(args.get(0, "")) {
			return args.get(0, ""), s.write
		}
	case "ZipFile":
		if strings.ContainsAny(args.get(1, "mode"), "wax") {
			return args.get(0, "file"), s.write
		}
	case "mkfifo":
		return args.get(0, "path"), func(file string) error { return fill(p, path.Dir(file)) }
	case "bind", "listen", "UnixStreamServer", "start_unix_server":
		if file := args.get(0, "path"); path.IsAbs(file) && !isList(file) {
			return file, func(file string) error { return fill(p, path.Dir(file)) }
		}
	case "input", "FileInput":
		if args.get(-1, "inplace") == yes {
			return args.get(0, "files"), func(file string) error { return s.replace(p, file) }
		}
	case "multer":
		return args.get(-1, "dest"), makeDirectory
	case "mkdtemp", "mkstemp", "NamedTemporaryFile", "TemporaryDirectory", "TemporaryFile":
		return args.get(-1, "dir"), p.CreateIn
	case "urlretrieve":
		return args.get(1, "filename"), s.write
	case "unpack_archive":
		return args.get(1, "extract_dir"), func(dir string) error { return fill(p, dir) }
	case "extractall":
		return args.get(0, "path"), func(dir string) error { return fill(p, dir) }
	case "fileConfig":
		text, _ := p.ReadFile(args.get(0, "fname"))
		if found := handlerFile.FindStringSubmatch(text); found != nil {
			return found[1], s.write
		}
	case "dictConfig":
		if file := s.name("filename"); proc.Known(file) {
			return file, s.write
		}
	}
	return s.rearranges(p, c, name, args)
}

// rearranges is change for the calls that copy, move or remove a file, or set its owner or mode.
func (s scope) rearranges(p *proc.Process, c callee, name string, args arguments) (string, func(string) error) {
	from, to := args.get(0, "src"), args.get(1, "dst")
	standard := strings.HasPrefix(c.name, "os.") || strings.HasPrefix(c.name, "shutil.") || strings.HasPrefix(c.name, "fs.")
	switch {
	case name == "copy" && (standard || c.name == name), name == "copy2", name == "copyfile", name == "copyFile":
		if p.IsDir(to) {
			to = path.Join(to, path.Base(from))
		}
		return to, s.write
	case name == "copytree" && p.IsDir(to) && !s.tolerated: // it ends by setting the directory's mode and times
		return to, func(dir string) error { return cmp.Or(fill(p, dir), p.AsOwner(dir)) }
	case name == "copytree", name == "cp":
		return to, func(dir string) error { return fill(p, dir) }
	case name == "symlink", name == "rename" && (standard || c.name != name), standard && (name == "replace" || name == "move"):
		return to, func(file string) error { return s.replace(p, file) }
	case name == "symlink_to":
		return c.receiver, func(file string) error { return s.replace(p, file) }
	case name == "unlink", standard && (name == "remove" || name == "rm" || name == "rmtree" && !args.has(-1, "ignore_errors")):
		if file := c.subject(args); proc.Known(file) && p.Exists(file) {
			return file, func(file string) error { return p.CreateIn(path.Dir(file)) }
		}
	case name == "utime" && !args.has(1, "times"):
		return c.subject(args), s.write
	case name == "chmod", name == "utime":
		return c.subject(args), func(file string) error { return p.AsOwner(file) }
	case name == "chown", name == "lchown":
		if user := args.get(1, "user"); proc.Known(user) && user != "" && user != p.Accounts().UserName(p.UID()) && user != strconv.Itoa(int(p.UID())) {
			return c.subject(args), func(file string) error { return p.Chown(file, proc.UnknownID, proc.Keep) }
		}
	}
	return "", nil
}

// replace puts another file at a path, which takes its directory.
func (s scope) replace(p *proc.Process, file string) error {
	if s.doubt == "" && p.Exists(file) && !p.IsDir(file) {
		return p.Rewrite(file, proc.Maybe)
	}
	return fill(p, path.Dir(file))
}

// write changes the tree only for a statement that is sure to run. A directory
// that is missing may be made by code that was not followed.
func (s scope) write(file string) error {
	if s.doubt != "" || !s.p.IsDir(file[:strings.LastIndexByte(file, '/')+1]+".") {
		return touch(s.p, file)
	}
	return s.p.AppendFile(file, proc.Maybe)
}
