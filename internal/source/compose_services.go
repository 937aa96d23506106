package source

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/compose"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// composer adds Compose projects to an inventory.
type composer struct {
	*loader
	inv       *Inventory
	manifests []*workload.Workload
	added     map[string][]*compose.Service // by folder and name
}

func (c *composer) addProject(p composeProject) {
	dir, terms := path.Dir(p.path), c.termsAt(p.real)
	unit, objects := &Unit{Name: "compose " + p.path, dir: dir, terms: terms}, New()
	if terms > 0 {
		unit.folder = c.folders[terms-1]
	}
	for _, service := range p.Services {
		w, key := service.Workload, path.Join(dir, service.Workload.Name)
		runsImage, hasName := c.counterparts(service, dir)
		deployed := !p.named && (runsImage || hasName)
		if deployed && !runsImage { // the manifest's image may be another stage, or another build
			c.addContext(service)
		} else {
			c.addBuild(service)
		}
		if slices.ContainsFunc(c.added[key], func(other *compose.Service) bool { return sameService(other, service) }) {
			continue
		}
		c.added[key] = append(c.added[key], service)
		w.Namespace, w.Terms = c.optionsAt(p.real).Namespace, terms
		if deployed {
			c.inv.Coverage.PassOver(result.DeployedService, w.Name+" in "+w.Origin.Locate(nil).File)
			continue
		}
		objects.Workloads = append(objects.Workloads, w)
		for name, configMap := range service.ConfigMaps {
			objects.ConfigMaps[workload.Key{Namespace: w.Namespace, Name: name}] = configMap
		}
		for name, keys := range service.SecretKeys {
			objects.SecretKeys[workload.Key{Namespace: w.Namespace, Name: name}] = keys
		}
		for _, left := range service.Left {
			objects.Notes = append(objects.Notes, result.Note{Source: w.Origin.Locate(nil), Message: w.String() + ": " + left})
		}
	}
	objects.Problems = p.Problems
	if objects.setTerms(terms); len(objects.Workloads)+len(p.Problems) > 0 {
		c.inv.addUnit(unit, objects)
	}
}

func sameService(a, b *compose.Service) bool {
	return reflect.DeepEqual(a.Workload.Template, b.Workload.Template) && reflect.DeepEqual(a.Build, b.Build) &&
		reflect.DeepEqual(a.ConfigMaps, b.ConfigMaps) && len(a.Workload.Placeholders) == len(b.Workload.Placeholders)
}

// counterparts looks for a manifest of the same application. Only an image that the service builds and pushes
// tells one anywhere in the scan; another image, or the service's name, counts in the service's own folder.
func (c *composer) counterparts(service *compose.Service, dir string) (runsImage, hasName bool) {
	repository, resolved := workload.Repository(service.Image()), document.RealPath(dir)
	isSame := func(container corev1.Container) bool {
		return container.Image == service.Image() || workload.Repository(container.Image) == repository && !service.SharesRepository
	}
	for _, w := range c.manifests {
		runs, named := slices.ContainsFunc(w.Template.Spec.Containers, isSame), w.Name == service.Workload.Name
		if !runs && !named {
			continue
		}
		near := within(resolved, document.RealPath(w.Origin.Locate(nil).File))
		runsImage, hasName = runsImage || runs && (near || service.Build != nil && !isLocalName(repository)), hasName || named && near
	}
	return runsImage, hasName
}

// addBuild links a service's image to its Dockerfile. Where that name is another build's already, the image gets one of its own.
func (c *composer) addBuild(service *compose.Service) {
	if service.Build == nil || service.Build.Named && !exists(service.Build.Dockerfile) {
		return
	}
	build, image := c.buildOf(service), service.Image()
	build.Local = !service.Build.Named || isLocalName(image)
	repository, tag, digest := workload.SplitImage(image)
	if tag == "" && digest == "" && service.Build.Named {
		image += ":latest" // and no other tag, since nginx may name both what is built here and what it is built from
	}
	isTaken := func(other Build) bool {
		return slices.Contains(other.Images, image) && (other.Dockerfile != build.Dockerfile || other.Context != build.Context ||
			other.Target != build.Target || !reflect.DeepEqual(other.Args, build.Args) || !reflect.DeepEqual(other.Inline, build.Inline))
	}
	for n := 2; slices.ContainsFunc(c.inv.Builds, isTaken); n++ {
		image, build.Local = fmt.Sprintf("%s#%d", strings.Split(image, "#")[0], n), true
	}
	if build.Images = []string{image}; strings.Contains(image, "#") {
		service.Workload.Template.Spec.Containers[0].Image = image
	} else if !build.Local && !service.SharesRepository {
		build.Images = append(build.Images, repository)
	}
	c.inv.addBuild(build)
}

func (c *composer) buildOf(service *compose.Service) Build {
	from, at := service.Build, service.Workload.Origin.Locate(nil)
	build := Build{
		Name: service.Workload.Name, At: at, Terms: c.termsAt(document.RealPath(at.File)),
		Dockerfile: from.Dockerfile, Context: from.Context, Target: from.Target, Args: from.Args,
	}
	if from.Inline != "" {
		build.Inline = padInline(from.Inline, from.Line)
	}
	return build
}

// addContext takes from a service only the folder that its Dockerfile copies from.
func (c *composer) addContext(service *compose.Service) {
	for i, found := range c.inv.Builds {
		if service.Build != nil && found.At.File == "" && document.RealPath(found.Dockerfile) == document.RealPath(service.Build.Dockerfile) {
			c.inv.Builds[i].Context, c.inv.Builds[i].Name = service.Build.Context, service.Workload.Name
		}
	}
}
