package scan

import (
	"context"
	"slices"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/cluster"
)

// adopt has the platform be a cluster's. A live policy and a saved one both come through here.
func (p *Platform) adopt(policy *cluster.Policy) {
	p.Source, p.Release, p.ReleaseAssumed = policy.Source, policy.Release, policy.ReleaseAssumed
	p.Objects, p.Storage, p.Coverage = policy.Objects, policy.Storage, policy.Coverage
	p.Hidden = facts.Hidden{Definitions: policy.BuiltInSCCs, SCCs: policy.HiddenSCCs()}
}

// Namespaces returns those of the cluster that is judged against, beyond the
// scan's own where they can be read, and whether they are all that it has.
func (s *Scan) Namespaces(ctx context.Context) (known []corev1.Namespace, all bool, err error) {
	if s.livePolicy {
		if known, all, err = s.client.Namespaces(ctx); !apierrors.IsForbidden(err) {
			return known, all, err
		}
	}
	return s.Platform.Objects.Namespaces, s.Platform.AllNamespaces, nil
}

// readPolicy reads the cluster's policy, if it is the one to judge against, or if
// it has filled in pods that are to be judged. found may be nil.
func (s *Scan) readPolicy(ctx context.Context, found *cluster.Workloads) error {
	if s.client == nil {
		return nil
	}
	if !s.client.HasSCCs() {
		s.note("%s has no SCC API, so its workloads are judged as if moved to OpenShift, in projects of the same names", s.client.Name)
		return nil
	}
	filled := found != nil && found.HasAdmittedPods()
	if !s.livePolicy && !filled {
		return nil
	}
	release, names := s.Platform.Release, slices.Clone(s.scope.Names)
	if !s.livePolicy {
		var err error
		if release, err = s.client.Release(ctx); err != nil {
			return err
		}
	}
	for _, w := range s.Inventory.Workloads {
		names = append(names, w.Namespace)
	}
	if !s.Config.Cluster.AllNamespaces {
		names = append(names, s.Config.Files.Namespace) // where a bare image is judged
	}
	policy, err := s.client.Policy(ctx, release, cluster.In(names...), slices.Concat(s.Inventory.Workloads, s.neighbours))
	if err != nil {
		return err
	}
	if filled {
		found.StripAdmissionDefaults(policy)
	}
	if s.livePolicy {
		s.Platform.adopt(policy)
		for _, part := range s.folders {
			part.Platform.adopt(policy)
		}
	}
	return nil
}

// FindSCC returns the SCC of that name among the targets or on the platform, or nil. With no target it reaches no cluster.
func FindSCC(ctx context.Context, config Config, name string) (*securityv1.SecurityContextConstraints, error) {
	if len(config.Targets) == 0 && !config.Cluster.Live {
		platform, err := offlinePlatform(config)
		return platform.policy().SCC(name), err
	}
	config.NoImages, config.Cluster.PolicyOnly = true, true
	s, err := Load(ctx, config)
	if err != nil {
		return nil, err
	}
	for _, scope := range s.scopes {
		if found := s.Platform.policy().With(scope.Common.Policy).With(scope.Policy).SCC(name); found != nil {
			return found, nil
		}
	}
	return s.Platform.policy().SCC(name), nil
}
