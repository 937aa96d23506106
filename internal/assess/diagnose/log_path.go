package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

var (
	// codePlace is where in a program or a script an error arose, which is not what was denied.
	codePlace = lazy.Regexp(`^\S+: (?:line )?\d+: |[^\s"'=(]+\.\w+:(?:line )?\d+(?::\d+)?(?::in [` + "`" + `'][^']*')?| (?:in|at) \S+ (?:on )?line \d+|` +
		`File "[^"]+", line \d+|\(FILENAME=[^)]*\)|\{file,"[^"]*"\}|(?i:(?:^|\] )\S*/\S+: (cannot|can't|could ?n[o']t|failed|unable|error))`)
	// notAFile is what else looks like a path: an address, a date, a request.
	notAFile = lazy.Regexp(`\b(?:https?|wss?|s3|grpc|tcp|fastcgi|jdbc:\w+|postgres\w*|mysql|redis|amqps?|mongodb\S*)://[^\s"']+|\d+/\w+/\d+|` +
		`\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|Exception on|Server Error:) /[^\s"']*|\b(?:caller|source|logger|url|uri|route|endpoint|request\w*|refer+er)(?:=|: )(?:"[^"]*"|\S+)| while \w+ing .*client: .*`)
	aboutRequest = lazy.Regexp(`(?i)\b(?:method|status\w*)=`)
	requestPath  = lazy.Regexp(`\bpath=(?:"[^"]*"|\S+)`)

	// errorForms are the ways in which runtimes give the path of a failed call. The last group that matches has it.
	errorForms = []*lazy.Pattern{
		lazy.Regexp(`\[Errno \d+\] [^:]+: (?:b|\w+Path\()?['"]([^'"]+)['"]\)?(?: -> b?'([^']+)')?`),                  // Python
		lazy.Regexp(`\bE(?:ACCES|ROFS|PERM): [^,]+, \w+ '([^']+)'(?: -> '([^']+)')?`),                                // Node
		lazy.Regexp(`@ \w+ - (?:\([^,]+, )?([^\s()"]+)`),                                                             // Ruby
		lazy.Regexp(`(?:AccessDenied|FileSystem)Exception(?:: |\[)([^\s\]:;"]+)(?: -> ([^\s\]:;"]+))?(?:[\]:;"]|$)`), // Java
		lazy.Regexp(`Exception: ([^:()]+) \((?:Permission denied|Read-only)`),
		lazy.Regexp(`Access to the path ['"]([^'"]+)['"]|file system : '([^']+)'`),                                                                                    // .NET
		lazy.Regexp(`\w\(([^(),]+)(?:, ?([^(),]+))?\): (?i:failed to open stream|Permission denied$)`),                                                                // PHP
		lazy.Regexp(`symbolic link ['‘]([^'’]+)['’] -> `),                                                                                                             // ln names the link first
		lazy.Regexp(`\b(?:open|openat|mkdir|mkdirat|create|remove|unlinkat|l?stat|dir|chown|chmod) ([^\s:"'‘]+): (?:permission denied|operation not|read-only file)`), // Go
	}
	anyPath  = lazy.Regexp("(?:^|[\\s'\"`‘(\\[=:<{,])((?:\\.{0,2}/|[\\w.-]+/)[^\\s'\"`’()\\[\\]<>{},;:]*)")
	isWords  = lazy.Regexp(`^[A-Za-z]+/[A-Za-z]+$|^HTTP/|^/+$`) // read/write, I/O
	bareName = lazy.Regexp(`(?i)(?:denied|permitted|file system)[:,] (?:\w+ )?'([^']+)'|['"‘]([^'"’\s]+)['"’]\)?(?: failed)?:? \(?(?:\d+: )?(?:permission|operation|read-only)|\bfile ['"]([^'"\s]+)['"]|` +
		`\b(?:open|create|dir|file) ([\w.-]+) ?: (?:permission|operation|read-only)`)
	isNoun    = lazy.Regexp(`^(?:file|stream|dir|directory|log|socket|database)$`)
	errorCode = lazy.Regexp(`(?i)\bE(?:ACCES|ROFS)\b`)
	pathField = lazy.Regexp(`\bpath:? '?(/[^\s',]+)|<<"(/[^"]+)">>`)
)

// path returns the path that an entry is about. Node, npm and Erlang give it on a line of its own.
func (e entry) path() string {
	if path := pathIn(e.text); path != "" {
		return path
	}
	if match := bareName.FindStringSubmatch(withoutOtherPaths(e.text)); match != nil && !isNoun.MatchString(cmp.Or(match[1:]...)) {
		return cmp.Or(match[1:]...)
	}
	if errorCode.MatchString(e.text) {
		for _, line := range slices.Concat(e.after, e.before) {
			if match := pathField.FindStringSubmatch(line.text); match != nil {
				return cmp.Or(match[1:]...)
			}
		}
	}
	return ""
}

func withoutOtherPaths(line string) string {
	if aboutRequest.MatchString(line) {
		line = requestPath.ReplaceAllString(line, " ")
	}
	return notAFile.ReplaceAllString(codePlace.ReplaceAllString(line, " $1"), " ")
}

// pathIn returns the path that a line's error is about. In no known form, that is the last one before
// the error, since errors are wrapped from the left and a copy names its destination last, or else the first after it.
func pathIn(line string) string {
	line = withoutOtherPaths(line)
	for _, form := range errorForms {
		if match := form.FindStringSubmatch(line); match != nil {
			slices.Reverse(match)
			return cmp.Or(match...)
		}
	}
	errorAt := len(line)
	if at := anyErrno.FindStringIndex(line); at != nil {
		errorAt = at[0]
	}
	var before, after, relative string
	for _, at := range anyPath.FindAllStringSubmatchIndex(line, -1) {
		path, quoted := strings.TrimRight(line[at[2]:at[3]], "."), strings.ContainsAny(line[at[0]:at[2]], "'\"`‘")
		switch {
		case isWords.MatchString(path) && (!quoted || path[0] == '/'):
		case !strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "."):
			relative = path
		case at[2] < errorAt:
			before = path
		default:
			after = cmp.Or(after, path)
		}
	}
	return cmp.Or(before, after, relative)
}
