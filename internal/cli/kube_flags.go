package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/sccfit/sccfit/internal/cluster"
	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/workload"
)

// kubeFlags are kubectl's flags for reaching a cluster, but for the namespace,
// which means something to files too.
type kubeFlags struct {
	config *genericclioptions.ConfigFlags
	all    *pflag.FlagSet
}

// shownKubeFlags are those that the help lists. The rest are accepted all the same.
var shownKubeFlags = map[string]string{
	"kubeconfig": "the kubeconfig `FILE` to use",
	"context":    "the `NAME` of the kubeconfig's context to use",
	"as":         "the `USER` to impersonate",
}

func addKubeFlags(set *pflag.FlagSet) *kubeFlags {
	f := &kubeFlags{config: genericclioptions.NewConfigFlags(false)}
	f.config.Namespace = nil
	f.all = pflag.NewFlagSet("kube", pflag.ContinueOnError)
	f.config.AddFlags(f.all)
	f.all.VisitAll(func(flag *pflag.Flag) {
		if usage, shown := shownKubeFlags[flag.Name]; shown {
			flag.Usage = usage
		} else {
			flag.Hidden = true
		}
		set.AddFlag(flag)
	})
	return f
}

func (f *kubeFlags) connect(ctx context.Context) (*cluster.Client, error) {
	loader := f.config.ToRawKubeConfigLoader()
	input.Record(loader.ConfigAccess().GetLoadingPrecedence()...)
	return cluster.Connect(ctx, cluster.Login{Config: loader, Context: *f.config.Context, Server: *f.config.APIServer, Flags: f.forCommands()})
}

// forCommands spells the flags that were given, for the commands that are printed. A secret is left to a variable.
// The connection adds the context and its file, whether or not they were given.
func (f *kubeFlags) forCommands() (words []string) {
	f.all.VisitAll(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			switch flag.Name {
			case "context", "kubeconfig", "cache-dir", "request-timeout", "disable-compression":
				continue
			case "certificate-authority", "client-certificate", "client-key":
				value, _ = filepath.Abs(value) // the working directory exists
			case "server":
				value = secret.WithoutLogin(value)
			}
			switch {
			case flag.Value.String() == flag.DefValue:
			case flag.Name == "token", flag.Name == "password":
				words = append(words, fmt.Sprintf(`--%s="${%s:?}"`, flag.Name, strings.ToUpper(flag.Name)))
			default:
				words = append(words, quote.Word("--"+flag.Name+"="+value))
			}
		}
	})
	return words
}

// complete offers contexts and projects to the shell, which gets nothing where they cannot be read.
func (f *kubeFlags) complete(command *cobra.Command) {
	offer := func(flag string, values func(context.Context) []string) {
		_ = command.RegisterFlagCompletionFunc(flag, func(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) { // the flag exists
			return values(command.Context()), cobra.ShellCompDirectiveNoFileComp
		})
	}
	offer("context", func(context.Context) []string {
		config, _ := f.config.ToRawKubeConfigLoader().RawConfig()
		return slices.Sorted(maps.Keys(config.Contexts))
	})
	offer("namespace", func(ctx context.Context) []string {
		client, err := f.connect(ctx)
		if err != nil {
			return nil
		}
		projects, _ := client.Projects(ctx)
		return projects.Names
	})
}

func (f *inputFlags) addClusterFlags() {
	set, from := f.set, &f.config.Cluster
	set.StringVar(&f.config.Snapshot, "snapshot", "", "judge against the cluster policy saved in this `FILE`")
	set.BoolVar(&from.Live, "live", false, "judge files against the current cluster's policy")
	set.BoolVarP(&from.AllNamespaces, "all-namespaces", "A", false, "read every project but the platform's own")
	set.StringVarP(&from.Selector, "selector", "l", "", "read only the workloads that, or whose pods, match this `SELECTOR`")
	set.BoolVar(&from.ServerCheck, "server-check", false, "compare each prediction with a dry-run pod")
	set.StringVar(&f.fromUIDRange, "from-uid-range", "", "the `RANGE` under which the data on claims was written, before a restore")
	f.kube = addKubeFlags(set)
	from.Connect = f.kube.connect
}

// completeTarget adds the cluster's workloads to a command's completions, once
// a KIND/ has been typed that is no directory.
func (f *inputFlags) completeTarget(otherwise cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, arguments []string, typed string) ([]string, cobra.ShellCompDirective) {
		word, _, hasSlash := strings.Cut(typed, "/")
		if _, missing := os.Stat(word); hasSlash && missing != nil && workload.KindOf(word) != "" {
			return f.liveNames(command.Context(), word), cobra.ShellCompDirectiveNoFileComp
		}
		if otherwise != nil {
			return otherwise(command, arguments, typed)
		}
		return nil, cobra.ShellCompDirectiveDefault
	}
}

func (f *inputFlags) liveNames(ctx context.Context, kind string) []string {
	client, err := f.kube.connect(ctx)
	if err != nil {
		return nil
	}
	names, _ := client.Names(ctx, workload.KindOf(kind), cmp.Or(f.config.Files.Namespace, client.Namespace))
	for i, name := range names {
		names[i] = kind + "/" + name
	}
	return names
}
