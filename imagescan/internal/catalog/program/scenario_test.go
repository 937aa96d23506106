package program_test

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/dockerfile/rewrite"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/internal/startup"
	"github.com/sccfit/sccfit/imagescan/model"
)

const assignedUID = 1000190000

// files maps "PATH [UID:GID MODE]" to content. A path that ends with a slash is a
// directory, and content that starts with "-> " is a link. The default is root's
// and readable by all.
type files map[string]string

// scenario is one start of a program, by default as restricted-v2 runs it.
type scenario struct {
	name  string
	files files
	run   string // the command, whose first word is put in the image as a binary
	env   []string
	as    func(*model.Process)

	// want has "KIND PATH-OR-PORT" for each fault in order, with "?" after a doubt.
	want []string
	// at is the "FILE:LINE" of the first fault's last step, if it matters.
	at string
	// repaired says that the faults' own repairs leave no fault.
	repaired bool
	// opaque says that the program is not fully followed.
	opaque bool
	// unread says that the program's file is not known.
	unread bool
}

func asRoot(capabilities ...string) func(*model.Process) {
	return func(p *model.Process) { p.UID, p.Capabilities = new(int64), capabilities }
}

func readOnly(p *model.Process) { p.ReadOnlyRoot = true }

// with returns the files with more laid over them.
func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func (f files) tree(t *testing.T) *tree.Tree {
	image := tree.New()
	for _, spec := range slices.Sorted(maps.Keys(f)) {
		name, owner, _ := strings.Cut(spec, " ")
		meta := tree.Meta{Type: model.Regular, Mode: 0o644, Content: tree.Text(f[spec]), Size: int64(len(f[spec]))}
		switch target, isLink := strings.CutPrefix(f[spec], "-> "); {
		case isLink:
			meta = tree.Meta{Type: model.Symlink, Mode: 0o777, Link: target}
		case f[spec] == unlisted:
			meta = tree.Meta{Type: model.Directory, Mode: 0o755, Unlisted: &model.Origin{}}
		case strings.HasSuffix(name, "/"):
			meta = tree.Meta{Type: model.Directory, Mode: 0o755}
		case f[spec] == binary:
			meta = tree.Meta{Type: model.Regular, Mode: 0o755, Binary: true, Size: int64(len(name))}
		case strings.HasPrefix(f[spec], "#!"):
			meta.Mode = 0o755
		}
		if owner != "" {
			if _, err := fmt.Sscanf(owner, "%d:%d %o", &meta.UID, &meta.GID, &meta.Mode); err != nil {
				t.Fatalf("%q: %v", spec, err)
			}
		}
		image.Put(path.Clean(name), meta)
	}
	return image
}

const (
	binary   = "\x7fELF"
	unlisted = "a directory that an installer has written to"
)

var system = files{
	"/etc/passwd":    "root:x:0:0::/root:/bin/sh\napp:x:100:100::/home/app:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\nunbound:x:101:101::/:/bin/sh\n",
	"/etc/group":     "root:x:0:\napp:x:100:\n",
	"/bin/sh":        binary,
	"/tmp/ 0:0 1777": "",
	"/run/":          "",
	"/var/run":       "-> /run",
	"/var/log/":      "",
	"/var/lib/":      "",
}

func check(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			config := model.Config{Cmd: conf.Words(s.run), Env: s.env, WorkingDir: "/app", User: "app"}
			image := system.with(files{path.Join("/", config.Cmd[0]): binary}).with(s.files).tree(t)
			process := model.Process{UID: new(int64(assignedUID)), NoNewPrivileges: true, PortFloor: 1024}
			if s.as != nil {
				s.as(&process)
			}
			trace := startup.Trace(image, config, process, kernel.NewVolumes(nil))
			if got := summarize(trace); !slices.Equal(got, s.want) || (trace.Unread != "") != s.unread {
				t.Fatalf("got %q, want %q; unread: %q", got, s.want, trace.Unread)
			}
			if s.opaque && trace.Understood {
				t.Error("the start-up is called understood")
			}
			checkFaults(t, s, trace.Faults)
			if s.repaired {
				checkRepairs(t, image, config, process, trace.Faults)
			}
		})
	}
}

func checkFaults(t *testing.T, s scenario, faults []model.Fault) {
	for i, fault := range faults {
		if regexp.MustCompile(`\{(path|port|errno|error|reason|address)\}`).MatchString(fault.Log) {
			t.Errorf("the log line is not filled in: %s", fault.Log)
		}
		if step := fault.Steps[len(fault.Steps)-1]; i == 0 && s.at != "" && fmt.Sprintf("%s:%d", step.File, step.Line) != s.at {
			t.Errorf("the fault is at %+v, want %s", step, s.at)
		}
	}
}

func checkRepairs(t *testing.T, image *tree.Tree, config model.Config, process model.Process, faults []model.Fault) {
	var changes []model.Change
	for _, fault := range faults {
		if len(fault.Repairs) > 0 {
			changes = append(changes, fault.Repairs[0].Changes...)
		}
	}
	plan, err := rewrite.Apply(image, config, changes)
	if err != nil {
		t.Fatal(err)
	}
	if left := summarize(startup.Trace(plan.Files, plan.Config, process, kernel.NewVolumes(nil))); len(left) > 0 {
		t.Errorf("after %+v: %q", changes, left)
	}
}

func summarize(trace model.Trace) (faults []string) {
	for _, fault := range trace.Faults {
		text := strings.TrimSpace(string(fault.Kind) + " " + fault.Path)
		if fault.Port != 0 {
			text += " " + strconv.Itoa(fault.Port)
		}
		if fault.Doubt != "" {
			text += "?"
		}
		faults = append(faults, text)
	}
	return faults
}
