package registry

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
)

func readAuthorities(files []string) (all []*x509.Certificate, err error) {
	for _, file := range files {
		text, err := input.ReadText(file)
		if err != nil {
			return nil, err
		}
		own := certificatesIn([]byte(text))
		if all = append(all, own...); len(own) == 0 {
			return nil, fmt.Errorf("%s holds no PEM certificate", file)
		}
	}
	return all, nil
}

func certificatesIn(text []byte) (all []*x509.Certificate) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			all = append(all, certificate)
		}
	}
	return all
}

// tlsConfig trusts the system's authorities, the caller's, its cluster's, and those in the
// registry's certs.d directory, which may also hold a client certificate.
func (s *shared) tlsConfig(key hostKey) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: key.insecure}
	var authorityFiles []string
	for _, file := range certsDir(key.registry) {
		if strings.HasSuffix(file, ".crt") {
			authorityFiles = append(authorityFiles, file)
		} else if stem, ok := strings.CutSuffix(file, ".cert"); ok {
			pair, err := tls.LoadX509KeyPair(file, stem+".key")
			if err != nil {
				return nil, fmt.Errorf("the client certificate %s: %w", file, err)
			}
			config.Certificates = append(config.Certificates, pair)
		}
	}
	own, err := readAuthorities(authorityFiles)
	if s.Cluster != nil && !key.insecure {
		own = append(own, certificatesIn(s.Cluster.Authorities(key.registry))...)
	}
	if err != nil || len(own)+len(s.authorities) == 0 {
		return config, err
	}
	if config.RootCAs, err = x509.SystemCertPool(); err != nil {
		config.RootCAs = x509.NewCertPool()
	}
	for _, authority := range slices.Concat(s.authorities, own) {
		config.RootCAs.AddCert(authority)
	}
	return config, nil
}

// certsDir lists the first of a registry's certs.d directories that exists.
func certsDir(registry string) (files []string) {
	parents := []string{"/etc/containers/certs.d", "/etc/docker/certs.d"}
	if home, err := os.UserHomeDir(); err == nil {
		parents = slices.Insert(parents, 0, filepath.Join(home, ".config", "containers", "certs.d"))
	}
	for _, parent := range parents {
		if entries, err := os.ReadDir(filepath.Join(parent, registry)); err == nil {
			for _, entry := range entries {
				files = append(files, filepath.Join(parent, registry, entry.Name()))
			}
			break
		}
	}
	return files
}
