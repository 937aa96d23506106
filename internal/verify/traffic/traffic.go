// Package traffic reads the requests and commands that exercise a container once it is up.
package traffic

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/redact/secret"
)

// Step is a request or a command.
type Step struct {
	Method string
	// URL gives the Host header, and perhaps the port. Whatever host it names, the request goes to the container.
	URL    *url.URL
	Header http.Header
	Body   []byte

	Command string
}

// String names a step in a report. A query may hold a token, and is left out.
func (s Step) String() string {
	if s.Command != "" {
		const longest = 60
		return secret.Shorten(secret.Mask(s.Command), longest)
	}
	return s.Method + " " + s.URL.EscapedPath()
}

// Stores reports whether a step may ask the container to keep something.
func (s Step) Stores() bool {
	return !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, s.Method)
}

// Exec is a command line to run in the container.
func Exec(command string) (Step, error) {
	if strings.TrimSpace(command) == "" {
		return Step{}, errors.New("give a command")
	}
	return Step{Command: command}, nil
}

var requestLine = lazy.Regexp(`(?s)^(?:([A-Za-z]+)\s+)?(\S+)(?:\s+HTTP/[\d.]+)?(?:\s+(.*))?$`)

// Request reads "METHOD TARGET BODY", where only the target is needed.
func Request(text string) (Step, error) {
	parts := requestLine.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return Step{}, errors.New("give a request, as in 'POST /orders'")
	}
	step, err := newRequest(parts[1], parts[2])
	if err != nil || parts[3] == "" {
		return step, err
	}
	step.Body = []byte(parts[3])
	if step.Header.Set("Content-Type", "text/plain"); strings.ContainsAny(parts[3][:1], "{[") {
		step.Header.Set("Content-Type", "application/json")
	}
	return step, nil
}

var hostFirst = lazy.Regexp(`^(localhost|[\w-]+(\.[\w-]+)+|[\w.-]+:\d+)(/|\?|$)`)

func newRequest(method, target string) (Step, error) {
	address := target
	switch {
	case strings.HasPrefix(target, "/"), strings.HasPrefix(target, ":"):
		address = "http://localhost" + target
	case hostFirst.MatchString(target):
		address = "http://" + target
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return Step{}, fmt.Errorf("%q is not a path or an HTTP address; write it as in 'POST /orders' or 'GET :9090/metrics'", secret.Mask(target))
	}
	if parsed.Path == "" {
		parsed.Path = "/"
	}
	if parsed.RawQuery = strings.ReplaceAll(parsed.RawQuery, " ", "%20"); method == "" {
		method = http.MethodGet
	}
	return Step{Method: strings.ToUpper(method), URL: parsed, Header: http.Header{}}, nil
}
