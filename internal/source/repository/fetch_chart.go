package repository

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/sccfit/sccfit/internal/quote"
)

// release is one version of a chart in its repository.
type release struct {
	version  string
	download func() ([]byte, error)
}

// isPinned reports whether a chart is named so that its content cannot change.
func (c Chart) isPinned() bool { return isExact(c.Version) || strings.Contains(c.Version, "sha256:") }

func (c Chart) isOCI() bool { return strings.HasPrefix(c.Repository, "oci://") }

func (c Chart) isFetchable() bool {
	return c.isOCI() || strings.HasPrefix(c.Repository, "https://") || strings.HasPrefix(c.Repository, "http://")
}

func (c Chart) packageName(version string) string { return safeName(c.Name+"-"+version) + ".tgz" }

func (f *Finder) mayFetch(wanted Chart) bool {
	return f.options.FetchCharts && !f.options.Offline && wanted.isFetchable()
}

// elsewhere looks outside the scan. A range means the repository's highest version, so for one the network comes before any cache.
func (f *Finder) elsewhere(wanted Chart) (Found, *Missing) {
	dir := f.cacheFor(wanted.Name, Identity(wanted.url()))
	cached, isCached := f.cachedChart(dir, wanted)
	what, cache := fmt.Sprintf("the chart %s of %s", wanted, Shown(wanted.Repository)), ownCache
	if path.Dir(cached.path) != dir {
		cache = "Helm's cache"
	}
	switch {
	case !isCached || !wanted.isPinned():
	case cache == ownCache:
		return Found{Path: cached.path}, nil
	default:
		return Found{cached.path, what + " was taken from " + cache}, nil
	}
	var err error
	if f.mayFetch(wanted) {
		var found Found
		if found, err = f.fetchChart(dir, wanted); err == nil {
			return found, nil
		}
	}
	switch {
	case isCached:
		return Found{cached.path, fromCache(fmt.Sprintf("version %s of %s", cached.version, what), cache, err)}, nil
	case err != nil && wanted.isOCI():
		host, _, _ := strings.Cut(Identity(wanted.Repository), "/")
		return Found{}, failed(what, wanted.Repository, "log in with `helm registry login "+quote.Word(host)+"`", err)
	case err != nil:
		return Found{}, failed(what, wanted.Repository, "log in with `helm repo add NAME "+quote.Word(Shown(wanted.Repository))+" --username USER`", err)
	case !wanted.isFetchable():
		return Found{}, &Missing{Invalid, what + " is in no HTTP or OCI repository that Helm knows", "run `helm repo add`, or pass " + StandInFlag(wanted.Repository, "DIR")}
	}
	return Found{}, f.notFetched(what+" was not fetched", "--remote-charts", f.options.FetchCharts, wanted.Repository)
}

// cachedChart looks in sccfit's cache, and then in Helm's.
func (f *Finder) cachedChart(dir string, wanted Chart) (localChart, bool) {
	var charts []localChart
	if listed, _ := os.ReadDir(dir); len(listed) > 0 {
		if charts = readCharts([]string{path.Join(dir, wanted.packageName(wanted.Version))}); charts != nil { // by its tag or digest too
			return charts[0], true
		}
		charts = chartsUnder(dir)
	}
	return best(append(charts, f.inHelmsCache(wanted)...), wanted.Version)
}

func (f *Finder) fetchChart(dir string, wanted Chart) (found Found, err error) {
	choose := f.inIndex
	if wanted.isOCI() {
		choose = f.inRegistry
	}
	chosen, err := choose(wanted)
	if err != nil {
		return found, err
	}
	if found.Path = path.Join(dir, wanted.packageName(chosen.version)); !wanted.isPinned() && chosen.version != wanted.Version {
		found.Note = fmt.Sprintf("version %s of the chart %s was judged, which is the highest that %q allows", chosen.version, wanted.Name, wanted.Version)
	}
	return found, f.downloads.Get(found.Path, func() error {
		if isExact(chosen.version) && Metadata(found.Path) != nil {
			return nil
		}
		content, err := chosen.download()
		if err == nil {
			err = store(dir, path.Base(found.Path), content)
		}
		if err == nil && Metadata(found.Path) == nil {
			err = errors.Join(errors.New("what the server sent is no packaged chart"), os.Remove(found.Path))
		}
		return err
	})
}

type fetchedIndex struct {
	index
	err error
}

// inIndex chooses a release from an HTTP repository.
func (f *Finder) inIndex(wanted Chart) (release, error) {
	login := addedToHelm(wanted.Repository)
	base, err := url.Parse(login.URL)
	if err != nil {
		return release{}, err
	}
	base = base.JoinPath("index.yaml")
	listed := f.indexes.Get(login.URL, func() (listed fetchedIndex) {
		var text []byte
		if text, listed.err = f.download(base.String(), login); listed.err != nil {
			return listed
		}
		if listed.index, err = parseIndex(text); err != nil || listed.Entries == nil {
			listed.err = absentError("its index.yaml is not that of a chart repository")
		}
		return listed
	})
	if listed.err != nil {
		return release{}, listed.err
	}
	entry, ok := highest(listed.Entries[wanted.Name], wanted.Version, func(e indexEntry) string { return e.Version })
	if !ok || len(entry.URLs) == 0 {
		return release{}, absentError("the repository's index does not list it")
	}
	return release{entry.Version, func() ([]byte, error) {
		address, err := base.Parse(entry.URLs[0])
		if err != nil {
			return nil, err
		}
		if address.Scheme == "oci" { // an index may point into a registry
			name, tag, _ := strings.Cut(path.Base(address.Path), ":")
			moved, err := f.inRegistry(Chart{"oci://" + address.Host + path.Dir(address.Path), name, cmp.Or(tag, entry.Version)})
			if err != nil {
				return nil, err
			}
			return moved.download()
		}
		if address.Host == base.Host && address.RawQuery == "" { // it may be a token
			address.RawQuery = base.RawQuery
		}
		content, err := f.download(address.String(), login)
		if err == nil && entry.Digest != "" && !entry.vouchesFor(content) {
			err = errors.New("the package does not have the digest that the repository's index gives")
		}
		return content, err
	}}, nil
}
