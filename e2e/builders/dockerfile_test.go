//go:build e2e && linux

package builders

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// In an instruction, each word in capitals between angle brackets stands for one of its choices.
var (
	instructions = []string{
		"COPY<FLAGS> <FILE> <DIR>/", "COPY<FLAGS> <FILE> <DIR>/renamed", "COPY<FLAGS> <TREE> <DIR>", "COPY<FLAGS> <TREE>/ <DIR>/",
		"COPY<FLAGS> *.txt run.sh <DIR>/", "COPY<FLAGS> tree/* <DIR>/", "COPY<FLAGS> <FILE> .",
		"COPY --link<NUMERIC> <FILE> <DIR>/", "COPY --link<NUMERIC> <TREE> <DIR>", "COPY --parents<FLAGS> tree/sub/deep.txt <DIR>/", "COPY --exclude=*.txt<FLAGS> tree <DIR>",
		"COPY --from=files<FLAGS> /out <DIR>", "COPY --from=files<FLAGS> /out/private/key <DIR>/", "COPY --from=files<FLAGS> /out/private <DIR>/",
		"COPY<FLAGS> <<EOF <DIR>/note\ntext\nEOF", "ADD<FLAGS> <ARCHIVE> <DIR>/", "ADD<FLAGS> <FILE> <DIR>/",
		"WORKDIR <DIR>", "WORKDIR below", "VOLUME <DIR>", "USER <USER>", "USER root", "ENV PLACE=<DIR>", "ARG PLACE=<DIR>",
		"RUN <COMMAND>", "RUN <COMMAND>", "RUN <COMMAND>; <COMMAND>; <COMMAND>", "RUN umask <UMASK>; <COMMAND>; <COMMAND>",
		"RUN --mount=type=cache,target=<DIR>/cache <COMMAND>", "RUN --mount=type=bind,source=tree,target=/mnt/in mkdir -p <DIR> && cp <CP> /mnt/in <DIR>",
	}
	choices = map[string][]string{
		"DIR":     {"/app", "/app/data", "/app/data/x", "/srv", "/srv/shared", "/srv/shared/new", "/srv/link", "/tmp", "/tmp/work", "/home/app", "$PLACE"},
		"FILE":    {"a.txt", "run.sh", "tree/sub/deep.txt"},
		"TREE":    {"tree", "tree/sub"},
		"ARCHIVE": {"listed.tar", "bare.tar", "dot.tar"},
		"FLAGS":   {"", "", " --chown=<USER>", " --chown=<USER>", " --chmod=<OCTAL>", " --chown=<USER> --chmod=<OCTAL>"},
		"NUMERIC": {"", " --chown=1001", " --chown=1001:0", " --chmod=<OCTAL>"},
		"USER":    {"app", "app:root", "1001", "1001:0", "1002", "1002:staff"},
		"OCTAL":   {"775", "0750", "700", "664", "2775"},
		"MODE":    {"<OCTAL>", "g=u", "g+rwX", "o-rwx", "a+w", "g+s", "1777", "u=rwX,go=rX"},
		"UMASK":   {"002", "027", "077"},
		"R":       {"", " -R"},
		"CP":      {"-r", "-a", "-rp"},
		"COMMAND": {
			"mkdir -p <DIR>", "mkdir -p <DIR> && touch <DIR>/made", "mkdir -p -m <OCTAL> <DIR>/m", "install -d -o app -g 0 -m <OCTAL> <DIR>/i",
			"chown<R> <USER> <DIR>", "chgrp<R> 0 <DIR>", "chmod<R> <MODE> <DIR>", "mkdir -p <DIR> && chgrp -R 0 <DIR> && chmod -R g=u <DIR>",
			"echo text > <DIR>/written", "cp <CP> /out <DIR>/copied", "install -m <OCTAL> /etc/passwd <DIR>/installed", "ln -s /srv/shared <DIR>/made-link",
			"rm -rf <DIR>/*", "mv /srv/shared/old <DIR>/moved", "sed -i s/a/b/ /srv/shared/old", "find <DIR> -type d -exec chmod <MODE> {} +",
			"useradd -m -u 1500 web", "useradd -r -g 0 -m -d /srv/svc svc",
		},
	}
	placeholder = regexp.MustCompile(`<[A-Z]+>`)
)

const (
	base = `FROM ` + rig.Debian + `
RUN useradd -m -u 1001 -g staff app && install -d -g 50 -m 2775 /srv/shared && echo a > /srv/shared/old && ln -s shared /srv/link \
 && mkdir -p /out/private && echo a > /out/private/key && echo a > /out/tool \
 && chown -R 1001:50 /out && chmod 750 /out /out/tool && chmod 700 /out/private && chmod 600 /out/private/key
`
	preamble = "FROM localhost/base AS files\nFROM localhost/base\nENV PLACE=/app/place\n"
)

