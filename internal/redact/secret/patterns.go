package secret

import (
	"slices"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/memo"
)

const (
	// name is that of a variable, option or key whose value is secret. PASSWORD_FILE is not one.
	name = `(?:[\w.-]*(?:password|passwd|passphrase|secret|token|credentials?|(?:api|access|secret|private|account|licen[cs]e|master|encryption)key` +
		`|requirepass|storepass|keypass|masterauth|conn(?:ection)?_?str(?:ing)?|(?-i:[a-z\d](?:Key|Pass|Pwd|Pw|Auth|Salt)))` +
		`|[\w.-]*secret_[\w]*(?:key|base|id|value)|(?:[\w.-]*[_.-])?(?:pass|pw|pwd|key|dsn|auth|sig|signature|salt)|[\w.-]*[_.-]pat)\d*`
	quoted = `\\"(?:[^\\\n]|\\[^"])*(?:\\")?|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?`
	// value is a word of the shell. A quote is left open where a line was shortened.
	value = `(?:` + quoted + `|[^\s"'])[^\s"']*`
	// command is the rest of one command, up to the option that matters.
	command = `\b[^|;&\n]*?\s`
)

// pattern is an expression whose one group is a secret.
type pattern struct {
	*lazy.Pattern
	part string // of every match, in lower case; a text without it needs no expression to be compiled
}

func where(part, expr string) pattern { return pattern{lazy.Regexp("(?i)" + expr), part} }

var patterns = []pattern{
	where("-----begin", `-----BEGIN [A-Z ]*PRIVATE KEY-----((?s).+?)(?:-----END|$)`),
	where("://", `://[^\s/:@]*:([^\s/]+)@`),
	where("://", `://[^\s/:@]*:(\d*[^\s/@\d][^\s@]*|[^\s@]*(?-i:[^\s@a-z\d._/:-])[^\s@]*)@`), // with a slash; a port and a path are not that
	where("://", `://([^\s/:@]{12,})@`),                                                      // a token as the user
	where("://", `://[^\s/:@]+:([^\s/@]*[^\s/@\d.][^\s/@]*)\.\.\.`),                          // shortened before its @
	where("@", `(?:^|[\s"'=])[\w.-]+:([^\s/@:]+)@(?:[\w-]+\.[\w.:-]+/|tcp\()`),
	where("authorization", `\bauthorization["']?\s*[:=]\s*["']?(?:(?:basic|bearer|token) +)?([^\s"']+)`),
	where("bearer", `\bbearer +([\w.~+/=-]{8,})`),

	where("${", `\$\{`+name+`:?[-=]([^}]+)`),
	where("=", `(?:^|\s)'(?:-\w|--)?`+name+`=([^']+)`),
	where("=", `(?:^|\s)"(?:-\w|--)?`+name+`=((?:[^"\\]|\\.)+)`),
	where("=", `(?:^|[^\w./-])`+name+`["']?(?:=| = )(`+value+`)`),
	where(":", `(?:^|[\s"'{,\[])`+name+`\\?["']?: +(`+value+`)`),
	where(":", `["']`+name+`\\?["']:(`+value+`)`),
	where("-", `(?:^|[\s"'])-+`+name+`(?: +|", *)(`+value+`)`),
	where(" ", `(?:^|[\s"';])(?:requirepass|masterauth|rootpw|bindpw|default_pass|auth_pass) +(`+value+`)`),
	where(" ", `\b(?:password|identified by) +(`+quoted+`)`),
	where("<", `<`+name+`>([^<]+)`),
	where("s/", `\bs/\W*`+name+`[\W_]*?/([^/\n]+)/`), // sed fills in a placeholder
	where("s|", `\bs\|\W*`+name+`[\W_]*?\|([^|\n]+)\|`),
	where("on", `(?:--user|setuser) +\S+ +on +["']?>([^\s"']+)`), // Redis

	where("-p", `\b(?:mysql\w*|mariadb[\w-]*)`+command+`(?-i:-p)(`+value+`)`),
	where("-p", `\b(?:sshpass|useradd|usermod|mongo\w*|login|sqlcmd)`+command+`-p +(`+value+`)`),
	where("-cli", `\b(?:redis|valkey)-cli`+command+`-a +(`+value+`)`),
	where("ldap", `\bldap\w+`+command+`-w +(`+value+`)`),
	where("curl", `\bcurl`+command+`(?:-u *|--user[ =])["']?[^\s:]*:([^\s"']+)`),
	where("htpasswd", `\bhtpasswd +-\w*b\w* [^|;&>\n]*\s([^\s|;&>]+)`),
	where("rabbitmqctl", `\brabbitmqctl +(?:add_user|change_password) +\S+ +(`+value+`)`),
	where("unknown anchor", `\bunknown anchor '(.*)' referenced`), // the YAML library
	where("cannot unmarshal", "\\bcannot unmarshal !!\\w+ `([^`]*)`"),
	where("pass:", `\bpass:(\S+)`), // openssl
	where("|", `\b(?:echo|printf) +([^|;&\n]+?) *\| *(?:sudo +)?(?:chpasswd|passwd|\w+ login|sudo -S)\b`),
	where("chpasswd", `\bchpasswd *<<< *(`+value+`)`),
	where(">", `\b(?:echo|printf) +([^|;&<>\n]+?) *>>? *\S*(?:password|secret|token|credential|pgpass|netrc|htpasswd|\.key\b)`),

	where("", `(?-i)\b((?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[abprs]-[\w-]{10,}|sha256~[\w-]{20,}|eyJ[\w-]{8,}\.[\w.-]{8,})`),
}

