package verify

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sccfit/sccfit/internal/verify/traffic"
)

// leastProbeTime is far above a probe's own timeout, as it includes the engine's exec.
const leastProbeTime = 15 * time.Second

// ready makes the pod's probe, or else looks for an open port. It leaves the answer in the attempt.
func (w *watch) ready(ctx context.Context) bool {
	a := w.attempt
	ctx, cancel := context.WithTimeout(ctx, max(leastProbeTime, w.limit))
	defer cancel()
	tcp, udp, seen := w.container.Sockets(ctx, w.state, w.cat())
	w.portsHidden = !seen && (w.probe == nil || w.probe.Exec == nil) && ctx.Err() == nil
	unexpected := func(port int) bool { return !slices.Contains(w.expected, port) }
	open := portsIn(tcp, tcpListening)
	w.listening, a.ports = open, slices.Concat(open, slices.DeleteFunc(portsIn(udp, udpBound), unexpected)) // a client binds UDP ports too
	if !w.alone {
		a.ports = slices.DeleteFunc(a.ports, unexpected)
	}
	if w.probe == nil {
		if a.Detail = "listens on no port"; len(a.ports) > 0 {
			a.Detail = fmt.Sprint("listens on port ", slices.Min(a.ports))
		}
		return len(a.ports) > 0
	}
	what, passed := w.makeProbe(ctx, open)
	if a.Detail = "still fails its probe (" + what + ")"; passed {
		a.Detail = "passes its probe (" + what + ")"
	}
	return passed
}

func (w *watch) cat() []string {
	if w.hasTracer {
		return []string{tracerPath, "print"}
	}
	return []string{"cat"}
}

func (w *watch) makeProbe(ctx context.Context, open []int) (what string, passed bool) {
	var port int
	switch probe := w.probe; {
	case probe.Exec != nil:
		_, err := w.container.Exec(ctx, probe.Exec.Command...)
		return "exec", err == nil
	case probe.TCPSocket != nil:
		port = w.portNumber(probe.TCPSocket.Port)
	case probe.GRPC != nil:
		port, w.unprobed = int(probe.GRPC.Port), "the gRPC probe of "+w.config.Name+" checked only that its port is open"
	case probe.HTTPGet != nil:
		port = w.portNumber(probe.HTTPGet.Port)
		if w.connector(port) == nil {
			w.unprobed = "there is no tracer, and the image of " + w.config.Name + " has no bash or nc, so its HTTP probe checked only that its port is open"
			break
		}
		what = fmt.Sprintf("GET :%d%s", port, urlPath(probe.HTTPGet))
		if !slices.Contains(open, port) {
			return what, false
		}
		status, _, err := w.send(ctx, probeRequest(probe.HTTPGet, port), port, nil)
		return what, err == nil && status < http.StatusBadRequest
	}
	return fmt.Sprint("port ", port), slices.Contains(open, port)
}

func (w *watch) portNumber(port intstr.IntOrString) int {
	for _, named := range w.config.Ports {
		if port.Type == intstr.String && named.Name == port.StrVal {
			return int(named.ContainerPort)
		}
	}
	return port.IntValue()
}

func urlPath(get *corev1.HTTPGetAction) string { return "/" + strings.TrimPrefix(get.Path, "/") }

// probeRequest is the kubelet's request.
func probeRequest(get *corev1.HTTPGetAction, port int) traffic.Step {
	address, err := url.Parse(urlPath(get))
	if err != nil {
		address = &url.URL{Path: urlPath(get)}
	}
	address.Scheme, address.Host = strings.ToLower(string(cmp.Or(get.Scheme, corev1.URISchemeHTTP))), fmt.Sprint("127.0.0.1:", port)
	step := traffic.Step{Method: http.MethodGet, URL: address, Header: http.Header{}}
	for _, header := range get.HTTPHeaders {
		step.Header.Add(header.Name, header.Value)
	}
	return step
}

// The states of a socket in /proc/net.
const (
	tcpListening = "0A"
	udpBound     = "07"
)

func portsIn(table, state string) []int {
	var ports []int
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); len(fields) > 3 && fields[3] == state {
			_, hex, _ := strings.Cut(fields[1], ":")
			if port, err := strconv.ParseUint(hex, 16, 16); err == nil && !slices.Contains(ports, int(port)) {
				ports = append(ports, int(port))
			}
		}
	}
	return ports
}
