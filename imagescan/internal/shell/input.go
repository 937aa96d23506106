package shell

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
)

// input returns the stream and the delimiter that the options of read or mapfile name.
func (s *shell) input(options command.Options) (*proc.Stream, string) {
	delimiter := "\n"
	if options.Has("d") {
		delimiter = (options.Value("d") + "\x00")[:1]
	}
	return s.file(cmp.Or(options.Value("u"), "0")), delimiter
}

func (s *shell) read(args []string) status {
	options, names := command.ParseLeading(args, "adnNptui")
	stream, delimiter := s.input(options)
	line, whole := stream.ReadUntil(delimiter)
	if !options.Has("r") {
		line = unescape(line, `\ "'$`)
	}
	if options.Has("t") {
		s.p.Pause()
	}
	switch {
	case options.Has("a"):
		var values []string
		for _, field := range s.split([]piece{{text: line, split: true}}) {
			values = append(values, joined(field))
		}
		s.store(options.Value("a"), array(values))
	case len(names) == 0:
		s.set("REPLY", line)
	default:
		s.distribute(line, names)
	}
	if line == proc.Maybe {
		return truth(s.p.Either("", true))
	}
	return truth(whole || !proc.Known(line))
}

// distribute gives each name a field of line, and the last one the rest.
func (s *shell) distribute(line string, names []string) {
	separators, unknown := s.separators(), !proc.Known(line)
	spaces := strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\n", r) {
			return r
		}
		return -1
	}, separators)
	line = strings.Trim(line, spaces)
	for i, name := range names {
		value := line
		if at := strings.IndexAny(line, separators); at >= 0 && i < len(names)-1 {
			value, line = line[:at], strings.TrimLeft(line[at:], spaces)
			if line != "" && strings.Contains(separators, line[:1]) {
				line = strings.TrimLeft(line[1:], spaces)
			}
		} else if line = ""; unknown {
			line = proc.Maybe
		}
		s.set(name, value)
	}
}

func (s *shell) mapfile(args []string) status {
	options, names := command.ParseLeading(args, "dnOsuCc")
	stream, delimiter := s.input(options)
	var lines []string
	for stream.Peek() != "" && len(lines) < maxItems {
		line, whole := stream.ReadUntil(delimiter)
		if whole && !options.Has("t") && delimiter != "\x00" {
			line += delimiter
		}
		lines = append(lines, line)
	}
	s.store(cmp.Or(strings.Join(names, ""), "MAPFILE"), array(lines))
	return status{}
}

func (s *shell) getopts(args []string) status {
	if len(args) < 2 {
		return code(2)
	}
	letters, name, words := args[0], args[1], s.args
	if len(args) > 2 {
		words = args[2:]
	}
	index, _ := strconv.Atoi(s.value("OPTIND"))
	index = max(index, 1)
	if index > len(words) || len(words[index-1]) < 2 || words[index-1][0] != '-' || words[index-1] == "--" {
		if index <= len(words) && words[index-1] == "--" {
			s.set("OPTIND", strconv.Itoa(index+1))
		}
		s.set(name, "?")
		return code(1)
	}
	word := words[index-1]
	at := min(s.optionAt+1, len(word)-1)
	letter, rest, value := word[at:at+1], word[at+1:], ""
	if rest == "" {
		index, at = index+1, 0
	}
	switch {
	case letter == ":" || !strings.Contains(letters, letter):
		letter, value = "?", letter
	case !strings.Contains(letters, letter+":"):
	case rest != "":
		value, index, at = rest, index+1, 0
	case index <= len(words):
		value, index = words[index-1], index+1
	case letters[0] == ':':
		letter, value = ":", letter
	default:
		letter = "?"
	}
	s.set(name, letter)
	s.set("OPTARG", value)
	s.set("OPTIND", strconv.Itoa(index))
	s.optionAt = at
	return status{}
}
