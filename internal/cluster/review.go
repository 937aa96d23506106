package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	securityv1 "github.com/openshift/api/security/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

const (
	// anyAccount is an account that no binding names, so it holds just what all accounts of a namespace do.
	anyAccount = "sccfit-any-account"
	everySCC   = "*"
	// manyAccounts is where one review for each account beats one for each account and SCC.
	manyAccounts = 40
)

// reviewer returns which of the SCCs an account may use, or everySCC. It may add others.
type reviewer func(ctx context.Context, account workload.Key, names []string) ([]string, error)

// learnGrants asks the server what the accounts in the scope may use, and adds
// to the policy whatever the bindings that were read do not explain.
func (c *Client) learnGrants(ctx context.Context, p *Policy, scope Scope, workloads []*workload.Workload, unread []string) error {
	accounts, names := p.accounts(scope, workloads), p.HiddenSCCs()
	for _, constraints := range p.Objects.SCCs {
		names = append(names, constraints.Name)
	}
	reviewers := []reviewer{c.reviewAccess, c.reviewRules}
	if len(accounts) > manyAccounts {
		slices.Reverse(reviewers)
	}
	usable, refused, err := c.review(ctx, accounts, names, reviewers)
	if err != nil {
		return err
	}
	var unreviewed []string
	for i, account := range accounts {
		if refused[i] {
			unreviewed = append(unreviewed, account.Namespace)
		} else if slices.Contains(unread, "ClusterRoleBindings") {
			p.dropRevokedDefaults(usable[i])
		}
	}
	p.addReviewed(accounts, usable)

	why := "you may not list " + strings.Join(unread, " or ")
	if unreviewed = slices.Compact(unreviewed); len(unreviewed) > 0 {
		p.assume("%s, nor review access in %s, so its accounts are assumed to hold only the default grants and those that were read", why, shortList(unreviewed))
	}
	if len(unreviewed) < len(scope.Names) {
		p.assume("%s, so what each service account may use was learnt from access reviews", why)
	}
	return nil
}

// review finds the reviewer that each namespace allows by asking about anyAccount, so that one who may review nothing is not refused for each account.
func (c *Client) review(ctx context.Context, accounts []workload.Key, names []string, reviewers []reviewer) (usable [][]string, refused []bool, err error) {
	usable, refused = make([][]string, len(accounts)), make([]bool, len(accounts))
	var allowed sync.Map // namespace to reviewer
	ask := func(i int, ways ...reviewer) (err error) {
		for _, way := range ways {
			if usable[i], err = way(ctx, accounts[i], names); err == nil {
				allowed.Store(accounts[i].Namespace, way)
				return nil
			} else if !apierrors.IsForbidden(err) {
				break
			}
		}
		refused[i] = true
		return c.doWithout(unlessForbidden(err, new(bool)))
	}
	for _, first := range []bool{true, false} {
		err = cmp.Or(err, each(len(accounts), func(i int) error {
			switch way, known := allowed.Load(accounts[i].Namespace); {
			case first != (accounts[i].Name == anyAccount):
				return nil
			case first:
				return ask(i, reviewers...)
			case known:
				return ask(i, way.(reviewer))
			}
			return ask(i)
		}))
	}
	return usable, refused, err
}

// accounts lists those to review, by namespace, with anyAccount first in each.
func (p *Policy) accounts(scope Scope, workloads []*workload.Workload) []workload.Key {
	named := map[string][]string{}
	for _, account := range p.Objects.ServiceAccounts {
		named[account.Namespace] = append(named[account.Namespace], account.Name)
	}
	for _, w := range workloads {
		named[w.Namespace] = append(named[w.Namespace], scc.AccountName(&w.Template.Spec))
	}
	var accounts []workload.Key
	for _, namespace := range scope.Names {
		names := slices.Concat(named[namespace], []string{"default"})
		slices.Sort(names)
		for _, name := range slices.Concat([]string{anyAccount}, slices.Compact(names)) {
			accounts = append(accounts, workload.Key{Namespace: namespace, Name: name})
		}
	}
	return accounts
}

