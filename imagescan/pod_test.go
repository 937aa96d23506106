package imagescan_test

import (
	"slices"
	"testing"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// TestRememberedStarts starts one image many times, so that most traces are recalled.
func TestRememberedStarts(t *testing.T) {
	reader, err := imagescan.NewReader(imagescan.Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	img, err := reader.Read(t.Context(), testimage.MustParse(t, "program /bin/sh\ndir /srv").Layout(t))
	if err != nil {
		t.Fatal(err)
	}
	opened, err := img.With([]model.Change{{Op: model.OpShare, Path: "/srv", Access: model.Write}})
	if err != nil {
		t.Fatal(err)
	}
	const write, needsMark = ": > /srv/x", "[ -e /work/mark ] || : > /srv/x"
	for i, tt := range []struct {
		img     *imagescan.Image
		scripts []string // of a pod's containers, in order
		faults  int      // of the last
	}{
		{img, []string{write}, 1},
		{img, []string{write}, 1},
		{opened, []string{write}, 0},
		{img, []string{": > /work/mark"}, 0},
		{img, []string{": > /work/mark", needsMark}, 0}, // a recalled start still leaves its files
		{img, []string{needsMark}, 1},
		{img, []string{": > /work/other", needsMark}, 1},
	} {
		pod := imagescan.NewPod([]model.Volume{{Name: "work", Type: model.Scratch}})
		var trace model.Trace
		for _, script := range tt.scripts {
			trace = pod.Start(tt.img, model.Process{
				UID: new(int64(1000190000)), Command: []string{"/bin/sh", "-ec", script}, Mounts: []model.Mount{{Volume: "work", Path: "/work"}},
			})
		}
		if len(trace.Faults) != tt.faults || tt.faults > 0 && trace.Faults[0].Doubt != "" {
			t.Fatalf("%d: %q has the faults %+v, want %d", i, tt.scripts, trace.Faults, tt.faults)
		}
		for j := range trace.Faults {
			trace.Faults[j].Doubt = "a caller's own note"
		}
	}
}

func TestTheNextPodFindsWhatIsOnItsClaims(t *testing.T) {
	reader, err := imagescan.NewReader(imagescan.Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	img, err := reader.Read(t.Context(), testimage.MustParse(t, "program /bin/sh\nprogram /bin/app").Layout(t))
	if err != nil {
		t.Fatal(err)
	}
	volumes := func(group *int64) []model.Volume {
		return []model.Volume{{Name: "data", Type: model.Persistent, Group: group}, {Name: "work", Type: model.Scratch}}
	}
	as := func(uid int64) model.Process {
		return model.Process{
			UID: &uid, Groups: []int64{uid}, Command: []string{"/bin/sh", "-ec", ": > /data/x; : > /work/x; app"},
			Mounts: []model.Mount{{Volume: "data", Path: "/data"}, {Volume: "work", Path: "/work"}},
		}
	}
	for group, faults := range map[*int64]int{nil: 2, new(int64(600)): 0} {
		pod := imagescan.NewPod(volumes(new(int64(500))))
		if trace := pod.Start(img, as(500)); trace.ProgramUID != 500 || !slices.Equal(trace.Writes, []string{"/data/x", "/work/x"}) {
			t.Errorf("app runs as %d, after writes to %q", trace.ProgramUID, trace.Writes)
		}
		pod.Replace(volumes(group))
		if data, work := pod.Files("data"), pod.Files("work"); len(data) != 2 || data[1].Path != "/x" || data[1].UID != 500 || len(work) != 1 {
			t.Errorf("the claim holds %+v, and the emptyDir %+v", data, work)
		}
		if trace := pod.Start(img, as(600)); len(trace.Faults) != faults {
			t.Errorf("with the fsGroup %v, want %d faults: %+v", group, faults, trace.Faults)
		}
	}
}
