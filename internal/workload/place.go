package workload

import (
	"path"
	"slices"
	"strings"
)

// addOns are the namespaces of optional operators, which are the customer's to run.
var addOns = []string{"openshift-gitops", "openshift-operators", "openshift-pipelines"}

// IsKubernetesOwn reports whether a namespace is one that every cluster has for itself.
func IsKubernetesOwn(namespace string) bool {
	return namespace == "kube-system" || namespace == "kube-public" || namespace == "kube-node-lease"
}

// IsPlatformOwn reports whether a namespace belongs to OpenShift or Kubernetes itself.
func IsPlatformOwn(namespace string) bool {
	return IsKubernetesOwn(namespace) || namespace == "openshift" || strings.HasPrefix(namespace, "openshift-") && !slices.Contains(addOns, namespace)
}

// environmentNames maps the words by which folders name an environment to one spelling.
var environmentNames = map[string]string{
	"dev": "dev", "development": "dev", "test": "test", "testing": "test", "qa": "qa", "uat": "uat", "sandbox": "sandbox",
	"stage": "stage", "staging": "stage", "stg": "stage", "preprod": "preprod", "nonprod": "nonprod", "prod": "prod", "production": "prod", "prd": "prod",
}

// Environments returns those that a path names, such as prod for overlays/production-eu.
func Environments(dir string) (names []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(dir), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if name := environmentNames[word]; name != "" {
			names = append(names, name)
		}
	}
	return names
}

// OtherEnvironments reports whether two directories name environments, and none in common. It
// looks only at where they differ, since both may be below a folder named test.
func OtherEnvironments(a, b string) bool {
	own, theirs := strings.Split(a, "/"), strings.Split(b, "/")
	for len(own) > 0 && len(theirs) > 0 && own[0] == theirs[0] {
		own, theirs = own[1:], theirs[1:]
	}
	own, theirs = Environments(path.Join(own...)), Environments(path.Join(theirs...))
	return len(own) > 0 && len(theirs) > 0 && !slices.ContainsFunc(own, func(name string) bool { return slices.Contains(theirs, name) })
}
