package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

var (
	// elsewhere is a refusal by a server, which no UID cures.
	elsewhere = regexp.MustCompile(`(?i)permission denied (?:\((?:publickey|password)|for (?:table|schema|database|relation|sequence|user)|to create (?:database|role|extension))|` +
		`code = PermissionDenied|\bcode: 403\b|\b403 forbidden|\bdial tcp|permission denied, please try again`)
	unwritable  = regexp.MustCompile(`(?i)(?:\bnot|n't) writ(?:e)?able|\bunwrit(?:e)?able|(?:cannot|can't|unable to|could not|failed to) create (?:the )?(?:\w+ )?director(?:y|ies)\b[^:]*(?::? \S*/\S*)?$`)
	makesDir    = regexp.MustCompile(`(?i)mkdir|makedirs|createDirector|mkdtemp|(?:creat\w+|make) (?:[\w-]+ ){0,3}(?:dir|directory|directories|folder)\b`)
	writes      = regexp.MustCompile(`(?i)creat|writ|\btouch\b|append|\block|renam|remov|unlink|\bmove\b|symlink|symbolic link|\bsav(?:e|ing)\b|temporary|\bbind\b|\blisten\b|\blog\b|_log\b|\bpid|install|OutputStream|file_put_contents|\btee: |, ['"][wax]b?\+?['"]`)
	reads       = regexp.MustCompile(`(?i)\bread|\bload|scandir|opendir|\bl?stat\b|config(?:uration)? file|(?:\bcat|\bsource|\s\.): |\brequire|\binclude|InputStream|file_get_contents|, ['"]rb?['"]`)
	writtenName = regexp.MustCompile(`\.(?:log|pid|lock|sock|tmp|db|sqlite3?)$|^/(?:var|run|tmp|data)/|/(?:logs?|cache|tmp|data)/`)
	readName    = regexp.MustCompile(`\.(?:conf|cfg|ya?ml|toml|ini|env|pem|key|crt|properties)$|^/etc/`)
	homeName    = regexp.MustCompile(`^/+\.[\w-]`)
)

func fileDenial(e entry) (Denial, bool) {
	path := e.path()
	wording := strings.ReplaceAll(e.text+e.call(), cmp.Or(path, "\x00"), "")
	found := Denial{Fault: model.Fault{Kind: model.FaultWrite, Path: path, Directory: makesDir.MatchString(wording)}}
	what := cmp.Or(path, "a file that the log does not name")
	switch {
	case elsewhere.MatchString(e.text):
		return Denial{}, false
	case readOnly.MatchString(e.text):
		found.Kind, found.Action = model.FaultReadOnly, "write "+what
		if strings.Contains(e.text, "No usable temporary directory") {
			found.Path, found.Directory, found.Action = "/tmp", true, "write in /tmp"
		}
	case !accessDenied.MatchString(e.text) && (path == "" || !unwritable.MatchString(e.text)):
		return Denial{}, false
	case found.Directory:
		found.Action = "create " + cmp.Or(path, "a directory")
	case writes.MatchString(wording) || homeName.MatchString(path):
		found.Action = "write " + what
	case reads.MatchString(wording):
		found.Kind, found.Action = model.FaultRead, "read "+what
	default:
		found.Action, found.ReadOrWrite = "open "+what, true
		if readName.MatchString(path) && !writtenName.MatchString(path) {
			found.Kind = model.FaultRead
		}
	}
	if found.Kind != model.FaultRead {
		found.Use = useOf(found.Path)
	}
	return found, true
}

// useOf says what a written path is for, where its name tells. A hidden
// directory at the root is a tool's, under the HOME of a UID that has none.
func useOf(path string) model.Use {
	switch {
	case homeName.MatchString(path):
		return model.UseHome
	case model.IsScratch(path):
		return model.UseScratch
	}
	return ""
}

var (
	// codePlace is where in a program or a script an error arose, which is not what was denied.
	codePlace = regexp.MustCompile(`^\S+: (?:line )?\d+: |\S+\.\w+:\d+(?::\d+)?(?::in [` + "`" + `'][^']*')?| in \S+ on line \d+|\b[a-z][\w+.-]*://\S+|\d+/\w+/\d+|^\S*/\S+: (?:cannot|can't|could not|failed|unable|error)`)
	anyPath   = regexp.MustCompile("(?:^|[\\s'\"`‘(\\[=:])((?:\\.{0,2}/|[\\w.-]+/)[^\\s'\"`’()\\[\\],;:]*)")
	bareName  = regexp.MustCompile(`(?i)(?:denied|permitted|file system)[:,] (?:\w+ )?'([^']+)'|['"‘]([^'"’\s]+)['"’]\)?(?: failed)?:? \(?(?:\d+: )?(?:permission|operation|read-only)|` +
		`\b(?:open|mkdir|create|dir|chown|chmod) ([\w.-]+): (?:permission|operation|read-only)|@ \w+ - (\S+)|Exception: ([\w.-]+)(?: \(|$)`)
	pathField = regexp.MustCompile(`\bpath:? '?(/[^\s',]+)`)
)

// path returns the path that an entry is about. Node and npm give it on a line of its own.
func (e entry) path() string {
	if path := pathIn(e.text); path != "" {
		return path
	}
	if match := bareName.FindStringSubmatch(codePlace.ReplaceAllString(e.text, " ")); match != nil {
		return cmp.Or(match[1:]...)
	}
	if strings.Contains(e.text, "EACCES") || strings.Contains(e.text, "EROFS") {
		for _, line := range e.after {
			if match := pathField.FindStringSubmatch(line); match != nil {
				return match[1]
			}
		}
	}
	return ""
}

// pathIn returns the last path in a line, and an absolute one if there is any:
// errors are wrapped from the left, and a copy names its destination last.
func pathIn(line string) string {
	var relative string
	for _, match := range slices.Backward(anyPath.FindAllStringSubmatch(codePlace.ReplaceAllString(line, " "), -1)) {
		switch path := strings.TrimRight(match[1], "."); {
		case path == "/" || path == "fork/exec" || strings.EqualFold(path, "I/O") || strings.EqualFold(path, "create/write"):
		case strings.HasPrefix(path, "/"):
			return path
		default:
			relative = cmp.Or(relative, path)
		}
	}
	return relative
}
