package result

// Audit is a review of who may use which SCC.
type Audit struct {
	SchemaVersion int    `json:"schemaVersion"`
	Policy        Policy `json:"policy"`
	Workloads     int    `json:"workloads"` // how many were judged

	Holders   []Holder       `json:"holders"`
	Findings  []AuditFinding `json:"findings"` // warnings first
	Problems  []Problem      `json:"problems,omitempty"`
	NotJudged []NotJudged    `json:"notJudged,omitempty"` // besides the Problems
	Notes     []Note         `json:"notes,omitempty"`
}

// EverySCC stands in a Holder for all SCCs, those still to be made included.
const EverySCC = "*"

// Holder is a subject that may use an SCC, and what lets it.
type Holder struct {
	SCC     string   `json:"scc"`
	Subject string   `json:"subject"`           // "ServiceAccount shop/web"
	Via     string   `json:"via"`               // "RoleBinding shop/web-anyuid"
	Default bool     `json:"default,omitempty"` // OpenShift ships it so
	Allows  []Demand `json:"allows,omitempty"`  // beyond restricted-v2
	Source  Source   `json:"source,omitzero"`   // of what Via names, if that is in a file
	Provenance
}

// AuditFinding is one thing that an audit found.
type AuditFinding struct {
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Evidence []string `json:"evidence,omitempty"`
	Commands []string `json:"commands,omitempty"` // for review; sccfit runs none
}
