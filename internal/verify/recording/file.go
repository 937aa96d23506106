package recording

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sccfit/sccfit/imagescan/profile"
	"github.com/sccfit/sccfit/internal/lazy"
)

// File is a file of profiles that recordings are saved in. All else in it is kept, with its comments.
type File struct {
	documents []*yaml.Node
	entries   []entry
	crlf      bool
}

type entry struct {
	profile.Profile
	node  *yaml.Node
	fresh bool // it was recorded in this run
}

const heading = "# What programs were seen to need, saved by `verify --record`. Give it to `scan --profiles`."

var (
	isEmpty  = lazy.Regexp(`^(?:\s|#.*|---|version: 1\b|profiles: *(?:\[\])?)*$`)
	comments = lazy.Regexp(`#.*`)
)

// Open reads the text of a file, which is empty if there is none yet.
func Open(name, text string) (*File, error) {
	f := &File{crlf: strings.Contains(text, "\r\n")}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	var profiles []profile.Profile
	if !isEmpty.MatchString(text) {
		var err error
		if profiles, err = profile.Parse(name, text); err != nil {
			return nil, err
		}
	} else {
		text = cmp.Or(strings.Join(comments.FindAllString(text, -1), "\n"), heading) + "\nversion: 1\nprofiles: []\n"
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		f.documents = append(f.documents, document)
		for _, node := range cmp.Or(listIn(document), &yaml.Node{}).Content {
			f.entries = append(f.entries, entry{Profile: profiles[len(f.entries)], node: node})
		}
	}
	return f, nil
}

func listIn(document *yaml.Node) *yaml.Node {
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		if pair[0].Value == "profiles" {
			return pair[1]
		}
	}
	return nil
}

// Put adds a recording, in place of an earlier one of the same program and image.
func (f *File) Put(recorded profile.Profile) error {
	at := slices.IndexFunc(f.entries, func(e entry) bool {
		return e.Recorded != nil && *e.Recorded == *recorded.Recorded && e.Entry() == recorded.Entry() && slices.Equal(e.Programs, recorded.Programs)
	})
	if at < 0 {
		var list *yaml.Node
		for _, document := range f.documents {
			list = cmp.Or(listIn(document), list)
		}
		at, f.entries = len(f.entries), append(f.entries, entry{node: new(yaml.Node)})
		list.Style, list.Content = 0, append(list.Content, f.entries[at].node)
	}
	old := &f.entries[at]
	for _, need := range old.Needs {
		known := slices.ContainsFunc(recorded.Needs, func(n profile.Need) bool { return sameNeed(n, need) })
		// A need that a run has failed for stays fatal once it is met. A doubt that is settled is not raised, so it cannot be settled again.
		if old.fresh || known || need.IfDenied == profile.Harmless {
			recorded.Needs = withNeed(recorded.Needs, need)
		}
	}
	if old.fresh {
		recorded.Omits = cmp.Or(recorded.Omits, old.Omits)
	}
	comment := old.node.HeadComment
	if err := old.node.Encode(recorded); err != nil {
		return err
	}
	old.Profile, old.fresh, old.node.HeadComment = recorded, true, comment
	compact(old.node, 0)
	return nil
}

// compact puts each value of a need, and of the profile, on one line.
func compact(node *yaml.Node, depth int) {
	for i, child := range node.Content {
		if isNeeds := depth == 0 && i > 0 && node.Content[i-1].Value == "needs"; isNeeds || depth == 1 {
			compact(child, depth+1)
		} else if child.Kind != yaml.ScalarNode {
			child.Style = yaml.FlowStyle
		}
	}
}

// Bytes returns the file's new content.
func (f *File) Bytes() ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	for _, document := range f.documents {
		if err := encoder.Encode(document); err != nil {
			return nil, err
		}
	}
	if err := encoder.Close(); err != nil || !f.crlf {
		return text.Bytes(), err
	}
	return bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte("\r\n")), nil
}
