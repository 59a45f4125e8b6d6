package downstream_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/fixtures/mockmcp"
)

func lastHeaders(server *mockmcp.Server, method, prefix string) map[string]string {
	received, found := server.Received(method), map[string]string{}
	for name, values := range received[len(received)-1].Header {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			found[rest] = values[0]
		}
	}
	return found
}

func TestArgumentsAreMirroredIntoHeaders(t *testing.T) {
	t.Parallel()
	c, server := openRemote(t, mockmcp.Options{})
	const schema = `{"properties":{"s":{"type":["string","null"],"x-mcp-header":"S"},"b":{"type":"boolean","x-mcp-header":"B"},
		"in":{"properties":{"n":{"type":"integer","x-mcp-header":"N"}}}}}`
	for arguments, want := range map[string]map[string]string{
		`{"s":"us-west1","b":false,"in":{"n":4.2e1}}`: {"S": "us-west1", "B": "false", "N": "42"},
		`{"s":null,"in":7}`:                           {},
		`{"s":""}`:                                    {"S": ""},
		`{"s":"é"}`:                                   {"S": "=?base64?w6k=?="},
		`{"s":" a"}`:                                  {"S": "=?base64?IGE=?="},
		`{"s":"a\nb"}`:                                {"S": "=?base64?YQpi?="},
		`{"s":"=?base64??="}`:                         {"S": "=?base64?PT9iYXNlNjQ/Pz0=?="},
	} {
		out := read("echo", arguments)
		c.must(out) // the same tool under another schema
		equal(t, "headers without a schema", len(lastHeaders(server, "tools/call", "Mcp-Param-")), 0)
		out.InputSchema = []byte(schema)
		c.must(out)
		if diff := cmp.Diff(want, lastHeaders(server, "tools/call", "Mcp-Param-")); diff != "" {
			t.Errorf("%s: %s", arguments, diff)
		}
	}
}

func TestInvalidAnnotationsMatterOnlyOnModernHTTP(t *testing.T) {
	const valid = `{"type":"string","x-mcp-header":"A"}`
	type row struct {
		schema string
		usable bool
	}
	cases(t, map[string]row{
		"valid":           {`{"properties":{"a":` + valid + `}}`, true},
		"a property name": {`{"properties":{"x-mcp-header":{"type":"string"}}}`, true},
		"in a default":    {`{"properties":{"a":{"default":{"x-mcp-header":1}}}}`, true},
		"empty":           {`{"properties":{"a":{"type":"string","x-mcp-header":""}}}`, false},
		"not a token":     {`{"properties":{"a":{"type":"string","x-mcp-header":"A\r\nB"}}}`, false},
		"a number":        {`{"properties":{"a":{"type":"number","x-mcp-header":"A"}}}`, false},
		"twice":           {`{"properties":{"a":` + valid + `,"b":{"type":"string","x-mcp-header":"a"}}}`, false},
		"at the root":     {valid, false},
		"in items":        {`{"properties":{"a":{"items":` + valid + `}}}`, false},
		"in anyOf":        {`{"anyOf":[{"properties":{"a":` + valid + `}}]}`, false},
		"in $defs":        {`{"$defs":{"default":` + valid + `}}`, false},
		"too deep":        {strings.Repeat(`{"properties":{"a":`, 2000) + valid + strings.Repeat("}}", 2000), false},
	}, func(t *testing.T, r row) {
		for era, usable := range map[mockmcp.Era]bool{mockmcp.Modern: r.usable, mockmcp.Legacy: true} {
			c, server := openRemote(t, mockmcp.Options{Era: era})
			server.SetTools(mockmcp.Tool{Name: "tool", Schema: r.schema})
			equal(t, "usable when "+string(era), len(c.list().Unusable) == 0, usable)
		}
	})
}

func TestOtherRequestsNameTheirSubject(t *testing.T) {
	t.Parallel()
	c, server := openRemote(t, mockmcp.Options{})
	server.Handle("resources/read", reply(mockmcp.Result(`{"contents":[]}`)))
	result, err := c.Request(c.ctx, "resources/read", []byte(`{"_meta":{"trace":1},"uri":"file:///é"}`), call.Trace{})
	equal(t, "error", err, nil)
	equal(t, "result", string(result.Raw), `{"contents":[]}`)
	equal(t, "name", lastHeaders(server, "resources/read", "Mcp-")["Name"], "=?base64?ZmlsZTovLy/DqQ==?=")
	equal(t, "own _meta", server.Received("resources/read")[0].Params.Get("_meta").Get("trace").Exists(), true)

	_, err = c.Request(c.ctx, "skills/list", nil, call.Trace{})
	equal(t, "code", wantFault(t, err, call.Rejected, true).RPCCode, -32601)
	_, err = c.Request(c.ctx, "skills/list", []byte("[]"), call.Trace{})
	wantFault(t, err, call.Malformed, false)
}

func TestConfiguredHeadersGoOnEveryRequest(t *testing.T) {
	t.Parallel()
	server := mockmcp.Start(t, sessionKinds["Streamable HTTP"])
	connector := remote(strings.Replace(server.URL, "//", "//user:word@", 1))
	connector.Remote.Headers, connector.Remote.AuthHeaders = map[string]string{"x-team": "a"}, map[string]string{"X-Key": "b"}
	c := connect(t, connector)
	c.works()
	c.Close()
	for _, method := range []string{"server/discover", "initialize", "tools/call", http.MethodGet, http.MethodDelete} {
		got := lastHeaders(server, method, "")
		equal(t, method, got["X-Team"]+got["X-Key"]+got["Authorization"], "abBasic dXNlcjp3b3Jk")
	}
}

func TestAHeaderMismatchAsksForANewListing(t *testing.T) {
	t.Parallel()
	c, _ := openRemote(t, mockmcp.Options{})
	c.fails(write("fail", `{"code":-32020}`), call.Rejected, true)
	equal(t, "changes", c.changes.Load(), 1)
}
