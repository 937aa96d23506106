package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"
)

// fewNamespaces is the most that are asked one by one, where the user may list across the cluster.
const fewNamespaces = 4

// lister is a client whose lists are of type L.
type lister[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
}

// list reads a collection a page at a time, and keeps what keep accepts, or everything
// if keep is nil. It is empty if the server has no such API group. A 404 is an error.
func list[T any, L runtime.Object](ctx context.Context, c *Client, r resource, from lister[L], keep func(*T) bool) ([]T, error) {
	if !c.serves(r.group) {
		return nil, nil
	}
	var all []T
	_, _, err := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page, err := from.List(ctx, options)
		if err != nil {
			return nil, err
		}
		if options.Continue == "" { // the pager starts again when a list expires
			all = nil
		}
		err = meta.EachListItem(page, func(object runtime.Object) error {
			if item := any(object).(*T); keep == nil || keep(item) {
				all = append(all, *item)
			}
			return nil
		})
		return page, cmp.Or(err, meta.SetList(page, nil)) // emptied, or the pager would hold every item
	}).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", r.plural, err)
	}
	return all, nil
}

// listIn reads a collection in every namespace of a scope: at one go where the
// user may, else one by one. It also returns the namespaces where the user may not.
func listIn[T any, L runtime.Object, C lister[L]](
	ctx context.Context, c *Client, r resource, in func(namespace string) C, scope Scope, keep func(*T) bool,
) (all []T, denied []string, err error) {
	if len(scope.Names) > fewNamespaces {
		all, err = list(ctx, c, r, lister[L](in(metav1.NamespaceAll)), func(item *T) bool {
			return scope.Has(any(item).(metav1.Object).GetNamespace()) && (keep == nil || keep(item))
		})
		if !apierrors.IsForbidden(err) {
			return all, nil, err
		}
	}
	parts := make([][]T, len(scope.Names))
	denied, err = scope.each(func(i int, namespace string) (err error) {
		parts[i], err = list(ctx, c, r, lister[L](in(namespace)), keep)
		return err
	})
	return slices.Concat(parts...), denied, err
}
