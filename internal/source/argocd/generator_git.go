package argocd

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/sccfit/sccfit/internal/source/document"
)

func (g *generation) git(settings *document.Node) (all []*document.Node, err error) {
	patterns, forFiles := settings.All("directories"), false
	if len(patterns) == 0 {
		patterns, forFiles = settings.All("files"), true
	}
	root, names, err := g.matching(settings, patterns, forFiles)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		dir, file, contents := name, "", []*document.Node{document.NewMapping()}
		if forFiles {
			dir, file = path.Dir(name), path.Base(name)
			if contents, err = g.readParameters(path.Join(root, name)); err != nil {
				return nil, err
			}
		}
		for _, content := range contents {
			parameters, err := g.withValues(g.withPath(g.inSyntax(content), settings.Text("pathParamPrefix"), dir, file), settings)
			if err != nil {
				return nil, err
			}
			all = append(all, parameters)
		}
	}
	return all, nil
}

// FixedPart returns the directories that start a pattern and have no wildcard.
func FixedPart(pattern string) string {
	if i := strings.IndexAny(pattern, "*?[{"); i >= 0 {
		pattern = pattern[:i]
	}
	return path.Dir(pattern)
}

// matching returns the directories or files of a repository that some pattern includes and none excludes, in order.
func (g *generation) matching(settings *document.Node, patterns []*document.Node, forFiles bool) (root string, names []string, err error) {
	excluding := func(pattern *document.Node) bool { return pattern.Text("exclude") == "true" }
	for _, pattern := range slices.DeleteFunc(slices.Clone(patterns), excluding) {
		top := FixedPart(pattern.Text("path"))
		found, missing := g.Repository(settings.Text("repoURL"), settings.Text("revision"), top)
		if missing != nil {
			return "", nil, unanswered{missing}
		}
		root = found
		matches := matcher(pattern.Text("path"), forFiles)
		err := fs.WalkDir(os.DirFS(root), top, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil, name == ".":
				return err
			case entry.IsDir() && (entry.Name() == ".git" || !forFiles && strings.HasPrefix(entry.Name(), ".")):
				return fs.SkipDir
			case entry.IsDir() != forFiles && matches(name):
				names = append(names, name)
			}
			return nil
		})
		if err != nil {
			return "", nil, err
		}
	}
	for _, pattern := range patterns {
		if excluding(pattern) {
			names = slices.DeleteFunc(names, matcher(pattern.Text("path"), forFiles))
		}
	}
	return root, slices.Compact(slices.Sorted(slices.Values(names))), nil
}

// matcher takes a pattern for files as git ls-files does, where * crosses directories and a directory stands for all in it.
func matcher(pattern string, forFiles bool) func(name string) bool {
	if !forFiles {
		return func(name string) bool {
			matches, _ := path.Match(pattern, name) // Argo CD passes over a bad pattern too
			return matches
		}
	}
	pattern = path.Clean(pattern)
	compiled, err := glob.Compile(strings.ReplaceAll(pattern, "**", "*"))
	return func(name string) bool {
		return err == nil && compiled.Match(name) || strings.HasPrefix(name, pattern+"/")
	}
}

// readParameters returns the one set in a file, or each of its list.
func (g *generation) readParameters(file string) ([]*document.Node, error) {
	g.files = append(g.files, file)
	root, err := g.Drafts.Parse(file)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", file, err)
	case root == nil || root.Kind == document.Null:
		return []*document.Node{document.NewMapping()}, nil
	case root.Kind == document.Mapping:
		return []*document.Node{root}, nil
	case root.Kind != document.List || slices.ContainsFunc(root.All(), (*document.Node).IsScalar):
		return nil, fmt.Errorf("%s is neither a mapping nor a list of them", file)
	}
	return root.All(), nil
}

// withPath adds the parameters that say where a directory or a file is.
func (g *generation) withPath(parameters *document.Node, prefix, dir, file string) *document.Node {
	keys := slices.DeleteFunc([]string{prefix, "path"}, func(key string) bool { return key == "" })
	about, segments := document.NewMapping(), document.NewList()
	for key, name := range map[string]string{"basename": path.Base(dir), "filename": file} {
		if name != "" {
			about.Set(document.NewString(name), key).Set(document.NewString(normalize(name)), key+"Normalized")
		}
	}
	for segment := range strings.SplitSeq(dir, "/") {
		segments.Append(document.NewString(segment))
	}
	if g.Go {
		return parameters.Set(about.Set(document.NewString(dir), "path").Set(segments, "segments"), keys...)
	}
	name := strings.Join(keys, ".")
	for _, member := range about.All() {
		parameters.Set(member, name+"."+member.Key)
	}
	for i, segment := range segments.All() {
		parameters.Set(segment, fmt.Sprintf("%s[%d]", name, i))
	}
	return parameters.Set(document.NewString(dir), name)
}
