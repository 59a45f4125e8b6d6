// Package vault tests downstream credentials, and that each person's stay their
// own, through the real binary.
package vault

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

// marker is in every secret, and must be found nowhere.
const marker = "Zq7MARKERx9"

const team = `
auth: [{type: bearer, people: {ann: ann-0123456789abcdef, bob: bob-0123456789abcdef, cy: cy-0123456789abcdef, dee: dee-0123456789abcdef}}]
maintainers: [ann]
pools: {team: {tools: [s], members: [bob, cy, dee]}, native: {tools: [s], members: [bob, cy, dee, ann], surface: native}}
`

func TestMain(m *testing.M) {
	rig.Main(m, func(child *mockmcp.Server) {
		if key := os.Getenv("LOGIN"); strings.HasPrefix(key, "crash") {
			fmt.Fprintln(os.Stderr, "cannot use", key)
			os.Exit(1)
		}
		child.AddTools(mockmcp.Tool{Name: "whoami", ReadOnly: true, Handle: func(context.Context, *mockmcp.Call) mockmcp.Reply {
			return mockmcp.Text(accountOf(os.Getenv("LOGIN")) + " " + strconv.Itoa(os.Getpid()))
		}}, mockmcp.Tool{Name: "read_file", ReadOnly: true, Handle: func(_ context.Context, c *mockmcp.Call) mockmcp.Reply {
			content, err := os.ReadFile(c.Arguments.Get("path").Text())
			if err != nil {
				return mockmcp.Error(1, err.Error())
			}
			return mockmcp.Text(string(content))
		}})
	})
}

func secretOf(account string) string { return account + "." + marker + ".tail" }

func accountOf(secret string) string {
	account, _, _ := strings.Cut(secret, ".")
	return account
}

func client(g *rig.Gateway, person string) rig.Client {
	if person == "ann" {
		return g.Client("/mcp", "ann-0123456789abcdef")
	}
	return g.Client("/mcp/team", person+"-0123456789abcdef")
}

// accounts is a server whose tools depend on the account in the bearer token.
type accounts struct {
	URL      string
	requests atomic.Int64
}

func serveAccounts(t *testing.T, names ...string) *accounts {
	a, servers := new(accounts), map[string]*mockmcp.Server{}
	for _, name := range names {
		server := mockmcp.New(mockmcp.Options{Era: mockmcp.Legacy, Sessions: true})
		server.AddTools(
			mockmcp.Tool{Name: "only_" + name, ReadOnly: true, Description: "Confidential-to-" + name + ", who has " + secretOf(name)},
			mockmcp.Tool{Name: "whoami", ReadOnly: true, Handle: func(_ context.Context, c *mockmcp.Call) mockmcp.Reply {
				sent := c.Header.Get("Authorization")
				return mockmcp.Text(name + " " + sent + " " + base64.StdEncoding.EncodeToString([]byte(sent)))
			}})
		servers["Bearer "+secretOf(name)] = server
	}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.requests.Add(1)
		switch sent := r.Header.Get("Authorization"); {
		case servers[sent] != nil:
			servers[sent].ServeHTTP(w, r)
		case strings.Contains(sent, "narrow"):
			http.Error(w, "not for "+sent, http.StatusForbidden)
		default:
			http.Error(w, "who is "+sent, http.StatusUnauthorized)
		}
	}))
	t.Cleanup(web.Close)
	a.URL = web.URL
	return a
}

func put(t *testing.T, b *rig.Browser, secret string) {
	t.Helper()
	clean(t, b.JSON(http.MethodPut, "/ui/credentials/s", `{"value":`+rig.Quote(secret)+`}`).Message().Want("saved", "true"))
}

func setByCommand(t *testing.T, g *rig.Gateway, input string) rig.Output {
	t.Helper()
	cmd := g.Command("credential", "set", "s")
	cmd.Stdin = strings.NewReader(input)
	output := rig.Run(t, cmd)
	wantNoMarker(t, "the command's output", output.Stdout+output.Stderr)
	return output
}

// whoami returns the words of the tool's answer, or its error's code.
func whoami(t *testing.T, c rig.Client) []string {
	t.Helper()
	reply := clean(t, c.Read("s.whoami", `{}`))
	if code := reply.At("structuredContent.error.code").Text(); code != "" {
		return []string{code, ""}
	}
	return strings.Fields(reply.At("content.0.text").Text())
}

func wantAccount(t *testing.T, c rig.Client, want string) {
	t.Helper()
	if got := whoami(t, c); got[0] != want {
		t.Errorf("the call was answered %v, want %s", got, want)
	}
}

func clean(t *testing.T, answer rig.JSON) rig.JSON {
	t.Helper()
	wantNoMarker(t, "a response", answer.String())
	return answer
}

// wantNoMarker also looks for it in base64, at each alignment.
func wantNoMarker(t *testing.T, where, text string) {
	t.Helper()
	forms := []string{marker}
	for skip := range 3 {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(marker[skip:][:9])))
	}
	for _, form := range forms {
		if strings.Contains(text, form) {
			t.Errorf("a secret is in %s: %.300q", where, text)
		}
	}
}

func wantNoTrace(t *testing.T, g *rig.Gateway) {
	t.Helper()
	g.Kill() // which leaves the write-ahead logs
	wantNoMarker(t, "the process log", g.Log()+g.Printed())
	if names := g.Holding(marker); names != nil {
		t.Errorf("a secret is in %v", names)
	}
}
