package operatorapi

import (
	"net/http"
	"net/url"
	"strconv"
	"testing"

	"github.com/connecta/connecta/fixtures/mutate"
	"github.com/connecta/connecta/projections/activity"
)

// FuzzACursorOnlyNarrowsAPage holds that no cursor reaches past the moment that
// was asked for, and that each one which we give out is taken back.
func FuzzACursorOnlyNarrowsAPage(f *testing.F) {
	for _, cursor := range []string{"", "7", "0", "-1", "+7", "1e3", "9223372036854775807", "9223372036854775808"} {
		mutate.Add(f, cursor, false)
		mutate.Add(f, cursor, true)
	}
	f.Fuzz(func(t *testing.T, cursor string, oldestFirst bool) {
		const end = 1000
		query, q := url.Values{"cursor": {cursor}}, activity.Query{Before: end}
		if oldestFirst {
			query.Set("order", "oldest")
		}
		err := turnPage(&http.Request{URL: &url.URL{RawQuery: query.Encode()}}, &q)
		if q.Before <= 0 || q.Before > end || q.After < 0 {
			t.Errorf("%q gives the rows between %d and %d", cursor, q.After, q.Before)
		}
		position, notOurs := strconv.ParseUint(cursor, 10, 63)
		moved := oldestFirst && uint64(q.After) == position || !oldestFirst && uint64(q.Before) == min(position, end)
		if notOurs == nil && position > 0 && (err != nil || !moved) {
			t.Errorf("%q gives the rows between %d and %d, and %v", cursor, q.After, q.Before, err)
		}
	})
}
