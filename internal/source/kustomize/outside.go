package kustomize

import (
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// Outside finds what a kustomization takes from other repositories. The file is the one that refers to it.
type Outside struct {
	// Remote returns the file or the directory itself, and not its repository's root.
	Remote func(file string, wanted Remote) (repository.Found, *repository.Missing)
	Chart  func(file string, wanted repository.Chart) (repository.Found, *repository.Missing)
	// Release returns how the chart at a path is rendered, before the kustomization's own settings.
	Release func(chart string) *helm.Release
}

// request is something that the worker needs, and may not get for itself: it has no network, and its time is limited.
type request struct {
	File   string // that asks for it
	Remote Remote
	// Chart is an item of helmCharts, as JSON, with its chartHome and namespace filled in, and the real paths of its values files.
	Chart string
}

// reply answers a request.
type reply struct {
	Found    repository.Found
	Missing  *repository.Missing
	Inflated inflated
}

func (k *Kustomization) answer(asked request, drafts document.Drafts) (given reply) {
	switch {
	case k.outside.Remote == nil:
		given.Missing = &repository.Missing{Reason: "it takes a part from another repository", Settle: "scan what `kustomize build` prints"}
	case asked.Chart != "":
		return k.inflate(asked, drafts)
	default:
		given.Found, given.Missing = k.outside.Remote(asked.File, asked.Remote)
	}
	return given
}

// ask returns the reply to a request. If there is none yet, the rendering is only a pass to collect requests.
func (d *disk) ask(asked request) (reply, bool) {
	given, known := d.replies[asked]
	switch {
	case !known:
		d.output.Requests = append(d.output.Requests, asked)
	case given.Missing != nil:
		d.omit(asked.File, given.Missing.Reason, given.Missing.Settle)
	case given.Found.Note != "":
		d.note(asked.File, given.Found.Note)
	}
	return given, known && given.Missing == nil
}
