package verify

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// tracerSource is for a plugin that came from `go install`, which cannot build a second program.
//
//go:embed trace/*.go trace/tracer/*.go
var tracerSource embed.FS

const tracerMain = `package main

import (
	"os"

	"github.com/sccfit/sccfit/internal/verify/trace/tracer"
)

func main() { os.Exit(tracer.Main()) }
`

// tracerBinary returns sccfit-trace for Linux on an architecture. A release has it built in.
// Otherwise Go builds it, once for each version of its source if there is a cache.
func tracerBinary(ctx context.Context, architecture, cacheDir string) ([]byte, error) {
	if architecture != "amd64" && architecture != "arm64" {
		return nil, fmt.Errorf("there is no tracer for %s images", architecture)
	}
	name := "sccfit-trace-" + architecture
	if binary, err := prebuiltTracers.ReadFile("trace/prebuilt/" + name); err == nil {
		return binary, nil
	}
	cached := filepath.Join(cacheDir, "tracer", name+"-"+tracerSourceDigest())
	if binary, err := os.ReadFile(cached); err == nil && cacheDir != "" {
		return binary, nil
	}
	binary, err := buildTracer(ctx, architecture)
	if err == nil && cacheDir != "" {
		_ = keep(cached, binary) // it is built again next time
	}
	return binary, err
}

func tracerSourceDigest() string {
	digest := sha256.New()
	_ = fs.WalkDir(tracerSource, ".", func(name string, _ fs.DirEntry, _ error) error { // embedded files are always read
		content, _ := tracerSource.ReadFile(name) // a directory has none
		_, err := fmt.Fprintln(digest, name, string(content))
		return err
	})
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}

func buildTracer(ctx context.Context, architecture string) ([]byte, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("this build of sccfit needs Go on PATH to build its tracer; a release has it built in")
	}
	dir, err := os.MkdirTemp("", "sccfit-tracer-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	module := "module github.com/sccfit/sccfit\n"
	if toolchain, _, _ := strings.Cut(runtime.Version(), "-"); version.IsValid(toolchain) { // so an older go uses the one that built the plugin
		module += "go " + strings.TrimPrefix(toolchain, "go") + "\n"
	}
	if err := errors.Join(os.CopyFS(filepath.Join(dir, "internal", "verify"), tracerSource),
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte(module), 0o600), os.WriteFile(filepath.Join(dir, "main.go"), []byte(tracerMain), 0o600)); err != nil {
		return nil, err
	}
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", "sccfit-trace", ".")
	build.Dir = dir
	build.Env = append(build.Environ(), "GOOS=linux", "GOARCH="+architecture, "CGO_ENABLED=0", "GOFLAGS=-mod=mod", "GO111MODULE=on", "GOWORK=off", "GOPROXY=off")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go could not build the tracer: %w: %s", err, strings.Join(lastLines(string(output), 1), ""))
	}
	return os.ReadFile(filepath.Join(dir, "sccfit-trace"))
}

// keep writes a file that another run may be reading.
func keep(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	partial := fmt.Sprint(name, ".", os.Getpid())
	defer os.Remove(partial)
	if err := os.WriteFile(partial, content, 0o600); err != nil {
		return err
	}
	return os.Rename(partial, name)
}
