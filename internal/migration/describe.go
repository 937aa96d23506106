package migration

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

// describe gives a change its words, its roles and its command.
func (p *planner) describe(s *step, change *result.Change) {
	switch {
	case s.kind == result.VerifyChange:
		p.describeVerify(s, change)
	case s.settles:
		p.describeUnsolved(s, change)
	case s.kind == result.RebuildChange:
		p.describeRebuild(s, change)
	case s.kind == result.DataChange:
		p.describeData(s, change)
	case s.editsImage():
		change.ID, change.Command = s.id(), p.commands("fix", "--change", s.id(), "--write")
		p.describeImage(s, change)
	default:
		change.ID, change.Command = s.id(), p.commands("fix", "--change", s.id(), "--write")
		p.describePods(s, change)
	}
}

// tally counts sentences, each once for a workload.
type tally map[string]*tallied

type tallied struct{ count, order int }

func (t tally) add(sentences ...string) {
	for _, sentence := range appendNew(nil, sentences...) {
		if t[sentence] == nil {
			t[sentence] = &tallied{order: len(t)}
		}
		t[sentence].count++
	}
}

// commonest gives the sentences by how many workloads have them. One that only some of all have says how many.
func (t tally) commonest(all int) []string {
	const most = 8
	sentences := slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(t[b].count-t[a].count, t[a].order-t[b].order) })
	for i, sentence := range sentences {
		if t[sentence].count < all {
			sentences[i] = fmt.Sprintf("%s (%d of %d)", sentence, t[sentence].count, all)
		}
	}
	if len(sentences) > most {
		return append(sentences[:most-1], fmt.Sprintf("and %d more, which the command shows without --write", len(sentences)-most+1))
	}
	return sentences
}

func (p *planner) describeImage(s *step, change *result.Change) {
	var edits []result.ImageEdit
	var images, names, renamed []string
	for _, i := range s.members {
		part := imagePart(&p.results[i], s.id())
		edits, change.Details = append(edits, part.Images...), appendNew(change.Details, part.Steps...)
		for _, edit := range part.Images {
			if names = appendNew(names, cmp.Or(edit.Dockerfile, edit.Image)); getsNewName(&p.results[i], edit) {
				renamed = appendNew(renamed, edit.Image)
			}
		}
		for _, edit := range chosen(&p.results[i]).Images {
			if base, _ := baseKey(&p.results[i], edit); base == s.key {
				images = appendNew(images, cmp.Or(edit.Dockerfile, edit.Image))
			}
		}
	}
	change.Who = []result.Actor{result.ImageOwner}
	switch edit := edits[0]; {
	case len(s.joined) > 0:
		change.Summary = "fix and build the images of " + strings.Join(names, ", ")
	case s.kind == result.DockerfileChange:
		change.Summary = "edit " + edit.Dockerfile + ", and rebuild its image"
	case s.kind == result.VendorImageChange:
		change.Summary = "build a fixed image on " + edit.Image
	case edit.Dockerfile != "" && strings.HasPrefix(s.what, edit.Dockerfile+" "):
		change.Summary = fmt.Sprintf("edit %s, the base of %d images, and rebuild them", edit.Dockerfile, len(images))
	default:
		change.Summary = fmt.Sprintf("change the base that %d images share%s, and rebuild them", len(images), p.baseName(s, edit))
		change.Details = append(change.Details, "that base is not built here, so the command makes the change in each of the images; if the base is yours, make it there once")
	}
	if len(renamed) > 0 {
		change.Details = append(change.Details, "then push what you build, and name it in the manifests in place of "+strings.Join(renamed, ", "))
	}
	if edits := p.podEdits(s, change); len(edits) > 0 {
		change.Summary += "; edit the pod with it"
		for _, words := range edits.commonest(len(s.members)) {
			change.Details = append(change.Details, "in the pod: "+words)
		}
		change.Details = append(change.Details, "deploy the new image and the edited pod together")
	}
}

func (p *planner) describeRebuild(s *step, change *result.Change) {
	change.Summary, change.Details = "build the image of "+s.what+", and push it", []string{"the totals count on changes to that Dockerfile, which the image lacks"}
	change.Who, change.Command = []result.Actor{result.ImageOwner}, p.commands("scan")
	for _, i := range s.members {
		for _, c := range p.results[i].Containers {
			if c.Dockerfile == s.what && isDerived(&p.results[i], c) {
				change.Details = appendNew(change.Details, "then name it in the manifests in place of "+c.Image)
			}
		}
	}
}

// baseName names a base by its reference, or else by the layer that is to blame.
func (p *planner) baseName(s *step, edit result.ImageEdit) string {
	if edit.Base != "" {
		return ", " + edit.Base
	}
	for _, finding := range p.results[s.members[0]].Findings {
		if by := finding.SetBy; by.Digest != "" && strings.HasPrefix(s.what, by.Digest) {
			return fmt.Sprintf(", up to the layer %.19s (%s)", by.Digest, by.Instruction)
		}
	}
	return ""
}

