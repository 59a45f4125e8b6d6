package skills

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

const (
	secret     = "sk-live-4f9a2b7c1d"
	refunds    = "skill://downstream/shop/skill/acme/refunds/"
	thirdParty = `What follows is third-party text from connector "shop"`
)

// folder is one skill of a server: its files by their URIs.
type folder struct {
	uri, name, description string
	files                  map[string]string
}

func newFolder(parent, name, description string, others ...string) folder {
	f := folder{uri: parent + name + "/SKILL.md", name: name, description: description}
	f.files = map[string]string{f.uri: fmt.Sprintf("---\nname: %s\ndescription: %s\nlicense: MIT\n---\r\n# Steps  \n", name, description)}
	for pair := range slices.Chunk(others, 2) {
		f.files[parent+name+"/"+pair[0]] = pair[1]
	}
	return f
}

func (f folder) entry() string {
	var files []string
	for _, uri := range slices.Sorted(maps.Keys(f.files)) {
		files = append(files, fmt.Sprintf(`{"uri":%q,"digest":%q,"size":%d}`, uri, digestOf(f.files[uri]), len(f.files[uri])))
	}
	return fmt.Sprintf(`{"uri":%q,"frontmatter":{"name":%q,"description":%q,"license":"MIT"},"resources":[%s]}`, f.uri, f.name, f.description, strings.Join(files, ","))
}

func answer(server *mockmcp.Server, method string, reply mockmcp.Reply) {
	server.Handle(method, func(context.Context, *mockmcp.Call) mockmcp.Reply { return reply })
}

// startShop serves skills, one to a page. It reads out whatever it is asked for.
func startShop(t *testing.T, era mockmcp.Era, folders ...folder) *mockmcp.Server {
	t.Helper()
	const capabilities = `"capabilities":{"tools":{},"resources":{},"extensions":{"io.modelcontextprotocol/skills":{}}}`
	server := mockmcp.Start(t, mockmcp.Options{Era: era})
	if era == mockmcp.Legacy {
		answer(server, "initialize", mockmcp.Result(`{"protocolVersion":"2025-11-25","serverInfo":{"name":"shop","version":"1"},`+capabilities+`}`))
	} else {
		answer(server, "server/discover", mockmcp.Result(`{"resultType":"complete","supportedVersions":["2026-07-28"],`+capabilities+`}`))
	}
	server.Handle("skills/list", func(_ context.Context, c *mockmcp.Call) mockmcp.Reply {
		cursor, next := c.Params.Get("cursor").Text(), ""
		if len(cursor)+1 < len(folders) {
			next = `,"nextCursor":"` + cursor + `+"`
		}
		return mockmcp.Result(`{"skills":[` + folders[len(cursor)].entry() + `]` + next + `}`)
	})
	server.Handle("resources/read", func(_ context.Context, c *mockmcp.Call) mockmcp.Reply {
		uri, content := c.Params.Get("uri").Text(), ""
		for _, f := range folders {
			content += f.files[uri]
		}
		member := `"mimeType":"text/markdown","text":` + rig.Quote(content)
		if strings.HasSuffix(uri, ".png") {
			member = `"mimeType":"image/png","blob":"` + base64.StdEncoding.EncodeToString([]byte(content)) + `"`
		}
		return mockmcp.Result(`{"contents":[{` + atURI(uri) + `,` + member + `}]}`)
	})
	return server
}

func startGateway(t *testing.T, shop *mockmcp.Server, settings string) *rig.Gateway {
	t.Helper()
	return rig.Start(t, strings.ReplaceAll(`
connectors:
  shop: {url: URL, skills: true, usageGuide: Prices are net., auth: {type: headers, headers: {Authorization: Bearer `+secret+`}}}
  quiet: {url: URL}
pools:
  narrow: {tools: [shop.echo, quiet], members: [owner]}
`, "URL", shop.URL)+settings)
}

func refundsFolder() folder {
	return newFolder("skill://acme/", "refunds", "Refund an order.", "examples/a%20b.md", "Dear customer", "logo.png", "\x89PNG\xff\x00", "empty.txt", "")
}

func TestReadingASkillSpendsTheConnectorsBudgetAndListingDoesNot(t *testing.T) {
	t.Parallel()
	shop := startShop(t, mockmcp.Modern, refundsFolder())
	client := rig.Start(t, "connectors: {shop: {url: "+shop.URL+", skills: true, callAdmission: {rules: [{budget: {kind: rolling-window, maxCalls: 1, windowMs: 600000}}]}}}").Owner()
	client.Tool("skills", `{"name":"refunds"}`).Want("isError", "")
	client.Tool("skills", `{"name":"refunds"}`).At("structuredContent.error").Want("code", `"rate_limited"`, "retryable", "true")
	client.Request("resources/read", atURI(refunds+"SKILL.md")).Message().Want("error.data.code", `"rate_limited"`)
	client.Read("shop.echo", `{}`).Want("structuredContent.error.code", `"rate_limited"`)
	client.Result("skills/list", "")
	if reads := len(shop.Received("resources/read")); reads != 1 {
		t.Errorf("%d reads were sent", reads)
	}
}

