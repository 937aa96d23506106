package remedy

import (
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

func search(t *testing.T, c testpod.Case, options Options) ([]result.Remedy, []string) {
	t.Helper()
	pod := c.Facts(t)
	return NewPlanner(pod.Inputs.Scope.Workloads, options).Search(pod)
}

func TestPlans(t *testing.T) {
	tests := []struct {
		name string
		testpod.Case
		want []string // each plan's id, and its steps
	}{
		{
			name: "a vendor's empty scratch directory gets an emptyDir first",
			Case: testpod.Case{Script: "echo > /var/cache/app/x", Files: "dir /var/cache/app 500:500"},
			want: []string{"manifest: mount an emptyDir on /var/cache/app", "image: let group 0 write /var/cache/app; set USER 500"},
		},
		{
			name: "no emptyDir goes over shipped files",
			Case: testpod.Case{Script: "echo > /var/cache/app/x", Files: "dir /var/cache/app 500:500\nfile /var/cache/app/seed\n| 1"},
			want: []string{"image: let group 0 write /var/cache/app and what it holds; set USER 500", "nonroot: set runAsUser: 500; set fsGroup: 500"},
		},
		{
			name: "no emptyDir goes over what may be data",
			Case: testpod.Case{Script: "echo > /srv/orders/x", Files: "dir /srv/orders"},
			want: []string{"image: let group 0 write /srv/orders; set USER 500"},
		},
		{
			name: "a place in a shared directory is made, and the directory stays closed",
			Case: testpod.Case{Script: "mkdir -p /var/lib/app/db", Files: "dir /var/lib"},
			want: []string{"image: create /var/lib/app for group 0; set USER 500"},
		},
		{
			name: "dropping the IDs uncovers the image's fault",
			Case: testpod.Case{Spec: "securityContext: {runAsUser: 500, runAsGroup: 500, fsGroup: 500}", Script: "echo > /srv/x", Files: "dir /srv 500:500"},
			want: []string{"image: remove runAsUser, runAsGroup and fsGroup; let group 0 write /srv; set USER 500", "nonroot: "},
		},
		{
			name: "IDs that do no harm stay",
			Case: testpod.Case{Spec: "securityContext: {runAsUser: 1000190005}", Script: "echo > /var/cache/app/x", Files: "dir /var/cache/app"},
			want: []string{"manifest: mount an emptyDir on /var/cache/app", "image: let group 0 write /var/cache/app; set USER 500"},
		},
		{
			name: "a user that had the file through its group keeps it on plain Kubernetes",
			Case: testpod.Case{Script: "cat /srv/key", Files: "file /srv/key 0:500 0640"},
			want: []string{"manifest: add group 500, which has /srv/key, to supplementalGroups"},
		},
		{
			name: "the same denial on two lines is fixed on each",
			Case: testpod.Case{User: "root", Script: "chown app /tmp\ngosu app touch /tmp/x\nchown app /tmp\nexec gosu app cat /tmp/x"},
			want: []string{"image: run chown only as root; use gosu only where it can switch user, and run the command directly otherwise; set USER 1001"},
		},
		{
			name: "a server that root starts under its own account keeps that account",
			Case: testpod.Case{User: "root", Script: "exec gosu app memcached", Files: "program /usr/bin/memcached"},
			want: []string{"image: use gosu only where it can switch user, and run the command directly otherwise; set USER 500"},
		},
		{
			name: "a server that no longer drops root itself starts as that user",
			Case: testpod.Case{User: "root", Script: "exec named -g -u app", Files: "program /usr/bin/named\nvolume /srv\ndir /srv\nfile /etc/bind/named.conf\n| options { listen-on port 5353 { any; }; };"},
			want: []string{"image: run named as the user that the container starts as; work in /tmp instead of /; set USER 500:0"},
		},
		{
			name: "that user gets what root wrote to, since it has a group of its own on Kubernetes",
			Case: testpod.Case{User: "root", Script: "touch /srv/zones/a\ncd /tmp\nexec named -g -u app", Files: "program /usr/bin/named\ndir /srv/zones\nfile /srv/zones/b\nfile /etc/bind/named.conf\n| options { listen-on port 5353 { any; }; };"},
			want: []string{"image: let group 0 write /srv/zones; run named as the user that the container starts as; set USER 500:0; give what is opened to UID 500"},
		},
		{
			name: "a pod's own command loses its gosu, and the image gains that user",
			Case: testpod.Case{User: "root", Script: "true", Container: "command: [gosu, app, cat, /etc/passwd]"},
			want: []string{
				"manifest: use gosu only where it can switch user, and run the command directly otherwise", "image: start as USER 500, without gosu",
			},
		},
		{
			name: "a container that only sets owners is guarded, in exec form too",
			Case: testpod.Case{User: "root", Script: "true", Container: "command: [chown], args: [-R, app, /srv]", Files: "dir /srv"},
			want: []string{"manifest: run chown only as root"},
		},
		{
			name: "sed -i in /etc opens the file, and not the directory",
			Case: testpod.Case{Script: "sed -ri 's/a/b/' /etc/app.conf\nsed -i -e s/c/d/ /etc/app.conf", Files: "file /etc/app.conf\n| a"},
			want: []string{"image: write into /etc/app.conf instead of replacing it; let group 0 write /etc/app.conf; set USER 500"},
		},
		{
			name: "a directory in / is made in the image, and mkdir accepts it",
			Case: testpod.Case{Script: "mkdir /work\necho > /work/x"},
			want: []string{"image: let mkdir accept a directory that is there; create /work for group 0; set USER 500"},
		},
		{
			name: "a fixed link in /etc is made in the image",
			Case: testpod.Case{Script: "ln -s /tmp/conf /etc/app"},
			want: []string{"image: make the link /etc/app in the image; set USER 500"},
		},
		{
			name: "a link never replaces a shipped file",
			Case: testpod.Case{Script: "ln -sf /tmp/conf /etc/app.conf", Files: "file /etc/app.conf\n| a"},
		},
		{
			name: "a first-run marker stays missing until it is written, and the first run's work is still fixed",
			Case: testpod.Case{Script: "if [ ! -f /.ready ]; then touch /.ready; echo > /srv/x; fi\ncat /.ready", Files: "dir /srv\ndir /var/lib"},
			want: []string{"image: keep /.ready in /var/lib/first-run, behind a link; let group 0 write /srv; set USER 500"},
		},
		{
			name: "a directory that is only made when missing can come with the image",
			Case: testpod.Case{Script: "if [ ! -d /work ]; then echo new; mkdir -p /work; fi\necho > /work/x"},
			want: []string{"image: create /work for group 0; set USER 500"},
		},
		{
			name: "one that is also filled then stays missing",
			Case: testpod.Case{Script: "if [ ! -d /var/lib/app ]; then mkdir -p /var/lib/app; cp /etc/group /var/lib/app; fi", Files: "dir /var/lib"},
			want: []string{"image: let group 0 write /var/lib; set USER 500"},
		},
		{
			name: "and in / it goes behind a link",
			Case: testpod.Case{Script: "[ ! -d /work ] && mkdir -p /work/a /work/b\necho > /work/b/x", Files: "dir /var/lib"},
			want: []string{"image: keep /work in /var/lib/first-run, behind a link; set USER 500"},
		},
		{
			name: "a read-only root gets scratch space",
			Case: testpod.Case{Container: "securityContext: {readOnlyRootFilesystem: true}", Script: "echo > /tmp/x"},
			want: []string{"manifest: mount an emptyDir on /tmp"},
		},
		{
			name: "an application's own check is never removed",
			Case: testpod.Case{Script: `[ "$(id -u)" = 500 ] || exit 1`},
			want: []string{"nonroot: set runAsUser: 500; set fsGroup: 500"},
		},
		{
			name: "a known 4.20 runs a fixed UID with no grant",
			Case: testpod.Case{Release: "4.20", Spec: "securityContext: {runAsUser: 1500}", Script: `[ "$(id -u)" = 1500 ] || exit 1`},
			want: []string{"user-namespace: set hostUsers: false"},
		},
		{
			name: "a pod that anyuid has captured is pinned back",
			Case: testpod.Case{Objects: testpod.Grant("anyuid"), Script: "echo > /srv/x", Files: "dir /srv 0775"},
			want: []string{"manifest: pin restricted-v2"},
		},
		{
			name: "an image that was not read is offered beside the plan that keeps its UID",
			Case: testpod.Case{Spec: "securityContext: {runAsUser: 999}"},
			want: []string{"manifest: remove runAsUser", "nonroot: set fsGroup: 999"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			remedies, failures := search(t, tt.Case, Options{})
			var got []string
			for _, remedy := range remedies {
				steps := slices.DeleteFunc(remedy.Steps, func(step string) bool { return strings.Contains(step, "account") })
				got = append(got, remedy.ID+": "+strings.Join(steps, "; "))
			}
			if !slices.Equal(got, tt.want) {
				t.Errorf("got  %q\nwant %q\nfailures %q", got, tt.want, failures)
			}
		})
	}
}

func TestAccountFilesAreNeverOpened(t *testing.T) {
	for _, script := range []string{"echo x >> /etc/passwd", "sed -i s/a/b/ /etc/group", "cp /bin/sh /usr/bin/tool && mv /usr/bin/tool /usr/bin/id"} {
		remedies, _ := search(t, testpod.Case{Script: script}, Options{})
		for _, remedy := range remedies {
			for _, image := range remedy.Images {
				for _, change := range image.Changes {
					if change.Op == model.OpShare && slices.Contains([]string{"/etc", "/etc/passwd", "/etc/group", "/usr/bin"}, change.Path) {
						t.Errorf("%s: the remedy opens %s", script, change.Path)
					}
				}
			}
		}
	}
}

func TestNoFixThatOnlyLooksLikeOne(t *testing.T) {
	for script, refused := range map[string]string{
		"if [ ! -f /ready ]; then cat /etc/group; touch /ready; fi": "create /ready", // it would skip the first run's work
		"sysctl -w vm.max_map_count=262144":                         "SYS_ADMIN",     // /proc/sys would still be read-only
	} {
		remedies, failures := search(t, testpod.Case{User: "root", Script: script, Files: "program /usr/bin/sysctl"}, Options{})
		if len(remedies)+len(failures) == 0 {
			t.Errorf("%s: nothing was wrong", script)
		}
		for _, remedy := range remedies {
			if strings.Contains(strings.Join(remedy.Steps, "; "), refused) {
				t.Errorf("%s: %q", script, remedy.Steps)
			}
		}
	}
}

func TestRootComesLastAndSaysWhy(t *testing.T) {
	remedies, _ := search(t, testpod.Case{User: "root", Spec: "restartPolicy: Never", Script: `[ "$(id -u)" = 0 ] || exit 1; chown 500 /srv`, Files: "dir /srv"}, Options{})
	if len(remedies) != 2 || remedies[0].ID != idCustomRoot || remedies[1].ID != idAnyUID {
		t.Fatalf("got %+v, want a custom SCC and then anyuid", remedies)
	}
	if got, want := remedies[0].Summary, "grant a custom SCC: restricted-v2 plus UID 0 and CHOWN"; got != want {
		t.Errorf("summary %q, want %q", got, want)
	}
	if because := strings.Join(remedies[0].Because, "\n"); !strings.Contains(because, "without a grant: ") || !strings.Contains(because, "under nonroot-v2: ") {
		t.Errorf("it does not say why less will not do: %q", because)
	}
}

func TestOneUIDOnRequest(t *testing.T) {
	remedies, _ := search(t, testpod.Case{Spec: "securityContext: {runAsUser: 999}"}, Options{Want: idCustomUID})
	custom := result.Choose(remedies, idCustomUID)
	if custom == nil || !strings.Contains(custom.Grant.Custom.YAML, "  type: MustRunAsRange\n  uidRangeMax: 999\n  uidRangeMin: 999\n") {
		t.Errorf("no SCC with a range of one among %+v", remedies)
	}
}

func TestLaterEditsCountLinesInTheOriginal(t *testing.T) {
	replace := func(line int, old, text string) step {
		return step{changes: []model.Change{{Op: model.OpReplaceLines, Path: "/run.sh", Line: line, Old: old, New: text}}}
	}
	got := imageChanges([]step{replace(2, "b\n", "if\nb\nfi\n"), replace(5, "c\n", "C\n"), replace(3, "b\n", "B\n")})[""]
	want := slices.Concat(replace(2, "b\n", "if\nB\nfi\n").changes, replace(3, "c\n", "C\n").changes)
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
