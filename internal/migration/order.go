package migration

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

// step is a change on its way into a plan.
type step struct {
	key
	members []int   // indexes into the results
	after   []*step // that must come first
	settles bool    // it finds something out, and changes nothing

	joined  []key        // other changes to images, which are made with it
	withPod map[int]bool // the members whose pods are edited along with their images
}

func (s *step) id() string {
	ids := []string{s.key.id()}
	for _, k := range s.joined {
		ids = append(ids, k.id())
	}
	return strings.Join(ids, idSeparator)
}

func (s *step) editsPod(member int) bool { return !s.editsImage() || s.withPod[member] }

func (s *step) editsImage() bool {
	return s.kind == result.BaseImageChange || s.kind == result.DockerfileChange || s.kind == result.VendorImageChange
}

// steps gathers members by key.
type steps map[key]*step

func (all steps) add(k key, member int) *step {
	if all[k] == nil {
		all[k] = &step{key: k, withPod: map[int]bool{}}
	}
	if s := all[k]; len(s.members) == 0 || s.members[len(s.members)-1] != member {
		s.members = append(s.members, member)
	}
	return all[k]
}

// biggestFirst orders steps by their workloads. Of two that are as big, a grant comes last.
func (all steps) biggestFirst() []*step {
	isGrant := func(s *step) int { return slices.Index([]result.ChangeKind{result.GrantChange}, s.kind) }
	return slices.SortedFunc(maps.Values(all), func(a, b *step) int {
		return cmp.Or(len(b.members)-len(a.members), isGrant(a)-isGrant(b), cmp.Compare(a.kind, b.kind), cmp.Compare(a.whose, b.whose), cmp.Compare(a.what, b.what))
	})
}

// sorter puts the parts of every remedy into steps.
type sorter struct {
	results  []result.Result
	remedies []*result.Remedy
	images   map[int][]*step // the changes to each workload's images
	placed   map[*step]bool
	podDone  map[int]bool
	ordered  []*step
}

// order returns the steps that write something, biggest first. The edits to pods that wait for an image follow it at once.
func order(results []result.Result) []*step {
	s := &sorter{results: results, remedies: make([]*result.Remedy, len(results)), images: map[int][]*step{}, placed: map[*step]bool{}, podDone: map[int]bool{}}
	for i := range results {
		s.remedies[i] = chosen(&results[i])
	}
	first, shared := steps{}, s.sharedBases()
	for i, remedy := range s.remedies {
		if remedy == nil {
			continue
		}
		for _, edit := range remedy.Images {
			k, inherited := baseKey(&results[i], edit)
			if !inherited || !shared[k] {
				k = imageKey(&results[i], edit)
			}
			s.images[i] = append(s.images[i], first.add(k, i))
		}
		if len(remedy.Images) == 0 {
			first.add(podKey(&results[i], remedy), i)
		}
	}
	s.joinImages(first)
	for _, next := range first.biggestFirst() {
		if next.editsImage() {
			s.placeImage(next)
		} else {
			s.placePods(next.key)
		}
	}
	return s.ordered
}

// joinImages makes one step of the changes to the images of a workload that runs.
func (s *sorter) joinImages(all steps) {
	for i := range s.results {
		for n := 1; n < len(s.images[i]) && runs(&s.results[i]); n++ {
			kept, other := s.images[i][0], s.images[i][n]
			if kept == other {
				continue
			}
			delete(all, other.key)
			kept.joined = slices.Concat(kept.joined, []key{other.key}, other.joined)
			kept.members = slices.Compact(slices.Sorted(slices.Values(slices.Concat(kept.members, other.members))))
			for _, member := range other.members {
				for at, image := range s.images[member] {
					if image == other {
						s.images[member][at] = kept
					}
				}
			}
		}
	}
}

// placeImage adds a change to an image, with the edits to pods that go with it, and then those that waited for it.
func (s *sorter) placeImage(image *step) {
	s.placed[image] = true
	for _, i := range image.members {
		if r := &s.results[i]; s.podIsDue(i) && podGoesWith(r, s.remedies[i], imagePart(r, image.id()).Images) {
			image.withPod[i] = true
		}
	}
	s.place(image)
	for _, pods := range s.following(image).biggestFirst() {
		s.placePods(pods.key)
	}
}

