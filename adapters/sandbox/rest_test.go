package sandbox

import (
	"context"
	"testing"
	"time"

	"github.com/connecta/connecta/domain/program"
)

// scriptedTurn tells of each step, and is given back only when the test says.
type scriptedTurn struct{ asides, backs, grants chan struct{} }

func (s scriptedTurn) StepAside() bool {
	s.asides <- struct{}{}
	return true
}

func (s scriptedTurn) StepBack(ctx context.Context) {
	s.backs <- struct{}{}
	select {
	case <-s.grants:
	case <-ctx.Done():
	}
}

func TestAProgramThatSteppedAsideRunsNoFurtherWithoutItsTurn(t *testing.T) {
	t.Parallel()
	turn := scriptedTurn{make(chan struct{}, 9), make(chan struct{}, 9), make(chan struct{})}
	answers, ended := make(chan func(program.Reply), 2), make(chan program.Outcome)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		job := program.Job{Source: `await connecta.call("a.b"); await connecta.call("a.b")`, Turn: turn}
		ended <- shared.Run(ctx, job, hostFunc(func(_ program.Request, answer func(program.Reply)) bool {
			answers <- answer
			return true
		}))
	}()
	<-turn.asides
	(<-answers)(program.Reply{})
	<-turn.backs
	if time.Sleep(2 * restInterval); len(answers) > 0 {
		t.Error("the program went on")
	}
	turn.grants <- struct{}{}
	<-turn.asides
	cancel()
	if outcome := <-ended; outcome.End != program.Cancelled || len(turn.backs) != 1 || len(turn.asides) != 0 {
		t.Errorf("it ended as %d, after %d more steps back and %d aside", outcome.End, len(turn.backs), len(turn.asides))
	}
}
