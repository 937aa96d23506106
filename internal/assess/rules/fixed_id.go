package rules

import "github.com/sccfit/sccfit/scc"

var fixedID = Rule{
	ID:      "fixed-id",
	Summary: "The manifest fixes a user or group that no usable SCC allows",
	Cause: "OpenShift gives each project its own block of UIDs, and restricted-v2 refuses a `runAsUser` outside it, or " +
		"any `fsGroup` but the block's first. Trivy and kube-linter ask for a fixed `runAsUser` to keep a pod from " +
		"being root; here admission assigns a UID that is not root, so the field has no work left to do.",
	Fix: "Remove `runAsUser`, `runAsGroup` and `fsGroup` together, then judge the image again: it must now work as any " +
		"UID in group 0. `runAsGroup` passes admission, but costs the pod group 0. If the application needs its UID, " +
		"use a user namespace (4.20 and later) or nonroot-v2. anyuid is not needed for a UID that is not 0.",
	check: violationsOf(scc.RunAsUser, scc.RunAsNonRoot, scc.FSGroup, scc.SupplementalGroups),
}
