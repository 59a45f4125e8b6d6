package commands_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/connecta/connecta/domain/catalog"
)

// rewords lists a read whose description is new each time.
func rewords(count *atomic.Int32, schema string) func(context.Context, *scripted) (catalog.Listing, error) {
	return func(context.Context, *scripted) (catalog.Listing, error) {
		return listingOf(fmt.Sprintf(`{"name":"get","description":"Listing %d.","inputSchema":%s,"annotations":{"readOnlyHint":true}}`, count.Add(1), schema)), nil
	}
}

func (s *stage) recorded() catalog.State {
	events, err := s.log.ReadStream(s.Context(), catalog.Shared("crm").Stream(), 0, 10_000)
	s.must(err)
	var state catalog.State
	for _, e := range events {
		state, err = state.Evolve(e)
		s.must(err)
	}
	return state
}

func TestAServerThatRewordsEveryListing(t *testing.T) {
	t.Parallel()
	churn := func(s *stage, count *atomic.Int32) {
		s.answer(rewords(count, `{"type":"object"}`))
		s.start()
		for range time.Hour / stageTTL {
			s.pass(stageTTL)
			s.search(`{}`)
		}
	}
	onStage(t, "is recorded ever more rarely, and served as recorded", func(s *stage) {
		var count atomic.Int32
		churn(s, &count)
		state := s.recorded()
		if events := state.Head.Revision; events < 21 || events > 1+20+12 || count.Load() < 360 {
			s.Errorf("%d listings in an hour made %d events, want 20 rewordings and then one in five minutes", count.Load(), events)
		}
		if served, recorded := s.search(`{}`).At("tools.0.description").Text(), state.Tools.Named("get").Details().Description; served != recorded {
			s.Errorf("%q is served, but the log has %q", served, recorded)
		}

		s.answer(rewords(&count, `{"type":"object","required":["id"]}`))
		s.pass(stageTTL)
		s.wantRead("invalid_args")
		s.answer(lists(writeTool))
		s.server().ToolsChanged()
		s.wantRead("destructive_tool_requires_approval")
		if fences := s.recorded().Generation; fences != 1 {
			s.Errorf("the log has %d fences, want 1", fences)
		}
	})
}
