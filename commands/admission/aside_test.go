package admission_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/connecta/connecta/commands/admission"
	"github.com/connecta/connecta/domain/settings"
)

func stepBack(ctx context.Context, place admission.Place) pending {
	return begin(func() error { place.StepBack(ctx); return nil })
}

func TestWorkThatStepsBackGoesBeforeNewWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, g := t.Context(), admission.NewGate(settings.Queue{Concurrency: 1, MaxQueueSize: 9, Timeout: time.Minute})
		place := admission.Place{Gate: g, Caller: "ann"}
		enter(ctx, g, "ann").want(t, nil)
		second, third := enter(ctx, g, "ben"), enter(ctx, g, "cy")
		place.StepAside()
		second.want(t, nil)
		back := stepBack(ctx, place).want(t, errWaiting)
		g.Leave("ben")
		back.want(t, nil)
		third.want(t, errWaiting)

		place.StepAside()
		third.want(t, nil)
		ending, end := context.WithCancel(ctx)
		back = stepBack(ending, place).want(t, errWaiting)
		end()
		back.want(t, nil)
		g.Leave("ann")
		if g.Leave("cy"); g.Stats().Active != 0 {
			t.Errorf("the counts are %+v", g.Stats())
		}
	})
}

func TestOnlySoMuchWorkStepsAside(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, g := t.Context(), admission.NewGate(settings.Queue{Concurrency: 16, MaxQueueSize: 9, Timeout: time.Minute})
		for _, caller := range []string{"ann", "ben"} {
			for i := range 64 {
				if g.Enter(ctx, caller) != nil || !(admission.Place{Gate: g, Caller: caller}).StepAside() {
					t.Fatalf("%s was refused at %d", caller, i)
				}
			}
		}
		extra := enter(ctx, g, "ann").want(t, errWaiting)
		if enter(ctx, g, "cy").want(t, nil); (admission.Place{Gate: g, Caller: "cy"}).StepAside() {
			t.Error("a 129th stepped aside")
		}
		stepBack(ctx, admission.Place{Gate: g, Caller: "ann"}).want(t, nil)
		g.Leave("ann")
		extra.want(t, nil)
	})
}
