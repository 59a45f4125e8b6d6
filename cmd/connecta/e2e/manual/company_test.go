package manual

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/manual"
	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

// company is a gateway with the people, pools and connectors that the examples speak of.
type company struct {
	*rig.Gateway
	t      *testing.T
	crm    *mockmcp.Server
	config string
	alice  rig.Client
}

const companyFile = `
dataDir: data
auth: [{type: bearer, people: {alice: token-of-alice, bob: token-of-bob, carol: token-of-carol}}]
maintainers: [alice]
auditors: [carol]
agents: [ci, triage]
pools:
  team: {tools: [crm], members: [bob]}
  bots: {tools: [crm], members: ["agent:ci", "agent:triage"]}
connectors:
  crm: {url: %[1]q, pinTools: true}
  files: {url: %[2]q}
`

var crmTools = []mockmcp.Tool{{Name: "get_person", ReadOnly: true}, {Name: "update_person"}, {Name: "delete_person", Description: "Delete a person."}}

// startCompany takes more connectors, as lines of the file.
func startCompany(t *testing.T, connectors string) company {
	c := company{t: t, crm: mockmcp.Start(t, mockmcp.Options{})}
	c.crm.SetTools(crmTools...)
	files := mockmcp.Start(t, mockmcp.Options{})
	files.SetTools(mockmcp.Tool{Name: "list_directory", ReadOnly: true}, mockmcp.Tool{Name: "read_file", ReadOnly: true})
	c.config = fmt.Sprintf(companyFile, c.crm.URL, files.URL) + connectors
	c.Gateway = rig.NewNode(t, "", c.config)
	write(t, c.path("shop.yaml"), shopDescription)
	c.Serve()
	c.alice = c.Client("/mcp", "token-of-alice")
	c.alice.Search(`{}`) // waits for the catalogs
	for range 2 {
		c.Client("/mcp/team", "token-of-bob").Write("crm.update_person", `{}`).Want("isError", "")
	}
	return c
}

func (c company) path(name string) string { return filepath.Join(filepath.Dir(c.ConfigFile), name) }

const shopDescription = `
openapi: 3.1.0
info: {title: Shop, version: "1"}
paths:
  /search: {post: {operationId: searchOrders}}
  /store: {delete: {operationId: deleteStore}}
  /admin/keys: {get: {operationId: listKeys}}
  /customers/{id}/orders:
    get:
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
        - {name: status, in: query, schema: {type: array, items: {type: string}}}
      responses: {"200": {content: {application/json: {schema: {properties: {orders: {type: array}}}}}}}
  /orders: {get: {operationId: listOrders, parameters: [{name: page, in: query}]}}
`

// startShop adds the hatch of docs/hatches.md, pinned, in front of a stand-in.
func startShop(t *testing.T) company {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"orders":[{"id":`+rig.Quote(r.RequestURI)+`,"total":5}]}`)
	}))
	t.Cleanup(api.Close)
	example := manual.Page("docs/hatches.md").Examples(t, "yaml")[0]
	c := startCompany(t, strings.NewReplacer("connectors:\n", "", "https://shop.example", api.URL).Replace(example)+"    pinTools: true\n")
	c.SetCredential("shop", "the-key-of-the-shop")
	c.alice.Search(`{"connector":"shop"}`)
	return c
}
