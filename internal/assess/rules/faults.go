package rules

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

// faultRules makes a rule of each definition of a start-up fault.
func faultRules() (rules []*Rule) {
	for _, d := range model.FaultDefinitions {
		check := func(pod *facts.Pod) (findings []result.Finding) {
			for _, c := range pod.Containers {
				for _, alike := range byCause(c.Faults(), d.Rule) {
					finding := findingOf(pod, c, alike[0], d)
					if more := len(alike) - 1; more > 0 {
						finding.Message += fmt.Sprintf(", nor %d more in %s", more, alike[0].Blocker.Path)
					}
					findings = append(findings, finding)
				}
			}
			return findings
		}
		rules = append(rules, &Rule{ID: d.Rule, Summary: d.Summary, Cause: d.Cause, Fix: d.Fix, check: check})
	}
	return rules
}

// byCause groups a rule's faults that one directory causes for one program.
func byCause(faults []model.Fault, rule string) [][]model.Fault {
	var groups [][]model.Fault
	for _, fault := range faults {
		i := slices.IndexFunc(groups, func(group []model.Fault) bool {
			first := group[0]
			return fault.Blocker != nil && first.Blocker != nil && fault.Blocker.Path == first.Blocker.Path && fault.Path != first.Path &&
				fault.Actor == first.Actor && fault.Doubt == "" && first.Doubt == ""
		})
		switch {
		case fault.Rule() != rule:
		case i < 0:
			groups = append(groups, []model.Fault{fault})
		default:
			groups[i] = append(groups[i], fault)
		}
	}
	return groups
}

// Message words a fault: "nginx cannot create /run/nginx.pid".
func Message(fault model.Fault) string {
	if fault.Doubt != "" && fault.Consequence == "" {
		return fault.Actor + " may be unable to " + fault.Action
	}
	return fault.Actor + " cannot " + fault.Action
}

func findingOf(pod *facts.Pod, c *facts.Container, fault model.Fault, d model.FaultDefinition) result.Finding {
	finding := at(pod, c.Path().Child("image"), result.Fails, Message(fault))
	finding.Path, finding.Steps, finding.Log, finding.Logged = fault.Path, fault.Steps, fault.Log, fault.Logged
	finding.SetBy = setBy(c, fault)
	if blocker := fault.Blocker; blocker != nil && fault.Kind != model.FaultReadOnly && !onForeignVolume(pod, fault) {
		finding.Evidence = append(finding.Evidence, describeFile(*blocker, fault.Volume))
		if blocker.Origin.File != "" {
			finding.Source = result.Source{File: blocker.Origin.File, Line: blocker.Origin.Line}
		}
	}
	if d.Evidence != nil {
		if text := d.Evidence(fault, c.Process, c.Trace.Identity); text != "" {
			finding.Evidence = append(finding.Evidence, text)
		}
	}
	if fault.Consequence != "" {
		finding.Evidence = append(finding.Evidence, fault.Consequence)
	}
	if fault.Doubt != "" {
		finding.Verdict = result.AtRisk
		finding.Evidence = append(finding.Evidence, "not certain: "+fault.Doubt)
	}
	return finding
}

// onForeignVolume reports whether the owner and mode of what refuses are not known.
func onForeignVolume(pod *facts.Pod, fault model.Fault) bool {
	return fault.Volume != "" && fault.Missing == 0 && slices.ContainsFunc(pod.Volumes(), func(v model.Volume) bool { return v.Name == fault.Volume && v.Type == model.Foreign })
}

func setBy(c *facts.Container, fault model.Fault) model.Origin {
	switch {
	case fault.Volume != "" || fault.Kind == model.FaultReadOnly:
		return model.Origin{} // the pod's doing
	case fault.Blocker != nil:
		return fault.Blocker.Origin
	}
	for _, step := range slices.Backward(fault.Steps) {
		if step.File != "" {
			file, _ := c.Model.Stat(step.File) // one that start-up made has no origin
			return file.Origin
		}
	}
	return model.Origin{}
}

// describeFile gives "/var/cache/nginx is root:root 0755, set by Dockerfile:7".
func describeFile(file model.File, volume string) string {
	owner := file.Owner
	if owner == "" {
		owner = fmt.Sprintf("%d:%d", file.UID, file.GID)
	}
	text := fmt.Sprintf("%s is %s %s", file.Path, owner, file.Mode)
	if file.UnknownMode {
		text = file.Path + " is closed to this user, though its exact mode is not known"
	}
	switch origin := file.Origin.String(); {
	case volume != "":
		return text + ", on volume " + volume
	case origin != "":
		return text + ", set by " + origin
	}
	return text
}
