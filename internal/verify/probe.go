package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// probeLimit is far above a probe's own timeout, as it includes the engine's exec.
const probeLimit = 15 * time.Second

// ready makes the pod's probe, or else looks for an open port. It leaves the answer in the attempt.
func (w *watch) ready(ctx context.Context, a *attempt) bool {
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	tcp, udp, seen := w.container.Sockets(ctx, w.state)
	w.portsHidden = !seen && (w.probe == nil || w.probe.Exec == nil) && ctx.Err() == nil
	unexpected := func(port int) bool { return !slices.Contains(w.expected, port) }
	open := portsIn(tcp, tcpListening)
	a.ports = slices.Concat(open, slices.DeleteFunc(portsIn(udp, udpBound), unexpected)) // a client binds UDP ports too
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
		request := w.httpRequest(probe.HTTPGet, port)
		if request == nil {
			w.unprobed = "the image of " + w.config.Name + " has no curl, wget or bash, so its HTTP probe checked only that its port is open"
			break
		}
		what = fmt.Sprintf("GET :%d%s", port, urlPath(probe.HTTPGet))
		if !slices.Contains(open, port) {
			return what, false
		}
		_, err := w.container.Exec(ctx, request...)
		return what, err == nil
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

// bashGet succeeds on a status from 200 to 399, as the kubelet does.
const bashGet = `exec 3<>"/dev/tcp/127.0.0.1/$0" && printf %s "$1" >&3 && read -r -t 10 _ status _ <&3 && [[ $status == [23]??* ]]`

// httpRequest makes an HTTP probe with a program of the image's, as nothing
// outside can reach the container. It goes to loopback whatever host the probe names.
func (w *watch) httpRequest(get *corev1.HTTPGetAction, port int) []string {
	scheme := strings.ToLower(string(cmp.Or(get.Scheme, corev1.URISchemeHTTP)))
	url := fmt.Sprintf("%s://127.0.0.1:%d%s", scheme, port, urlPath(get))
	var flags []string
	lines := ""
	for _, header := range get.HTTPHeaders {
		flags, lines = append(flags, "--header", header.Name+": "+header.Value), lines+header.Name+": "+header.Value+"\r\n"
	}
	if !strings.Contains("\n"+strings.ToLower(lines), "\nhost:") {
		lines += "Host: 127.0.0.1\r\n"
	}
	if curl := w.program("curl"); curl != "" {
		return slices.Concat([]string{curl, "--fail", "--silent", "--insecure", "--noproxy", "*", "--output", "/dev/null"}, flags, []string{url})
	}
	if bash := w.program("bash"); bash != "" && scheme == "http" {
		return []string{bash, "-c", bashGet, strconv.Itoa(port), "GET " + urlPath(get) + " HTTP/1.1\r\n" + lines + "Connection: close\r\n\r\n"}
	}
	if wget := w.program("wget"); wget != "" {
		return slices.Concat([]string{wget, "-q", "-Y", "off", "--no-check-certificate", "-O", "/dev/null"}, flags, []string{url})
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
