package quote

import (
	"slices"
	"testing"

	"mvdan.cc/sh/v3/shell"
)

func TestAShellReadsTheWordsBack(t *testing.T) {
	words := []string{"oc", "--type=json", "<namespace>", "${NS}", `it's "a=b"`, "", "a b", "x\ny", "~", "*", `[{"op":"test"}]`}
	got, err := shell.Fields(Command(words...), func(string) string { return "expanded" })
	if err != nil || !slices.Equal(got, words) {
		t.Errorf("%s is read as %q, %v", Command(words...), got, err)
	}
}

func TestHistoryIsNotExpanded(t *testing.T) {
	if got, want := Command("a!b", "#!/bin/sh 'x' y"), `'a!b' '#!/bin/sh '\''x'\'' y'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPlainWordsStayPlain(t *testing.T) {
	if got, want := Command("oc", "--image", "quay.io/a@sha256:0=oci:b"), "oc --image quay.io/a@sha256:0=oci:b"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
