package bridge

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/connecta/connecta/domain/rawjson"
)

const (
	modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}`
	ping       = `{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`
	pong       = `{"jsonrpc":"2.0","id":9007199254740993,"result":{"n":1.10}}`
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func at(url string) func(context.Context, bool) (Endpoint, error) {
	return func(context.Context, bool) (Endpoint, error) { return Endpoint{url, "secret"}, nil }
}

func options(locate func(context.Context, bool) (Endpoint, error)) Options {
	return Options{Locate: locate, Logger: slog.New(slog.DiscardHandler)}
}

// relayAll returns the lines that an input leads to.
func relayAll(t *testing.T, locate func(context.Context, bool) (Endpoint, error), input string) []string {
	t.Helper()
	var out bytes.Buffer
	if err := Relay(t.Context(), strings.NewReader(input), &out, options(locate)); err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(out.String(), func(c rune) bool { return c == '\n' })
}

func answer(status int, media, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", media)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestRepliesCrossAsWritten(t *testing.T) {
	t.Parallel()
	const progress = `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progress":0.50}}`
	for name, c := range map[string]struct {
		input   string
		gateway http.HandlerFunc
		want    []string
	}{
		"sloppy input":  {"\uFEFF\r\n \n" + ping + "\r\n", answer(200, "application/json", pong+"\n"), []string{pong}},
		"indented JSON": {ping, answer(200, "application/json", strings.ReplaceAll(pong, ",", ",\r\n  ")), []string{pong}},
		"events": {ping, answer(200, "text/event-stream; charset=utf-8", ": hi\n\ndata: noise\n\ndata: "+progress+"\n\ndata: "+pong+"\n\ndata: "+pong+"\n\n"),
			[]string{progress, pong}},
		"batch":                {"[" + ping + "]", answer(200, "application/json", "["+pong+"]"), []string{"[" + pong + "]"}},
		"notification":         {`{"jsonrpc":"2.0","method":"notifications/initialized"}`, answer(202, "", ""), []string{}},
		"refused notification": {`{"jsonrpc":"2.0","method":"notifications/initialized"}`, answer(500, "", ""), []string{}},
		"refusal with no id": {ping, answer(503, "application/json", `{"jsonrpc":"2.0","error":{"code":-33001,"message":"Full.","data":{"n":1e2}}}`),
			[]string{`{"jsonrpc":"2.0","id":9007199254740993,"error":{"code":-33001,"message":"Full.","data":{"n":1e2}}}`}},
		"refused batch": {`[{"id":"a","method":"ping"},{"method":"notifications/x"},{"id":2,"method":"ping"}]`,
			answer(400, "application/json", `{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":"No."}}`),
			[]string{`[{"jsonrpc":"2.0","id":"a","error":{"code":1,"message":"No."}},{"jsonrpc":"2.0","id":2,"error":{"code":1,"message":"No."}}]`}},
	} {
		if diff := cmp.Diff(c.want, relayAll(t, at(serve(t, c.gateway)), c.input)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestEachFailureIsOneErrorWithTheRequestsIDAndNothingIsResent(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		gateway http.HandlerFunc
		says    string
	}{
		{answer(401, "application/json", `{"error":{"code":"host_auth_required","message":"x"}}`), "CONNECTA_TOKEN"},
		{answer(307, "", ""), "No redirect is followed"},
		{answer(502, "text/html", "<html>"), "may have run"},
		{answer(200, "text/html", "<html>"), "no response"},
		{answer(200, "application/json", `{"status":"ok"}`), "no response"},
		{answer(202, "", ""), "no response"},
		{answer(200, "text/event-stream", "data: "+pong[:20]), "no response"},
		{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "may have run"},
	} {
		var posts atomic.Int32
		url := serve(t, func(w http.ResponseWriter, r *http.Request) { posts.Add(1); c.gateway(w, r) })
		lines := relayAll(t, at(url), ping)
		if len(lines) != 1 || !strings.Contains(lines[0], `"id":9007199254740993,"error"`) || !strings.Contains(lines[0], c.says) || posts.Load() != 1 {
			t.Errorf("%d POSTs gave %q, want one error with %q", posts.Load(), lines, c.says)
		}
	}
}

func TestABadLineIsRefusedAndTheNextWorks(t *testing.T) {
	t.Parallel()
	huge := `{"method":"ping","params":{"text":"` + strings.Repeat("x", maxMessageBytes) + `"},"id":"last"}`
	lines := relayAll(t, at(serve(t, answer(200, "application/json", pong))), "hello\n"+`{"id":7,"params":{oops}}`+"\n"+huge+"\n"+ping)
	want := []string{`"2.0","error":{"code":-32700`, `"id":7,"error":{"code":-32700`, `"id":"last","error":{"code":-32600`, pong}
	if !cmp.Equal(lines, want, cmp.Comparer(func(a, b string) bool { return strings.Contains(a, b) || strings.Contains(b, a) })) {
		t.Errorf("got %q", lines)
	}
}

func TestAMessageThatWentUnreadGoesToTheGatewaysNewPlace(t *testing.T) {
	t.Parallel()
	var gone Endpoint
	current := Endpoint{serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer new" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, pong)
	}), "old"}
	closed := httptest.NewServer(nil)
	gone.URL = closed.URL
	closed.Close()
	left := Endpoint{serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a token went to a port that the gateway had left") }), "old"}
	places := []Endpoint{left, gone, gone, current}
	lines := relayAll(t, func(_ context.Context, refused bool) (next Endpoint, _ error) {
		if refused {
			places[0].Token = "new"
		}
		if next = places[0]; len(places) > 1 {
			places = places[1:]
		}
		return next, nil
	}, ping)
	if !cmp.Equal(lines, []string{pong}) {
		t.Errorf("got %q", lines)
	}
}

func TestRequestsRunAtOnceAndFinishAfterTheInputEnds(t *testing.T) {
	t.Parallel()
	const count = 40
	var arrived sync.WaitGroup
	arrived.Add(count)
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		arrived.Done()
		arrived.Wait()
		fmt.Fprint(w, pong)
	})
	if lines := relayAll(t, at(url), strings.Repeat(ping+"\n", count)); strings.Join(lines, "") != strings.Repeat(pong, count) {
		t.Errorf("got %q", lines)
	}
}

