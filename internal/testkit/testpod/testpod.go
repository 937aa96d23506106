// Package testpod lets a test describe a pod and its image in a few lines.
package testpod

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Case is a pod with one container, in a project with the range 1000190000/10000.
type Case struct {
	Release   string // 4.18 if empty
	Spec      string // more of the pod's spec, as the entries of a flow mapping
	Container string // the same, for its container
	Objects   string // more YAML documents

	// Script is what the image runs, under set -e. With none, images are left out.
	Script string
	User   string // the image's USER; app, who is 500:500, if empty
	Files  string // more of the image, as testimage.Parse reads it
}

// Grant returns a document that lets the pod's account use a default SCC.
func Grant(name string) string {
	return fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %s},
  roleRef: {kind: ClusterRole, name: %q}, subjects: [{kind: ServiceAccount, name: default}]}`, name, scc.RoleName(name))
}

const baseImage = `
cmd /start.sh
env PATH=/usr/bin:/bin
dir /tmp 1777
link /bin usr/bin
file /etc/passwd
| root:x:0:0::/root:/bin/sh
| app:x:500:500::/home/app:/bin/sh
file /etc/group
| root:x:0:
| app:x:500:
`

// Facts works out what happens to the pod.
func (c Case) Facts(t testing.TB) *facts.Pod {
	t.Helper()
	manifest := fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: app}\nspec: {containers: [{name: app, image: app, %s}], %s}\n---\n%s\n",
		c.Container, c.Spec, c.Objects)
	read := source.Load(t.Context(), []string{source.Stdin}, source.Options{Stdin: strings.NewReader(manifest)})
	release, err := scc.ParseRelease(cmp.Or(c.Release, "4.18"))
	if err != nil || len(read.Problems) > 0 {
		t.Fatal(err, read.Problems)
	}
	standIn := scc.Allocation{UIDs: scc.Range{Min: 1000190000, Max: 1000199999}, Level: "s0:c14,c4"}
	inputs := facts.Inputs{Policy: scc.NewPolicy(release, standIn, scc.Defaults(release)).With(read.Policy), Scope: &read.Scope}
	if c.Script != "" {
		image := c.image(t)
		inputs.Images = func(*workload.Workload, *corev1.Container) (*imagescan.Image, error) { return image, nil }
	}
	return facts.Explain(read.Workloads[0], inputs)
}

func (c Case) image(t testing.TB) *imagescan.Image {
	lines := []string{"user " + cmp.Or(c.User, "app"), baseImage}
	for program := range strings.FieldsSeq("sh cat chmod chown cp gosu id ln mkdir mv sed touch useradd") {
		lines = append(lines, "program /usr/bin/"+program)
	}
	lines = append(lines, "file /start.sh 0755", "| #!/bin/sh", "| set -e", "| "+strings.ReplaceAll(c.Script, "\n", "\n| "), "layer RUN more", c.Files)
	reader, err := imagescan.NewReader(imagescan.Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	image, err := reader.Read(t.Context(), testimage.MustParse(t, strings.Join(lines, "\n")).Layout(t))
	if err != nil {
		t.Fatal(err)
	}
	return image
}
