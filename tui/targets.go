package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

// load scans a configuration, and then shows the notice.
func (a *app) load(config scan.Config, notice paint.Line) tea.Cmd {
	return a.session.Load(config, func(err error) {
		a.failure = nil
		switch {
		case err == nil:
			if a.notice = notice; len(a.session.Scan().LiveNamespaces()) > 0 {
				a.live = a.session.Scan()
			}
		case a.session.Scan() == nil:
			a.failure = err
		default:
			a.warn("%v", err)
		}
	})
}

func (a *app) rescan() tea.Cmd { return a.load(a.session.Config(), paint.Good.Text("Scanned again.")) }

func (a *app) askTarget() {
	guidance := "A file or a directory, or an image such as quay.io/shop/web:1.4 or oci:DIR."
	if a.live != nil && a.session.Config().ReadsProject() {
		guidance += " It takes the place of the cluster's workloads; p brings them back."
	}
	a.ask("Add to the scan", guidance, "", func(target string) (tea.Cmd, error) {
		config, target := a.session.Config(), expandHome(target)
		switch {
		case target == source.Stdin:
			return nil, errors.New("standard input is the keyboard here; name a file instead")
		case a.session.Scan() == nil:
			config.Targets = nil // those are the ones that failed
		case slices.Contains(config.Targets, target):
			return nil, fmt.Errorf("%s is in the scan already", target)
		}
		config.Targets = append(slices.Clip(config.Targets), target)
		config.Cluster.AllNamespaces, config.Cluster.Selector = false, "" // they take no target
		return a.load(config, paint.Good.Textf("Added %s.", target)), nil
	})
}

// expandHome does for a typed path what the shell would have done.
func expandHome(path string) string {
	home, err := os.UserHomeDir()
	if rest, ok := strings.CutPrefix(path, "~/"); ok && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}

// askProject lists the cluster's projects. Without a cluster, or the right to list them, it asks for a name.
func (a *app) askProject() tea.Cmd {
	s := cmp.Or(a.live, a.session.Scan())
	if s == nil {
		a.askProjectName()
		return nil
	}
	return runInForeground(a, "Listing the projects", func(ctx context.Context) ([]string, error) {
		names, _ := s.Projects(ctx) // a name can still be typed
		return names, nil
	}, func(names []string) tea.Cmd {
		choices := make([]choice, len(names))
		for i, name := range names {
			choices[i] = choice{name: name, pick: func() tea.Cmd { return a.switchProject(name) }}
		}
		if len(choices) == 0 {
			a.askProjectName()
		} else {
			a.offer("Switch project", choices, s.Config.Files.Namespace)
		}
		return nil
	})
}

func (a *app) askProjectName() {
	guidance := either(a.live != nil || a.session.Config().ReadsProject(),
		"The name of a project in the cluster.", "Workloads that name no project are judged as being in this one.")
	a.ask("Switch project", guidance, "", func(name string) (tea.Cmd, error) {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return nil, errors.New("a project's name has up to 63 small letters, digits and inner hyphens")
		}
		return a.switchProject(name), nil
	})
}

func (a *app) switchProject(name string) tea.Cmd {
	config := a.session.Config()
	if config.Files.Namespace = name; a.live != nil {
		config = config.InProject(name)
	}
	return a.load(config, paint.Good.Textf("Switched to project %s.", name))
}
