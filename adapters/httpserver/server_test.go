package httpserver_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/connecta/connecta/adapters/httpserver"
)

func serve(t *testing.T, handler http.HandlerFunc) (*httpserver.Server, string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := httpserver.Serve(listener, handler, slog.New(slog.DiscardHandler))
	t.Cleanup(server.Close)
	return server, listener.Addr().String()
}

// serveBoth returns our address and net/http's, and the TLS configuration of their clients.
func serveBoth(t *testing.T, handler http.HandlerFunc, secure bool) (ours, theirs string, config *tls.Config) {
	standard := httptest.NewUnstartedServer(handler)
	standard.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(standard.Close)
	server, ours := serve(t, handler)
	if !secure {
		standard.Start()
		return ours, standard.Listener.Addr().String(), nil
	}
	standard.StartTLS()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server.Also(listener, &tls.Config{Certificates: standard.TLS.Certificates, NextProtos: []string{"h2", "http/1.1"}})
	config = standard.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	config.ServerName = "127.0.0.1"
	return listener.Addr().String(), standard.Listener.Addr().String(), config
}

// overBoth runs a test in cleartext, and over TLS.
func overBoth(t *testing.T, handler http.HandlerFunc, test func(t *testing.T, ours, theirs func() client)) {
	t.Parallel()
	for name, secure := range map[string]bool{"cleartext": false, "TLS": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ours, theirs, config := serveBoth(t, handler, secure)
			dialer := func(address string) func() client {
				return func() client {
					c := dial(t, address)
					if secure {
						c.Conn = tls.Client(c.Conn, config)
						c.reader.Reset(c.Conn)
					}
					return c
				}
			}
			test(t, dialer(ours), dialer(theirs))
		})
	}
}

type client struct {
	net.Conn
	*testing.T
	reader *bufio.Reader
}

func dial(t *testing.T, address string) client {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	return client{conn, t, bufio.NewReader(conn)}
}

func (c client) send(text string) { _, _ = io.WriteString(c.Conn, text) }

// answer returns the next final response's status and body.
func (c client) answer() string {
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return "no response"
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusContinue {
		return c.answer()
	}
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", response.Header["X-Two"], " ", string(body))
}

func post(headers, body string) string {
	return fmt.Sprintf("POST /mcp/a%%20b?q=1 HTTP/1.1\r\nHost: example.com\r\n%sContent-Length: %d\r\n\r\n%s", headers, len(body), body)
}

func describe(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	w.Header()["X-Two"] = []string{"a", "b"}
	w.WriteHeader(http.StatusTeapot)
	fmt.Fprintf(w, "%s %s %q %s %q %d %q %v %v", r.Method, r.Host, r.URL.Path, r.URL.RawQuery, r.Header, r.ContentLength, body, err, r.TLS != nil)
	if r.Header["X-Flush"] != nil {
		_ = http.NewResponseController(w).Flush()
		_ = http.NewResponseController(w).Flush()
		fmt.Fprint(w, r.Header.Get("X-Flush"))
	}
}

var requests = []string{
	post("", "{}"),
	post("", ""),
	post("X-Flush: more\r\n", "{}"),
	post("X-Flush:\r\n", "{}"),
	post("authorization:  Bearer x \r\nAccept: a\r\nX-Empty:\r\n", `{"a":"\r\n\r\n"}`),
	post("Authorization: one\r\nAuthorization: two\r\n", "{}"),
	post("Content-Type: a\r\nContent-Type: b\r\n", "{}"),
	post("X-Folded: a\r\n b\r\n", "{}"),
	post("X-Long: "+strings.Repeat("h", 20_000)+"\r\n", "{}"),
	post("Expect: 100-continue\r\n", "{}"),
	post("", strings.Repeat("b", 30_000)),
	post("", strings.Repeat("b", 300_000)),
	"POST /c HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n",
	"POST /bare HTTP/1.1\nHost: h\nContent-Length: 2\n\n{}",
	"POST http://other/x HTTP/1.1\r\nHost: h\r\nContent-Length: 0\r\n\r\n",
	"POST //x/../y HTTP/1.1\r\nHost: h\r\n\r\n",
	"GET /health HTTP/1.1\r\nHost: h\r\n\r\n",
}

var malformed = []string{
	post("Content-Length: 3\r\n", "{}"),
	post("Host: second\r\n", "{}"),
	post("Bad Name: x\r\n", "{}"),
	post("X-Control: a\x01b\r\n", "{}"),
	post("Transfer-Encoding: gzip\r\n", "{}"),
	"POST /%zz HTTP/1.1\r\nHost: h\r\nContent-Length: 0\r\n\r\n",
	"POST / HTTP/1.1\r\nContent-Length: 0\r\n\r\n",
	"POST / HTTP/1.1\r\nHost: h\r\nContent-Length: +2\r\n\r\n{}",
	"POST / HTTP/1.0\r\nContent-Length: 2\r\n\r\n{}",
	"not http at all\r\n\r\n",
}

func TestEveryRequestIsAnsweredAsNetHTTPWouldAnswerIt(t *testing.T) {
	overBoth(t, describe, compareConversations)
}

