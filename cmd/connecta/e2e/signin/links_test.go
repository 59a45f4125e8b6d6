package signin

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/connecta/connecta/fixtures/rig"
)

const deadLink = "That link has expired or has already been used."

func TestALinkSurvivesPreviewsAndSignsInOneBrowser(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, connectors)
	link := g.LoginLink("")
	if !strings.HasPrefix(link, g.Origin+"/") {
		t.Fatalf("the link is %s", link)
	}
	var racers sync.WaitGroup
	var winners atomic.Int32
	var pages []rig.Page
	for range 8 {
		b := g.Browser()
		pages = append(pages, b.Get(link))
		wantSignedOut(t, b)
	}
	for _, page := range pages {
		want(t, page, http.StatusOK, "Sign in as owner")
		racers.Go(func() {
			if next := page.Submit("Sign in"); next.Status == http.StatusOK {
				winners.Add(1)
			} else {
				want(t, next, http.StatusBadRequest, deadLink)
			}
		})
	}
	if racers.Wait(); winners.Load() != 1 {
		t.Errorf("%d browsers were signed in", winners.Load())
	}
	want(t, g.Browser().Get(link), http.StatusBadRequest, deadLink)

	late := g.Browser().Get(g.LoginLink("owner"))
	pass(t, g, 10*time.Minute)
	want(t, late.Submit("Sign in"), http.StatusBadRequest, deadLink)
}

func TestALinkMadeBeforeTheFirstStartWorks(t *testing.T) {
	t.Parallel()
	g := rig.New(t, "listen: 127.0.0.1:9999\n"+connectors)
	path, found := strings.CutPrefix(g.LoginLink(""), "http://127.0.0.1:9999")
	if !found {
		t.Fatalf("the link is %s", path)
	}
	g.Serve()
	b := g.Browser()
	if to := b.Get(path).Submit("Sign in").URL.Path; to != "/" {
		t.Errorf("the link leads to %s, and not to the dashboard", to)
	}
	wantSignedIn(t, b, "owner")
}

func TestLoginSaysWhomItCanSignIn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ config, args, says string }{
		{bearerTeam, "login", "one of alice, bob, nora"},
		{bearerTeam, "login owner", "links are for alice, bob, nora"},
		{"auth: [{type: open}]\nconnectors: {}", "login", "auth has neither"},
	} {
		output := rig.Run(t, rig.New(t, c.config).Command(strings.Fields(c.args)...))
		if output.Code == 0 || output.Stdout != "" || !strings.Contains(output.Stderr, c.says) {
			t.Errorf("%s: %+v", c.args, output)
		}
	}
}

func TestAWaitingBrowserGoesOn(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, connectors)
	target := "/account?a=b&c=%2F" + strings.Repeat("&x", 1000)
	wantAt := func(page rig.Page, uri string) {
		t.Helper()
		if page.URL.String() != g.Origin+uri {
			t.Errorf("the browser went to %s, want %s", page.URL, uri)
		}
	}
	wantAt(g.Browser().Get(target).Submit("Sign in", "link", " "+g.LoginLink("")+"\n"), target)

	b := g.Browser()
	waiting := b.Get(target)
	wantAt(b.Get(g.LoginLink("")).Submit("Sign in"), target)
	wantAt(b.Get(waiting.URL.String()), target)

	b.StopAt = "http" // so that no redirect is followed
	for _, foreign := range []string{"https://other.test/", "//other.test", `/\other.test`, "/\t/other.test", "other.test", "javascript:1", "/" + strings.Repeat("x", 3000)} {
		if to := b.Get("/signin?return=" + url.QueryEscape(foreign)).Header.Get("Location"); to != "/" {
			t.Errorf("%q leads to %q", foreign, to)
		}
	}
}
