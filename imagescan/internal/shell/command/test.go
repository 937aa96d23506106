package command

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func test(p *proc.Process) {
	args := p.Args[1:]
	if p.Args[0] == "[" && len(args) > 0 {
		args = args[:len(args)-1]
	}
	t := tester{p: p, args: args}
	switch result := len(args) > 0 && t.or(); {
	case len(t.args) > 0 || t.broken:
		p.Exit(2)
	case !result:
		p.Exit(1)
	}
}

// tester evaluates the arguments of test from left to right.
type tester struct {
	p      *proc.Process
	args   []string
	broken bool
}

var binaryTests = []string{"=", "==", "!=", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"}

func (t *tester) accept(word string) bool {
	ok := len(t.args) > 0 && t.args[0] == word
	if ok {
		t.args = t.args[1:]
	}
	return ok
}

func (t *tester) or() bool {
	result := t.and()
	for t.accept("-o") {
		result = t.and() || result
	}
	return result
}

func (t *tester) and() bool {
	result := t.term()
	for t.accept("-a") {
		result = t.term() && result
	}
	return result
}

func (t *tester) term() bool {
	args := t.args
	switch {
	case len(args) == 0:
		t.broken = true
		return false
	case len(args) >= 3 && slices.Contains(binaryTests, args[1]):
		t.args = args[3:]
		return t.binary(args[0], args[1], args[2])
	case len(args) > 1 && t.accept("!"):
		return !t.term()
	case len(args) > 2 && t.accept("("):
		result := t.or()
		t.broken = !t.accept(")") || t.broken
		return result
	case len(args) > 1 && len(args[0]) == 2 && args[0][0] == '-':
		t.args = args[2:]
		return t.unary(args[0][1], args[1])
	}
	t.args = args[1:]
	return t.unary('n', args[0])
}

// guess answers one term, and tells it apart from the others of this command.
func (t *tester) guess(likely bool) bool {
	return t.p.At(model.Step{Line: len(t.args)}).Either("", likely)
}

func (t *tester) binary(a, op, b string) bool {
	switch op {
	case "=", "==", "!=":
		equal := proc.CouldEqual(a, b) && (proc.Known(a+b) || t.guess(false))
		return equal != (op == "!=")
	case "-ef":
		one, errA := t.p.Stat(a)
		other, errB := t.p.Stat(b)
		return errA == nil && errB == nil && one.Path == other.Path
	case "-nt", "-ot":
		if !t.p.Exists(a) || !t.p.Exists(b) {
			return t.p.Exists(a) && op == "-nt" || t.p.Exists(b) && op == "-ot"
		}
		return t.guess(false)
	}
	if !proc.Known(a + b) {
		return t.guess(op == "-ne" || op == "-gt" || op == "-ge")
	}
	order := strings.Compare(a, b)
	if op[0] == '-' {
		x, errA := strconv.ParseInt(strings.TrimSpace(a), 10, 64)
		y, errB := strconv.ParseInt(strings.TrimSpace(b), 10, 64)
		order, t.broken = cmp.Compare(x, y), t.broken || errA != nil || errB != nil
	}
	holds := [3][]string{{"<", "-lt", "-le", "-ne"}, {"-eq", "-le", "-ge"}, {">", "-gt", "-ge", "-ne"}}
	return slices.Contains(holds[order+1], op)
}

func (t *tester) unary(op byte, operand string) bool {
	switch op {
	case 'n', 'z':
		filled := operand != "" && (strings.Trim(operand, proc.Maybe) != "" || t.guess(true))
		return filled == (op == 'n')
	case 't':
		return false
	case 'r', 'w', 'x':
		return t.access(op, operand)
	}
	find := t.p.Stat
	if op == 'L' || op == 'h' {
		find = t.p.Lstat
	}
	entry, err := find(operand)
	if errors.Is(err, proc.ErrUnknown) {
		return t.exists(entry, op) && (strings.IndexByte("efdsa", op) >= 0 || t.guess(false))
	}
	if t.p.Consider(err); err != nil {
		if op == 'e' || op == 'f' || op == 'd' {
			t.p.Miss(operand)
		}
		return false
	}
	return t.kind(op, entry)
}

// exists guesses whether there is a file where the tree does not know.
func (t *tester) exists(entry proc.Entry, op byte) bool {
	likely := op == 'd' || op == 'x' || t.p.Building()
	if entry.Path == "" || !proc.Known(entry.Path) {
		return t.guess(likely)
	}
	return t.p.Either("exists "+entry.Path, likely)
}

func (t *tester) access(op byte, name string) bool {
	entry, err := t.p.Stat(name)
	if errors.Is(err, proc.ErrUnknown) {
		return (op != 'w' || !t.p.MountedReadOnly(name)) && t.exists(entry, op)
	}
	err = t.p.Access(name, model.Read>>strings.IndexByte("rwx", op))
	// A file that nobody may run is not refused to this user in particular.
	if op != 'x' || entry.Node == nil || entry.Mode&0o111 != 0 {
		t.p.Consider(err)
	}
	return err == nil
}

func (t *tester) kind(op byte, entry proc.Entry) bool {
	switch op {
	case 'f':
		return entry.Type == model.Regular
	case 'd':
		return entry.IsDir()
	case 'L', 'h':
		return entry.Type == model.Symlink
	case 'S', 'p', 'c', 'b':
		return entry.Type == model.Special && strings.HasPrefix(entry.Path, "/dev/") == (op == 'c')
	case 's':
		if text, ok := entry.Content.(tree.Text); ok && string(text) == proc.Maybe {
			return t.guess(true)
		}
		return entry.Size > 0 || entry.IsDir() || entry.Unsettled
	case 'u':
		return entry.Mode&model.Setuid != 0
	case 'g':
		return entry.Mode&model.Setgid != 0
	case 'k':
		return entry.Mode&model.Sticky != 0
	case 'O':
		t.p.DependsOnUser()
		return entry.UID == t.p.UID()
	case 'G':
		t.p.DependsOnUser()
		return entry.GID == t.p.GID()
	}
	return true
}
