package fix

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/assess/diagnose"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/scan"
)

// Log is a saved log, of one container or of several.
type Log struct {
	Name, Text string
	Container  string // the one that the user says it is of, if any
	// Chosen is true if the user has named the workloads to fix, so that a pod of another name may be one's.
	Chosen bool
}

// Taken is what came of a log.
type Taken struct {
	Notes []string
	// Explained is true if one of its denials is now a fault.
	Explained bool
}

// TakeLog adds a log's denials to the inputs of the subjects that it is of. It fails where it
// cannot tell which those are, since a denial that is blamed on another container opens that one's files.
func TakeLog(s *scan.Scan, log Log) (taken Taken, err error) {
	parts := bySource(diagnose.Lines(log.Text))
	parts = slices.DeleteFunc(parts, func(p part) bool {
		return len(p.denials) == 0 || log.Container != "" && p.container != "" && p.container != log.Container
	})
	if len(parts) == 0 {
		taken.Notes = []string{"it shows no denied file, port or user; for a container that has restarted, save `oc logs --previous`"}
		if slices.ContainsFunc(diagnose.Read(log.Text), func(d diagnose.Diagnosis) bool { return d.Stage != diagnose.StartUp }) {
			taken.Notes = []string{"it shows that the pod never started, which the manifest is enough to explain; leave out --from-log, or pipe it into `explain -`"}
		}
	}
	for _, p := range parts {
		p.container = cmp.Or(p.container, log.Container)
		p.alone = !slices.ContainsFunc(parts, func(other part) bool { return cmp.Or(other.container, log.Container) != p.container })
		subjects, err := subjectsOf(s, log, p.pod)
		if err != nil {
			return taken, err
		}
		if len(subjects) == 0 {
			taken.Notes = append(taken.Notes, "left out: pod "+p.pod+" is of no workload that is being fixed; if it is, name that one with --only")
		}
		for _, subject := range subjects {
			if err := taken.add(subject, p); err != nil {
				return taken, err
			}
		}
	}
	return taken, nil
}

// part is what one container of one pod was denied. Either name may be unknown.
type part struct {
	pod, container string
	denials        []diagnose.Denial
	alone          bool // no other container in the log was denied anything
}

func bySource(lines []diagnose.Line) (parts []part) {
	type source struct{ pod, container string }
	of := map[source][]diagnose.Line{}
	for _, line := range lines {
		from := source{line.Pod, line.Container}
		if of[from] == nil {
			parts = append(parts, part{pod: line.Pod, container: line.Container})
		}
		of[from] = append(of[from], line)
	}
	for i, p := range parts {
		parts[i].denials = diagnose.DenialsIn(of[source{p.pod, p.container}])
	}
	return parts
}

// subjectsOf goes by the pod's name, or else by the file's. A workload that is rendered for several environments is several subjects.
func subjectsOf(s *scan.Scan, log Log, pod string) (subjects []*scan.Subject, err error) {
	name, owner := cmp.Or(pod, strings.TrimSuffix(filepath.Base(log.Name), filepath.Ext(log.Name))), ""
	for _, w := range s.Inventory.Workloads {
		if (name == w.Name || strings.HasPrefix(name, w.Name+"-")) && len(w.Name) > len(owner) {
			owner = w.Name
		}
	}
	var all []*scan.Subject
	var names []string
	for i := range s.Subjects {
		subject := &s.Subjects[i]
		if all, names = append(all, subject), append(names, subject.Workload.String()); subject.Workload.Name == owner {
			subjects = append(subjects, subject)
		}
	}
	slices.Sort(names)
	switch names = slices.Compact(names); {
	case len(subjects) > 0:
		return subjects, nil
	case len(names) == 1 && (pod == "" || owner == "" && (log.Chosen || all[0].Facts().Bare())):
		return all, nil
	case pod == "" && len(names) > 1:
		return nil, fmt.Errorf("it does not say which workload it is of; add --only, as in --only %s, or save it with `oc logs --prefix`", names[0])
	}
	return nil, nil
}

func (t *Taken) add(subject *scan.Subject, p part) error {
	pod := subject.Facts()
	c, err := containerOf(pod, p)
	if err != nil {
		return err
	}
	note := func(format string, arguments ...any) {
		if text := subject.MaskIn(pod)(fmt.Sprintf(format, arguments...)); !slices.Contains(t.Notes, text) {
			t.Notes = append(t.Notes, text)
		}
	}
	if c == nil {
		note("left out: %s has no container %s", subject.Workload, p.container)
		return nil
	}
	inputs, unexplained := pod.WithDenials(c, p.denials)
	subject.Inputs, t.Explained = inputs, t.Explained || len(unexplained) < len(p.denials)
	note("taken as the log of %s, container %s", subject.Workload, c.Name)
	for _, denial := range unexplained {
		note("not used, because %s: %s", denial.Why, denial.Log)
	}
	return nil
}

// containerOf returns nil for a container that the pod does not have, such as an injected one.
func containerOf(pod *facts.Pod, p part) (*facts.Container, error) {
	switch {
	case pod.Bare() && p.alone:
		return pod.Containers[0], nil
	case pod.Bare():
		return nil, fmt.Errorf("it holds the denials of several containers; say which one is of %s, with --container", pod.Workload)
	case p.container != "":
		return pod.Container(p.container), nil
	}
	var predicted, lasting []*facts.Container
	var names []string
	for _, c := range pod.Containers {
		if _, found := c.Predicts(p.denials[len(p.denials)-1]); found {
			predicted = append(predicted, c)
		}
		if names = append(names, c.Name); !c.Init {
			lasting = append(lasting, c)
		}
	}
	switch {
	case len(predicted) == 1:
		return predicted[0], nil
	case len(lasting) == 1: // which is the one that `oc logs` shows
		return lasting[0], nil
	}
	return nil, fmt.Errorf("it does not say which container of %s it is of; add --container, with one of %s", pod.Workload, strings.Join(names, ", "))
}
