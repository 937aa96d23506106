package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

// evidence says why a container meets a fault, beyond the file that refuses.
type evidence func(*facts.Pod, *facts.Container, model.Fault) string

// faultsOf makes a check that reports the start-up faults of one kind.
func faultsOf(kind model.FaultKind, why evidence) func(*facts.Pod) []result.Finding {
	return faultsWhere(func(fault model.Fault) bool { return fault.Kind == kind }, why)
}

func faultsWhere(match func(model.Fault) bool, why evidence) func(*facts.Pod) []result.Finding {
	return func(pod *facts.Pod) []result.Finding {
		var findings []result.Finding
		for _, c := range pod.Containers {
			for _, alike := range byCause(c.Faults(), match) {
				finding := findingOf(pod, c, alike[0], why)
				if more := len(alike) - 1; more > 0 {
					finding.Message += fmt.Sprintf(", nor %d more in %s", more, alike[0].Blocker.Path)
				}
				findings = append(findings, finding)
			}
		}
		return findings
	}
}

// byCause groups the matching faults that one directory causes for one program.
func byCause(faults []model.Fault, match func(model.Fault) bool) [][]model.Fault {
	var groups [][]model.Fault
	for _, fault := range faults {
		i := slices.IndexFunc(groups, func(group []model.Fault) bool {
			first := group[0]
			return fault.Blocker != nil && first.Blocker != nil && fault.Blocker.Path == first.Blocker.Path && fault.Path != first.Path &&
				fault.Actor == first.Actor && fault.Doubt == "" && first.Doubt == ""
		})
		switch {
		case !match(fault):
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

func findingOf(pod *facts.Pod, c *facts.Container, fault model.Fault, why evidence) result.Finding {
	finding := at(pod, c.Path().Child("image"), result.Fails, Message(fault))
	finding.Path, finding.Steps, finding.Log = fault.Path, fault.Steps, fault.Log
	finding.SetBy = setBy(c, fault)
	if blocker := fault.Blocker; blocker != nil && fault.Kind != model.FaultReadOnly {
		finding.Evidence = append(finding.Evidence, describeFile(*blocker, fault.Volume))
		if blocker.Origin.File != "" {
			finding.Source = result.Source{File: blocker.Origin.File, Line: blocker.Origin.Line}
		}
	}
	if text := why(pod, c, fault); text != "" {
		finding.Evidence = append(finding.Evidence, text)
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
	switch origin := file.Origin.String(); {
	case volume != "":
		return text + ", on volume " + volume
	case origin != "":
		return text + ", set by " + origin
	}
	return text
}

// outsideGroup is the evidence for a denial that group 0 would not have met.
func outsideGroup(_ *facts.Pod, c *facts.Container, fault model.Fault) string {
	file := fault.Blocker
	if file == nil || file.GID != 0 || model.Access(file.Mode>>3)&fault.Missing != fault.Missing || slices.Contains(c.Trace.Identity.Groups, 0) {
		return ""
	}
	return fmt.Sprintf("group 0 may do this, but the container runs with group %d instead", c.Trace.Identity.GID)
}

// needsRoot is the evidence for a call that only a capability allows.
func needsRoot(_ *facts.Pod, c *facts.Container, fault model.Fault) string {
	switch needed := strings.Join(fault.Capabilities, " and "); {
	case needed == "":
		return ""
	case c.Trace.Identity.UID == 0:
		return "that needs " + needed + ", which the container drops"
	default:
		return fmt.Sprintf("that needs %s, which UID %d does not hold", needed, c.Trace.Identity.UID)
	}
}

func selfEvident(*facts.Pod, *facts.Container, model.Fault) string { return "" }
