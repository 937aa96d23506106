package scan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sccfit/sccfit/internal/cluster"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// newHome is the project for what plain Kubernetes runs in its default namespace.
const newHome = "from-default"

func (s *Scan) readWorkloads(ctx context.Context, named []string) (*cluster.Workloads, error) {
	selector, err := labels.Parse(s.Config.Cluster.Selector)
	if err != nil {
		return nil, fmt.Errorf("-l %s: %w", s.Config.Cluster.Selector, err)
	}
	if err := s.chooseScope(ctx); err != nil {
		return nil, err
	}
	found, err := s.client.Workloads(ctx, s.scope)
	if err != nil {
		return nil, err
	}
	if project := s.Config.Files.Namespace; len(found.Workloads) == 0 && !s.Config.Cluster.AllNamespaces && s.client.Lacks(ctx, project) {
		return nil, fmt.Errorf("%s has no project %s", s.client.Name, project)
	}
	chosen := found.Matching(selector)
	if len(named) > 0 {
		if chosen, err = s.pickNamed(found, named); err != nil {
			return nil, err
		}
	}
	if len(chosen) < len(found.Workloads) {
		s.neighbours = slices.DeleteFunc(found.Workloads, func(w *workload.Workload) bool { return slices.Contains(chosen, w) })
	}
	found.Workloads = chosen
	s.client.ReadStatus(ctx, found)
	if !s.Config.NoImages {
		if err := s.client.ReadConfigMaps(ctx, found.Inventory); err != nil {
			return nil, err
		}
	}
	if !s.client.HasSCCs() && found.Move(metav1.NamespaceDefault, newHome) {
		s.note("OpenShift's default namespace skips SCCs and is not for applications, so the workloads of default are judged in a project named %s", newHome)
	}
	if s.Inventory.LayOver(found.Inventory); len(s.Inventory.Workloads) == 0 && !s.Config.Cluster.AllNamespaces {
		s.note("no workload was found in the project %s of %s", s.Config.Files.Namespace, s.client.Name)
	}
	return found, nil
}

func (s *Scan) chooseScope(ctx context.Context) (err error) {
	if !s.Config.Cluster.AllNamespaces {
		s.scope = cluster.In(s.Config.Files.Namespace)
		return nil
	}
	if s.scope, err = s.client.Projects(ctx); apierrors.IsForbidden(err) {
		return fmt.Errorf("-A: you may not list the namespaces of %s; name a project with -n", s.client.Name)
	} else if err != nil {
		return fmt.Errorf("-A: %w", err)
	}
	if !s.scope.All {
		s.Inventory.Problems = append(s.Inventory.Problems, result.Problem{
			Message: "you may not list namespaces, so -A covers only the projects that you can see; name each with -n",
		})
	}
	isOwn := workload.IsKubernetesOwn
	if s.client.HasSCCs() {
		isOwn = workload.IsPlatformOwn
	}
	s.scope.Names = slices.DeleteFunc(s.scope.Names, func(name string) bool {
		if isOwn(name) {
			s.Inventory.Coverage.PassOver(result.PlatformNamespace, name)
		}
		return isOwn(name)
	})
	return nil
}

func (s *Scan) pickNamed(found *cluster.Workloads, named []string) ([]*workload.Workload, error) {
	var chosen []*workload.Workload
	for _, target := range named {
		word, name, _ := strings.Cut(target, "/")
		switch w := found.Named(workload.KindOf(word), name); {
		case w == nil && len(found.Problems) > 0:
			return nil, fmt.Errorf("%s: %s", target, found.Problems[0].Message)
		case w == nil:
			return nil, fmt.Errorf("%s: no such file, and no such %s at work in the project %s of %s", target, workload.KindOf(word), s.Config.Files.Namespace, s.client.Name)
		case !slices.Contains(chosen, w):
			chosen = append(chosen, w)
		}
	}
	return chosen, nil
}
