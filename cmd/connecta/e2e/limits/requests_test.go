package limits

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

const paddedPing = `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"a":"~"}}`

func TestTheLimitsOfRequests(t *testing.T) {
	t.Parallel()
	server := mockmcp.Start(t, mockmcp.Options{})
	s := start(t, "connectors: {s: {url: "+server.URL+"}}")
	bridge := func(input string, meanwhile func()) string {
		var output bytes.Buffer
		cmd := rig.Command(t, "stdio", "--url", s.URL)
		cmd.Env, cmd.Stdin, cmd.Stdout = append(cmd.Env, "CONNECTA_TOKEN="+annToken), strings.NewReader(input), &output
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		defer capMemory(t, cmd.Process)()
		if meanwhile(); cmd.Wait() != nil {
			return failed
		}
		return output.String()
	}
	s.hold(t, limits{
		"Request line and headers, on any route": {refusal: "431", margin: 4 << 10, try: func(size int) string {
			client := s.Client
			client.Header = map[string]string{"X-Long": letters(size), "Connection": "close"}
			return strconv.Itoa(client.Request("ping", "").Status)
		}},
		"Body": {refusal: "-33006", try: func(size int) string { return s.Post(padded(paddedPing, size)).Body }},
		"Body of a `subscriptions/listen`": {refusal: "-33006", try: func(size int) string {
			client := s.Client
			client.Header = map[string]string{"Mcp-Method": "subscriptions/listen"}
			return client.Post(padded(strings.Replace(paddedPing, "ping", "subscriptions/listen", 1), size)).Body
		}},
		"Nesting of a body": {refusal: "-32700", try: func(size int) string {
			return s.Request("ping", `"a":`+strings.Repeat("[", size-2)+strings.Repeat("]", size-2)).Body
		}},
		"Messages in a batch": {refusal: "-32600", try: func(size int) string {
			return s.Post("[" + list(size, `{"jsonrpc":"2.0","id":#,"method":"ping"}`) + "]").Body
		}},
		"A write's `reason`": {refusal: "invalid_args", try: func(size int) string {
			return s.Tool("call_destructive_tool", `{"address":"s.write","reason":"`+strings.Repeat("é", size)+`"}`).String()
		}},
		"A message to `connecta stdio`": {refusal: "larger than 64 MiB", large: true, try: func(size int) string {
			return bridge(padded(paddedPing, size)+"\n", func() {})
		}},
		"Requests at once through `connecta stdio`": {refusal: heldBack, try: func(size int) (verdict string) {
			until, release := context.WithCancel(t.Context())
			name := fmt.Sprint("held", size)
			server.AddTools(mockmcp.Tool{Name: name, ReadOnly: true, Handle: held(until)})
			s.awaitTool(t, "s."+name)
			calls := list(size, `{"jsonrpc":"2.0","id":#,"method":"tools/call","params":{"name":"call_tool","arguments":{"address":"s.`+name+`"}}}`+"\n")
			answers := bridge(strings.ReplaceAll(calls, "\n,", "\n"), func() {
				defer release()
				verdict = crowd(t, "Requests at once through `connecta stdio`", size, func() int { return server.Calls(name) })
			})
			if got := strings.Count(answers, "released"); got != size {
				t.Errorf("%d of %d were answered: %.300s", got, size, answers)
			}
			return verdict
		}},
	})
}

func (s site) awaitTool(t *testing.T, address string) {
	rig.Eventually(t, address+" is listed", func() bool {
		return s.Search(`{"query":"` + address + `"}`).At("tools.0.address").Is(address)
	})
}

