package cluster

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sccfit/sccfit/internal/stall"
)

// manyStalls is how many parts of the API may stall before the whole server counts as down.
const manyStalls = 3

// outages remembers what has stalled, so that each part is waited for once and not for each request.
type outages struct {
	mutex sync.Mutex
	parts map[string]outage
}

type outage struct {
	err   error
	until time.Time
}

// partOf names what answers a request: an API group, one of the core's resources, or the nodes that serve logs.
func partOf(path string) string {
	if _, rest, found := strings.Cut(path, "/api/v1/"); found {
		words := strings.Split(rest, "/")
		if words[0] == "namespaces" && len(words) > 2 {
			words = words[2:]
		}
		return strings.Join(slices.Delete(words, 1, min(2, len(words))), "/")
	}
	_, rest, _ := strings.Cut(path, "/apis/")
	group, _, _ := strings.Cut(rest, "/")
	return group
}

// of returns the stall that holds for a path, or nil.
func (o *outages) of(path string) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	count := 0
	for part, down := range o.parts {
		if !time.Now().Before(down.until) {
			continue
		}
		if count++; part == partOf(path) || count > manyStalls {
			return down.err
		}
	}
	return nil
}

func (o *outages) note(path string, err error) error {
	if _, ok := errors.AsType[*stall.Error](err); ok {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		o.parts[partOf(path)] = outage{err, time.Now().Add(downFor)}
	}
	return err
}

// isOutage reports whether a part of the API is down or stalled, or lacks the version that was asked for.
func isOutage(err error) bool {
	_, stalled := errors.AsType[*stall.Error](err)
	return stalled || apierrors.IsServiceUnavailable(err) || apierrors.IsNotFound(err) || apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err) || apierrors.IsInternalError(err)
}

// doWithout keeps an outage for Unread, since the rest can be judged without that part. It passes on any other error.
func (c *Client) doWithout(err error) error {
	if !isOutage(err) {
		return err
	}
	c.unread.Store(err.Error(), true)
	return nil
}

// Unread says, a sentence each, which parts of the API did not answer and were done without.
func (c *Client) Unread() (all []string) {
	for message := range c.unread.Range {
		all = append(all, message.(string))
	}
	slices.Sort(all)
	return all
}
