package wire

import (
	"bytes"
	"errors"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/connecta/connecta/domain/program"
	"github.com/connecta/connecta/domain/rawjson"
)

// MaxErrorBytes bounds the body of a Done that carries a program error.
const MaxErrorBytes = 16 << 10

const maxNameBytes = 128

// ErrMalformed is a message that no sound worker sends.
var ErrMalformed = errors.New("malformed message")

// NewStart begins a run.
func NewStart(job program.Job) Message {
	bounds := [numberCount]int{job.MaxArgumentBytes, job.MaxEmitBytes, job.MaxReturnBytes, job.MaxLogBytes}
	return Message{Start, bounds, []byte(job.Source)}
}

// Job reads a Start.
func (m Message) Job() program.Job {
	n := m.numbers
	return program.Job{Source: string(m.Body), MaxArgumentBytes: n[0], MaxEmitBytes: n[1], MaxReturnBytes: n[2], MaxLogBytes: n[3]}
}

// NewReply settles the request of that number.
func NewReply(request int, reply program.Reply) Message {
	if reply.Failure != nil {
		return Message{Reply, [numberCount]int{request, 1}, reply.Failure}
	}
	return Message{Reply, [numberCount]int{request}, reply.Value}
}

// Reply reads a Reply, whose body is the value or the failure.
func (m Message) Reply() (request int, failed bool) { return m.numbers[0], m.numbers[1] != 0 }

// NewProbe asks a worker that has been sent so many replies to say when it waits for more.
func NewProbe(replies int) Message { return Message{Kind: Probe, numbers: [numberCount]int{replies}} }

// NewWaiting answers a Probe. A light worker holds little memory.
func NewWaiting(probe Message, light bool) Message {
	m := Message{Kind: Waiting, numbers: probe.numbers}
	if light {
		m.numbers[1] = 1
	}
	return m
}

// Waiting reads a Waiting.
func (m Message) Waiting() (replies int, light bool) { return m.numbers[0], m.numbers[1] != 0 }

// NewRequest asks the host, with args as a JSON array.
func NewRequest(function program.Function, fault program.Fault, args []byte) Message {
	return Message{Request, [numberCount]int{int(function), int(fault)}, args}
}

// NewForward asks the host to emit something that it holds.
func NewForward(forward program.Forward) Message {
	return Message{Kind: Request, numbers: [numberCount]int{int(program.Emit), 0, forward.Request, forward.Block}}
}

// Request reads and checks a Request. It leaves Number to the caller.
func (m Message) Request() (program.Request, error) {
	r := program.Request{Function: program.Function(m.numbers[0]), Fault: program.Fault(m.numbers[1])}
	if r.Function < program.Call || r.Function > program.Emit || r.Fault < program.NoFault || r.Fault > program.NotAwaited {
		return r, ErrMalformed
	}
	if m.numbers[2] != 0 {
		r.Forward = &program.Forward{Request: m.numbers[2], Block: m.numbers[3]}
		if r.Function != program.Emit || r.Forward.Block < program.WholeResult {
			return r, ErrMalformed
		}
		return r, nil
	}
	if r.Function == program.Emit && hasMoreTokens(m.Body, maxEmitTokens) {
		return r, nil // no block, which the host refuses
	}
	if args, err := rawjson.ParseStrict(bytes.Clone(m.Body)); err == nil && args.Kind() == rawjson.Array {
		r.Args = args.Children()
	} else {
		r.Fault = program.NotJSON
	}
	return r, nil
}

// maxEmitTokens is far past any block. An emit may be megabytes, and an index of
// that many small values would take a hundred times as much of the gateway's memory.
const maxEmitTokens = 4096

func hasMoreTokens(json []byte, limit int) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(json), jsontext.AllowInvalidUTF8(true))
	for range limit + 1 {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// NewDone ends a run. A spent worker asks not to be given another.
func NewDone(o program.Outcome, spent bool) Message {
	m := Message{Done, [numberCount]int{int(o.End), o.Failure, 0, int(o.Timing.CPU.Microseconds())}, o.Value}
	if o.End == program.Threw {
		m.numbers[1], m.numbers[2] = o.Error.Line, int(o.Error.Hint)
		name := strings.ReplaceAll(Cut(o.Error.Name, maxNameBytes), "\n", " ")
		m.Body = []byte(Cut(name+"\n"+o.Error.Message, MaxErrorBytes))
	}
	if spent {
		m.numbers[4] = 1
	}
	return m
}

// Outcome reads and checks a Done.
func (m Message) Outcome() (o program.Outcome, spent bool, err error) {
	o.End = program.End(m.numbers[0])
	o.Timing.CPU = time.Duration(max(m.numbers[3], 0)) * time.Microsecond
	switch o.End {
	case program.Returned:
		if len(m.Body) > 0 {
			if o.Value = bytes.ToValidUTF8(m.Body, []byte("\uFFFD")); !rawjson.Valid(o.Value) {
				err = ErrMalformed
			}
		}
	case program.Escaped:
		o.Failure = m.numbers[1]
	case program.Threw:
		name, message, _ := strings.Cut(string(m.Body), "\n")
		o.Error = program.Error{
			Name: Cut(name, maxNameBytes), Message: Cut(message, MaxErrorBytes),
			Line: max(m.numbers[1], 0), Hint: program.Hint(m.numbers[2]),
		}
	case program.Stalled, program.ReturnTooLarge, program.OutOfStack, program.OutOfMemory:
	default:
		err = ErrMalformed
	}
	return o, m.numbers[4] != 0, err
}

// Cut returns valid UTF-8 from the first limit bytes of text.
func Cut(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
