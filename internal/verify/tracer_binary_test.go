package verify

import (
	"bytes"
	"debug/elf"
	"slices"
	"strings"
	"testing"
)

func TestTheTracerIsBuiltFromItsSourceAndKept(t *testing.T) {
	cache := t.TempDir()
	built := map[string][]byte{}
	for architecture, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		binary, err := tracerBinary(t.Context(), architecture, cache)
		if err != nil {
			t.Fatal(err)
		}
		file, err := elf.NewFile(bytes.NewReader(binary))
		if err != nil || file.Machine != machine || slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			t.Errorf("want a static program for %s: %v", architecture, err)
		}
		built[architecture] = binary
	}
	t.Setenv("PATH", t.TempDir())
	if kept, err := tracerBinary(t.Context(), "arm64", cache); err != nil || !bytes.Equal(kept, built["arm64"]) {
		t.Errorf("it was not kept: %v", err)
	}
	for architecture, want := range map[string]string{"amd64": "needs Go", "s390x": "no tracer for s390x"} {
		if _, err := tracerBinary(t.Context(), architecture, t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", architecture, err, want)
		}
	}
}
