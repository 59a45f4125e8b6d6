package transport

import (
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/rig"
)

func TestABadRequestIsRefusedAndTheNextWorks(t *testing.T) {
	t.Parallel()
	g, server := serve(t, "")
	write := func(args string) string { return message("1", "tools/call", direct("write", args)) }
	modern := message("1", "tools/call", direct("write", "{}")+`,"_meta":{`+modernMeta+`}`)
	changed := func(name, value string) header { return modernHeader("tools/call", header{name: value}) }
	for name, c := range map[string]struct {
		body         string
		header       header
		status, code int
	}{
		"empty":               {"", nil, 400, -32700},
		"cut short":           {write("{}")[:60], nil, 400, -32700},
		"two messages":        {write("{}") + write("{}"), nil, 400, -32700},
		"repeated key":        {write(`{"a":{"b":1,"\u0062":2}}`), nil, 400, -32700},
		"not UTF-8":           {write("{\"a\":\"\xff\"}"), nil, 400, -32700},
		"nested":              {write(`{"a":` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + `}`), nil, 400, -32700},
		"only nesting":        {strings.Repeat("[", 4<<20), nil, 400, -32700},
		"a scalar":            {"7", nil, 400, -32600},
		"no jsonrpc":          {`{"id":1,"method":"ping"}`, nil, 400, -32600},
		"no method":           {`{"jsonrpc":"2.0","id":1}`, nil, 400, -32600},
		"null id":             {message("null", "tools/call", direct("write", "{}")), nil, 400, -32600},
		"object id":           {message("{}", "ping", ""), nil, 400, -32600},
		"no params":           {`{"jsonrpc":"2.0","id":1,"method":"tools/call"}`, nil, 400, -32600},
		"numeric name":        {message("1", "tools/call", `"name":7`), nil, 200, -32602},
		"unknown tool":        {message("1", "tools/call", `"name":"`+strings.Repeat("s", 9000)+`"`), nil, 200, -32602},
		"unknown method":      {message("1", "prompts/list", ""), nil, 200, -32601},
		"unknown new method":  {message("1", "nothing", `"_meta":{`+modernMeta+`}`), modernHeader("nothing", nil), 404, -32601},
		"empty batch":         {"[]", nil, 400, -32600},
		"long batch":          {"[" + strings.Repeat(write("{}")+",", 32) + ping + "]", nil, 400, -32600},
		"batch in 2025-06-18": {"[" + write("{}") + "]", header{"Mcp-Protocol-Version": "2025-06-18"}, 400, -32600},
		"batch in 2026-07-28": {"[" + modern + "]", modernHeader("tools/call", nil), 400, -32600},
		"form content":        {write("{}"), header{"Content-Type": "text/plain"}, 415, -32600},
		"compressed":          {write("{}"), header{"Content-Encoding": "gzip"}, 415, -32600},
		"accepts only HTML":   {write("{}"), header{"Accept": "text/html"}, 406, -32600},
		"old version":         {write("{}"), header{"Mcp-Protocol-Version": "2020-01-01"}, 400, -32022},
		"future version":      {strings.ReplaceAll(modern, "2026", "2099"), changed("Mcp-Protocol-Version", "2099-07-28"), 400, -32022},
		"versions differ":     {modern, changed("Mcp-Protocol-Version", "2025-11-25"), 400, -32020},
		"no version header":   {modern, changed("Mcp-Protocol-Version", ""), 400, -32020},
		"no version in body":  {write("{}"), modernHeader("tools/call", nil), 400, -32602},
		"no method header":    {modern, changed("Mcp-Method", ""), 400, -32020},
		"wrong method header": {modern, changed("Mcp-Method", "tools/list"), 400, -32020},
		"no name header":      {modern, changed("Mcp-Name", ""), 400, -32020},
		"wrong name header":   {modern, changed("Mcp-Name", "call_tool"), 400, -32020},
		"long name header":    {modern, changed("Mcp-Name", strings.Repeat("n", 300)), 400, -32020},
	} {
		t.Run(name, func(t *testing.T) {
			wantRefusal(t, post(t, g.Owner(), c.body, c.header), c.status, c.code)
			wantWorking(t, g.Owner())
		})
	}
	if n := server.Calls("write"); n != 0 {
		t.Errorf("%d refused writes arrived", n)
	}
	encoded := "=?base64?" + base64.StdEncoding.EncodeToString([]byte("call_destructive_tool")) + "?="
	post(t, g.Owner(), modern, changed("Mcp-Name", encoded)).Message().Want("result.content.0.text", `"1"`)
}

