package engine

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestDescribe(t *testing.T) {
	for _, tt := range []struct {
		command, info, want string
		maxID               int64
		limitsMemory        bool
	}{
		{Podman, `{"host": {"cgroupControllers": ["cpu", "memory"]}, "version": {"Version": "4.3.1"}}`, "podman 4.3.1", maxID, true},
		{Podman, `{"host": {"security": {"rootless": true}, "idMappings": {"uidmap": [{"container_id": 0, "size": 1}, {"container_id": 1, "size": 65536}]}},
			"version": {"Version": "5.2.0"}}`, "podman 5.2.0, rootless", 65536, false},
		{Docker, `{"host": {}, "version": {"Version": "4.9.3"}}`, "podman 4.9.3", maxID, false},
		{Docker, `{"ServerVersion": "27.1.1", "MemoryLimit": true}`, "docker 27.1.1", maxID, true},
		{Docker, `{"ServerVersion": "27.1.1", "SecurityOptions": ["name=rootless"]}`, "docker 27.1.1, rootless", 65535, false},
	} {
		e := Default(tt.command)
		if err := e.describe([]byte(tt.info)); err != nil || e.String() != tt.want || e.MaxID != tt.maxID || e.LimitsMemory != tt.limitsMemory {
			t.Errorf("%s: got %+v, %v", tt.info, *e, err)
		}
	}
	if err := Default(Docker).describe([]byte(`{"ServerErrors": ["no daemon"]}`)); err == nil || !strings.Contains(err.Error(), "no daemon") {
		t.Errorf("a client without a server: %v", err)
	}
}

func TestFindWithNoEngine(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Find(t.Context(), Docker); !errors.Is(err, ErrNone) || strings.Contains(err.Error(), Podman) {
		t.Errorf("got %v, want ErrNone for Docker alone", err)
	}
}

func TestRunArguments(t *testing.T) {
	bind := []string{"NET_BIND_SERVICE"}
	for name, tt := range map[string]struct {
		engine     string
		spec       Spec
		has, lacks string
	}{
		"restricted": {Podman, Spec{UID: 7, Groups: []int64{9}, NoNewPrivileges: true, Memory: 1024},
			"--user=7:0 --group-add=9 --cap-drop=ALL --security-opt=no-new-privileges --network=none --memory=1024 --passwd=false --pull=never", "--read-only"},
		"an added capability is not ambient": {Podman, Spec{Bounding: bind}, "--cap-drop=CHOWN", "--cap-add=NET_BIND_SERVICE --cap-drop=NET_BIND_SERVICE --cap-drop=ALL"},
		"a file capability":                  {Podman, Spec{Bounding: bind, Permitted: true}, "--cap-drop=ALL --cap-add=NET_BIND_SERVICE", ""},
		"no more than the defaults":          {Podman, Spec{Bounding: []string{"SYS_ADMIN", "KILL"}, Permitted: true}, "--cap-add=KILL", "--cap-add=SYS_ADMIN"},
		"a read-only root":                   {Podman, Spec{ReadOnlyRoot: true}, "--read-only --read-only-tmpfs=false", ""},
		"the network":                        {Podman, Spec{Network: true}, "--http-proxy=false", "--network=none"},
		"a second container":                 {Podman, Spec{Beside: "first", Sysctls: []string{"net.a=1"}}, "--network=container:first", "--sysctl=net.a=1"},
		"docker": {Docker, Spec{ReadOnlyRoot: true, Mounts: []Mount{{Volume: "v", Path: "/v", ReadOnly: true}}},
			"--read-only --volume=v:/v:ro --network=none", "--passwd=false --read-only-tmpfs=false"},
	} {
		got := Default(tt.engine).runArguments(tt.spec)
		for flag := range strings.FieldsSeq(tt.has + " " + tt.lacks) {
			if want := slices.Contains(strings.Fields(tt.has), flag); slices.Contains(got, flag) != want {
				t.Errorf("%s: having %s should be %t: %s", name, flag, want, got)
			}
		}
	}
}

func TestACommandIsNeverTakenForFlags(t *testing.T) {
	got := Default(Podman).runArguments(Spec{Image: "image", Argv: []string{"--first", "--second"}})
	if want := []string{"--entrypoint=--first", "image", "--second"}; !slices.Equal(got[len(got)-3:], want) {
		t.Errorf("%s does not end in %s", got, want)
	}
}
