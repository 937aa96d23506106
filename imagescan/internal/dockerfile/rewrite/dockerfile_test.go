package rewrite

import (
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/imagescan/internal/dockerfile/dockerfiletest"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

const readWrite = model.Read | model.Write

var sampleContext = map[string]string{"a.conf": "one\ntwo\nthree\n", "start.sh": "#!/bin/sh\nchown app /data\nserver\n", "www/index": "hi\n", "www/img/logo": "x\n"}

func share(name string, access model.Access) model.Change {
	return model.Change{Op: model.OpShare, Path: name, Access: access}
}

func edit(name string, line int, old, text string) model.Change {
	return model.Change{Op: model.OpReplaceLines, Path: name, Line: line, Old: old, New: text}
}

func rewriteOf(build *dockerfile.Build, changes []model.Change) (*Plan, []model.Rewrite, error) {
	plan, err := Apply(build.Files, build.Config, changes)
	if err != nil {
		return nil, nil, err
	}
	rewrites, err := plan.Rewrite(build)
	return plan, rewrites, err
}

func TestRewrite(t *testing.T) {
	type changes = []model.Change
	var (
		run      = share("/var/run", model.Write)
		data     = share("/data", readWrite|model.Execute)
		user     = model.Change{Op: model.OpSetUser, Value: "1001"}
		home     = model.Change{Op: model.OpSetEnv, Name: "HOME", Value: "/a $b"}
		dropCaps = model.Change{Op: model.OpDropCapabilities, Path: "/bin/server"}
	)
	// In a text, [-...-] is only there before, and {+...+} only afterwards.
	for _, tc := range []struct {
		name, text string
		changes    changes
	}{
		{"before USER", "FROM base\nRUN mkdir /x\n{+RUN chgrp 0 /data && chmod g+w /run && chmod g+rwx /data\n+}\n# who\nUSER [-app-]{+1001+}\nCOPY a.conf /etc/\n", changes{run, data, run, user}},
		{"after a COPY that would undo it", "FROM base\nUSER app\nCOPY www /www\n{+USER 0\nRUN chmod -R g+w /www\nUSER 1001\n+}CMD x\n",
			changes{share("/www/img", model.Write), {Op: model.OpShare, Path: "/www", Access: model.Write, Recursive: true}}},
		{"before VOLUME", "FROM base\n{+RUN chgrp 0 /data && chmod g+rwx /data\n+}VOLUME /data\nCOPY a.conf /etc/\n", changes{data}},
		{"VOLUME moves", "FROM base\n[-VOLUME /data\n-]RUN mkdir /x\n{+RUN chgrp 0 /data && chmod g+rwx /data\nVOLUME /data\n+}", changes{data}},
		{"the USER of earlier steps stays", "FROM base\nUSER root\nRUN mkdir /x{+\nUSER 1001\n+}", changes{user}},
		{"only the final stage", "FROM base AS a\nUSER app\nFROM a\n{+USER 0\nRUN chmod g+w /run\nUSER 1001\n+}CMD x\n", changes{run}},
		{"style", "# escape=`\r\nfrom base\r\n{+run chmod g+w /run\r\nenv HOME=\"/a `$b\"\r\n+}", changes{run, home}},
		{"ENV in place", "FROM base\nENV HOME=[-/-]{+\"/a \\$b\"+}\n", changes{home}},
		{"flags", "FROM base\nCOPY --chown=app{+:0+} --chmod=[-600-]{+640+} a.conf /etc/\n", changes{share("/etc/a.conf", model.Read)}},
		{"flags would reach another file", "FROM base\nCOPY a.conf start.sh /etc/\n{+RUN chmod g+w /etc/a.conf\n+}", changes{share("/etc/a.conf", model.Write)}},
		{"its own setcap", "FROM base\nRUN mkdir /x\n[-RUN setcap cap_net_bind_service=+ep /bin/server\n-]", changes{dropCaps}},
		{"a setcap among other work", "FROM base\nRUN mkdir /x && setcap cap_net_bind_service=+ep /bin/server\n{+RUN setcap -r /bin/server\n+}", changes{dropCaps}},
		{"no setcap", "FROM base\nRUN setcap cap_net_bind_service=+ep /bin/server && rm /bin/setcap\n{+RUN cp /bin/server /bin/server.nocaps && mv -f /bin/server.nocaps /bin/server\n+}", changes{dropCaps}},
		{"hostile names", "FROM base\n{+RUN mkdir -p \"/it's \\$(x)\" && chmod g+rwx \"/it's \\$(x)\"\n+}", changes{{Op: model.OpMakeDir, Path: "/it's $(x)"}}},
		{"an owner", "FROM base\nCOPY --chown=[-app-]{+0:0+} --chmod=[-600-]{+640+} a.conf /etc/\n",
			changes{{Op: model.OpSetOwner, Path: "/etc/a.conf", Value: "0"}, {Op: model.OpSetMode, Path: "/etc/a.conf", Mode: 0o640}}},
		{"a link", "FROM base\n{+RUN ln -s '/data/a b' /logs\n+}", changes{{Op: model.OpMakeLink, Path: "/logs", Value: "/data/a b"}}},
		{"a here-document", "FROM base\nCOPY <<{+\"+}EOF{+\"+} /x\na\n[-b-]{+$B+}\nEOF\n", changes{edit("/x", 2, "b\n", "$B\n")}},
		{"a file of the base", "FROM base\n{+RUN grep -qF -e 'user app' /etc/app.conf && sed -i 's|user app|#&|' /etc/app.conf\n+}", changes{edit("/etc/app.conf", 2, "user app\n", "#user app\n")}},
		{"a line that goes", "FROM base\n{+RUN grep -qF -e 'user app' /etc/app.conf \\\n && grep -qF -e 'log /var/log/app' /etc/app.conf \\\n" +
			" && sed -i -e 's|user app|#&|' -e '/log \\/var\\/log\\/app/d' /etc/app.conf\n+}", changes{edit("/etc/app.conf", 2, "user app\nlog /var/log/app\n", "#user app\n")}},
		{"a line that is there twice", "FROM base\nRUN echo 'port 80' >> /etc/app.conf\n{+RUN sed -n 4p /etc/app.conf | grep -qF -e 'port 80' && sed -i '4s|.*|&80|' /etc/app.conf\n+}",
			changes{edit("/etc/app.conf", 4, "port 80\n", "port 8080\n")}},
		{"an inline script", "FROM base\ncmd [-chown app /data-]{+true+}\n", changes{{Op: model.OpReplaceScript, Value: "chown app /data", Line: 1, Old: "chown app /data\n", New: "true\n"}}},
		{"an inherited inline script", "FROM vendor\n{+ENTRYPOINT [\"sh\", \"-c\", \"server\"]\nCMD [\"serve\"]\n+}", changes{{Op: model.OpReplaceScript, Value: "chown app /data\nserver", Line: 1, Old: "chown app /data\n"}}},
		{"no shell, a file", "FROM distroless\nCOPY www /www\n{+COPY --from=distroless --chown=0:0 --chmod=0664 /etc/app.conf /etc/\nCOPY --chown=0:0 --chmod=0664 www/index /www/\n+}",
			changes{share("/www/index", model.Write), share("/etc/app.conf", model.Write)}},
		{"no shell, a directory", "{+# Copying an empty directory over another sets its owner and mode, with no RUN.\nFROM scratch AS empty\nWORKDIR /\n" +
			"FROM scratch AS directories\nCOPY --from=empty / /1/data/\n\n+}FROM distroless\n{+COPY --from=directories --chown=1001:0 --chmod=0770 /1/ /\n+}", changes{data}},
		{"an inherited volume", "FROM vendor\n{+USER 0\n# " + model.KeepsVolumeChanges + "\nRUN chgrp 0 /data && chmod g+rwx /data\nUSER 1001\n+}", changes{data}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			before, want := side(tc.text, "{+", "+}", "[-", "-]"), side(tc.text, "[-", "-]", "{+", "+}")
			project := dockerfiletest.New(t, t.TempDir(), before, sampleContext)
			_, rewrites, err := rewriteOf(project.Model(), tc.changes)
			if err != nil || len(rewrites) != 1 {
				t.Fatalf("%d files, %v", len(rewrites), err)
			}
			if got := reasonLine.ReplaceAllString(string(rewrites[0].After), ""); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			checkRoundTrip(t, project, tc.changes, false)
		})
	}
}

