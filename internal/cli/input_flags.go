package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/scc"
)

// inputFlags say what is judged, and against what. Every command that judges takes them.
type inputFlags struct {
	terminal *terminal
	command  *cobra.Command
	set      *pflag.FlagSet

	config                          scan.Config
	release, uidRange               string
	sources, dockerfiles, buildArgs []string
	registry                        registryFlags
	files                           sourceFlags
	kube                            *kubeFlags
	fromUIDRange                    string
}

func addInputFlags(command *cobra.Command, terminal *terminal) *inputFlags {
	f := &inputFlags{terminal: terminal, command: command, set: pflag.NewFlagSet("input", pflag.ContinueOnError)}
	set := f.set
	set.StringVar(&f.release, "openshift", "", "judge against the defaults of this `RELEASE` (default "+scan.DefaultRelease.String()+")")
	set.StringVarP(&f.config.Files.Namespace, "namespace", "n", "", "the `NAME` of the project to read, and of workloads that name none")
	set.StringVar(&f.uidRange, "uid-range", "", "the `RANGE` of projects that have none (default "+scan.DefaultRange.UIDs.String()+")")
	set.StringVar(&f.config.SCC, "scc", "", "what if the SCC of this `NAME` were granted and pinned")

	set.StringVar(&f.config.Owner, "owner", "", "the `NAME` of whoever owns what is scanned, for reports (default from CODEOWNERS)")

	f.addClusterFlags()

	set.BoolVar(&f.config.NoImages, "no-images", false, "judge admission only")
	set.StringArrayVar(&f.sources, "image", nil, "read the image REF, in a manifest or a FROM, from SOURCE (`REF=SOURCE`)")
	set.StringArrayVar(&f.dockerfiles, "dockerfile", nil, "the image REF is built by this Dockerfile (`[REF=]PATH`)")
	set.StringVar(&f.config.Builds.Context, "build-context", "", "the `DIR` that a named Dockerfile copies from (default its own)")
	set.StringVar(&f.config.Builds.Target, "target", "", "the Dockerfile `STAGE` to judge (default the last)")
	set.StringArrayVar(&f.buildArgs, "build-arg", nil, "set a Dockerfile's ARG (`NAME=VALUE`)")
	set.StringArrayVar(&f.config.Profiles, "profiles", nil, "use the profiles of programs in this file or directory (`PATH`)")
	f.registry.add(set)

	set.StringArray("exclude", nil, "leave out the paths that match this `GLOB`, which reads as a line of .gitignore does")
	f.files.add(set, &f.config.Files)

	command.Flags().AddFlagSet(set)
	var releases []string
	for _, release := range scc.Releases() {
		releases = append(releases, release.String())
	}
	complete(command, "openshift", releases)
	complete(command, "load-restrictor", loadRestrictors)
	f.kube.complete(command)
	command.ValidArgsFunction = f.completeTarget(command.ValidArgsFunction)
	return f
}

// complete offers a flag's values to the shell.
func complete(command *cobra.Command, flag string, values []string) {
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// toConfig checks the flags, and returns what they say about these targets.
func (f *inputFlags) toConfig(targets []string) (scan.Config, error) {
	config := f.config
	config.Targets, config.Files.Stdin, config.Reader = targets, f.terminal.in, f.registry.options()
	err := f.files.apply(&config)
	if err != nil {
		return config, err
	}
	if f.release != "" {
		known := scc.Releases()
		config.Version = f.release
		if config.Release, err = scc.ParseRelease(f.release); err != nil || !config.Release.AtLeast(known[0].Major, known[0].Minor) && config.Snapshot == "" && !config.Cluster.Live {
			return config, fmt.Errorf("--openshift %s: the built-in releases are %s to %s, and later ones are taken to be like that; for another, use a --snapshot of the cluster",
				f.release, known[0], known[len(known)-1])
		}
	}
	if f.uidRange != "" {
		if config.UIDRange, err = scc.ParseRange(f.uidRange); err != nil {
			return config, fmt.Errorf("--uid-range: %w", err)
		}
	}
	if f.fromUIDRange != "" {
		if config.FromUIDRange, err = scc.ParseRange(f.fromUIDRange); err != nil {
			return config, fmt.Errorf("--from-uid-range: %w", err)
		}
	}
	for _, text := range f.sources {
		link := parseLink(text)
		if link.Ref == "" || link.To == "" {
			return config, fmt.Errorf("--image %s: give REF=SOURCE, as in --image shop/web:1.4=oci:build/web", text)
		}
		config.Sources = append(config.Sources, link)
	}
	for _, text := range f.dockerfiles {
		link := parseLink(text)
		typed, inFile := configOf(f.command).typed["dockerfile"]
		link.InFile = inFile && !slices.Contains(typed, text)
		config.Builds.Dockerfiles = append(config.Builds.Dockerfiles, link)
	}
	config.Builds.Args = map[string]string{}
	for _, text := range f.buildArgs {
		name, value, hasValue := strings.Cut(text, "=")
		if !hasValue {
			value, hasValue = os.LookupEnv(name) // as docker build does
		}
		if hasValue {
			config.Builds.Args[name] = value
		}
	}
	err = f.addFolders(&config)
	return config, err
}

// addFolders adds what the config files say of single folders.
func (f *inputFlags) addFolders(config *scan.Config) error {
	files := configOf(f.command)
	config.Files.Exclude, config.Notes = files.exclusions, files.notes
	for _, folder := range files.folders {
		own, err := folder.input.toConfig(config.Targets)
		if err == nil {
			err = folder.output.checkTerms()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", folder.file.name, err)
		}
		own.Remedies = config.Remedies
		config.Folders = append(config.Folders, scan.Folder{Dir: filepath.Dir(folder.file.name), Config: own})
	}
	return nil
}

func parseLink(text string) scan.Link {
	if ref, to, ok := strings.Cut(text, "="); ok {
		return scan.Link{Ref: ref, To: to}
	}
	return scan.Link{To: text}
}

// load reads the targets and their images, showing progress on a screen.
func (f *inputFlags) load(ctx context.Context, targets []string) (*scan.Scan, error) {
	config, err := f.toConfig(targets)
	if err != nil {
		return nil, err
	}
	progress := newProgress(f.terminal.err)
	defer progress.clear()
	if config.Reader.Progress = progress.read; progress.screen != nil {
		config.Progress = func(step string, parts int) (partDone, end func()) {
			return showStep(progress.screen, time.Second, step, parts)
		}
	}

	s, err := scan.Load(ctx, config)
	if err != nil {
		return nil, err
	}
	if problems := s.Inventory.Problems; len(s.Subjects) == 0 && len(problems) > 0 {
		lines := []string{"no input could be read"}
		for _, problem := range problems {
			lines = append(lines, "  "+strings.TrimPrefix(fmt.Sprintf("%s: %s", problem.Source, problem.Message), ": "))
		}
		return nil, errors.New(strings.Join(lines, "\n"))
	}
	if s.Images != nil {
		progress.expect(len(s.Refs()))
	}
	return s, s.ReadImages(ctx, progress.finished)
}

// arguments spells the flags that were given, for a command that takes the same input.
func (f *inputFlags) arguments() []string { return configOf(f.command).arguments(f.set) }
