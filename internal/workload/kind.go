package workload

import (
	"slices"
	"strings"
)

// Kind is a kind of workload. Files, the cluster and the terminal UI all go by this one description.
type Kind struct {
	Name     string
	Short    string   // what kubectl takes in place of the name: "deploy"
	Groups   []string // the API groups that have it: today's, then those that old manifests use
	Version  string   // in today's group
	Template []string // the keys that lead to its pod template; none for a Pod, which is its own
}

var specTemplate = []string{"spec", "template"}

// Kinds lists them, each owner before the kinds that it makes.
var Kinds = []Kind{
	{"Deployment", "deploy", []string{"apps", "extensions"}, "v1", specTemplate},
	{"StatefulSet", "sts", []string{"apps"}, "v1", specTemplate},
	{"DaemonSet", "ds", []string{"apps", "extensions"}, "v1", specTemplate},
	{"CronJob", "cj", []string{"batch"}, "v1", []string{"spec", "jobTemplate", "spec", "template"}},
	{"DeploymentConfig", "dc", []string{"apps.openshift.io", ""}, "v1", specTemplate},
	{"Rollout", "ro", []string{"argoproj.io"}, "v1alpha1", specTemplate},
	{"Job", "job", []string{"batch"}, "v1", specTemplate},
	{"ReplicaSet", "rs", []string{"apps", "extensions"}, "v1", specTemplate},
	{"ReplicationController", "rc", []string{""}, "v1", specTemplate},
	{"Pod", "po", []string{""}, "v1", nil},
}

// KindNamed returns the kind with exactly that name, or the zero Kind.
func KindNamed(name string) Kind {
	if i := slices.IndexFunc(Kinds, func(kind Kind) bool { return kind.Name == name }); i >= 0 {
		return Kinds[i]
	}
	return Kind{}
}

// KindOf returns the name of the kind that a word such as "deploy" or
// "deployments.apps" means, or "" if it means none.
func KindOf(word string) string {
	word, group, _ := strings.Cut(strings.ToLower(word), ".")
	for _, kind := range Kinds {
		named := word == kind.Short || word == kind.Resource() || word == strings.ToLower(kind.Name)
		if named && (group == "" || group == kind.Groups[0]) {
			return kind.Name
		}
	}
	return ""
}

// Resource is the kind's name in the API's paths: "deployments".
func (k Kind) Resource() string { return strings.ToLower(k.Name) + "s" }

// APIVersion is what a manifest of this kind says today: "apps/v1".
func (k Kind) APIVersion() string { return strings.TrimPrefix(k.Groups[0]+"/"+k.Version, "/") }
