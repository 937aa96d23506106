package source

import (
	"fmt"
	"testing"

	"github.com/sccfit/sccfit/internal/source/repository"
)

func TestWhichRepositoryTheTreeIs(t *testing.T) {
	const own, other = "https://git.invalid/team/deploy.git", "https://git.invalid/vendor/agent.git"
	deploys := func(name, url, dir string) string {
		return fmt.Sprintf("-- apps/%s.yaml --\n", name) + application(name, fmt.Sprintf("source: {repoURL: '%s', path: %s}", url, dir))
	}
	tree := "-- web/pod.yaml --\n" + pod("web") + deploys("a", own, "web")
	origin := func(url string) string { return "[remote \"origin\"]\n\turl = " + url + "\n" }
	here := []repository.StandIn{{URL: "git@git.invalid:team/deploy", Dir: "."}}
	for name, test := range map[string]struct {
		files    string
		standIns []repository.StandIn
		want     []string
	}{
		"a linked worktree":           {tree + "-- .git --\ngitdir: main/trees/x\n-- main/trees/x/commondir --\n../..\n-- main/config --\n" + origin(other), nil, []string{"is not a remote", "!Pod/web a"}},
		"a mirror of another name":    {tree + "-- .git/config --\n" + origin(other), nil, []string{"web is here, but " + own + " is not a remote", "--source " + own + "=."}},
		"a mirror that is declared":   {tree + "-- .git/config --\n" + origin(other), here, []string{"Pod/web a", "!stop"}},
		"no git, and one repository":  {tree, nil, []string{"Pod/web a", "!stop"}},
		"no git, and another's root":  {tree + deploys("b", other, "."), nil, []string{"the repository " + other + " was not fetched", "!Pod/web b"}},
		"no git, and two that fit":    {tree + deploys("b", other, "web"), nil, []string{"stop: no git remote says whether this tree is"}},
		"no git, and one is declared": {tree + deploys("b", other, "web"), here, []string{"Pod/web a", "!Pod/web b", other + " is not a remote"}},
	} {
		t.Run(name, func(t *testing.T) {
			inTree(t, test.files)
			expectAccount(t, loadAll(Options{Repositories: repository.Options{StandIns: test.standIns}}), test.want...)
		})
	}
}
