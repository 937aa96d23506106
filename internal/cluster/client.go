// Package cluster reads from a live API server what the inventory reads from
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
	"slices"
	"time"

	securityv1 "github.com/openshift/api/security/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/sccfit/sccfit/internal/redact/secret"
)

// Client is a connection to an API server. It is safe for concurrent use.
type Client struct {
	Name      string // the kubeconfig's context, or else the server's address
	Namespace string // the current project

	rest      *rest.RESTClient
	transport *transport
	groups    []string // the API groups that the server has
	version   version.Info
}

// Login says which server to ask, and as whom.
type Login struct {
	Config  clientcmd.ClientConfig
	Context string // overrides the kubeconfig's current one
	Server  string // overrides the context's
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
	return c, nil
}

func newClient(config *rest.Config) (*Client, error) {
	c := &Client{transport: &transport{first: cmp.Or(config.Timeout, firstAnswer), later: cmp.Or(config.Timeout, laterAnswer)}}
	statuses := runtime.NewScheme()
	metav1.AddToGroupVersion(statuses, schema.GroupVersion{Version: "v1"})

	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = serializer.NewCodecFactory(statuses).WithoutConversion()
	config.UserAgent, config.WarningHandler = "sccfit", rest.NoWarnings{}
	config.QPS, config.Burst = 100, 300
	config.Dial = (&net.Dialer{Timeout: firstAnswer, KeepAlive: 30 * time.Second}).DialContext
	config.Wrap(c.transport.wrap)
	var err error
	c.rest, err = rest.UnversionedRESTClientFor(config)
	return c, err
}

// discover asks only for the names of the API groups, so that it writes no cache
// and a broken aggregated API does not hold it up.
func (c *Client) discover(ctx context.Context) error {
	var groups metav1.APIGroupList
	if err := decode(c.rest.Get().AbsPath("/apis").MaxRetries(0).Do(ctx), &groups); err != nil {
		return err
	}
	for _, group := range groups.Groups {
		c.groups = append(c.groups, group.Name)
	}
	return c.get(ctx, "/version", &c.version)
}

// HasSCCs reports whether the server has the SCC API, as OpenShift does.
func (c *Client) HasSCCs() bool { return c.serves(securityv1.GroupName) }

func (c *Client) serves(group string) bool { return group == "" || slices.Contains(c.groups, group) }

func (c *Client) get(ctx context.Context, path string, into any) error {
	return decode(c.rest.Get().AbsPath(path).Do(ctx), into)
}

// ask posts a review or a dry run, as the user named if there is one.
func (c *Client) ask(ctx context.Context, request *rest.Request, as string, question, answer any) error {
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	if as != "" {
		request.SetHeader("Impersonate-User", as)
	}
	return decode(request.SetHeader("Content-Type", "application/json").Body(body).Do(ctx), answer)
}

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
