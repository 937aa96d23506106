package registry

import (
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/mirror"
)

func mustEndpoint(t *testing.T, c *Client, reference string) mirror.Endpoint {
	t.Helper()
	ref, _ := mirror.Parse(reference)
	endpoints, err := c.endpoints(ref)
	if err != nil {
		t.Fatal(err)
	}
	return endpoints[0]
}

func TestListsArePaged(t *testing.T) {
	host := serve(t, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		switch {
		case r.URL.Path == "/v2/circle/tags/list":
			w.Header().Set("Link", `<?last=a>; rel="next"`)
			_, _ = io.WriteString(w, `{"tags": ["a"]}`)
		case r.URL.Path != "/v2/_catalog":
			registry.ServeHTTP(w, r)
		case r.URL.Query().Get("last") == "":
			w.Header().Set("Link", `<https://behind-the-proxy.invalid/v2/_catalog?last=shop%2Fweb>; rel="next"`)
			_, _ = io.WriteString(w, `{"repositories": ["base", "shop/web"]}`)
		default:
			_, _ = io.WriteString(w, `{"repositories": ["shopping", "shop/db"]}`)
		}
	})
	c := newClient(t, Settings{}, "")
	for _, c.Offline = range []bool{false, true} {
		if all, err := c.Repositories(t.Context(), host); len(all) != 4 {
			t.Errorf("all = %q, %v", all, err)
		}
		if shop, err := c.Repositories(t.Context(), host+"/shop"); !slices.Equal(shop, []string{host + "/shop/db", host + "/shop/web"}) {
			t.Errorf("shop = %q, %v", shop, err)
		}
	}
	_, err := c.Tags(t.Context(), host+"/shop/web")
	expect(t, err, failure.ErrOffline)
	c.Offline = false
	_, err = c.Tags(t.Context(), host+"/circle")
	expect(t, err, failure.ErrCorrupt)
	_, err = c.Tags(t.Context(), host+"/missing")
	expect(t, err, failure.ErrNotFound)
}

func TestListsWithNoLinkHeader(t *testing.T) {
	pages := map[string]string{"": `["a", "b"]`, "b": `["c", "d"]`, "d": `["e"]`, "e": `[]`}
	host := serve(t, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		switch last := r.URL.Query().Get("last"); {
		case r.URL.Path == "/v2/":
			registry.ServeHTTP(w, r)
		case r.URL.Path == "/v2/small-pages/tags/list":
			_, _ = io.WriteString(w, `{"tags": `+pages[last]+`}`)
		case r.URL.Path == "/v2/refuses-last/tags/list" && last != "":
			w.WriteHeader(http.StatusMethodNotAllowed)
		default:
			_, _ = io.WriteString(w, `{"tags": ["e", "d", "c", "b", "a"]}`)
		}
	})
	for _, habit := range []string{"small-pages", "refuses-last", "ignores-last"} {
		if tags, err := newClient(t, Settings{}, "").Tags(t.Context(), host+"/"+habit); !slices.Equal(tags, []string{"a", "b", "c", "d", "e"}) {
			t.Errorf("%s: %q, %v", habit, tags, err)
		}
	}
}

func TestNoCatalogue(t *testing.T) {
	for status, want := range map[int]error{404: failure.ErrNoCatalog, 405: failure.ErrNoCatalog, 401: failure.ErrUnauthorized} {
		host := serve(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			if r.URL.Path == "/v2/_catalog" {
				w.WriteHeader(status)
			}
		})
		_, err := newClient(t, Settings{}, "").Repositories(t.Context(), host)
		expect(t, err, want)
	}
}
