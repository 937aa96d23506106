package source

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

// Platform is the clusters that a set of files is for.
type Platform int

// The platforms.
const (
	AnyPlatform Platform = iota // there is no sign, so the cluster being left may read them too
	OpenShift
	OtherPlatform
)

var (
	openShiftWord = lazy.Regexp(`(?i)(^|[^a-z])(openshift|ocp|okd|rosa|crc)($|[^a-z])`)
	otherWord     = lazy.Regexp(`(?i)(^|[^a-z])(eks|gke|aks|oke|lke|doks|rke|k3s|k3d|k0s|kind|minikube|microk8s|rancher|tanzu|talos)($|[^a-z])`)
)

// PlatformNamed goes by the last part of a path that names one. A part that names two, as eks-to-ocp does, says nothing.
func PlatformNamed(name string) Platform {
	for _, part := range slices.Backward(strings.Split(filepath.ToSlash(name), "/")) {
		switch ours, other := openShiftWord.MatchString(part), otherWord.MatchString(part); {
		case ours && !other:
			return OpenShift
		case other && !ours:
			return OtherPlatform
		}
	}
	return AnyPlatform
}
