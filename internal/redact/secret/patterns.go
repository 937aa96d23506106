// Package redact keeps secrets out of results. The values of Secrets, and of
// variables that look secret, never enter an analysis. What is left is text that
// results quote: command lines, lines of scripts, image history and other programs' errors.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Mask stands in place of a secret.
const Mask = "***"

const (
	// name is that of a variable, option or key whose value is secret. PASSWORD_FILE is not one.
	name = `(?:[\w.-]*(?:password|passwd|passphrase|secret|token|credentials?|apikey|accesskey|secretkey|privatekey|requirepass|storepass|keypass|masterauth)` +
		`|[\w.-]*secret_[\w]*(?:key|base|id|value)|(?:[\w.-]*[_.-])?(?:pass|pw|key|dsn|auth|sig|signature)|[\w.-]*[_.-]pwd)\d*`
	quoted = `\\"(?:[^\\\n]|\\[^"])*(?:\\")?|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?`
	// value is a word of the shell. A quote is left open where a line was shortened.
	value = `(?:` + quoted + `|[^\s"'])[^\s"']*`
	// command is the rest of one command, up to the option that matters.
	command = `\b[^|;&\n]*?\s`
)

// Each pattern's one group is a secret.
var patterns = compile(
	`-----BEGIN [A-Z ]*PRIVATE KEY-----((?s).+?)(?:-----END|$)`,
	`://[^\s/:@]*:([^\s/]+)@`,
	`://([^\s/:@]{12,})@`,                             // a token as the user
	`://[^\s/:@]+:([^\s/@]*[^\s/@\d.][^\s/@]*)\.\.\.`, // shortened before its @
	`(?:^|[\s"'=])[\w.-]+:([^\s/@:]+)@(?:[\w-]+\.[\w.:-]+/|tcp\()`,
	`\bauthorization["']?\s*[:=]\s*["']?(?:(?:basic|bearer|token) +)?([^\s"']+)`,
	`\bbearer +([\w.~+/=-]{8,})`,

	`\$\{`+name+`:?[-=]([^}]+)`,
	`(?:^|\s)'(?:-\w|--)?`+name+`=([^']+)`,
	`(?:^|\s)"(?:-\w|--)?`+name+`=((?:[^"\\]|\\.)+)`,
	`(?:^|[^\w./-])`+name+`["']?(?:=| = )(`+value+`)`,
	`(?:^|[\s"'{,\[])`+name+`\\?["']?: +(`+value+`)`,
	`["']`+name+`\\?["']:(`+value+`)`,
	`(?:^|[\s"'])-+`+name+`(?: +|", *)(`+value+`)`,
	`(?:^|[\s"';])(?:requirepass|masterauth|rootpw|bindpw|default_pass|auth_pass) +(`+value+`)`,
	`\b(?:password|identified by) +(`+quoted+`)`,
	`<`+name+`>([^<]+)`,
	`\bs/\W*`+name+`[\W_]*?/([^/\n]+)/`, // sed fills in a placeholder
	`\bs\|\W*`+name+`[\W_]*?\|([^|\n]+)\|`,
	`(?:--user|setuser) +\S+ +on +["']?>([^\s"']+)`, // Redis

	`\b(?:mysql\w*|mariadb[\w-]*)`+command+`(?-i:-p)(`+value+`)`,
	`\b(?:sshpass|useradd|usermod|mongo\w*|login|sqlcmd)`+command+`-p +(`+value+`)`,
	`\b(?:redis|valkey)-cli`+command+`-a +(`+value+`)`,
	`\bldap\w+`+command+`-w +(`+value+`)`,
	`\bcurl`+command+`(?:-u *|--user[ =])["']?[^\s:]*:([^\s"']+)`,
	`\bhtpasswd +-\w*b\w* [^|;&>\n]*\s([^\s|;&>]+)`,
	`\brabbitmqctl +(?:add_user|change_password) +\S+ +(`+value+`)`,
	`\bpass:(\S+)`, // openssl
	`\b(?:echo|printf) +([^|;&\n]+?) *\| *(?:sudo +)?(?:chpasswd|passwd|\w+ login|sudo -S)\b`,
	`\bchpasswd *<<< *(`+value+`)`,
	`\b(?:echo|printf) +([^|;&<>\n]+?) *>>? *\S*(?:password|secret|token|credential|pgpass|netrc|htpasswd|\.key\b)`,

	`(?-i)\b((?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[abprs]-[\w-]{10,}|sha256~[\w-]{20,}|eyJ[\w-]{8,}\.[\w.-]{8,})`,
)

func compile(sources ...string) []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(sources))
	for i, source := range sources {
		compiled[i] = regexp.MustCompile("(?i)" + source)
	}
	return compiled
}

// hints are words of which every pattern needs one. Most text has none, and is not searched.
var hints = []string{
	"@", "://", "pass", "pw", "secret", "token", "credential", "key", "dsn", "auth", "sig", "bearer", "identified", "netrc",
	" -p", " -a", " -w", "curl", "rabbitmqctl", "--user ", "setuser", "login", "sudo", "akia", "asia", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "sha256~", "eyj",
}

var (
	// harmless is what stands where a secret might, and is none: a reference to
	// one, a path, a switch, the next option, or the words of an error message.
	harmless = regexp.MustCompile(`(?i)^["']?(?:\$\w+|\$\{\w+\}|\$\(.*|\*\*\*|\.\.\.|/[\w.-]+/[\w./-]*|true|false|yes|no|on|off|` +
		`--[a-z-]+(?:=.*)?|-\w|cannot|can't|can|could|permission|operation|error|invalid|not|unable|line|basic|bearer|token|trust|peer|md5|scram-sha-256|)["']?[;,)]*$`)
	secretName = regexp.MustCompile(`(?i)^` + name + `$`)
)

// Text masks whatever looks like a secret. Doing so twice changes nothing more.
func Text(text string) string {
	if !hinted(text) {
		return text
	}
	for _, pattern := range patterns {
		matches := pattern.FindAllStringSubmatchIndex(text, -1)
		for _, match := range slices.Backward(matches) {
			if start, end := match[2], match[3]; !harmless.MatchString(text[start:end]) {
				text = text[:start] + Mask + text[end:]
			}
		}
	}
	return text
}

func hinted(text string) bool {
	text = strings.ToLower(text)
	for _, hint := range hints {
		if strings.Contains(text, hint) {
			return true
		}
	}
	return false
}

// Known is values that were given under a secret's name. They are masked where
// they turn up without it, as a bare argument, say.
type Known []string

var dictionaryWord = regexp.MustCompile(`^[a-z]*$`)

// Add keeps a value if its name says that it is secret. One such as "postgres"
// is passed over: masking that word everywhere would only give it away.
func (k *Known) Add(name, value string) {
	const shortest = 6
	if len(value) >= shortest && secretName.MatchString(name) && !harmless.MatchString(value) && !dictionaryWord.MatchString(value) {
		*k = append(*k, value)
	}
}

// Text masks the known values, and whatever else looks like a secret.
func (k Known) Text(text string) string {
	// Longest first, so that one value within another leaves no remnant.
	for _, value := range slices.SortedFunc(slices.Values(k), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		text = strings.ReplaceAll(text, value, Mask)
	}
	return Text(text)
}
