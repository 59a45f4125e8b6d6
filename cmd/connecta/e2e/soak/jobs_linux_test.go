package soak

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/connecta/connecta/fixtures/rig"
)

const (
	repeats = 5
	// impatience is how long a caller waits for what hangs.
	impatience = 20 * time.Millisecond
	forever    = `{"ms":3600000}`
	// longWait is enough for a program to step aside.
	longWait    = 150 * time.Millisecond
	busyWorkers = `connecta_workers{state="busy"}`
)

// troubled are the connectors that restart or move. A call to one may fail, but must be answered.
var troubled = []string{"child", "sessions", "sse", "secure", "moved-child", "moved-remote", "moved-sse", "moved-secure"}

var jobs = []func(*soak, rig.Client){
	(*soak).call, (*soak).callTroubled, (*soak).runProgram, (*soak).search, (*soak).page,
	(*soak).follow, (*soak).askHistory, (*soak).timeOut, (*soak).hangUp, (*soak).leaveMidRequest,
	(*soak).waitInProgram, (*soak).stream, (*soak).readLarge,
}

var resultID = regexp.MustCompile(`resultId\\?":\\?"([^"\\]+)`)

func program(code string) string { return `{"code":` + rig.Quote(code) + `}` }

func (s *soak) call(c rig.Client) {
	for range repeats {
		c.Read("steady.echo", `{"id":9007199254740993}`).Want("content.0.text", rig.Quote(`{"id":9007199254740993}`))
		c.Write("steady.write", `{}`).Want("isError", "")
		c.Read("api.get", `{"id":"7"}`).Want("isError", "")
		c.Read("steady.fail", `{}`).Want("isError", "true")
	}
}

func (s *soak) callTroubled(c rig.Client) {
	for _, id := range troubled {
		c.Read(id+".echo", `{}`)
		c.Write(id+".add_tool", `{"name":"added"}`)
	}
}

func (s *soak) runProgram(c rig.Client) {
	c.Tool("execute_code", program(`const all = await Promise.all([1, 2, 3].map(n => connecta.call("steady.echo", {n})));
		return all.reduce((sum, r) => sum + r.data.n, 0)`)).Want("structuredContent.result", "6")
}

// waitInProgram has one program step aside and come back, and leaves another there.
func (s *soak) waitInProgram(c rig.Client) {
	c.Tool("execute_code", program(fmt.Sprintf(`await connecta.call("steady.sleep", {ms: %d}); return 1`, longWait.Milliseconds()))).Want("structuredContent.result", "1")
	ctx, cancel := context.WithTimeout(s.t.Context(), longWait)
	defer cancel()
	s.abandonProgram(ctx, c)
}

func (s *soak) abandonProgram(ctx context.Context, c rig.Client) {
	c.Modern = true // so that hanging up cancels
	_, _ = c.TryRequest(ctx, "tools/call", `"name":"execute_code","arguments":`+program(`await connecta.call("steady.sleep", `+forever+`)`))
}

// wantNoPlaceLost has as many programs wait at once as one caller may have.
func (s *soak) wantNoPlaceLost() {
	const most = 4
	var waiting sync.WaitGroup
	defer waiting.Wait()
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	for range most {
		waiting.Go(func() { s.abandonProgram(ctx, s.owner) })
	}
	rig.Eventually(s.t, "the programs wait aside", func() bool { return s.metrics()[busyWorkers] == most })
}

