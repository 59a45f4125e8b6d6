package connpool_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/connecta/connecta/adapters/connpool"
)

func TestALaneSendsWhatNetHTTPSends(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method == http.MethodDelete && len(body) == 0 {
			r.Header.Del("Content-Length") // 0 means the same as none
		}
		fmt.Fprintf(w, "%s %s %s %q %q", r.Method, r.Host, r.RequestURI, r.Header, body)
	}))
	var m connpool.Message
	lanes, standard := serve(t, server, false, &m), connpool.New(nil, 10*time.Second)
	t.Cleanup(standard.Close)
	for _, target := range []string{"", "/a%2Fb/../c//d/?q=a+b%20c&&r", "//other/x", "/a/https://other/x", "/a?next=https://other/x", "?next=https://other/x", "/a?", "/é;v=1"} {
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
			for _, body := range [][]byte{nil, []byte("{}")} {
				m.URL, _ = url.Parse(server.URL + target)
				m.Method, m.Body, m.Header = method, body, http.Header{"User-Agent": {"test"}, "Cookie": {"a=1; b; c=\"x y\""}, "X-Two": {"a", "b"}}
				if body != nil {
					m.Header.Set("Content-Type", "application/json")
				}
				if got, want := fetch(t, lanes, m), fetch(t, standard, m); got != want {
					t.Errorf("\n got %s\nwant %s", got, want)
				}
			}
		}
	}
}
