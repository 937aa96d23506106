package helm

import (
	"fmt"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// What one rendering may use.
const (
	longestRendering = time.Minute
	mostCounted      = 10_000_000 // numbers that until and untilStep yield, together
)

// renderWithin gives up on templates that run for too long. A template cannot be
// stopped from outside, so the usual runaway, a loop over until, is stopped from within.
func renderWithin(limit time.Duration, loaded *chart.Chart, scope common.Values) (map[string]string, error) {
	functions, counter := steadyFunctions(), &counter{left: mostCounted}
	functions["until"], functions["untilStep"] = counter.until, counter.untilStep

	type outcome struct {
		files map[string]string
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		files, err := engine.Engine{CustomTemplateFuncs: functions}.Render(loaded, scope)
		done <- outcome{files, err}
	}()
	select {
	case o := <-done:
		return o.files, o.err
	case <-time.After(limit):
		return nil, fmt.Errorf("its templates were still running after %s", limit)
	}
}

type counter struct{ left int }

func (c *counter) until(count int) ([]int, error) {
	if count < 0 {
		return c.untilStep(0, count, -1)
	}
	return c.untilStep(0, count, 1)
}

func (c *counter) untilStep(start, stop, step int) ([]int, error) {
	numbers := []int{}
	for i := start; step > 0 && i < stop || step < 0 && i > stop; i += step {
		if c.left--; c.left < 0 {
			return nil, fmt.Errorf("the chart's loops count more than %d numbers", mostCounted)
		}
		numbers = append(numbers, i)
	}
	return numbers, nil
}
