package kustomize

import "os"

// hush keeps the library from warning of deprecated fields. It writes straight to
// os.Stderr, for every rendering, and so would scribble on the terminal UI.
// sccfit's own output is not held back: it took the real file at start-up.
type hush struct{ stderr *os.File }

func (h *hush) begin() {
	if h.stderr != nil {
		return
	}
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		h.stderr, os.Stderr = os.Stderr, null
	}
}

func (h *hush) end() {
	if h.stderr != nil {
		null := os.Stderr
		os.Stderr, h.stderr = h.stderr, nil
		_ = null.Close()
	}
}
