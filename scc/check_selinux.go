package scc

import (
	"cmp"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
)

func (a *attempt) podSELinux() {
	if !a.restricts(SELinuxOptions, string(a.scc.SELinuxContext.Type)) {
		return
	}
	if a.Pod.SELinuxOptions == nil {
		a.Pod.SELinuxOptions = new(a.requiredLabel())
		return
	}
	a.checkLabel(*a.Pod.SELinuxOptions, podContextPath+".seLinuxOptions")
}

func (a *attempt) containerSELinux(c container, context *corev1.SecurityContext) {
	if a.scc.SELinuxContext.Type == securityv1.SELinuxStrategyMustRunAs && context.SELinuxOptions != nil {
		a.checkLabel(*context.SELinuxOptions, c.at(SELinuxOptions))
	}
}

func (a *attempt) requiredLabel() corev1.SELinuxOptions {
	var label corev1.SELinuxOptions
	if own := a.scc.SELinuxContext.SELinuxOptions; own != nil {
		label = *own
	}
	label.Level = cmp.Or(label.Level, a.pod.allocation.Level)
	return label
}

func (a *attempt) checkLabel(got corev1.SELinuxOptions, path string) {
	want := a.requiredLabel()
	if SortedLevel(got.Level) == SortedLevel(want.Level) {
		got.Level = want.Level
	}
	for _, part := range []struct{ name, got, want string }{
		{"user", got.User, want.User}, {"role", got.Role, want.Role}, {"type", got.Type, want.Type}, {"level", got.Level, want.Level},
	} {
		switch {
		case part.got == part.want:
		case part.name == "level" && a.pod.allocation.Assumed && part.want == a.pod.allocation.Level: // a stand-in's level is no advice
			a.refuse(SELinuxOptions, path+".level", "the SELinux level %s is not the project's own; leave it unset", cmp.Or(part.got, `""`))
		default:
			a.refuse(SELinuxOptions, path+"."+part.name, "the SELinux %s is %s; it must be %s",
				part.name, cmp.Or(part.got, "unset"), cmp.Or(part.want, "unset"))
		}
	}
}

// SortedLevel puts an SELinux level's categories in order, since their order means nothing.
func SortedLevel(level string) string {
	sensitivity, list, ok := strings.Cut(level, ":")
	if !ok {
		return level
	}
	categories := strings.Split(list, ",")
	slices.Sort(categories)
	return sensitivity + ":" + strings.Join(categories, ",")
}
