// Package secret says what is a secret, and masks it in text. Masking is the last
// defence: a value that may be secret should not be put in a message at all.
// What is left is text that results must quote: command lines, lines of scripts,
// image history, logs and other programs' errors.
package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

// Masked stands in place of a secret.
const Masked = "***"

// Mask hides the known values in a text, and whatever else looks like a secret.
// Doing so twice changes nothing more.
func Mask(text string, known ...string) string {
	var found []string
	for _, value := range known {
		if len(value) >= shortest && strings.Contains(text, value) {
			found = append(found, value)
		}
	}
	// Longest first, so that one value within another leaves no remnant.
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, value := range found {
		if plainWord.MatchString(value) {
			text = maskWord(text, value)
		} else {
			text = strings.ReplaceAll(text, value, Masked)
		}
	}
	return maskRandom(maskPatterns(text))
}

// shortest is the length below which a value is in every text.
const shortest = 4

var plainWord = lazy.Regexp(`^(?:[a-z]+|\d{4,5})$`)

// maskWord hides a word where it stands alone. It may also be part of a path, which must stay readable.
func maskWord(text, word string) string {
	alone := regexp.MustCompile(`(^|[\s"'=:(\[])` + word + `($|[\s"'@,;)\]]|[.:](?:\s|$))`)
	for range 2 { // neighbours share the space between them
		text = alone.ReplaceAllString(text, "${1}"+Masked+"${2}")
	}
	return text
}

var (
	secretName = lazy.Regexp(`(?i)^` + name + `$|secret_`)
	// placeName is that of a setting which only says where a secret is.
	placeName = lazy.Regexp(`(?i)_(?:name|namespace|file|path|dir)$`)
)

// Is reports whether a variable, key or option holds a secret.
func Is(name, value string) bool {
	return hinted(name) && secretName.MatchString(name) && !placeName.MatchString(name) && !harmless.MatchString(value)
}

// Known is values to be masked wherever they turn up, as a bare argument, say.
type Known []string

// defaultPasswords are also the names of programs and users. Masking one everywhere would only give it away.
var defaultPasswords = strings.Fields("admin default elastic grafana guest keycloak mariadb minio mongo mysql password postgres rabbitmq redis root secret test user")

// Add keeps a value if its name says that it is secret.
func (k *Known) Add(name, value string) {
	if Is(name, value) && !slices.Contains(defaultPasswords, value) {
		*k = append(*k, value)
	}
}

// Mask is the function Mask, with these values.
func (k Known) Mask(text string) string { return Mask(text, k...) }

// Shorten cuts a text to at most the given number of bytes, and between words: Mask would not know half a secret.
func Shorten(text string, most int) string {
	const more = "..."
	if len(text) <= most {
		return text
	}
	end := strings.LastIndexAny(text[:most-len(more)], " \t\n")
	if end < 0 { // a command's first word is its program
		return strings.ToValidUTF8(text[:most-len(more)], "") + more
	}
	return text[:end] + " " + more
}

var login = lazy.Regexp(`^(\w+://)?.*@`)

// WithoutLogin returns a server's address with no USER:PASSWORD@ in it.
func WithoutLogin(address string) string { return login.ReplaceAllString(address, "$1") }
