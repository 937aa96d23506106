package source

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
)

// unrendered is the input of a tool that sccfit does not run. It is never judged, so all that matters is whether it may make a pod.
type unrendered struct{}

// generator is a tool that makes manifests.
type generator struct {
	files   *lazy.Pattern
	matters func(text string) bool
	what    string
	settle  string
	modular bool // its files import each other, so one stands for all in and below its directory
}

var generators = []generator{
	{
		lazy.Regexp(`^helmfile.*\.ya?ml(\.gotmpl)?$`), lazy.Regexp(`(?m)^(releases|helmfiles):`).MatchString,
		"a helmfile", "scan what `helmfile template` prints", false,
	},
	{
		lazy.Regexp(`\.(jsonnet|libsonnet)$`), lazy.Regexp(`\b(k\.libsonnet|ksonnet|kube-prometheus/|apiVersion|containers\+?:)`).MatchString,
		"Jsonnet for Kubernetes", "scan what it evaluates to", true,
	},
	{
		lazy.Regexp(`\.cue$`), lazy.Regexp(`\b(apiVersion|containers):|"k8s\.io/api/`).MatchString,
		"CUE for Kubernetes", "scan what `cue export` prints", true,
	},
	{
		lazy.Regexp(`\.(tf|tofu)$`),
		lazy.Regexp(`(?m)^resource\s+"(helm_release|kubectl_manifest|kubernetes_(manifest|pod|deployment|daemon_?set|stateful_set|job|cron_job|replication_controller)(_v1)?)"`).MatchString,
		"Terraform that deploys to Kubernetes", settleLive, false,
	},
	{
		lazy.Regexp(`\.(sh|bash|ps1|mk)$|^makefile$`), lazy.Regexp(`(?m)^[^#\n]*\bpolicy add-scc-to-(user|group)\b`).MatchString,
		"a script that grants an SCC", "write the grant as a RoleBinding, and scan that", false,
	},
	{
		lazy.Regexp(`\.(j2|jinja2?|tmpl|tpl|gotmpl|tftpl|envsubst|template|in|erb|ejs|mustache|hbs|liquid|ytt)$`), templatesPods,
		"a template of a manifest", "scan the filled-in file, or pipe it in as the target -", false,
	},
}

func generatorOf(name string) *generator {
	for i := range generators {
		if generators[i].files.MatchString(strings.ToLower(path.Base(name))) {
			return &generators[i]
		}
	}
	return nil
}

// detect leaves a file that the user named to be tried as a manifest, which many a template is.
func (unrendered) detect(at entry) bool {
	return !at.isDir && !at.named && generatorOf(at.path) != nil && !neverDeployed.MatchString(at.path)
}

// neverDeployed matches the template of a page, which may well quote a manifest, and CUE's schemas.
var neverDeployed = lazy.Regexp(`(?i)\.(md|rst|adoc|html?|txt)\.\w+$|cue\.mod/`)

func (unrendered) read(_ *loader, at entry) []piece {
	objects, tool := &Inventory{}, generatorOf(at.path)
	switch text, err := input.ReadText(at.path); {
	case err != nil:
		objects.unreadable(at.path, err)
	case tool.matters(text):
		objects.notRendered(at.path, "it is "+tool.what+", which sccfit does not run", tool.settle)
	default:
		objects.Coverage.PassOver(result.OtherFile, at.path)
	}
	return []piece{{objects: objects}}
}

// oneForEachModule keeps, of the files of one module, only the first that is nearest its top.
func oneForEachModule(all []result.NotJudged) []result.NotJudged {
	type module struct {
		tool *generator
		dir  string
	}
	moduleOf := func(n result.NotJudged) (module, bool) {
		tool := generatorOf(n.Source.File)
		return module{tool, path.Dir(n.Source.File)}, tool != nil && tool.modular
	}
	first := map[module]string{}
	for _, n := range slices.Backward(all) {
		if m, ok := moduleOf(n); ok {
			first[m] = n.Source.File
		}
	}
	return slices.DeleteFunc(all, func(n result.NotJudged) bool {
		for m, ok := moduleOf(n); ok; m.dir, ok = path.Dir(m.dir), m.dir != path.Dir(m.dir) {
			if file := first[m]; file != "" && file != n.Source.File {
				return true
			}
		}
		return false
	})
}

var (
	kindLine  = lazy.Regexp(`(?m)^[ \t{-]*"?kind"?\s*:\s*["']?([^\s"',]+)`)
	groupLine = lazy.Regexp(`(?m)^[ \t{-]*"?apiVersion"?\s*:\s*["']?(?:([\w.-]+)/)?`)
	grantsSCC = lazy.Regexp(`(?i)securitycontextconstraints|system:openshift:scc:|\bcluster-admin\b`)
	plainName = lazy.Regexp(`^\w+$`)
)

// templatesPods reports whether text that is not YAML yet may become a workload or a grant.
func templatesPods(text string) bool {
	for part := range strings.SplitSeq(text, "\n---") {
		kind, group := kindLine.FindStringSubmatch(part), groupLine.FindStringSubmatch(part)
		if kind == nil || group == nil {
			continue
		}
		if !plainName.MatchString(kind[1]) || mayMakePods(group[1], kind[1]) || grantsSCC.MatchString(part) || strings.Contains(part, "containers") {
			return true
		}
	}
	return false
}
