package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestScoresComeFromTheFirstRightAnswer(t *testing.T) {
	t.Parallel()
	// This search ranks s.1 first, s.2 second and so on, for all but one query.
	url := listen(t, sdkServer("search_tools", nil, func(_ context.Context, _ *mcp.CallToolRequest, in object) (*mcp.CallToolResult, object, error) {
		tools := []object{}
		for rank := 1; in["query"] != "nothing" && rank <= int(in["limit"].(float64)); rank++ {
			tools = append(tools, object{"address": fmt.Sprintf("s.%d", rank)})
		}
		return nil, object{"tools": tools}, nil
	}))
	queries := must(readQueries(writeFile(t, "queries.jsonl", `{"query":"a \"b\"","expect":["s.4","s.1"],"style":"short"}
{"query":"b","expect":["s.8"],"style":"short"}
{"query":"c","expect":["s.9"],"style":"sentence"}
{"query":"d","expect":["s.50"],"style":"sentence"}
{"query":"e","expect":["s.51"],"style":"sentence"}

{"query":"nothing","expect":[],"style":"short"}
{"query":"f","expect":[],"style":"short"}
`)))
	want := searchReport{Absent: 2, AbsentEmpty: 1, Scores: []score{
		{"all", 5, 0.2, 0.4, (1 + 1.0/8 + 1.0/9 + 1.0/50) / 5},
		{"sentence", 3, 0, 0, (1.0/9 + 1.0/50) / 3},
		{"short", 2, 0.5, 1, (1 + 1.0/8) / 2},
	}}
	got := must(scoreSearch(endpoint{url: url, era: legacy}, queries))
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Error(diff)
	}
	if line := "| all | 5 | 20.0% | 40.0% | 0.251 |"; !strings.Contains(got.markdown(), line) {
		t.Errorf("no %q in:\n%s", line, got.markdown())
	}
}

func TestAFolderOfCatalogsIsServedByID(t *testing.T) {
	t.Parallel()
	folder := filepath.Dir(writeFile(t, "maps.json", `{"tools": [{"name": "geo/route", "inputSchema": {}}]}`))
	url := listen(t, newDownstream(must(readCatalogs(folder))))
	c := must(connect(endpoint{url: url + "/maps", era: legacy}))
	defer c.close()
	if err := c.perform(operation{method: "tools/list", want: []string{`"geo/route"`}}); err != nil {
		t.Error(err)
	}
}

func TestListingsAreMeasuredAsCompactJSON(t *testing.T) {
	t.Parallel()
	catalogs := must(readCatalogs(filepath.Dir(writeFile(t, "maps.json", `{"tools": [ {"name": "<é>"},
 {"name": "b"} ]}`))))
	got := must(measureListing(endpoint{url: listen(t, newDownstream(nil)), era: legacy}, catalogs))
	if want := (listingSize{MetaTools: len(workTools.tools), Direct: len(`[{"name":"<é>"},{"name":"b"}]`), Tools: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{"cut.json": `{"tools": [`, "other.json": `{}`, "Bad Id.json": `{"tools": []}`} {
		if _, err := readCatalogs(filepath.Dir(writeFile(t, name, content))); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
	_, err := readQueries(writeFile(t, "queries.jsonl", "{\"query\":\"a\",\"expect\":[]}\n{\"query\":\"b\"}\n"))
	if err == nil || !strings.Contains(err.Error(), "queries.jsonl:2") {
		t.Errorf("a query with no answers: %v", err)
	}
}
