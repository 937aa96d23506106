package ownership

import (
	"fmt"
	"strings"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

// toolsImage is on every OpenShift cluster, connected or not, and has the GNU tools that an application's image may lack.
const toolsImage = "image-registry.openshift-image-registry.svc:5000/openshift/tools:latest"

const jobTemplate = `# Review this first, back the volume up, and stop %[1]s while it runs.
# It needs a grant, for as long as it runs:
#   oc create serviceaccount %[3]s -n %[2]s
#   oc adm policy add-scc-to-user %[4]s -z %[3]s -n %[2]s
# Afterwards:
#   oc adm policy remove-scc-from-user %[4]s -z %[3]s -n %[2]s
#   oc delete job/%[3]s serviceaccount/%[3]s -n %[2]s
apiVersion: batch/v1
kind: Job
metadata:
  name: %[3]s
  namespace: %[2]q
spec:
  backoffLimit: 0
  template:
    metadata:
      annotations:
        openshift.io/required-scc: %[4]s
    spec:
      serviceAccountName: %[3]s
      automountServiceAccountToken: false
      restartPolicy: Never
      securityContext:
        runAsUser: %[5]d
        runAsGroup: 0
      containers:
      - name: hand-over
        image: %[6]s
        command: [sh, -ec, %[7]q]
        volumeMounts:
        - name: data
          mountPath: /data
      volumes:
      - name: data
        persistentVolumeClaim:
          claimName: %[8]q
`

// job opens the old UID's files to the new pod. Their owner can do that with no
// privilege, even on NFS that squashes root. Only a change of owner takes root.
func (h *handover) job() *result.Object {
	w := h.pod.Workload
	find := fmt.Sprintf("find /data -xdev -name lost+found -prune -o -user %d", h.from)
	uid, constraints := h.from, "nonroot-v2"
	script := find + " ! -type l -exec chgrp 0 {} + -exec chmod g+u {} +"
	if !h.pod.World.Policy.Release().AtLeast(4, 11) {
		constraints = "nonroot"
	}
	// A pod whose primary group is not 0 gains nothing from that group.
	if h.mustOwn() || h.from == 0 || h.to < facts.FirstAssignedUID || h.container.Process.GID != nil && *h.container.Process.GID != 0 {
		uid, constraints, script = 0, "anyuid", fmt.Sprintf("%s -exec chown -h %d {} +", find, h.to)
	}
	const longest = 52 // a Job's name becomes a label, with room for a suffix
	name := "hand-over-" + strings.ReplaceAll(h.claim, ".", "-")
	name = strings.TrimRight(name[:min(len(name), longest)], "-")
	return &result.Object{Kind: "Job", Name: name, YAML: fmt.Sprintf(jobTemplate, w, w.Namespace, name, constraints, uid, toolsImage, script, h.claim)}
}
