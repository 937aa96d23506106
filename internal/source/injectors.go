package source

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload/inject"
)

// addInstallation records what an object shows of how an injector is set up.
func (inv *Inventory) addInstallation(o object) {
	name, spec := o.key().Name, o.node.Get("spec")
	cni := func(mesh string, on bool) {
		inv.Injectors = inv.Injectors.With(mesh, inject.Installation{CNI: inject.AnswerOf(on)})
	}
	switch {
	case o.is("IstioCNI", "sailoperator.io"), o.is("Istio", "sailoperator.io") && !isOff(spec.Get("values", "pilot", "cni")),
		o.group() == "maistra.io", o.kind == "DaemonSet" && strings.HasPrefix(name, "istio-cni-node"):
		cni(inject.Istio, true) // OpenShift Service Mesh always has it
	case o.is("IstioOperator", "install.istio.io") && spec.Text("profile") != "empty":
		forOpenShift := strings.Contains(spec.Text("profile")+spec.Text("values", "global", "platform"), "openshift")
		cni(inject.Istio, hasIstioCNI(spec.Get("values")) || spec.Text("components", "cni", "enabled") == "true" || forOpenShift && !isOff(spec.Get("components", "cni")))
	case o.kind == "ConfigMap" && strings.HasPrefix(name, "istio-sidecar-injector") && o.node.Get("data", "values") != nil:
		values, _ := document.Parse(o.node.Text("data", "values")) // Istio would not start with broken ones
		cni(inject.Istio, hasIstioCNI(values))
	case o.kind == "DaemonSet" && name == "linkerd-cni":
		cni(inject.Linkerd, true)
	case o.kind == "ConfigMap" && name == "linkerd-config":
		values, _ := document.Parse(o.node.Text("data", "values")) // the same
		inv.Injectors = inv.Injectors.With(inject.Linkerd, inject.Installation{
			CNI: inject.AnswerOf(values.Text("cniEnabled") == "true"), UID: idOf(values.Text("proxy", "uid")),
			SetsIDs: inject.AnswerOf(values.Text("networkValidator", "enableSecurityContext") != "false"),
		})
	case o.kind == "Deployment":
		for _, container := range spec.All("template", "spec", "containers") {
			if env := container.Get("env"); env.Named("AGENT_INJECT_VAULT_ADDR") != nil {
				sets, _ := strconv.ParseBool(cmp.Or(env.Named("AGENT_INJECT_SET_SECURITY_CONTEXT").Text("value"), "true")) // the same
				inv.Injectors = inv.Injectors.With(inject.Vault, inject.Installation{SetsIDs: inject.AnswerOf(sets), UID: idOf(env.Named("AGENT_INJECT_RUN_AS_USER").Text("value"))})
			}
		}
	}
}

func isOff(component *document.Node) bool { return component.Text("enabled") == "false" }

func hasIstioCNI(values *document.Node) bool {
	return values.Text("pilot", "cni", "enabled") == "true" || values.Text("istio_cni", "enabled") == "true"
}

func idOf(text string) *int64 {
	if id, err := strconv.ParseInt(text, 10, 64); err == nil {
		return &id
	}
	return nil
}
