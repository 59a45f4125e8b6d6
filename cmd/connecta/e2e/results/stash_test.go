// Package results tests the stash of large results through the real binary.
package results

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("RESULTS_TEST_PASSWORD", phrase) // for the gateways, which inherit it
	rig.Main(m, addTell)
}

// deployment has two tools, say and a write, shout, that return their text.
// Bob is a member of team alone, so plain /mcp takes him there.
func deployment(t *testing.T) string {
	say := func(_ context.Context, c *mockmcp.Call) mockmcp.Reply {
		return mockmcp.Text(c.Arguments.Get("text").Text())
	}
	server := mockmcp.Start(t, mockmcp.Options{})
	server.AddTools(mockmcp.Tool{Name: "say", ReadOnly: true, Handle: say}, mockmcp.Tool{Name: "shout", Handle: say})
	return `auth: [{type: bearer, people: {ann: ann-token, bob: bob-token}}]
maintainers: [ann]
pools:
  team: {tools: [crm], members: [ann, bob], surface: native, executeCode: false, readOnly: false}
  other: {tools: ["crm"], members: [ann], surface: native, executeCode: false}
connectors: {crm: {url: "` + server.URL + `"}}
calls: {maxResultBytes: 5000}
`
}

const (
	read  = "crm__say"
	write = "crm__WRITE__shout"
)

var longText = strings.Repeat("the marmalade ledger ", 400)

// stash makes a call that must succeed over the cap, and returns its result's id.
func stash(t *testing.T, c rig.Client, tool, text string) string {
	t.Helper()
	line, _, _ := strings.Cut(c.Tool(tool, `{"text":`+rig.Quote(text)+`}`).Want("isError", "").At("content.0.text").Text(), "\n")
	notice := rig.Parse(t, line).Want("truncated", "true", "totalBytes", fmt.Sprint(len(text)))
	id := notice.At("resultId").Text()
	if id == "" {
		notice.Want("nextAction", "")
	} else {
		notice.Want("nextAction.tool", `"read_result"`, "nextAction.arguments.id", rig.Quote(id))
	}
	return id
}

func page(c rig.Client, id, more string) rig.JSON {
	return c.Tool("read_result", `{"id":"`+id+`"`+more+`}`).At("structuredContent")
}

func TestPagesJoinToTheStoredBytes(t *testing.T) {
	t.Parallel()
	bob := rig.Start(t, deployment(t)).Client("/mcp/team", "bob-token")
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("ab \n\"\\\x00é世😀\uFEFF\u2028")
	for range 12 {
		var text, byOffset, byNumber strings.Builder
		for size := 5001 + random.IntN(70_000); text.Len() < size; {
			text.WriteRune(alphabet[random.IntN(len(alphabet))])
		}
		id := stash(t, bob, read, text.String())
		for offset := "0"; offset != ""; {
			p := page(bob, id, fmt.Sprintf(`,"offset":%s,"maxBytes":%d`, offset, []int{1, 3, 1 + random.IntN(5000), 1 << 20}[random.IntN(4)]))
			part := p.Want("offset", offset).At("text").Text()
			if p.Want("bytes", fmt.Sprint(len(part))); part == "" || len(part) > 5000 {
				t.Fatalf("a page holds %d bytes", len(part))
			}
			byOffset.WriteString(part)
			offset = p.At("nextOffset").String()
		}
		size := 2000 + random.IntN(3000)
		for number, more := 0, true; more; number++ {
			p := page(bob, id, fmt.Sprintf(`,"page":%d,"maxBytes":%d`, number, size))
			byNumber.WriteString(p.At("text").Text())
			more = p.At("hasMore").True()
		}
		if byOffset.String() != text.String() || byNumber.String() != text.String() {
			t.Errorf("%d bytes came back as %d by offset and %d by page", text.Len(), byOffset.Len(), byNumber.Len())
		}
	}
}

func TestEveryMismatchLooksLikeAnUnknownID(t *testing.T) {
	t.Parallel()
	config := deployment(t)
	g := rig.Start(t, config)
	ann, bob, routed := g.Client("/mcp/team", "ann-token"), g.Client("/mcp/team", "bob-token"), g.Client("/mcp", "bob-token")
	const unknownID = "00000000-0000-4000-8000-000000000000"
	unknown := page(bob, unknownID, "").Want("error.code", `"not_found"`).String()
	refused := func(why string, c rig.Client, id string) {
		t.Helper()
		if got := strings.ReplaceAll(page(c, id, "").String(), id, unknownID); got != unknown {
			t.Errorf("%s gives %.300s, want %s", why, got, unknown)
		}
	}
	ofRead, ofWrite := stash(t, bob, read, longText), stash(t, bob, write, longText)
	refused("another caller", ann, ofRead)
	refused("another pool", g.Client("/mcp/other", "ann-token"), stash(t, ann, read, longText))
	refused("plain /mcp", routed, ofRead)
	refused("the pool's path", bob, stash(t, routed, read, longText))

	readOnly := strings.Replace(config, "readOnly: false", "readOnly: true", 1)
	g.Reload(readOnly)
	refused("a write on a read-only endpoint", bob, ofWrite)
	page(bob, ofRead, "").Want("bytes", "5000")
	g.Reload(readOnly + "classification: {crm: {say: write, shout: read-repeatable}}")
	refused("a read that is now a write", bob, ofRead)
	refused("a write that is now a read", bob, ofWrite)
	g.Reload(strings.Replace(config, "[crm]", "[crm.shout]", 1))
	refused("a revoked grant", bob, ofRead)
	page(bob, ofWrite, "").Want("bytes", "5000")
}

func TestAResultSurvivesACrashAndIsUnreadableOnDisk(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, deployment(t))
	client := func() rig.Client {
		c := g.Client("/mcp/team", "bob-token")
		c.Header = map[string]string{"Host": "localhost:8787"} // a result is bound to its origin, and the port changes
		return c
	}
	id := stash(t, client(), write, longText)
	g.Kill()
	disk := g.Kept()
	if !bytes.Contains(disk, []byte(id)) || bytes.Contains(disk, []byte("marmalade")) || bytes.Contains(disk, base64.StdEncoding.AppendEncode(nil, []byte(longText[:21]))) {
		t.Error("the result is not stored, or not sealed")
	}
	g.Serve()
	page(client(), id, `,"offset":5000`).Want("text", rig.Quote(longText[5000:]), "hasMore", "false")
}

func TestAFullStashKeepsRoomForWritesAndOtherCallers(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]string{"entries": "maxStashEntries: 16", "bytes": fmt.Sprint("maxStashBytes: ", 16*len(longText))} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := rig.Start(t, deployment(t)+"results: {"+limit+"}")
			for _, token := range []string{"bob-token", "ann-token"} {
				c := g.Client("/mcp/team", token)
				first, reads := stash(t, c, read, longText), 1
				for reads < 20 && stash(t, c, read, longText) != "" {
					reads++
				}
				if want := map[string]int{"bob-token": 7, "ann-token": 6}[token]; reads != want {
					t.Errorf("%d reads were kept, want %d", reads, want)
				}
				page(c, stash(t, c, write, longText), "").Want("bytes", "5000")
				page(c, first, "").Want("bytes", "5000")
			}
		})
	}
}

func TestACallSucceedsWithTheStashOff(t *testing.T) {
	t.Parallel()
	bob := rig.Start(t, deployment(t)+"results: {maxStashBytes: 0}").Client("/mcp/team", "bob-token")
	if id := stash(t, bob, read, longText) + stash(t, bob, write, longText); id != "" {
		t.Errorf("result %s was kept", id)
	}
}
