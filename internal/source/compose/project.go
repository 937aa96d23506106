package compose

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/types"
	"github.com/sirupsen/logrus"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

// Project is what `docker compose` would run from some files, with every profile on.
type Project struct {
	Services []*Service
	Problems []result.Problem
	Parts    []string // the files that it includes or extends
}

// project is one on its way to being read.
type project struct {
	types.Project
	files     []file // the later ones win
	dir       string // as the user named it
	root      string // the real path of the folder whose files may be mounted as ConfigMaps
	unset     unset
	unsettled map[string]map[string]string // by service: the attributes that hold an unset variable where a number or a switch belongs
}

// silence keeps compose-go's advice, which it gives to a global logger, out of reports.
var silence = sync.OnceFunc(func() { logrus.SetOutput(io.Discard) })

// Load reads files that are laid over each other, with the .env beside the first. What is mounted from within root is read too.
func Load(ctx context.Context, names []string, root string) (*Project, error) {
	silence()
	p := &project{dir: path.Dir(names[0]), root: root, unset: unset{}, unsettled: map[string]map[string]string{}}
	for _, name := range names {
		f, err := readFile(name)
		if err != nil {
			return nil, err
		}
		p.files = append(p.files, f)
	}
	if err := p.load(ctx); err != nil {
		return nil, err
	}
	loaded, parts := &Project{}, parts(p.files)
	p.files = append(parts, p.files...)
	for _, part := range parts {
		loaded.Parts = append(loaded.Parts, part.path)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Services)) {
		switch config := p.Services[name]; {
		case config.Provider != nil: // it runs outside any container
		case config.Image == "" && config.Build == nil:
			loaded.Problems = append(loaded.Problems, result.Problem{
				Source:  (&Origin{files: p.files, service: name}).Locate(nil),
				Message: "the service " + name + " has no image and no build, here or in a Compose file beside this one",
			})
		default:
			service, err := p.convert(&config)
			if err != nil {
				return nil, err
			}
			loaded.Services = append(loaded.Services, service)
		}
	}
	return loaded, nil
}

func (p *project) load(ctx context.Context) error {
	dir, err := filepath.Abs(p.dir)
	if err != nil {
		return err
	}
	details := types.ConfigDetails{WorkingDir: dir, Environment: types.Mapping{"PWD": dir}}
	if _, err := p.unset.readEnvFile(path.Join(p.dir, ".env"), "", details.Environment, nil); err != nil {
		return err
	}
	for _, f := range p.files {
		details.ConfigFiles = append(details.ConfigFiles, types.ConfigFile{Filename: f.path, Content: []byte(f.text)})
	}
	model, err := loader.LoadModelWithContext(ctx, details, func(options *loader.Options) {
		options.SetProjectName(cmp.Or(loader.NormalizeProjectName(filepath.Base(dir)), "compose"), false)
		p.unset.keepIn(options.Interpolate)
	})
	if err != nil {
		return err
	}
	p.WorkingDir, p.Environment, p.Services = dir, details.Environment, types.Services{}
	var rest struct {
		Name     string                    `yaml:"name"`
		Services map[string]map[string]any `yaml:"services"`
		Configs  types.Configs             `yaml:"configs"`
	}
	if err := loader.Transform(model, &rest); err != nil {
		return err
	}
	p.Name, p.Configs = rest.Name, rest.Configs
	for name, attributes := range rest.Services {
		if err := p.addService(name, attributes); err != nil {
			return err
		}
	}
	return nil
}

// addService decodes each attribute alone, so that an unset variable in one costs only that one.
func (p *project) addService(name string, attributes map[string]any) error {
	service := types.ServiceConfig{Name: name}
	p.unsettled[name] = map[string]string{}
	for key, value := range attributes {
		if err := loader.Transform(map[string]any{key: value}, &service); err == nil {
			continue
		} else if text := fmt.Sprint(value); p.unset.in(text) {
			p.unsettled[name][key] = text
		} else {
			return fmt.Errorf("service %s: %w", name, err)
		}
	}
	p.Services[name] = service
	return nil
}

// asNamed spells a path that compose-go has made absolute as the user named the project.
func (p *project) asNamed(absolute string) string {
	relative, err := filepath.Rel(p.WorkingDir, absolute)
	if err != nil {
		return absolute
	}
	return path.Join(p.dir, filepath.ToSlash(relative))
}

func (p *project) holds(absolute string) bool {
	relative, err := filepath.Rel(p.root, document.RealPath(absolute))
	return err == nil && filepath.IsLocal(relative)
}