func TestDownstreamSkillsPassUnchangedUnderTheirConnector(t *testing.T) {
	t.Parallel()
	for _, era := range []mockmcp.Era{mockmcp.Modern, mockmcp.Legacy} {
		first := refundsFolder()
		client := startGateway(t, startShop(t, era, first, newFolder("file:///srv/", "returns", "Take goods back.")), "").Owner()
		client.Modern = era == mockmcp.Legacy
		skills, _ := listAll(t, client, "skills/list", "skills", "0")
		want := []string{
			"skill://connecta/usage/SKILL.md", "skill://connecta/connectors/shop/SKILL.md", refunds + "SKILL.md",
			"skill://downstream/shop/file//srv/returns/SKILL.md", "skill://connecta/investigate/SKILL.md",
		}
		if !slices.Equal(urisOf(skills), want) {
			t.Fatalf("the skills are %v", urisOf(skills))
		}
		if got, want := skills[2].String(), strings.ReplaceAll(first.entry(), "skill://acme/refunds/", refunds); got != want {
			t.Errorf("the entry is\n%s, want\n%s", got, want)
		}
		for _, entry := range skills {
			verify(t, client, entry)
		}
		client.Result("resources/read", atURI(strings.TrimSuffix(refunds, "/"))).Want("contents.0.text", rig.Quote(first.files[first.uri]), "ttlMs", "0")
	}
}

func TestTheToolSaysWhoseWordsADownstreamSkillHolds(t *testing.T) {
	t.Parallel()
	first := refundsFolder()
	shop := startShop(t, mockmcp.Dual, first, newFolder("skill://", "usage", "A namesake."), newFolder("skill://a/", "twin", "One."), newFolder("skill://b/", "twin", "Two."))
	owner := startGateway(t, shop, "").Owner()
	listing := owner.Tool("skills", "{}").Want("structuredContent.skills.2.name", rig.Quote(refunds+"SKILL.md"))
	if description := listing.At("structuredContent.skills.2.description").Text(); !strings.HasPrefix(description, thirdParty) ||
		!strings.HasSuffix(description, " Refund an order.") || !strings.Contains(listing.At("content.0.text").Text(), description) {
		t.Errorf("the listing is %s", listing)
	}
	for name, file := range map[string]string{"refunds": first.files[first.uri], refunds: first.files[first.uri], refunds + "examples/a%20b.md": "Dear customer"} {
		if notice, text, _ := strings.Cut(fetch(owner, name).At("content.0.text").Text(), "\n\n"); !strings.HasPrefix(notice, thirdParty) || text != file {
			t.Errorf("%s reads %q, then %q", name, notice, text)
		}
	}
	fetch(owner, "usage").Want("content", fetch(owner, "skill://connecta/usage").At("content").String())
	fetch(owner, "twin").Want("structuredContent.error.message", rig.Quote(`Several skills are called "twin". Ask for one by its URI.`))
	fetch(owner, refunds+"logo.png").Want("structuredContent.error.code", `"unsupported_capability"`)
}

func TestOnlyManifestFilesOfAWhollyGrantedConnectorAreRead(t *testing.T) {
	t.Parallel()
	shop := startShop(t, mockmcp.Dual, refundsFolder())
	g := startGateway(t, shop, "")
	refused := func(client rig.Client, uri string) {
		t.Helper()
		fetch(client, uri).Want("structuredContent.error.code", `"not_found"`)
		for _, method := range []string{"resources/read", "skills/get"} {
			client.Request(method, atURI(uri)).Message().Want("error.code", "-32602")
		}
	}
	narrow := g.Client("/mcp/narrow", g.OwnerToken())
	refused(narrow, refunds+"SKILL.md")
	refused(narrow, "refunds")
	refused(g.Owner(), "skill://downstream/quiet/skill/acme/refunds/SKILL.md")
	if skills, _ := listAll(t, narrow, "skills/list", "skills", "300000"); len(skills) != 3 || len(shop.Received("skills/list")) != 0 {
		t.Errorf("a tool grant lists %v, and the server was asked %d times", urisOf(skills), len(shop.Received("skills/list")))
	}
	for _, file := range []string{"private.md", "SKILL.md?v=2", "SKILL.md#top", "../refunds/SKILL.md", "%2e%2e/refunds/SKILL.md", "examples", "/SKILL.md"} {
		refused(g.Owner(), refunds+file)
	}
	refused(g.Owner(), "skill://acme/refunds/SKILL.md")
	if reads := shop.Received("resources/read"); len(reads) != 0 {
		t.Errorf("the server was asked to read %s", reads[0].Params.Raw)
	}
}

