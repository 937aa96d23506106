package tree

import (
	"errors"
	"slices"
	"testing"

	"github.com/sccfit/sccfit/imagescan/model"
)

func sample() *Tree {
	t := New()
	t.Put("/run/app.pid", Meta{Type: model.Regular, Mode: 0o644, Content: Text("1")})
	t.Put("/var/run", Meta{Type: model.Symlink, Link: "../run"})
	t.Put("/up", Meta{Type: model.Symlink, Link: "../../.."})
	t.Put("/loop", Meta{Type: model.Symlink, Link: "/loop"})
	t.Put("/opt", Meta{Type: model.Directory, Unlisted: &model.Origin{Line: 3}})
	return t
}

func TestResolve(t *testing.T) {
	tests := []struct {
		name     string
		noFollow bool
		want     string
		err      error
	}{
		{name: "/var/run/app.pid", want: "/run/app.pid"},
		{name: "/var/run", noFollow: true, want: "/var/run"},
		{name: "/var/run/", noFollow: true, want: "/run"},
		{name: "/var/run/../opt", want: "/opt"},
		{name: "/up/run", want: "/run"},
		{name: "/var/run/a/b", want: "/run/a/b", err: ErrNotExist},
		{name: "/opt/tool", want: "/opt/tool", err: ErrUnknown},
		{name: "/run/app.pid/x", want: "/run/app.pid/x", err: ErrNotDir},
		{name: "/loop", want: "/loop", err: ErrLoop},
	}
	for _, tt := range tests {
		found, err := sample().Resolve(tt.name, Lookup{NoFollow: tt.noFollow})
		if found.Path != tt.want || !errors.Is(err, tt.err) {
			t.Errorf("Resolve(%s) = %s, %v; want %s, %v", tt.name, found.Path, err, tt.want, tt.err)
		}
	}
}

func TestForksAreIndependent(t *testing.T) {
	base := sample()
	fork := base.Fork()
	fork.Update("/run/app.pid", func(m *Meta) { m.Mode = 0o600 })
	fork.Remove("/opt")
	base.Put("/run/new", Meta{Type: model.Regular})

	if base.At("/run/app.pid").Mode != 0o644 || base.At("/opt") == nil {
		t.Error("a change to the fork reached the base")
	}
	if fork.At("/run/new") != nil {
		t.Error("a change to the base reached the fork")
	}
}

func TestGraftCopies(t *testing.T) {
	files := sample()
	files.Graft("/srv/copy", files, "/run")
	files.Remove("/run/app.pid")

	var paths []string
	_ = files.Walk("/srv", func(path string, _ *Node) error {
		paths = append(paths, path)
		return nil
	})
	if want := []string{"/srv", "/srv/copy", "/srv/copy/app.pid"}; !slices.Equal(paths, want) {
		t.Errorf("walked %v, want %v", paths, want)
	}
}
