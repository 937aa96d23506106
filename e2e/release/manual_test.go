//go:build e2e

package release_test

import (
	"testing"

	"github.com/sccfit/sccfit/internal/testkit/checkout"
	"github.com/sccfit/sccfit/internal/testkit/manual"
)

// inTheCheckout runs make and go there. The test suites and benchmarks are not started from inside one, so only their names are checked.
const inTheCheckout = `
cp "$ARCHIVE" .
make() { (cd "$CHECKOUT"; [[ $1 == demo ]] || set -- --dry-run "$@"; HOME=$OWN_HOME command make "$@"); }
go() { (cd "$CHECKOUT"; [[ $1 != test ]] || set -- test -vet=off -list=. "${@:2}"; GOBIN=$HOME/go/bin HOME=$OWN_HOME command go "$@"); }
PATH=$CHECKOUT/bin:$PATH
`

func followManual(t *testing.T, archive string) {
	manual.Follow(t, manual.Reader{Setting: manual.Release, Env: []string{"ARCHIVE=" + archive, "CHECKOUT=" + checkout.Path()}, Prelude: inTheCheckout})
}
