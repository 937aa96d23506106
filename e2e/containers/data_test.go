//go:build e2e

package containers

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/result"
)

const databasePod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "db"}, "spec": {%s
  "containers": [{"name": "db", "image": "localhost/db:1", %s
    "volumeMounts": [{"name": "data", "mountPath": "/var/lib/postgresql/data"}]}],
  "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}}`

// TestNoRemedyLosesADatabase fills a volume with the original workload, and applies
// each remedy to a copy. Before its Job has run, the pod must have the row or stop
// with a message. Afterwards it must have the row, on a second start too.
func TestNoRemedyLosesADatabase(t *testing.T) {
	rig.NeedDebian(t)
	t.Parallel()
	const ownUser = `"securityContext": {"runAsUser": 999, "runAsGroup": 999, "fsGroup": 999},`
	for name, pod := range map[string]string{
		"root-that-switches": fmt.Sprintf(databasePod, "", ""),
		"own-user":           fmt.Sprintf(databasePod, ownUser, ""),
		"subdirectory":       fmt.Sprintf(databasePod, ownUser, `"env": [{"name": "PGDATA", "value": "/var/lib/postgresql/data/db"}],`),
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "testdata/postgres-data")
			p.write("pod.json", pod)
			original := p.newDatabase("")
			original.fill()

			image := "--image=localhost/db:1=" + original.archive
			remedies := p.judged(1, "scan", "pod.json", image, "--dockerfile=localhost/db:1=Dockerfile").Remedies
			if result.Choose(remedies, "") == nil {
				t.Fatalf("there is no default among %+v", remedies)
			}
			for _, remedy := range remedies {
				if slices.ContainsFunc(remedy.Harms, func(harm result.Harm) bool { return harm.Kind == result.DataNotFound }) {
					t.Logf("--remedy %s is refused unless it is named: %s", remedy.ID, remedy.Harms[0].Message)
					continue
				}
				t.Run(remedy.ID, func(t *testing.T) {
					fixed := &project{T: t, dir: t.TempDir(), env: p.env}
					fixed.check(os.CopyFS(fixed.dir, os.DirFS(p.dir)))
					fixed.sccfit(0, "fix", "--write", "--in-place", "--remedy="+remedy.ID, "pod.json", image, "--dockerfile=localhost/db:1=Dockerfile")
					fixed.newDatabase(original.name).wantRow(remedy)
				})
			}
		})
	}
}

// database is a project's pod.json, with its image built and a volume for its claim.
type database struct {
	*project
	name, tag, archive string // name is the volume's, and the server's
	pod                corev1.Pod
}

// newDatabase starts its volume as a copy of another, if one is named.
func (p *project) newDatabase(from string) *database {
	d := &database{project: p, name: fmt.Sprintf("sccfit-e2e-%d-%s", os.Getpid(), strings.ToLower(strings.ReplaceAll(p.Name(), "/", "-")))}
	d.tag = "localhost/" + d.name
	d.archive = p.buildArchive(d.tag)
	p.build(d.tag)
	p.decode("pod.json", &d.pod)
	p.podman("volume", "create", d.name)
	p.Cleanup(func() {
		d.stop()
		p.podman("volume", "rm", d.name)
		p.podman("untag", d.tag, d.tag)
	})
	if from == "" {
		d.asRoot("mkdir -m 700 /data/lost+found; chown 0:0 /data; chmod 755 /data")
	} else {
		d.asRoot("cp -a /from/. /data", "--volume="+from+":/from")
	}
	return d
}

func (d *database) run(flags ...string) rig.Outcome {
	return rig.Run(d, d.command("podman", slices.Concat([]string{"run", "--pull=never", "--network=none"}, smallLimits, flags)...))
}

func (d *database) asRoot(script string, flags ...string) {
	d.Helper()
	if ran := d.run(append(flags, "--rm", "--user=0", "--volume="+d.name+":/data:nocopy", "--entrypoint=sh", d.tag, "-ec", script)...); ran.Status != 0 {
		d.Fatalf("%s: %s", script, ran.Stderr)
	}
}

// fill runs the workload as plain Kubernetes would, and stores a row.
func (d *database) fill() {
	context := cmp.Or(d.pod.Spec.SecurityContext, &corev1.PodSecurityContext{})
	// initdb takes only an empty directory of its own, which an administrator once prepared.
	if d.asRoot("rmdir /data/lost+found"); context.RunAsUser != nil && len(d.pod.Spec.Containers[0].Env) == 0 {
		d.asRoot("chown 999 /data")
	}
	user := "0:0"
	if context.RunAsUser != nil {
		user = fmt.Sprint(*context.RunAsUser, ":", *context.RunAsGroup)
	}
	if log := d.start(context, func(string) []string { return []string{"--user=" + user} }); log != "" {
		d.Fatalf("the original does not start: %s", log)
	}
	if answer := d.query("create table orders as select 'the row' as item; checkpoint"); answer.Status != 0 {
		d.Fatal(answer.Stderr)
	}
	d.stop()
	d.asRoot("mkdir -m 700 /data/lost+found")
}

