package commands

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/connecta/connecta/commands/admission"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/elicit"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/redact"
	"github.com/connecta/connecta/domain/result"
)

// Call asks for one downstream tool.
type Call struct {
	Address call.Address
	// Args is a JSON object.
	Args  rawjson.Value
	Route call.Route
	// Timeout is the caller's own, or zero.
	Timeout time.Duration
}

// Calls is the one path to a downstream tool, whichever route a call came by:
// resolve, classify, validate, admit, record a write's intent, send once,
// redact, record.
type Calls struct {
	Journal *Journal
	Stash   *Stash
	Shapes  *Shapes
	Nonces  Nonces
	// Tracer is nil when tracing is off.
	Tracer Tracer
}

// attempt is one call on its way along the path.
type attempt struct {
	Call
	request  *Request
	way      call.Way
	stream   string
	deadline call.Deadline
	timing   timing
	span     Span // nil when tracing is off

	input Input
	// Set by a program: when its calls must have ended, how long they may queue,
	// and its say on a call that has passed validation.
	notAfter time.Time
	running  context.Context
	permit   func(catalog.Verdict) *call.Error

	// Set as the call is resolved.
	grant     *access.Grant
	connector *connector
	link      *link
	catalog   *confirmation
	tool      *catalog.Tool
	verdict   catalog.Verdict
	subject   string // the address that it acts as, with delegation
	// secrets are the link's, as of linkSecrets, and the private arguments.
	secrets, linkSecrets *redact.Set

	// callID is set once a write's intent has been offered to the log.
	callID       string
	attempts     int
	writeOutcome call.WriteOutcome
	// The call ends with one of these. A prompt to connect keeps its error, for the record.
	result   *result.Result
	question *Reply
	err      *call.Error
}

// timing is where a call's time went.
type timing struct {
	mark                          time.Time
	catalog, admission, connector time.Duration
}

// lap adds the time since the last lap to a stage.
func (t *timing) lap(stage *time.Duration) {
	elapsed := time.Since(t.mark)
	*stage, t.mark = *stage+elapsed, t.mark.Add(elapsed)
}

func (c *Calls) begin(ctx context.Context, r *Request, in Call) *attempt {
	now := time.Now()
	a := &attempt{
		Call: in, request: r, way: r.way(in.Route), stream: c.Journal.stream(now),
		deadline: call.Deadline{Began: now}, timing: timing{mark: now},
	}
	if c.Tracer != nil {
		a.span = c.Tracer.StartCall(ctx)
	}
	return a
}

// run takes a call as far as its redacted result, or its error. The caller
// must then record it.
func (c *Calls) run(ctx context.Context, a *attempt) {
	c.Journal.active.Add(1)
	defer c.Journal.active.Add(-1)
	if a.err = c.locate(a); a.err != nil {
		return
	}
	defer a.link.release()

	a.deadline = call.NewDeadline(a.request.Arrived, a.deadline.Began, a.Timeout, a.Route, a.connector.Connector, &a.request.Config.Limits)
	if !a.notAfter.IsZero() {
		a.deadline = a.deadline.Within(a.notAfter.Sub(a.deadline.Began), "the time left to the program")
	}
	if a.deadline.Allowed <= 0 {
		a.err = a.deadline.Passed(a.Address, call.StageCeiling, false, time.Now())
		return
	}
	ctx, cancel := context.WithDeadline(ctx, a.deadline.At())
	defer cancel()

	if a.err = a.check(ctx); a.err == nil && a.permit != nil {
		a.err = a.permit(a.verdict)
	}
	if a.err != nil {
		return
	}
	if a.connector.limiter != nil && !a.connector.API.SendsNothing(a.tool.Name) {
		var leave func()
		if leave, a.err = a.queue(ctx); a.err != nil {
			return
		}
		defer leave()
		a.err = a.checkAgain(ctx)
	}
	if a.err == nil {
		a.err = c.dispatch(ctx, a)
	}
}

// queue waits for a place at the connector. A program's call gives up waiting
// when the program ends, even if it is a write.
func (a *attempt) queue(ctx context.Context) (leave func(), failure *call.Error) {
	if a.running != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(a.running, a.deadline.At())
		defer cancel()
	}
	leave, err := a.connector.limiter.Admit(ctx, a.request.Caller.Subject, a.tool.Name, a.Args)
	if a.timing.lap(&a.timing.admission); err != nil {
		return nil, a.notAdmitted(ctx, err)
	}
	return leave, nil
}

