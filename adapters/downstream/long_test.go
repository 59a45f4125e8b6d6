package downstream_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/connecta/connecta/domain/rawjson"
)

// Long messages pass through pooled buffers, of which no reply may keep a part.
func TestLongRepliesStayWholeWhileOthersArrive(t *testing.T) {
	cases(t, transports, func(t *testing.T, tr transport) {
		c, _ := tr.open(t)
		const calls = 8
		arguments := func(i int) string { return `{"a":"` + strings.Repeat(fmt.Sprint(i), 15_000*(i+1)) + `"}` }
		var results [calls]rawjson.Value
		concurrently(calls/2, func(i int) {
			results[i] = c.must(read("echo", arguments(i)))
			results[calls-1-i] = c.must(read("echo", arguments(calls-1-i)))
		})
		for i, result := range results {
			equal(t, "the reply is whole", string(result.Get("structuredContent").Raw) == arguments(i), true)
		}
	})
}
