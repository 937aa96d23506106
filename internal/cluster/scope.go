package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	projectv1 "github.com/openshift/api/project/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Scope is the namespaces that are read.
type Scope struct {
	Names []string // sorted
	All   bool     // the cluster has no others
}

// In returns the scope of the named namespaces.
func In(names ...string) Scope {
	return Scope{Names: slices.Compact(slices.Sorted(slices.Values(names)))}
}

// Has reports whether the namespace is in the scope.
func (s Scope) Has(namespace string) bool {
	_, found := slices.BinarySearch(s.Names, namespace)
	return found
}

// Projects returns every namespace that the user can see.
func (c *Client) Projects(ctx context.Context) (Scope, error) {
	found, all, err := c.Namespaces(ctx)
	var names []string
	for _, namespace := range found {
		names = append(names, namespace.Name)
	}
	scope := In(names...)
	scope.All = all
	return scope, err
}

// Namespaces returns those that the user can see, and whether they are all. It
// falls back on Projects, which OpenShift lists for anyone, showing each user their own.
func (c *Client) Namespaces(ctx context.Context) (found []corev1.Namespace, all bool, err error) {
	found, err = list[corev1.Namespace](ctx, c, namespaces, c.kube.CoreV1().Namespaces(), nil)
	if !apierrors.IsForbidden(err) || !c.serves(projects.group) {
		return found, err == nil, err
	}
	own, err := list[projectv1.Project](ctx, c, projects, c.projects.Projects(), nil)
	for _, project := range own {
		found = append(found, corev1.Namespace{ObjectMeta: project.ObjectMeta})
	}
	return found, false, err
}

// Lacks reports whether the server says that there is no such namespace.
func (c *Client) Lacks(ctx context.Context, namespace string) bool {
	_, err := c.kube.CoreV1().Namespaces().Get(ctx, namespace, metav1.GetOptions{})
	return apierrors.IsNotFound(err)
}

// shortList words a list of names that may be long.
func shortList(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
