package verify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"slices"
	"strconv"
	"time"

	"mvdan.cc/sh/v3/shell"

	"github.com/sccfit/sccfit/internal/verify/trace"
	"github.com/sccfit/sccfit/internal/verify/traffic"
)

// answer is what came of one step.
type answer struct {
	step      traffic.Step
	container string // the one that is to answer for it
	grade     grade
	detail    string
	content   [sha256.Size]byte // of the body, without what varies from run to run
	output    string            // a command's
	slow      bool              // it took more than a quarter of its time
	late      bool              // it took all of it
}

// grade orders answers from good to bad.
type grade int

const (
	notSent  grade = iota
	served         // a status below 400, or a command that succeeded
	declined       // a status from 400 to 499
	broken         // any other status or none, or a command that failed
)

// afterTraffic is how long work that a request has queued is given to begin.
const afterTraffic = 2 * time.Second

// exercise sends each step to the containers that are up.
func (r *podRun) exercise(ctx context.Context, watches []*watch) []answer {
	up := slices.DeleteFunc(slices.Clone(watches), func(w *watch) bool { return !w.isUp() })
	const annotation = "kubectl.kubernetes.io/default-container"
	rank := func(w *watch) int {
		return slices.Index([]bool{w.config.Name == r.config.pod.Workload.Template.Annotations[annotation], !w.config.Init, true}, true)
	}
	slices.SortStableFunc(up, func(a, b *watch) int { return rank(a) - rank(b) })
	if len(up) == 0 || len(r.Traffic) == 0 {
		return nil
	}
	cookies, _ := cookiejar.New(nil) // it never fails
	answers := make([]answer, len(r.Traffic))
	for i, step := range r.Traffic {
		to, port := recipient(up, step)
		for _, w := range up {
			if w.attempt.underTracer && (w != to || step.Command == "") {
				_, _ = w.container.Exec(ctx, tracerPath, "step", tracePath, strconv.Itoa(i+1)) // one that has ended makes no more calls
			}
		}
		begun := time.Now()
		limited, cancel := context.WithTimeout(ctx, r.Timeout)
		if step.Command != "" {
			answers[i] = to.command(limited, i+1, step.Command)
		} else {
			answers[i] = to.request(limited, step, port, cookies)
		}
		if errors.Is(limited.Err(), context.DeadlineExceeded) {
			answers[i].detail, answers[i].late = fmt.Sprint("no answer in ", r.Timeout), true
		}
		cancel()
		answers[i].step, answers[i].container, answers[i].slow = step, to.config.Name, time.Since(begun) > r.Timeout/4
	}
	select {
	case <-ctx.Done():
	case <-time.After(afterTraffic):
	}
	for _, w := range up {
		w.awaitIdle(ctx, r.Timeout/3)
	}
	return answers
}

// recipient picks the container and the port for a step. A port that nothing
// listens on is a developer's own, or one that a remedy has moved, and is passed over.
func recipient(up []*watch, step traffic.Step) (*watch, int) {
	if step.Command != "" {
		return up[0], 0
	}
	if named, err := strconv.Atoi(step.URL.Port()); err == nil {
		for _, w := range up {
			if slices.Contains(w.attempt.ports, named) {
				return w, named
			}
		}
		if slices.Contains(up[0].listening, named) {
			return up[0], named
		}
	}
	for _, w := range up {
		for _, port := range w.expected {
			if slices.Contains(w.listening, port) {
				return w, port
			}
		}
	}
	if len(up[0].listening) == 0 {
		return up[0], 0
	}
	return up[0], slices.Min(up[0].listening)
}

