package diagnose

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/sccfit/sccfit/internal/lazy"
)

// Line is a line that a container printed, without what was put round it when the log was saved.
type Line struct {
	Pod, Container string // where the saved log says

	printed string
	text    string // the same, with the fields of a JSON line spelled key="value"
}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

	// labels name a line's pod and container: kubectl's --prefix, stern and Compose.
	labels = lazy.Regexp(`^\[(?:pod/)?([a-z0-9.-]+)/([a-z0-9-]+)\] |^([a-z0-9.-]+-[a-z0-9]{8,10}-[a-z0-9]{5}) ([a-z0-9-]+) |^[\w.-]+[_-]\d+ +\| `)
	// heading names them for the lines that follow: cluster-info dump, and kubectl when it picks a container.
	heading = lazy.Regexp(`^==== START logs for container (\S+) of pod \S+/(\S+) ====|^Defaulted container "([^"]+)" out of`)
	// stamp is that of --timestamps, and of the node's own files, where P marks a part of a line.
	stamp = lazy.Regexp(`^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d) (?:std(?:out|err) ([FP]) )?`)
)

// Lines splits a saved log.
func Lines(log string) (lines []Line) {
	var under Line
	var partial strings.Builder
	for text := range strings.SplitSeq(lineEnds.Replace(ansi.Strip(log)), "\n") {
		if match := heading.FindStringSubmatch(text); match != nil {
			under = Line{Pod: match[2], Container: cmp.Or(match[1], match[3])}
			continue
		}
		from := under
		if match := labels.FindStringSubmatch(text); match != nil {
			from, text = Line{Pod: cmp.Or(match[1], match[3]), Container: cmp.Or(match[2], match[4])}, text[len(match[0]):]
		}
		match := stamp.FindStringSubmatch(text)
		if match != nil {
			text = text[len(match[0]):]
		}
		if partial.WriteString(text); match == nil || match[1] != "P" {
			lines = append(lines, from.of(partial.String())...)
			partial.Reset()
		}
	}
	return lines
}

// of returns the lines that a text holds. In JSON, a stack trace is one value.
func (from Line) of(text string) (lines []Line) {
	from.printed, from.text = text, text
	fields := jsonFields(text)
	if fields == nil {
		return []Line{from}
	}
	value := func(keys ...string) string {
		if i := slices.IndexFunc(fields, func(f field) bool { return slices.Contains(keys, f.key) }); i >= 0 {
			return fields[i].value
		}
		return ""
	}
	// Docker's files and a log collector's exports hold the line in a field.
	from.Pod, from.Container = cmp.Or(value("pod_name"), from.Pod), cmp.Or(value("container_name"), from.Container)
	if inner := value("log", "message"); inner != "" && value("stream", "pod_name") != "" {
		fields = []field{{value: ansi.Strip(inner) + "\n"}}
	}
	var own []string
	for _, f := range fields {
		if !strings.Contains(f.value, "\n") {
			own = append(own, f.key+`="`+ansi.Strip(f.value)+`"`)
			continue
		}
		for part := range strings.SplitSeq(strings.TrimRight(lineEnds.Replace(f.value), "\n"), "\n") {
			lines = append(lines, from.of(part)...)
		}
	}
	if from.text = strings.Join(own, " "); len(own) > 0 {
		lines = append([]Line{from}, lines...)
	}
	return lines
}

// field is a text in a JSON object, at any depth.
type field struct{ key, value string }

// jsonFields lists them in order. It returns nil for a line that is no JSON object.
func jsonFields(text string) (fields []field) {
	if !strings.HasPrefix(text, "{") || !json.Valid([]byte(text)) {
		return nil
	}
	decoder, key := json.NewDecoder(strings.NewReader(text)), ""
	for {
		token, err := decoder.Token()
		if err != nil {
			return fields
		}
		switch word, isText := token.(string); {
		case !isText:
		case strings.HasPrefix(strings.TrimLeft(text[decoder.InputOffset():], " \t"), ":"):
			key = word
		default:
			fields = append(fields, field{key, word})
		}
	}
}

const longestLine = 400

// Tidy makes a line of a log fit to show. Of a long one it keeps the part round the error.
func Tidy(line string) string {
	if line = oneLine(line); len(line) <= longestLine {
		return line
	}
	end := len(line)
	if at := anyErrno.FindStringIndex(line); at != nil {
		end = min(end, max(longestLine, at[1]+longestLine/4))
	}
	// Whole words are dropped, so that no secret is cut off from the name that gives it away.
	shown := line[end-longestLine : end]
	if end < len(line) {
		shown = shown[:max(0, strings.LastIndexAny(shown, " ,"))] + "..."
	}
	if end > longestLine {
		shown = "..." + shown[strings.IndexAny(shown, " ,")+1:]
	}
	return strings.ToValidUTF8(shown, "")
}

func oneLine(line string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(ansi.Strip(line), `\"`, `"`)), " ")
}
