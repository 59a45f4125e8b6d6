package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// searchDepth is how many results a right answer may be among.
const searchDepth = 50

// query is a line of queries.jsonl. Any one of Expect is a right answer; with
// none, nothing should be found.
type query struct {
	Query  string
	Expect []string
	Style  string
}

func runSearch(ctx context.Context, args []string, out io.Writer) error {
	flags := newFlags()
	binary, asJSON := outputFlags(flags)
	if err := parse(flags, args, 1); err != nil {
		return err
	}
	folder := flags.Arg(0)
	queries, err := readQueries(filepath.Join(folder, "queries.jsonl"))
	if err != nil {
		return err
	}
	r, err := newRig(ctx, *binary)
	if err != nil {
		return err
	}
	defer r.close()
	catalogs, err := readCatalogs(folder)
	if err != nil {
		return err
	}
	g, err := r.serveCatalogs(ctx, folder, catalogs)
	if err != nil {
		return err
	}
	result, err := scoreSearch(g.endpoint("", legacy), queries)
	if err != nil {
		return err
	}
	if result.Size, err = measureListing(g.endpoint("", legacy), catalogs); err != nil {
		return err
	}
	return show(out, result, *asJSON)
}

func readQueries(path string) ([]query, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var queries []query
	for i, line := range bytes.Split(data, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var q query
		if json.Unmarshal(line, &q) != nil || q.Query == "" || q.Expect == nil {
			return nil, fmt.Errorf(`%s:%d: want {"query": TEXT, "expect": [ADDRESS, …]}`, path, i+1)
		}
		queries = append(queries, q)
	}
	if len(queries) == 0 {
		return nil, fmt.Errorf("%s holds no query", path)
	}
	return queries, nil
}

// serveCatalogs starts a gateway with a connector for each catalog of a folder.
func (r *rig) serveCatalogs(ctx context.Context, folder string, catalogs map[string]catalog) (gateway, error) {
	downstream, err := r.start(ctx, r.self, "downstream", "-catalogs", folder)
	if err != nil {
		return gateway{}, err
	}
	g, err := r.startGateway(ctx, object{"connectors": catalogConnectors(downstream.url, slices.Collect(maps.Keys(catalogs)))})
	if err != nil {
		return gateway{}, err
	}
	tools := 0
	for _, c := range catalogs {
		tools += c.count
	}
	return g, g.awaitTools(ctx, tools)
}

type searchReport struct {
	Scores []score `json:"scores"`
	// AbsentEmpty is how many of the Absent queries rightly found nothing.
	Absent      int         `json:"absent"`
	AbsentEmpty int         `json:"absentEmpty"`
	Size        listingSize `json:"size"`
}

// score is over all queries that have an answer, or those of one style.
type score struct {
	Queries string  `json:"queries"`
	Count   int     `json:"count"`
	Hit1    float64 `json:"hitAt1"`
	Hit8    float64 `json:"hitAt8"`
	MRR     float64 `json:"mrr"`
}

func scoreSearch(e endpoint, queries []query) (result searchReport, err error) {
	c, err := connect(e)
	if err != nil {
		return result, err
	}
	defer c.close()
	var all []int
	byStyle := map[string][]int{}
	for _, q := range queries {
		page, err := c.search(q.Query, searchDepth)
		if err != nil {
			return result, err
		}
		if len(q.Expect) == 0 {
			result.Absent++
			if len(page.Tools) == 0 {
				result.AbsentEmpty++
			}
			continue
		}
		rank := 1 + slices.IndexFunc(page.Tools, func(tool struct{ Address string }) bool { return slices.Contains(q.Expect, tool.Address) })
		style := cmp.Or(q.Style, "no style")
		all, byStyle[style] = append(all, rank), append(byStyle[style], rank)
	}
	result.Scores = []score{scoreRanks("all", all)}
	for _, style := range slices.Sorted(maps.Keys(byStyle)) {
		result.Scores = append(result.Scores, scoreRanks(style, byStyle[style]))
	}
	return result, nil
}

// scoreRanks takes the rank of each query's first right answer, or 0 for a miss.
func scoreRanks(name string, ranks []int) score {
	var first, topEight, reciprocals float64
	for _, rank := range ranks {
		if rank == 0 {
			continue
		}
		reciprocals += 1 / float64(rank)
		if rank == 1 {
			first++
		}
		if rank <= 8 {
			topEight++
		}
	}
	count := float64(max(len(ranks), 1))
	return score{name, len(ranks), first / count, topEight / count, reciprocals / count}
}

func (r searchReport) markdown() string {
	var rows [][]string
	for _, s := range r.Scores {
		rows = append(rows, []string{s.Queries, strconv.Itoa(s.Count),
			fmt.Sprintf("%.1f%%", 100*s.Hit1), fmt.Sprintf("%.1f%%", 100*s.Hit8), fmt.Sprintf("%.3f", s.MRR)})
	}
	return fmt.Sprintf("Of %d queries with no right answer, %d found nothing.\n", r.Absent, r.AbsentEmpty) +
		table([]string{"Queries", "Count", "hit@1", "hit@8", "MRR"}, rows) + r.Size.markdown()
}
