package program_test

import (
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/conf"
	"github.com/sccfit/sccfit/imagescan/internal/dockerfile/rewrite"
	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/internal/startup"
	"github.com/sccfit/sccfit/imagescan/model"
)

const sshdWithKey = "/bin/sshd -p 2222 -h /key"

func asImageUser(p *model.Process) { p.UID = nil }

func TestPrivateKeys(t *testing.T) {
	const postgres = "/bin/postgres -D /db -c ssl=on -c ssl_key_file=/key"
	cluster := files{"/db/ 1000190000:0 700": "", "/db/postgresql.conf": ""}
	check(t, []scenario{
		{name: "another user's", run: postgres, files: cluster.with(files{"/key 100:100 600": "k"}), want: []string{"not-owner /key"}, repaired: true},
		{name: "another user's, open to group 0", run: postgres, files: cluster.with(files{"/key 100:0 640": "k"}), want: []string{"not-owner /key"}, repaired: true},
		{name: "root's, open to group 0", run: postgres, files: cluster.with(files{"/key 0:0 640": "k"})},
		{name: "root's, open to all", run: postgres, files: cluster.with(files{"/key 0:0 644": "k"}), want: []string{"not-owner /key"}},
		{name: "its own, open to a group", run: sshdWithKey, as: asImageUser,
			files: files{"/etc/ssh/sshd_config": "", "/key 100:0 640": "k"}, want: []string{"not-owner /key"}},
		{name: "Monit's control file", run: "/bin/monit -c /rc", files: files{"/rc 0:0 640": ""}, want: []string{"not-owner /rc"}, opaque: true},
		{name: "one of two", run: sshdWithKey + " -h /other", as: asImageUser,
			files: files{"/etc/ssh/sshd_config": "", "/key 100:0 640": "k", "/other 100:0 600": "k"}, want: []string{"not-owner /key?"}},
	})
}

func TestARepairedKeyStillServesItsOwner(t *testing.T) {
	image := system.with(files{"/bin/sshd": binary, "/etc/ssh/sshd_config": "", "/key 100:100 600": "k"}).tree(t)
	config := model.Config{Cmd: conf.Words(sshdWithKey), User: "app"}
	denied := startup.Trace(image, config, model.Process{UID: new(int64(assignedUID))}, kernel.NewVolumes(nil)).Faults[0]
	plan, err := rewrite.Apply(image, config, denied.Repairs[0].Changes)
	if err != nil {
		t.Fatal(err)
	}
	for _, uid := range []*int64{nil, new(int64(assignedUID))} {
		for _, fault := range startup.Trace(plan.Files, plan.Config, model.Process{UID: uid}, kernel.NewVolumes(nil)).Faults {
			if fault.Path == "/key" {
				t.Errorf("after the repair: %s", fault.Log)
			}
		}
	}
}
