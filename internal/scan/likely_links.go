package scan

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
)

// suggestLinks notes the images that a Dockerfile is named like, and that nothing ties to it. A name is no evidence, so it links none.
func (s *Scan) suggestLinks(set *imageSet, builds []source.Build, terms int) {
	told := map[string]bool{}
	for _, w := range s.workloadsAt(terms) {
		for _, c := range facts.Containers(&w.Template.Spec) {
			repository := workload.Repository(c.Image)
			if told[repository] || w.Kind == result.KindComposeService || set.buildOf(c.Image) >= 0 || set.source(c.Image) != c.Image {
				continue
			}
			told[repository] = true
			if build, found := namedLike(repository, builds); found {
				s.Inventory.Notes = append(s.Inventory.Notes, result.Note{
					Source: result.Source{File: filepath.ToSlash(build.Dockerfile)},
					Message: fmt.Sprintf("it may be what builds the image of %s; to judge the two as one, pass --dockerfile %s",
						w, quote.Word(repository+"="+filepath.ToSlash(build.Dockerfile))),
				})
			}
		}
	}
}

var notAWord = lazy.Regexp(`[^a-z0-9]+`)

// namedLike returns the one Dockerfile whose name is the longest ending of an image's: vote/Dockerfile for example/votingapp_vote.
func namedLike(repository string, builds []source.Build) (source.Build, bool) {
	words := func(name string) string { return "-" + notAWord.ReplaceAllString(strings.ToLower(name), "-") }
	var best []source.Build
	longest := 0
	for _, build := range builds {
		for _, name := range namesOf(build) {
			switch {
			case len(name) < max(longest, 1) || !strings.HasSuffix(words(path.Base(repository)), words(name)):
			case len(name) > longest:
				best, longest = []source.Build{build}, len(name)
			case !slices.ContainsFunc(best, func(other source.Build) bool { return other.Dockerfile == build.Dockerfile }):
				best = append(best, build)
			}
		}
	}
	// Of Dockerfile and Dockerfile.debug, the plain one is meant.
	if plain := slices.DeleteFunc(slices.Clone(best), func(build source.Build) bool { return strings.Contains(filepath.Base(build.Dockerfile), ".") }); len(plain) > 0 {
		best = plain
	}
	if len(best) != 1 {
		return source.Build{}, false
	}
	return best[0], true
}

// namesOf returns what a build may be called after: its service, its folder, and api in Dockerfile.api.
func namesOf(build source.Build) []string {
	if build.Inline != nil || build.FromSource || build.Replaces != "" {
		return nil
	}
	dir, _ := filepath.Abs(filepath.Dir(build.Dockerfile)) // without it, there is one name less
	return append(strings.Split(filepath.Base(build.Dockerfile), "."), build.Name, filepath.Base(dir))
}
