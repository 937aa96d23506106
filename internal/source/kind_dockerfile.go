package source

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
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
		text, _ := input.ReadText(at.path) // modelling it reports that
		objects.Builds = []Build{{Dockerfile: at.path, Context: path.Dir(at.path), Replaces: derivedFrom(text), DataOnly: buildsOnlyData(text), Terms: l.termsAt(at.real)}}
	}
	return []piece{{objects: objects}}
}

// DerivedMark starts a Dockerfile that fix wrote for a vendor's image, whose reference follows.
const DerivedMark = "# sccfit: build this, and use it in place of "

// derivedFrom returns the image that a Dockerfile was written to replace, if it was.
func derivedFrom(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	if image, ok := strings.CutPrefix(first, DerivedMark); ok {
		return strings.TrimSpace(image)
	}
	return ""
}

var (
	lastStage   = lazy.Regexp(`(?ims).*^\s*FROM\s+(?:--\S+\s+)*(\S+)(.*)`)
	setsCommand = lazy.Regexp(`(?im)^\s*(CMD|ENTRYPOINT)\s`)
)

// buildsOnlyData recognises an operator's bundle, and any other image that starts empty and is given no command.
func buildsOnlyData(text string) bool {
	stage := lastStage.FindStringSubmatch(text)
	return stage != nil && !setsCommand.MatchString(stage[2]) && (stage[1] == "scratch" || strings.Contains(stage[2], "operators.operatorframework.io.bundle."))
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
