package mcpserver

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/fixtures/mutate"
)

// FuzzTheThinHandlerTakesOnlyWhatTheSDKAccepts holds the two equal, since a request
// that the SDK accepts goes on to the thin handler too.
func FuzzTheThinHandlerTakesOnlyWhatTheSDKAccepts(f *testing.F) {
	for _, modern := range []bool{false, true} {
		mutate.Add(f, modern, `"arguments":{"id":9007199254740993}`, `"progressToken":7`, `"name":"c","version":"1"`, `"elicitation":{"url":{}}`)
		mutate.Add(f, modern, `"requestState":"s","inputResponses":{}`, `"x":[1]`, `"icons":[{"src":"a"}]`, `"roots":{"listChanged":true}`)
		mutate.Add(f, modern, `"arguments":[]`, `"io.modelcontextprotocol/logLevel":"debug"`, `"title":7`, `"extensions":{"a":{}},"sampling":{}`)
		mutate.Add(f, modern, `"arguments":{}`, `"x":1`, `"icons":[7]`, `"roots":{}`)
		mutate.Add(f, modern, `"arguments":{}`, `"x":1`, `"icons":[{"sizes":["1x1"]}]`, `"roots":{"listChanged":7}`)
		mutate.Add(f, modern, `"arguments":{}`, `"x":1`, `"name":"c"`, `"elicitation":{"form":true}`)
		for _, members := range []string{``, `"uri":"t"`, `"uri":"u"`, `"uri":7`, `"cursor":"c"`, `"cursor":{}`} {
			f.Add(modern, members, `"x":1`, `"name":"c"`, ``)
		}
	}
	server := &Server{}
	server.sdk = server.newSDK()
	f.Fuzz(func(t *testing.T, modern bool, members, meta, client, capabilities string) {
		if modern {
			meta = `"` + metaVersion + `":"` + modernVersion + `","` + metaClientInfo + `":{` + client + `},"` + metaCapabilities + `":{` + capabilities + `},` + meta
		}
		for _, method := range ownMethods {
			for _, params := range []string{"", `,"params":{` + members + `}`, `,"params":{"_meta":{` + meta + `}}`,
				`,"params":{` + members + `,"_meta":{` + meta + `}}`, `,"params":{"name":"t",` + members + `,"_meta":{` + meta + `}}`} {
				compareWithSDK(t, server, modern, &method, params)
			}
		}
	})
}

func compareWithSDK(t *testing.T, server *Server, modern bool, method *ownMethod, members string) {
	request := httptest.NewRequest(http.MethodPost, "/mcp", nil)
	if modern {
		request.Header = http.Header{headerVersion: {modernVersion}, headerMethod: {method.name}, headerName: {"t"}}
	}
	message, err := rawjson.ParseStrict([]byte(`{"jsonrpc":"2.0","id":1,"method":"` + method.name + `"` + members + `}`))
	x, params := &exchange{Server: server, http: request, modern: modern}, message.Get("params")
	if err != nil || !x.wellFormed(method, params) {
		return
	}
	// We judge the answers to a prompt ourselves, and take numbers that no float holds.
	if meta := params.Get("_meta"); len(params.Get("inputResponses").Children()) > 0 || meta.Exists() && json.Unmarshal(meta.Raw, new(any)) != nil {
		return
	}
	if inner, answer := x.askSDK(t.Context(), message); !inner.passed {
		t.Errorf("the thin handler takes %s\nand the SDK says %d %s", message.Raw, answer.status, &answer.body)
	}
}
