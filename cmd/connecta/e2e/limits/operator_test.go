package limits

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestTheLimitsOfOperatorRoutes(t *testing.T) {
	t.Parallel()
	server := mockmcp.Start(t, mockmcp.Options{ManyTools: documented(t, "Activity rows; buckets; audit rows #3")})
	s := startAsIs(t, "connectors: {s: {url: "+server.URL+"}}"+team(5))
	g := s.Gateway
	for range documented(t, "Activity rows; buckets; audit rows") + 1 {
		s.Read("s.echo", `{}`).Want("isError", "")
	}
	get := func(path string) rig.Response {
		response, err := g.Client(path, annToken).Send(patient(t), http.MethodGet, "", nil)
		if err != nil {
			t.Fatal(err)
		}
		return response
	}
	gives := func(path, list string) func(int) string {
		return func(size int) string {
			got := len(get(fmt.Sprintf(path, size)).Message().At(list).Children())
			return fmt.Sprint(got, when(got < size, " are fewer"))
		}
	}
	open := map[int]int{}
	// dial opens feeds for a person until they have so many.
	dial := func(person, count int) string {
		for ; open[person] < count; open[person]++ {
			socket, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(g.Origin, "http")+"/ui/live", http.Header{"Authorization": {"Bearer " + tokenOf(person)}})
			if response == nil {
				t.Fatal(err)
			}
			if response.Body.Close(); err != nil {
				return response.Status
			}
			t.Cleanup(func() { _ = socket.Close() })
		}
		return "open"
	}
	s.hold(t, limits{
		"An activity filter":                    {refusal: "over 500 bytes", try: func(size int) string { return get("/ui/api/activity?q=" + letters(size)).Body }},
		"Activity rows; buckets; audit rows":    {refusal: "fewer", try: gives("/ui/api/activity?limit=%d", "events")},
		"Activity rows; buckets; audit rows #2": {refusal: "fewer", try: gives("/ui/api/activity/counts?since=2026-01-01T00:00:00Z&until=2026-01-01T08:20:00Z&buckets=%d", "buckets")},
		"Activity rows; buckets; audit rows #3": {refusal: "fewer", try: gives("/ui/api/audit/catalog?tools=true&limit=%d", "rows")},
		"Live feeds of one person; on a node":   {refusal: "503", try: func(size int) string { return dial(0, size) }},
		"Live feeds of one person; on a node #2": {refusal: "503", try: func(size int) (last string) {
			for person, each := 0, open[0]; size > 0; person, size = person+1, size-each {
				last = dial(person, min(size, each))
			}
			return last
		}},
	})
}