func TestTheLimitsOfACrowd(t *testing.T) {
	t.Parallel()
	s, opened := start(t, "connectors: {}\nadmission: {requests: {queueTimeoutMs: 60000}}"), 0
	// A request holds its permit while its body is awaited.
	open := func(count int) (health rig.JSON) {
		for host := strings.TrimPrefix(s.Origin, "http://"); opened < count; opened++ {
			conn, err := net.Dial("tcp", host)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = conn.Close() })
			fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n", host, annToken)
		}
		rig.Eventually(t, "all are counted", func() bool {
			response, _ := s.Gateway.Client("/health", "").Send(t.Context(), http.MethodGet, "", nil)
			health = response.Message().At("admission.requests")
			return number(health.At("active"))+number(health.At("queued"))+number(health.At("totals.rejected")) == count
		})
		return health
	}
	s.hold(t, limits{
		"Requests at once; waiting": {refusal: heldBack, try: func(size int) string { return when(number(open(size).At("queued")) > 0, heldBack) }},
		"Requests at once; waiting #2": {refusal: "refused", large: true, try: func(size int) string {
			return when(number(open(documented(t, "Requests at once; waiting")+size).At("totals.rejected")) > 0, "refused")
		}},
	})
}

func number(value rig.JSON) int {
	n, _ := value.Int()
	return int(n)
}

func TestTheLimitsOfSearch(t *testing.T) {
	t.Parallel()
	server := mockmcp.Start(t, mockmcp.Options{})
	s := start(t, "connectors: {s: {url: "+server.URL+"}}")
	described := func(name, description string) string {
		server.AddTools(mockmcp.Tool{Name: name, ReadOnly: true, Description: description})
		s.awaitTool(t, "s."+name)
		return "s." + name
	}
	finds := func(query, address string) string {
		return when(!strings.Contains(s.Search(`{"query":"`+query+`"}`).At("tools").String(), address), "ignored")
	}
	s.hold(t, limits{
		"Tools in a page; addresses to describe": {refusal: "invalid_args", try: func(size int) string {
			return s.Search(fmt.Sprintf(`{"limit":%d}`, size)).String()
		}},
		"Tools in a page; addresses to describe #2": {refusal: "at most 100",
			try: s.program(`return (await connecta.describe({addresses: Array(%d).fill("s.echo")})).tools.length`)},
		"A query": {refusal: "runcated", try: func(size int) string {
			return s.Search(`{"query":"` + strings.Repeat("zzz ", 256) + letters(size-1024) + `"}`).String()
		}},
		"A query #2": {refusal: "ignored", try: func(size int) string {
			words := make([]string, size-1)
			for i := range words {
				words[i] = string([]byte{'q', 'z', 'a' + byte(i/26), 'a' + byte(i%26)})
			}
			address := described("zebra", "An animal.")
			return finds(strings.Join(words, " ")+" zebra", address)
		}},
		"A tool's description that is searched": {refusal: "ignored", margin: 10, try: func(size int) string {
			return finds("giraffe", described(fmt.Sprint("long", size), strings.Repeat(".", size-len(" giraffe"))+" giraffe"))
		}},
		"An answer": {refusal: "result_too_large", try: func(size int) string {
			const measure = `return JSON.stringify(await connecta.describe({address: %q, fullDescriptions: true})).length`
			bare := rig.Parse(t, s.run(measure, described(fmt.Sprint("a", size), "x"))).At("structuredContent.result")
			return s.run(measure, described(fmt.Sprint("b", size), letters(size-number(bare)+1)))
		}},
	})
	hold(t, limits{
		"Catalogs that one search lists at once": {refusal: heldBack, try: func(size int) string {
			until, release := context.WithCancel(t.Context())
			defer release()
			slow := mockmcp.Start(t, mockmcp.Options{Silent: true})
			s := start(t, "connectors: {"+list(size, "s#: {url: "+slow.URL+"}")+"}\ndiscovery: {catalogTtlSeconds: 0, catalogMinTtlSeconds: 0}")
			s.Search(`{}`)
			slow.Handle("tools/list", held(until))
			before := len(slow.Received("tools/list"))
			go s.TryRequest(until, "tools/call", `"name":"search_tools","arguments":{}`) //nolint:errcheck // it is cancelled
			return crowd(t, "Catalogs that one search lists at once", size, func() int { return len(slow.Received("tools/list")) - before })
		}},
	})
}
