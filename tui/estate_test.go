package tui

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/result"
)

func TestFilter(t *testing.T) {
	s := driveDemo(t)
	for filter, want := range map[string]string{
		"verdict:ready":             "deploy/api",
		"!verdict:ready kind:dep":   "deploy/cache deploy/payments deploy/web",
		"name:^(web|db)$":           "deploy/web sts/db",
		`^A\S+i$`:                   "deploy/api",
		"redis:7":                   "deploy/cache",
		"source:payments.yaml":      "deploy/payments",
		"gate:blocks":               "deploy/web sts/db",
		"rule:unwritable remedy:im": "deploy/web",
		"project:web":               "",
		"(web":                      "",
		"scc: !":                    "deploy/api deploy/cache deploy/payments deploy/web sts/db",
	} {
		s.setFilter(filter)
		var names []string
		for _, entry := range s.listing.Entries {
			names = append(names, entry.Item.Name)
		}
		if slices.Sort(names); strings.Join(names, " ") != want {
			t.Errorf("%s lists %q, want %q", filter, names, want)
		}
	}
}

func TestTheGateIsShownForAReadyWorkload(t *testing.T) {
	s := driveUnderAnyUID(t, false)
	s.expect("gate failed", "► ! ● ready", "gate privilege root is above nonroot")
	s.play("!")
	s.expect("The gate failed", "max-privilege")
	s.play("esc i j enter / anyuid enter")
	s.expect("rejected", "!► !")
}

func TestWritingThePlansChangesInOrderGivesItsTotals(t *testing.T) {
	config := enterDemo(t)
	writeFleet(t, 15, 3)
	s := drive(t, config, small)
	s.settle()
	s.play("P")
	page, written := s.page().(*planPage), 0
	for {
		next := slices.IndexFunc(page.changes(), func(c result.Change) bool { return c.ID != "" })
		if next < 0 || written > 10 {
			break
		}
		change := page.changes()[next]
		page.move(next)
		s.play("space w w y")
		s.expect("Wrote", "The plan", "!not as promised", "!staged")
		if written++; s.listing.Summary.Tally.Of(result.Ready) != change.Ready {
			t.Fatalf("after %q, %d are ready; the plan promised %d", change.Summary, s.listing.Summary.Tally.Of(result.Ready), change.Ready)
		}
	}
	s.expect("16 of 20 workloads are ready. The plan has 1 change")
}

func TestAChangeIsStagedOnlyWhenItCanBeWritten(t *testing.T) {
	s := driveDemo(t)
	s.play("P G space")
	s.expect("nothing to write", "!staged")
	page := s.page().(*planPage)
	page.cursor = slices.IndexFunc(page.changes(), func(c result.Change) bool { return c.Kind == result.DockerfileChange })
	s.play("j space")
	s.expect("waits for an image", "!staged")
	s.play("k space")
	s.expect("1 staged")
	s.play("space")
	s.expect("!1 staged")
	s.play("esc i enter / anyuid enter enter P")
	s.expect("only under the what-if", "!The plan")
}

func TestAFilesTextIsMasked(t *testing.T) {
	config := enterDemo(t)
	must(t, os.Mkdir("web/conf", 0o777))
	writeFile(t, "web/conf/app.conf", "port = 8080\ndb_password = Tr0ub4dor\n-----BEGIN PRIVATE KEY-----\nfirstline\n-----END PRIVATE KEY-----\n")
	writeFile(t, "web/conf/token", "opensesame\n")
	writeFile(t, "web/Dockerfile", readFile(t, "web/Dockerfile")+"COPY conf /opt/conf\n")
	s := drive(t, config, large)
	s.settle()
	s.play("/ deploy/web enter enter tab tab / app.c* enter enter")
	s.expect("port = 8080", "db_password = ***", "!Tr0ub4dor", "!firstline")
	s.play("esc / /opt/conf/tok enter enter")
	s.expect("is not shown", "!opensesame")
	s.play("/ zebra enter")
	s.expect("No file matches zebra")
}

func TestClicksSelect(t *testing.T) {
	s := driveDemo(t)
	s.click("deploy/web")
	s.expect("► × fails deploy/web")
	s.play("x")
	s.click("markdown")
	s.expect("► markdown")
	s.click("■ rejected") // it is behind the menu
	s.play("esc enter")
	s.expect("Deployment/web")
	s.click("SCCs")
	s.click("nonroot-v2")
	s.expect("► nonroot-v2")
	s.click("Files")
	s.click("nginx/")
	s.expect("nginx ─")
}
