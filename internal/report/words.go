package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/result"
)

// Identity words who a container runs as: "1000190000:0".
func Identity(c result.Container) string {
	switch {
	case c.UID == nil:
		return "its image's user"
	case c.GID == nil:
		return strconv.FormatInt(*c.UID, 10)
	}
	return fmt.Sprintf("%d:%d", *c.UID, *c.GID)
}

// Outcome words what admission does with a workload, and as whom it then runs.
func Outcome(r *result.Result) string {
	admission := &r.Admission
	if !admission.Admitted {
		var usable []string
		for _, candidate := range admission.Candidates {
			if candidate.Usable {
				usable = append(usable, candidate.SCC)
			}
		}
		if len(usable) == 0 || admission.Pin != "" {
			return "no SCC admits it"
		}
		return fmt.Sprintf("no SCC admits it; service account %s may use %s", admission.ServiceAccount, strings.Join(usable, ", "))
	}
	if r.Verdict == result.Rejected && r.Basis == result.Observed {
		return "the cluster refuses its pods" + prefixed(", though its template alone would get ", admission.SCC)
	}
	if r.Verdict == result.Rejected {
		return "refused after SCC admission" + prefixed(", which gives it ", admission.SCC)
	}
	return "admitted " + cmp.Or(prefixed("by ", admission.SCC), "without an SCC") + " as " + identities(r.Containers)
}

func identities(containers []result.Container) string {
	var each []string
	alike := true
	for _, c := range containers {
		each = append(each, Identity(c)+" ("+c.Name+")")
		alike = alike && Identity(c) == Identity(containers[0])
	}
	if alike && len(containers) > 0 {
		return Identity(containers[0])
	}
	return strings.Join(each, ", ")
}

// Trust words a result's basis.
func Trust(basis result.Basis) string {
	switch basis {
	case result.Traced:
		return "basis: traced, start-up was followed to a known program"
	case result.OnPermissions:
		return "basis: permissions, only modes, flags and configuration were checked"
	case result.Observed:
		return "basis: observed, in a real run or in the cluster"
	}
	return "basis: admission, no image was judged"
}

// Step words a step of start-up: "/entrypoint.sh:12: chown -R app /data".
func Step(step model.Step) string {
	if step.File == "" {
		return step.Text
	}
	return result.Source{File: step.File, Line: step.Line}.String() + ": " + step.Text
}

// Cost words what a remedy takes: "rebuild, no grant".
func Cost(remedy *result.Remedy) string {
	var parts []string
	if len(remedy.Images) > 0 {
		parts = append(parts, "rebuild")
	}
	if remedy.Grant == nil {
		parts = append(parts, "no grant")
	} else {
		parts = append(parts, "grant, privilege "+string(remedy.Privilege))
	}
	switch remedy.Proof {
	case result.Unproven:
		parts = append(parts, "unproven")
	case result.Doubtful:
		parts = append(parts, "a doubt remains")
	case result.Seen:
		parts = append(parts, "seen to work")
	case result.Judged:
	}
	return strings.Join(parts, ", ")
}

// Against words what a report was judged against.
func Against(report *result.Report) string {
	policy := report.Policy
	text := "OpenShift " + policy.Release
	if policy.ReleaseAssumed {
		text += " (assumed)"
	}
	if policy.Source == result.DefaultPolicy {
		text = "the defaults of " + text
	} else {
		text = policy.Source + ", " + text
	}
	for i := range report.Results {
		if admission := &report.Results[i].Admission; admission.UIDRangeAssumed {
			return text + ", with the UID range " + admission.UIDRange + " (assumed)"
		}
	}
	return text
}

// Count gives "1 workload" or "3 workloads".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}
