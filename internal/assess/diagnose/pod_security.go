package diagnose

import (
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

var (
	podSecurityStart = lazy.Regexp(`(violates|would violate) PodSecurity "([\w-]+):[\w.]+": `)
	podSecurityCheck = lazy.Regexp(`^(?:, )?([\w !=/-]+) \(([^()]*)\)`)
)

// podSecurityChecks maps the start of each reason that Pod Security gives to a
// rule, or to advice where the pod has only left a field unset.
var podSecurityChecks = []struct{ prefix, rule, advice string }{
	{"host namespaces", "host-access", ""},
	{"hostP", "host-access", ""},
	{"privileged", "host-access", ""},
	{"restricted volume types", "host-access", ""},
	{"non-default capabilities", "added-capability", ""},
	{"runAsUser", "fixed-id", ""},
	{"allowPrivilegeEscalation", "", "Set allowPrivilegeEscalation to false in each container's securityContext."},
	{"unrestricted capabilities", "", "Set capabilities.drop to [ALL] in each container's securityContext, and add none but NET_BIND_SERVICE."},
	{"runAsNonRoot", "", "Set runAsNonRoot to true in the pod's securityContext."},
	{"seccompProfile", "", "Set seccompProfile.type to RuntimeDefault in the pod's securityContext."},
	{"", "forbidden-setting", ""},
}

func readPodSecurity(text string) Diagnosis {
	text = unwrap(text)
	diagnosis := Diagnosis{Stage: PodSecurity}
	enforced := false
	for _, at := range podSecurityStart.FindAllStringSubmatchIndex(text, -1) {
		level := text[at[4]:at[5]]
		if text[at[2]:at[3]] == "violates" {
			enforced = true
			diagnosis.Summary = "Pod Security refused the pod: its namespace enforces the level " + level
		} else if !enforced {
			diagnosis.Summary = "Only a warning, and nothing was refused: the pod as written does not meet the Pod Security level " + level
		}
		for rest := text[at[1]:]; ; {
			match := podSecurityCheck.FindStringSubmatch(rest)
			if match == nil {
				break
			}
			diagnosis.add(podSecurityReason(match[1], match[2]))
			rest = rest[len(match[0]):]
		}
	}
	diagnosis.Notes = []string{"Pod Security is a second check, set by the namespace's pod-security.kubernetes.io labels. " +
		"restricted-v2 fills in all that its strictest level asks for, so a pod is refused only if another SCC took it."}
	if !enforced {
		diagnosis.Notes = []string{"The warning is about the template, before an SCC has filled it in. It says nothing of whether the pods will be admitted."}
	}
	return diagnosis
}

func podSecurityReason(check, detail string) Reason {
	reason := Reason{Message: check + ": " + detail}
	for _, known := range podSecurityChecks {
		if strings.HasPrefix(check, known.prefix) {
			if reason.Advice = known.advice; known.rule != "" {
				reason.Rules = []string{known.rule}
			}
			break
		}
	}
	return reason
}
