package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

var (
	// objectionStart finds each entry of the list in an SCC refusal. Volumes,
	// sysctls and seccomp, and containers before 4.14, come with no provider.
	objectionStart = lazy.Regexp(`(?:provider "?([\w.-]+)"?: (?:(\S+): )?|((?:spec|pod)\.\S+|\b(?:fsGroup|supplementalGroups|seLinuxOptions\S*|capabilities\.add|(?:\w+\.)?securityContext\.\S+)): )(Invalid value|Forbidden|Required value): `)
	objectionEnd   = lazy.Regexp(`\] (?:Warning|Normal|\d+[smh]\w*) |\]["'] | Error creating: | pods "`)
	missingPin     = lazy.Regexp(`(?i)required scc[/ ]"?([\w.-]+)"? not found`)
	noProviders    = lazy.Regexp(`no providers available to validate pod request|unable to find annotation openshift\.io/sa\.scc\.[\w-]+`)
	inlineVolume   = lazy.Regexp(`uses an inline volume provided by CSIDriver (\S+) and namespace \S+ has a pod security enforce level that is lower than (\w+)`)
	containerIndex = lazy.Regexp(`(initC|ephemeralC|c)ontainers\[\d+\]`)
)

// objection is one entry of that list.
type objection struct {
	scc, field, value, detail string
	quote                     string
}

func (o objection) unusable() bool { return strings.HasPrefix(o.detail, "not usable by") }

func readAdmission(text string) Diagnosis {
	text = unwrap(text)
	diagnosis := Diagnosis{Stage: Admission, Summary: "No SCC admitted the pod, so it was never created"}
	if match := missingPin.FindStringSubmatch(text); match != nil {
		diagnosis.add(Reason{Message: "the pod requires the SCC " + match[1] + ", which does not exist", Quote: match[0], Rules: []string{"no-usable-scc"}})
	}
	if quote := noProviders.FindString(text); quote != "" {
		diagnosis.add(Reason{Message: "no SCC could be set up for the namespace", Quote: quote, Rules: []string{"no-usable-scc"}})
	}
	if match := inlineVolume.FindStringSubmatch(text); match != nil {
		diagnosis.Summary = "The pod was refused for an inline CSI volume, so it was never created"
		diagnosis.add(Reason{
			Message: "the CSIDriver " + match[1] + " counts as " + match[2] + ", by its label security.openshift.io/csi-ephemeral-volume-profile or for want of one, and the namespace allows less",
			Quote:   match[0], Rules: []string{"csi-inline-volume"},
		})
	}
	if !strings.Contains(text, "security context constraint") && !strings.Contains(text, "provider ") {
		return diagnosis
	}

	var unusable []string
	var refusals []objection
	for _, o := range objections(text) {
		if !o.unusable() {
			refusals = append(refusals, o)
		} else if !slices.Contains(unusable, o.scc) {
			unusable = append(unusable, o.scc)
		}
	}
	nearest, others := nearestSCC(refusals)
	for _, o := range refusals {
		if o.scc == "" || o.scc == nearest {
			diagnosis.add(o.reason())
		}
	}
	if len(others) > 0 {
		diagnosis.Notes = append(diagnosis.Notes, "Left out: what "+strings.Join(others, " and ")+" objected to. The pod needs to satisfy only one SCC.")
	}
	switch {
	case len(unusable) == 0:
	case len(refusals) > 0:
		diagnosis.Notes = append(diagnosis.Notes, `Left out: each SCC that is "not usable by user or serviceaccount". That is normal, and no reason to grant one.`)
	case len(unusable) == 1:
		diagnosis.add(Reason{Message: "the pod requires the SCC " + unusable[0] + ", which its service account may not use", Rules: []string{"no-usable-scc"}})
	default:
		diagnosis.add(Reason{Message: "the service account may use none of the SCCs listed, or the message was cut short before the real reason", Rules: []string{"no-usable-scc"}})
	}
	return diagnosis
}

func objections(text string) []objection {
	starts := objectionStart.FindAllStringSubmatchIndex(text, -1)
	found := make([]objection, len(starts))
	for i, at := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		group := func(n int) string { return text[max(at[2*n], 0):max(at[2*n+1], 0)] }
		detail := trimDetail(text[at[1]:end])
		o := objection{scc: group(1), field: cmp.Or(group(2), group(3)), detail: detail, quote: text[at[0]:at[1]] + detail}
		if value, rest, ok := strings.Cut(detail, ": "); ok && group(4) == "Invalid value" {
			o.value, o.detail = strings.Trim(strings.TrimPrefix(value, "[]int64"), `"{}[]`), rest
		}
		found[i] = o
	}
	return found
}

