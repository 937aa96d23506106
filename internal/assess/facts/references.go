package facts

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
)

// refusedReferences lists the keys and variables that a container names, and without which the kubelet does not create it.
func (p *Pod) refusedReferences(c *Container) (faults []model.Fault) {
	require := func(from keyed, key string, optional *bool, user string) {
		if IsTrue(optional) || !from.lacks(key) {
			return
		}
		fault := kubeletFault("find the key " + key + " in " + from.kind + "/" + from.name + ", for " + user)
		if from.content == nil {
			fault.Doubt = "a controller or a hook may add the key to the Secret"
		}
		faults = append(faults, fault)
	}
	for _, variable := range c.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
		case from.ConfigMapKeyRef != nil:
			require(p.configMap(from.ConfigMapKeyRef.Name), from.ConfigMapKeyRef.Key, from.ConfigMapKeyRef.Optional, "the variable "+variable.Name)
		case from.SecretKeyRef != nil:
			require(p.secret(from.SecretKeyRef.Name), from.SecretKeyRef.Key, from.SecretKeyRef.Optional, "the variable "+variable.Name)
		}
	}
	for _, mount := range c.VolumeMounts {
		for _, part := range projection(p.volumeSource(mount.Name)).Sources {
			from, items, optional := p.keysOf(part)
			for _, item := range items {
				require(from, item.Key, optional, "volume "+mount.Name)
			}
		}
		if name := c.unsetIn(mount.SubPathExpr); name != "" {
			faults = append(faults, kubeletFault("expand the subPathExpr of volume "+mount.Name+", since the pod gives "+name+" no value"))
		}
	}
	return faults
}

func (p *Pod) keysOf(part corev1.VolumeProjection) (from keyed, items []corev1.KeyToPath, optional *bool) {
	switch {
	case part.ConfigMap != nil:
		return p.configMap(part.ConfigMap.Name), part.ConfigMap.Items, part.ConfigMap.Optional
	case part.Secret != nil:
		return p.secret(part.Secret.Name), part.Secret.Items, part.Secret.Optional
	}
	return keyed{}, nil, nil
}

func kubeletFault(action string) model.Fault {
	return model.Fault{Kind: model.FaultNotCreated, Actor: "the kubelet", Action: action}
}

// unsetIn returns a variable of a subPathExpr that is empty or not set. The image's own do not count.
func (c *Container) unsetIn(expression string) string {
	for _, match := range variableReference.FindAllStringSubmatch(expression, -1) {
		name := match[1]
		i := slices.IndexFunc(c.Process.Env, func(v model.Variable) bool { return v.Name == name })
		mayBeSet := c.Process.MoreEnv || strings.Contains(name, "_SERVICE_") // the kubelet sets some for each Service
		if name != "" && (i < 0 && !mayBeSet || i >= 0 && c.Process.Env[i].Value == "" && !c.Process.Env[i].Unknown) {
			return name
		}
	}
	return ""
}