func (w *watch) command(ctx context.Context, step int, command string) answer {
	argv := []string{"/bin/sh", "-c", command}
	if _, err := w.config.Model.Stat(argv[0]); err != nil {
		if argv, err = shell.Fields(command, func(string) string { return "" }); err != nil || len(argv) == 0 {
			return answer{grade: broken, detail: "the image has no shell, and this is not a plain command"}
		}
	}
	if w.attempt.underTracer {
		argv = underTracer(step, argv)
	}
	output, status := w.container.ExecStatus(ctx, argv...)
	done := answer{grade: served, detail: fmt.Sprint("exit status ", status), output: output}
	if status != 0 {
		done.grade = broken
	}
	return done
}

func (w *watch) request(ctx context.Context, step traffic.Step, port int, cookies http.CookieJar) answer {
	switch {
	case port == 0:
		return answer{detail: "no open port to go to"}
	case w.connector(port) == nil:
		return answer{grade: broken, detail: "no way in, as there is no tracer and the image has no bash or nc"}
	}
	status, body, err := w.send(ctx, step, port, cookies)
	if err != nil {
		return answer{grade: broken, detail: fmt.Sprint("no HTTP answer from port ", port)}
	}
	return answer{grade: gradeOf(status), detail: fmt.Sprint("status ", status), content: sha256.Sum256(varying.Compiled().ReplaceAll(body, nil))}
}

func gradeOf(status int) grade {
	switch {
	case status >= http.StatusInternalServerError:
		return broken
	case status >= http.StatusBadRequest:
		return declined
	}
	return served
}

// send makes a request to a port on the container's loopback, whatever host it names, and follows no redirect.
func (w *watch) send(ctx context.Context, step traffic.Step, port int, cookies http.CookieJar) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, step.Method, step.URL.String(), bytes.NewReader(step.Body))
	if err != nil {
		return 0, nil, err
	}
	request.Header, request.Host = step.Header.Clone(), cmp.Or(step.Header.Get("Host"), request.Host)
	client := &http.Client{
		Jar: cookies, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, // as the kubelet's probes do
			DialContext: func(context.Context, string, string) (net.Conn, error) {
				return w.container.Pipe(ctx, w.connector(port)...)
			},
		},
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	if response.Header.Get("Content-Type") != "text/event-stream" { // which has no end
		const most = 8 << 20
		body, err = io.ReadAll(io.LimitReader(response.Body, most))
	}
	return response.StatusCode, body, err
}

// connector is a command that joins its input and output to a port, as nothing outside can reach the container.
func (w *watch) connector(port int) []string {
	if w.hasTracer {
		return []string{tracerPath, "connect", strconv.Itoa(port)}
	}
	if bash := w.program("bash"); bash != "" {
		return []string{bash, "-c", `exec 3<>"/dev/tcp/127.0.0.1/$0" 4<&0 && { cat <&4 >&3 2>&- & exec cat <&3; }`, strconv.Itoa(port)}
	}
	if nc := w.program("nc"); nc != "" {
		return []string{nc, "127.0.0.1", strconv.Itoa(port)}
	}
	return nil
}

func (w *watch) program(name string) string {
	for _, dir := range []string{"/usr/bin/", "/bin/", "/usr/local/bin/"} {
		if _, err := w.config.Model.Stat(dir + name); err == nil {
			return dir + name
		}
	}
	return ""
}

// shareAnswers gives each attempt the pod's answers. A bad one is put down to the container
// that was denied something during it, as the one that got the request may be a proxy.
func shareAnswers(answers []answer, watches []*watch) {
	for i := range answers {
		var denied []string
		for _, w := range watches {
			if slices.ContainsFunc(w.attempt.events, func(e trace.Event) bool { return e.Step == i+1 && e.Denied() && !incidental.MatchString(e.Path) }) {
				denied = append(denied, w.config.Name)
			}
		}
		if answers[i].grade > served && len(denied) > 0 && !slices.Contains(denied, answers[i].container) {
			answers[i].container = denied[0]
		}
	}
	for _, w := range watches {
		w.attempt.answers = answers
		for _, a := range answers {
			if a.container == w.config.Name && a.grade == broken {
				w.attempt.log += a.output
			}
		}
	}
}
