package scan

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sccfit/sccfit/internal/cluster"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Cluster says how to reach a cluster, and what to take from it.
type Cluster struct {
	// Connect is called only where a cluster has a part, so that an offline run never loads a kubeconfig.
	Connect func(context.Context) (*cluster.Client, error)

	Live          bool // judge files against its policy
	AllNamespaces bool
	Selector      string
	ServerCheck   bool // compare each prediction with a dry run
	PolicyOnly    bool // with no target, read no workload
}

// live is the part of a Scan that comes from a cluster.
type live struct {
	client     *cluster.Client // nil if no cluster has a part
	scope      cluster.Scope   // the namespaces whose workloads were read
	livePolicy bool
	// neighbours are the workloads of the scope that were not asked for. They still share accounts with those that were.
	neighbours []*workload.Workload
	pulls      *pulls
}

// Projects lists those that the user can see, sorted. There are none if the scan reads no cluster.
func (s *Scan) Projects(ctx context.Context) ([]string, error) {
	if s.client == nil {
		return nil, nil
	}
	visible, err := s.client.Projects(ctx)
	return visible.Names, err
}

// LiveNamespaces lists the namespaces whose workloads were read from a cluster.
func (s *Scan) LiveNamespaces() []string { return s.scope.Names }

// Aim adds to a command for oc the flags that lead to the cluster whose policy was read, if one was.
func (s *Scan) Aim(command string) string {
	if !s.livePolicy {
		return command
	}
	return s.client.Target.Aim(command)
}

// open settles the release and the current project, which files are rendered for.
func (s *Scan) open(ctx context.Context, targets targets) (err error) {
	config := &s.Config
	if err := config.checkSources(targets); err != nil {
		return err
	}
	if s.Platform, err = offlinePlatform(*config); err != nil {
		return err
	}
	if !config.ReadsProject() && len(targets.live) == 0 && !config.Cluster.Live {
		return nil
	}
	if s.client, err = config.Cluster.Connect(ctx); err != nil {
		if len(targets.live) > 0 {
			err = fmt.Errorf("%s is no file, so it was looked for in the cluster, but %w", targets.live[0], err)
		}
		return err
	}
	if config.Files.Namespace == "" {
		config.Files.Namespace = s.client.Namespace
	}
	switch {
	case len(validation.IsDNS1123Label(config.Files.Namespace)) > 0:
		return fmt.Errorf("%q cannot be the name of a project; give one with -n, or all with -A", config.Files.Namespace)
	case config.Cluster.Live && !s.client.HasSCCs():
		return fmt.Errorf("--live: %s has no SCC API, so it is not OpenShift; judge against --openshift RELEASE or the target's --snapshot", s.client.Name)
	case config.Cluster.ServerCheck && !s.client.HasSCCs():
		return fmt.Errorf("--server-check: %s has no SCC API, so a dry run there says nothing of OpenShift", s.client.Name)
	}
	s.livePolicy = config.Cluster.Live || s.client.HasSCCs() && config.Snapshot == "" && config.Release == scc.Release{}
	s.client.Version, config.Reader.Cluster = config.Version, s.client.Registries(context.WithoutCancel(ctx))
	if s.livePolicy && config.Release == (scc.Release{}) {
		s.Platform.Release, err = s.client.Release(ctx)
	}
	return err
}

// readCluster adds to the files whatever comes from a cluster.
func (s *Scan) readCluster(ctx context.Context, targets targets) error {
	var found *cluster.Workloads
	var err error
	if s.client != nil && (s.Config.ReadsProject() || len(targets.live) > 0) {
		if found, err = s.readWorkloads(ctx, targets.live); err != nil {
			return err
		}
	}
	if err := s.readPolicy(ctx, found); err != nil {
		return err
	}
	for _, assumption := range s.Platform.Assumptions {
		s.note("%s", assumption)
	}
	if s.client != nil && !s.Config.NoImages {
		if s.pulls, err = newPulls(ctx, s.client, s.Inventory.Workloads, found); err != nil {
			return err
		}
	}
	if s.Config.Cluster.ServerCheck {
		s.checkServer(ctx)
	}
	if s.client != nil {
		for _, message := range s.client.Unread() {
			s.Inventory.Problems = append(s.Inventory.Problems, result.Problem{Message: message})
		}
	}
	return nil
}

func (s *Scan) checkServer(ctx context.Context) {
	workloads := s.Inventory.Workloads
	for i, err := range s.client.DryRuns(ctx, workloads) {
		if w := workloads[i]; err != nil {
			s.Inventory.Problems = append(s.Inventory.Problems, result.Problem{
				Source: w.Origin.Locate(nil), Message: fmt.Sprintf("%s: the server check could not be made: %v", w, err),
			})
		}
	}
}

func (s *Scan) note(format string, arguments ...any) {
	s.Inventory.Notes = append(s.Inventory.Notes, result.Note{Message: fmt.Sprintf(format, arguments...)})
}
