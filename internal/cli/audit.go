package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sccfit/sccfit/internal/audit"
	"github.com/sccfit/sccfit/internal/redact"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
)

// notForAudit are the input flags that would hide some of a grant's users, or judge a cluster that does not exist.
var notForAudit = []string{"selector", "scc", "server-check"}

func newAuditCommand(terminal *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "audit [PATH...]",
		Short: "Show who may use which SCC, and which grants can go",
		Long: `Show who may use which SCC and through which binding, and review those grants
against the workloads of the current project, of every project, or of files.

A grant is called unneeded only if every workload that it reaches has been judged
again without it. The commands are for review: nothing is changed.

Exit status: 0 no warning; 1 a warning; 2 could not run; 3 no warning, but
something was not read or not judged.`,
		Example: terminal.examples(`
  # The whole cluster
  SCCFIT audit -A

  # Without reading images, which finds less
  SCCFIT audit -n shop --no-images

  # A page for the security reviewer to print
  SCCFIT audit -A -o html=review.html

  # A snapshot's policy alone, with no cluster
  SCCFIT audit --snapshot prod.yaml`),
	}
	input := addInputFlags(command, terminal)
	for _, name := range notForAudit {
		command.Flags().Lookup(name).Hidden = true
	}
	output := addFormatFlags(command, terminal, report.AuditFormats)
	command.Flags().Lookup("output").Annotations = map[string][]string{notFromFile: {}}
	command.Flags().Lookup("verbose").Usage = "list the grants that OpenShift ships one by one, and all evidence"
	for _, name := range []string{"fail-on", "max-privilege", "baseline"} { // an audit has no gate
		flag := command.Flags().Lookup(name)
		flag.Hidden, flag.Annotations = true, map[string][]string{notFromFile: {}}
	}
	input.config.Remedies.GateObjects = func(judged result.Result) bool { return judged.Privilege != result.Restricted }
	command.RunE = func(command *cobra.Command, targets []string) error {
		if err := output.check(); err != nil {
			return err
		}
		s, reviewed, err := runAudit(command, input, targets)
		if err != nil {
			return err
		}
		var results []result.Result
		if slices.ContainsFunc(output.outputs, showsPacket) {
			if results, err = s.Judge(command.Context()); err != nil {
				return err
			}
		}
		judged := output.publish(s.Report(results))
		judged.Audit = redact.All(reviewed)
		switch err := output.write(judged, output.style("")); {
		case err != nil:
			return err
		case slices.ContainsFunc(reviewed.Findings, func(f result.AuditFinding) bool { return f.Severity == result.Warning }):
			return statusFailed
		case len(reviewed.Problems) > 0, slices.ContainsFunc(reviewed.NotJudged, unwaivedIn(judged.Gate)):
			return statusIncomplete
		}
		return nil
	}
	return command
}

func unwaivedIn(gate *result.Gate) func(result.NotJudged) bool {
	return func(n result.NotJudged) bool {
		return slices.ContainsFunc(gate.Objections, func(o result.Objection) bool { return o.Stands() && o.Check == n.Check && o.Source == n.Source })
	}
}

func showsPacket(o output) bool { return o.format.Name == "html" || o.format.Name == "markdown" }

func runAudit(command *cobra.Command, input *inputFlags, targets []string) (*scan.Scan, *result.Audit, error) {
	if i := slices.IndexFunc(notForAudit, command.Flags().Changed); i >= 0 {
		return nil, nil, fmt.Errorf("--%s does not go with audit, which weighs each real grant against all of its workloads", notForAudit[i])
	}
	from := &input.config.Cluster
	from.PolicyOnly = input.config.Snapshot != "" && len(targets) == 0 && !from.AllNamespaces
	s, err := input.load(command.Context(), targets)
	switch {
	case err != nil:
		return nil, nil, err
	case len(s.LiveNamespaces()) > 0 && len(targets) > 0:
		return nil, nil, errors.New("audit takes a whole project, since a grant may serve any of its workloads: leave out the KIND/NAME")
	case len(s.LiveNamespaces()) > 0 && s.Platform.Source == result.DefaultPolicy:
		return nil, nil, errors.New("audit reviews a cluster's own grants, so it needs an OpenShift cluster without --openshift, a --snapshot, or files")
	}
	known, complete, err := s.Namespaces(command.Context())
	if err != nil {
		return nil, nil, err
	}
	reviewed, err := during(command.Context(), s, "reviewing the grants", func() *result.Audit { return audit.Review(s, audit.Namespaces{Known: known, Complete: complete}) })
	return s, reviewed, err
}
