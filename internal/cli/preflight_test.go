package cli_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// TestPreflight runs testdata/preflight.txtar against a registry at $REGISTRY.
func TestPreflight(t *testing.T) {
	const base = `
		user 1001
		cmd /start.sh
		layer ADD rootfs.tar /
		program /bin/sh
		dir /var
		dir /var/cache
		dir /tmp 1777
	`
	writing := func(platform, dir string) testimage.Image {
		return testimage.MustParse(t, "platform "+platform+base+`
			layer COPY start.sh /
			file /start.sh 0755
			| #!/bin/sh
			| set -e
			| echo started > `+dir+"/state")
	}
	good, bad := writing("linux/amd64", "/tmp"), writing("linux/amd64", "/var/cache")
	registry := testimage.NewRegistry(t)
	for tag, image := range map[string]testimage.Image{
		"shop/web:1.2": good, "shop/web:1.9": good, "shop/web:1.10": bad, "shop/web:latest": bad,
		"shop/api:2.0": writing("linux/amd64", "/var"), "shop/api:2.1": writing("linux/amd64", "/var"),
		"shop/web:sha256-0000000000000000000000000000000000000000000000000000000000000000.sig": bad,
	} {
		registry.Push(t, tag, image)
	}
	registry.Push(t, "tools/job:1", good, writing("linux/arm64", "/var/cache"))

	params := scriptParams()
	setup := params.Setup
	params.Files, params.Setup = []string{"testdata/preflight.txtar"}, func(env *testscript.Env) error {
		env.Setenv("REGISTRY", registry.Host)
		return setup(env)
	}
	testscript.Run(t, params)
}
