package diagnose

import (
	"cmp"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

const failedTo = `(?:cannot|can'?t|unable to|could ?n[o']t|failed to|not able to)`

var (
	// elsewhere is a refusal by a server, by the application itself or by the runtime, which no UID cures, or else Ruby's last try for a temporary directory.
	elsewhere = lazy.Regexp(`(?i)permission denied (?:\((?:publickey|password|keyboard|gssapi)|(?:for|to|on|by) [^/'":\d])|permission denied, please try again|permission denied: user=|` +
		`code ?[=:] ?PermissionDenied|PERMISSION_DENIED|\b(?:code|status\w*|http)[:= ]+"?40[13]\b|\b40[13] (?:forbidden|unauthorized)|Forbidden \(Permission|SQLSTATE|\b42501\b|` +
		`\bdial tcp|\bconnect (?:EACCES|EPERM) \d|connect(?:\(\))? to \[?\d|etcdserver:|\barn:aws|is not authorized|springframework\.security|\bs?ftp\b|\b550 |\bavc: |mounting \S+ to rootfs|^\. is not writable|\b[A-Z]:\\`)
	// fromKernel is an error number, which no application's own refusal has.
	fromKernel = lazy.Regexp(`(?i)\bE(?:ACCES|ROFS)\b|\b(?:13|30)\b[\s:,\])"'-]+(?:kind|permission|read-only)|(?:err(?:no|code)|os error)[:= ]+(?:13|30)\b|\(13\)|IOException|nio\.file\.`)
	aboutFiles = lazy.Regexp(`(?i)\b(?:files?|dir|director(?:y|ies)|folder|mkdir|f?open\w*|writ\w+|log|pid|lock|socket|temp\w*|rename|unlink)\b.*[:(] ?permission denied`)
	// unwritable is what a program says when it keeps the error to itself. Anything after a colon is another reason.
	unwritable = lazy.Regexp(`(?i)(?:\bnot|n't) (?:readable (?:and|or) )?writ(?:e)?able|not accessible (?:for|by) user|\bunwrit(?:e)?able|must be (?:present and )?writ(?:e)?able|(?:no|n't have|not have|missing) write (?:access|permission)|` +
		failedTo + ` (?:create (?:[\w"-]+ ){0,3}(?:director(?:y|ies)|dir|folder|local repository)\b|write (?:(?:in|into|to)\b|PATH))[^:]*(?::? \W?PATH[^:]*)?$`)
	aPlace     = lazy.Regexp(`(?i)\b(?:directory|folder|location) .*writ(?:e)?able`)
	otherError = lazy.Regexp(`(?i)no space left|quota|no such file|not a directory|file exists|input/output|too many open|stale file|\bENO(?:SPC|ENT)\b`)

	makesDir = lazy.Regexp(`(?i)mk_?dir|makedirs|createDirector|mkdtemp|create_dir|ensure_dir|(?:creat\w+|make)[ _](?:[\w"-]+[ _]){0,3}(?:dir|directory|directories|folder|local repository)\b`)
	writes   = lazy.Regexp(`(?i)creat\w*(?: \W?PATH| (?:[\w-]+ ){0,3}(?:file|link|database|socket|cache))|createNewFile|createTemp|writ|\btouch\b|append|\block|renam|remov|delet|unlink|\bmove\b|move_|copyfile|symlink|` +
		`\bsav(?:e|ing)\b|temp(?:orary| name)|\bbind\b[(:]|\blisten\b|\blog ?file|_log\b|\bpid ?file|install|redirect to|OutputStream|file_put_contents|\b(?:tee|ln|cp): (?:PATH|can)|, ['"][wax]b?\+?['"]`)
	reads = lazy.Regexp(`(?i)\bread(?:ing|file|_\w+|All\w+)?\b|\bload(?:ing)?\b|scandir|opendir|\bl?stat\b|\baccess \W?PATH|config(?:uration)? file|(?:\bcat|\bsource|\bfind|\s\.): |\brequire(?:_once)?\(|\binclude|InputStream|file_get_contents|, ['"]rb?['"]`)
	opens = lazy.Regexp(`\bopen \W?PATH`)

	writtenName = lazy.Regexp(`\.(?:log|pid|lock|sock|tmp|db|sqlite3?)$|^/(?:var|run|tmp|data)/|/(?:logs?|cache|tmp|data)/`)
	readName    = lazy.Regexp(`\.(?:conf|cfg|ya?ml|toml|ini|env|pem|key|crt|properties)$|^/etc/|/secrets/`)
	homeName    = lazy.Regexp(`^/+\.[\w-]`)
)

// fileDenial reads a line that is of no particular kind as a read or a write.
func fileDenial(e entry) (Denial, bool) {
	path := e.path()
	wording := strings.ReplaceAll(withoutOtherPaths(e.text), cmp.Or(path, "\x00"), "PATH")
	found := Denial{Fault: model.Fault{Kind: model.FaultWrite, Path: path, Directory: makesDir.MatchString(wording + e.call())}}
	what := cmp.Or(path, "a file that the log does not name")
	switch denied := accessDenied.MatchString(e.text); {
	case readOnly.MatchString(e.text):
		found.Kind, found.Action = model.FaultReadOnly, "write "+what
		if strings.Contains(e.text, "No usable temporary directory") {
			found.Path, found.Directory, found.Action = "/tmp", true, "write in /tmp"
		}
	case denied && path == "" && !fromKernel.MatchString(e.text) && !aboutFiles.MatchString(wording),
		!denied && (path == "" && !aPlace.MatchString(wording) || !unwritable.MatchString(wording) || otherError.MatchString(wording)):
		return Denial{}, false
	case found.Directory:
		found.Action = "create " + cmp.Or(path, "a directory")
	default:
		found.Kind, found.ReadOrWrite = accessIn(wording, e.call(), path)
		found.Action = map[bool]string{true: "read ", false: "write "}[found.Kind == model.FaultRead] + what
		if found.ReadOrWrite {
			found.Action = "open " + what
		}
	}
	if found.Kind != model.FaultRead {
		found.Use = useOf(found.Path)
	}
	return found, true
}

// accessIn tells a read from a write: by the call in a stack trace, by the line's last verb, or
// else by the file's name. The verbs before a bare "open" say only what the program was about.
func accessIn(wording, call, path string) (kind model.FaultKind, unsure bool) {
	named := model.FaultWrite
	if readName.MatchString(path) && !writtenName.MatchString(path) {
		named = model.FaultRead
	}
	for _, text := range []string{call, wording} {
		switch write, read := lastAt(writes, text), lastAt(reads, text); {
		case homeName.MatchString(path):
			return model.FaultWrite, false
		case write > read:
			return model.FaultWrite, named == model.FaultRead && opens.MatchString(text)
		case read > write:
			return model.FaultRead, named == model.FaultWrite && opens.MatchString(text)
		}
	}
	return named, true
}

func lastAt(pattern *lazy.Pattern, text string) int {
	if all := pattern.FindAllStringIndex(text, -1); all != nil {
		return all[len(all)-1][0]
	}
	return -1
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