func TestEachVersionThatIsOfferedIsServed(t *testing.T) {
	t.Parallel()
	g, _ := serve(t, "")
	client := g.Owner()
	client.Modern = true
	offered := client.Result("server/discover", "").At("supportedVersions")
	post(t, client, ping, header{"Mcp-Protocol-Version": "1"}).Message().Want("id", "1", "error.data.supported", offered.String(), "error.data.requested", `"1"`)
	for _, version := range offered.Children()[1:] {
		hello := message("1", "initialize", `"protocolVersion":`+string(version.Raw)+`,"capabilities":{},"clientInfo":{"name":"c","version":"1"}`)
		response := post(t, client, hello, nil)
		response.Message().Want("result.protocolVersion", string(version.Raw), "result.serverInfo.name", `"connecta"`)
		post(t, client, ping, header{"Mcp-Protocol-Version": version.Text(), "Mcp-Session-Id": "stale"}).Message().Want("result", "{}")
	}
}

func TestABodyOfExactlyTheCapPasses(t *testing.T) {
	t.Parallel()
	const limit = 100_000
	g, _ := serve(t, "admission: {requests: {maxBodyBytes: 100000}}")
	padded := func(size int) string { return ping + strings.Repeat(" ", size-len(ping)) }
	wantStatus(t, g.Owner().Post(padded(limit)), http.StatusOK)
	wantRefusal(t, g.Owner().Post(padded(limit+1)), 413, -33006).Want("id", "", "error.message", `"MCP request body too large."`)
	for size, status := range map[int]int{limit: 200, limit + 1: 413} {
		if got := postChunked(t, g, strings.NewReader(padded(size))); got != status {
			t.Errorf("%d bytes in chunks: HTTP %d, want %d", size, got, status)
		}
	}
	wantWorking(t, g.Owner())
}

// postChunked sends a body without declaring its length, and returns the status.
func postChunked(t *testing.T, g *rig.Gateway, body io.Reader) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, g.Origin+"/mcp", body)
	if err != nil {
		t.Fatal(err)
	}
	request.ContentLength = -1
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + g.OwnerToken()}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestEachAcceptHeaderIsAnsweredInAFormThatItTakes(t *testing.T) {
	t.Parallel()
	g, _ := serve(t, "")
	const json, stream = "application/json", "text/event-stream"
	for accept, form := range (header{json: json, stream: stream, "*/*": json, "": json, stream + "," + json: json, json + ";q=0, text/*;q=0.5": stream}) {
		for _, body := range []string{ping, message("1", "tools/list", ""), message("1", "tools/call", direct("echo", "{\n}"))} {
			response := wantStatus(t, post(t, g.Owner(), body, header{"Accept": accept}), http.StatusOK)
			wantHeaders(t, response, header{"Content-Type": form})
			response.Message().Want("id", "1", "error", "")
		}
	}
}

func TestIDsComeBackAsTheyWereWritten(t *testing.T) {
	t.Parallel()
	g, _ := serve(t, "")
	for _, id := range []string{"0", "-1", "9007199254740993", "123456789012345678901234567890", `""`, `"é\"7"`} {
		for _, body := range []string{
			message(id, "ping", ""), message(id, "nothing", ""), message(id, "tools/call", `"name":7`),
			message(id, "tools/call", direct("echo", "{}")), message(id, "tools/call", viaSDK+direct("echo", "{}")),
		} {
			g.Owner().Post(body).Message().Want("id", id)
			g.Owner().Post("["+body+"]").Message().Want("0.id", id)
		}
	}
}

func TestABatchAnswersEachOfItsRequests(t *testing.T) {
	t.Parallel()
	g, _ := serve(t, "")
	const notification = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	batch := []string{message("1", "tools/call", direct("echo", `{"id":9007199254740993}`)), notification, message("2", "nothing", ""), "[]", ping}
	g.Owner().Post("["+strings.Join(batch, ",")+"]").Message().Want(
		"0.result.content.0.text", rig.Quote(`{"id":9007199254740993}`), "1.error.code", "-32601", "2.error.code", "-32600", "3.result", "{}", "4", "")
	for _, silent := range []string{notification, "[" + notification + "]", `{"jsonrpc":"2.0","id":1,"result":{}}`} {
		if body := wantStatus(t, g.Owner().Post(silent), http.StatusAccepted).Body; body != "" {
			t.Errorf("%s is answered with %s", silent, body)
		}
	}
}
