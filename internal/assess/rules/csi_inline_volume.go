package rules

import (
	"fmt"
	"slices"

	"k8s.io/pod-security-admission/api"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

var csiInlineVolume = Rule{
	ID:      "csi-inline-volume",
	Summary: "The driver of an inline CSI volume is not allowed in the namespace",
	Cause: "From 4.13, OpenShift refuses a pod with an inline `csi` volume if its namespace enforces a stricter Pod Security level than the CSIDriver's label `" +
		workload.CSIProfileLabel + "`. A driver with no label counts as privileged. Before 4.17, a namespace that enforces no level counts as restricted.",
	Fix: "If the driver is safe for any pod, a cluster admin gives it that label. Otherwise use a claim, or a generic ephemeral volume. No SCC grant helps.",
	check: func(pod *facts.Pod) (findings []result.Finding) {
		enforced, labelled := csiLevel(pod)
		for _, volume := range pod.AllVolumes() {
			if volume.CSI == nil || enforced == api.LevelPrivileged {
				continue
			}
			driver, verdict := volume.CSI.Driver, result.Rejected
			profile, known := csiProfile(pod, driver)
			message := fmt.Sprintf("volume %s is inline, and its driver %s has the profile %s, while namespace %s allows only %s", volume.Name, driver, profile, pod.Workload.Namespace, enforced)
			switch {
			case !known && pod.Live.Ready == nil:
				verdict, message = result.Unknown, fmt.Sprintf("volume %s is inline, and the CSIDriver %s, whose profile decides whether it is allowed, was not read", volume.Name, driver)
			case !known, api.CompareLevels(profile, enforced) >= 0:
				continue
			case !labelled: // a patch release may have the later default
				verdict = result.AtRisk
			}
			finding := at(pod, nil, verdict, message)
			label := quote.Command("oc", "label", "csidriver", driver, workload.CSIProfileLabel+"="+string(enforced), "--overwrite")
			finding.Evidence = []string{"no SCC grant helps; if the driver is safe for any pod, a cluster admin runs: " +
				workload.ClusterOf(pod.Workload).AimForAdministrator(label)}
			findings = append(findings, finding)
		}
		return findings
	},
}

// csiLevel returns the Pod Security level that inline volumes are held to, and whether the namespace's label says so.
func csiLevel(pod *facts.Pod) (level api.Level, labelled bool) {
	release := pod.Inputs.Policy.Release()
	if !release.AtLeast(4, 13) {
		return api.LevelPrivileged, false
	}
	if namespace := pod.Inputs.Policy.Namespace(pod.Workload.Namespace); namespace != nil && namespace.Labels[api.EnforceLevelLabel] != "" {
		level, _ = api.ParseLevel(namespace.Labels[api.EnforceLevelLabel]) // a label that is wrong counts as restricted
		return level, true
	}
	if release.AtLeast(4, 17) {
		return api.LevelPrivileged, false
	}
	return api.LevelRestricted, false
}

func csiProfile(pod *facts.Pod, name string) (profile api.Level, known bool) {
	if pod.Inputs.Scope == nil {
		return "", false
	}
	for _, driver := range slices.Backward(pod.Inputs.Scope.Storage.Drivers) {
		if level, err := api.ParseLevel(driver.Labels[workload.CSIProfileLabel]); driver.Name == name && err == nil {
			return level, true
		} else if driver.Name == name {
			return api.LevelPrivileged, true
		}
	}
	return "", false
}
