package dockerfile

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// missing notes a source that is not there. It may be made before the build, as
// a jar is, so this is no error.
func (c *copier) missing(source string) {
	c.noteUnread("%s copies %s, which is not in %s", c.step.Origin, source, cmp.Or(c.From, "the build context"))
}

// unknownContents notes that files of unknown names arrive in dest. Unless dest
// is known to be a directory, it may itself be such a file.
func (c *copier) unknownContents(dest string, isDir bool) { c.unseenContents(dest, isDir, nil) }

// unseenContents is unknownContents for files of which something is known.
func (c *copier) unseenContents(dest string, isDir bool, source *tree.Unseen) {
	unseen := source.Value()
	c.applyFlags(&unseen.Like)
	unseen.Like.Unsettle()
	c.Plain, c.Gap = false, cmp.Or(c.Gap, c.from.gap)
	if found, err := c.state.Files.Resolve(dest, tree.Lookup{}); !isDir && (err != nil || !found.Node.IsDir()) {
		c.state.Files.Remove(path.Join(c.makeDir(path.Dir(dest)), path.Base(dest)))
		dest, unseen.Names, unseen.Programs = path.Dir(dest), nil, nil
	}
	c.state.Files.Update(c.makeDir(dest), func(m *tree.Meta) { m.Unlist(c.step.Origin, &unseen) })
}

// unknownEntry copies something that the source may hold, such as a compiler's output.
func (c *copier) unknownEntry(found tree.Found, source, target string, isDir bool) {
	switch {
	case found.Program():
		c.putFile(target, found.Guess(found.Path, model.Regular), Copied{Source: source})
	case isDir || !c.isFile(source):
		c.unseenContents(c.Dest, isDir || c.intoDir, found.Guess(found.Path, model.Directory).Unseen)
	default:
		meta := found.Guess(found.Path, model.Regular)
		meta.Mode |= 0o111
		c.putFile(target, meta, Copied{Source: source})
	}
}

var (
	fileEndings = []string{".jar", ".war", ".ear", ".so", ".sh", ".py", ".conf", ".json", ".yaml", ".yml", ".toml", ".crt", ".pem"}
	outputFlag  = lazy.Regexp(`\b(?:go\s+build|gcc|cc|g\+\+|clang|rustc)\b[^;&|]*?\s-o[ =]+"?([^\s;&|"]+)`)
)

// isFile reports whether a path that is not in the tree can only be a file: by
// its name, by its place, or because a compiler is told to write it.
func (c *copier) isFile(source string) bool {
	if dir := path.Base(path.Dir(source)); dir == "bin" || dir == "sbin" || slices.Contains(fileEndings, path.Ext(source)) {
		return true
	}
	stage := c.source.Stage(c.From)
	if stage == nil {
		return false
	}
	for _, node := range stage.Nodes {
		for _, match := range outputFlag.FindAllStringSubmatch(node.Original, -1) {
			if !strings.HasSuffix(match[1], "/") && strings.HasSuffix(source, path.Join("/", match[1])) {
				return true
			}
		}
	}
	return false
}

func isRemote(source string) bool {
	return strings.Contains(source, "://") || strings.HasPrefix(source, "git@")
}

// download stands for ADD of a URL, which is never fetched. A file arrives as
// root's and 0600, and a repository as a directory.
func (c *copier) download(source string) {
	address, err := url.Parse(source)
	if err != nil || !strings.HasPrefix(address.Scheme, "http") || strings.HasSuffix(address.Path, ".git") || c.unpackLinks {
		c.unknownContents(c.Dest, true)
		return
	}
	name := path.Base(path.Join("/", address.Path))
	if name == "/" {
		name = "__unnamed__"
	}
	c.putFile(c.target(name), tree.Meta{Type: model.Regular, Mode: 0o600, Content: unread{}}, Copied{})
}

// unread is the content of a file that is known to exist, and no more.
type unread struct{}

func (unread) Bytes() ([]byte, error) { return nil, tree.ErrNoContent }
