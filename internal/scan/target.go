package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
)

// targets are the command line's arguments, by what they are.
type targets struct{ paths, live, images []string }

// IsLocalImage reports whether a source is a layout or an archive.
func IsLocalImage(source string) bool {
	transport, _, ok := strings.Cut(source, ":")
	return ok && slices.Contains([]string{"oci", "oci-archive", "docker-archive"}, transport)
}

// classify takes an existing path first, then a live KIND/NAME, then a reference
// with a host, a tag or a digest. Anything else is an error, so that a mistyped
// path never becomes a registry look-up.
func classify(arguments []string) (targets, error) {
	var sorted targets
	for _, argument := range arguments {
		_, err := os.Stat(argument)
		switch {
		case err == nil && isLayout(argument):
			sorted.images = append(sorted.images, "oci:"+argument)
		case err == nil || argument == source.Stdin || errors.Is(err, fs.ErrPermission):
			sorted.paths = append(sorted.paths, argument)
		case isLive(argument):
			sorted.live = append(sorted.live, argument)
		case isImage(argument):
			sorted.images = append(sorted.images, argument)
		default:
			return sorted, fmt.Errorf("%s: no such file or directory; for an image, give its host or tag, as in nginx:latest", argument)
		}
	}
	return sorted, nil
}

// IsPath reports whether a target is a file or a directory of manifests.
func IsPath(target string) bool {
	_, err := os.Stat(target)
	return err == nil && !isLayout(target)
}

var objectName = lazy.Regexp(`^[a-z0-9][a-z0-9.-]*$`)

// isLive leaves deploy/web.yaml to be a missing file.
func isLive(argument string) bool {
	kind, object, _ := strings.Cut(argument, "/")
	return workload.KindOf(kind) != "" && objectName.MatchString(object) && !slices.Contains(fileExtensions, filepath.Ext(object))
}

var fileExtensions = []string{".yaml", ".yml", ".json", ".tar", ".tgz"}

func isLayout(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "oci-layout"))
	return err == nil
}

func isImage(argument string) bool {
	if IsLocalImage(argument) || strings.HasPrefix(argument, "docker://") {
		return true
	}
	untagged, _, _ := strings.Cut(filepath.Base(argument), ":")
	if slices.Contains(fileExtensions, filepath.Ext(untagged)) || strings.IndexAny(argument, "./") == 0 {
		return false
	}
	if _, err := name.ParseReference(argument); err != nil {
		return false
	}
	host, _, hasSlash := strings.Cut(argument, "/")
	if _, err := os.Stat(host); hasSlash && err == nil {
		return false // a missing file in a directory whose name has a dot
	}
	return strings.ContainsAny(argument, ":@") || hasSlash && (strings.Contains(host, ".") || host == "localhost")
}
