// Package program holds the rules and vocabulary of programs: the JavaScript
// that an agent sends to search, call and reduce in one request.
//
// A sandbox runs a Job and passes each thing that the program asks for to a
// Host, which makes every decision. The run ends in an Outcome.
package program

import (
	"context"
	"time"

	"github.com/connecta/connecta/domain/rawjson"
)

// Job is one program and the bounds on what it may send out of the sandbox.
// A zero bound takes the sandbox's default.
type Job struct {
	Source           string
	MaxArgumentBytes int // the arguments of one request, except to Emit
	MaxEmitBytes     int // the argument of one Emit
	MaxReturnBytes   int
	MaxLogBytes      int
	// Turn may be nil. The sandbox holds it again by the time that the run returns.
	Turn Turn
}

// Turn is a program's place among those that run at once. It has no need of one
// while it only waits for the host, and holds little memory.
type Turn interface {
	// StepAside reports whether the place was given up.
	StepAside() bool
	// StepBack waits for the place, but not once the context has ended.
	StepBack(ctx context.Context)
}

// Host serves the requests of one run.
type Host interface {
	// Handle receives requests one at a time, in the order the program made
	// them, and never after the run has returned. It must not wait for slow
	// work: answer may be called later, from any goroutine. Answer never
	// blocks, and ignores a second call or one that comes after the run.
	//
	// Returning false ends the run as Stopped, with the request unsettled.
	Handle(request Request, answer func(Reply)) bool
}

// Function is a member of the guest's connecta object.
type Function int

// The functions of the guest API.
const (
	Call Function = iota
	Search
	Describe
	Result
	Skill
	Read
	Emit
)

// String is the name that a program uses.
func (f Function) String() string {
	return [...]string{"call", "search", "describe", "result", "skill", "read", "emit"}[f]
}

// Request is one use of the guest API.
type Request struct {
	Number   int // 1 for the run's first request
	Function Function
	// Args are strict JSON. An undefined argument is null, or is left out when
	// none follows it.
	Args []rawjson.Value
	// Fault says why the arguments could not cross. Args then holds at most a
	// leading string, such as a call's address.
	Fault Fault
	// Forward replaces Args when Emit was given a call's result or one of its blocks.
	Forward *Forward
}

// Fault is why a request arrives without its arguments.
type Fault int

// The faults. The zero value is a sound request.
const (
	NoFault    Fault = iota
	TooLarge         // past the Job's bound
	NotJSON          // a cycle, a getter that throws, or nesting past rawjson.MaxDepth
	NotAwaited       // holds a promise
)

// Forward names the host's own copy of something that it sent to the guest.
type Forward struct {
	Request int // a Call that the host answered with a Value
	Block   int // an index into that reply's content, not yet checked, or WholeResult
}

// WholeResult is the Block of a Forward that names every block.
const WholeResult = -1

// Reply settles a request. Its bytes must be valid JSON and must not change
// afterwards. The zero Reply resolves to undefined.
type Reply struct {
	// Value is what the request resolves to. For Call and Result, an object
	// with a "data" member becomes a read-through envelope.
	Value []byte
	// Failure, if set, is the typed error to throw: an object with at least
	// code, message and retryable.
	Failure []byte
}

// End is how a run ended.
type End int

// The ends of a run.
const (
	Crashed        End = iota // the worker could not start, died or broke the protocol
	Returned                  // see Outcome.Value
	Escaped                   // see Outcome.Failure
	Threw                     // see Outcome.Error
	Stalled                   // the program waits on a promise that nothing can settle
	ReturnTooLarge            // past Job.MaxReturnBytes
	OutOfCPU
	OutOfMemory
	OutOfStack
	Stopped   // by the Host
	Cancelled // by the context, whose cause tells a deadline from a hang-up
	Closed    // by shutdown
)

// Outcome is the end of a run. Value, Error and Logs come from the guest, and
// are bounded but not redacted.
type Outcome struct {
	End End
	// Value is the returned JSON, or nil for undefined.
	Value []byte
	// Failure is the number of the request whose Reply.Failure escaped.
	Failure int
	Error   Error
	// Reason is the sandbox's own sentence about an end from Stalled to
	// OutOfStack, or a crash.
	Reason string
	// Logs are the console's lines, in order, joined by line breaks.
	Logs    string
	LogsCut bool
	Timing  Timing
}

// Error is a syntax error, or anything thrown that is not a host failure.
type Error struct {
	Name    string
	Message string
	Line    int // in the source as sent; 0 if unknown
	Hint    Hint
}

// Timing is where a run's time went.
type Timing struct {
	Setup time.Duration // finding or starting a worker
	Wall  time.Duration // from then to the end, waits included
	CPU   time.Duration // as the worker reported it; 0 if it was killed
}

// Hint is fixed advice about a common mistake. It never quotes the source.
type Hint int

// The hints. The zero value is none.
const (
	NoHint Hint = iota
	HintNoModules
	HintNoNetwork
	HintNoTimers
	HintShadowed
	HintUnknownAPI
	HintAwait
	HintBigInt
	HintOneProgram
	HintRegexFlags
	HintIntl
	HintEnvelope
)

// String is the advice, or "" for none.
func (h Hint) String() string {
	switch h {
	case HintNoModules:
		return "A program has no imports, require, files or environment. Use standard JavaScript, and reach data through connecta.call."
	case HintNoNetwork:
		return "A program has no network. Find a tool with connecta.search and use it with connecta.call."
	case HintNoTimers:
		return "A program has no timers and cannot wait. Return what you have, and run again later."
	case HintShadowed:
		return "connecta is a global. Remove the parameter or variable of that name."
	case HintUnknownAPI:
		return `Tools and connectors are not globals or methods. Use await connecta.call("connector.tool", args). The other functions are search, describe, result, skill, read and emit.`
	case HintAwait:
		return "A promise was used as its result. Put await before each connecta function, and use await Promise.all for a list of them."
	case HintBigInt:
		return "An integer beyond 2^53, in data or in code, is a BigInt, which keeps its digits. Pass it on as it is, or convert it with String(value) or Number(value)."
	case HintOneProgram:
		return "Send one function, async () => { ... }, with nothing after it."
	case HintRegexFlags:
		return "The flags are g, i, m, s, u and y. Use u in place of v, and match.index in place of d."
	case HintIntl:
		return "Intl has only NumberFormat and DateTimeFormat, with format, and Collator. Build other text by hand."
	case HintEnvelope:
		return "A call resolves to { data, format }, and data is already parsed. Only a result with media or resources has content."
	}
	return ""
}
