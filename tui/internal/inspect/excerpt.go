package inspect

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
)

// margin is the number of lines shown on each side of the one that matters.
const margin = 2

// Excerpt is a few lines of a file, round one that a finding points at.
type Excerpt struct {
	Source      result.Source
	InContainer bool
	First       int // the number of Lines[0]
	Lines       []string
}

// excerptsOf returns the line of start-up that acts, and the line of the user's own files that is to blame.
func excerptsOf(pod *facts.Pod, finding result.Finding, mask func(string) string) []Excerpt {
	var excerpts []Excerpt
	add := func(source result.Source, inContainer bool, content []byte) {
		lines := strings.Split(strings.TrimRight(string(content), "\n"), "\n")
		if len(content) > 0 && source.Line >= 1 && source.Line <= len(lines) {
			first := max(source.Line-margin, 1)
			lines = lines[first-1 : min(source.Line+margin, len(lines))]
			for i := range lines {
				lines[i] = mask(lines[i])
			}
			excerpts = append(excerpts, Excerpt{source, inContainer, first, lines})
		}
	}
	i := slices.IndexFunc(pod.Containers, func(c *facts.Container) bool { return c.Name == finding.Container })
	if n := len(finding.Steps); n > 0 && i >= 0 {
		step := finding.Steps[n-1]
		add(result.Source{File: step.File, Line: step.Line}, true, readInContainer(pod, pod.Containers[i], step.File))
	}
	// For a fault of start-up, the manifest has only its "image:" line to show.
	if finding.Verdict != "" && (len(finding.Steps) == 0 || finding.Source.File != pod.Workload.Origin.Locate(nil).File) {
		add(finding.Source, false, readSource(pod.Workload, finding.Source.File))
	}
	return excerpts
}

// readSource prefers a manifest as it was judged to what is on the disk now.
func readSource(w *workload.Workload, name string) []byte {
	if written, ok := w.Origin.(*source.Written); ok && written.File.Path == name {
		return written.File.Content
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := os.ReadFile(name) // the finding stands without its excerpt
	return content
}

// readInContainer returns a file as the container sees it: a mount hides what the image has there.
func readInContainer(pod *facts.Pod, c *facts.Container, name string) []byte {
	if c.Model == nil || name == "" {
		return nil
	}
	mount := mountOver(c.Process.Mounts, name)
	if mount == nil {
		content, _ := c.Model.ReadFile(name) // the finding stands without its excerpt
		return content
	}
	inVolume := path.Join("/", mount.SubPath, strings.TrimPrefix(name, path.Clean(mount.Path)))
	for _, volume := range pod.Volumes() {
		for _, file := range volume.Files {
			if volume.Name == mount.Volume && path.Join("/", file.Path) == inVolume {
				return file.Content
			}
		}
	}
	return nil
}

// mountOver returns the innermost mount that holds a path, or nil.
func mountOver(mounts []model.Mount, name string) *model.Mount {
	var innermost *model.Mount
	for i, mount := range mounts {
		if model.Within(name, path.Clean(mount.Path)) && (innermost == nil || len(mount.Path) > len(innermost.Path)) {
			innermost = &mounts[i]
		}
	}
	return innermost
}
