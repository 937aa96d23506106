//go:build unix

package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

var yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")

// snippet parses the first YAML after a heading of docs/ci.md.
func snippet(t *testing.T, heading string) *document.Node {
	t.Helper()
	page, err := os.ReadFile(checkout.Path("docs", "ci.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "# "+heading+"\n")
	root, err := document.Parse(yamlBlock.FindStringSubmatch(section)[1])
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func texts(nodes []*document.Node, keys ...string) (all []string) {
	for _, node := range nodes {
		all = append(all, node.Text(keys...))
	}
	return all
}

// Each job's commands are run as its service would run them, on a harmless commit and on a privileged one.
func TestTheDocumentedJobsBlock(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	hooks, err := document.Drafts(nil).Parse(checkout.Path(".pre-commit-hooks.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	step, hook := snippet(t, "Tekton").All("spec", "steps")[0], snippet(t, "pre-commit").All("repos")[0].All("hooks")[0]
	offered := hooks.All()[slices.Index(texts(hooks.All(), "id"), hook.Text("id"))]
	for name, job := range map[string]struct{ commands, leaves []string }{
		"GitHub":     {texts(snippet(t, "GitHub Actions").All("jobs", "gate", "steps"), "run"), []string{"sccfit.sarif", "summary.md"}},
		"GitLab":     {texts(snippet(t, "GitLab CI").All("sccfit", "script")), []string{"sccfit.xml", "sccfit-quality.json", "sccfit.html"}},
		"Tekton":     {[]string{strings.Join(texts(append(step.All("command"), step.All("args")...)), " ")}, []string{"sccfit.html"}},
		"pre-commit": {[]string{offered.Text("entry") + " " + strings.Join(texts(hook.All("args")), " ")}, nil},
	} {
		steps := slices.DeleteFunc(job.commands, func(command string) bool { return command == "" || strings.HasPrefix(command, "go install") })
		for privileged, want := range map[string]int{"false": 0, "true": 1} {
			dir := t.TempDir()
			script := exec.CommandContext(t.Context(), "sh", "-ec", twoCommits+"("+strings.Join(steps, ")\n(")+")")
			script.Dir, script.Env = dir, []string{
				"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "PRIVILEGED=" + privileged, "RUNNER_TEMP=" + t.TempDir(), "GITHUB_STEP_SUMMARY=summary.md",
			}
			if output, _ := script.CombinedOutput(); script.ProcessState.ExitCode() != want || !strings.Contains(string(output), "The gate") {
				t.Errorf("%s, with privileged: %s: %s\n%s", name, privileged, script.ProcessState, output)
			}
			for _, file := range job.leaves {
				if _, err := os.Stat(filepath.Join(dir, file)); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			}
		}
	}
}

const twoCommits = `
commit() {
  echo "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, securityContext: {privileged: $1}}]}}" > deploy/a.yaml
  git add .
  git -c user.name=test -c user.email=test@example.invalid commit --quiet --allow-empty -m "$1"
}
git init --quiet
mkdir deploy
echo '{version: 1, no-images: true}' > .sccfit.yaml
commit false
commit "$PRIVILEGED"
`
