package tree

import (
	"errors"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

// maxLinks is Linux's limit on the links followed in one look-up.
const maxLinks = 40

// The ways in which a look-up ends without an entry.
var (
	ErrNotExist = errors.New("no such file or directory")
	ErrUnknown  = errors.New("not known to exist or not") // missing from a directory that is Unlisted
	ErrNotDir   = errors.New("not a directory")
	ErrLoop     = errors.New("too many levels of symbolic links")
)

// Lookup says how Resolve treats what it passes.
type Lookup struct {
	// NoFollow leaves a link in the last place as it is, like lstat.
	NoFollow bool
	// Search, if set, is called for each directory that is searched. An error ends the look-up.
	Search func(dirPath string, dir *Node) error
}

// Found is where a look-up ended.
type Found struct {
	Path    string // resolved as far as it exists, with the rest appended
	Node    *Node  // nil unless the entry exists
	DirPath string // the last directory that was searched
	Dir     *Node
}

// Resolve looks up an absolute path as the kernel does. No link leads out of
// the tree. Found is filled in even when there is an error.
func (t *Tree) Resolve(name string, how Lookup) (Found, error) {
	at, node, rest, links := "/", t.root, name, 0
	found := Found{DirPath: at, Dir: node}
	for {
		var part string
		if part, rest = nextPart(rest); part == "" {
			found.Path, found.Node = at, node
			return found, nil
		}
		fail := func(err error) (Found, error) {
			found.Path = path.Join(at, part, rest)
			return found, err
		}
		if !node.IsDir() {
			return fail(ErrNotDir)
		}
		found.DirPath, found.Dir = at, node
		if how.Search != nil {
			if err := how.Search(at, node); err != nil {
				return fail(err)
			}
		}
		switch child := node.children[part]; {
		case part == ".":
		case part == "..":
			at = path.Dir(at)
			node = t.At(at)
		case child == nil && node.MayHold(part):
			return fail(ErrUnknown)
		case child == nil:
			return fail(ErrNotExist)
		case child.Type == model.Symlink && (rest != "" || !how.NoFollow):
			if links++; links > maxLinks {
				return fail(ErrLoop)
			}
			if path.IsAbs(child.Link) {
				at, node = "/", t.root
			}
			rest = child.Link + rest
		case links == 0 && len(name)-len(rest) == len(strings.TrimSuffix(at, "/"))+1+len(part) && strings.HasPrefix(name, at):
			at, node = name[:len(name)-len(rest)], child // the name is clean so far, and saves making a string
		default:
			at, node = strings.TrimSuffix(at, "/")+"/"+part, child
		}
	}
}

// nextPart splits off a path's first name. The rest is empty or starts with a slash.
func nextPart(name string) (part, rest string) {
	name = strings.TrimLeft(name, "/")
	if i := strings.IndexByte(name, '/'); i >= 0 {
		return name[:i], name[i:]
	}
	return name, ""
}

// ReadFile returns the content of the file that name leads to.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	found, err := t.Resolve(name, Lookup{})
	if err != nil {
		return nil, err
	}
	return found.Node.Read()
}
