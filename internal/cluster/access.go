package cluster

import (
	"context"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/memo"
)

// may returns a way to ask what the user may do. It puts each question to the server once, and asks about the whole
// cluster first, so that an administrator's requests do not grow with the projects. With no answer, the user may not.
func (c *Client) may(ctx context.Context) func(verb, group, resource, namespace string) bool {
	var answers memo.Map[authorizationv1.ResourceAttributes, bool]
	ask := func(what authorizationv1.ResourceAttributes) bool {
		return answers.Get(what, func() bool {
			question := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &what}}
			review, err := c.kube.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, question, metav1.CreateOptions{})
			return err == nil && review.Status.Allowed
		})
	}
	return func(verb, group, resource, namespace string) bool {
		return ask(authorizationv1.ResourceAttributes{Verb: verb, Group: group, Resource: resource}) ||
			ask(authorizationv1.ResourceAttributes{Verb: verb, Group: group, Resource: resource, Namespace: namespace})
	}
}