var reasonLine = regexp.MustCompile(`(?m)^# (OpenShift runs|This is) .*\n`)

func TestAChangeHasOneReason(t *testing.T) {
	const because = "# OpenShift runs this as an arbitrary UID in group 0: "
	user, home := model.Change{Op: model.OpSetUser, Value: "1001"}, model.Change{Op: model.OpSetEnv, Name: "HOME", Value: "/run"}
	for text, changes := range map[string][]model.Change{
		"FROM base\n{+" + because + "give that group access, set HOME, stop running as root.\nRUN chmod g+w /run\nENV HOME=/run\nUSER 1001\n+}": {share("/run", model.Write), home, user},
		"FROM base\n{+" + because + "give that group access.\n+}COPY \\\n --chmod=[-600-]{+640+} a.conf /etc/\n":                                {share("/etc/a.conf", model.Read)},
		"FROM base\n{+" + because + "stop running as root.\nUSER 1001\n+}":                                                                      {user},
		"FROM base\n{+# This is app, by number, which is all that the kubelet's runAsNonRoot can check.\n+}USER [-app-]{+1001+}\n":              {user},
	} {
		before, want := side(text, "{+", "+}", "[-", "-]"), side(text, "[-", "-]", "{+", "+}")
		_, rewrites, err := rewriteOf(dockerfiletest.New(t, t.TempDir(), before, sampleContext).Model(), changes)
		if err != nil || len(rewrites) != 1 || string(rewrites[0].After) != want {
			t.Errorf("got %q, %v\nwant %q", rewrites, err, want)
		}
	}
}

