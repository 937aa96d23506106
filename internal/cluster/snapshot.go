package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// A List has no place for annotations, so a snapshot describes itself in its first item, a ConfigMap.
const (
	headerName    = "sccfit-snapshot"
	formatVersion = "1"

	keyFormat        = "formatVersion"
	keyRelease       = "release"
	keySource        = "source"
	keyBuiltInSCCs   = "builtInSCCs"
	keyAllNamespaces = "allNamespaces"
	keyAssumptions   = "assumptions"
)

// WriteSnapshot saves the policy as a Kubernetes List. It holds no time, so the same policy gives the same bytes.
func (p *Policy) WriteSnapshot(out io.Writer) error {
	header := corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: headerName}, Data: map[string]string{
		keyFormat: formatVersion, keyRelease: p.Release.String(), keySource: p.Source, keyAssumptions: strings.Join(p.Assumptions, "\n"),
		keyBuiltInSCCs: strconv.FormatBool(p.BuiltInSCCs), keyAllNamespaces: strconv.FormatBool(p.AllNamespaces),
	}}
	list := metav1.List{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}}
	addItems(&list, configMaps, []corev1.ConfigMap{header})
	addItems(&list, sccs, p.Objects.SCCs)
	addItems(&list, clusterRoles, p.Objects.ClusterRoles)
	addItems(&list, clusterRoleBindings, p.Objects.ClusterRoleBindings)
	addItems(&list, namespaces, p.Objects.Namespaces)
	addItems(&list, serviceAccounts, p.Objects.ServiceAccounts)
	addItems(&list, roles, p.Objects.Roles)
	addItems(&list, roleBindings, p.Objects.RoleBindings)
	addItems(&list, storageClasses, p.Storage.Classes)
	addItems(&list, csiDrivers, p.Storage.Drivers)
	text, err := yaml.Marshal(list)
	if err != nil {
		return err
	}
	_, err = out.Write(text)
	return err
}

func addItems[T any, P interface {
	*T
	runtime.Object
}](list *metav1.List, r resource, items []T) {
	for _, item := range items {
		P(&item).GetObjectKind().SetGroupVersionKind(new(r.typeMeta()).GroupVersionKind())
		list.Items = append(list.Items, runtime.RawExtension{Object: P(&item)})
	}
}

// ReadSnapshot reads what WriteSnapshot wrote, or the output of `oc get -o yaml`.
// A release that is not zero overrides the file's.
func ReadSnapshot(path string, release scc.Release) (*Policy, error) {
	text, err := input.ReadText(path) // once, since it may be a pipe
	if err != nil {
		return nil, err
	}
	inv := source.Load(context.Background(), []string{source.Stdin}, source.Options{Namespace: headerName, Stdin: strings.NewReader(text)})
	p := &Policy{Source: path, Release: release, Objects: inv.Policy, Storage: inv.Storage}
	header := inv.ConfigMaps[workload.Key{Namespace: headerName, Name: headerName}]
	switch {
	case header != nil && header.Data[keyFormat] != formatVersion:
		err = fmt.Errorf("its format is version %q, and this sccfit reads version %s: upgrade sccfit, or take the snapshot again", header.Data[keyFormat], formatVersion)
	case len(inv.Problems) > 0: // half a policy would give wrong verdicts
		fault := strings.TrimPrefix(fmt.Sprintf("line %d: %s", inv.Problems[0].Source.Line, inv.Problems[0].Message), "line 0: ")
		err = fmt.Errorf("%s; if it was cut short or edited, take the snapshot again", fault)
	case header != nil:
		err = p.readHeader(header.Data)
	default:
		err = p.completeDump(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func (p *Policy) readHeader(header map[string]string) error {
	saved, err := scc.ParseRelease(header[keyRelease])
	p.Release = cmp.Or(p.Release, saved)
	p.BuiltInSCCs, p.AllNamespaces = header[keyBuiltInSCCs] == "true", header[keyAllNamespaces] == "true"
	p.Assumptions = strings.FieldsFunc(header[keyAssumptions], func(r rune) bool { return r == '\n' })
	if err == nil && len(p.Objects.SCCs) == 0 {
		err = errors.New("it holds no SCC, so it has been cut short: take the snapshot again")
	}
	return err
}

// completeDump fills in what the output of `oc get` leaves out.
func (p *Policy) completeDump(text string) error {
	o := &p.Objects
	if len(o.SCCs)+len(o.Namespaces) == 0 {
		return errors.New("it holds no SCC and no Namespace; save one with `oc sccfit snapshot`")
	}
	if stated, err := scc.ParseRelease(statedVersion(text)); err == nil {
		p.Release = cmp.Or(p.Release, stated)
	}
	if p.Release == (scc.Release{}) {
		if len(o.SCCs) == 0 {
			return errors.New("it holds no SCC and no ClusterVersion, so its release is unknown: give it with --openshift")
		}
		p.Release, p.ReleaseAssumed = inferRelease(o.SCCs), true
		p.assume("the snapshot names no release, and its SCCs suggest OpenShift %s; correct that with --openshift", p.Release)
	}
	if len(o.SCCs) == 0 {
		p.assumeSCCs("the snapshot holds no SCCs")
	}
	if len(o.ClusterRoles) == 0 {
		p.assumeClusterRoles()
		p.assume("the snapshot holds no ClusterRoles, so only cluster-admin and the %s roles are taken to grant SCCs", scc.RoleName("NAME"))
	}
	if len(o.ClusterRoleBindings) == 0 {
		o.ClusterRoleBindings = scc.Defaults(p.Release).ClusterRoleBindings
		p.assume("the snapshot holds no ClusterRoleBindings, so the default ones are assumed")
	}
	if len(o.RoleBindings) == 0 {
		p.assume("the snapshot holds no RoleBindings, so no grant within a project is known")
	}
	return nil
}

// statedVersion finds a ClusterVersion, which an inventory passes over.
func statedVersion(text string) string {
	for _, part := range document.Split(text) {
		root, err := part.Parse()
		if err != nil {
			continue
		}
		for _, object := range append([]*document.Node{root}, root.All("items")...) {
			if object.Text("kind") == clusterVersions.kind {
				return object.Text("status", "desired", "version")
			}
		}
	}
	return ""
}
