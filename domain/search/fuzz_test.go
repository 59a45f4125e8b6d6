package search_test

import (
	"testing"

	"github.com/connecta/connecta/domain/search"
	"github.com/connecta/connecta/fixtures/mutate"
)

func FuzzAnyQueryGivesAPageOfDistinctTools(f *testing.F) {
	mutate.Add(f, "list the getIssue of server3.x in ~/a/b", "Lists issues. e.g. a@b.c")
	mutate.Add(f, "検索 ﬁle İİ ǅa", "ファイルを検索 ﬁle")
	sources := generatedSources(40)
	f.Fuzz(func(t *testing.T, query, description string) {
		own := search.Source{ID: "own", Entries: []search.Entry{{Doc: search.Analyze(search.Text{Name: query, Description: description})}}}
		found, seen := search.NewIndex(append([]search.Source{own}, sources...)).Search(search.Query{Text: query, Limit: 8}), map[search.Hit]bool{}
		for _, hit := range found.Hits {
			seen[hit] = true
		}
		if len(seen) != len(found.Hits) || len(seen) != min(found.Total, 8) {
			t.Errorf("of %d matches it gives %v", found.Total, found.Hits)
		}
	})
}
