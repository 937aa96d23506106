package result

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Migrate brings up to date a report that was saved before there was a coverage. Its
// demands had no codes, so they are told from their reasons as those were worded then.
func (r *Report) Migrate() {
	if r.Coverage.NotJudged != nil {
		return
	}
	r.CoverProblems()
	for i := range r.Results {
		demands := r.Results[i].Demands
		for j := range demands {
			demands[j].Code = codeOf(demands[j].Reason)
		}
	}
	if r.Gate != nil {
		r.Gate.Settings = r.firstSettings()
	}
}

var firstReasons = []struct {
	pattern string
	code    DemandCode
}{
	{`^it uses (host\w+)$`, ""},
	{`^it mounts (.*) from the node$`, DemandHostWrite},
	{`^it has a volume of type (.*)$`, DemandVolume},
	{`^it sets the unsafe sysctl (.*)$`, DemandSysctl},
	{`^its fsGroup,().*`, DemandOwnGroup},
	{` (?:runs as root|who may be root)()$`, DemandRoot},
	{` runs as ()`, DemandOwnUID},
	{` is privileged()$`, DemandPrivileged},
	{` is a Windows host process()$`, DemandHostProcess},
	{` sets its own SELinux level()$`, DemandSELinuxLevel},
	{` has the SELinux type (.*)$`, DemandSELinuxType},
	{` takes a port on the node()$`, DemandHostPort},
	{` adds the capability (.*)$`, DemandCapability},
	{` allows privilege escalation()$`, DemandEscalation},
	{` has the seccomp profile (.*)$`, DemandSeccomp},
}

func codeOf(reason string) DemandCode {
	for _, known := range firstReasons {
		if match := regexp.MustCompile(known.pattern).FindStringSubmatch(reason); match != nil {
			return known.code.For(match[1])
		}
	}
	return ""
}

// firstSettings are those that the config file is recorded to have set, and those that the results show to have been typed.
func (r *Report) firstSettings() (settings []Setting) {
	for _, flag := range cmp.Or(r.Gate.Config, &Config{}).Flags {
		name, value, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		settings = append(settings, Setting{Name: name, Value: value})
	}
	typed := func(name, value string, was bool) {
		if was && !slices.ContainsFunc(settings, func(s Setting) bool { return s.Name == name }) {
			settings = append(settings, Setting{Name: name, Value: value, Typed: true})
		}
	}
	typed("openshift", r.Policy.Release, r.Policy.Source == DefaultPolicy && !r.Policy.ReleaseAssumed)
	typed("no-images", "", slices.ContainsFunc(r.Results, func(r Result) bool { return r.Verdict == Admitted }))
	return settings
}
