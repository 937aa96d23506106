package result

import (
	"cmp"
	"slices"
)

// Coverage is all that a run met and did not judge.
type Coverage struct {
	NotJudged  []NotJudged  `json:"notJudged"`          // each leaves the gate incomplete
	PassedOver []PassedOver `json:"passedOver"`         // what makes no pod, by reason
	Excluded   []Excluded   `json:"excluded,omitempty"` // what the user left out
}

// NotJudged is something that may make a pod, and was not judged.
type NotJudged struct {
	Check     string `json:"check"`             // the gate's check that it comes under
	Subject   string `json:"subject,omitempty"` // KIND/NAME, if it is an object
	Namespace string `json:"namespace,omitempty"`
	Source    Source `json:"source,omitzero"`
	Reason    string `json:"reason"`
	Settle    string `json:"settle,omitempty"` // what would get it judged
	Terms     int    `json:"terms,omitempty"`  // see Gate.TermsAt
	Provenance
}

// PassedOver counts the files, or folders, that were left alone for one reason.
type PassedOver struct {
	Reason PassReason `json:"reason"`
	Count  int        `json:"count"`
	Paths  []string   `json:"paths,omitempty"` // the first few, unless the reason is an everyday one
}

// PassReason is why something was passed over.
type PassReason string

// The reasons for passing something over.
const (
	OtherFile         PassReason = "other-file"         // it is not named like anything that makes pods
	NotKubernetes     PassReason = "not-kubernetes"     // YAML or JSON that holds no Kubernetes object
	Ignored           PassReason = "ignored"            // git ignores it, or it is node_modules
	ComposeFile       PassReason = "compose"            // it is for development or tests, or is not named like a Compose file
	DeployedService   PassReason = "compose-service"    // a manifest deploys the same application
	Owned             PassReason = "owned"              // another workload among the files made it; Paths names the objects
	UnusedPatch       PassReason = "unused-patch"       // nothing applies it, and it changes nothing that admission sees
	SamePods          PassReason = "same-pods"          // a pipeline or a run, all of whose pods were judged with the Task or template that it names
	UnusedValues      PassReason = "unused-values"      // the flags or an Application say which values count
	UnreadDockerfile  PassReason = "dockerfile"         // images were left out, or it builds a tool for developers, or nothing to run
	PlatformNamespace PassReason = "platform-namespace" // Paths names the namespaces
)

// Excluded is what one pattern left out.
type Excluded struct {
	Pattern string   `json:"pattern"`
	Paths   []string `json:"paths"` // a folder stands for all that is in it
}

const pathsShown = 20

// PassOver counts one more thing that was left alone.
func (c *Coverage) PassOver(reason PassReason, path string) {
	c.addPassed(PassedOver{Reason: reason, Count: 1, Paths: []string{path}})
}

func (c *Coverage) addPassed(more PassedOver) {
	i, found := slices.BinarySearchFunc(c.PassedOver, more.Reason, func(p PassedOver, reason PassReason) int { return cmp.Compare(p.Reason, reason) })
	if !found {
		c.PassedOver = slices.Insert(c.PassedOver, i, PassedOver{Reason: more.Reason})
	}
	passed := &c.PassedOver[i]
	if passed.Count += more.Count; more.Reason != OtherFile && more.Reason != NotKubernetes {
		paths := slices.Concat(passed.Paths, more.Paths)
		passed.Paths = paths[:min(len(paths), pathsShown)]
	}
}

// Exclude lists paths under the pattern that left them out.
func (c *Coverage) Exclude(pattern string, paths ...string) {
	i := slices.IndexFunc(c.Excluded, func(e Excluded) bool { return e.Pattern == pattern })
	if i < 0 {
		i, c.Excluded = len(c.Excluded), append(c.Excluded, Excluded{Pattern: pattern, Paths: []string{}})
	}
	c.Excluded[i].Paths = append(c.Excluded[i].Paths, paths...)
}

// Add adds all that is in more.
func (c *Coverage) Add(more Coverage) {
	c.NotJudged = append(c.NotJudged, more.NotJudged...)
	for _, passed := range more.PassedOver {
		c.addPassed(passed)
	}
	for _, excluded := range more.Excluded {
		c.Exclude(excluded.Pattern, excluded.Paths...)
	}
}

// CoverProblems lists what could not be read among what was not judged, so that the coverage alone tells the whole story.
func (r *Report) CoverProblems() {
	whole := Coverage{NotJudged: []NotJudged{}, PassedOver: []PassedOver{}}
	for _, problem := range r.Problems {
		if !problem.Mistake {
			whole.NotJudged = append(whole.NotJudged, NotJudged{
				Check: CheckUnread, Source: problem.Source, Reason: problem.Message, Settle: "mend that, and scan again", Terms: problem.Terms, Provenance: problem.Provenance,
			})
		}
	}
	rest := r.Coverage
	rest.NotJudged = slices.DeleteFunc(slices.Clone(rest.NotJudged), func(n NotJudged) bool { return n.Check == CheckUnread })
	whole.Add(rest)
	r.Coverage = whole
}