func TestCopyTakesOverFromARunThatWasDiscarded(t *testing.T) {
	project := dockerfiletest.New(t, t.TempDir(), "FROM vendor\nUSER 0\nRUN chgrp 0 /data && chmod g+w /data\nUSER 1001\n", nil)
	built := project.Build()
	built.Files.Update("/data", func(m *tree.Meta) { m.GID, m.Mode, m.Unsettled = 50, 0o700, false })
	_, rewrites, err := rewriteOf(project.Reconcile(built), []model.Change{share("/data", model.Write)})
	if err != nil || len(rewrites) != 1 || !strings.HasSuffix(string(rewrites[0].After), "COPY --from=directories --chown=1001:0 --chmod=0720 /1/ /\nUSER 1001\n") {
		t.Errorf("got %q, %v", rewrites, err)
	}
}

// side drops what lies between one pair of marks, and the other pair itself.
func side(text, from, to, keepFrom, keepTo string) string {
	for {
		before, rest, found := strings.Cut(text, from)
		if !found {
			return strings.NewReplacer(keepFrom, "", keepTo, "").Replace(text)
		}
		_, after, _ := strings.Cut(rest, to)
		text = before + after
	}
}

func TestRewriteEditsTheContext(t *testing.T) {
	project := dockerfiletest.New(t, t.TempDir(), "FROM base\nCOPY start.sh /\nRUN chmod 755 /start.sh\n", sampleContext)
	_, rewrites, err := rewriteOf(project.Reconcile(project.Build()), []model.Change{edit("/start.sh", 2, "chown app /data\n", "")})
	if err != nil || len(rewrites) != 1 || !strings.HasSuffix(rewrites[0].Path, "start.sh") || string(rewrites[0].After) != "#!/bin/sh\nserver\n" {
		t.Errorf("got %q, %v", rewrites, err)
	}
}

func TestRewriteKeepsTheEncoding(t *testing.T) {
	encode := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String
	before, _ := encode("FROM base\r\nUSER app\r\n")
	want, _ := encode("FROM base\r\n# OpenShift runs this as an arbitrary UID in group 0: use a numeric USER.\r\nUSER 1\r\n")
	_, rewrites, err := rewriteOf(dockerfiletest.New(t, t.TempDir(), before, nil).Model(), []model.Change{{Op: model.OpSetUser, Value: "1"}})
	if err != nil || len(rewrites) != 1 || string(rewrites[0].After) != want {
		t.Errorf("got %q, %v", rewrites, err)
	}
}

func TestRewriteRefuses(t *testing.T) {
	for _, tc := range []struct {
		text   string
		change model.Change
		want   string
	}{
		{"FROM distroless", model.Change{Op: model.OpMakeFile, Path: "/x"}, "has no sh"},
		{"FROM distroless", edit("/etc/app.conf", 1, "port 80\n", ""), "has no sh"},
		{"FROM distroless", model.Change{Op: model.OpMakeDir, Path: "/$x"}, "cannot safely name"},
		{"FROM base", model.Change{Op: model.OpMakeFile, Path: "/a\nUSER 0"}, "control character"},
		{"FROM elsewhere", model.Change{Op: model.OpMakeDir, Path: "/x"}, "no known USER"},
	} {
		_, _, err := rewriteOf(dockerfiletest.New(t, t.TempDir(), tc.text, nil).Model(), []model.Change{tc.change})
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s, %+v: got %v, want %q", tc.text, tc.change, err, tc.want)
		}
	}
}
