package evidence

import (
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/internal/lazy"
)

// dialect is a language that is read a line at a time, by spelling its common
// calls as Python does. A line that is indented may be in any sort of block.
type dialect struct {
	spellings []spelling
	// checked matches a line whose failure stops the program.
	checked *lazy.Pattern
	// inert matches the comments that span lines, and what follows the end of the code.
	inert *lazy.Pattern
}

type spelling struct {
	from *lazy.Pattern
	to   string
}

func spell(pairs ...string) []spelling {
	var all []spelling
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, spelling{lazy.Regexp(pairs[i]), pairs[i+1]})
	}
	return all
}

// execArguments is how Python hands over to the command in its arguments.
const execArguments = `os.execvp('', sys.argv[1:])`

var (
	documentation = lazy.Regexp(`(?ms)^=[a-z].*?^=(end|cut)\b|^__(END|DATA)__$.*`)

	ruby = &dialect{checked: lazy.Regexp(``), inert: documentation, spellings: spell(
		`\s+(do|\{)\s*\|.*|;$`, ``, `\b(Tempfile\.(new|create|open)|Dir\.mktmpdir)\b.*`, `rubyTemporary()`,
		`^(Kernel\.)?exec\b\s*\(?\*ARGV\)?$`, execArguments, `^(?:Kernel\.)?exec\b\s*\(?(.*?)\)?$`, `os.execvp('', [$1])`, `\bARGV\b`, `sys.argv[1:]`,
		`^([A-Z][\w:]*\.\w+)\s+([^=\s].*)`, `$1($2)`,
		`^set\s+:port,(.*)`, `serve(port=$1)`,
		`"([^"#]*)#\{`, `f"$1{`, `#\{`, `{`,
		`\bProcess(::UID)?\.e?u?id\b`, `os.getuid()`, `\.zero\?`, ` == 0`, `\bFile\.writable\?\(([^()]*)\)`, `os.access($1, os.W_OK)`,
		`\bFile\.owned\?\(([^()]*)\)`, `(os.stat($1).uid == os.getuid())`, `\bProcess::Sys\.|\bFile\.(stat)\b`, `os.$1`,
		`\b(?:File|FileUtils)\.chmod(?:_R)?\([^,]*,`, `os.chmod(`, `\bFileUtils\.chown(?:_R)?\(([^,]*),[^,]*,(.*)\)`, `os.chown($2, $1)`,
		`\bENV\.fetch\(`, `os.getenv(`, `\bENV\[`, `os.environ[`, `\.to_[is]\b|\.freeze\b`, ``,
		`\b__dir__\b`, `__dirname`, `\bDir\.(home|tmpdir)\b`, `os.$1()`, `\|\|`, ` or `,
		`\bFile\.(join|dirname)\b`, `os.path.$1`, `\bFile\.open\b`, `open`, `\b(File|IO)\.write\b|\bFileUtils\.touch\b`, `writeFile`,
		`\bFileUtils\.(mkdir_p|makedirs|mkdir)\b|\bDir\.mkdir\b`, `makedirs`, `\bLogger\.new\b`, `FileHandler`,
		`\bFileUtils\.cp\b`, `copy`, `\bFileUtils\.cp_r\b`, `copytree`, `\bFileUtils\.ln_sf?\b`, `symlink`,
		`\bSQLite3::Database\.(new|open)\b`, `sqlite3.connect`,
		`\bTCPServer\.(new|open)\((.*)\)`, `TCPServer(($2))`, `\b[\w:]+Server\.new\b`, `serve`, `:Port\s*=>|\bPort:`, `port=`, `(\w):\s`, `$1=`,
	)}
	perl = &dialect{checked: lazy.Regexp(`\b(die|croak|make_path|exec)\b`), inert: documentation, spellings: spell(
		`\s*(\bor|\|\|)\s*(die|croak)\b.*|;\s*$`, ``, `\b(my|our)\s+`, ``,
		`^exec\b\s*\(?@ARGV\)?$`, execArguments, `^exec\b\s*\(?(.*?)\)?$`, `os.execvp('', [$1])`, `\$ARGV\[`, `sys.argv[1:][`,
		`\$[<>]|\$E?UID\b`, `os.getuid()`, `(^|\s)-w\s+(\S+)`, ` os.access($2, os.W_OK)`,
		`\$ENV\{['"]?(\w+)['"]?\}`, `os.getenv('$1')`, `\s//\s|\|\|`, ` or `,
		`^open\b\s*\(?\s*\$?\w+\s*,\s*['"]>>?['"]\s*,\s*(.*?)\)?$`, `writeFile($1)`, `^(mkdir|make_path)\b\s*\(?(.*?)\)?$`, `makedirs($2)`,
		`.*\bLocalPort\s*=>\s*([$\w]+).*`, `serve(port=$1)`,
		`"([^"$]*)\$\{?(\w+)\}?([^"$]*)"`, `f"$1{$2}$3"`, `\s\.\s`, ` + `, `\$(\w)`, `$1`,
	)}
	php = &dialect{checked: lazy.Regexp(`\b(die|exit|new)\b`), inert: lazy.Regexp(`(?ms)^\s*/\*.*?\*/`), spellings: spell(
		`^(//|\*|/\*).*|\s*(\bor|\|\|)\s*(die|exit)\b.*|;\s*$`, ``, `\?:|\?\?`, ` or `, `\b__DIR__\b`, `__dirname`,
		`\bfile_put_contents\b`, `writeFile`, `\bfopen\b`, `open`, `\bsys_get_temp_dir\b`, `gettempdir`,
		`\$argv\b`, `sys.argv`, `\bposix_get(e?)uid\b`, `get${1}uid`, `\bis_writ(?:e?)able\(([^()]*)\)`, `os.access($1, os.W_OK)`, `([=!]=)=`, `$1`,
		`\bnew SQLite3\b`, `sqlite3.connect`, `\bnew PDO\((['"])sqlite:`, `sqlite3.connect($1`,
		`"([^"${]*)\{?\$(\w+)\}?([^"$]*)"`, `f"$1{$2}$3"`, `\s\.\s`, ` + `, `\$(\w)`, `$1`,
	)}
)

