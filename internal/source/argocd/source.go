// Package argocd works out what Argo CD's Applications and ApplicationSets deploy. It reaches no cluster or repository.
package argocd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// Group is Argo's API group.
const Group = "argoproj.io"

// InCluster is the address of the cluster that Argo CD itself runs on.
const InCluster = "https://kubernetes.default.svc"

// Sources returns an Application's sources.
func Sources(application *document.Node) []*document.Node {
	if sources := application.All("spec", "sources"); len(sources) > 0 {
		return sources
	}
	if source := application.Get("spec", "source"); !source.IsEmpty() {
		return []*document.Node{source}
	}
	dry := application.Get("spec", "sourceHydrator", "drySource")
	if dry.IsEmpty() {
		return nil
	}
	return []*document.Node{dry}
}

// OverrideFiles returns the files in a source's directory that Argo CD lays over the source, in order.
func OverrideFiles(dir, application string) []string {
	return []string{path.Join(dir, ".argocd-source.yaml"), path.Join(dir, ".argocd-source-"+application+".yaml")}
}

// WithOverrides returns a source with those of its OverrideFiles that exist laid over it.
func WithOverrides(source *document.Node, files []string, drafts document.Drafts) (*document.Node, error) {
	for _, file := range files {
		patch, err := drafts.Parse(file)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, fmt.Errorf("%s: %w", file, err)
		case patch != nil:
			source = mergePatch(source, patch.Only("helm", "kustomize", "directory", "plugin"))
		}
	}
	return source, nil
}

// mergePatch is RFC 7386.
func mergePatch(base, patch *document.Node) *document.Node {
	if patch.Kind != document.Mapping {
		return patch
	}
	merged := document.NewMapping()
	if base != nil && base.Kind == document.Mapping {
		merged = base.Clone()
	}
	for _, member := range patch.All() {
		if member.Kind == document.Null {
			merged.Delete(merged.Get(member.Key))
		} else {
			merged.Set(mergePatch(merged.Get(member.Key), member), member.Key)
		}
	}
	return merged
}

// Tool is what renders a source. Its value is the key of its settings there.
type Tool string

// The tools.
const (
	Helm      Tool = "helm"
	Kustomize Tool = "kustomize"
	Directory Tool = "directory"
	Plugin    Tool = "plugin"
)

// ToolOf returns the tool that a source has settings for, or else the one that its directory's files call for.
func ToolOf(source *document.Node, dir string) Tool {
	if plugin := source.Get(string(Plugin)); plugin != nil && plugin.Kind != document.Null {
		return Plugin
	}
	// Argo CD drops settings that say nothing, such as "directory: {recurse: false}".
	for _, tool := range []Tool{Helm, Kustomize, Directory} {
		saysSomething := false
		source.Get(string(tool)).Walk(func(node *document.Node) { saysSomething = saysSomething || node.Value != "" && node.Value != "false" })
		if saysSomething {
			return tool
		}
	}
	if kustomize.FileIn(dir) != "" {
		return Kustomize
	}
	if _, err := os.Stat(path.Join(dir, helm.ChartFile)); err == nil {
		return Helm
	}
	return Directory
}

// Expander returns the function that fills in the build environment of a source, such as $ARGOCD_APP_NAME.
func Expander(application, source *document.Node) func(string) string {
	variables := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   application.Text("metadata", "name"),
		"ARGOCD_APP_NAMESPACE":              application.Text("spec", "destination", "namespace"),
		"ARGOCD_APP_PROJECT_NAME":           application.Text("spec", "project"),
		"ARGOCD_APP_SOURCE_REPO_URL":        source.Text("repoURL"),
		"ARGOCD_APP_SOURCE_PATH":            source.Text("path"),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": cmp.Or(source.Text("targetRevision"), "HEAD"),
	}
	return func(text string) string {
		return os.Expand(text, func(name string) string {
			if strings.HasPrefix(name, "ARGOCD_APP_REVISION") { // the commit that will be synced
				return "<" + name + ">"
			}
			return variables[name]
		})
	}
}