// trimDetail cuts an entry off at the bracket that closes the list, or at the next event.
func trimDetail(detail string) string {
	if at := objectionEnd.FindStringIndex(detail); at != nil {
		detail = detail[:at[0]+1]
	}
	depth := 0
	for i, r := range detail {
		switch r {
		case '[':
			depth++
		case ']':
			if depth--; depth < 0 {
				return detail[:i]
			}
		}
	}
	return strings.TrimRight(detail, ", ")
}

// nearestSCC returns the SCC with the fewest objections, and the others that
// had any. One that wants a user namespace is near only when it stands alone.
func nearestSCC(objections []objection) (nearest string, others []string) {
	distance := map[string]int{}
	for _, o := range objections {
		if o.scc != "" && !slices.Contains(others, o.scc) {
			others = append(others, o.scc)
		}
		if distance[o.scc]++; strings.HasSuffix(o.field, "hostUsers") {
			distance[o.scc] += len(objections)
		}
	}
	if len(others) == 0 {
		return "", nil
	}
	nearest = slices.MinFunc(others, func(a, b string) int { return distance[a] - distance[b] })
	if distance[""] > 0 && distance[nearest] > len(objections) {
		return "", others
	}
	return nearest, slices.DeleteFunc(others, func(name string) bool { return name == nearest })
}

func (o objection) reason() Reason {
	who := cmp.Or(containerIndex.FindString(o.field), "the pod")
	refuser := cmp.Or(o.scc, "the SCC")
	reason := func(rule, format string, arguments ...any) Reason {
		return Reason{Message: fmt.Sprintf(format, arguments...), Quote: o.quote, Rules: []string{rule}}
	}
	name := o.field[strings.LastIndexByte(o.field, '.')+1:]
	switch field := o.field; {
	case name == "runAsUser":
		return reason("fixed-id", "%s asks for UID %s, but %s", who, o.value, allowedUIDs(refuser, o.detail))
	case name == "fsGroup" || name == "supplementalGroups":
		return reason("fixed-id", "the pod sets %s to %s, which is outside the range of %s", name, o.value, refuser)
	case name == "runAsNonRoot":
		return reason("fixed-id", "%s sets runAsNonRoot to false, which %s forbids", who, refuser)
	case strings.Contains(field, "capabilities"):
		return reason("added-capability", "%s adds the capability %s, which %s does not allow", who, o.value, refuser)
	case strings.Contains(field, "volumes["):
		return reason("host-access", "%s is of type %s, which %s does not allow", strings.TrimPrefix(field, "spec."), o.value, refuser)
	case name == "hostNetwork" || name == "hostPID" || name == "hostIPC":
		return reason("host-access", "the pod sets %s, which %s forbids", name, refuser)
	case name == "hostPort":
		return reason("host-access", "%s asks for host port %s, which %s forbids", who, o.value, refuser)
	case name == "privileged":
		return reason("host-access", "%s is privileged, which %s forbids", who, refuser)
	case name == "hostUsers":
		return reason("forbidden-setting", "%s admits only pods that set hostUsers to false", refuser)
	case strings.Contains(field, "seccomp"):
		return reason("forbidden-setting", "the pod sets a seccomp profile that %s does not list", refuser)
	case strings.Contains(field, "seLinuxOptions"):
		return reason("forbidden-setting", "the pod sets SELinux options other than those that %s assigns", refuser)
	case strings.Contains(field, "sysctls"):
		return reason("forbidden-setting", "the pod sets a sysctl that %s does not allow", refuser)
	default:
		return reason("forbidden-setting", "%s sets %s to %s, which %s does not allow", who, name, cmp.Or(o.value, "a value"), refuser)
	}
}

var uidBounds = lazy.Regexp(`must be(?: in the ranges)?: \[?(\d+)(?:, (\d+))?`)

func allowedUIDs(scc, detail string) string {
	switch bounds := uidBounds.FindStringSubmatch(detail); {
	case bounds == nil:
		return scc + " does not allow it"
	case bounds[2] == "":
		return scc + " allows only " + bounds[1]
	default:
		return scc + " allows only " + bounds[1] + " to " + bounds[2]
	}
}
