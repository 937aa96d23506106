package migration

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/parallel"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/workload"
)

// trial makes a plan's changes one after another, and tells how each workload fares by then. It writes nothing.
type trial interface {
	// apply returns the files that a step changes, and why it cannot be written for some of its members.
	apply(s *step) (files []result.Source, unwritten map[int]string)
	verdict(member int) result.Verdict
	provenance(file result.Source, member int) result.Provenance
}

// partOf is what a step has of a member's remedy, given that the steps before it are made.
func partOf(results []result.Result, member int, s *step) *result.Remedy {
	switch r := &results[member]; {
	case !s.editsImage():
		return withImages(chosen(r), nil)
	case s.withPod[member]:
		return withImages(chosen(r), imagePart(r, s.id()).Images)
	default:
		return imagePart(r, s.id())
	}
}

// onPaper goes by each remedy's own proof, which is all that saved results hold.
type onPaper struct {
	results []result.Result
	goal    result.Verdict
	made    map[int]int // how many parts of each remedy
}

func (t *onPaper) apply(s *step) (files []result.Source, _ map[int]string) {
	for _, i := range s.members {
		part := partOf(t.results, i, s)
		for _, edit := range part.Images {
			files = append(files, result.Source{File: edit.Dockerfile})
		}
		if t.made[i] += len(part.Images); s.editsPod(i) {
			t.made[i]++
			files = append(files, t.results[i].Source)
		}
	}
	return files, nil
}

func (t *onPaper) verdict(i int) result.Verdict {
	remedy := chosen(&t.results[i])
	switch {
	case remedy == nil, t.made[i] < len(remedy.Images), t.made[i] == len(remedy.Images) && changesPod(remedy):
		return t.results[i].Verdict
	case remedy.Proof == result.Doubtful:
		return result.AtRisk
	case remedy.Proof == result.Unproven && t.goal == result.Ready:
		return result.Unknown
	}
	return t.goal
}

func (t *onPaper) provenance(_ result.Source, member int) result.Provenance {
	return t.results[member].Provenance
}

// onModel drafts each change to the files, makes it in the model, and judges the workloads that it touches again.
type onModel struct {
	scan     *scan.Scan
	results  []result.Result
	options  edit.Options
	verdicts []result.Verdict

	pods    map[int]*facts.Pod // of the workloads whose pods are edited
	changes map[image][]model.Change
	changed map[*imagescan.Image]*imagescan.Image
	users   map[image][]int
}

// image is what an edit is written to: a Dockerfile, or the name of a vendor's image under one config file.
type image struct {
	name  string
	terms int
}

func imageOf(dockerfile, ref string, terms int) image {
	if dockerfile != "" {
		return image{name: dockerfile}
	}
	return image{ref, terms}
}

func newOnModel(s *scan.Scan, results []result.Result, options edit.Options) *onModel {
	t := &onModel{
		scan: s, results: results, options: options, pods: map[int]*facts.Pod{},
		changes: map[image][]model.Change{}, changed: map[*imagescan.Image]*imagescan.Image{}, users: map[image][]int{},
	}
	for i, r := range results {
		t.verdicts = append(t.verdicts, r.Verdict)
		for _, c := range r.Containers {
			own := imageOf(c.Dockerfile, c.Image, r.Terms)
			t.users[own] = append(t.users[own], i)
		}
	}
	return t
}

func (t *onModel) verdict(i int) result.Verdict { return t.verdicts[i] }

func (t *onModel) provenance(file result.Source, member int) result.Provenance {
	return t.scan.Provenance(file, t.results[member].Terms)
}

func (t *onModel) apply(s *step) (files []result.Source, unwritten map[int]string) {
	choices, members := make([]edit.Choice, len(s.members)), map[*edit.Choice]int{}
	parallel.Each(len(choices), func(n int) { choices[n] = t.scan.Subjects[s.members[n]].Choice(*partOf(t.results, s.members[n], s)) })
	for n := range choices {
		members[&choices[n]] = s.members[n]
	}
	drafted, _ := edit.Plan(choices, t.options) // its errors are in Refused too
	for _, file := range drafted.Files {
		files = append(files, result.Source{File: file.Path})
	}
	touched, podEdited := map[int]bool{}, map[int]bool{}
	for _, done := range drafted.Done {
		i := members[done.Choice]
		delete(members, done.Choice)
		touched[i], podEdited[i] = true, s.editsPod(i)
		t.editImages(i, done.Remedy.Images, touched)
	}
	if s.editsImage() {
		clear(t.changed)
	}
	unwritten = map[int]string{}
	for choice, i := range members {
		unwritten[i] = "it cannot be fixed here"
		if why := drafted.Refused[choice]; why != nil {
			unwritten[i] = why.Error()
		}
	}
	t.judge(slices.Collect(maps.Keys(touched)), podEdited)
	return files, unwritten
}

// editImages notes the changes, and that they touch every workload with one of those images.
func (t *onModel) editImages(i int, edits []result.ImageEdit, touched map[int]bool) {
	r := &t.results[i]
	for _, edit := range edits {
		targets := []image{imageOf(edit.Dockerfile, edit.Image, r.Terms)}
		for _, c := range r.Containers {
			if c.Base == edit.Image {
				targets = append(targets, imageOf(c.Dockerfile, c.Image, r.Terms))
			}
		}
		for _, target := range targets {
			for _, change := range edit.Changes {
				if !slices.Contains(t.changes[target], change) {
					t.changes[target] = append(t.changes[target], change)
				}
			}
			for _, user := range t.users[target] {
				touched[user] = true
			}
		}
	}
}

// judge assesses workloads again, with the images as they are now. Those in podEdited get their remedies' edits first.
func (t *onModel) judge(members []int, podEdited map[int]bool) {
	pods := make([]*facts.Pod, len(members))
	parallel.Each(len(members), func(n int) {
		subject := t.scan.Subjects[members[n]]
		if pods[n] = t.pods[members[n]]; podEdited[members[n]] {
			pods[n] = subject.After(*chosen(&t.results[members[n]]))
		}
		pods[n] = cmp.Or(pods[n], &facts.Pod{Workload: subject.Workload, Inputs: subject.Inputs})
	})
	for n, i := range members {
		t.pods[i] = pods[n]
		t.prepareImages(t.scan.Subjects[i])
	}
	parallel.Each(len(members), func(n int) {
		inputs, subject := pods[n].Inputs, t.scan.Subjects[members[n]]
		if read := subject.Inputs.Images; read != nil {
			inputs.Images = func(_ *workload.Workload, c *corev1.Container) (*imagescan.Image, error) {
				found, err := read(subject.Workload, c)
				return cmp.Or(t.changed[found], found), err
			}
		}
		t.verdicts[members[n]] = assess.Judge(facts.Explain(pods[n].Workload, inputs)).Verdict
	})
}

// prepareImages makes the changes to a workload's images, each once. An image that refuses them stays as it is.
func (t *onModel) prepareImages(subject scan.Subject) {
	if subject.Inputs.Images == nil {
		return
	}
	for _, c := range facts.Containers(&subject.Workload.Template.Spec) {
		if read, err := subject.Inputs.Images(subject.Workload, c); err == nil && t.changed[read] == nil {
			if changes := t.changes[imageOf(read.Dockerfile(), c.Image, subject.Workload.Terms)]; len(changes) > 0 {
				t.changed[read], _ = read.With(changes)
			}
		}
	}
}
