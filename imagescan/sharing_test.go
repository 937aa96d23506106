package imagescan_test

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

const sharedImage = `
env FROM_IMAGE=/srv/image
expose 80
program /bin/sh
program /bin/bash
program /bin/env
program /bin/printenv
program /bin/envsubst
program /bin/grep
program /bin/sed
program /bin/mkdir
program /bin/app
program /usr/bin/etcd
program /usr/bin/python3
dir /tmp 1777
dir /srv
file /etc/app.conf
| name=NAME
file /etc/template
| mkdir $DIR
file /app.py
| import os
| open(os.environ.get("DIR", "/tmp") + "/x", "w")
`

// scripts come at variables in every way that the model has.
var scripts = []string{
	`mkdir /work/plain`,
	`mkdir "${DIR:-/tmp/x}"`,
	`[ -n "${MODE+set}" ] && mkdir /srv/x; true`,
	`mkdir "$FROM_IMAGE"`,
	`mkdir "$HOME/x"`,
	`mkdir "${!MODE}"`,
	`declare -n ref=$MODE; mkdir "$ref"`,
	`for name in "${!APP_@}"; do mkdir "/srv/$name"; done`,
	`env | grep -q ^APP_ONE= && mkdir /srv/x; true`,
	`env -u DIR sh -c 'mkdir ${DIR:-/tmp/x} ${MODE:-/tmp/y}'`,
	`env -i sh -c 'mkdir ${DIR:-/srv/x}'`,
	`mkdir "$(printenv DIR)"`,
	`envsubst < /etc/template > /work/script; sh /work/script`,
	`(( COUNT > 1 )) && mkdir /srv/x; true`,
	`[ -e /work/DIR ] && mkdir /srv/x; : > "/work/$MODE"`,
	`if [ -w /etc/app.conf ]; then sed -i s/NAME/app-1/ /etc/app.conf; fi; exec app /etc/app.conf`,
	`: > /srv/data || true; exec app`,
	`mkdir "/srv/$1"`,
	`exec app`,
	`cd /srv; exec etcd`,
	`exec python3 /app.py`,
}

var (
	variableNames  = []string{"DIR", "MODE", "COUNT", "HOME", "FROM_IMAGE", "APP_ONE", "APP_TWO", "ETCD_DATA_DIR", "LOG_DIR", "PORT", "SERVICE", "TEAM", "DB_PASSWORD"}
	variableValues = []string{"", "2", "80", "8080", "app-1", "app-2", "DIR", "data", "/tmp/a", "/srv/data", "/work/a", "hunter22"}
)

// Property: an image that remembers its starts gives what one that has never been started gives.
func TestSharingNeverChangesATrace(t *testing.T) {
	reader, err := imagescan.NewReader(imagescan.Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	img, err := reader.Read(t.Context(), testimage.MustParse(t, sharedImage).Layout(t))
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(21, 1))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	volumes := []model.Volume{{Name: "work", Type: model.Scratch}}
	followedWith, shared := map[*string][]model.Variable{}, 0 // a recalled trace has the very Argv of the first
	for range 800 {
		remembering, forgetful := imagescan.NewPod(volumes), imagescan.NewPod(volumes)
		script := pick(scripts)
		for range 2 {
			process := model.Process{
				UID: new(int64(1000190000)), PortFloor: 1024, Mounts: []model.Mount{{Volume: "work", Path: "/work"}},
				Command: []string{"/bin/bash", "-ec", script, "bash", "hunter22"},
			}
			for range random.IntN(4) {
				process.Env = append(process.Env, model.Variable{Name: pick(variableNames), Value: pick(variableValues), Unknown: random.IntN(10) == 0})
			}
			got, want := remembering.Start(img, process), forgetful.Start(img.WithProfiles(nil), process)
			first, recalled := followedWith[&got.Argv[0]]
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("%s\nwith %v, recalled from %v (-want +got):\n%s", script, process.Env, first, diff)
			}
			if !recalled {
				followedWith[&got.Argv[0]] = process.Env
			} else if !cmp.Equal(first, process.Env) {
				shared++
			}
		}
		if diff := cmp.Diff(forgetful.Files("work"), remembering.Files("work")); diff != "" {
			t.Fatalf("%s leaves other files (-want +got):\n%s", script, diff)
		}
	}
	if shared < 200 {
		t.Errorf("only %d starts were shared between different variables", shared)
	}
}