// hints are words of which every pattern needs one, or else an @. Most text has none, and is not searched.
var hints = []string{
	"://", "pass", "pw", "secret", "token", "credential", "key", "dsn", "auth", "sig", "bearer", "identified", "netrc", "anchor", "unmarshal", "salt", "_pat", "-pat", ".pat", "connection", "connstr", "conn_str",
	" -p", " -a", " -w", "curl", "rabbitmqctl", "--user ", "setuser", "login", "sudo", "akia", "asia", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "sha256~", "eyj",
}

// hintsByStart has the hints by the low bits of their first two bytes, which are the same for a capital.
var hintsByStart = sync.OnceValue(func() (table *[32][32][]string) {
	table = new([32][32][]string)
	for _, hint := range hints {
		table[hint[0]%32][hint[1]%32] = append(table[hint[0]%32][hint[1]%32], hint)
	}
	return table
})

func hinted(text string) bool {
	table := hintsByStart()
	for i := 1; i < len(text); i++ {
		for _, hint := range table[text[i-1]%32][text[i]%32] {
			if rest := text[i-1:]; len(rest) >= len(hint) && strings.EqualFold(rest[:len(hint)], hint) {
				return true
			}
		}
	}
	return strings.Contains(text, "@")
}

// searched has the texts that needed the patterns. Workloads of one image have many a text in common.
var searched memo.Map[string, string]

func maskPatterns(text string) string {
	if !hinted(text) {
		return text
	}
	return searched.Get(text, func() string { return search(text) })
}

func search(text string) string {
	lower := strings.ToLower(text)
	for _, pattern := range patterns {
		if !strings.Contains(lower, pattern.part) {
			continue
		}
		for _, match := range slices.Backward(pattern.FindAllStringSubmatchIndex(text, -1)) {
			if start, end := match[2], match[3]; !harmless.MatchString(text[start:end]) {
				text = text[:start] + Masked + text[end:]
			}
		}
	}
	return text
}

// harmless is what stands where a secret might, and is none: a reference to
// one, a path, a label, a switch, the next option, or the words of an error message.
var harmless = lazy.Regexp(`(?i)^["']?(?:\$\w+|\$\{\w+\}|\$\(.*|\*\*\*|\.\.\.|/[\w.-]+/[\w./-]*|(?-i:/[a-z_.-]*)|[a-z.-]+\.io/[\w.-]+|` +
	`true|false|yes|no|on|off|none|[01]|--[a-z-]+(?:=.*)?|-\w|` +
	`cannot|can't|can|could|permission|operation|error|invalid|not|unable|line|value|basic|bearer|token|trust|peer|md5|scram-sha-256|)["']?[;,)]*$`)

// maskRandom masks the words that look generated, whatever they follow.
func maskRandom(text string) string {
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		if word = strings.TrimRight(word, ".:"); looksRandom(word) {
			text = strings.ReplaceAll(text, word, Masked)
		}
	}
	return text
}

func endsWord(r rune) bool {
	switch r {
	case '"', '\'', '=', ',', ';', '(', ')', '[', ']', '{', '}':
		return true
	}
	return r <= ' '
}

// looksRandom reports whether a word changes between capitals, small letters and
// digits far more often than a name does. Log4j2ContextSelector does not.
func looksRandom(word string) bool {
	const shortest, capital, small, digit = 12, 1, 2, 4
	if len(word) < shortest || word[0] == '/' || word[0] == '-' {
		return false
	}
	var seen, last, parts int
	for _, c := range []byte(word) {
		class := 0
		switch {
		case 'A' <= c && c <= 'Z':
			class = capital
		case 'a' <= c && c <= 'z':
			class = small
		case '0' <= c && c <= '9':
			class = digit
		case c == '.' || c == ':':
			return false
		}
		if class != 0 && class != last && (last != capital || class != small) {
			parts++
		}
		seen, last = seen|class, class
	}
	return seen == capital|small|digit && 5*parts >= 2*len(word)
}
