package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
)

// amendment is an image that gets its changes as one added layer, with no builder.
type amendment struct {
	scan.Link
	changes []model.Change
	digest  string // once it has been written

	// podNeeds are the parts of a remedy that no layer can hold, for an image that came without a pod.
	podNeeds []string
}

// takeAmendments takes out of the choices the image edits that --amend names.
func (f *fixing) takeAmendments(s *scan.Scan, choices []edit.Choice) ([]*amendment, error) {
	var refs []string
	for _, choice := range choices {
		for _, image := range choice.Remedy.Images {
			refs = distinct.Append(refs, image.Image)
		}
	}
	var amendments []*amendment
	for _, text := range f.amend {
		a := &amendment{Link: parseLink(text)}
		switch {
		case a.Ref == "" && len(refs) > 1:
			return nil, fmt.Errorf("--amend %s: several images change; say which, as in --amend %s=%[1]s", text, refs[0])
		case a.Ref == "" && len(refs) == 1:
			a.Ref = refs[0]
		case !slices.Contains(refs, a.Ref):
			return nil, fmt.Errorf("--amend %s: %s", text, whyUnchanged(s, a.Ref))
		}
		if err := s.Images.Reader().CheckDestination(a.To); err != nil {
			return nil, fmt.Errorf("--amend %s: %w", text, err)
		}
		for _, choice := range choices {
			a.add(choice)
		}
		amendments = append(amendments, a)
	}
	for i := range choices {
		edited := len(choices[i].Remedy.Images)
		choices[i].Remedy.Images = slices.DeleteFunc(slices.Clone(choices[i].Remedy.Images), func(image result.ImageEdit) bool {
			return slices.ContainsFunc(amendments, func(a *amendment) bool { return a.Ref == image.Image })
		})
		choices[i].Amended = len(choices[i].Remedy.Images) < edited
	}
	return amendments, nil
}

// whyUnchanged says why no remedy changes an image, or any image if ref is empty.
func whyUnchanged(s *scan.Scan, ref string) string {
	for _, subject := range s.Subjects {
		for _, c := range subject.Outcome().Containers {
			if subject.Inputs.Derived[c.Image] && c.Model != nil && cmp.Or(ref, c.Image) == c.Image {
				return fmt.Sprintf("the changes to %s are in %s already; build that, or delete it and amend again", c.Image, c.Model.Dockerfile())
			}
		}
	}
	return "no chosen remedy changes that image; --remedy image chooses those that do"
}

// withAmendments returns a remedy as it is to be carried out: nobody has to build an image that is amended.
func withAmendments(remedy *result.Remedy, amendments []*amendment) *result.Remedy {
	if remedy == nil || len(remedy.Images) == 0 {
		return remedy
	}
	amended := *remedy
	amended.Actions = slices.DeleteFunc(slices.Clone(remedy.Actions), func(a result.Action) bool { return a.Stage == result.ImageStage })
	for _, image := range remedy.Images {
		i := slices.IndexFunc(amendments, func(a *amendment) bool { return a.Ref == image.Image })
		if i < 0 {
			return remedy
		}
		amended.AddAction(result.Action{
			Stage: result.ImageStage, Who: result.Developer,
			Do: "use " + amendments[i].To + " in place of " + image.Image, Undo: "use " + image.Image + " again",
		})
	}
	return &amended
}

func (a *amendment) add(choice edit.Choice) {
	for _, image := range choice.Remedy.Images {
		if image.Image != a.Ref {
			continue
		}
		a.changes = append(a.changes, image.Changes...)
		if choice.Workload != nil {
			continue
		}
		for _, step := range choice.Remedy.Steps {
			if !slices.Contains(image.Steps, step) {
				a.podNeeds = append(a.podNeeds, step)
			}
		}
	}
}

// amendImages writes or pushes each image, if --write is given.
func (f *fixing) amendImages(ctx context.Context, s *scan.Scan, amendments []*amendment) (err error) {
	for _, a := range amendments {
		if !f.write {
			break
		}
		if a.digest, err = s.Images.Reader().Amend(ctx, s.Images.Source(a.Ref), a.changes, a.To); err != nil {
			return fmt.Errorf("amending %s: %w", a.Ref, err)
		}
	}
	return nil
}

// concludeAmendments has the last word, since a new image alone may not be the whole remedy.
func (f *fixing) concludeAmendments(amendments []*amendment) {
	for _, a := range amendments {
		if a.digest == "" {
			f.say("%s would be written: %s with one added layer. Add --write to write it.", a.To, a.Ref)
		} else {
			f.say("Wrote %s (%s). Use it in place of %s.", a.To, a.digest, a.Ref)
		}
		if len(a.podNeeds) > 0 {
			f.say("The image alone is not enough. For a pod that runs it: %s.", strings.Join(a.podNeeds, "; "))
		}
	}
}
