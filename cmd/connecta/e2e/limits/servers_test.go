package limits

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func serve(t *testing.T, handler http.HandlerFunc) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// redirecting stands as many redirects before a handler as the parameter left says.
func redirecting(handler http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if left, _ := strconv.Atoi(r.URL.Query().Get("left")); left > 0 {
			http.Redirect(w, r, fmt.Sprint(r.URL.Path, "?left=", left-1), http.StatusTemporaryRedirect)
		} else {
			handler.ServeHTTP(w, r)
		}
	}
}

func TestTheLimitsOfAServer(t *testing.T) {
	t.Parallel()
	server, headerBytes := mockmcp.New(mockmcp.Options{}), new(atomic.Int32)
	url := serve(t, redirecting(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Long", letters(int(headerBytes.Load())))
		server.ServeHTTP(w, r)
	})))
	connectors := "connectors:\n  s: {url: " + url + "}\n"
	for past := range 2 {
		count, depth := documented(t, "`x-mcp-header` in one schema")+past, documented(t, "`x-mcp-header` in one schema #2")+past
		wide := `{"type":"object","properties":{` + list(count, `"p#":{"type":"string","x-mcp-header":"P#"}`) + `}}`
		deep := strings.Repeat(`{"type":"object","properties":{"a":`, depth) + `{"type":"string","x-mcp-header":"A"}` + strings.Repeat("}}", depth)
		server.AddTools(mockmcp.Tool{Name: fmt.Sprint("wide", count), ReadOnly: true, Schema: wide}, mockmcp.Tool{Name: fmt.Sprint("deep", depth), ReadOnly: true, Schema: deep})
		connectors += fmt.Sprintf("  hops%d: {url: '%s/mcp?left=%[1]d', redirects: same-origin}\n", documented(t, "Redirects")+past, url)
	}
	server.AddTools(sized("text", text), sized("nested", func(n int) mockmcp.Reply {
		const around = 3 // the message, its result and _meta
		return mockmcp.Result(`{"content":[],"_meta":{"a":` + strings.Repeat("[", n-around) + strings.Repeat("]", n-around) + `}}`)
	}))
	s := start(t, connectors+"results: {maxStashBytes: 1000000}")
	named := func(format string) func(int) string {
		return func(size int) string { return s.Read(fmt.Sprintf(format, size), `{}`).String() }
	}
	headers := func(requestBytes int) func(int) string {
		return func(size int) string {
			headerBytes.Store(int32(size))
			defer headerBytes.Store(0)
			return s.Read("s.sleep", `{"a":"`+letters(requestBytes)+`"}`).String()
		}
	}
	s.hold(t, limits{
		"A reply":                         {refusal: failed, margin: 200, try: s.read("s.text")},
		"Nesting of a reply":              {refusal: failed, try: s.read("s.nested")},
		"Headers of a reply":              {refusal: failed, margin: 1 << 10, try: headers(0)},
		"Headers of a reply #2":           {refusal: failed, margin: 8 << 10, try: headers(100_000)},
		"`x-mcp-header` in one schema":    {refusal: failed, try: named("s.wide%d")},
		"`x-mcp-header` in one schema #2": {refusal: failed, try: named("s.deep%d")},
		"Redirects":                       {refusal: failed, try: named("hops%d.echo")},
	})
	hold(t, limits{
		"A reply #2": {refusal: failed, margin: 200, large: true, try: func(size int) string {
			return start(t, connectors+"results: {maxStashBytes: 1000000000}").read("s.text")(size)
		}},
		"A server's own requests, answered at once": {refusal: heldBack, try: func(size int) string { return flood(t, size) }},
		"Children of one connector":                 {refusal: "stopped", large: true, try: func(size int) string { return children(t, size) }},
	})
}

// flood has a server ask so many things at once, and be slow to take the answers.
func flood(t *testing.T, count int) string {
	server, answers := mockmcp.New(mockmcp.Options{Era: mockmcp.Legacy}), new(atomic.Int32)
	until, release := context.WithCancel(t.Context())
	server.AddTools(mockmcp.Tool{Name: "flood", ReadOnly: true, Handle: func(_ context.Context, c *mockmcp.Call) mockmcp.Reply {
		var asking sync.WaitGroup
		for range count {
			asking.Go(func() { c.Ask(until, "ping") })
		}
		asking.Wait()
		return mockmcp.Text("done")
	}})
	s := start(t, "connectors: {s: {url: "+serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte(`"ask-`)) {
			answers.Add(1)
			<-until.Done()
		}
		server.ServeHTTP(w, r)
	})+"}}")
	var calling sync.WaitGroup
	defer calling.Wait()
	defer release()
	calling.Go(func() { s.Read("s.flood", `{}`).Want("content.0.text", `"done"`) })
	return crowd(t, "A server's own requests, answered at once", count, func() int { return int(answers.Load()) })
}

// team lists so many maintainers, p0 and up.
func team(count int) string {
	return "\nmaintainers: [ann, " + list(count, "p#") + "]\nauth: [{type: bearer, people: {ann: " + annToken + ", " + list(count, "p#: #-"+annToken) + "}}]\n"
}

func tokenOf(person int) string { return fmt.Sprint(person, "-", annToken) }

