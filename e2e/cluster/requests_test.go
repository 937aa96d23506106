//go:build e2e

package cluster_test

import (
	"encoding/json"
	"slices"
	"strings"
)

const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
- {level: None, users: [system:apiserver]}
- {level: Metadata}
`

// request is an entry of the server's audit log.
type request struct {
	Verb, RequestURI, UserAgent string
	ImpersonatedUser            struct{ Username string }
	ObjectRef                   struct{ APIGroup, Resource string }
}

func (r request) String() string {
	return strings.TrimSuffix(r.Verb+" "+r.RequestURI+" as "+r.ImpersonatedUser.Username, " as ")
}

// requests returns all that the plugin has asked of the server.
func (s *server) requests() []request {
	var all []request
	for line := range strings.Lines(s.read("audit.log")) {
		var r request
		if strings.HasSuffix(line, "\n") { // the last may be half written
			check(s.t, json.Unmarshal([]byte(line), &r))
		}
		if r.UserAgent == "sccfit" {
			all = append(all, r)
		}
	}
	return all
}

func (s *server) checkNothingWritten() {
	requests := s.requests()
	if len(requests) == 0 && !s.t.Failed() {
		s.t.Error("the audit log holds no request of the plugin's, so it proves nothing")
	}
	for _, r := range requests {
		review := r.ObjectRef.APIGroup == "authorization.k8s.io"
		dryRun := r.ObjectRef.Resource == "pods" && strings.Contains(r.RequestURI, "dryRun=All")
		if !slices.Contains([]string{"get", "list"}, r.Verb) && (r.Verb != "create" || !review && !dryRun) {
			s.t.Errorf("the plugin wrote to the cluster: %s", r)
		}
		if r.ObjectRef.Resource == "secrets" && r.Verb != "get" {
			s.t.Errorf("the plugin asked for more than a named Secret: %s", r)
		}
	}
}