// sharedBases returns the changes to a base that more than one image needs.
func (s *sorter) sharedBases() map[key]bool {
	first, shared := map[key]key{}, map[key]bool{}
	for i, remedy := range s.remedies {
		for _, edit := range cmp.Or(remedy, &result.Remedy{}).Images {
			if k, inherited := baseKey(&s.results[i], edit); inherited {
				own := imageKey(&s.results[i], edit)
				first[k] = cmp.Or(first[k], own)
				shared[k] = shared[k] || first[k] != own
			}
		}
	}
	return shared
}

// podIsDue reports whether a workload's pod is yet to be edited, and waits for no image.
func (s *sorter) podIsDue(i int) bool {
	return s.remedies[i] != nil && changesPod(s.remedies[i]) && !s.podDone[i] && !slices.ContainsFunc(s.images[i], func(image *step) bool { return !s.placed[image] })
}

// following returns the edits to pods that waited for this image last.
func (s *sorter) following(image *step) steps {
	pods := steps{}
	for _, i := range image.members {
		r := &s.results[i]
		edit := s.remedies[i].Images[slices.Index(s.images[i], image)]
		name := cmp.Or(edit.Dockerfile, edit.Image)
		if image.kind == result.BaseImageChange && edit.Base != "" {
			name = "base " + edit.Base
		}
		if s.podIsDue(i) {
			pods.add(afterImage(r, s.remedies[i], name), i)
		}
	}
	return pods
}

// placePods adds a step with every workload that its command would edit by then.
func (s *sorter) placePods(k key) {
	pods, id := &step{key: k}, k.id()
	for i, remedy := range s.remedies {
		if s.podIsDue(i) && s.results[i].Repository+" "+s.results[i].Owner == k.whose && podAnswersTo(&s.results[i], remedy, id) {
			pods.members = append(pods.members, i)
		}
	}
	if len(pods.members) > 0 {
		s.place(pods)
	}
}

// place adds a step, after the one that prepares the data of the pods that it edits.
func (s *sorter) place(next *step) {
	data := &step{key: key{kind: result.DataChange}}
	for _, i := range next.members {
		if !next.editsPod(i) {
			continue
		}
		s.podDone[i] = true
		for _, image := range s.images[i] {
			if image != next {
				next.after = appendNew(next.after, image)
			}
		}
		if slices.ContainsFunc(s.remedies[i].Actions, comesFirst) {
			data.members = append(data.members, i)
		}
	}
	if len(data.members) > 0 {
		s.ordered, next.after = append(s.ordered, data), append(next.after, data)
	}
	s.ordered = append(s.ordered, next)
}

// comesFirst reports whether an administrator must prepare data or nodes before a pod is deployed.
func comesFirst(a result.Action) bool {
	return a.Stage == result.DataStage && a.Who != result.Developer
}

// leftOver returns the steps for the workloads that have no remedy: those to find out about, and then those to decide on.
func leftOver(results []result.Result, isReady func(i int) bool) []*step {
	undecided, unsolved := steps{}, steps{}
	for i := range results {
		r := &results[i]
		switch container := undecidedContainer(r); {
		case chosen(r) != nil:
		case container != nil && container.ImageUser == nil:
			undecided.add(key{kind: result.VerifyChange}, i).settles = true
		case len(r.Remedies) > 0 || r.Verdict.Blocks() || len(r.NoRemedy) > 0 && isReady(i): // the last has too much privilege
			unsolved.add(key{result.ByHandChange, causes(r), r.Repository + " " + r.Owner}, i).settles = true
		case container != nil && !isReady(i):
			undecided.add(key{kind: result.VerifyChange, what: container.Image}, i).settles = true
		case !isReady(i):
			unsolved.add(key{result.ByHandChange, causes(r), r.Repository + " " + r.Owner}, i).settles = true
		}
	}
	return append(undecided.biggestFirst(), unsolved.biggestFirst()...)
}

// undecidedContainer returns the first that is unknown or at risk, or nil.
func undecidedContainer(r *result.Result) *result.Container {
	for _, finding := range r.Findings {
		i := slices.IndexFunc(r.Containers, func(c result.Container) bool { return c.Name == finding.Container })
		if i >= 0 && (finding.Verdict == result.Unknown || finding.Verdict == result.AtRisk) {
			return &r.Containers[i]
		}
	}
	return nil
}
