package ownership

import (
	"fmt"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

// toolsImage is on every OpenShift cluster, connected or not, and has the GNU tools that an application's image may lack.
const toolsImage = "image-registry.openshift-image-registry.svc:5000/openshift/tools:latest"

const jobTemplate = `# Review this first, back the volume up, and stop %[1]s while it runs.%[10]s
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
        runAsGroup: 0%[9]s
      containers:
      - name: hand-over
        image: %[6]s
        command:
        - sh
        - -ec
        - |
          %[7]s
        volumeMounts:
        - name: data
          mountPath: /data%[11]s
      volumes:
      - name: data
        persistentVolumeClaim:
          claimName: %[8]q
`

// jobMount is where the Job mounts the claim.
const jobMount = "/data"

// job hands the old pod's files to the new one. Their owner can open them with no
// privilege, even on NFS that squashes root. Only a change of owner takes root.
func (h *handover) job() *result.Object {
	w := h.pod.Workload
	uid, constraints := h.from, "nonroot-v2"
	if !h.pod.Inputs.Policy.Release().AtLeast(4, 11) {
		constraints = "nonroot"
	}
	script := h.moveScript()
	find := func(owner int64) string {
		return fmt.Sprintf("find %s -xdev -name lost+found -prune -o -user %d", jobMount, owner)
	}
	// A pod whose primary group is not 0 gains nothing from that group.
	outsideGroup := h.to < facts.FirstAssignedUID || h.container.Process.GID != nil && *h.container.Process.GID != 0
	switch {
	case h.from == h.to && len(h.others) == 0:
	case h.refusal != "" || h.from == 0 || outsideGroup || len(h.others) > 0:
		uid, constraints = 0, "anyuid"
		for _, t := range append([]transfer{h.transfer}, h.others...) {
			if t.from != t.to {
				script = append(script, fmt.Sprintf("%s -exec chown -h %d {} +", find(t.from), t.to))
			}
		}
		if h.move != nil {
			script = append(script, fmt.Sprintf("chown %d %s", h.to, h.movedTo()))
		}
	default:
		script = append(script, find(h.from)+" ! -type l -exec chgrp 0 {} + -exec chmod g+u {} +")
	}
	if h.mustOwn != "" {
		uid, constraints = 0, "anyuid"
		dir := "'" + strings.ReplaceAll(path.Join(jobMount, h.mustOwn), "'", `'\''`) + "'"
		script = append(script, "mkdir -p "+dir, fmt.Sprintf("chown %d %s", h.to, dir))
	}
	// With the new pod's fsGroup, the Job's mount is the one at which the kubelet changes modes.
	var group string
	if fsGroup := h.pod.Decision.Pod.FSGroup; fsGroup != nil && h.refusal != "" {
		group = fmt.Sprintf("\n        fsGroup: %d", *fsGroup)
		script = append(script, h.closeScript()...)
	}
	notes, subPath := h.assumption(), ""
	if h.move != nil && h.move.subPathExpr != "" {
		notes += "\n# Each pod has a directory of its own. Put its name in subPath, and run the Job once for each."
		subPath = fmt.Sprintf("\n          subPath: %q", h.move.subPathExpr)
	}
	const longest = 52 // a Job's name becomes a label, with room for a suffix
	name := "hand-over-" + strings.ReplaceAll(h.claim, ".", "-")
	name = strings.TrimRight(name[:min(len(name), longest)], "-")
	text := fmt.Sprintf(jobTemplate, w, w.CommandNamespace(), name, constraints, uid, toolsImage, strings.Join(script, "\n          "), h.claim, group, notes, subPath)
	return &result.Object{Kind: "Job", Name: name, YAML: text}
}

// assumption warns of a UID that the real project may not have.
func (h *handover) assumption() string {
	if allocation := h.pod.Allocation; !allocation.Assumed || h.to != allocation.UIDs.Min {
		return ""
	}
	return fmt.Sprintf("\n# %d is assumed. Replace it with the start of the uid-range that this prints:\n#   oc describe project %s", h.to, h.pod.Workload.CommandNamespace())
}

func (h *handover) movedTo() string { return path.Join(jobMount, h.move.within, path.Base(h.move.To)) }

// moveScript gathers the data under another name first, so that a Job that is cut
// short can be run again, and the new directory never holds just a part of it.
func (h *handover) moveScript() []string {
	if h.move == nil {
		return nil
	}
	to := h.movedTo()
	staging := to + ".new"
	return []string{
		fmt.Sprintf("if [ ! -e %s ]; then", to),
		"  mkdir -p " + staging,
		fmt.Sprintf("  find %s -mindepth 1 -maxdepth 1 ! -name %s ! -name lost+found -exec mv -t %s {} +", path.Dir(to), path.Base(staging), staging),
		"  chmod 0700 " + staging,
		fmt.Sprintf("  mv %s %s", staging, to),
		"fi",
	}
}

// closeScript gives back their modes to the entries that start-up keeps from everyone else, which fsGroup has opened.
func (h *handover) closeScript() []string {
	if h.move != nil && h.move.subPathExpr != "" { // the Job mounts only that directory
		return []string{"chmod 0700 " + h.movedTo()}
	}
	var script []string
	for _, file := range h.pod.FilesLeft(h.volume) {
		if file.Path != "/" && file.UID == h.to && file.Type != model.Symlink && file.Mode&0o077 == 0 && plainPath.MatchString(file.Path) {
			script = append(script, fmt.Sprintf("[ ! -e %s ] || chmod %s %[1]s", path.Join(jobMount, file.Path), file.Mode&0o777))
		}
	}
	return script
}
