package preflight

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/preflight/tags"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/workload"
)

// target is one argument: an image, a repository, or a part of a catalogue.
type target struct {
	catalog    string // HOST[/NAMESPACE]
	repository string
	pattern    string // of the repository's tags
	image      string // a whole reference, or a local source
}

func parseTarget(text string) (target, error) {
	text = strings.TrimPrefix(text, "docker://")
	if scan.IsLocalImage(text) {
		return target{repository: text, image: text}, nil
	}
	host, _, hasPath := strings.Cut(text, "/")
	machine, _, _ := strings.Cut(host, ":")
	if below, ok := strings.CutSuffix(strings.TrimSuffix(text, "*"), "/"); ok || !hasPath && (strings.Contains(machine, ".") || machine == "localhost") {
		if _, err := name.NewRegistry(host, name.StrictValidation); err != nil {
			return target{}, fmt.Errorf("%s: %w", text, err)
		}
		return target{catalog: below}, nil
	}

	repository, tag, _ := workload.SplitImage(text)
	if _, err := name.NewRepository(repository); err != nil {
		return target{}, fmt.Errorf("%s is not an image, a repository or a registry: %w", text, err)
	}
	if strings.Contains(text, "@") || tag != "" && !strings.ContainsAny(tag, "*?[") {
		return target{repository: repository, image: text}, nil
	}
	return target{repository: repository, pattern: tag}, checkPattern(tag)
}

func checkPattern(pattern string) error {
	if _, err := path.Match(pattern, ""); err != nil {
		return fmt.Errorf("tag pattern %q: %w", pattern, err)
	}
	return nil
}

// attachment matches the tags under which cosign, and registries with no
// referrers API, keep what belongs to an image.
var attachment = lazy.Regexp(`^sha256-[0-9a-f]{64}(\.\w+)?$`)

// choose returns the tags that match every pattern, highest first. If highest is
// not 0, it keeps that many, and only tags that are versions.
func choose(all []string, highest int, patterns ...string) []string {
	chosen := slices.DeleteFunc(slices.Clone(all), func(tag string) bool {
		misses := func(pattern string) bool {
			matched, _ := path.Match(pattern, tag) // checked beforehand
			return pattern != "" && !matched
		}
		return attachment.MatchString(tag) || slices.ContainsFunc(patterns, misses) || highest > 0 && tags.Version(tag) == nil
	})
	slices.SortFunc(chosen, tags.HigherFirst)
	if highest > 0 && len(chosen) > highest {
		return chosen[:highest]
	}
	return chosen
}
