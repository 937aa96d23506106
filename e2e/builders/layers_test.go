//go:build e2e && linux

package builders

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// randomLayers lists entries as no builder would: without their parents, twice, or linked into a lower layer.
func randomLayers(r *rand.Rand) string {
	lines := []string{"dir /a 1777\ndir /a/d 0770 5:5\nfile /a/d/f 0600\nfile /a/f\ndir /b 2775 0:5\nlink /l a"}
	for range 2 {
		lines = append(lines, "layer")
		for _, name := range []string{pick(r, "/a", "/a/d", "/l"), pick(r, "/b", "/b/d", "/a/d/e")} {
			access := fmt.Sprintf(" %s %d:%d", pick(r, "0700", "0775", "0644"), r.IntN(2), r.IntN(2))
			lines = append(lines, pick(r,
				"dir "+name+access, "file "+name+"/n"+access, "file "+name+"/n\ndir "+name+access, "remove "+name+"/f", "opaque "+name, "opaque /",
				"remove "+name+"\ndir "+name+access, "dir "+name+access+"\nopaque "+name, "file "+name+"/n\nhardlink "+name+"/h "+name+"/n"+access,
				pick(r, "remove "+name+"/d", "file "+name+"/n\nfile "+name+"/n", "hardlink "+name+"/h /a/f"),
			))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestGeneratedLayers(t *testing.T) {
	b, refused := newBuildah(t), 0
	for seed := range seeds() {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			text := randomLayers(rand.New(rand.NewPCG(uint64(seed), 0)))
			image := testimage.MustParse(t, text)
			image.Verbatim = true
			layout := image.Layout(t)
			modelled, err := read(t, strings.TrimPrefix(layout, "oci:"))
			pull := rig.Run(t, b.command("pull", "--quiet", "oci:"+strings.TrimPrefix(layout, "oci:")))
			if (err == nil) != (pull.Status == 0) {
				t.Fatalf("%ssccfit says: %v\nBuildah says: %s", text, err, pull.Stderr)
			}
			if err != nil {
				refused++
				return
			}
			c := comparison{root: b.mount(t, strings.TrimSpace(pull.Stdout)), model: modelled}
			if c.compare("/", func(string) bool { return true }); len(c.wrong) > 0 || c.exact != c.entries {
				t.Errorf("%s%d of %d entries agree\n%s", text, c.exact, c.entries, strings.Join(c.wrong, "\n"))
			}
		})
	}
	if refused == 0 || refused > seeds()/2 {
		t.Errorf("%d images cannot be pulled: some should be, and most not", refused)
	}
}