// wantRow starts the pod as OpenShift admits it.
func (d *database) wantRow(remedy result.Remedy) {
	manifests, _ := filepath.Glob(filepath.Join(d.dir, "*.yaml")) // a grant's, if there is one
	judged := d.judged(0, slices.Concat([]string{"scan", "pod.json", "--max-privilege=root", "--image=localhost/db:1=" + d.archive}, manifests)...)
	identity := func(name string) []string {
		c := judged.Containers[slices.IndexFunc(judged.Containers, func(c result.Container) bool { return c.Name == name })]
		flags := []string{"--cap-drop=ALL", "--user=" + engineID(*c.UID) + ":" + engineID(*c.GID)}
		if *c.UID == 0 {
			flags = append(flags, "--cap-add="+strings.Join(c.Capabilities, ","))
		}
		return flags
	}
	starts := func(when string) (log string) {
		defer d.stop()
		if log = d.start(judged.Admission.PodSecurityContext, identity); log != "" {
			return log
		}
		if answer := d.query("select item from orders"); strings.TrimSpace(answer.Stdout) != "the row" {
			d.Fatalf("%s, it runs without the row: %s", when, answer.Stderr)
		}
		return ""
	}
	for _, plan := range remedy.Data {
		if !plan.Required {
			continue
		}
		log := starts("before the Job")
		if log == "" || !strings.Contains(log, "/var/lib/postgresql/data") {
			d.Fatalf("a Job is said to be required, but the pod does not stop with a message about its data: %q", log)
		}
		d.Logf("before the Job it stops: %s", log)
		d.runJob(plan.Job.YAML)
		d.runJob(plan.Job.YAML) // as after an interruption
	}
	for _, when := range []string{"on the first start", "on the second start"} {
		if log := starts(when); log != "" {
			d.Fatalf("%s it stops: %s", when, log)
		}
	}
}

// engineID is an ID as the engine can have it.
func engineID(id int64) string {
	return strings.ReplaceAll(strconv.FormatInt(id, 10), "1000190000", assignedID())
}

// runJob runs it in the database's image, which has the same tools as the Job's own.
func (d *database) runJob(text string) {
	var job batchv1.Job
	d.check(yaml.UnmarshalStrict([]byte(strings.ReplaceAll(text, "1000190000", assignedID())), &job))
	context, c := job.Spec.Template.Spec.SecurityContext, job.Spec.Template.Spec.Containers[0]
	flags := slices.Concat(d.mount(context), []string{"--rm", fmt.Sprint("--user=", *context.RunAsUser, ":", *context.RunAsGroup)})
	if ran := d.run(slices.Concat(flags, d.containerFlags(c))...); ran.Status != 0 {
		d.Fatalf("the Job fails: %s\n%s", ran.Stderr, text)
	}
}

// mount does to the volume what the kubelet does for a pod, and returns the flags for the pod's group.
func (d *database) mount(pod *corev1.PodSecurityContext) []string {
	if pod.FSGroup == nil {
		return nil
	}
	group := engineID(*pod.FSGroup)
	script := "chgrp -hR " + group + " /data; chmod -R ug+rw /data; find /data -type d -exec chmod ug+x,g+s {} +"
	if policy := pod.FSGroupChangePolicy; policy != nil && *policy == corev1.FSGroupChangeOnRootMismatch {
		script = `[ -z "$(find /data -maxdepth 0 -group ` + group + ` -perm -2770)" ] || exit 0; ` + script
	}
	d.asRoot(script)
	return []string{"--group-add=" + group}
}

func (d *database) containerFlags(c corev1.Container) []string {
	return append([]string{"--volume=" + d.name + ":" + c.VolumeMounts[0].MountPath + ":nocopy"}, processArguments(c, d.tag)...)
}

// start runs the init containers and then the server. It returns the log of the one that stops, if one does.
func (d *database) start(pod *corev1.PodSecurityContext, identity func(container string) []string) string {
	group := d.mount(pod)
	for _, c := range d.pod.Spec.InitContainers {
		if ran := d.run(slices.Concat([]string{"--rm"}, group, identity(c.Name), d.containerFlags(c))...); ran.Status != 0 {
			return cmp.Or(ran.Stderr, "no message")
		}
	}
	server := d.pod.Spec.Containers[0]
	if ran := d.run(slices.Concat([]string{"--detach", "--name=" + d.name}, group, identity(server.Name), d.containerFlags(server))...); ran.Status != 0 {
		d.Fatal(ran.Stderr)
	}
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(300 * time.Millisecond) {
		if d.query("select 1").Status == 0 {
			return ""
		}
		if d.podman("inspect", "--format={{.State.Running}}", d.name) != "true" {
			return cmp.Or(rig.Run(d, d.command("podman", "logs", "--tail=3", d.name)).Stderr, "no message")
		}
	}
	d.Fatal("the server neither answers nor ends")
	return ""
}

func (d *database) query(sql string) rig.Outcome {
	return rig.Run(d, d.command("podman", "exec", d.name, "psql", "--username=postgres", "--host=127.0.0.1", "--tuples-only", "--command="+sql))
}

func (d *database) stop() { d.podman("rm", "--force", "--time=20", "--ignore", d.name) }
