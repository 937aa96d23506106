package rewrite

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/imagescan/internal/dockerfile/dockerfiletest"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// describeImage is all that matters about an image. A USER by name equals its number.
// It leaves out the entries that are in doubt in another tree.
func describeImage(files *tree.Tree, config model.Config, doubts *tree.Tree) []string {
	user := strings.NewReplacer("app", "1001", "root", "0").Replace(config.User)
	all := []string{fmt.Sprintf("%s %s %q %q %q %q", user, config.WorkingDir, config.Entrypoint, config.Cmd, slices.Sorted(slices.Values(config.Env)), config.Volumes)}
	_ = files.Walk("/", func(name string, node *tree.Node) error {
		if other := doubts.At(name); other != nil && other.Doubt != 0 {
			return nil
		}
		text, _ := node.Read()
		all = append(all, fmt.Sprintf("%q %s %q", name, dockerfiletest.Describe(files, name), text))
		return nil
	})
	return all
}

// checkRoundTrip fixes a project. Its model must then be what the plan promised,
// and so must the old image reconciled with it, and a second fix must do nothing.
func checkRoundTrip(t dockerfiletest.T, project dockerfiletest.Project, changes []model.Change, fromBuilt bool) {
	t.Helper()
	built, start := project.Build(), project.Model()
	disputed := start.Files
	if reconciled := project.Reconcile(built); reconciled.NeedsRebuild || reconciled.Stale != "" {
		t.Fatal("an untouched project does not fit its image: ", reconciled.Stale, "\n", string(start.Source.Raw))
	} else if fromBuilt {
		start = reconciled
	}
	plan, rewrites, err := rewriteOf(start, changes)
	if err != nil {
		t.Fatal(err, "\n", string(start.Source.Raw))
	}
	for _, r := range rewrites {
		name, _ := filepath.Rel(project.Dir, r.Path)
		project.Write(name, string(r.After))
	}
	after := project.Reconcile(built)
	story := fmt.Sprintf("\nbefore:\n%s\nafter:\n%s", start.Source.Raw, after.Source.Raw)
	if after.Stale != "" || after.NeedsRebuild != (len(rewrites) > 0) {
		t.Fatal("stale: ", after.Stale, "; needs a rebuild: ", after.NeedsRebuild, story)
	}
	for name, build := range map[string]*dockerfile.Build{"model": project.Model(), "reconciled image": after} {
		doubts := tree.New()
		if fromBuilt || build == after { // a built image is what one builder made
			doubts = disputed
		}
		if diff := cmp.Diff(describeImage(plan.Files, plan.Config, doubts), describeImage(build.Files, build.Config, doubts)); diff != "" {
			t.Fatal("the ", name, " is not what was planned:\n", diff, story)
		}
		if _, again, err := rewriteOf(build, changes); err != nil || len(again) > 0 {
			t.Fatal("a second fix of the ", name, fmt.Sprintf(" gives %q, %v", again, err), story)
		}
	}
}

var (
	anyImageLines = []string{
		"COPY a.conf /etc/", "COPY --chown=app --chmod=600 a.conf /etc/a.conf", "COPY start.sh /", "COPY --chown=app:staff www /www",
		"COPY --from=base /etc/app.conf /run/", "COPY <<EOF /etc/doc\none\ntwo\nEOF", "copy a.conf start.sh \\\n  /run/",
		"USER app", "USER 0", "WORKDIR /work", "ENV HOME=/old", "ENV A=1 HOME=/x", "VOLUME /work", "EXPOSE 80", "# note", "", "CMD server",
	}
	shellLines = []string{
		"USER root\nRUN mkdir -p /srv/a && chown -R app:staff /srv && chmod 2750 /srv", "USER 0\nRUN chmod -R go-r /etc",
		"USER 0\nRUN setcap cap_net_bind_service=+ep /bin/server", "USER 0\nRUN touch /run/pid\nUSER app", "FROM one",
	}
)

func TestRewritesKeepTheirPromise(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" { // the same cases on every run, unless others are asked for
		_ = seed.Set("1")
	}
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.SampledFrom([]string{"base", "base", "vendor", "distroless"}).Draw(t, "base")
		pool := anyImageLines
		if base != "distroless" {
			pool = slices.Concat(pool, shellLines)
		}
		lines := rapid.SliceOfNDistinct(rapid.SampledFrom(pool), 0, 7, rapid.ID).Draw(t, "lines")
		text := "FROM " + base + " AS one\n" + strings.Join(lines, "\n") + "\n"
		if rapid.Bool().Draw(t, "CRLF") {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		dir, err := os.MkdirTemp(root, "")
		if err != nil {
			t.Fatal(err)
		}
		project := dockerfiletest.New(t, dir, text, sampleContext)
		changes := rapid.SliceOfN(rapid.SampledFrom(possibleChanges(project.Model().Files, base != "distroless")), 1, 4).Draw(t, "changes")
		checkRoundTrip(t, project, changes, rapid.Bool().Draw(t, "from the built image"))
	})
}

func possibleChanges(files *tree.Tree, hasShell bool) []model.Change {
	changes := []model.Change{
		{Op: model.OpSetUser, Value: "1001"}, {Op: model.OpSetEnv, Name: "HOME", Value: `/t "m" $p\`},
		{Op: model.OpMakeDir, Path: "/data/new dir"}, {Op: model.OpMakeDir, Path: "/srv/b/c"}, share("/var/run", model.Write),
	}
	for _, name := range []string{"/data", "/etc/a.conf", "/etc/app.conf", "/start.sh", "/www", "/www/index", "/srv", "/work", "/run/a.conf", "/run/app.conf"} {
		if node := files.At(name); node != nil {
			changes = append(changes, share(name, readWrite), model.Change{Op: model.OpSetMode, Path: name, Mode: 0o751},
				model.Change{Op: model.OpShare, Path: name, Access: readWrite | model.Execute, Recursive: true})
		}
	}
	if !hasShell {
		return changes
	}
	changes = append(changes, model.Change{Op: model.OpDropCapabilities, Path: "/bin/server"}, model.Change{Op: model.OpMakeFile, Path: "/var/it's/$pid"},
		model.Change{Op: model.OpMakeLink, Path: "/etc/first run", Value: "/srv/done"})
	for _, name := range []string{"/etc/a.conf", "/etc/app.conf", "/etc/doc", "/start.sh"} {
		if text, err := files.ReadFile(name); err == nil {
			lines := strings.SplitAfter(string(text), "\n")
			changes = append(changes, edit(name, 2, lines[1], "if [ \"$(id -u)\" = 0 ]; then\n"+lines[1]+"fi # a|b & \\1 'c'\n"))
		}
	}
	return changes
}
