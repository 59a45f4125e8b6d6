package sandbox

import (
	"context"
	"errors"
	"sync"

	"github.com/connecta/connecta/adapters/sandbox/wire"
	"github.com/connecta/connecta/domain/program"
)

var errStopped = errors.New("the host ended the run")

// standing is what the host has made of a request. A worker's claim about an
// earlier request is checked against it.
type standing byte

const (
	unanswered standing = iota
	resolved
	resolvedCall
	rejected
)

// run is the gateway's side of one program.
type run struct {
	job    program.Job
	host   program.Host
	worker *worker
	logs   []byte // each line ends in a line break

	sender   sync.WaitGroup
	mu       sync.Mutex // guards the rest
	requests []standing // by number, less one
	outbox   []wire.Message
	sending  bool
	over     bool
	rest     rest
}

// drive serves the worker until the run ends, and kills it unless it is fit
// for another. The outcome holds the logs even when there is an error.
func (r *run) drive(ctx context.Context) (program.Outcome, error) {
	spare := context.AfterFunc(ctx, r.worker.kill)
	outcome, spent, err := r.listen(ctx)
	if err != nil {
		outcome = program.Outcome{}
	}
	if err != nil || spent {
		r.worker.kill()
	}
	r.mu.Lock()
	r.over, r.outbox = true, nil
	r.rest.stop()
	r.mu.Unlock()
	if r.sender.Wait(); r.rest.owesTurn {
		r.regainTurn()
	}
	if !spare() {
		r.worker.kill()
	}
	if len(r.logs) > 0 {
		logs := string(r.logs[:len(r.logs)-1])
		outcome.Logs, outcome.LogsCut = wire.Cut(logs, r.job.MaxLogBytes), len(logs) > r.job.MaxLogBytes
	}
	return outcome, err
}

func (r *run) listen(ctx context.Context) (outcome program.Outcome, spent bool, err error) {
	maxBody := max(r.job.MaxArgumentBytes, r.job.MaxEmitBytes, r.job.MaxReturnBytes, r.job.MaxLogBytes+1, wire.MaxErrorBytes)
	for err == nil {
		var m wire.Message
		if m, err = r.worker.reader.Next(maxBody); err != nil {
			break
		}
		switch {
		case m.Kind == wire.Log && len(r.logs) <= r.job.MaxLogBytes+1:
			r.logs = append(append(r.logs, m.Body...), '\n')
		case ctx.Err() != nil || r.worker.killed.Load():
			// Read on, for the logs that are still in the pipe.
		case m.Kind == wire.Request:
			err = r.serve(m)
		case m.Kind == wire.Waiting:
			err = r.hearWaiting(m)
		case m.Kind == wire.Done:
			return r.finish(m)
		default:
			err = wire.ErrMalformed
		}
	}
	return outcome, false, err
}

func (r *run) serve(m wire.Message) error {
	request, err := m.Request()
	if err != nil {
		return err
	}
	limit := r.job.MaxArgumentBytes
	if request.Function == program.Emit {
		limit = r.job.MaxEmitBytes
	}
	if len(m.Body) > limit {
		request.Args, request.Fault = nil, program.TooLarge
	}
	if request.Forward != nil && !r.stands(request.Forward.Request, resolvedCall) {
		return wire.ErrMalformed
	}
	r.mu.Lock()
	r.requests = append(r.requests, unanswered)
	number, function := len(r.requests), request.Function
	r.watchForRest()
	r.mu.Unlock()
	request.Number = number
	if !r.host.Handle(request, func(reply program.Reply) { r.answer(number, function, reply) }) {
		return errStopped
	}
	return nil
}

func (r *run) finish(m wire.Message) (outcome program.Outcome, spent bool, err error) {
	outcome, spent, err = m.Outcome()
	if len(outcome.Value) > r.job.MaxReturnBytes || outcome.End == program.Escaped && !r.stands(outcome.Failure, rejected) {
		err = wire.ErrMalformed
	}
	return outcome, spent, err
}

func (r *run) stands(number int, claimed standing) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return number >= 1 && number <= len(r.requests) && r.requests[number-1] == claimed
}

// answer queues a reply. A busy worker reads nothing, so writing here could
// block the host, or deadlock with a worker that is itself writing.
func (r *run) answer(number int, function program.Function, reply program.Reply) {
	r.mu.Lock()
	defer r.mu.Unlock()
	state := &r.requests[number-1]
	switch {
	case r.over || *state != unanswered:
		return
	case reply.Failure != nil:
		*state = rejected
	case function == program.Call:
		*state = resolvedCall
	default:
		*state = resolved
	}
	r.rest.state = working
	r.rest.replies++
	r.post(wire.NewReply(number, reply))
}

// post is called under the mutex.
func (r *run) post(m wire.Message) {
	r.outbox = append(r.outbox, m)
	if !r.sending {
		r.sending = true
		r.sender.Go(r.send)
	}
}

func (r *run) send() {
	for {
		r.mu.Lock()
		batch, owesTurn := r.outbox, r.rest.owesTurn
		r.outbox, r.sending = nil, len(batch) > 0
		r.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		if owesTurn {
			r.regainTurn()
		}
		// A write fails only if the worker has died, which listen reports.
		_ = r.worker.writer.Send(batch...)
	}
}
