//go:build e2e

// Package cluster_test drives the built plugin, through the real oc, against a
// real kube-apiserver. That server has RBAC and Pod Security admission, but no
// SCC admission and no controllers.
package cluster_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"

	"github.com/sccfit/sccfit/e2e/rig"
)

// groupsOf lists the users. Each has a context of its name, and the token NAME-token.
// The last three hold the admin, edit and view roles in the projects that a test makes. admin holds nothing until a test binds it.
var groupsOf = map[string]string{"root": "system:masters", "admin": "staff", "owner": "staff", "editor": "staff", "viewer": "staff"}

// server is an API server with its etcd, on loopback.
type server struct {
	t       testing.TB
	dir     string
	config  *rest.Config // root's
	objects dynamic.Interface
}

// startServer returns plain Kubernetes. When the test ends, it fails if the plugin has written anything.
func startServer(t testing.TB) *server {
	t.Helper()
	s := startAPI(t)
	s.writeKubeconfig()
	s.installPlugin()
	s.aggregateRoles()
	t.Cleanup(s.checkNothingWritten)
	return s
}

// startAPI returns a server that the plugin has no part in. It has the feature gates that OpenShift turns on.
func startAPI(t testing.TB) *server {
	t.Helper()
	rig.Need(t, "etcd", "kube-apiserver", "oc")
	s := &server{t: t, dir: t.TempDir()}
	ports := freePorts(t, 3)
	store, peer := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	s.start("etcd", "--data-dir="+s.path("etcd"), "--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)

	var tokens strings.Builder
	for user, group := range groupsOf {
		fmt.Fprintf(&tokens, "%s-token,%[1]s,%[1]s,%s\n", user, group)
	}
	key := s.write("accounts.key", signingKey(t))
	ended := s.start("kube-apiserver", "--etcd-servers="+store, "--cert-dir="+s.dir, "--secure-port="+ports[2],
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--authorization-mode=RBAC", "--token-auth-file="+s.write("tokens.csv", tokens.String()),
		"--service-account-issuer=test", "--service-account-key-file="+key, "--service-account-signing-key-file="+key,
		"--allow-privileged", "--feature-gates=ImageVolume=true,UserNamespacesPodSecurityStandards=true", "--enable-priority-and-fairness=false",
		"--audit-policy-file="+s.write("audit.yaml", auditPolicy), "--audit-log-path="+s.path("audit.log"))

	s.config = &rest.Config{Host: "https://127.0.0.1:" + ports[2], BearerToken: "root-token", QPS: -1, WarningHandler: rest.NoWarnings{}}
	s.config.CAFile = s.path("apiserver.crt")
	s.await("kube-apiserver to be ready", func() error {
		select {
		case <-ended:
			t.Fatalf("kube-apiserver has ended:\n%s", s.read("kube-apiserver.log"))
		default:
		}
		return s.ready()
	})
	s.objects = dynamic.NewForConfigOrDie(s.config)
	return s
}

func (s *server) path(name string) string { return filepath.Join(s.dir, name) }

func (s *server) write(name, content string) string {
	check(s.t, os.WriteFile(s.path(name), []byte(content), 0o600))
	return s.path(name)
}

func (s *server) read(name string) string {
	content, err := os.ReadFile(s.path(name))
	check(s.t, err)
	return string(content)
}

// start runs a program until the test ends. The channel closes if it ends sooner.
func (s *server) start(program string, arguments ...string) <-chan struct{} {
	log, err := os.Create(s.path(program + ".log"))
	check(s.t, err)
	defer log.Close()
	command := exec.Command(program, arguments...)
	command.Stdout, command.Stderr = log, log
	check(s.t, command.Start())
	ended := make(chan struct{})
	go func() {
		_ = command.Wait() // it is killed
		close(ended)
	}()
	s.t.Cleanup(func() {
		_ = command.Process.Kill() // it may have ended
		<-ended
	})
	return ended
}

func (s *server) ready() error {
	if _, err := os.Stat(s.path("apiserver.key")); err != nil { // written after the certificate
		return err
	}
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(s.config))
	if err != nil {
		return err
	}
	return client.Get().AbsPath("/readyz").Do(s.t.Context()).Error()
}

// await polls, for far longer than an idle machine needs.
func (s *server) await(what string, done func() error) {
	s.t.Helper()
	for deadline := time.Now().Add(4 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if err := done(); err == nil {
			return
		} else if time.Now().After(deadline) {
			s.t.Fatalf("waiting for %s: %v", what, err)
		}
	}
}

func (s *server) writeKubeconfig() {
	config := clientcmdapi.NewConfig()
	config.Clusters["test"] = &clientcmdapi.Cluster{Server: s.config.Host, CertificateAuthority: s.config.CAFile}
	for user := range groupsOf {
		config.AuthInfos[user] = &clientcmdapi.AuthInfo{Token: user + "-token"}
		config.Contexts[user] = &clientcmdapi.Context{Cluster: "test", AuthInfo: user, Namespace: "shop"}
	}
	config.CurrentContext = "root"
	check(s.t, clientcmd.WriteToFile(*config, s.path("kubeconfig")))
}

// installPlugin does as the manual says. oc is kubectl when it is called so.
func (s *server) installPlugin() {
	oc, err := exec.LookPath("oc")
	check(s.t, err)
	check(s.t, os.Mkdir(s.path("bin"), 0o755))
	for name, target := range map[string]string{
		"oc-sccfit": rig.Plugin(s.t), "kubectl-sccfit": rig.Plugin(s.t), "kubectl": oc,
		"oc_complete-sccfit":      filepath.Join(rig.Root(), "completion", "oc_complete-sccfit"),
		"kubectl_complete-sccfit": filepath.Join(rig.Root(), "completion", "kubectl_complete-sccfit"),
	} {
		check(s.t, os.Symlink(target, s.path("bin/"+name)))
	}
}

// environment is all that oc gets, so that nothing of the developer's own is read.
func (s *server) environment() []string {
	return []string{
		"PATH=" + s.path("bin") + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + s.dir,
		"KUBECONFIG=" + s.path("kubeconfig"), "CONTAINERS_REGISTRIES_CONF=" + os.DevNull,
	}
}

func (s *server) oc(arguments ...string) *exec.Cmd {
	command := exec.Command("oc", arguments...)
	command.Env, command.Dir = s.environment(), s.dir
	return command
}

func freePorts(t testing.TB, n int) []string {
	ports := make([]string, n)
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer listener.Close()
		_, ports[i], _ = net.SplitHostPort(listener.Addr().String())
	}
	return ports
}

func signingKey(t testing.TB) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	text, err := keyutil.MarshalPrivateKeyToPEM(key)
	check(t, err)
	return string(text)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
