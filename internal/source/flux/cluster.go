// Package flux works out what Flux's Kustomizations and HelmReleases deploy, from
// the objects that the files give a cluster. It reaches no cluster or repository.
package flux

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
)

// Flux's API groups.
const (
	KustomizeGroup = "kustomize.toolkit.fluxcd.io"
	HelmGroup      = "helm.toolkit.fluxcd.io"
	SourceGroup    = "source.toolkit.fluxcd.io"
	ArtifactGroup  = "source.extensions.fluxcd.io"
)

// Reference names an object on a cluster.
type Reference struct{ Kind, Namespace, Name string }

func (r Reference) String() string { return r.Kind + "/" + r.Name }

func referenceIn(node *document.Node, namespace string) Reference {
	return Reference{node.Text("kind"), cmp.Or(node.Text("namespace"), namespace), node.Text("name")}
}

// Cluster returns an object that the files give a cluster, or nil. For an ExternalArtifact it returns the ArtifactGenerator that makes it.
type Cluster func(Reference) *document.Node

// dataOf returns what a ConfigMap or a Secret holds. An encrypted value stays as it is.
func dataOf(object *document.Node) map[string]string {
	data := map[string]string{}
	for _, member := range object.All("data") {
		data[member.Key] = member.Value
		if object.Text("kind") != "Secret" || isEncrypted(member.Value) {
			continue
		}
		decoded, err := base64.StdEncoding.DecodeString(member.Value)
		if data[member.Key] = string(decoded); err != nil { // it is filled in later
			data[member.Key] = encryptedMark
		}
	}
	for _, member := range object.All("stringData") {
		data[member.Key] = member.Value
	}
	return data
}

// encryptedMark starts a value that SOPS has encrypted.
const encryptedMark = "ENC["

func isEncrypted(value string) bool { return strings.HasPrefix(value, encryptedMark) }

// mayExistUnseen reports whether an entry of substituteFrom or valuesFrom that is not in the files may be on the cluster all the same.
// One that is required must be, and Secrets are kept out of git as a rule.
func mayExistUnseen(entry *document.Node) bool {
	return entry.Text("optional") != "true" || entry.Text("kind") == "Secret"
}
