// Package registry talks to image registries: through their mirrors, with the
// right login for each, and with retries for a host that falters, but not for one that is dead.
package registry

import (
	"crypto/x509"
	"slices"
	"sync"
	"time"

	"github.com/sccfit/sccfit/imagescan/internal/image/cache"
	"github.com/sccfit/sccfit/imagescan/internal/image/credential"
	"github.com/sccfit/sccfit/imagescan/internal/image/keylock"
	"github.com/sccfit/sccfit/imagescan/internal/image/mirror"
)

// Settings are those of imagescan.Options that concern registries.
type Settings struct {
	Cache          *cache.Cache
	Offline        bool
	RegistryConfig string
	RegistriesConf string
	MirrorSets     []string
	CAFiles        []string
	Insecure       []string
	Cluster        *Cluster
}

// Cluster is imagescan.Cluster.
type Cluster struct {
	MirrorSets  func() [][]byte
	Authorities func(host string) []byte
}

// timeouts are how long a Client waits for things. docs/registries.md states them.
type timeouts struct {
	connect     time.Duration // for TCP, and again for TLS
	firstAnswer time.Duration // from a host that has never given one
	stall       time.Duration // for a later answer, or for the next 64 KiB of a body
	attempts    int
	firstPause  time.Duration // doubled after each attempt
	maxPause    time.Duration
	retryAfter  time.Duration // the longest that is obeyed rather than reported
	outage      time.Duration // of a host that used to answer, before it counts as down
	downFor     time.Duration
}

var defaultTimeouts = timeouts{
	connect: 5 * time.Second, firstAnswer: 10 * time.Second, stall: 20 * time.Second,
	attempts: 10, firstPause: 100 * time.Millisecond, maxPause: 4 * time.Second,
	retryAfter: time.Minute, outage: 8 * time.Second, downFor: 2 * time.Minute,
}

// Client is safe for concurrent use.
type Client struct {
	*shared
	extra []*credential.Set // tried before the user's own logins
}

// shared is what a Client has in common with those derived from it.
type shared struct {
	Settings
	timeouts    timeouts
	rules       func() (*mirror.Rules, error)
	keyring     *credential.Keyring
	authorities []*x509.Certificate

	mu          sync.Mutex
	hosts       map[hostKey]*host
	sessions    map[sessionKey]*session
	authorizing keylock.Locks
	fetching    keylock.Locks // documents, by digest
}

// New returns a Client. It checks the files that the settings name, and leaves
// the machine's own until a registry is needed.
func New(settings Settings) (*Client, error) {
	s := &shared{
		Settings: settings, timeouts: defaultTimeouts, hosts: map[hostKey]*host{}, sessions: map[sessionKey]*session{},
		rules: sync.OnceValues(settings.loadRules),
	}
	var err error
	if s.keyring, err = credential.NewKeyring(settings.RegistryConfig); err != nil {
		return nil, err
	}
	if s.authorities, err = readAuthorities(settings.CAFiles); err != nil {
		return nil, err
	}
	if settings.RegistriesConf != "" || len(settings.MirrorSets) > 0 {
		if _, err := mirror.Load(settings.RegistriesConf, settings.MirrorSets); err != nil {
			return nil, err
		}
	}
	return &Client{shared: s}, nil
}

func (s Settings) loadRules() (*mirror.Rules, error) {
	rules, err := mirror.Load(s.RegistriesConf, s.MirrorSets)
	if err != nil || s.Cluster == nil {
		return rules, err
	}
	return rules, rules.AddClusterSets(s.Cluster.MirrorSets())
}

// With returns a Client that also has the given logins.
func (c *Client) With(logins ...*credential.Set) *Client {
	return &Client{c.shared, slices.Concat(c.extra, logins)}
}

func (c *Client) endpoints(ref mirror.Reference) ([]mirror.Endpoint, error) {
	rules, err := c.rules()
	if err != nil {
		return nil, err
	}
	return rules.Endpoints(ref)
}

func (c *Client) isInsecure(at mirror.Endpoint) bool {
	return at.Insecure || slices.ContainsFunc(c.Insecure, func(host string) bool { return mirror.CanonicalHost(host) == at.Host })
}
