package repository

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/stall"
)

var patience = stall.Limits{Answer: 20 * time.Second, Body: 20 * time.Second}

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

// transport trusts the system's authorities, the options' and those of a repository that was added to Helm.
func (f *Finder) transport(host string, login added) (http.RoundTripper, error) {
	settings := &tls.Config{InsecureSkipVerify: login.Insecure || slices.Contains(f.options.Insecure, host)} //nolint:gosec // the user asked for it
	var err error
	if settings.RootCAs, err = x509.SystemCertPool(); err != nil {
		settings.RootCAs = x509.NewCertPool()
	}
	for _, name := range slices.DeleteFunc(append(slices.Clone(f.options.CAFiles), login.CAFile), func(name string) bool { return name == "" }) {
		authorities, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		settings.RootCAs.AppendCertsFromPEM(authorities)
	}
	if login.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(login.CertFile, login.KeyFile)
		if err != nil {
			return nil, err
		}
		settings.Certificates = []tls.Certificate{certificate}
	}
	// Some servers say that a package is encoded with gzip, and it must stay so.
	base := &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: settings, DisableCompression: true,
		DialContext: (&net.Dialer{Timeout: 5 * time.Second}).DialContext, IdleConnTimeout: 10 * time.Second,
	}
	return roundTripper(func(request *http.Request) (*http.Response, error) { return patience.RoundTrip(base, request) }), nil
}

// statusError is an answer other than 200.
type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(e), http.StatusText(int(e)))
}

// download sends a repository's login only to that repository's own server, as Helm does.
func (f *Finder) download(address string, login added) ([]byte, error) {
	request, err := http.NewRequestWithContext(f.ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	home, _ := url.Parse(login.URL)
	isHome := home != nil && home.Scheme == request.URL.Scheme && home.Host == request.URL.Host
	if !isHome && !login.PassCredentials {
		login = added{CAFile: login.CAFile}
	}
	if login.Username != "" {
		request.SetBasicAuth(login.Username, login.Password)
	}
	through, err := f.transport(request.URL.Host, login)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Transport: through}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, statusError(response.StatusCode)
	}
	return input.ReadAll(response.Body)
}

// absentError says that a repository answered, and lacks what was asked for.
type absentError string

func (e absentError) Error() string { return string(e) }

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		return refusal.StatusCode
	}
	status, _ := errors.AsType[statusError](err)
	return int(status)
}

var urlInText = lazy.Regexp(`[a-z]+://[^\s"']+`)

// describe gives an error's cause, without any credential.
func describe(err error) string {
	if status := statusOf(err); status != 0 {
		err = statusError(status)
	} else if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return urlInText.ReplaceAllStringFunc(err.Error(), Shown)
}

// failed is the answer when fetching something from the repository at an address went wrong. logIn says how to get in.
func failed(what, address, logIn string, err error) *Missing {
	missing := &Missing{Unreachable, what + " could not be fetched: " + describe(err), "try again"}
	_, isAbsent := errors.AsType[absentError](err)
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, isLocal := errors.AsType[*fs.PathError](err)
	switch status := statusOf(err); {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		missing.Cause, missing.Settle = Denied, logIn
	case status == http.StatusNotFound, isAbsent:
		missing.Cause, missing.Settle = NotThere, "correct the reference"
	case isUntrusted:
		missing.Settle = "pass --registry-ca FILE"
	case isLocal:
		missing.Settle = "mend that"
	}
	missing.Settle += ", or pass " + StandInFlag(address, "DIR")
	return missing
}
