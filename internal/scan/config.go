package scan

import (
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

// DefaultNamespace is for workloads that name none.
const DefaultNamespace = "project"

// Config says what to judge, and against what.
type Config struct {
	Targets []string
	Files   source.Options

	Release  scc.Release // zero to assume DefaultRelease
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

	Folders []Folder
	Notes   []result.Note // on how the configuration came about, for the report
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
	InFile bool // a config file gave it, for whichever of its folder's files are scanned
}
