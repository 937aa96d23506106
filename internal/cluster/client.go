// Package cluster reads from a live API server what package source reads from
// files: workloads, and the policy that they are judged against. It also saves
// that policy as a snapshot. Nothing in it changes a cluster.
package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	securityv1 "github.com/openshift/api/security/v1"
	configclient "github.com/openshift/client-go/config/clientset/versioned/typed/config/v1"
	imageclient "github.com/openshift/client-go/image/clientset/versioned/typed/image/v1"
	projectclient "github.com/openshift/client-go/project/clientset/versioned/typed/project/v1"
	routeclient "github.com/openshift/client-go/route/clientset/versioned/typed/route/v1"
	securityclient "github.com/openshift/client-go/security/clientset/versioned/typed/security/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/flowcontrol"

	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/workload"
)

// Client is a connection to an API server. It is safe for concurrent use.
type Client struct {
	Name      string            // the kubeconfig's context, or else the server's address
	Namespace string            // the current project
	Version   string            // of OpenShift, in full, once Release has read it or the caller has given it
	Target    *workload.Cluster // for the commands that are printed

	kube     *kubernetes.Clientset
	security *securityclient.SecurityV1Client
	images   *imageclient.ImageV1Client
	routes   *routeclient.RouteV1Client
	projects *projectclient.ProjectV1Client
	config   *configclient.ConfigV1Client

	transport  *transport
	groups     []string // the API groups that the server has
	version    version.Info
	unread     sync.Map // see doWithout
	routeHosts sync.Map // those that lead to the internal registry
	trust      rest.TLSClientConfig
}

// Login says which server to ask, and as whom.
type Login struct {
	Config  clientcmd.ClientConfig
	Context string // overrides the kubeconfig's current one
	Server  string // overrides the context's
	// Flags are the others that lead oc to the same server as the same user, quoted for a shell.
	Flags []string
}

// Connect reaches the server, or says within seconds why it cannot.
func Connect(ctx context.Context, login Login) (*Client, error) {
	config, err := login.Config.ClientConfig()
	raw, _ := login.Config.RawConfig() // its error is the one above
	name := cmp.Or(login.Context, raw.CurrentContext)
	switch {
	// With nothing configured, client-go would try localhost:8080.
	case clientcmd.IsEmptyConfig(err), err == nil && login.Server == "" && config.Host == clientcmd.ClusterDefaults.Server && raw.Contexts[name] == nil:
		return nil, withOfflineWay(errors.New("no cluster is configured: log in with `oc login`, or set KUBECONFIG"))
	case err != nil:
		return nil, withOfflineWay(fmt.Errorf("the kubeconfig cannot be used: %w", err))
	}
	c, err := newClient(config)
	if err != nil {
		return nil, withOfflineWay(fmt.Errorf("the kubeconfig cannot be used: %w", err))
	}
	c.Name = cmp.Or(secret.WithoutLogin(login.Server), name, secret.WithoutLogin(config.Host))
	if c.Namespace, _, err = login.Config.Namespace(); err != nil {
		return nil, err
	}
	if err := c.discover(ctx); err != nil {
		return nil, withOfflineWay(explainFailure(config, err))
	}
	flags := login.Flags
	if name != "" { // the current one may be another by the time that a command is pasted
		flags = slices.Concat([]string{quote.Word("--context=" + name)}, kubeconfigFlag(login.Config, &raw, name), flags)
	}
	c.Target = &workload.Cluster{
		Name: c.Name, Server: secret.WithoutLogin(config.Host), Flags: strings.Join(flags, " "), Leaving: !c.HasSCCs(), May: c.may(context.WithoutCancel(ctx)),
	}
	return c, nil
}

// kubeconfigFlag names the file that holds all of a context, unless oc would find that anyway. KUBECONFIG may be
// another where a command is pasted, and each cluster's installer calls its context admin.
func kubeconfigFlag(config clientcmd.ClientConfig, raw *clientcmdapi.Config, name string) []string {
	used := raw.Contexts[name]
	if used == nil || used.LocationOfOrigin == "" || !config.ConfigAccess().IsExplicitFile() && os.Getenv(clientcmd.RecommendedConfigPathEnvVar) == "" {
		return nil
	}
	file := used.LocationOfOrigin
	if cluster, user := raw.Clusters[used.Cluster], raw.AuthInfos[used.AuthInfo]; cluster != nil && cluster.LocationOfOrigin != file || user != nil && user.LocationOfOrigin != file {
		return nil
	}
	file, _ = filepath.Abs(file) // the working directory exists
	return []string{quote.Word("--kubeconfig=" + file)}
}

func newClient(config *rest.Config) (*Client, error) {
	c := &Client{transport: &transport{first: cmp.Or(config.Timeout, firstAnswer), later: cmp.Or(config.Timeout, laterAnswer)}}
	c.transport.stalled.parts, c.trust = map[string]outage{}, config.TLSClientConfig
	config = rest.CopyConfig(config)
	config.ContentType, config.Timeout = runtime.ContentTypeJSON, 0 // the transport keeps the time, and knows which part has stalled
	config.UserAgent, config.WarningHandler = "sccfit", rest.NoWarnings{}
	config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(100, 300)
	config.Dial = (&net.Dialer{Timeout: firstAnswer, KeepAlive: 30 * time.Second}).DialContext
	config.Wrap(c.transport.wrap)
	shared, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	var kubeErr, securityErr, imagesErr, routesErr, projectsErr, configErr error
	c.kube, kubeErr = kubernetes.NewForConfigAndClient(config, shared)
	c.security, securityErr = securityclient.NewForConfigAndClient(config, shared)
	c.images, imagesErr = imageclient.NewForConfigAndClient(config, shared)
	c.routes, routesErr = routeclient.NewForConfigAndClient(config, shared)
	c.projects, projectsErr = projectclient.NewForConfigAndClient(config, shared)
	c.config, configErr = configclient.NewForConfigAndClient(config, shared)
	return c, cmp.Or(kubeErr, securityErr, imagesErr, routesErr, projectsErr, configErr)
}

// discover asks only for the names of the API groups, so that it writes no cache and a
// broken aggregated API does not hold it up. The discovery client's own calls take no context.
func (c *Client) discover(ctx context.Context) error {
	server := c.kube.Discovery().RESTClient()
	var groups metav1.APIGroupList
	if err := decode(server.Get().AbsPath("/apis").MaxRetries(0).Do(ctx), &groups); err != nil {
		return err
	}
	for _, group := range groups.Groups {
		c.groups = append(c.groups, group.Name)
	}
	return decode(server.Get().AbsPath("/version").Do(ctx), &c.version)
}

// HasSCCs reports whether the server has the SCC API, as OpenShift does.
func (c *Client) HasSCCs() bool { return c.serves(securityv1.GroupName) }

func (c *Client) serves(group string) bool { return group == "" || slices.Contains(c.groups, group) }

func decode(response rest.Result, into any) error {
	if err := response.Error(); err != nil {
		return err
	}
	body, _ := response.Raw() // its error is the one above
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("the answer is not what a Kubernetes API server sends: %w", err)
	}
	return nil
}