// stream takes answers as event streams, on a connection that is kept.
func (s *soak) stream(c rig.Client) {
	c.Modern = false
	for range repeats {
		messages := c.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"call_tool",
			"arguments":{"address":"steady.progress","args":{"steps":2}},"_meta":{"progressToken":1}}}`).Messages()
		if len(messages) < 2 {
			s.t.Errorf("the answer was no stream: %v", messages)
		}
	}
}

func (s *soak) readLarge(c rig.Client) {
	if !resultID.MatchString(c.Read("steady.large", `{"bytes":2000000}`).String()) {
		s.t.Error("a very large result was not stashed")
	}
	c.Read("secure.large", `{"bytes":1000000}`)
}

func (s *soak) search(c rig.Client) {
	c.Search(`{"query":"get a thing","connector":"api"}`).Want("error", "")
	c.Search(`{"query":"echo number","includeSchemas":"typescript"}`).Want("error", "")
	c.Result("tools/list", "")
}

func (s *soak) page(c rig.Client) {
	c.Tool("execute_code", program(`return (await connecta.call("steady.large", {bytes: 500000})).data.length`)).Want("structuredContent.result", "500000")
	id := resultID.FindStringSubmatch(c.Read("steady.large", `{"bytes":60000}`).String())
	if id == nil {
		s.t.Error("a large result was not stashed")
		return
	}
	c.Tool("execute_code", program(`let size = 0, page;
		do size += (page = await connecta.result("`+id[1]+`", {offset: size})).text.length; while (page.hasMore);
		return size`)).Want("structuredContent.result", "60000")
}

// follow opens a feed, reads a little, and drops it without a word.
func (s *soak) follow(c rig.Client) {
	feed, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(s.Origin, "http")+"/ui/live", http.Header{"Authorization": {"Bearer " + c.Token}})
	if err != nil {
		s.t.Error(err)
		return
	}
	defer response.Body.Close()
	defer feed.Close()
	_ = feed.SetReadDeadline(time.Now().Add(rig.Patience))
	for range 3 {
		if _, _, err := feed.ReadMessage(); err != nil {
			s.t.Errorf("the feed ended: %v", err)
			return
		}
		c.Read("steady.echo", `{}`)
	}
}

func (s *soak) askHistory(c rig.Client) {
	for _, path := range []string{"/ui/api/activity?connector=child", "/ui/api/activity/counts", "/ui/api/audit/writes?limit=20"} {
		c.URL = s.Origin + path
		if response, err := c.Send(s.t.Context(), http.MethodGet, "", nil); err != nil || response.Status != http.StatusOK {
			s.t.Errorf("%s: HTTP %d, %v: %.300s", path, response.Status, err, response.Body)
		}
	}
}

func (s *soak) timeOut(c rig.Client) {
	for address, args := range map[string]string{"steady.sleep": forever, "child.sleep": forever, "sse.sleep": forever, "secure.sleep": forever, "api.get": `{"id":"hang"}`} {
		c.Tool("call_tool", fmt.Sprintf(`{"address":%q,"args":%s,"timeoutMs":%d}`, address, args, impatience.Milliseconds())).Want("isError", "true")
	}
}

func (s *soak) hangUp(c rig.Client) {
	for _, members := range []string{
		`"name":"call_tool","arguments":{"address":"steady.sleep","args":` + forever + `}`,
		`"name":"call_tool","arguments":{"address":"secure.sleep","args":` + forever + `}`,
		`"name":"call_tool","arguments":{"address":"child.sleep","args":` + forever + `}`,
		`"name":"call_tool","arguments":{"address":"api.get","args":{"id":"hang"}}`,
		`"name":"call_destructive_tool","arguments":{"address":"sessions.write","args":{"ms":50}}`,
		`"name":"execute_code","arguments":` + program(`await connecta.call("steady.sleep", `+forever+`)`),
	} {
		ctx, cancel := context.WithTimeout(s.t.Context(), impatience)
		_, _ = c.TryRequest(ctx, "tools/call", members) // nobody is left to read the answer
		cancel()
	}
}

func (s *soak) leaveMidRequest(c rig.Client) {
	host := strings.TrimPrefix(s.Origin, "http://")
	conn, err := net.Dial("tcp", host)
	if err != nil {
		s.t.Error(err)
		return
	}
	defer conn.Close()
	fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: 100\r\n\r\n{", host, c.Token)
}
