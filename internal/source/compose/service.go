package compose

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// Service is a service as the pod that it would become, with the objects that the pod would need.
type Service struct {
	Workload *workload.Workload
	// ConfigMaps stand for the files that it mounts, and SecretKeys for its secrets. Both are by name.
	ConfigMaps map[string]*workload.ConfigMap
	SecretKeys map[string][]string
	Build      *Build   // nil unless its image is built from a folder that is at hand
	Left       []string // what a pod cannot have, a sentence each
	// SharesRepository says that other services' images differ from its own only in their tags.
	SharesRepository bool
}

// Image is the reference to the service's image. Compose names one that is only built after its project and service.
func (s *Service) Image() string { return s.Workload.Template.Spec.Containers[0].Image }

// Build is how a service's image is built.
type Build struct {
	Context, Dockerfile, Target string
	Inline                      string // in place of Dockerfile, which is then the Compose file
	Line                        int    // of Inline's key
	Args                        map[string]string
	Named                       bool // the service gives the image a name, which others may use
}

// conversion turns one service into a pod.
type conversion struct {
	*project
	*Service
	config    *types.ServiceConfig
	origin    *Origin
	pod       *corev1.PodSpec
	container *corev1.Container
}

func (p *project) convert(config *types.ServiceConfig) (*Service, error) {
	origin := &Origin{files: p.files, service: config.Name}
	w := &workload.Workload{Kind: result.KindComposeService, Name: config.Name, NamespaceAssumed: true, Origin: origin, Replicas: int32(min(config.GetScale(), 1<<20))}
	w.Template.Spec.Containers = []corev1.Container{{
		Name: config.Name, Image: cmp.Or(config.Image, p.Name+"-"+config.Name), WorkingDir: config.WorkingDir,
	}}
	c := &conversion{
		project: p, config: config, origin: origin, pod: &w.Template.Spec, container: &w.Template.Spec.Containers[0],
		Service: &Service{Workload: w, ConfigMaps: map[string]*workload.ConfigMap{}, SecretKeys: map[string][]string{}},
	}
	if err := c.setEnvironment(); err != nil {
		return nil, err
	}
	for _, other := range p.Services {
		c.SharesRepository = c.SharesRepository || other.Image != config.Image && workload.Repository(other.Image) == workload.Repository(config.Image)
	}
	c.setProcess()
	c.setBuild()
	c.setSecurity()
	c.setVolumes()
	return c.Service, nil
}

func (c *conversion) leave(format string, args ...any) {
	c.Left = append(c.Left, fmt.Sprintf(format, args...))
}

func (c *conversion) setEnvironment() error {
	set := map[string]string{}
	for _, file := range c.config.EnvFiles {
		found, err := c.unset.readEnvFile(c.asNamed(file.Path), file.Format, set, c.Environment)
		if err != nil {
			return err
		}
		if !found && bool(file.Required) { // any variable may come from it, as from a ConfigMap that is not in the scan
			missing := &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: c.asNamed(file.Path)}}
			c.container.EnvFrom = append(c.container.EnvFrom, corev1.EnvFromSource{ConfigMapRef: missing})
		}
	}
	all := types.Mapping(set).ToMappingWithEquals().OverrideBy(c.config.Environment)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if value := all[name]; value == nil || c.unset.in(*value) {
			c.addUnknown(name)
		} else {
			c.container.Env = append(c.container.Env, corev1.EnvVar{Name: name, Value: literal(*value)})
		}
	}
	return nil
}

// addUnknown adds a variable whose value comes from outside the files, as a Secret's does.
func (c *conversion) addUnknown(name string) {
	if !slices.ContainsFunc(c.container.Env, func(v corev1.EnvVar) bool { return v.Name == name }) {
		from := &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: c.config.Name}, Key: name}
		c.container.Env = append(c.container.Env, corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: from}})
	}
}

// literal keeps the kubelet from expanding what Compose passes as it is.
var literal = strings.NewReplacer("$$", "$$$$", "$(", "$$(").Replace

func (c *conversion) words(command []string) (words []string) {
	for _, word := range command {
		words = append(words, c.unset.replace(literal(word), func(name string) string {
			c.addUnknown(name)
			return "$(" + name + ")"
		}))
	}
	return words
}

func (c *conversion) setProcess() {
	c.container.Command, c.container.Args = c.words(c.config.Entrypoint), c.words(c.config.Command)
	if c.config.Entrypoint != nil && len(c.config.Entrypoint) == 0 { // the image's is cleared
		c.container.Command, c.container.Args = c.container.Args, nil
	}
	for _, port := range c.config.Ports { // a published port becomes a Service's, and not the node's
		if port.Target > 0 && port.Target < 1<<16 {
			c.container.Ports = append(c.container.Ports, corev1.ContainerPort{ContainerPort: int32(port.Target), Protocol: corev1.Protocol(strings.ToUpper(port.Protocol))})
		}
	}
	if c.runsToItsEnd() {
		c.pod.RestartPolicy = corev1.RestartPolicyOnFailure
	}
	if platform := strings.Split(c.config.Platform, "/"); len(platform) > 1 && !c.unset.in(platform[1]) {
		c.pod.NodeSelector = map[string]string{corev1.LabelArchStable: platform[1]}
	}
}

// runsToItsEnd reports whether the service may end, and so would become a Job.
func (c *conversion) runsToItsEnd() bool {
	for _, other := range c.Services {
		if other.DependsOn[c.config.Name].Condition == types.ServiceConditionCompletedSuccessfully {
			return true
		}
	}
	return c.config.Restart == types.RestartPolicyNo || strings.HasPrefix(c.config.Restart, types.RestartPolicyOnFailure) && len(c.config.Ports) == 0
}

func (c *conversion) setBuild() {
	build := c.config.Build
	if build == nil {
		return
	}
	if !filepath.IsAbs(build.Context) || c.unset.in(build.Context+build.Dockerfile) {
		c.leave("its build context or Dockerfile is not a path that the files give, so its image is not linked to a Dockerfile")
		c.container.Image = c.config.Image // a registry's image of the made-up name is a stranger's
		return
	}
	c.Build = &Build{Context: c.asNamed(build.Context), Target: build.Target, Args: map[string]string{}, Named: c.config.Image != ""}
	for name, value := range build.Args {
		if value != nil && !c.unset.in(*value) { // the Dockerfile's default holds otherwise
			c.Build.Args[name] = *value
		}
	}
	if c.unset.in(build.Target) {
		c.Build.Target = ""
	}
	switch at, _ := c.origin.find("build"); {
	case build.DockerfileInline != "":
		c.Build.Dockerfile, c.Build.Inline = at.File, build.DockerfileInline
		for _, f := range c.files {
			if node := f.root.Get("services", c.config.Name, "build", "dockerfile_inline"); node != nil {
				c.Build.Dockerfile, c.Build.Line = f.path, int(node.Line)
			}
		}
	case filepath.IsAbs(build.Dockerfile):
		c.Build.Dockerfile = c.asNamed(build.Dockerfile)
	default:
		c.Build.Dockerfile = path.Join(c.Build.Context, build.Dockerfile)
	}
}
