package source

import (
	"path"
	"path/filepath"
	"sync"

	"github.com/sccfit/sccfit/internal/memo"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/checkout"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// Checkouts tells which repository a file is in, and reads each repository once. It is safe for concurrent use.
type Checkouts struct {
	mutex  sync.Mutex
	byDir  map[string]*knownCheckout // nil for a directory that is in none
	byFile memo.Map[string, result.Provenance]
}

type knownCheckout struct {
	result.Provenance
	root   string // its real path
	owners checkout.Owners
}

// Provenance returns that of a file, which is zero outside any checkout.
func (c *Checkouts) Provenance(file string) result.Provenance {
	if file == "" || file == Stdin {
		return result.Provenance{}
	}
	return c.byFile.Get(file, func() result.Provenance { return c.find(file) })
}

func (c *Checkouts) find(file string) result.Provenance {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	resolved := document.RealPath(file)
	known := c.of(filepath.Dir(resolved))
	if known == nil {
		return result.Provenance{}
	}
	provenance := known.Provenance
	if relative, err := filepath.Rel(known.root, resolved); err == nil {
		provenance.Owner = known.owners.Of(filepath.ToSlash(relative))
	}
	return provenance
}

func (c *Checkouts) of(dir string) *knownCheckout {
	known, seen := c.byDir[dir]
	switch {
	case seen:
		return known
	case exists(path.Join(dir, ".git")):
		found := checkout.At(dir)
		known = &knownCheckout{result.Provenance{Repository: filepath.Base(dir), Commit: found.Commit()}, dir, found.Owners()}
		if remotes := found.Remotes(); len(remotes) > 0 && !filepath.IsAbs(remotes[0]) && remotes[0][0] != '.' {
			known.Repository = repository.Identity(remotes[0])
		}
	case dir != filepath.Dir(dir):
		known = c.of(filepath.Dir(dir))
	}
	if c.byDir == nil {
		c.byDir = map[string]*knownCheckout{}
	}
	c.byDir[dir] = known
	return known
}
