package diagnose_test

import (
	"testing"

	"github.com/sccfit/sccfit/internal/assess/diagnose"
	"github.com/sccfit/sccfit/internal/assess/rules"
)

func TestEveryRuleNamedExists(t *testing.T) {
	for _, id := range diagnose.NamedRules() {
		if rules.Find(id) == nil {
			t.Errorf("no rule %s", id)
		}
	}
}
