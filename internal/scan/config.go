package scan

import (
	"errors"
	"fmt"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/remedy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/scc"
)

// What is assumed where nobody says otherwise.
var (
	DefaultRelease = scc.Release{Major: 4, Minor: 20}
	DefaultRange   = scc.Allocation{UIDs: scc.Range{Min: 1000190000, Max: 1000199999}, Level: "s0:c14,c4"}
)

// Config says what to judge, and against what.
type Config struct {
	Targets []string
	Files   source.Options

	Release  scc.Release // zero to assume DefaultRelease
	Version  string      // the release as it was given, which may name a patch release
	UIDRange scc.Range   // for namespaces with no range; zero to assume DefaultRange
	SCC      string      // what if this SCC were granted and pinned

	Snapshot     string // a file to judge against, in place of a release's defaults
	Cluster      Cluster
	FromUIDRange scc.Range // the range under which the data on claims was written, if it was another

	NoImages bool
	Reader   imagescan.Options
	Sources  []Link // where to read an image instead of its registry
	Builds   Builds
	Profiles []string // files, or directories of them

	Remedies remedy.Options
	Owner    string // of all that is scanned, in place of what CODEOWNERS says

	Folders []Folder
	Notes   []result.Note // on how the configuration came about, for the report

	// Progress, if it is not nil, is told of each step that may be long. See Scan.Begin.
	Progress func(step string, parts int) (partDone, end func())
}

// Folder is a directory whose config file says how what is under it is judged. The
// first Folder's workloads have Terms 1, and so on.
type Folder struct {
	Dir    string
	Config Config
}

// Builds says which images come from Dockerfiles, and how those are built.
type Builds struct {
	Dockerfiles []Link // a Link without a Ref is for the scan's only image
	Context     string // by default, each Dockerfile's directory
	Target      string
	Args        map[string]string
}

// Link ties an image, as a manifest or a FROM names it, to a source or a Dockerfile.
type Link struct {
	Ref, To string
	InFile  bool // a config file gave it, for whichever of its folder's files are scanned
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
