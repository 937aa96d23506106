package dockerfile

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"github.com/sccfit/sccfit/internal/lazy"
)

// event is an entry of a history, with its builder's spelling taken off.
type event struct {
	Record
	index int
	kind  string
	text  string // with single spaces
}

var (
	keyword = lazy.Regexp(`^(RUN|COPY|ADD|ENV|ARG|USER|WORKDIR|CMD|ENTRYPOINT|EXPOSE|VOLUME|LABEL|SHELL|ONBUILD|HEALTHCHECK|STOPSIGNAL|MAINTAINER)(?: |$)`)
	// Classic Docker and buildah name a COPY's sources only by a hash.
	hashedCopy = lazy.Regexp(`^(?:file|dir|multi):\S* in (.*)$`)
	// Older Docker puts no space between --chown and that hash.
	gluedHash = lazy.Regexp(`^((?:COPY|ADD) --chown=\S+?)((?:file|dir|multi):\w+ in )`)
	// Buildah ends a RUN with the hashes of what it mounts.
	mountHashes = lazy.Regexp(`(?::(?:sha256:)?[0-9a-f]{64})+$`)
	soleSetcap  = lazy.Regexp(`(?:^| -c )(?:/usr)?(?:/sbin/)?setcap ["']?[\w,]*[=+][\w,=+]*["']? (/[\w./+@-]+)$`)
)

func eventsOf(history []Record) []event {
	var events []event
	for i, record := range history {
		text := strings.TrimSuffix(squeeze(record.CreatedBy), " # buildkit")
		if _, rest, nop := strings.Cut(text, "#(nop) "); nop {
			text = rest
		}
		text = gluedHash.ReplaceAllString(text, "$1 $2")
		e := event{Record: record, index: i, kind: "RUN", text: text}
		if match := keyword.FindStringSubmatch(text); match != nil {
			e.kind, e.text = match[1], strings.Join(withoutFlags(strings.Fields(text)[1:]), " ")
		}
		if text != "" || record.Origin.Layer > 0 {
			events = append(events, e)
		}
	}
	return events
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// writesFiles is true of the instructions whose effect only a layer can show.
func writesFiles(kind string) bool { return kind == "RUN" || kind == "COPY" || kind == "ADD" }

// SetcapPath returns the file to which an instruction gives capabilities, if that is all it does.
func SetcapPath(node *parser.Node) string {
	return event{kind: kindOf(node), text: argumentsOf(node)}.setcapPath()
}

func (e event) setcapPath() string {
	if match := soleSetcap.FindStringSubmatch(e.text); match != nil && e.kind == "RUN" && !strings.ContainsAny(e.text, "&;") {
		return match[1]
	}
	return ""
}

func setsCapabilities(history []Record) bool {
	return slices.ContainsFunc(history, func(r Record) bool { return strings.Contains(r.CreatedBy, "setcap ") })
}

// records reports whether the event is what a builder writes for the step.
func (e event) records(step *Step) bool {
	switch {
	case e.kind != step.Kind || e.text == "":
		return false
	case e.kind == "RUN":
		return e.recordsRun(step.Node)
	case writesFiles(e.kind):
		return e.recordsCopy(step.Node)
	}
	bare := strings.NewReplacer(`"`, "", "[", "", "]", "", ",", " ", "/tcp", "", ":{}", "", "map[", "")
	return strings.HasSuffix(" "+squeeze(bare.Replace(e.text)), " "+squeeze(bare.Replace(argumentsOf(step.Node))))
}

// recordsRun looks at the end of the entry. Before the command come the build's
// arguments, whose values may hold spaces, and a shell, which the base may choose.
func (e event) recordsRun(node *parser.Node) bool {
	text, command := mountHashes.ReplaceAllString(e.text, ""), argumentsOf(node)
	if len(node.Heredocs) > 0 {
		for _, doc := range node.Heredocs {
			if !strings.Contains(text, squeeze(doc.Content)) {
				return strings.HasSuffix(text, command) // some builders leave the bodies out
			}
		}
		return true
	}
	if words := squeeze(strings.Join(wordsOf(node), " ")); node.Attributes["json"] {
		if text == words || strings.HasPrefix(text, "|") && strings.HasSuffix(text, " "+words) {
			return true
		}
	}
	before, ends := strings.CutSuffix(text, command)
	shell := strings.Fields(before)
	return ends && (before == "" || strings.HasSuffix(before, " ") && isShellEnd(shell[len(shell)-1]))
}

// isShellEnd is true of the word after which a shell takes its command: -c, -euxc.
func isShellEnd(word string) bool {
	return strings.HasPrefix(word, "-") && strings.HasSuffix(word, "c") || strings.HasPrefix(word, "--mount")
}

func (e event) recordsCopy(node *parser.Node) bool {
	words := wordsOf(node)
	dest := words[len(words)-1]
	if hashed := hashedCopy.FindStringSubmatch(e.text); hashed != nil {
		return strings.Contains(dest, "$") || path.Clean(hashed[1]) == path.Clean(squeeze(unquoted(dest)))
	}
	if e.text == argumentsOf(node) {
		return true
	}
	if len(node.Heredocs) > 0 {
		words = []string{"$", dest}
	}
	var pattern []string
	for _, word := range words {
		if strings.Contains(word, "$") {
			pattern = append(pattern, ".*")
		} else {
			pattern = append(pattern, regexp.QuoteMeta(squeeze(unquoted(word))))
		}
	}
	matched, _ := regexp.MatchString("^"+strings.Join(pattern, " ")+"$", e.text)
	return matched
}

func unquoted(word string) string { return strings.Trim(word, `"'`) }

func wordsOf(node *parser.Node) []string {
	var words []string
	for next := node.Next; next != nil; next = next.Next {
		words = append(words, next.Value)
	}
	return words
}

// alignment pairs the steps that write files with the end of a history. What
// comes before is the base image's.
type alignment struct {
	events         map[*Step]event
	start          int      // the index in the history of the first paired event
	droppedSetcaps []string // files whose RUN setcap is no longer in the Dockerfile
}

// align finds the longest end of the history that the steps account for. The
// reason is not empty if the image holds the work of an instruction that is gone.
func align(steps []*Step, history []Record) (a alignment, reason string) {
	events := slices.DeleteFunc(eventsOf(history), func(e event) bool { return !writesFiles(e.kind) })
	steps = slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool { return !writesFiles(s.Kind) })
	a.start = len(history)
	first := len(events)
	for i := range events {
		if paired, ok := pair(steps, events[i:]); ok {
			a, first = paired, i
			break
		}
	}
	for _, step := range steps {
		if _, paired := a.events[step]; paired {
			break
		}
		if slices.ContainsFunc(events[:first], func(e event) bool { return e.records(step) }) {
			return a, fmt.Sprintf("the image was built with an instruction that is changed or gone: %s", events[first-1].Origin)
		}
	}
	return a, ""
}

func pair(steps []*Step, events []event) (alignment, bool) {
	a := alignment{events: map[*Step]event{}, start: events[0].index}
	for i, e := range events {
		switch at := slices.IndexFunc(steps, e.records); {
		case at >= 0:
			a.events[steps[at]], steps = e, steps[at+1:]
		case i > 0 && e.text == "": // the one layer of an image that was squashed
		case i > 0 && e.setcapPath() != "":
			a.droppedSetcaps = append(a.droppedSetcaps, e.setcapPath())
		default:
			return a, false
		}
	}
	return a, true
}
