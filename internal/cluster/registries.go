package cluster

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/imagescan"
)

// mirrorSets are the lists that say where the nodes pull from.
var mirrorSets = []struct{ group, path string }{
	{"config.openshift.io", "v1/imagedigestmirrorsets"},
	{"config.openshift.io", "v1/imagetagmirrorsets"},
	{"operator.openshift.io", "v1alpha1/imagecontentsourcepolicies"},
}

// The namespaces of the settings that an administrator makes, and of those that the platform publishes.
const (
	ownSettings       = "openshift-config"
	publishedSettings = "openshift-config-managed"
)

// Registries returns how the cluster's nodes reach registries. Each part is read when it is first needed.
// What the user may not read is left out, so that the registry's own error shows.
func (c *Client) Registries(ctx context.Context) *imagescan.Cluster {
	if !c.HasSCCs() {
		return nil
	}
	data := func(namespace, name string) map[string]string {
		found, err := c.kube.CoreV1().ConfigMaps(namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil
		}
		return found.Data
	}
	byHost := sync.OnceValue(func() map[string]string {
		if settings, err := c.config.Images().Get(ctx, "cluster", metav1.GetOptions{}); err == nil && settings.Spec.AdditionalTrustedCA.Name != "" {
			return data(ownSettings, settings.Spec.AdditionalTrustedCA.Name)
		}
		return nil
	})
	bundle := sync.OnceValue(func() string { return data(publishedSettings, "trusted-ca-bundle")["ca-bundle.crt"] })
	// The installer puts the router's CA in the kubeconfig too, which serves those who may read no setting.
	router := sync.OnceValue(func() string {
		own, _ := os.ReadFile(c.trust.CAFile) // there may be none
		return strings.Join([]string{data(publishedSettings, "default-ingress-cert")["ca-bundle.crt"], string(own), string(c.trust.CAData)}, "\n")
	})
	return &imagescan.Cluster{
		MirrorSets: sync.OnceValue(func() [][]byte { return c.mirrorSets(ctx) }),
		Authorities: func(host string) []byte {
			all := []string{byHost()[strings.Replace(host, ":", "..", 1)], bundle()} // a key cannot hold a colon
			if _, routed := c.routeHosts.Load(host); routed {
				all = append(all, router())
			}
			return []byte(strings.Join(all, "\n"))
		},
	}
}

func (c *Client) mirrorSets(ctx context.Context) [][]byte {
	lists := make([][]byte, len(mirrorSets))
	_ = each(len(lists), func(i int) error { // a release has only some of them
		if set := mirrorSets[i]; c.serves(set.group) {
			if list, err := c.kube.Discovery().RESTClient().Get().AbsPath("/apis", set.group, set.path).Do(ctx).Raw(); err == nil {
				lists[i] = list
			}
		}
		return nil
	})
	return slices.DeleteFunc(lists, func(list []byte) bool { return list == nil })
}
