package guard_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sccfit/sccfit/internal/guard"
	"github.com/sccfit/sccfit/internal/parallel"
)

func TestAPanicIsAnErrorThatGivesItsPlaceAndNotItsValue(t *testing.T) {
	for name, do := range map[string]func() int{
		"here": func() int { panic("Hush") },
		"in a pool": func() int {
			parallel.Each(4, func(int) { panic("Hush") })
			return 0
		},
	} {
		_, err := guard.Call(t.Context(), do)
		if err == nil || !strings.Contains(err.Error(), "guard_test.go:") || strings.Contains(err.Error(), "Hush") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWorkIsLeftAtTheDeadlineOrAfterTheGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		ctx, cancel := guard.WithDeadline(t.Context(), time.Minute)
		defer cancel()
		longer, stop := guard.WithGrace(ctx)
		defer stop()
		for i, within := range []context.Context{ctx, longer} {
			_, err := guard.Call(within, func() struct{} { return <-t.Context().Done() })
			want := time.Minute + time.Duration(i)*guard.Grace
			if took := time.Since(start); took != want || err == nil || !strings.Contains(err.Error(), "deadline of 1m0s") {
				t.Errorf("after %s, not %s: %v", took, want, err)
			}
		}
	})
}