// children has so many people each start a child, and says whether the first one's was stopped.
func children(t *testing.T, count int) string {
	g := startAsIs(t, "connectors: {s: {isolation: caller, "+rig.Stdio(mockmcp.NewChild(t, mockmcp.Options{}))+"}}"+team(count)).Gateway
	defer g.Stop()
	for person := range count {
		g.Client("/mcp", tokenOf(person)).Write("s.write", `{}`).Want("content.0.text", `"1"`)
	}
	return when(g.Client("/mcp", tokenOf(0)).Write("s.write", `{}`).At("content.0.text").Is("1"), "stopped")
}

// paged answers a list in so many pages. Page writes each around its cursor member.
func paged(pages int, page func(number int, cursor string) string) mockmcp.Handler {
	return func(_ context.Context, c *mockmcp.Call) mockmcp.Reply {
		number, _ := strconv.Atoi(c.Params.Get("cursor").Text())
		if number+1 < pages {
			return mockmcp.Result(page(number, fmt.Sprintf(`"nextCursor":"%d",`, number+1)))
		}
		return mockmcp.Result(page(number, ""))
	}
}

// share is one of so many nearly equal parts of a size.
func share(size, parts, part int) int { return (size + part) / parts }

func TestTheLimitsOfAListing(t *testing.T) {
	t.Parallel()
	listed := func(pages int, page func(number int, cursor string) string) string {
		server := mockmcp.Start(t, mockmcp.Options{Silent: true})
		server.Handle("tools/list", paged(pages, page))
		s := start(t, "connectors: {s: {url: "+server.URL+"}}")
		defer s.Stop()
		return s.Read("s.echo", `{}`).String()
	}
	const echo = `{"name":"echo","annotations":{"readOnlyHint":true}}`
	hold(t, limits{
		"A listing": {refusal: "over 100000", large: true, try: func(size int) string {
			return listed(1, func(int, string) string { return `{"tools":[` + echo + "," + list(size-1, `{"name":"t#"}`) + `]}` })
		}},
		"A listing #2": {refusal: "over 33554432", large: true, margin: 1000, try: func(size int) string {
			return listed(8, func(number int, cursor string) string {
				return padded(fmt.Sprintf(`{%s"tools":[%s,{"name":"t%d","title":"~"}]}`, cursor, echo, number), share(size, 8, number))
			})
		}},
		"A listing #3": {refusal: "over 10000 pages", large: true, try: func(size int) string {
			return listed(size, func(number int, cursor string) string {
				return fmt.Sprintf(`{%s"tools":[%s,{"name":"t%d"}]}`, cursor, echo, number)
			})
		}},
	})
}

func TestTheLimitsOfResources(t *testing.T) {
	t.Parallel()
	server := mockmcp.Start(t, mockmcp.Options{Era: mockmcp.Legacy})
	answer := func(method, result string) {
		server.Handle(method, func(context.Context, *mockmcp.Call) mockmcp.Reply { return mockmcp.Result(result) })
	}
	answer("initialize", `{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"resources":{}},"serverInfo":{"name":"a","version":"1"}}`)
	s, serial := start(t, "connectors: {s: {url: "+server.URL+"}}"), 0
	const template = `{"uriTemplate":"d://h%d/{id}"}`
	// Each read is of a new host, so that no earlier listing admits it.
	read := func(resources mockmcp.Handler, otherTemplates, id, content string) string {
		serial++
		server.Handle("resources/list", resources)
		answer("resources/templates/list", `{"resourceTemplates":[`+otherTemplates+fmt.Sprintf(template, 10+serial)+`]}`)
		answer("resources/read", `{"contents":[`+content+`]}`)
		return s.run(`return (await connecta.read("resource://s/d%%3A%%2F%%2Fh%d%%2F%s")).contents.length`, 10+serial, id)
	}
	empty := func(_ int, cursor string) string { return `{` + cursor + `"resources":[]}` }
	none := paged(1, empty)
	s.hold(t, limits{
		"A listing of resources": {refusal: "over 1000 pages", try: func(size int) string { return read(paged(size, empty), "", "a", "") }},
		"A listing of resources #2": {refusal: "16777216 bytes", try: func(size int) string {
			return read(paged(4, func(number int, cursor string) string {
				return padded(`{`+cursor+`"resources":[{"uri":"d://a","name":"~"}]}`, share(size, 4, number))
			}), "", "a", "")
		}},
		"Characters compared to match a resource's templates": {refusal: "resource_match_budget_exceeded", try: func(size int) string {
			uri, own := len("d://h11/")+4000, len("d://h11/{id}")
			first := `{"uriTemplate":"` + padded("e://h/~{id}", size-62*(uri+own)-uri) + `"},`
			return read(none, first+strings.Repeat(`{"uriTemplate":"e://h11/{id}"},`, 61), letters(4000), "")
		}},
		"`{ all: true }`; a resource #2": {refusal: "result_too_large", try: func(size int) string {
			return read(none, "", "a", padded(`{"uri":"d://a","text":"~"}`, size))
		}},
		"A resource's address": {refusal: "at most 8192", try: func(size int) string {
			return read(none, "", letters(size-len("resource://s/d%3A%2F%2Fh11%2F")), "")
		}},
	})
}
