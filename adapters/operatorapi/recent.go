package operatorapi

import (
	"context"

	"github.com/connecta/connecta/adapters/operatorapi/contract"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/projections/activity"
)

// recent is the newest activity that the caller may see.
type recent struct {
	state contract.ActivityState
	calls map[string]contract.LastCall // by connector
	seen  map[string]string            // by agent
	drift *contract.LastDrift
}

// recent reads the last calls, and then whatever else a route needs. Its page
// does without them all if history is slow.
func (s *scene) recent(more func(context.Context, activity.Query, *recent) error) recent {
	if !s.request.Caller.ReadsHistory() {
		return recent{state: contract.ActivityForbidden}
	}
	ctx, cancel := context.WithTimeout(s.ctx, storePatience)
	defer cancel()
	found := recent{state: contract.ActivityAvailable, calls: map[string]contract.LastCall{}, seen: map[string]string{}}
	q, err := s.visible(ctx, s.request, s.at)
	if err == nil {
		err = s.addLastCalls(ctx, q, &found)
	}
	if err == nil {
		err = more(ctx, q, &found)
	}
	if err != nil {
		if ctx.Err() == nil {
			s.Logger.ErrorContext(ctx, "history could not be read", "error", err)
		}
		return recent{state: contract.ActivityUnavailable}
	}
	return found
}

func (s *scene) addLastCalls(ctx context.Context, q activity.Query, found *recent) error {
	if len(s.grants) == 1 {
		q.Connector = s.grants[0].ID
	}
	calls, err := activity.LastCalls(ctx, s.History.DB(), q)
	for id, last := range calls {
		found.calls[id] = contract.LastCall{At: event.Spell(last.At), Outcome: last.Outcome}
	}
	return err
}

func (s *scene) addLastSeen(ctx context.Context, q activity.Query, found *recent) error {
	if len(s.rules.Agents) == 0 {
		return nil
	}
	seen, err := activity.LastSeen(ctx, s.History.DB(), q)
	for actor, last := range seen {
		if actor.Kind == access.AgentKind {
			found.seen[actor.ID] = event.Spell(last.At)
		}
	}
	return err
}

func (s *scene) addLastDrift(ctx context.Context, q activity.Query, found *recent) error {
	q.Connector, q.Kind, q.Limit = s.grants[0].ID, activity.KindDrift, 1
	changes, err := activity.List(ctx, s.History.DB(), q)
	for _, e := range changes {
		found.drift = &contract.LastDrift{At: e.OccurredAt, AddedTools: e.Drift.AddedTools, RemovedTools: e.Drift.RemovedTools, ChangedTools: e.Drift.ChangedTools}
	}
	return err
}
