package result

// Published is where in a registry an image was found.
type Published struct {
	Repository string   `json:"repository"`
	Tags       []string `json:"tags,omitempty"` // highest version first
	Digest     string   `json:"digest,omitempty"`
	Index      string   `json:"index,omitempty"` // the digest of the index that holds it, which is what gets promoted
	Platform   string   `json:"platform,omitempty"`
	Failure    Failure  `json:"failure,omitempty"` // why it was not read
}

// Failure is a kind of reason for which an image was not read, such as "unauthorised".
type Failure string

// String gives "quay.io/shop/web:1.4".
func (p *Published) String() string {
	switch {
	case len(p.Tags) > 0:
		return p.Repository + ":" + p.Tags[0]
	case p.Digest != "":
		return p.Repository + "@" + p.Digest
	}
	return p.Repository
}

// Shard is one part of a pre-flight check that was split.
type Shard struct {
	Index int    `json:"index"` // from 0
	Count int    `json:"count"`
	Run   string `json:"run"` // the same in all parts of one check
}
