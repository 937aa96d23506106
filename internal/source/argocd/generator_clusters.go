package argocd

import (
	"cmp"
	"encoding/base64"
	"slices"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// ClusterSecret returns the Secret that registers a cluster, if an object is one or is a template of one, and otherwise nil.
func ClusterSecret(object *document.Node) *document.Node {
	// A SealedSecret and an ExternalSecret show the labels of theirs.
	for _, secret := range []*document.Node{object, object.Get("spec", "template"), object.Get("spec", "target", "template")} {
		if secret.Text("metadata", "labels", "argocd.argoproj.io/secret-type") == "cluster" {
			if secret != object {
				secret = secret.Only("metadata").Clone().Set(document.NewString(object.Text("metadata", "name")), "metadata", "name")
			}
			return secret
		}
	}
	return nil
}

// clusterField is a placeholder where the Secret does not show the field.
func clusterField(secret *document.Node, key string) string {
	decoded, _ := base64.StdEncoding.DecodeString(secret.Text("data", key)) // an encrypted one gives nothing
	value := cmp.Or(secret.Text("stringData", key), string(decoded))
	if secret.Get("sops") != nil || value == "" {
		return "<" + key + " in Secret " + secret.Text("metadata", "name") + ">"
	}
	return value
}

func (g *generation) clusters(settings *document.Node) (all []*document.Node, err error) {
	if len(g.Clusters) == 0 {
		return nil, unanswered{&repository.Missing{
			Reason: "its clusters generator needs Argo CD's cluster Secrets, and none is in the files",
			Settle: "add a file with them to the targets (labels, annotations, name and server are enough), or " + settleGenerator,
		}}
	}
	selector, clusters := settings.Get("selector"), []*document.Node{}
	add := func(name, server, project string) *document.Node {
		cluster := document.NewMapping().Set(document.NewString(name), "name").Set(document.NewString(normalize(name)), "nameNormalized")
		clusters = append(clusters, cluster.Set(document.NewString(server), "server").Set(document.NewString(project), "project"))
		return cluster
	}
	for _, secret := range g.Clusters {
		if selects(selector, secret.Get("metadata", "labels")) {
			add(clusterField(secret, "name"), clusterField(secret, "server"), secret.Text("stringData", "project")).
				Set(secret.Get("metadata").Only("labels", "annotations"), "metadata")
		}
	}
	isLocal := func(cluster *document.Node) bool { return cluster.Text("server") == InCluster }
	if selector.Get("matchLabels").IsEmpty() && selector.Get("matchExpressions").IsEmpty() && !slices.ContainsFunc(clusters, isLocal) {
		add("in-cluster", InCluster, "")
	}
	for _, cluster := range clusters {
		parameters, err := g.withValues(g.inSyntax(cluster), settings)
		if err != nil {
			return nil, err
		}
		all = append(all, parameters)
	}
	if settings.Text("flatList") == "true" {
		return []*document.Node{document.NewMapping().Set(document.NewList(all...), "clusters")}, nil
	}
	return all, nil
}
