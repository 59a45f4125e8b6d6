package commands

import (
	"context"
	"time"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/result"
	"github.com/connecta/connecta/domain/stash"
)

// DirectCall is a call whose result goes straight to the agent.
type DirectCall struct {
	Call
	// AsValue asks for the unwrapped value in an envelope, not the server's blocks.
	AsValue     bool
	Diagnostics bool
	Input       Input
}

// Direct makes a call, and holds its result to the cap.
func (c *Calls) Direct(ctx context.Context, r *Request, in DirectCall) Reply {
	a := c.begin(ctx, r, in.Call)
	a.input = in.Input
	if a.err = c.answerPrompt(ctx, r, in.Input, in.Address, in.Args); a.err == nil {
		c.run(ctx, a)
	}
	if a.result == nil {
		return c.unfinished(a, in.Address, in.Diagnostics)
	}

	options := r.resultOptions(a.maxResultBytes(), a.verdict.WriteLike)
	if in.AsValue {
		plan := a.result.PlanValue(options)
		if c.record(a, !plan.Fits); a.err != nil {
			return a.envelope(in.Diagnostics).reply()
		}
		data := plan.Data(c.retain(ctx, a, plan.Plan))
		return a.envelope(in.Diagnostics).success(data, a.result.Format(), plan.Media())
	}
	plan := a.result.PlanContent(options)
	if c.record(a, !plan.Fits); a.err != nil {
		return a.envelope(in.Diagnostics).reply()
	}
	if only := plan.OnlyJSON(); only != nil {
		return Reply{JSON: only, Format: result.FormatJSON}
	}
	return Reply{Content: plan.Content(c.retain(ctx, a, plan.Plan)), Format: a.result.Format()}
}

// unfinished records a call that has no result, and replies with its question
// or its error. The address is empty if it is not known.
func (c *Calls) unfinished(a *attempt, address call.Address, diagnostics bool) Reply {
	if a.err != nil {
		a.advise()
		a.promptToConnect(address)
	}
	ended := a.err
	if c.record(a, false); a.question != nil && a.err == ended {
		return *a.question
	}
	return a.envelope(diagnostics).reply()
}

// retain stashes what does not fit, and returns its id, or "" if nothing was stashed.
func (c *Calls) retain(ctx context.Context, a *attempt, plan result.Plan) string {
	if plan.Stash == nil {
		return ""
	}
	return c.Stash.put(ctx, a.request, plan.Stash, stash.Terms{
		MaxPageBytes: a.maxResultBytes(), Write: a.verdict.WriteLike, Needs: []stash.Need{a.need()},
	})
}

// need is the access on which the call's result depends.
func (a *attempt) need() stash.Need {
	return stash.Need{Connector: a.grant.ID, Tool: a.tool.Name, Source: a.tool.Source, Class: a.verdict.Class}
}

func (a *attempt) envelope(diagnostics bool) envelope {
	total := time.Since(a.deadline.Began)
	e := envelope{Error: a.err, DurationMs: total.Milliseconds(), Attempts: a.attempts}
	if diagnostics {
		t := a.timing
		e.Timing = &timingReport{
			t.catalog.Milliseconds(), t.admission.Milliseconds(), t.connector.Milliseconds(),
			(total - t.catalog - t.admission - t.connector).Milliseconds(), e.DurationMs,
		}
	}
	return e
}
