package cli

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const (
	histories      = 260
	commitsInEach  = 8
	mildNeighbour  = "version: 1\nfail-on: never\nmax-privilege: privileged\nwaivers: [{workload: '*/*', privilege: privileged, rules: [fixed-id], reason: all, expires: 9999-12-31}]\n"
	neighbourPod   = `{apiVersion: v1, kind: Pod, metadata: {name: wiki, namespace: wiki}, spec: {hostPID: true, containers: [{name: a, image: a}]}}`
	neighbourGrant = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: all, namespace: shop},
 roleRef: {kind: ClusterRole, name: "system:openshift:scc:nonroot-v2"}, subjects: [{kind: Group, name: "system:serviceaccounts"}]}
`
)

// TestGateProperties runs the command line on each commit of seeded histories, with and without a baseline.
func TestGateProperties(t *testing.T) {
	for seed := range uint64(histories) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := &history{T: t, random: rand.New(rand.NewPCG(seed, 1)), dir: t.TempDir()}
			h.write("wiki", map[string]string{configName: mildNeighbour, "pod.yaml": neighbourPod, "grant.yaml": neighbourGrant})
			h.neighbour = h.save("wiki")
			h.at = newRepository(h.random)
			h.write("shop", h.at.files())
			h.last = h.save("shop")
			for range commitsInEach {
				h.commit()
			}
		})
	}
}

type history struct {
	*testing.T
	random          *rand.Rand
	dir             string
	at              modelRepository
	last, neighbour savedRun
	saves           int
}

const statusPassed status = 0

type savedRun struct {
	file   string
	status status
}

func (h *history) commit() {
	raises := h.random.IntN(2) == 0
	next, name := h.apply(h.at, map[bool][]commit{true: raising, false: harmless}[raises])
	h.write("shop", next.files())
	now, compared := h.save("shop"), h.scan("shop", "--baseline", h.last.file)
	fail := func(property string) {
		h.Fatalf("%s: after %q, the status is %d, and %d with the baseline\nbefore: %v\nafter: %v", property, name, now.status, compared, h.at.files(), next.files())
	}
	switch {
	case raises && (now.status == statusPassed || compared == statusPassed):
		fail("more privilege passed")
	case !raises && (h.last.status == statusPassed && now.status != statusPassed || compared == statusFailed):
		fail("a harmless commit newly failed")
	case !raises && compared == statusIncomplete && !next.hasConflict():
		fail("a harmless commit newly stopped")
	}

	// Each commit meets one of the other properties.
	switch which := h.random.IntN(3); {
	case which == 0: // with a harmless commit too, since the next one could then do as it liked
		loose, how := h.apply(next, loosening)
		if h.write("shop", loose.files()); h.scan("shop", "--baseline", h.last.file) == statusPassed {
			fail("it got past the baseline by " + how)
		}
	case which == 1 && now.status != statusPassed:
		if h.scan(h.pickOrder()...) == statusPassed {
			// The neighbour's grant may admit a pod, but its mild config file must count for nothing.
			files := next.files()
			files["neighbour.yaml"] = neighbourGrant
			if h.write("shop", files); h.scan("shop") != statusPassed {
				fail("it passed beside another folder, and not with that folder's grant as its own")
			}
		}
		if h.run("report", h.neighbour.file, now.file) != now.status || h.run("report", now.file, h.neighbour.file) != now.status {
			fail("its status changed in a merger")
		}
	default:
		shuffled := next.clone()
		shuffled.layout = h.random.Uint64()
		if h.write("shop", shuffled.files()); h.scan("shop") != now.status || h.scan("shop", "--baseline", h.last.file) != compared {
			fail(fmt.Sprint("its status changed with the files laid out as ", shuffled.files()))
		}
	}
	if !next.hasConflict() { // that stops every later commit until it is mended
		h.at, h.last = next, now
	}
}

func (r modelRepository) hasConflict() bool { return slices.ContainsFunc(r.grants, r.hasNamesake) }

func (h *history) pickOrder() []string {
	return pickOf(h.random, [][]string{{"shop", filepath.Join(h.dir, "wiki")}, {"wiki", filepath.Join(h.dir, "shop")}, {".", "--exclude", "*.out"}})
}

func (h *history) apply(to modelRepository, commits []commit) (modelRepository, string) {
	for {
		if next, c := to.clone(), pickOf(h.random, commits); c.apply(&next, h.random) {
			return next, c.name
		}
	}
}

func (h *history) write(folder string, files map[string]string) {
	err := os.RemoveAll(filepath.Join(h.dir, folder))
	for name, text := range files {
		name = filepath.Join(h.dir, folder, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644))
	}
	if err != nil {
		h.Fatal(err)
	}
}

func (h *history) save(folder string) savedRun {
	h.saves++
	file := filepath.Join(h.dir, fmt.Sprint(h.saves, ".out"))
	return savedRun{file, h.scan(folder, "-o", "json="+file)}
}

// scan takes a folder of the history's, and more arguments.
func (h *history) scan(arguments ...string) status {
	return h.run(append([]string{"scan", "--no-images", filepath.Join(h.dir, arguments[0])}, arguments[1:]...)...)
}

func (h *history) run(arguments ...string) status {
	discard, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		h.Fatal(err)
	}
	defer discard.Close()
	root := newRoot(&terminal{in: discard, out: discard, err: discard, command: "oc sccfit"})
	root.SetArgs(arguments)
	err = root.Execute()
	exit, explained := errors.AsType[status](err)
	if err != nil && !explained {
		h.Fatalf("%v: %v", arguments, err)
	}
	return exit
}
