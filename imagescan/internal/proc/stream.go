package proc

import "strings"

// Stream is an open file, a pipe or a terminal. The nil Stream is /dev/null.
type Stream struct {
	text  strings.Builder
	read  int
	write func(string) // if set, takes the text in place of the buffer
	log   bool         // it leads to the container's log
}

// IsKept reports whether what is printed goes to a file, a pipe or a variable.
func (s *Stream) IsKept() bool { return s != nil && !s.log }

// NewStream returns a pipe that holds text.
func NewStream(text string) *Stream {
	s := new(Stream)
	s.Print(text)
	return s
}

// Print adds text.
func (s *Stream) Print(text string) {
	switch {
	case s == nil || text == "":
	case s.write != nil:
		s.write(text)
	case s.text.Len()+len(text) <= MaxText:
		s.text.WriteString(text)
	case !strings.HasSuffix(s.text.String(), Unknown):
		s.text.WriteString(Unknown)
	}
}

// Peek returns what has not been read yet.
func (s *Stream) Peek() string {
	if s == nil {
		return ""
	}
	return s.text.String()[s.read:]
}

// ReadAll takes what has not been read yet.
func (s *Stream) ReadAll() string {
	text := s.Peek()
	if s != nil {
		s.read += len(text)
	}
	return text
}

// ReadUntil takes the text before the next delimiter, and reports whether there was one.
func (s *Stream) ReadUntil(delimiter string) (string, bool) {
	text, _, found := strings.Cut(s.Peek(), delimiter)
	if !found {
		return s.ReadAll(), false
	}
	s.read += len(text) + len(delimiter)
	return text, true
}
