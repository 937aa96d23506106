package cluster

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os/exec"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/sccfit/sccfit/internal/redact/secret"
)

// explainFailure words why the first request failed, and what to do about it.
func explainFailure(config *rest.Config, err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	host := secret.WithoutLogin(config.Host)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	switch plugin := config.ExecProvider; {
	case plugin != nil && fromCredentialPlugin(err):
		if _, missing := exec.LookPath(plugin.Command); missing != nil {
			hint := strings.TrimSpace("install it, or put it on PATH. " + plugin.InstallHint)
			return fmt.Errorf("the credential plugin %s, which the kubeconfig names, is not installed: %s", plugin.Command, hint)
		}
		return fmt.Errorf("the credential plugin %s gave no login: %w", plugin.Command, err)
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("%s refuses the login, so the token has expired or is wrong: log in again with `oc login`", host)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%s does not know who is asking: log in with `oc login` (%w)", host, err)
	case untrusted:
		return fmt.Errorf("%s is not trusted: %w; give its CA with --certificate-authority", host, err)
	case unresolved:
		return fmt.Errorf("%s cannot be reached: %w; a private cluster's name resolves only on its own network or VPN", host, err)
	}
	return fmt.Errorf("%s cannot be reached: %w; a private cluster needs its VPN, or a proxy in HTTPS_PROXY or the kubeconfig's proxy-url", host, err)
}

func withOfflineWay(err error) error {
	return fmt.Errorf("%w\nTo work with no cluster, name files or images, and judge them against --openshift RELEASE, "+
		"or against a --snapshot FILE that `oc sccfit snapshot` saved where the cluster can be reached", err)
}
