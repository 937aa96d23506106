//go:build e2e

// Package html_test uses the HTML report in Chromium, as its readers would.
package html_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/sccfit/sccfit/e2e/rig"
)

var screenshots = flag.String("screenshots", "", "keep a picture of each test's last view in this `directory`")

// A workload whose every text is markup.
const markup = `apiVersion: v1
kind: Pod
metadata:
  name: '</summary><script>document.title="ran"</script>'
  namespace: 'x" onclick="document.title=1'
spec:
  hostPID: true
  containers: [{name: '<b id=bold>', image: '<img src=missing.png onerror=document.title=2>'}]
`

func TestReport(t *testing.T) {
	rig.Need(t, "chromium")
	browser, demo := launch(t), scan(t, "", "fixtures/demo")

	t.Run("overview", func(t *testing.T) {
		r := open(t, browser, demo)
		r.expect("h1", "5 workloads bound for OpenShift")
		r.expect("#gate h2", "The gate failed")
		if background := r.page.MustEval(`() => getComputedStyle(document.body).backgroundColor`).Str(); background == "rgba(0, 0, 0, 0)" {
			t.Error("the style sheet was not applied")
		}
	})

	t.Run("totals", func(t *testing.T) {
		r := open(t, browser, demo)
		for _, group := range []string{".legend", "#efforts", "#causes", "#images"} {
			links := r.page.MustElements(group + " a[data-filter]")
			if len(links) < 2 {
				t.Fatalf("%s has %d links", group, len(links))
			}
			for _, link := range links {
				total := link.MustEval(`() => (this.closest("tr")?.querySelector(".number") ?? this.querySelector("b")).textContent`).Str()
				if link.MustClick(); fmt.Sprint(len(r.shown())) != total {
					t.Errorf("%q counts %s, and shows %v", link.MustText(), total, r.shown())
				}
			}
		}
	})

	t.Run("filters", func(t *testing.T) {
		r := open(t, browser, demo)
		r.page.MustElement(`[name=text]`).MustInput("NGINX web.yaml")
		r.expectShown("Deployment/web")
		r.expect("#shown", "1 of 5 shown")
		r.page.MustElement(`[name=verdict]`).MustSelect("rejected")
		r.expectShown()
		r.expect("#none", "No workload fits")
		r.page.MustElement(`[type=reset]`).MustClick()
		if shown := r.shown(); len(shown) != 5 {
			t.Errorf("after Clear it shows %v", shown)
		}
	})

	t.Run("workload", func(t *testing.T) {
		r := open(t, browser, demo)
		r.page.MustElementR(".workload summary", "Deployment/web").MustClick()
		r.expect(".workload[open] .finding", "/var/cache/nginx")
		r.expect(".workload[open] .remedy", "Fix:")
		r.page.MustElementR(".workload summary", "StatefulSet/db").MustClick()
		r.expect(".workload[open] .remedy", "claim data-db-0")
	})

	t.Run("phone", func(t *testing.T) {
		r := open(t, browser, demo)
		r.page.MustSetViewport(380, 800, 1, false)
		r.check(proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}.Call(r.page))
		r.page.MustElement(".workload summary").MustClick()
		if width := r.page.MustEval(`() => document.documentElement.scrollWidth`).Int(); width > 380 {
			t.Errorf("the page is %d pixels wide", width)
		}
	})

	t.Run("without-scripts", func(t *testing.T) {
		r := open(t, browser, demo)
		r.check(proto.EmulationSetScriptExecutionDisabled{Value: true}.Call(r.page))
		r.load(demo)
		if shown := r.shown(); len(shown) != 5 || r.page.MustElement("#filters").MustVisible() {
			t.Errorf("it shows %v, or filters that cannot work", shown)
		}
	})

	t.Run("markup", func(t *testing.T) {
		r := open(t, browser, scan(t, markup, "-", "--no-images"))
		r.page.MustElement(".workload summary").MustClick()
		r.expectShown(`Pod/</summary><script>document.title="ran"</script>`)
		r.expect(".containers", "<b id=bold>: <img src=missing.png")
		if made := r.page.MustElements("img, #bold, [onclick], main script"); len(made) > 0 {
			t.Errorf("the manifest's text became %s", made[0].MustHTML())
		}
	})
}