// podEdits words what a step does to pods, and adds to the change the roles that this takes.
func (p *planner) podEdits(s *step, change *result.Change) tally {
	edits := tally{}
	for _, i := range s.members {
		if !s.editsPod(i) {
			continue
		}
		remedy := chosen(&p.results[i])
		steps := slices.Clone(remedy.Steps)
		for _, image := range remedy.Images {
			steps = slices.DeleteFunc(steps, func(words string) bool { return slices.Contains(image.Steps, words) })
		}
		for _, action := range remedy.Actions {
			if action.Stage != result.ImageStage && !comesFirst(action) {
				change.Who = appendNew(change.Who, action.Who)
			}
			if action.Stage == result.DataStage && !comesFirst(action) {
				steps = append(steps, "then "+action.Do)
			}
		}
		if remedy.Grant != nil && s.editsImage() {
			steps = append(steps, "use the grant of "+remedy.Grant.SCC+", which a cluster admin applies first")
		}
		edits.add(steps...)
	}
	return edits
}

func (p *planner) describePods(s *step, change *result.Change) {
	edits := p.podEdits(s, change)
	change.Details = edits.commonest(len(s.members))
	whom := whom(change.Workloads)
	switch s.kind {
	case result.GrantChange:
		change.Summary = fmt.Sprintf("grant %s to %s, which a cluster admin applies first", s.what, whom)
	case result.ChartChange:
		change.Summary = fmt.Sprintf("change how the chart %s renders %s", s.what, whom)
	case result.ByHandChange:
		change.Summary = "give the pod that will run " + whom + " what it needs, since no manifest holds that pod yet"
		change.Command = p.commands("fix", "--change", s.id())
	default:
		change.Summary = "edit " + whom + ", to clear " + strings.Join(p.rulesOf(s), ", ")
		if len(edits) == 1 {
			change.Summary, change.Details = "edit "+whom+": "+change.Details[0], nil
		}
	}
}

// whom names one workload, or counts several.
func whom(workloads []result.PlannedWorkload) string {
	if len(workloads) == 1 {
		return workloads[0].Title()
	}
	return fmt.Sprintf("%d workloads", len(workloads))
}

// rulesOf lists the rules that stand in the way of a step's workloads.
func (p *planner) rulesOf(s *step) (rules []string) {
	for _, i := range s.members {
		for _, finding := range p.results[i].Findings {
			if finding.Verdict != "" {
				rules = appendNew(rules, finding.Rule)
			}
		}
	}
	if len(rules) == 0 {
		return []string{result.CheckPrivilege}
	}
	return rules
}

func (p *planner) describeData(s *step, change *result.Change) {
	actions := tally{}
	for _, i := range s.members {
		for _, action := range chosen(&p.results[i]).Actions {
			if comesFirst(action) {
				actions.add(action.Do)
				change.Who = appendNew(change.Who, action.Who)
			}
		}
	}
	change.Summary, change.Command = "prepare the stored data, just before the next change is deployed", p.commands("fix", append(only(change, ""), "-v")...)
	change.Details = actions.commonest(0)
}

// only gives the flags that narrow a command to a step's workloads, or to their image where they are many.
func only(change *result.Change, image string) []string {
	const most = 5
	if len(change.Workloads) > most && image != "" {
		return []string{"--only", "image=" + image}
	}
	if flags := onlyEach(change); len(flags) <= 2*most {
		return flags
	}
	return nil
}

// onlyEach gives the flags that narrow a command to a step's workloads, however many they are.
func onlyEach(change *result.Change) (flags []string) {
	var names []string
	for _, w := range change.Workloads {
		names = appendNew(names, w.Kind+"/"+w.Name)
	}
	for _, name := range names {
		flags = append(flags, "--only", name)
	}
	return flags
}

func (p *planner) describeVerify(s *step, change *result.Change) {
	doubts := tally{}
	for _, i := range s.members {
		if remedy := chosen(&p.results[i]); remedy != nil {
			doubts.add(remedy.Caveats...)
			continue
		}
		for _, finding := range p.results[i].Findings {
			if finding.Verdict == result.Unknown || finding.Verdict == result.AtRisk {
				doubts.add(finding.Message)
			}
		}
	}
	change.Summary, change.Details = "run "+s.what+", to find out whether it works", doubts.commonest(0)
	if s.what == "" {
		change.Summary = "make the unread images readable, with a login or --image, and run them"
	}
	change.Who, change.Command = []result.Actor{result.Developer}, p.commands("verify", only(change, s.what)...)
}

func (p *planner) describeUnsolved(s *step, change *result.Change) {
	reasons := tally{}
	var offered string
	for _, i := range s.members {
		r := &p.results[i]
		reasons.add(r.NoRemedy...)
		for _, remedy := range r.Remedies {
			offered = cmp.Or(offered, remedy.ID)
			for _, harm := range remedy.Harms {
				reasons.add(fmt.Sprintf("--remedy %s: %s", remedy.ID, harm.Message))
			}
		}
	}
	change.Summary = "look into " + strings.Join(p.rulesOf(s), ", ") + ", for which no fix was found"
	change.Details, change.Who, change.Command = reasons.commonest(0), []result.Actor{result.Developer}, p.commands("scan", "-v")
	if offered != "" {
		change.Summary = "choose a fix for " + strings.Join(p.rulesOf(s), ", ") + ", since each gives something up"
		change.Command = p.commands("fix", append(only(change, ""), "--remedy", offered)...)
	}
}
