package audit

import (
	"database/sql"
	"net/http"
	"strings"
	"testing"

	"github.com/connecta/connecta/adapters/postgres"
	"github.com/connecta/connecta/adapters/sqlite"
	"github.com/connecta/connecta/fixtures/rig"
)

// team has every rule that narrows what a caller reaches.
type team struct {
	*rig.Gateway
	config string
	tokens map[string]string
}

func startTeam(t *testing.T) team {
	server := serve(t, read("get", ""), write("put", ""), read("secret", ""))
	url, accounts := serveAccounts(t, "bob")
	accounts["bob"].SetTools(read("get", ""), write("put", ""))
	config := people + `
agents: [ci, idle]
pools:
  team: {tools: [crm, own, locked, only.get, only.put], members: [bob, cy]}
  view: {tools: [crm, docs], members: [cy, ann], readOnly: true}
  bots: {tools: [crm.put, crm.secret, docs], members: ["agent:ci", "agent:idle"]}
classification: {crm: {secret: hidden}}
connectors:
  crm: {url: ` + server.URL + `}
  docs: {url: ` + server.URL + `, readOnly: true}
  only: {url: ` + server.URL + `, onlyTools: [put]}
  locked: {url: ` + server.URL + `, auth: {type: credential}}
  own: {url: ` + url + `, authScope: personal, auth: {type: credential}}
`
	g := rig.Start(t, config)
	tokens := map[string]string{"agent:ci": strings.TrimSpace(g.Run("token", "issue", "ci"))}
	for _, person := range []string{"ann", "bob", "cy", "dee"} {
		tokens[person] = tokenOf(person)
	}
	connect(t, g, "bob", "/mcp", "own")
	g.Client("/mcp", tokens["ann"]).Search(`{}`)
	return team{g, config, tokens}
}

// callable tries every tool at every endpoint as every caller.
func (tm team) callable() (rows []string) {
	for caller, token := range tm.tokens {
		for _, path := range strings.Fields("/mcp /mcp/team /mcp/view /mcp/bots /agent/team /agent/bots") {
			c := tm.Client(path, token)
			if c.Request("tools/list", "").Status != http.StatusOK {
				continue
			}
			for _, connector := range strings.Fields("crm docs only locked own") {
				for _, tool := range strings.Fields("get put secret") {
					if class := classAt(c, connector+"."+tool); class != "" {
						rows = append(rows, strings.Join([]string{caller, path, connector + "." + tool, class}, " "))
					}
				}
			}
		}
	}
	return sorted(rows)
}

func classAt(c rig.Client, address string) string {
	for _, route := range [][2]string{{"call_tool", "read"}, {"call_destructive_tool", "write"}} {
		result := c.Request("tools/call", `"name":"`+route[0]+`","arguments":{"address":"`+address+`","args":{}}`).Message().At("result")
		if result.Exists() && !result.At("isError").True() {
			return route[1]
		}
	}
	return ""
}

func matrixOf(g *rig.Gateway, args ...string) []string {
	return sorted(lines(g.Rows(append([]string{"audit", "matrix"}, args...)...), "caller", "endpoint", "address", "classification"))
}

func TestEachRowCanBeCalledAndNothingElseCan(t *testing.T) {
	t.Parallel()
	tm := startTeam(t)
	moments := map[string][]string{"2001-01-01": nil}
	agree := func(what string) {
		t.Helper()
		rows := matrixOf(tm.Gateway)
		want(t, what, rows, tm.callable()...)
		moments[now()] = rows
	}
	agree("at first")
	want(t, "one caller and connector", lines(tm.Rows("audit", "matrix", "--caller", "bob", "--connector", "own"), "endpoint", "pool", "address", "runsAs.kind"),
		"/mcp team own.get personal", "/mcp team own.put personal", "/mcp/team team own.get personal", "/mcp/team team own.put personal")
	want(t, "an agent's writes", matrixOf(tm.Gateway, "--pool", "bots", "--classification", "write"), "agent:ci /agent/bots crm.put write")

	tm.Run("token", "revoke", "ci")
	tm.Run("person", "revoke", "bob")
	tm.Login("ann").JSON(http.MethodPut, "/ui/credentials/locked", `{"value":"a-shared-secret"}`).Message().Want("saved", "true")
	tm.Client("/mcp", tm.tokens["ann"]).Search(`{}`)
	agree("after revocations and a new credential")
	tm.Reload(strings.NewReplacer("members: [cy, ann]", "members: [dee]", "secret: hidden", "get: write").Replace(tm.config))
	agree("after a reload")

	tm.Stop()
	for at, rows := range moments {
		want(t, "at "+at, matrixOf(tm.Gateway, "--at", at), rows...)
	}
	before := matrixOf(tm.Gateway)
	tm.Run("projections", "rebuild", "matrix")
	want(t, "rebuilt", matrixOf(tm.Gateway), before...)
}

func TestAnOpenDeploymentHasOneCaller(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, "auth: [{type: open}]\nconnectors: {s: {url: "+serve(t, read("get", "")).URL+"}}")
	if !runs(g.Client("/mcp", ""), "s.get") {
		t.Error("the tool cannot be called")
	}
	want(t, "the matrix", matrixOf(g), "anonymous /mcp s.get read")
}

func TestTheSQLViewAgreesWithTheCommand(t *testing.T) {
	t.Parallel()
	tm := startTeam(t)
	rows := len(matrixOf(tm.Gateway))
	db := viewsOf(t, tm.Gateway)
	if got := countRows(t, db, "SELECT * FROM matrix"); got != rows {
		t.Errorf("the SQL view has %d rows, and the command %d", got, rows)
	}
}

func viewsOf(t *testing.T, g *rig.Gateway) *sql.DB {
	open, address := sqlite.OpenViews, g.Data
	if g.Database != "" {
		open, address = postgres.OpenViews, g.Database
	}
	db, err := open(t.Context(), address, g.OpenLog().ID())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db.DB
}

func countRows(t *testing.T, db *sql.DB, query string) (count int) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query)
	if err != nil {
		t.Fatalf("%v in %s", err, query)
	}
	defer rows.Close()
	for rows.Next() {
		count++
	}
	if err := rows.Err(); err != nil {
		t.Error(err)
	}
	return count
}
