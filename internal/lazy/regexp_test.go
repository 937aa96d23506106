package lazy

import "testing"

func TestABrokenExpressionFailsAnyTestThatLinksIt(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("it was not compiled")
		}
	}()
	Regexp(`(`)
}
