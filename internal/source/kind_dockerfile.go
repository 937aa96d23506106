package source

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

// dockerfile is a Dockerfile that was found by its name.
type dockerfile struct{}

func (dockerfile) detect(at entry) bool { return !at.isDir && IsDockerfile(at.path) && exists(at.path) }

// toolDirs hold the images of a developer's editor and of CI jobs, which are not deployed.
var toolDirs = []string{".devcontainer", ".github", ".gitlab", ".circleci"}

func (dockerfile) read(l *loader, at entry) []piece {
	objects := &Inventory{}
	if !at.named && slices.ContainsFunc(strings.Split(at.path, "/"), func(dir string) bool { return slices.Contains(toolDirs, dir) }) {
		objects.Coverage.PassOver(result.UnreadDockerfile, at.path)
	} else {
		objects.Builds = []Build{{Dockerfile: at.path, Context: path.Dir(at.path), Replaces: derivedFrom(at.path), Terms: l.termsAt(at.real)}}
	}
	return []piece{{objects: objects}}
}

// IsDockerfile reports whether a file is named as a Dockerfile is: Dockerfile,
// Containerfile, Dockerfile.prod or app.Dockerfile.
func IsDockerfile(name string) bool {
	parts := strings.Split(strings.ToLower(filepath.Base(name)), ".")
	isWord := func(part string) bool { return part == "dockerfile" || part == "containerfile" }
	switch last := parts[len(parts)-1]; last {
	case "dockerignore", "containerignore", "yaml", "yml", "json", "md", "txt", "go", "py", "js", "ts", "rb", "sh",
		"j2", "tmpl", "tpl", "template", "in", "bak", "orig", "swp":
		return false
	default:
		return isWord(last) || isWord(parts[0])
	}
}
