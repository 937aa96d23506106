package imagescan

import (
	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
)

// The reasons why a Reader fails, for errors.Is.
var (
	// ErrUnauthorized means that the registry wants credentials, or refused those it was given.
	ErrUnauthorized = failure.ErrUnauthorized
	// ErrNotFound means that there is no such repository, tag, digest or file.
	ErrNotFound = failure.ErrNotFound
	// ErrRateLimited means that the registry went on answering 429 through every retry.
	ErrRateLimited = failure.ErrRateLimited
	// ErrUnreachable means that the registry does not answer, keeps failing, or is not trusted.
	ErrUnreachable = failure.ErrUnreachable
	// ErrBlocked means that registries.conf or a mirror set forbids the registry.
	ErrBlocked = failure.ErrBlocked
	// ErrNoCatalog means that the registry does not list its repositories.
	ErrNoCatalog = failure.ErrNoCatalog
	// ErrNoPlatform means that the image is not built for the platform, or not for Linux.
	ErrNoPlatform = failure.ErrNoPlatform
	// ErrNotImage means that the source is a signature, a chart or another artefact.
	ErrNotImage = failure.ErrNotImage
	// ErrOffline means that the Reader is offline, and the cache does not have the answer.
	ErrOffline = failure.ErrOffline
	// ErrCorrupt means that a manifest or a layer is malformed, or does not match its digest.
	ErrCorrupt = failure.ErrCorrupt
	// ErrTooLarge means that the image is beyond a limit of size or count.
	ErrTooLarge = failure.ErrTooLarge
)

// ErrNoContent means that a file exists but its content was not kept: it is
// binary, large or secret, or it comes from a step that was not run.
var ErrNoContent = tree.ErrNoContent
