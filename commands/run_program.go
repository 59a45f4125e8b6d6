package commands

import (
	"context"
	"errors"
	"time"

	"github.com/connecta/connecta/commands/admission"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/program"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/result"
)

// Sandbox runs a program, and passes each thing that it asks for to the host.
type Sandbox interface {
	Run(ctx context.Context, job program.Job, host program.Host) program.Outcome
}

// Programs runs agents' programs.
type Programs struct {
	Sandbox   Sandbox
	Calls     *Calls
	Discovery *Discovery
	Skills    *Skills
	Counters  Counters
}

// Program is one execute_code or execute_read_code.
type Program struct {
	Route       call.Route
	Code        string
	Diagnostics bool
	Input       Input
}

// quoted is what the state of a prompt is bound to.
func (p *Program) quoted() rawjson.Value { return rawjson.Trusted(rawjson.AppendString(nil, p.Code)) }

var errOutOfTime = errors.New("the run's time is up")

// Run runs a program, waits for the writes that it sent, and records it.
func (p *Programs) Run(ctx context.Context, r *Request, in Program) Reply {
	journal := p.Calls.Journal
	var span Span
	if p.Calls.Tracer != nil {
		ctx, span = p.Calls.Tracer.StartProgram(ctx)
	}
	if journal.Refusing() {
		response := program.Response{Error: &program.Failure{Error: *call.NotRecordable()}}
		p.report(r, in.Route, &response, 0, span)
		return programReply(&response, nil)
	}
	x := &programRun{
		Programs: p, request: r, route: in.Route, input: in.Input, limits: &r.Config.Limits.Execute,
		clock: program.NewClock(r.Arrived, &r.Config.Limits), emits: program.Emits{Limits: &r.Config.Limits.Execute},
	}
	journal.active.Add(1)
	var ended *call.Error
	if in.Input.prompted != nil {
		ended = p.Calls.answerPrompt(ctx, r, in.Input, "", in.quoted())
	}
	if ended == nil {
		ended = x.execute(ctx, in.Code)
	}
	journal.active.Add(-1)
	var prompt *Reply
	if ended != nil && !x.unrepeatable {
		prompt, ended = r.promptToConnect(in.Input, "", in.quoted(), ended, x.sent)
	}

	response := program.Response{HostCalls: x.hostCalls, Logs: x.outcome.Console(x.secrets)}
	ran := program.Ran{Origin: r.origin(call.Source(in.Route)), HostCalls: x.hostCalls, Writes: x.ledger.Writes}
	var blocks []rawjson.Value
	if response.Error = x.ledger.Judge(ended, x.secrets); response.Error == nil {
		blocks, ran.ResultBytes = x.present(ctx, &response), new(len(x.outcome.Value))
	} else {
		if prompt == nil {
			response.Error.Completed = x.outputs.Completed(x.retain(ctx, x.outputs.Stash(x.secrets)))
		}
		response.EmittedDiscarded, ran.ErrorCode = x.emits.Count(), response.Error.Code
	}
	response.Note = x.releaseHandles(ctx)

	now := time.Now()
	ran.Outcome, ran.DurationMs = program.OutcomeOf(response.Error), now.Sub(r.Arrived).Milliseconds()
	// As with a call, what cannot be recorded loses its result unless it wrote.
	if journal.record(journal.stream(now), r.event(ran), event.Committed) != nil && !x.ledger.Wrote() {
		response = program.Response{Error: &program.Failure{Error: *call.NotRecordable()}, HostCalls: x.hostCalls, EmittedDiscarded: x.emits.Count()}
		blocks, prompt = nil, nil
	}
	if p.report(r, in.Route, &response, x.queued, span); prompt != nil {
		return *prompt
	}
	if in.Diagnostics {
		response.Diagnostics = program.Diagnose(time.Since(r.Arrived), x.queued, x.outcome.Timing, &x.usage, &x.emits)
	}
	return programReply(&response, blocks)
}

func (p *Programs) report(r *Request, route call.Route, response *program.Response, queued time.Duration, span Span) {
	report := Report{
		Source: call.Source(route), Outcome: program.OutcomeOf(response.Error), Sent: response.HostCalls.Admitted,
		Duration: time.Since(r.Arrived), Queued: queued,
	}
	if response.Error != nil {
		report.Code = response.Error.Code
	}
	r.report("a program ended", &report, &p.Counters, span)
}

func programReply(response *program.Response, blocks []rawjson.Value) Reply {
	reply := Structured(response, blocks...)
	reply.IsError = response.Error != nil
	return reply
}

// execute returns once the program and all that it began have ended, with
// the error of that end or nil. Nothing else touches the run after that.
func (x *programRun) execute(ctx context.Context, code string) *call.Error {
	if len(code) > program.MaxSourceBytes {
		return program.SourceTooLarge()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	x.ctx, x.alarm = ctx, time.AfterFunc(time.Until(x.clock.End()), func() { stop(errOutOfTime) })
	defer x.alarm.Stop()
	x.running, x.end = context.WithCancel(ctx)

	if refusal := x.runInTurn(code); refusal != nil {
		return refusal
	}
	x.settle()
	switch x.outcome.End {
	case program.Returned:
		return nil
	case program.Escaped:
		return x.failures[x.outcome.Failure]
	case program.Stopped:
		return x.stopped
	case program.Cancelled:
		return x.interrupted()
	case program.Closed:
		return program.ShuttingDown()
	}
	return x.outcome.Blame(x.secrets)
}

// runInTurn holds a place while the sandbox runs the program, but for its long waits.
func (x *programRun) runInTurn(code string) (refusal *call.Error) {
	gate, caller, entered := x.request.deployment.Programs, x.request.Caller.Subject, time.Now()
	err := gate.Enter(x.ctx, caller)
	x.queued = time.Since(entered)
	switch {
	case errors.Is(err, admission.ErrFull):
		return program.Overloaded(x.request.Config.Limits.Programs.RetryAfter)
	case errors.Is(err, admission.ErrClosed):
		return program.ShuttingDown()
	case err != nil:
		return x.interrupted()
	}
	defer gate.Leave(caller)
	x.clock.Start(entered.Add(x.queued))
	x.alarm.Reset(time.Until(x.clock.End()))

	// A block of exactly the budget still crosses, inside its argument list.
	const brackets = len("[,]")
	job := program.Job{Source: code, MaxArgumentBytes: program.MaxArgumentBytes, MaxEmitBytes: x.limits.MaxEmittedBytes + brackets}
	job.Turn = admission.Place{Gate: gate, Caller: caller}
	x.outcome = x.Sandbox.Run(x.ctx, job, x)
	return nil
}

func (x *programRun) interrupted() *call.Error {
	if errors.Is(context.Cause(x.ctx), errOutOfTime) {
		return x.clock.Passed(x.route, x.ledger.Wrote(), time.Now())
	}
	return program.CallerLeft()
}

// present fills in the response of a run that succeeded, and returns the blocks that follow it.
func (x *programRun) present(ctx context.Context, response *program.Response) []rawjson.Value {
	blocks, room := x.emits.Deliver(x.secrets)
	value, _ := x.secrets.JSON(x.outcome.Value)
	if len(value) == 0 {
		value = []byte("null")
	}
	terms := x.terms()
	options := x.request.resultOptions(terms.MaxPageBytes, terms.Write)
	options.Surface.MaxResultChars = room
	plan := result.PlanReturn(value, options)
	response.Result, response.Emitted = plan.Result(x.retain(ctx, plan.Stash)), len(blocks)
	return blocks
}
