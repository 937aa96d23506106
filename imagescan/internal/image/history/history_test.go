package history

import (
	"strings"
	"testing"
)

func TestShorten(t *testing.T) {
	for createdBy, want := range map[string]string{
		"":                                   "",
		"/bin/sh -c apt-get update  && make": "RUN apt-get update && make",
		"RUN /bin/sh -c make # buildkit":     "RUN make",
		"RUN /bin/bash -o pipefail -c make":  "RUN make",
		"RUN make install # buildkit":        "RUN make install",
		"/bin/sh -c #(nop)  USER 101":        "USER 101",
		"COPY --chown=1:0 a /b # buildkit":   "COPY --chown=1:0 a /b",
		`CMD ["/bin/sh" "-c" "serve"]`:       `CMD ["/bin/sh" "-c" "serve"]`,
		"RUN setcap cap_kill=+ep /app":       "RUN setcap cap_kill=+ep /app",
		"bazel build //app":                  "bazel build //app",
		"/bin/sh -c echo \x1b[2Jhi":          "RUN echo [2Jhi",
		"/bin/sh -c #(nop) COPY file:" + strings.Repeat("a", 64) + " in /app ": "COPY ... /app",
		"/bin/sh -c run " + strings.Repeat("é", 100):                           "RUN run ...",

		"/bin/sh -c #(nop)  ENV TOKEN=secret B=c":            "ENV TOKEN",
		"/bin/sh -c #(nop) ENV TOKEN secret":                 "ENV TOKEN",
		"ARG TOKEN=secret":                                   "ARG TOKEN",
		"LABEL token=secret":                                 "LABEL",
		"|2 A=secret B=two words /bin/sh -c make":            "RUN make",
		"RUN |1 A=secret /bin/sh -c make # buildkit":         "RUN make",
		"RUN |1 A=secret make install # buildkit":            "RUN ...",
		"|1 A=secret /bin/sh -c #(nop) WORKDIR /app":         "WORKDIR /app",
		"|2 A=sh -c secret B=secret /bin/sh -c make":         "RUN make",
		`/bin/sh -c A="a secret" make --password=secret all`: "RUN A=... make --password=... all",
		"/bin/sh -c curl https://me:secret@example.com/a":    "RUN curl https://example.com/a",
		"ADD https://example.com/a?token=secret /a":          "ADD https://example.com/a?token=... /a",
	} {
		if got := Shorten(createdBy); got != want {
			t.Errorf("Shorten(%q) = %q, want %q", createdBy, got, want)
		}
	}
}

func TestOnlyConfigures(t *testing.T) {
	for createdBy, want := range map[string]bool{
		`/bin/sh -c #(nop) CMD ["/app"]`: true, "USER 101": true,
		"/bin/sh -c make": false, "COPY a /b # buildkit": false, "WORKDIR /app": false, "bazel build //app": false, "": false,
	} {
		if got := OnlyConfigures(createdBy); got != want {
			t.Errorf("OnlyConfigures(%q) = %t", createdBy, got)
		}
	}
}
