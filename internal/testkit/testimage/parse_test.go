package testimage

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParse(t *testing.T) {
	got := MustParse(t, `
		# a comment
		expose 80
		cmd ["a", "b c"]
		file /a 0 1:2
		| one
		|
		|   two
		layer RUN x
		link /b a`)
	want := Image{Ports: []string{"80/tcp"}, Cmd: []string{"a", "b c"}, Layers: []Layer{
		{Files: []File{{Path: "/a", UID: 1, GID: 2, Mode: NoAccess, Content: "one\n\n  two\n"}}},
		{CreatedBy: "RUN x", Files: []File{{Path: "/b", Type: Symlink, Link: "a"}}},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for _, mistake := range []string{"flie /a", "file /a 0999", "link /a", "| text"} {
		if _, err := Parse("dir /d\n" + mistake); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") {
			t.Errorf("%q: %v, want an error on line 2", mistake, err)
		}
	}
}
