package scan

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/remedy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// ForImages loads only a project's policy, for judging images one by one with Alone.
func ForImages(ctx context.Context, config Config) (*Scan, error) {
	// One bare image, which is never read, stands for all that will come.
	config.Targets, config.Builds, config.NoImages, config.Folders = []string{"docker://image"}, Builds{}, false, nil
	return Load(ctx, config)
}

// Alone returns the subject that an image is on its own, in a scan from ForImages.
// err is why the image could not be read, if it is nil.
func (s *Scan) Alone(name string, image *imagescan.Image, err error) Subject {
	subject := s.Subjects[0]
	bare := Bare(result.KindImage, name, subject.Workload.Namespace, result.Source{})
	bare.Template.ObjectMeta = subject.Workload.Template.ObjectMeta // the pin that --scc supposes
	subject.Workload, subject.planner = bare, remedy.NewPlanner(nil, s.Config.Remedies)
	subject.Inputs.Images = func(*workload.Workload, *corev1.Container) (*imagescan.Image, error) { return image, err }
	return subject
}
