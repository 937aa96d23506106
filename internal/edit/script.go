package edit

import (
	"fmt"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"

	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// script is the commands that change a cluster. It has a part for an administrator, and then one for this user.
type script struct {
	cluster *workload.Cluster
	changes []change
	checks  []check // what must hold before any workload is patched
	grants  []check // that an administrator's part is done
}

// change is a command that takes --dry-run.
type change struct {
	command, input string
	patched        string // the object, if it is a patch
	permitted      bool   // to this user
}

// check is a command for oc that must succeed.
type check struct {
	command   string
	last      string // flags that must follow the cluster's
	otherwise string // what to say if it fails
	unless    string // a variable with which the user vouches for it
}

func (s *script) apply(namespace, objects string, permitted bool) {
	s.changes = distinct.Append(s.changes, change{command: applyWords(namespace), input: objects, permitted: permitted})
}

func (s *script) patch(namespace, group, kind, name string, patch *document.Node) {
	command := quote.Command("oc", "patch", kind+"/"+name, "-n", namespace, "--type=json", "-p", string(patch.JSON()))
	s.changes = distinct.Append(s.changes, change{command: command, patched: kind + "/" + name, permitted: s.cluster.May("patch", group, kind+"s", namespace)})
}

// requireGrant asks as the account, which a project's editor may do. The last --as is the one that counts.
func (s *script) requireGrant(namespace, account, name string) {
	if s.cluster.May("impersonate", "", "serviceaccounts", namespace) {
		s.grants = distinct.Append(s.grants, check{
			command: quote.Command("oc", "auth", "can-i", "--quiet", "use", "securitycontextconstraints."+securityv1.GroupName+"/"+name, "-n", namespace),
			last:    " " + quote.Word("--as="+scc.Account(namespace, account).Name), otherwise: "part 1 is not done: service account " + account + " may not use " + name,
		})
	}
}

// parts returns a shell command for each person who has something to do.
func (s *script) parts() []string {
	own, others := divide(s.changes, func(c change) bool { return c.permitted })
	switch {
	case len(s.changes) == 0:
		return nil
	case len(others) == 0:
		return []string{part("You may make all of these changes to "+s.cluster.Server+".", "", s.cluster.Flags, s.checks, own)}
	case len(own) == 0, slices.ContainsFunc(others, func(c change) bool { return c.patched != "" }): // a patch comes last
		return []string{s.administratorsPart("You may not make these changes. They are for an administrator of ", s.checks, s.changes)}
	}
	// Part 1 is made whole or not at all, so a grant that it makes stands for the rest of it.
	guard := ""
	if len(s.grants) == 0 {
		guard = testVariable("PART_1_DONE") + orStop("set PART_1_DONE=yes once an administrator has run part 1")
	}
	return []string{
		s.administratorsPart("Part 1 of 2, for a cluster administrator of ", nil, others),
		part("Part 2 of 2, for you, once part 1 is done.", guard, s.cluster.Flags, slices.Concat(s.grants, s.checks), own),
	}
}

// administratorsPart runs in the administrator's own context, once it is seen to lead to the same server.
func (s *script) administratorsPart(heading string, checks []check, changes []change) string {
	server := s.cluster.Server
	guard := fmt.Sprintf(`%s && test "$(oc config view --minify %s -o 'jsonpath={..server}')" = %s`, testVariable(workload.AdminContext), workload.AdminFlags, quote.Word(server)) +
		orStop("set "+workload.AdminContext+" to the context of an administrator of "+server)
	return part(heading+server+".", guard, workload.AdminFlags, checks, changes)
}

func testVariable(variable string) string { return `test -n "${` + variable + `-}"` }

func orStop(why string) string { return " ||\n  stop " + quote.Word(why) + "\n" }

// part has the server try every change before it makes the first, and stops at a refusal. It is a subshell, so that
// it cannot end the shell that it is pasted into, and it has no comments, which an interactive zsh would run.
func part(heading, guard, flags string, checks []check, changes []change) string {
	aim := func(command string) string { return strings.TrimSpace(command + " " + flags) }
	var text strings.Builder
	fmt.Fprintf(&text, "(\necho %s >&2\nstop() { echo \"Stopped: $1\" >&2; exit 1; }\n%s", quote.Word(heading), guard)
	for _, c := range checks {
		if c.unless != "" {
			text.WriteString(testVariable(c.unless) + " || ")
		}
		text.WriteString(aim(c.command) + c.last + orStop(c.otherwise))
	}
	text.WriteString("for dry_run in server none; do\necho \"With --dry-run=$dry_run:\" >&2\n") // oc patch does not say which it was
	for _, c := range changes {
		if command := aim(c.command) + " --dry-run=$dry_run"; c.patched != "" {
			text.WriteString(command + orStop(c.patched+" was not patched; if it has changed since these commands were printed, run fix again"))
		} else {
			text.WriteString(withInput(command, " || exit", c.input) + "\n")
		}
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