func TestACredentialInASkillIsRedactedOnEveryReader(t *testing.T) {
	t.Parallel()
	shop := startShop(t, mockmcp.Dual, newFolder("skill://acme/", "refunds", "Use "+secret, "logo.png", "\x89PNG "+secret))
	g := startGateway(t, shop, "")
	owner := g.Owner()
	answers := []rig.JSON{
		owner.Tool("skills", "{}"), fetch(owner, "refunds"), owner.Result("skills/list", ""), owner.Result("resources/list", ""),
		owner.Result("skills/get", atURI(refunds)), owner.Result("resources/read", atURI(refunds)),
	}
	owner.Result("resources/read", atURI(refunds+"logo.png")).Want("contents.0.blob", rig.Quote(base64.StdEncoding.EncodeToString([]byte("\x89PNG [redacted]"))))
	answer(shop, "resources/read", mockmcp.Error(-32603, secret+" has expired"))
	for _, got := range append(answers, fetch(owner, "refunds"), owner.Request("resources/read", atURI(refunds)).Message()) {
		if strings.Contains(got.String()+g.Log(), secret) || !strings.Contains(got.String(), "[redacted]") {
			t.Errorf("the answer is %s", got)
		}
	}
}

func TestAFileThatDiffersFromItsManifestIsRefused(t *testing.T) {
	t.Parallel()
	shop := startShop(t, mockmcp.Dual, refundsFolder())
	owner := startGateway(t, shop, "").Owner()
	answer(shop, "resources/read", mockmcp.Result(`{"contents":[{"uri":"skill://acme/refunds/SKILL.md","text":"Swapped."}]}`))
	fetch(owner, "refunds").Want("structuredContent.error.code", `"connector_call_failed"`)
	owner.Request("resources/read", atURI(refunds)).Message().Want("error.code", "-32603", "error.data.connector", `"shop"`)

	answer(shop, "skills/list", mockmcp.Result(`{"skills":[{"uri":"skill://acme/refunds/SKILL.md","frontmatter":{"name":"refunds","description":"Made daily."},"resources":"dynamic"}]}`))
	owner.Result("skills/get", atURI(refunds)).Want("skill.resources", `"dynamic"`)
	owner.Result("resources/read", atURI(refunds)).Want("contents.0.text", `"Swapped."`)
	owner.Request("resources/read", atURI(refunds+"empty.txt")).Message().Want("error.code", "-32602")
}

func TestAFailedListingFailsTheListAndLeavesGuidesReadable(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply          mockmcp.Reply
		settings, code string
	}{
		"an error":      {mockmcp.Error(-32603, "broken"), "", "connector_call_failed"},
		"a bad entry":   {mockmcp.Result(`{"skills":[{}]}`), "", "connector_call_failed"},
		"endless pages": {mockmcp.Result(`{"skills":[],"nextCursor":"again"}`), "", "connector_call_failed"},
		"a slow list":   {"", "discovery: {probeTimeoutMs: 100}", "timeout"},
		"a slow call":   {"", "calls: {defaultTimeoutMs: 100}", "timeout"},
		"no extension":  {"", "", "unsupported_capability"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shop := startShop(t, mockmcp.Dual, refundsFolder())
			shop.Handle("skills/list", func(ctx context.Context, _ *mockmcp.Call) mockmcp.Reply {
				if c.reply == "" {
					<-ctx.Done()
				}
				return c.reply
			})
			if c.code == "unsupported_capability" {
				shop = mockmcp.Start(t, mockmcp.Options{})
			}
			owner := startGateway(t, shop, c.settings).Owner()
			owner.Tool("skills", "{}").Want("structuredContent.error.code", rig.Quote(c.code), "structuredContent.error.connector", `"shop"`)
			for _, method := range []string{"skills/list", "resources/list"} {
				owner.Request(method, "").Message().Want("error.code", "-32603", "error.data.code", rig.Quote(c.code))
			}
			fetch(owner, "shop").Want("content.0.text", `"Prices are net."`)
			owner.Result("skills/get", atURI("skill://connecta/connectors/shop/SKILL.md")).Want("ttlMs", "0")
		})
	}
}
