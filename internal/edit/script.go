package edit

import (
	"fmt"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"

	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// script is the commands that change a cluster. It has a part for an administrator, and then one for this user.
type script struct {
	cluster *workload.Cluster
	changes []change
	checks  []string // what must hold before any workload is patched
	grants  []string // the checks that an administrator's part is done
	unseen  bool     // an administrator creates something that this user cannot check for
}

// change is a command that takes --dry-run.
type change struct {
	command, input string
	permitted      bool // to this user
}

const sccResource = "securitycontextconstraints"

func (s *script) isAdministrator() bool {
	return s.cluster.May("create", securityv1.GroupName, sccResource, "")
}

func (s *script) add(c change) {
	if c.command = s.cluster.Aim(c.command); !slices.Contains(s.changes, c) {
		s.changes = append(s.changes, c)
	}
}

func (s *script) apply(namespace, objects string, permitted bool) {
	s.add(change{applyWords(namespace), objects, permitted})
}

func (s *script) patch(namespace, group, kind, name string, patch *document.Node) {
	command := quote.Command("oc", "patch", kind+"/"+name, "-n", namespace, "--type=json", "-p", string(patch.JSON()))
	s.add(change{command: command, permitted: s.cluster.May("patch", group, kind+"s", namespace)})
}

func (s *script) require(check string) {
	if check = s.cluster.Aim(check); !slices.Contains(s.checks, check) {
		s.checks = append(s.checks, check)
	}
}

// requireGrant asks as the account, which a project's editor may do. The last --as is the one that counts.
func (s *script) requireGrant(namespace, account, name string) {
	command := s.cluster.Aim(quote.Command("oc", "auth", "can-i", "use", sccResource+"."+securityv1.GroupName+"/"+name, "-n", namespace))
	s.grants = append(s.grants, command+" "+quote.Word("--as="+account))
}

// parts returns a shell command for each person who has something to do.
func (s *script) parts() (parts []string) {
	own, others := divide(s.changes, func(c change) bool { return c.permitted })
	name := s.cluster.Name
	switch {
	case len(others) > 0 && len(own) == 0, slices.ContainsFunc(others, func(c change) bool { return c.input == "" }): // a patch comes last
		return []string{part("For an administrator of "+name+", in their own context: you may not make these changes.", s.checks, s.changes)}
	case len(others) > 0:
		heading := "Part 2 of 2, for you, once part 1 is done."
		if s.unseen {
			// Nothing shows this user whether part 1 is done, so a paste of both must not go on.
			s.checks = append(s.checks, `test -n "${PART_1_DONE:?set this once an administrator has run part 1}"`)
		}
		return []string{part("Part 1 of 2, for a cluster administrator of "+name+", in their own context.", nil, others), part(heading, slices.Concat(s.grants, s.checks), own)}
	case len(own) > 0:
		return []string{part("You may make all of these changes to "+name+".", s.checks, own)}
	}
	return nil
}

// part has the server try every change before it makes the first, and stops at a refusal. It is a subshell, so that
// it cannot end the shell that it is pasted into, and it has no comments, which an interactive zsh would run.
func part(heading string, checks []string, changes []change) string {
	var text strings.Builder
	fmt.Fprintf(&text, "(\necho %s >&2\n", quote.Word(heading))
	for _, check := range checks {
		text.WriteString(check + " || exit\n")
	}
	text.WriteString("for dry_run in server none; do\n")
	for _, c := range changes {
		text.WriteString(withInput(c.command+" --dry-run=$dry_run", " || exit", c.input) + "\n")
	}
	return text.String() + "done\n)"
}

func applyWords(namespace string) string {
	if namespace == "" {
		return "oc apply -f -"
	}
	return quote.Command("oc", "apply", "-n", namespace, "-f", "-")
}

func applyCommand(namespace, objects string) string {
	return withInput(applyWords(namespace), "", objects)
}

// withInput gives a command its standard input, under an end mark that is no line of it.
func withInput(command, then, input string) string {
	if input == "" {
		return command + then
	}
	mark := "EOF"
	for slices.Contains(strings.Split(input, "\n"), mark) {
		mark += "_"
	}
	return fmt.Sprintf("%s <<'%s'%s\n%s\n%[2]s", command, mark, then, strings.TrimRight(input, "\n"))
}
