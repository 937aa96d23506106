package workload

import "strings"

// SplitImage returns the parts of a reference to an image, as they are written. A part that is not there is empty.
func SplitImage(ref string) (repository, tag, digest string) {
	repository, digest, _ = strings.Cut(ref, "@")
	if colon := strings.LastIndexByte(repository, ':'); colon > strings.LastIndexByte(repository, '/') {
		return repository[:colon], repository[colon+1:], digest
	}
	return repository, "", digest
}

// Repository returns a reference without its tag and digest.
func Repository(ref string) string {
	repository, _, _ := SplitImage(ref)
	return repository
}
