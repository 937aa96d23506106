package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/sccfit/sccfit/internal/source/document"
)

func matchesGlob(pattern, text string) bool {
	compiled, err := glob.Compile(pattern)
	return err == nil && compiled.Match(text)
}

func (a *Application) findProject(objects []object) {
	for _, o := range objects {
		if o.kind == "AppProject" && o.key().Name == a.projectName {
			a.project = o.node.Get("spec")
		}
	}
}

// Refusal returns why the Application's AppProject would not sync an object,
// or "" if it would or is not known. A cluster-scoped object has no namespace.
func (a *Application) Refusal(group, kind, namespace string) string {
	listed := func(list string) bool {
		return slices.ContainsFunc(a.project.All(list), func(item *document.Node) bool {
			return matchesGlob(item.Text("group"), group) && matchesGlob(item.Text("kind"), kind)
		})
	}
	scope := "namespace"
	if namespace == "" {
		scope = "cluster"
	}
	allowed, denied := scope+"ResourceWhitelist", scope+"ResourceBlacklist"
	switch prefix := "AppProject/" + a.projectName; {
	case a.project == nil:
	case listed(denied):
		return fmt.Sprintf("%s has %s in its %s", prefix, kind, denied)
	case !listed(allowed) && (namespace == "" || !a.project.Get(allowed).IsEmpty()):
		return fmt.Sprintf("%s does not have %s in its %s", prefix, kind, allowed)
	case namespace != "" && !a.mayWriteTo(namespace):
		return fmt.Sprintf("%s does not have the namespace %s among its destinations", prefix, namespace)
	}
	return ""
}

func (a *Application) mayWriteTo(namespace string) (allowed bool) {
	for _, destination := range a.project.All("destinations") {
		pattern, negated := strings.CutPrefix(destination.Text("namespace"), "!")
		matches := matchesGlob(pattern, namespace)
		if negated && matches {
			return false
		}
		allowed = allowed || matches || negated
	}
	return allowed
}
