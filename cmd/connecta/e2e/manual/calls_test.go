package manual

import (
	"bufio"
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/fixtures/manual"
	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/mockoauth"
	"github.com/connecta/connecta/fixtures/rig"
)

func example(t *testing.T, page manual.Page, language string, index int) string {
	t.Helper()
	return page.Examples(t, language)[index]
}

// wantLike checks each member that an example shows. In its text, … stands for any. Its numbers are samples.
func wantLike(t *testing.T, shown, got rawjson.Value) {
	t.Helper()
	switch {
	case shown.Kind() != got.Kind():
		t.Errorf("the example has %s, and the gateway %s", shown.Raw, got.Raw)
	case shown.Kind() == rawjson.Object:
		for _, member := range shown.Children() {
			wantLike(t, member, got.Get(member.Name()))
		}
	case shown.Kind() != rawjson.Number:
		if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(string(shown.Raw)), "…", ".*") + "$").Match(got.Raw) {
			t.Errorf("the example has %s, and the gateway %s", shown.Raw, got.Raw)
		}
	}
}

func TestTheCallAndItsError(t *testing.T) {
	t.Parallel()
	crm := mockmcp.New(mockmcp.Options{Silent: true})
	crm.SetTools(crmTools...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if crm.Calls("get_person") == 0 {
			crm.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	t.Cleanup(server.Close)
	owner := rig.Start(t, "connectors: {crm: {url: "+server.URL+"/mcp}}").Owner()

	call := rig.Parse(t, example(t, "docs/calls.md", "json", 0))
	send := func() rig.JSON { return owner.Tool(call.At("name").Text(), call.At("arguments").String()) }
	rig.Parse(t, send().At("content.0.text").Text()).Want("id", call.At("arguments.args.id").String())
	wantLike(t, rig.Parse(t, example(t, "docs/calls.md", "json", 1)).Value, send().At("structuredContent").Value)
}

func TestTheHandoff(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, "connectors: {crm: {url: "+mockoauth.Start(t, mockoauth.Options{}).URL+", auth: {type: oauth}}}")
	shown := strings.ReplaceAll(example(t, "docs/recovery.md", "json", 0), "https://gateway.example", g.Origin)
	wantLike(t, rig.Parse(t, shown).Value, g.Owner().Read("crm.whoami", `{}`).At("structuredContent.error").Value)
}

func TestTheHatchCall(t *testing.T) {
	t.Parallel()
	answer := startShop(t).alice.Tool("call_tool", example(t, "docs/hatches.md", "json", 0))
	rig.Parse(t, answer.At("content.0.text").Text()).Want("data", `{"orders":[{"id":"/v1/customers/42/orders?status=open"}]}`)
}

func run(client rig.Client, code string) rig.JSON {
	return client.Tool("execute_read_code", `{"code":`+rig.Quote(code)+`}`).Want("isError", "").At("structuredContent.result")
}

func TestTheSearchAndTheProgramRunOnTheDemo(t *testing.T) {
	t.Parallel()
	owner := rig.StartDemo(t).Owner()
	rows := run(owner, example(t, "docs/programs.md", "js", 0))
	if !strings.HasPrefix(rows.At("0.1").String(), `"`) {
		t.Errorf("the program joined no company: %s", rows)
	}
	owner.Search(example(t, "docs/discovery.md", "json", 0)).Want("tools.0.address", `"tickets.list_tickets"`)
}

func TestThePagingProgram(t *testing.T) {
	t.Parallel()
	shop := mockmcp.Start(t, mockmcp.Options{})
	shop.SetTools(mockmcp.Tool{Name: "orders", ReadOnly: true, Handle: func(context.Context, *mockmcp.Call) mockmcp.Reply {
		return mockmcp.Text(`{"items":[` + strings.Repeat(`{"status":"open"},{"status":"paid"},`, 2000) + `{}]}`)
	}})
	owner := rig.Start(t, "connectors: {shop: {url: "+shop.URL+"}}").Owner()
	notice, _, _ := strings.Cut(owner.Read("shop.orders", `{}`).At("content.0.text").Text(), "\n")
	code := strings.Replace(example(t, "docs/results.md", "js", 0), "RESULT_ID", rig.Parse(t, notice).At("resultId").Text(), 1)
	if got := run(owner, code).String(); got != "2000" {
		t.Errorf("it counted %s", got)
	}
}

func TestTheFeedScript(t *testing.T) {
	t.Parallel()
	rig.NodePackage(t, ".")
	c := startCompany(t, "")
	script := strings.Replace(example(t, "docs/live.md", "js", 0), "wss://connecta.example.com", strings.Replace(c.Origin, "http", "ws", 1), 1)
	ctx, stop := context.WithTimeout(t.Context(), rig.Patience)
	node := exec.CommandContext(ctx, "node", "-e", script)
	node.Env = append(os.Environ(), "CONNECTA_TOKEN="+c.alice.Token)
	printed, _ := node.StdoutPipe() // it fails only once the command has started
	defer func() { stop(); _ = node.Wait() }()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if strings.Contains(lines.Text(), "crm.update_person") {
			return
		}
	}
	t.Error("it printed no call")
}
