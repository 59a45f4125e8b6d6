package projections

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/connecta/connecta/domain/event"
)

// Snapshot is a view of the state streams that lives in memory. Readers take
// an immutable value from behind an atomic pointer, and never wait.
type Snapshot[T any] struct {
	name     string
	fold     func(current *T, events []event.Event) (*T, error)
	current  atomic.Pointer[T]
	position event.Position
}

// NewSnapshot starts a view at empty. Fold returns a new value, or the same
// one when the events do not concern it.
func NewSnapshot[T any](name string, empty *T, fold func(*T, []event.Event) (*T, error)) *Snapshot[T] {
	s := &Snapshot[T]{name: name, fold: fold}
	s.current.Store(empty)
	return s
}

// Current returns the view as it stands.
func (s *Snapshot[T]) Current() *T { return s.current.Load() }

// Fork returns a view that goes on from here by itself.
func (s *Snapshot[T]) Fork() *Snapshot[T] {
	fork := NewSnapshot(s.name, s.Current(), s.fold)
	fork.position = s.position
	return fork
}

// Name implements View.
func (s *Snapshot[T]) Name() string { return s.name }

// Scope implements View.
func (s *Snapshot[T]) Scope() event.Scope { return event.StateStreams }

// Position implements View.
func (s *Snapshot[T]) Position(context.Context) (event.Position, error) { return s.position, nil }

// Apply implements View.
func (s *Snapshot[T]) Apply(_ context.Context, after event.Position, events []event.Event) error {
	next, err := s.fold(s.Current(), events)
	if err != nil {
		return fmt.Errorf("after position %d: %w", after, err)
	}
	s.current.Store(next)
	s.position = events[len(events)-1].Position
	return nil
}
