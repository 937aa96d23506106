package result

// Provenance says whose something is, so that it can be told apart in a report on many repositories.
type Provenance struct {
	// Repository is the git checkout's remote, as in git.example/shop/web, or else the name of its folder.
	Repository string `json:"repository,omitempty"`
	Commit     string `json:"commit,omitempty"` // that is checked out; the files may have changed since
	Owner      string `json:"owner,omitempty"`  // from --owner or the config file, or else from CODEOWNERS
}

// EachProvenance visits that of every result, grant, problem and thing not judged, with its file and its terms.
func (r *Report) EachProvenance(visit func(p *Provenance, at Source, terms int)) {
	for i := range r.Results {
		visit(&r.Results[i].Provenance, r.Results[i].Source, r.Results[i].Terms)
	}
	for i := range r.Grants {
		visit(&r.Grants[i].Provenance, r.Grants[i].Source, r.Grants[i].Terms)
	}
	for i := range r.Problems {
		visit(&r.Problems[i].Provenance, r.Problems[i].Source, r.Problems[i].Terms)
	}
	for i := range r.Coverage.NotJudged {
		visit(&r.Coverage.NotJudged[i].Provenance, r.Coverage.NotJudged[i].Source, r.Coverage.NotJudged[i].Terms)
	}
}

// IsEstate reports whether the report is on more than one repository.
func (r *Report) IsEstate() bool {
	seen := map[string]bool{}
	r.EachProvenance(func(p *Provenance, at Source, _ int) {
		if at.File != "" {
			seen[p.Repository] = true
		}
	})
	return len(seen) > 1
}