// checkAgain follows any change that the server made to the tool while the call queued.
func (a *attempt) checkAgain(ctx context.Context) *call.Error {
	if l := a.link; a.catalog == l.confirmed.Load() && a.catalog.fences == l.fences.Load() && a.catalog.gaps == l.gaps.Load() {
		return nil
	}
	permitted := a.verdict
	if failure := a.check(ctx); failure != nil || a.permit == nil || a.verdict == permitted {
		return failure
	}
	return a.permit(a.verdict)
}

// advise names the call in a failure of its authorization, as the caller did.
func (a *attempt) advise() {
	if a.way.Source() == call.Native {
		a.err.Advise(a.input.Tool)
	} else {
		a.err.Advise(call.Clip(string(a.Address), call.EchoBytes))
	}
}

// locate finds the connector and holds its link.
func (c *Calls) locate(a *attempt) *call.Error {
	if c.Journal.Refusing() {
		return call.NotRecordable()
	}
	id, _, ok := a.Address.Split()
	if a.grant = a.request.Endpoint.Grant(id); !ok || a.grant == nil {
		return a.way.UnknownAddress(a.Address, a.request.Endpoint.ConnectorIDs())
	}
	var failure *call.Error
	a.connector, a.link, failure = a.request.use(id)
	return failure
}

// check resolves, classifies and validates.
func (a *attempt) check(ctx context.Context) *call.Error {
	var failure *call.Error
	a.catalog, failure = a.link.live(ctx, &a.request.Config.Limits.Discovery, a.timing.mark, true)
	if a.timing.lap(&a.timing.catalog); a.catalog == nil {
		return cmp.Or(a.request.explain(a.connector, failure), a.interrupted(ctx, call.StageCatalog, false))
	}

	_, name, _ := a.Address.Split()
	tool, exists := a.catalog.tools.Named(name), false
	if tool != nil {
		a.verdict, exists = a.grant.Verdict(tool)
	}
	if !exists {
		return a.way.UnknownTool(a.Address, listedNames(a.grant, a.catalog.tools))
	}
	if a.tool = tool; a.verdict.WriteLike && slices.Contains(a.input.earlierReads(), a.Address) {
		return elicit.ReplayRefused(a.Address)
	}

	write := a.verdict.Class == catalog.Write
	switch allowed := a.Route.Allows(a.verdict); {
	case a.grant.RefusesWrites && (write || !allowed):
		return call.NoWriteRoute(a.Address)
	case !allowed:
		return a.way.NeedsWriteRoute(a.Address, tool.Schema().Echo(a.Args))
	}
	if findings := tool.Schema().Check(a.Args); findings != nil && !a.connector.API.SkipsSchema(name) {
		return a.way.InvalidArguments(a.Address, write, findings)
	}
	return a.findSubject()
}

func listedNames(grant *access.Grant, tools *catalog.Tools) []string {
	var names []string
	for _, tool := range tools.All() {
		if _, listed := grant.Lists(tool); listed {
			names = append(names, tool.Name)
		}
	}
	return names
}

func (a *attempt) notAdmitted(ctx context.Context, err error) *call.Error {
	if refusal := refusedByLimiter(a.grant.ID, err); refusal != nil {
		return refusal
	}
	return a.interrupted(ctx, call.StageAdmission, false)
}

// refusedByLimiter returns nil for an error that is not a limiter's refusal.
func refusedByLimiter(connector string, err error) *call.Error {
	var limited *admission.Limited
	switch {
	case errors.As(err, &limited):
		return call.Errorf(call.RateLimited, "Connector %q was not called: %s.", connector, limited.Reason).RetryableAfter(limited.RetryAfter)
	case errors.Is(err, admission.ErrBadKey):
		return call.Errorf(call.ConnectorCallFailed, "Connector %q was not called: %v.", connector, err)
	}
	return nil
}

// interrupted is the error of a call whose context has ended.
func (a *attempt) interrupted(ctx context.Context, stage string, sent bool) *call.Error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return a.deadline.Passed(a.Address, stage, sent, time.Now())
	}
	return call.Errorf(call.CallCancelled, "The call was cancelled.")
}
