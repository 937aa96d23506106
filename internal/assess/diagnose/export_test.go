package diagnose

import "strings"

// NamedRules lists the ids in this package's tables.
func NamedRules() []string {
	ids := []string{"no-usable-scc"}
	for _, known := range kubeletErrors {
		ids = append(ids, strings.Fields(known.rule)...)
	}
	for _, check := range podSecurityChecks {
		ids = append(ids, strings.Fields(check.rule)...)
	}
	return ids
}
