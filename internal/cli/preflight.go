package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/preflight"
)

// notForImages are the input flags that concern only manifests, Dockerfiles and live workloads.
var notForImages = strings.Fields(`no-images image dockerfile build-context target build-arg values set param release-name remote-bases
	remote-charts source api-versions helm-version load-restrictor
	all-namespaces selector server-check from-uid-range`)

type preflightCommand struct {
	input   *inputFlags
	output  *outputFlags
	options preflight.Options
	shard   string
	sysctls []string
	pod     string
}

func newPreflightCommand(terminal *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "preflight REF...",
		Short: "Judge an image, a repository's tags or a whole registry",
		Long: `Judge images before they are promoted, each as a one-container pod with no
security context, and report them by digest.

A REF is one of:
  HOST/REPOSITORY:TAG, or @DIGEST   one image; also oci:DIR and the archives
  HOST/REPOSITORY[:PATTERN]         the repository's tags
  HOST, or HOST/NAMESPACE/          every repository in the catalogue there
  -                                 a list of those on standard input

The exit status is that of scan.`,
		Example: terminal.examples(`
  # The three highest versions, on every platform
  SCCFIT preflight quay.io/shop/web --highest 3

  # What got worse since the last release
  SCCFIT preflight quay.io/shop/web:1.5 --baseline web-1.4.json

  # A third of a registry
  SCCFIT preflight registry.example --shard 0/3 -o json=shard-0.json`),
		Args: cobra.MinimumNArgs(1),
	}
	p := &preflightCommand{input: addInputFlags(command, terminal), output: addOutputFlags(command, terminal)}
	flags := command.Flags()
	flags.StringVar(&p.options.Tags, "tags", "", "judge only the tags that match this `PATTERN`, such as 'v1.*'")
	flags.IntVar(&p.options.Highest, "highest", 0, "judge only the `N` highest versions in each repository")
	flags.StringVar(&p.shard, "shard", "", "judge part I of N of the repositories, counted from 0 or from 1 (`I/N`)")
	flags.StringArrayVar(&p.sysctls, "sysctl", nil, "judge each image in a pod that sets this sysctl (`NAME=VALUE`)")
	flags.StringVar(&p.pod, "pod", "", "judge each image with the volumes, variables and security context of the workload in this `FILE`")
	flags.IntVar(&p.options.Jobs, "jobs", 8, "read `N` images at once")
	flags.Lookup("platform").Usage = "judge only this `OS/ARCH` of a multi-platform image (default all that are Linux)"
	for _, name := range notForImages {
		_ = flags.MarkHidden(name) // hiding is only a courtesy
	}
	command.RunE = func(command *cobra.Command, refs []string) error {
		for _, name := range notForImages {
			// A config file serves every command, so its flags are passed over.
			if typed, fromFile := configOf(command).typed[name]; flags.Changed(name) && (!fromFile || len(typed) > 0) {
				return fmt.Errorf("--%s does not go with preflight, which judges each image alone, as it is in its registry", name)
			}
		}
		return p.run(command.Context(), refs)
	}
	return command
}

func (p *preflightCommand) run(ctx context.Context, refs []string) error {
	if err := cmp.Or(p.output.check(), p.check(refs)); err != nil {
		return err
	}
	config, err := p.input.toConfig(nil)
	if err != nil {
		return err
	}
	if p.pod != "" {
		if p.options.Pod, err = preflight.ReadPod(ctx, p.pod); err != nil {
			return fmt.Errorf("--pod %s: %w", p.pod, err)
		}
	}
	progress := newProgress(p.input.terminal.err)
	config.Reader.Progress, p.options.Listed, p.options.Judged = progress.read, progress.expect, progress.finished
	p.options.Platform = config.Reader.Platform
	judged, err := preflight.Run(ctx, config, p.options)
	if progress.clear(); err != nil {
		return err
	}
	return p.output.finish(judged, "")
}

func (p *preflightCommand) check(refs []string) (err error) {
	if p.options.Highest < 0 || p.options.Jobs < 1 {
		return errors.New("--highest and --jobs take a number above 0")
	}
	if p.shard != "" {
		if p.options.Shard, err = preflight.ParseShard(p.shard); err != nil {
			return fmt.Errorf("--shard: %w", err)
		}
	}
	for _, sysctl := range p.sysctls {
		name, value, _ := strings.Cut(sysctl, "=")
		if name == "" || value == "" {
			return fmt.Errorf("--sysctl %s: give NAME=VALUE, as in net.ipv4.ip_unprivileged_port_start=0", sysctl)
		}
		p.options.Sysctls = append(p.options.Sysctls, corev1.Sysctl{Name: name, Value: value})
	}
	for _, ref := range refs {
		if ref != "-" {
			p.options.Targets = append(p.options.Targets, ref)
			continue
		}
		list, err := input.ReadAll(p.input.terminal.in)
		if err != nil {
			return fmt.Errorf("standard input: %w", err)
		}
		for line := range input.Lines(input.Text(list)) {
			line, _, _ = strings.Cut(line, "#")
			p.options.Targets = append(p.options.Targets, strings.Fields(line)...)
		}
	}
	return nil
}
