package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/verify/engine"
)

// buildError is a build that the engine ran, and that failed.
type buildError struct {
	dockerfile string
	network    bool
	err        error
}

func (e *buildError) Error() string {
	if e.network {
		return fmt.Sprintf("%s does not build: %v", e.dockerfile, e.err)
	}
	return fmt.Sprintf("%s does not build, perhaps for want of --network: %v", e.dockerfile, e.err)
}

// withBases lets a Dockerfile find its base images where the scan does.
func (v *verifier) withBases(dockerfile imagescan.Dockerfile) imagescan.Dockerfile {
	dockerfile.Base = func(ctx context.Context, ref string) (*imagescan.Image, error) {
		return v.scan.Images.Reader().Read(ctx, v.scan.Images.Source(ref))
	}
	return dockerfile
}

// build has the engine build a Dockerfile, with rewrites laid over a copy of its
// files. waiting lists the Dockerfiles that need this one as their base.
func (v *verifier) build(ctx context.Context, dockerfile imagescan.Dockerfile, rewrites []model.Rewrite, waiting []string) *localImage {
	bases, err := v.supplyBases(ctx, dockerfile, append(waiting, dockerfile.Path))
	if err != nil {
		return &localImage{err: err}
	}
	v.Progress("building " + dockerfile.Path)
	build := engine.Build{
		Tag: v.tag(), Target: dockerfile.Target, Args: dockerfile.Args, Bases: bases,
		Platform: v.scan.Config.Reader.Platform, Network: v.Network, Offline: v.scan.Config.Reader.Offline,
	}
	dir := filepath.Join(v.dir, v.name())
	if build.Dockerfile, build.Context, err = layOut(dir, dockerfile, rewrites); err != nil {
		return &localImage{err: err}
	}
	archive := filepath.Join(dir, "image.tar")
	if err := v.engine.Build(ctx, build, archive, &v.made); err != nil {
		return &localImage{err: &buildError{dockerfile.Path, v.Network, err}}
	}
	return v.read(ctx, "docker-archive:"+archive)
}

// supplyBases loads the base images that the engine could not find by their
// names: those of --image and --dockerfile. It returns a tag for every base, empty for the others.
func (v *verifier) supplyBases(ctx context.Context, dockerfile imagescan.Dockerfile, waiting []string) (map[string]string, error) {
	var refs []string
	dockerfile.Base = func(_ context.Context, ref string) (*imagescan.Image, error) {
		refs = append(refs, ref)
		return nil, errors.ErrUnsupported // only the names are wanted
	}
	if _, err := dockerfile.Model(ctx); err != nil {
		return nil, err
	}
	tags := map[string]string{}
	for _, ref := range refs {
		var base *localImage
		if own, ok := v.scan.Images.Dockerfile(ref); ok && !slices.Contains(waiting, own.Path) {
			base = v.build(ctx, own, nil, waiting)
		} else if source := v.scan.Images.Source(ref); source != ref {
			base = v.copy(ctx, source, nil)
		} else {
			tags[ref] = ""
			continue
		}
		tags[ref] = v.tag()
		if err := v.loadBase(ctx, base, tags[ref]); err != nil {
			return nil, fmt.Errorf("base image %s: %w", ref, err)
		}
	}
	return tags, nil
}

// loadBase labels the image, so that removing it cannot remove one that was there before.
func (v *verifier) loadBase(ctx context.Context, base *localImage, tag string) error {
	if base.err != nil {
		return base.err
	}
	file, err := base.image.ConfigFile()
	if err != nil {
		return err
	}
	file.Config.Labels = map[string]string{engine.Label: "base"}
	labelled, err := mutate.Config(base.image, file.Config)
	if err != nil {
		return err
	}
	return v.engine.Load(ctx, labelled, base.dir, tag)
}

// layOut writes the Dockerfile to dir, and a copy of its context if a file of that is rewritten.
func layOut(dir string, dockerfile imagescan.Dockerfile, rewrites []model.Rewrite) (file, context string, err error) {
	if context, err = filepath.Abs(dockerfile.Context); err != nil {
		return "", "", err
	}
	text := dockerfile.Text
	if text == nil {
		if text, err = os.ReadFile(dockerfile.Path); err != nil {
			return "", "", err
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", "", err
	}
	replaced := map[string][]byte{}
	for _, rewrite := range rewrites {
		if filepath.Clean(rewrite.Path) == filepath.Clean(dockerfile.Path) {
			text = rewrite.After
		} else if name, err := filepath.Abs(rewrite.Path); err == nil {
			replaced[name] = rewrite.After
		}
	}
	file = filepath.Join(dir, "Dockerfile")
	err = os.WriteFile(file, text, 0o600)
	if ignored, unread := os.ReadFile(dockerfile.Path + ".dockerignore"); unread == nil {
		err = errors.Join(err, os.WriteFile(file+".dockerignore", ignored, 0o600))
	}
	if len(replaced) == 0 || err != nil {
		return file, context, err
	}
	copied := filepath.Join(dir, "context")
	return file, copied, copyTree(context, copied, replaced)
}

// copyTree keeps modes exactly, as COPY puts them in the image.
func copyTree(from, to string, replaced map[string][]byte) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		source, target, mode := filepath.Join(from, name), filepath.Join(to, name), info.Mode()
		switch content, isReplaced := replaced[source]; {
		case source == filepath.Dir(to):
			return fs.SkipDir // the context holds the scratch directory
		case mode.IsDir():
			mode |= 0o700
			err = os.Mkdir(target, 0o700)
		case mode&fs.ModeSymlink != 0:
			link, err := os.Readlink(source)
			return errors.Join(err, os.Symlink(link, target))
		case isReplaced:
			err = os.WriteFile(target, content, 0o600)
		case mode.IsRegular():
			err = copyFile(source, target)
		default:
			return nil
		}
		return errors.Join(err, os.Chmod(target, mode))
	})
}

func copyFile(source, target string) error {
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(target)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
