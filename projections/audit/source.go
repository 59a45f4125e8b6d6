package audit

import (
	"context"
	"errors"
	"iter"
	"sync/atomic"
	"time"

	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/matrix"
	"github.com/connecta/connecta/projections"
	"github.com/connecta/connecta/projections/activity"
	"github.com/connecta/connecta/projections/current"
	matrixview "github.com/connecta/connecta/projections/matrix"
)

// ErrClassification refuses a filter that could match nothing.
var ErrClassification = errors.New("classification must be read or write")

// Source answers one reader. An answer has all that was acknowledged before it was asked for.
type Source struct {
	History *projections.History
	// Memory is nil in a command.
	Memory *Memory
	Reader Reader
}

// Memory is what a gateway has at hand, and keeps from one report to the next.
type Memory struct {
	Now    current.Present
	Recall *current.Recall
	matrix atomic.Pointer[keptMatrix]
}

// keptMatrix spares the pages of a report from each making the whole matrix.
type keptMatrix struct {
	of     matrixKey
	matrix matrix.Matrix
}

type matrixKey struct {
	position event.Position
	past     bool
}

func (m *Memory) matrixOf(facts matrix.Facts, key matrixKey) matrix.Matrix {
	if m == nil {
		return matrix.Of(facts)
	}
	kept := m.matrix.Load()
	if kept == nil || kept.of != key {
		kept = &keptMatrix{key, matrix.Of(facts)}
		m.matrix.Store(kept)
	}
	return kept.matrix
}

// At returns the state at a moment, or now for the zero time.
func (s Source) At(ctx context.Context, at time.Time) (matrix.Facts, error) {
	if at.IsZero() && s.Memory != nil {
		return s.Memory.Now, s.Memory.Now.Freshen(ctx, 0)
	}
	return s.past(ctx, at)
}

func (s Source) past(ctx context.Context, at time.Time) (*current.Past, error) {
	if s.Memory != nil {
		return s.Memory.Recall.At(ctx, s.History.Log(), at)
	}
	return current.At(ctx, s.History.Log(), current.Until{Time: at})
}

// Matrix returns who could call what at a moment, or now for the zero time.
func (s Source) Matrix(ctx context.Context, at time.Time, filter matrix.Filter) (iter.Seq[matrix.Row], error) {
	if class := filter.Classification; class != "" && class != catalog.Read && class != catalog.Write {
		return nil, ErrClassification
	}
	if !s.Reader.Whole() {
		history := s.Reader.Rules.History(s.Reader.Caller)
		filter.Shows = func(seat matrix.Seat, connector, tool string) bool {
			return history.Shows(seat.Actor, seat.Pool, connector, tool)
		}
	}
	m, err := s.matrix(ctx, at)
	return m.Rows(filter), err
}

func (s Source) matrix(ctx context.Context, at time.Time) (matrix.Matrix, error) {
	if !at.IsZero() {
		then, err := s.past(ctx, at)
		if err != nil {
			return nil, err
		}
		return s.Memory.matrixOf(then, matrixKey{then.Position, true}), nil
	}
	if err := s.History.CatchUp(ctx, matrixview.Table{}, nil); err != nil {
		return nil, err
	} else if s.Memory == nil {
		return matrixview.Load(ctx, s.History.DB())
	}
	// The view has just caught up, so its position moves with each change of state.
	key := matrixKey{position: s.History.Position(matrixview.Table{})}
	if err := s.Memory.Now.Freshen(ctx, 0); err != nil {
		return nil, err
	}
	return s.Memory.matrixOf(s.Memory.Now, key), nil
}

// Usage returns the calls since a time that were not refused, and the state now.
func (s Source) Usage(ctx context.Context, since time.Time) ([]activity.Use, matrix.Facts, error) {
	if err := s.History.CatchUp(ctx, activity.Table{}, nil); err != nil {
		return nil, nil, err
	}
	uses, err := activity.Usage(ctx, s.History.DB(), activity.Query{Since: since})
	if err != nil {
		return nil, nil, err
	}
	now, err := s.At(ctx, time.Time{})
	return uses, now, err
}
