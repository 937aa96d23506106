package startup

import (
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Each program refuses a mode that the kubelet gives a volume, and each repair is a change to the command.
func TestModesOfVolumesThatAProgramRefuses(t *testing.T) {
	key := model.Volume{Type: model.Projected, Group: new(int64(assigned)), Files: []model.VolumeFile{{Path: "key", Mode: 0o400, Unknown: true}}}
	for _, tt := range []struct {
		command []string
		volume  model.Volume
		at      string
		want    string
	}{
		{[]string{"ruby", "-e", "Tempfile.create('a')"}, model.Volume{Type: model.Scratch}, "/tmp", "not-owner /tmp"},
		{[]string{"mongod", "--dbpath", "/shared", "--keyFile", "/keys/key"}, key, "/keys", "not-owner /keys/key?"},
	} {
		t.Run(tt.command[0], func(t *testing.T) {
			files, config := image(t, tools("mongod"))
			process, _ := restricted()
			tt.volume.Name, process.Command, process.Mounts = "v", tt.command, []model.Mount{{Volume: "v", Path: tt.at}}
			trace := Trace(files, config, process, kernel.NewVolumes([]model.Volume{tt.volume}))
			if check(t, trace, tt.want); t.Failed() {
				return
			}
			process.Command, _ = model.EditCommand(process.Command, trace.Faults[0].Repairs[0].Changes)
			check(t, Trace(files, config, process, kernel.NewVolumes([]model.Volume{tt.volume})), "")
		})
	}
}
