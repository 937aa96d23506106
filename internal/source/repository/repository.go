// Package repository finds the git and chart repositories that a scan's files refer to.
// It looks on this machine, and uses the network only where its Options allow that.
package repository

import (
	"context"
	"sync"

	"github.com/sccfit/sccfit/internal/memo"
)

// Options say where repositories may be found.
type Options struct {
	StandIns    []StandIn
	CacheDir    string // sccfit's own; without one nothing can be fetched
	FetchCharts bool   // from HTTP and OCI repositories
	FetchGit    bool
	Offline     bool // overrules both

	CAFiles  []string // certificates to trust, besides the system's
	Insecure []string // hosts that may have an untrusted certificate, or no TLS
}

// StandIn is a directory that the user says is the repository at a URL.
type StandIn struct{ URL, Dir string }

// Found is where a repository or a chart is on this machine.
type Found struct {
	Path string // a repository's root, or a chart's directory or package
	Note string // what the user should know of the choice, as a clause; often empty
}

// Cause is the kind of reason for which something was not found.
type Cause int

// The causes.
const (
	NotFetched  Cause = iota // it is nowhere on this machine, and the network was not to be used
	NotThere                 // the repository is at hand, and lacks the path, the chart or the version
	Unreachable              // fetching failed
	Denied                   // the server wants a login, or refused the one given
	Invalid                  // the reference cannot be understood
)

// Missing says why a repository or a chart was not found.
type Missing struct {
	Cause  Cause
	Reason string // a clause that names it
	Settle string // what would get it found
}

// Finder answers each question once. It is safe for concurrent use.
type Finder struct {
	options Options
	ctx     context.Context // of the one scan that it serves
	inScan  func() []localChart

	charts     memo.Map[chartQuestion, answer]
	checkouts  memo.Map[gitQuestion, answer]
	files      memo.Map[string, answer]
	indexes    memo.Map[string, fetchedIndex]
	downloads  memo.Map[string, error]
	standIns   memo.Map[string, []localChart]
	helmsCache func() []localChart
}

type answer struct {
	found   Found
	missing *Missing
}

// NewFinder returns a Finder for a scan that has the charts at those paths.
func NewFinder(ctx context.Context, options Options, charts []string) *Finder {
	return &Finder{
		options: options, ctx: ctx,
		inScan:     sync.OnceValue(func() []localChart { return readCharts(charts) }),
		helmsCache: sync.OnceValue(chartsInHelmsCache),
	}
}

// notFetched is the answer for what is only on the network. allowed is the value of flag.
func (f *Finder) notFetched(reason, flag string, allowed bool, url string) *Missing {
	settle := "pass " + flag + ", or " + StandInFlag(url, "DIR")
	switch {
	case f.options.Offline && allowed:
		settle = "leave out --offline once, or pass " + StandInFlag(url, "DIR")
	case f.options.Offline:
		settle = "pass " + flag + " once without --offline, or " + StandInFlag(url, "DIR")
	}
	return &Missing{NotFetched, reason, settle}
}
