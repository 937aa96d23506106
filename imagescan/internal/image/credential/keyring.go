package credential

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/sccfit/sccfit/imagescan/internal/image/keylock"
	"github.com/sccfit/sccfit/imagescan/internal/image/mirror"
	"github.com/sccfit/sccfit/internal/input"
)

const (
	helperTimeout = 30 * time.Second // time enough to unlock a keychain
	answerLife    = 30 * time.Minute // cloud helpers give tokens that last an hour
)

// Keyring is the user's own logins. It is safe for concurrent use.
type Keyring struct {
	files   []func() (*Set, error)
	asking  keylock.Locks
	answers sync.Map // helper and host to answer
}

type answer struct {
	login Login
	err   error
	at    time.Time
}

// NewKeyring returns the keyring of the usual files, which it reads only when
// they are needed, after first if that is not empty.
func NewKeyring(first string) (*Keyring, error) {
	k := new(Keyring)
	if first != "" {
		set, err := readSet(first)
		if err != nil {
			return nil, err
		}
		k.files = append(k.files, func() (*Set, error) { return set, nil })
	}
	for _, file := range usualFiles() {
		k.files = append(k.files, sync.OnceValues(func() (*Set, error) { return readSet(file) }))
	}
	return k, nil
}

// usualFiles is in oc's order.
func usualFiles() (files []string) {
	add := func(start string, rest ...string) {
		if start != "" {
			files = append(files, filepath.Join(start, filepath.Join(rest...)))
		}
	}
	home, _ := os.UserHomeDir() // a container may have none
	add(os.Getenv("REGISTRY_AUTH_FILE"))
	add(os.Getenv("XDG_RUNTIME_DIR"), "containers", "auth.json")
	add("/run/containers", strconv.Itoa(os.Getuid()), "auth.json")
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		add(config, "containers", "auth.json")
	} else {
		add(home, ".config", "containers", "auth.json")
	}
	add(os.Getenv("DOCKER_CONFIG"), "config.json")
	add(home, ".docker", "config.json")
	add(home, ".dockercfg")
	return files
}

func readSet(file string) (*Set, error) {
	data, err := input.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return Parse(data, file)
}

// Find returns the login of the first file that has one for the repository, or else of
// the first of the helpers, or the zero Login. A broken file or helper does not end the search, because most
// images need no login; the error describes the first, for when one was needed.
func (k *Keyring) Find(ctx context.Context, ref mirror.Reference, helpers ...string) (login Login, trouble error) {
	sets := slices.Clone(k.files)
	for _, helper := range helpers {
		sets = append(sets, func() (*Set, error) { return &Set{store: helper}, nil })
	}
	for _, load := range sets {
		set, err := load()
		if err == nil {
			if login, err = k.findIn(ctx, set, ref); login.From != "" {
				return login, trouble
			}
		}
		if !errors.Is(err, fs.ErrNotExist) {
			trouble = cmp.Or(trouble, err)
		}
	}
	return Login{}, trouble
}

func (k *Keyring) findIn(ctx context.Context, set *Set, ref mirror.Reference) (Login, error) {
	if helper := set.helpers[ref.Host]; helper != "" {
		return k.ask(ctx, helper, ref.Host)
	}
	if logins := set.Logins(ref); len(logins) > 0 {
		return logins[0], nil
	}
	if set.store != "" {
		return k.ask(ctx, set.store, ref.Host)
	}
	return Login{}, nil
}

// ask runs a helper once for a registry, not once for each image: it may prompt.
func (k *Keyring) ask(ctx context.Context, helper, host string) (Login, error) {
	key := helper + " " + host
	unlock, err := k.asking.Lock(ctx, key)
	if err != nil {
		return Login{}, err
	}
	defer unlock()
	if known, ok := k.answers.Load(key); ok && time.Since(known.(answer).at) < answerLife {
		return known.(answer).login, known.(answer).err
	}
	login, err := runHelper(ctx, "docker-credential-"+helper, host)
	if ctx.Err() == nil {
		k.answers.Store(key, answer{login, err, time.Now()})
	}
	return login, err
}

// runHelper speaks the protocol of docker-credential-helpers. That project's
// own client has no time-out, and copies a helper's output into its errors.
func runHelper(ctx context.Context, program, host string) (Login, error) {
	if strings.ContainsAny(program, `/\`) {
		return Login{}, fmt.Errorf("%q is not the name of a credential helper", program)
	}
	if host == mirror.Hub {
		host = authn.DefaultAuthKey
	}
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, "get")
	command.Stdin, command.WaitDelay = strings.NewReader(host), time.Second
	output, err := command.Output()
	if bytes.Contains(output, []byte("credentials not found")) {
		return Login{}, nil
	} else if err != nil {
		return Login{}, fmt.Errorf("%s failed (%w)", program, err)
	}
	var reply struct{ Username, Secret string }
	switch {
	case json.Unmarshal(output, &reply) != nil:
		return Login{}, fmt.Errorf("%s did not answer in JSON", program)
	case reply.Secret == "":
		return Login{}, nil
	case reply.Username == "<token>":
		return Login{authn.AuthConfig{IdentityToken: reply.Secret}, program}, nil
	}
	return Login{authn.AuthConfig{Username: reply.Username, Password: reply.Secret}, program}, nil
}
