package sandbox

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/connecta/connecta/adapters/sandbox/wire"
	"github.com/connecta/connecta/domain/program"
)

// listenTo plays a worker that sends these messages, whatever it is told.
func listenTo(t *testing.T, host program.Host, messages ...wire.Message) error {
	var script bytes.Buffer
	if err := wire.NewWriter(&script).Send(messages...); err != nil {
		t.Fatal(err)
	}
	r := run{
		job:    program.Job{MaxArgumentBytes: 50, MaxEmitBytes: 100, MaxReturnBytes: 100, MaxLogBytes: 10},
		host:   host,
		worker: &worker{reader: wire.NewReader(&script), writer: wire.NewWriter(io.Discard)},
	}
	defer r.sender.Wait()
	_, _, err := r.listen(t.Context())
	return err
}

func asks(function program.Function, args string) wire.Message {
	return wire.NewRequest(function, program.NoFault, []byte(args))
}

func done(outcome program.Outcome) wire.Message { return wire.NewDone(outcome, false) }

func TestALyingWorkerIsNotBelieved(t *testing.T) {
	t.Parallel()
	returns := func(json string) wire.Message {
		return done(program.Outcome{End: program.Returned, Value: []byte(json)})
	}
	escapes := func(number int) wire.Message { return done(program.Outcome{End: program.Escaped, Failure: number}) }
	forwards := func(number, block int) wire.Message {
		return wire.NewForward(program.Forward{Request: number, Block: block})
	}
	line := wire.Message{Kind: wire.Log, Body: []byte("12345")}
	for name, messages := range map[string][]wire.Message{
		"a failure of no request":      {escapes(1)},
		"a failure of a success":       {asks(program.Call, `["a.b"]`), escapes(1)},
		"a failure of an open request": {asks(program.Call, `["hang"]`), escapes(1)},
		"a forward of no request":      {forwards(-3, 0)},
		"a forward of a failure":       {asks(program.Call, `["fail"]`), forwards(1, 0)},
		"a forward of a resource":      {asks(program.Read, `["u"]`), forwards(1, 0)},
		"a forward of no block":        {asks(program.Call, `["a.b"]`), forwards(1, -2)},
		"an unknown function":          {asks(program.Emit+1, `[]`)},
		"a wait that none asked about": {wire.NewWaiting(wire.NewProbe(0), true)},
		"an unknown kind":              {{Kind: wire.Start}},
		"a return that is not JSON":    {returns(`1,"error":2`)},
		"a return over its bound":      {returns(strings.Repeat("1", 101))},
		"a message over every bound":   {asks(program.Call, strings.Repeat(" ", 1<<20))},
		"an end that is the gateway's": {done(program.Outcome{End: program.Cancelled})},
		"logs without end":             {line, line, line},
	} {
		if err := listenTo(t, &mirror{}, messages...); err == nil || errors.Is(err, io.EOF) {
			t.Errorf("%s: got %v, want a refusal", name, err)
		}
	}
}

func TestUnsoundArgumentsReachTheHostOnlyAsAFault(t *testing.T) {
	t.Parallel()
	host := &mirror{}
	err := listenTo(t, host,
		asks(program.Call, `["a.b",{"id":1,"id":2}]`), asks(program.Call, `{}`), asks(program.Call, `["`+strings.Repeat("x", 60)+`"]`),
		done(program.Outcome{End: program.Returned}))
	if got, want := strings.Join(host.seen, "; "), "call() not JSON; call() not JSON; call() too large"; err != nil || got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
