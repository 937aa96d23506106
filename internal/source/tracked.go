package source

import (
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/sccfit/sccfit/internal/source/checkout"
)

// tracker knows what git has in each repository, by its root. A committed file is
// deployed whatever .gitignore says, so it must not be passed over.
type tracker map[string]tracked

type tracked struct {
	paths  map[string]bool // absolute; of the files, and of the directories that lead to them
	unread bool            // the index is of a kind that cannot be read, so anything may be in it
}

func (t tracker) has(name string) bool {
	above := upToRepository(path.Dir(name))
	if above == nil {
		return false
	}
	root := absolute(above[len(above)-1])
	if _, known := t[root]; !known {
		t[root] = readIndex(root)
	}
	return t[root].unread || t[root].paths[absolute(name)]
}

func readIndex(root string) tracked {
	file, err := os.Open(path.Join(checkout.At(root).Dir, "index"))
	if err != nil {
		return tracked{unread: !errors.Is(err, fs.ErrNotExist)}
	}
	defer file.Close()
	var listed index.Index
	if err := index.NewDecoder(file).Decode(&listed); err != nil {
		return tracked{unread: true}
	}
	paths := map[string]bool{}
	for _, entry := range listed.Entries {
		for name := path.Join(root, entry.Name); len(name) > len(root) && !paths[name]; name = path.Dir(name) {
			paths[name] = true
		}
	}
	return tracked{paths: paths}
}
