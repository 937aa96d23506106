package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sccfit/sccfit/internal/cluster"
	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/report"
)

func newSnapshotCommand(terminal *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "snapshot",
		Short: "Save a cluster's policy, to judge against it with no connection",
		Long: `Print the cluster's SCCs, grants, UID ranges and storage drivers as a Kubernetes
List, for --snapshot. It covers every project that you can see, unless -n names
some. It never holds a Secret or a workload.`,
		Example: terminal.examples(`
  # Once, where the cluster can be reached
  SCCFIT snapshot > prod.yaml

  # Anywhere, such as in CI
  SCCFIT scan deploy/ -n shop --snapshot prod.yaml`),
		Args: cobra.NoArgs,
	}
	names := command.Flags().StringSliceP("namespace", "n", nil, "save only the projects of these `NAMES`")
	command.Flags().BoolP("all-namespaces", "A", false, "save every project that you can see, as is the default")
	command.MarkFlagsMutuallyExclusive("namespace", "all-namespaces")
	kube := addKubeFlags(command.Flags())
	kube.complete(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		policy, err := takeSnapshot(command.Context(), kube, *names)
		if err != nil {
			return err
		}
		if err := policy.WriteSnapshot(terminal.out); err != nil {
			return err
		}
		for _, assumption := range policy.Assumptions {
			fmt.Fprintln(terminal.err, "note: "+printable.Line(assumption))
		}
		fmt.Fprintf(terminal.err, "Saved %s and %s of %s, OpenShift %s.\n", report.Count(len(policy.Objects.SCCs), "SCC"),
			report.Count(len(policy.Objects.Namespaces), "project"), printable.Line(policy.Source), policy.Release)
		return nil
	}
	return command
}

func takeSnapshot(ctx context.Context, kube *kubeFlags, names []string) (*cluster.Policy, error) {
	client, err := kube.connect(ctx)
	if err != nil {
		return nil, err
	}
	if !client.HasSCCs() {
		return nil, fmt.Errorf("%s has no SCC API, so it has no policy to save; take the snapshot on the OpenShift cluster that you are moving to", client.Name)
	}
	release, err := client.Release(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if client.Lacks(ctx, name) {
			return nil, fmt.Errorf("%s has no project %s", client.Name, name)
		}
	}
	scope := cluster.In(names...)
	if len(names) == 0 {
		if scope, err = client.Projects(ctx); apierrors.IsForbidden(err) {
			scope = cluster.In(client.Namespace)
		} else if err != nil {
			return nil, err
		}
	}
	policy, err := client.Policy(ctx, release, scope, nil)
	if unread := client.Unread(); err == nil && len(unread) > 0 { // a later scan would not know of the gap
		return nil, fmt.Errorf("%s; take the snapshot when that part of the API is back", unread[0])
	}
	return policy, err
}