func expand(r *rand.Rand, text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(word string) string {
		return expand(r, pick(r, choices[strings.Trim(word, "<>")]...))
	})
}

func randomDockerfile(r *rand.Rand) string {
	var lines []string
	for range 7 {
		line := expand(r, pick(r, instructions...))
		if strings.HasPrefix(line, "RUN") {
			line += "; true" // what a command is denied is compared too
		}
		lines = append(lines, line)
	}
	return preamble + strings.Join(lines, "\n") + "\n"
}

func writeContext(t *testing.T) string {
	dir := t.TempDir()
	files := map[string]string{"a.txt": "a\n", "run.sh": "#!/bin/sh\n", "tree/top.txt": "a\n", "tree/tool.sh": "#!/bin/sh\n", "tree/sub/deep.txt": "a\n"}
	for name, listing := range map[string]string{
		"listed.tar": "dir /packed 0750 500:500\nfile /packed/f 0640 500:500", "bare.tar": "file /implied/f 0600 500:0", "dot.tar": "dir . 0700 500:500\nfile /f 0644",
	} {
		archive, err := testimage.MustParse(t, listing).Layers[0].Tar()
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(archive)
	}
	for name, content := range files {
		write(t, filepath.Join(dir, name), content)
	}
	rig.Must(t, exec.Command("chmod", "-R", "u=rwX,go=rX", dir)) // as a checkout from git has them
	return dir
}

func write(t *testing.T, name, content string) {
	mode := os.FileMode(0o600)
	if strings.HasPrefix(content, "#!") {
		mode = 0o700
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
}

// prepareBase builds the image that every Dockerfile starts from, and reads it.
func prepareBase(t *testing.T, b buildah) *imagescan.Image {
	rig.NeedDebian(t)
	dir := t.TempDir()
	rig.Must(t, exec.Command("podman", "save", "--quiet", "--output", filepath.Join(dir, "debian.tar"), rig.Debian))
	rig.Must(t, b.command("pull", "--quiet", "docker-archive:"+filepath.Join(dir, "debian.tar")))
	write(t, filepath.Join(dir, "context", "Dockerfile"), base)
	rig.Must(t, b.build("--tag", "localhost/base", filepath.Join(dir, "context")))
	rig.Must(t, b.command("push", "--quiet", "--compression-level=1", "localhost/base", "oci:"+filepath.Join(dir, "layout")))
	image, err := read(t, filepath.Join(dir, "layout"))
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func TestGeneratedDockerfiles(t *testing.T) {
	b := newBuildah(t)
	baseImage, dir := prepareBase(t, b), writeContext(t)
	inPlay := func(name string) bool {
		top, _, _ := strings.Cut(name[1:], "/")
		return slices.Contains([]string{"app", "srv", "tmp", "home", "below", "a.txt", "run.sh", "deep.txt"}, top) && !strings.HasPrefix(filepath.Base(name), ".")
	}
	built, entries, exact := 0, 0, 0
	for seed := range seeds() {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			text, file := randomDockerfile(rand.New(rand.NewPCG(uint64(seed), 0))), filepath.Join(t.TempDir(), "Dockerfile")
			write(t, file, text)
			layers := fmt.Sprint("--layers=", seed%2 == 0)
			if outcome := rig.Run(t, b.build(layers, "--tag", "localhost/generated", "--file", file, dir)); outcome.Status != 0 {
				t.Logf("Buildah refuses it:\n%s%s", text, outcome.Stderr)
				return
			}
			modelled, err := imagescan.Dockerfile{
				Path: file, Context: dir, Base: func(context.Context, string) (*imagescan.Image, error) { return baseImage, nil },
			}.Model(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			c := comparison{root: b.mount(t, "localhost/generated"), model: modelled}
			if config := modelled.Config(); !slices.ContainsFunc(config.Volumes, func(dir string) bool { return model.Within(dir, config.WorkingDir) }) {
				rig.Run(t, exec.Command("chroot", c.root, "install", "-d", "./"+config.WorkingDir+"/.runtime")) // as the runtime makes it
			}
			if c.compare("/", inPlay); len(c.wrong) > 0 {
				t.Errorf("with %s:\n%s%s", layers, strings.TrimPrefix(text, preamble), strings.Join(c.wrong, "\n"))
			}
			built, entries, exact = built+1, entries+c.entries, exact+c.exact
		})
	}
	t.Logf("%d Dockerfiles were built, and the model is exact for %d of their %d entries", built, exact, entries)
	if built < seeds()*2/3 || exact < entries*2/3 {
		t.Error("too little was compared")
	}
}