func TestPlanAndReview(t *testing.T) {
	rig.Need(t, "chromium")
	browser := launch(t)

	t.Run("plan", func(t *testing.T) {
		r := open(t, browser, write(t, 0, "", "plan", "fixtures/demo"))
		r.expect("main > :first-child h2", "1 of 5 workloads is ready")
		bars := r.page.MustElements(".chart a")
		if len(bars) != len(r.page.MustElements(".change")) || len(bars) < 2 {
			t.Fatalf("the chart has %d bars", len(bars))
		}
		filled := bars[len(bars)-1].MustEval(`() => this.querySelector(".before").getBoundingClientRect().width / this.querySelector("svg").getBoundingClientRect().width`).Num()
		if filled < 0.79 || filled > 0.81 {
			t.Errorf("4 of 5 fill %.2f of the last bar", filled)
		}
		bars[1].MustClick()
		r.expect(".change:target pre", "--change manifest-")
	})

	t.Run("review", func(t *testing.T) {
		r := open(t, browser, scan(t, "{apiVersion: v1, kind: Pod, metadata: {name: agent}, spec: {hostPID: true, containers: [{name: app, image: app}]}}", "-", "--no-images"))
		r.expect("#review .grant", "asked for")
		r.expect("#review .grant dl", "the node's processes")
		r.check(proto.EmulationSetEmulatedMedia{Media: "print"}.Call(r.page))
		if starts := r.page.MustElement("#review").MustEval(`() => getComputedStyle(this).breakBefore`).Str(); starts != "page" {
			t.Errorf("in print, the packet has break-before: %s", starts)
		}
	})
}

// scan returns the URL of a report whose gate fails.
func scan(t *testing.T, stdin string, arguments ...string) string {
	t.Helper()
	return write(t, 1, stdin, append([]string{"scan"}, arguments...)...)
}

// write returns the URL of the page that a command writes before it ends with that status.
func write(t *testing.T, status int, stdin string, arguments ...string) string {
	t.Helper()
	dir := t.TempDir()
	file := filepath.Join(dir, "report.html")
	command := exec.Command(rig.Plugin(t), append(arguments, "--offline", "-o", "html="+file)...)
	command.Dir, command.Stdin, command.Env = rig.Root(), strings.NewReader(stdin), append(os.Environ(), "XDG_CACHE_HOME="+dir)
	if outcome := rig.Run(t, command); outcome.Status != status {
		t.Fatalf("%+v", outcome)
	}
	return "file://" + file
}

func launch(t *testing.T) *rod.Browser {
	t.Helper()
	program, _ := exec.LookPath("chromium")
	// Root has no sandbox. No name resolves, so the browser can reach nothing.
	chromium := launcher.New().Bin(program).Leakless(false).NoSandbox(true).Set("host-resolver-rules", "MAP * ~NOTFOUND")
	address, err := chromium.Launch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		chromium.Kill()
		chromium.Cleanup()
	})
	return rod.New().ControlURL(address).MustConnect()
}

// reader has a report open.
type reader struct {
	t    *testing.T
	page *rod.Page
}

// open fails the test if the page fetches anything, or if the browser has any complaint about it.
func open(t *testing.T, browser *rod.Browser, url string) reader {
	t.Helper()
	r := reader{t, browser.MustPage().Timeout(3 * time.Minute).WithPanic(func(failure any) { t.Fatal(failure) })}
	r.page.MustSetViewport(1280, 900, 1, false)
	var mutex sync.Mutex
	var complaints []string
	complain := func(text string) {
		mutex.Lock()
		defer mutex.Unlock()
		complaints = append(complaints, text)
	}
	go r.page.EachEvent(
		func(e *proto.LogEntryAdded) { complain(e.Entry.Text) },
		func(e *proto.RuntimeExceptionThrown) { complain(e.ExceptionDetails.Text) },
		func(e *proto.NetworkRequestWillBeSent) {
			if e.Request.URL != url && !strings.HasPrefix(e.Request.URL, "data:") {
				complain("it fetched " + e.Request.URL)
			}
		},
	)()
	t.Cleanup(func() {
		if *screenshots != "" {
			r.page.MustScreenshotFullPage(filepath.Join(*screenshots, filepath.Base(t.Name())+".png"))
		}
		r.page.MustClose()
		mutex.Lock()
		defer mutex.Unlock()
		for _, complaint := range complaints {
			t.Error(complaint)
		}
	})
	r.load(url)
	return r
}

func (r reader) load(url string) {
	loaded := r.page.WaitEvent(&proto.PageLoadEventFired{})
	r.page.MustNavigate(url)
	loaded()
}

func (r reader) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// expect looks for text that can be seen in the first element that a selector finds.
func (r reader) expect(selector, want string) {
	r.t.Helper()
	if element := r.page.MustElement(selector); !element.MustVisible() || !strings.Contains(element.MustText(), want) {
		r.t.Errorf("%s does not show %q: it has %q", selector, want, element.MustText())
	}
}

// shown lists the workloads that can be seen.
func (r reader) shown() (titles []string) {
	visible := `() => [...document.querySelectorAll(".workload > summary b")].filter((b) => b.checkVisibility()).map((b) => b.textContent)`
	for _, title := range r.page.MustEval(visible).Arr() {
		titles = append(titles, title.Str())
	}
	return titles
}

func (r reader) expectShown(want ...string) {
	r.t.Helper()
	if shown := r.shown(); !slices.Equal(shown, want) {
		r.t.Errorf("it shows %q, want %q", shown, want)
	}
}
