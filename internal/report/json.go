package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/sccfit/sccfit/internal/parallel"
	"github.com/sccfit/sccfit/internal/result"
)

// writeJSON gives what encodeJSON would. It encodes the results a few at a time and on every core, since an estate's take tens of megabytes.
func writeJSON(out io.Writer, report *result.Report, _ Style) error {
	if len(report.Results) == 0 {
		return encodeJSON(out, report)
	}
	const opening, margin, atOnce = "\n  \"results\": [", "    ", 128
	rest, frame := *report, &bytes.Buffer{}
	rest.Results = []result.Result{}
	if err := encodeJSON(frame, rest); err != nil {
		return err
	}
	head, tail, _ := bytes.Cut(frame.Bytes(), []byte(opening)) // no JSON string holds a newline
	buffered, separator := bufio.NewWriterSize(out, 64<<10), string(head)+opening
	texts, failures := make([]bytes.Buffer, atOnce), make([]error, atOnce)
	for some := range slices.Chunk(report.Results, atOnce) {
		parallel.Each(len(some), func(i int) {
			texts[i].Reset()
			failures[i] = newEncoder(&texts[i], margin).Encode(&some[i])
		})
		if err := errors.Join(failures...); err != nil {
			return err
		}
		for i := range some { // Flush has any error
			_, _ = buffered.WriteString(separator + "\n" + margin)
			_, _ = buffered.Write(bytes.TrimSuffix(texts[i].Bytes(), []byte("\n")))
			separator = ","
		}
	}
	_, _ = buffered.WriteString("\n  " + string(tail))
	return buffered.Flush()
}

func encodeJSON[T any](out io.Writer, value T) error { return newEncoder(out, "").Encode(value) }

func newEncoder(out io.Writer, margin string) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(margin, "  ")
	return encoder
}