var (
	conditional  = lazy.Regexp(`^\s|\b(if|unless|while|until|for|foreach|def|sub|function)\b`)
	statementEnd = lazy.Regexp(`; *`)
	// handler is any sign that a file catches errors.
	handler = lazy.Regexp(`\b(rescue|eval\s*\{|catch)`)
	// modifier is the usual guard round making a directory, which changes nothing.
	modifier = lazy.Regexp(`\s+unless\s+(-[de]\s|(Dir|File)\.(exist|directory)\?).*`)
)

func (d *dialect) judge(p *proc.Process, file string) {
	app := newApplication(p, file, true)
	app.dialect = d
	app.judge(file)
}

func (d *dialect) inline(p *proc.Process, source string) {
	app := newApplication(p, "-", true)
	app.dialect = d
	app.inline(statementEnd.ReplaceAllString(strings.TrimSpace(source), ";\n"))
}

func (d *dialect) run(s scope) {
	code := d.inert.ReplaceAllStringFunc(strings.Join(s.lines, "\n"), onlyNewlines)
	catches := handler.MatchString(code)
	for i, line := range strings.Split(code, "\n") {
		if !s.p.SpendOn(len(line) * len(d.spellings) / 8) {
			return
		}
		line = modifier.ReplaceAllString(line, "")
		here := s
		switch {
		case conditional.MatchString(line), catches && handler.MatchString(line):
			here.doubt, here.tolerated = doubtBranch, catches
		case !d.checked.MatchString(line) && strings.Contains(line, "("):
			here.doubt = "the script may go on without it"
		}
		if parts := guardedExit.FindStringSubmatch(line); parts != nil && !catches {
			s.exitIf(d.tokens(parts[2]+parts[3], i+1), parts[1] != "unless", i+1)
		} else if tokens := d.tokens(line, i+1); len(tokens) > 0 {
			here.assign(tokens)
		}
	}
}

// guardedExit matches a line at the top level that stops the program on a condition.
var guardedExit = lazy.Regexp(`^(?:die|croak|abort|raise|exit[ (]+[1-9])(?:"[^"]*"|'[^']*'|[^"'])*?\s(if|unless)\s(.*)|^if\s*(\(.*\))\s*\{?\s*(?:die\b|exit[ (]+[1-9])`)

// tokens reads a line, or a part of one, as Python.
func (d *dialect) tokens(line string, number int) []token {
	line = strings.TrimSpace(line)
	for _, spelling := range d.spellings {
		line = spelling.from.ReplaceAllString(line, spelling.to)
	}
	return (&lexer{rest: proc.Clip(line), python: true, line: number}).tokens(0)
}

// onlyNewlines blanks a comment, and keeps the numbers of the lines after it.
func onlyNewlines(comment string) string { return strings.Repeat("\n", strings.Count(comment, "\n")) }
