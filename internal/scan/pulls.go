package scan

import (
	"context"
	"errors"
	"slices"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/cluster"
	"github.com/sccfit/sccfit/internal/workload"
)

// pulls knows what a cluster runs for each image that its workloads name.
type pulls struct {
	images *cluster.Images
	users  map[string][]*workload.Workload // by the name of an image, or of one of its versions
	// versions holds what runs under each name. Two workloads can run different digests of one tag.
	versions map[string][]string
}

func newPulls(ctx context.Context, client *cluster.Client, workloads []*workload.Workload, found *cluster.Workloads) (*pulls, error) {
	images, err := client.ResolveImages(ctx, workloads, found)
	p := &pulls{images: images, users: map[string][]*workload.Workload{}, versions: map[string][]string{}}
	for _, w := range workloads {
		for _, c := range facts.Containers(&w.Template.Spec) {
			running := cluster.Running(w, c.Image)
			if !slices.Contains(p.versions[c.Image], running) {
				p.versions[c.Image] = append(p.versions[c.Image], running)
			}
			p.users[c.Image], p.users[running] = append(p.users[c.Image], w), append(p.users[running], w)
		}
	}
	for name, versions := range p.versions {
		// The first is kept under the name, so if anything runs the name as it stands, that comes first.
		if i := slices.Index(versions, name); i > 0 {
			versions[0], versions[i] = name, versions[0]
		}
	}
	return p, err
}

func (p *pulls) has(ref string) bool { return p != nil && len(p.users[ref]) > 0 }

func (p *pulls) read(ctx context.Context, reader *imagescan.Reader, ref string) (*imagescan.Image, error) {
	if versions := p.versions[ref]; len(versions) > 0 && versions[0] != ref {
		// A registry may have pruned what a node still runs. The next pull gets the tag.
		if image, err := p.images.Read(ctx, reader, versions[0], p.users[ref]); !errors.Is(err, imagescan.ErrNotFound) {
			return image, err
		}
	}
	return p.images.Read(ctx, reader, ref, p.users[ref])
}

// otherVersions returns the digests that run under a name, besides the one that is
// kept under it. There are none where the user has said what the name stands for.
func (l *imageSet) otherVersions(ref string) []string {
	if l.pulls == nil || len(l.pulls.versions[ref]) < 2 || l.source(ref) != ref || l.buildOf(ref) >= 0 {
		return nil
	}
	return l.pulls.versions[ref][1:]
}