// conversation relays in the background. hangUp ends the input, and waits.
func conversation(t *testing.T, url string) (say func(string), replies <-chan string, hangUp func()) {
	in, input := io.Pipe()
	out, done := make(lineChannel, 16), make(chan error)
	go func() { done <- Relay(t.Context(), in, out, options(at(url))) }()
	return func(line string) { fmt.Fprintln(input, line) }, out, func() {
		input.Close()
		if err := <-done; err != nil {
			t.Error(err)
		}
	}
}

type lineChannel chan string

func (c lineChannel) Write(p []byte) (int, error) {
	c <- string(p)
	return len(p), nil
}

func TestHeadersFollowTheEra(t *testing.T) {
	t.Parallel()
	seen := make(chan string, 1)
	say, replies, hangUp := conversation(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- strings.Join([]string{r.Header.Get("Mcp-Protocol-Version"), r.Header.Get("Mcp-Method"), r.Header.Get("Mcp-Name")}, "|")
		fmt.Fprint(w, `{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18"}}`)
	}))
	defer hangUp()
	for _, step := range [][2]string{
		{`"server/discover","params":{` + modernMeta + `}`, "2026-07-28|server/discover|"},
		{`"ping"`, "||"},
		{`"initialize","params":{"protocolVersion":"2099-01-01"}`, "||"},
		{`"tools/call","params":{"name":"a"}`, "2025-06-18||"},
		{`"tools/call","params":{"name":"a",` + modernMeta + `}`, "2026-07-28|tools/call|a"},
		{`"resources/read","params":{"uri":"skill://a/b",` + modernMeta + `}`, "2026-07-28|resources/read|skill://a/b"},
		{`"tools/call","params":{"name":"é\n",` + modernMeta + `}`, "2026-07-28|tools/call|=?base64?w6kK?="},
	} {
		say(`{"jsonrpc":"2.0","id":1,"method":` + step[0] + `}`)
		if <-replies; len(seen) == 0 {
			t.Errorf("%s was not sent", step[0])
		} else if got := <-seen; got != step[1] {
			t.Errorf("%s has headers %s, want %s", step[0], got, step[1])
		}
	}
}

func TestCancellationEndsOnePostAndSilencesIt(t *testing.T) {
	t.Parallel()
	for meta, want := range map[string][]string{modernMeta: {"hung up"}, "": {"notified", "hung up"}} {
		events, release := make(chan string, 8), make(chan struct{})
		say, replies, hangUp := conversation(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			id := rawjson.Trusted(body).Get("id")
			if !id.Exists() {
				events <- "notified"
				w.WriteHeader(http.StatusAccepted)
				return
			}
			events <- "arrived"
			select {
			case <-r.Context().Done():
				events <- "hung up"
			case <-release:
				fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{}}`, id.Raw)
			}
		}))
		for _, id := range []string{`1`, `"1"`} {
			say(`{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{` + meta + `}}`)
			<-events
		}
		say(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`)
		say(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"\u0031"}}`)
		for _, event := range want {
			if got := <-events; got != event {
				t.Errorf("the gateway saw %q, want %q", got, event)
			}
		}
		close(release)
		hangUp()
		if reply := <-replies; !strings.Contains(reply, `"id":1,"result"`) || len(replies)+len(events) > 0 {
			t.Errorf("got %s, %d more replies and %d more events", reply, len(replies), len(events))
		}
	}
}
