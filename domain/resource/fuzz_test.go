package resource

import (
	"net/url"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/mutate"
)

// FuzzATemplateAdmitsNoOtherOriginOrParent fills any template, which a server writes, with what a program may choose.
func FuzzATemplateAdmitsNoOtherOriginOrParent(f *testing.F) {
	mutate.Add(f, "pages/{+path}", "https://a.example/pages/a/b%20c")
	mutate.Add(f, "{id}/x{.ext}{?q,r:3}", "https://a.example/7/x.md?q=1&r=abc")
	mutate.Add(f, "a{/p*}-{;k}{#f}", "https://a.example/a/b/../c-;k=1#d")
	f.Fuzz(func(t *testing.T, template, uri string) {
		const base = "https://a.example/"
		route, failure := ParseRoute("resource://s/" + url.PathEscape(uri))
		if failure != nil {
			return
		}
		if route.URI != uri {
			t.Errorf("the address of %q is read as %q", uri, route.URI)
		}
		if NewListing(nil, []string{base + template}).Admit(route) != nil {
			return
		}
		path, _, _ := strings.Cut(strings.ReplaceAll(uri, "#", "?"), "?")
		if !strings.HasPrefix(uri, base) || strings.Contains(path+"/", "/../") {
			t.Errorf("%q admits %q", template, uri)
		}
	})
}
