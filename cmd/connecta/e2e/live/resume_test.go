package live

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/gorilla/websocket"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/retention"
)

func TestResumingUnderLoadHasNoGapAndNoRepeat(t *testing.T) {
	// Alone, each connection starts the view again. With company, it joins one that runs.
	for name, company := range map[string]bool{"alone": false, "with company": true} {
		t.Run(name, func(t *testing.T) {
			const callers, each = 4, 100
			g := startTeam(t)
			if company {
				go discard(g.open("cy"))
			}
			f := g.open("ann")
			var calling sync.WaitGroup
			for range callers {
				calling.Go(func() {
					for range each {
						g.ann.Read("s.echo", `{}`)
						time.Sleep(time.Millisecond)
					}
				})
			}
			var got []string
			for random := rand.New(rand.NewPCG(1, 2)); len(got) < callers*each; {
				if got = append(got, f.next("activity").At("event.id").Text()); random.IntN(8) == 0 {
					f.Close()
					f = g.resume("ann", f.position)
				}
			}
			calling.Wait()

			var want []string
			for _, row := range g.Rows("activity")[1:] {
				want = append(want, row.At("id").Text())
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAFeedEndsAtShutdownAndResumesAfterIt(t *testing.T) {
	g := startTeam(t)
	f := g.open("ann")
	g.Stop()
	f.wantClosed(websocket.CloseGoingAway)
	if code := g.Wait(); code != 0 {
		t.Errorf("exit code %d", code)
	}
	g.Serve()
	g.Client("/mcp", "token-of-ann").Write("s.write", `{}`)
	g.resume("ann", f.position).next("activity").Want("event.address", `"s.write"`)
}

func TestAFeedThatCannotResumeIsResetAndGoesOn(t *testing.T) {
	for name, leave := range map[string]func(*team, int64) int64{
		"from another store": func(*team, int64) int64 { return 1 << 40 },
		"from before an expiry": func(g *team, position int64) int64 {
			g.node().expire()
			return position
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := startTeam(t)
			position := g.open("ann").position
			g.Stop()
			position = leave(g, position)
			g.Serve()
			f := g.resume("ann", position)
			f.read().Want("type", `"reset"`, "reason", `"position"`)
			g.Client("/mcp", "token-of-ann").Write("s.write", `{}`)
			f.next("activity").Want("event.address", `"s.write"`)
		})
	}
}

func TestAFeedResumesOverTenThousandEvents(t *testing.T) {
	g := startTeam(t)
	g.Stop()
	g.node().calls(10_002, 1000)
	g.Serve()
	g.Client("/mcp", "token-of-ann").Write("s.write", `{}`) // after which nothing more is appended
	events := g.Events()
	missing := func(count int) *feed { return g.resume("ann", int64(events[len(events)-1-count].Position)) }
	missing(10_000).read().Want("type", `"activity"`)
	missing(10_001).read().Want("type", `"reset"`, "reason", `"position"`)
}

func TestAnExpiryResetsAnOpenFeed(t *testing.T) {
	g := startTeam(t)
	f := g.open("ann")
	g.node().expire()
	f.next("reset").Want("reason", `"retention"`)
}

func (n *node) expire() {
	expired := retention.Expired{StreamHead: event.StreamHead{Stream: "calls-old-20200101"}, RetentionDays: 1}
	events := []event.Event{event.New("6f1c1d0e-0000-4000-8000-000000000001", time.Now(), event.System, "", expired)}
	event.Seal(retention.Stream, event.Head{}, events)
	if err := n.log.Append(context.Background(), events, event.Committed); err != nil {
		n.t.Fatal(err)
	}
}
