package scan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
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

// ReadsProject reports whether the workloads are all those of a project, or of every project.
func (c Config) ReadsProject() bool {
	return len(c.Targets)+len(c.Builds.Dockerfiles) == 0 && !c.Cluster.PolicyOnly
}

// InProject returns the configuration that scans another project of the same cluster.
func (c Config) InProject(name string) Config {
	c.Targets, c.Builds.Dockerfiles, c.Folders, c.Files.Namespace, c.Cluster.AllNamespaces = nil, nil, nil, name, false
	return c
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

// checkSources finds the flags that contradict each other, before anything is contacted.
func (c Config) checkSources(targets targets) error {
	liveWorkloads := c.ReadsProject() || len(targets.live) > 0
	otherPolicy := c.Snapshot != "" || c.Release != scc.Release{} && !c.Cluster.Live
	switch {
	case c.Cluster.Live && c.Snapshot != "":
		return errors.New("--live and --snapshot each name a policy to judge against: choose one")
	case len(targets.live) > 0 && len(targets.paths) > 0 && !c.Cluster.Live:
		return fmt.Errorf("%s: no such file or directory; to judge the workload of that name in the cluster beside files, add --live", targets.live[0])
	case (c.Cluster.AllNamespaces || c.Cluster.Selector != "") && !c.ReadsProject():
		return errors.New("-A and -l choose among a cluster's workloads, so they take no target")
	case c.Cluster.ServerCheck && (otherPolicy || c.SCC != "" || !liveWorkloads && !c.Cluster.Live):
		return errors.New("--server-check compares with the cluster as it is: files need --live, and --snapshot, --openshift and --scc do not go with it")
	case !liveWorkloads && !c.Cluster.Live:
		return nil
	case c.Reader.Offline:
		return errors.New("--offline reads no cluster: name files or images, and leave out --live")
	case c.Cluster.Connect == nil:
		return errors.New("nothing to scan: name a file, a directory or an image")
	}
	return nil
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
	return nil
}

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
