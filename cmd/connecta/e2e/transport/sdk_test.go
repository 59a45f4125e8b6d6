package transport

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestTheThinHandlerAgreesWithTheSDK(t *testing.T) {
	t.Parallel()
	g, _ := serve(t, "")
	client, random, durations := g.Owner(), rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`Ms\\?":\d+`)
	wantWorking(t, client)
	succeeded, refused := 0, 0
	for range 800 {
		members, h := randomCall(random)
		thin := post(t, client, message("1", "tools/call", members), h)
		sdk := post(t, client, message("1", "tools/call", viaSDK+members), h)
		describe := func(r rig.Response) string {
			body := durations.ReplaceAllString(r.Body, "")
			if failure := r.Message().At("error"); failure.Exists() {
				body = failure.At("code").String() // the SDK's words may quote the params
			}
			return http.StatusText(r.Status) + " " + r.Header.Get("Content-Type") + " " + body
		}
		if describe(thin) != describe(sdk) {
			t.Fatalf("%s with %v\nthin: %d %s\nsdk:  %d %s", members, h, thin.Status, thin.Body, sdk.Status, sdk.Body)
		}
		if answer := thin.Message(); answer.At("error").Exists() {
			refused++
		} else if !answer.At("result.isError").True() {
			succeeded++
		}
	}
	if succeeded < 100 || refused < 100 {
		t.Errorf("the requests are one-sided: %d succeeded and %d were refused", succeeded, refused)
	}
}

// randomCall returns a tools/call of either era that is mostly right.
func randomCall(random *rand.Rand) (members string, h header) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	mostly := func(usual string, odd ...string) string {
		if random.IntN(10) > 0 {
			return usual
		}
		return pick(odd...)
	}
	object := func(pairs ...string) string {
		var present []string
		for pair := range slices.Chunk(pairs, 2) {
			if pair[1] != "" {
				present = append(present, rig.Quote(pair[0])+pick(":", " :\n")+pair[1])
			}
		}
		random.Shuffle(len(present), func(i, j int) { present[i], present[j] = present[j], present[i] })
		return "{" + strings.Join(present, ",") + "}"
	}

	name := mostly(pick("call_tool", "call_destructive_tool"), "search_tools", "s.echo", "")
	arguments := object(
		"address", rig.Quote("s."+pick("echo", "echo", "media", "progress", "fail", "absent")),
		"args", pick("", `{"id":9007199254740993,"f":1.0e2}`, `{"steps":2}`, `"{\"q\":1}"`, `{"text":"<é\u00e9\ud83d\u2028>"}`, `{"code":-32602}`),
		"resultMode", pick("", `"value"`, `"mcp"`), "diagnostics", pick("", "true", "null"))
	meta := []string{"progressToken", pick("", "7", `"t"`, "true"), "vendor/extra", pick("", `{"a":[1]}`)}
	h = header{"Mcp-Protocol-Version": pick("", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")}
	const prefix = "io.modelcontextprotocol/"
	if random.IntN(2) == 0 {
		h = header{"Mcp-Protocol-Version": mostly("2026-07-28", "", "2025-11-25"), "Mcp-Method": mostly("tools/call", "", "ping"), "Mcp-Name": mostly(name, "", "other")}
		meta = append(meta, prefix+"protocolVersion", mostly(`"2026-07-28"`, "", `"2025-11-25"`, "7"),
			prefix+"clientInfo", mostly(`{"name":"c","version":"1"}`, "", "null", `"c"`, `{}`, `{"name":7}`, `{"name":"c","icons":"none"}`),
			prefix+"clientCapabilities", mostly(pick(`{}`, `{"elicitation":{"url":{}}}`), "", "null", "[]", `{"elicitation":true}`, `{"roots":null}`))
	}
	h["Accept"] = pick("", "text/event-stream", "application/json, text/event-stream")
	params := object("name", mostly(rig.Quote(name), "null", "7"), "arguments", mostly(arguments, "", "null", "[]", `"{}"`),
		"_meta", mostly(object(meta...), "", "null", "[]"), "requestState", mostly("", `"forged"`, `""`, "7"),
		"inputResponses", mostly("", "{}", `{"k":{"action":"cancel"}}`, "[]"))
	return params[1 : len(params)-1], h
}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func TestTheOfficialGoClientKeepsItsSessionThroughARestart(t *testing.T) {
	t.Parallel()
	g, server := serve(t, "")
	transport := &mcp.StreamableClientTransport{Endpoint: g.Origin + "/mcp", HTTPClient: &http.Client{Transport: bearer(g.OwnerToken())}}
	client := mcp.NewClient(&mcp.Implementation{Name: "go-sdk", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	if err != nil || session.ID() == "" {
		t.Fatalf("no session: %v", err)
	}
	cancelWrite := func(count int) {
		ctx, cancel := context.WithCancel(t.Context())
		write := &mcp.CallToolParams{Name: "call_destructive_tool", Arguments: json.RawMessage(`{"address":"s.write","args":{"ms":60000}}`)}
		go func() { _, _ = session.CallTool(ctx, write) }()
		rig.Eventually(t, "the write arrives", func() bool { return server.Calls("write") == count })
		cancel()
		rig.Eventually(t, "the server cancels it", func() bool { return server.Calls(mockmcp.Cancelled) == count })
	}
	cancelWrite(1)
	g.Stop()
	g.Serve("--listen", strings.TrimPrefix(g.Origin, "http://"))
	cancelWrite(2)
	if err := session.Close(); err != nil {
		t.Errorf("closing: %v", err)
	}
}

func TestTheOfficialGoClientWorksInBothEras(t *testing.T) {
	t.Parallel()
	g, _ := serve(t, "")
	for _, version := range []string{"2026-07-28", "2025-11-25", "2025-03-26"} {
		t.Run(version, func(t *testing.T) {
			progress := make(chan float64, 1)
			client := mcp.NewClient(&mcp.Implementation{Name: "go-sdk", Version: "1"}, &mcp.ClientOptions{
				ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params.Progress },
			})
			transport := &mcp.StreamableClientTransport{Endpoint: g.Origin + "/mcp", HTTPClient: &http.Client{Transport: bearer(g.OwnerToken())}}
			session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			if hello := session.InitializeResult(); hello.ProtocolVersion != version || hello.Instructions == "" {
				t.Errorf("the handshake gave %+v", hello)
			}
			list, err := session.ListTools(t.Context(), nil)
			if err != nil || !slices.ContainsFunc(list.Tools, func(tool *mcp.Tool) bool { return tool.Name == "call_tool" }) {
				t.Errorf("the tools are %v, %v", list, err)
			}
			if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "absent"}); err == nil {
				t.Error("an unknown tool was called")
			}
			for _, c := range []struct{ tool, arguments, want string }{
				{"search_tools", `{"query":"echo"}`, "s.echo"},
				{"call_tool", `{"address":"s.write"}`, "destructive_tool_requires_approval"},
				{"call_tool", `{"address":"s.progress","args":{"steps":1}}`, "done"},
			} {
				result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.arguments), Meta: mcp.Meta{"progressToken": 1}})
				if err != nil || !strings.Contains(result.Content[0].(*mcp.TextContent).Text, c.want) {
					t.Fatalf("%s gave %v, %v", c.arguments, result, err)
				}
			}
			rig.Eventually(t, "the progress arrives", func() bool { return len(progress) == 1 })
		})
	}
}
