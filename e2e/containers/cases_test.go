//go:build e2e

package containers

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/e2e/rig"
)

var (
	cases  = flag.String("cases", filepath.Join(rig.Root(), "fixtures/runtime/shell-*"), "the runtime cases to use, as a `glob`")
	images = flag.String("images", "", "a `directory` with an OCI layout for each case, to save building them")
)

// eachCase marks every case in a copy of its own, and logs how many got each
// mark. Of those that are not skipped, a share must get the good one.
func eachCase(t *testing.T, good string, share float64, mark func(p *project, name string) string) {
	files, _ := filepath.Glob(filepath.Join(*cases, "case.json")) // a bad pattern matches nothing, which fails below
	cache := "XDG_CACHE_HOME=" + t.TempDir()                      // the cases share most of their layers
	var mutex sync.Mutex
	tally, marked := map[string]int{}, 0
	t.Cleanup(func() {
		if t.Logf("of %d: %v", marked, tally); tally[good] == 0 || float64(tally[good]) < share*float64(marked) {
			t.Errorf("fewer than %.0f%% are %s", 100*share, good)
		}
	})
	for _, file := range files {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			p := newProject(t, dir)
			p.env = append(p.env, cache)
			if _, err := os.Stat(filepath.Join(p.dir, "pod.json")); err != nil {
				p.write("pod.json", plainPod)
			}
			got := mark(p, filepath.Base(dir))
			mutex.Lock()
			defer mutex.Unlock()
			tally[got]++
			marked++
		})
	}
}

const plainPod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "app"}, "spec": {"containers": [{"name": "app", "image": "localhost/app"}]}}`

// record is what happened to a case under restricted-v2.
type record struct {
	Works, Refused bool
	UID, GID       int64
	Log            string
	FailsAnywhere  bool // under anyuid too
}

func (p *project) recorded() record {
	var recorded struct{ Outcomes map[string]record }
	p.decode("case.json", &recorded)
	restricted := recorded.Outcomes["restricted-v2"]
	restricted.FailsAnywhere = !restricted.Works && !recorded.Outcomes["anyuid"].Works
	return restricted
}

func (p *project) decode(name string, into any) {
	text, err := os.ReadFile(filepath.Join(p.dir, name))
	p.check(err)
	p.check(json.Unmarshal(text, into))
}

func (p *project) caseReference() string {
	var pod corev1.Pod
	p.decode("pod.json", &pod)
	return pod.Spec.Containers[0].Image
}

// caseImage is the flag that supplies a case's image, as it was recorded.
func (p *project) caseImage(name string) string {
	if *images == "" {
		return p.caseBuilt()
	}
	return "--image=" + p.caseReference() + "=oci:" + filepath.Join(*images, name)
}

// caseBuilt is the flag that supplies it from the files as they are now.
func (p *project) caseBuilt() string {
	return "--image=" + p.caseReference() + "=" + p.buildArchive("localhost/sccfit-e2e/"+strings.ToLower(p.Name()))
}

func (p *project) caseDockerfile() string { return "--dockerfile=" + p.caseReference() + "=Dockerfile" }