func compareConversations(t *testing.T, ours, theirs func() client) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 150 {
		conversation := []string{requests[0], requests[round%len(requests)], requests[random.IntN(len(requests))]}
		if round%2 == 0 {
			conversation[1+random.IntN(2)] = malformed[round/2%len(malformed)]
		}
		a, b := ours(), theirs()
		pipelined := round%3 == 0
		if pipelined {
			go a.send(strings.Join(conversation, ""))
			go b.send(strings.Join(conversation, ""))
		}
		for _, request := range conversation {
			if !pipelined {
				cut := random.IntN(len(request))
				a.send(request[:cut])
				a.send(request[cut:])
				b.send(request)
			}
			if got, want := a.answer(), b.answer(); got != want {
				t.Fatalf("round %d: %.200q\n got %.300s\nwant %.300s", round, request, got, want)
			}
		}
		a.Close()
		b.Close()
	}
}

func TestOnlyPlainPostsStayWithFastHTTP(t *testing.T) {
	overBoth(t, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		fmt.Fprint(w, r.Context().Value(http.ServerContextKey) != nil)
	}, func(t *testing.T, ours, _ func() client) {
		c := ours()
		for i, want := range []string{"false", "false", "true", "true"} {
			c.send([]string{requests[0], requests[4], "GET / HTTP/1.1\r\nHost: h\r\n\r\n", requests[0]}[i])
			if got := c.answer(); got != "200 [] "+want {
				t.Errorf("request %d was served by net/http: %s, want %s", i, got, want)
			}
		}
	})
}

func TestATLSListenerSpeaksHTTP2AndExplainsCleartext(t *testing.T) {
	t.Parallel()
	address, _, config := serveBoth(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto) }, true)
	transport := &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: true}
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Post("https://"+address, "text/plain", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != "HTTP/2.0" {
		t.Errorf("the request came by %s", body)
	}
	c := dial(t, address)
	if c.send(requests[0]); !strings.HasPrefix(c.answer(), "400 [] Client sent an HTTP request to an HTTPS server") {
		t.Error("cleartext was not explained")
	}
}

func TestAHandlerCanRefuseABodyThatNeverComes(t *testing.T) {
	t.Parallel()
	_, address := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	c := dial(t, address)
	c.send("POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 999999999\r\n\r\n")
	if got := c.answer(); got != "401 [] " {
		t.Errorf("got %q", got)
	}
}

func TestAHangUpEndsTheRequestsContext(t *testing.T) {
	steps := map[bool]chan struct{}{false: make(chan struct{}), true: make(chan struct{})}
	overBoth(t, func(_ http.ResponseWriter, r *http.Request) {
		steps[r.TLS != nil] <- struct{}{}
		<-r.Context().Done()
		steps[r.TLS != nil] <- struct{}{}
	}, func(_ *testing.T, ours, _ func() client) {
		c := ours()
		_, secure := c.Conn.(*tls.Conn)
		c.send(requests[0])
		<-steps[secure]
		c.Close()
		<-steps[secure]
	})
}

func TestARequestSentDuringASlowOneIsNotLost(t *testing.T) {
	t.Parallel()
	began := make(chan struct{}, 3)
	_, address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		began <- struct{}{}
		time.Sleep(120 * time.Millisecond)
		_, _ = io.Copy(w, r.Body)
		fmt.Fprint(w, " ", r.Context().Err())
	})
	c := dial(t, address)
	c.send(post("", "first"))
	<-began
	c.send(post("", "second"))
	got := c.answer() + ", " + c.answer()
	c.send(post("", "third"))
	if got += ", " + c.answer(); got != "200 [] first <nil>, 200 [] second <nil>, 200 [] third <nil>" {
		t.Errorf("got %s", got)
	}
}

func TestAFlushedResponseArrivesBeforeItEnds(t *testing.T) {
	t.Parallel()
	seen := make(chan struct{})
	_, address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "early")
		_ = http.NewResponseController(w).Flush()
		<-seen
		fmt.Fprintln(w, "late")
	})
	c := dial(t, address)
	c.send(requests[0])
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body := bufio.NewReader(response.Body)
	early, _ := body.ReadString('\n')
	close(seen)
	if late, err := io.ReadAll(body); early != "early\n" || string(late) != "late\n" || err != nil {
		t.Errorf("got %q, then %q, error %v", early, late, err)
	}
}

func TestAPanicEndsOnlyItsConnection(t *testing.T) {
	t.Parallel()
	_, address := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.ContentLength == 0 {
			panic("on purpose")
		}
	})
	a, b := dial(t, address), dial(t, address)
	a.send(post("", ""))
	first := a.answer()
	b.send(post("", "{}"))
	if second := b.answer(); first != "no response" || second != "200 [] " {
		t.Errorf("got %q, then %q", first, second)
	}
}

func TestShutdownLetsARequestFinish(t *testing.T) {
	t.Parallel()
	began := make(chan struct{})
	server, address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		close(began)
		time.Sleep(100 * time.Millisecond)
		fmt.Fprint(w, r.Context().Err())
	})
	dial(t, address) // an idle connection does not hold it up
	c := dial(t, address)
	c.send(requests[0])
	<-began
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	if err, got := server.Shutdown(ctx), c.answer(); err != nil || got != "200 [] <nil>" {
		t.Errorf("got %q, error %v", got, err)
	}
}

func TestAFlushToAClientThatHasGoneFails(t *testing.T) {
	t.Parallel()
	failed := make(chan bool)
	_, address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		var err error
		for i := 0; err == nil && i < 1000; i++ { // the first writes may precede the peer's reset
			_, _ = io.WriteString(w, "more")
			err = http.NewResponseController(w).Flush()
			time.Sleep(time.Millisecond)
		}
		failed <- err != nil
	})
	c := dial(t, address)
	c.send("POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 0\r\n\r\n")
	if c.Close(); !<-failed {
		t.Error("every flush succeeded")
	}
}