// reviewAccess needs the admin role in the namespace.
func (c *Client) reviewAccess(ctx context.Context, account workload.Key, names []string) ([]string, error) {
	subject := scc.Account(account.Namespace, account.Name)
	var usable []string
	for _, name := range slices.Concat([]string{""}, names) {
		question := &authorizationv1.LocalSubjectAccessReview{
			ObjectMeta: metav1.ObjectMeta{Namespace: account.Namespace},
			Spec: authorizationv1.SubjectAccessReviewSpec{User: subject.Name, Groups: subject.Groups, ResourceAttributes: &authorizationv1.ResourceAttributes{
				Namespace: account.Namespace, Verb: "use", Group: sccs.group, Resource: sccs.plural, Name: name,
			}},
		}
		switch review, err := c.kube.AuthorizationV1().LocalSubjectAccessReviews(account.Namespace).Create(ctx, question, metav1.CreateOptions{}); {
		case err != nil:
			return nil, err
		case review.Status.Allowed && name == "":
			return []string{everySCC}, nil
		case review.Status.Allowed:
			usable = append(usable, name)
		}
	}
	return usable, nil
}

// reviewRules asks as the account itself, which the edit role may do too.
func (c *Client) reviewRules(ctx context.Context, account workload.Key, _ []string) ([]string, error) {
	question := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: account.Namespace}}
	ctx = as(ctx, scc.Account(account.Namespace, account.Name).Name)
	review, err := c.kube.AuthorizationV1().SelfSubjectRulesReviews().Create(ctx, question, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	var usable []string
	for _, rule := range review.Status.ResourceRules {
		if !rbac.GrantsSCCs(rbacv1.PolicyRule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources}) {
			continue
		}
		if len(rule.ResourceNames) == 0 {
			return []string{everySCC}, nil
		}
		usable = append(usable, slices.DeleteFunc(rule.ResourceNames, func(name string) bool { return name == everySCC })...) // RBAC has no wildcard for names
	}
	slices.Sort(usable)
	return slices.Compact(usable), nil
}

// dropRevokedDefaults removes each assumed grant to all users that an account turns out to lack.
func (p *Policy) dropRevokedDefaults(usable []string) {
	p.Objects.ClusterRoleBindings = slices.DeleteFunc(p.Objects.ClusterRoleBindings, func(binding rbacv1.ClusterRoleBinding) bool {
		name, ok := rbac.SCCOfRole(binding.RoleRef.Name)
		return ok && !slices.Contains(usable, name) && !slices.Contains(usable, everySCC)
	})
}

func (p *Policy) addReviewed(accounts []workload.Key, usable [][]string) {
	policy := scc.NewPolicy(p.Release, scc.Allocation{}, p.Objects)
	var placeholders scc.Objects
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(usable...)))) {
		if policy.SCC(name) == nil {
			placeholders.SCCs = append(placeholders.SCCs, securityv1.SecurityContextConstraints{ObjectMeta: metav1.ObjectMeta{Name: name}})
		}
	}
	policy = policy.With(placeholders)
	var shared []string // by all accounts of the namespace at hand
	for i, account := range accounts {
		subject := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}
		if account.Name == anyAccount {
			subject, shared = rbacv1.Subject{APIGroup: rbacGroup, Kind: rbacv1.GroupKind, Name: "system:serviceaccounts:" + account.Namespace}, nil
		}
		known := policy.Grants(account.Namespace, scc.Account(account.Namespace, account.Name))
		for _, name := range usable[i] {
			if !slices.Contains(shared, name) && !slices.ContainsFunc(known, func(grant scc.Grant) bool { return grant.SCC == name }) {
				p.bind(account.Namespace, name, subject)
			}
		}
		if account.Name == anyAccount {
			shared = usable[i]
		}
	}
}

func (p *Policy) bind(namespace, name string, subject rbacv1.Subject) {
	o, rule := &p.Objects, scc.UseRule(name)
	if name == everySCC {
		name, rule.ResourceNames = "every-scc", nil
	}
	meta := metav1.ObjectMeta{Namespace: namespace, Name: rbac.ReviewedPrefix + name}
	i := slices.IndexFunc(o.RoleBindings, func(b rbacv1.RoleBinding) bool { return b.Namespace == namespace && b.Name == meta.Name })
	if i < 0 {
		i = len(o.RoleBindings)
		o.Roles = append(o.Roles, rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{rule}})
		o.RoleBindings = append(o.RoleBindings, rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: rbacv1.RoleRef{APIGroup: rbacGroup, Kind: roles.kind, Name: meta.Name}})
	}
	o.RoleBindings[i].Subjects = append(o.RoleBindings[i].Subjects, subject)
}
