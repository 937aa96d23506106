package cluster

import (
	"cmp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sccfit/sccfit/internal/parallel"
)

const requestsAtOnce = 8

// each calls do for 0 to n-1, several at once, and returns the first error.
func each(n int, do func(i int) error) error {
	failures := make([]error, n)
	parallel.Limited(requestsAtOnce, n, func(i int) { failures[i] = do(i) })
	return cmp.Or(failures...)
}

func together(tasks ...func() error) error {
	return each(len(tasks), func(i int) error { return tasks[i]() })
}

// each makes a request for each namespace, and returns those where the user may not.
func (s Scope) each(request func(i int, namespace string) error) (denied []string, err error) {
	forbidden := make([]bool, len(s.Names))
	err = each(len(s.Names), func(i int) error { return unlessForbidden(request(i, s.Names[i]), &forbidden[i]) })
	for i, name := range s.Names {
		if forbidden[i] {
			denied = append(denied, name)
		}
	}
	return denied, err
}

// unlessForbidden notes a refusal, and passes on any other error.
func unlessForbidden(err error, forbidden *bool) error {
	if *forbidden = apierrors.IsForbidden(err); *forbidden {
		return nil
	}
	return err
}
