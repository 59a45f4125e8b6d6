// Package guest is what a program sees inside a worker: a new goja runtime
// with connecta, console and the web globals.
//
// Nothing here is trusted by the gateway. This side only shapes values and
// keeps the identity of the errors and results that the host sent.
package guest

import (
	"errors"
	"math"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/connecta/connecta/adapters/sandbox/jsvalue"
	"github.com/connecta/connecta/adapters/sandbox/source"
	"github.com/connecta/connecta/adapters/sandbox/wire"
	"github.com/connecta/connecta/domain/program"
)

const maxCallDepth = 5000

// run is one program in its own runtime.
type run struct {
	job   program.Job
	in    *wire.Reader
	out   *wire.Writer
	light func() bool
	vm    *goja.Runtime
	codec *jsvalue.Codec
	// Built-ins, taken before the program can replace them.
	errorClass goja.Value
	freeze     jsvalue.Func

	main     *goja.Promise // nil until the program has first yielded
	isBody   bool          // main's value may yet be a function to call
	lost     error         // why the gateway cannot be reached
	logBytes int

	requests     int
	pending      map[int]pendingRequest
	pendingEmits int
	forwards     map[*goja.Object]program.Forward
	failures     map[*goja.Object]hostFailure
	unhandled    map[*goja.Promise]int // rejected by the emit of that number
	unawaited    *goja.Object          // the prototype of a request's promise
	missedAwait  bool
}

// Run runs a job to its end, asking the gateway through in and out. It returns
// an error only if the gateway is gone. Light says whether the worker holds little memory.
func Run(job program.Job, in *wire.Reader, out *wire.Writer, light func() bool) (outcome program.Outcome, err error) {
	r := &run{job: job, in: in, out: out, light: light}
	compiled, problem := source.Compile(job.Source)
	if problem != nil {
		return r.withHint(*problem), nil
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *goja.StackOverflowError:
			outcome = program.Outcome{End: program.OutOfStack}
		default:
			panic(cause)
		}
	}()
	r.install()
	return r.execute(compiled), r.lost
}

func (r *run) execute(compiled source.Compiled) program.Outcome {
	entry, err := r.vm.RunProgram(compiled.Program)
	if err != nil {
		return r.failed(err)
	}
	r.isBody = compiled.IsBody
	value, err := r.await(entry)
	if _, isFunction := goja.AssertFunction(value); r.isBody && isFunction {
		r.isBody = false
		value, err = r.await(value)
	}
	if err != nil {
		return r.failed(err)
	}
	json, err := r.codec.Encode(value)
	for err == nil && r.pendingEmits > 0 {
		err = r.receive()
	}
	switch {
	case err != nil:
		return r.failed(err)
	case len(r.unhandled) > 0:
		return program.Outcome{End: program.Escaped, Failure: r.firstUnhandled()}
	case len(json) > r.job.MaxReturnBytes:
		return program.Outcome{End: program.ReturnTooLarge}
	}
	r.warnOfMissedAwait()
	return program.Outcome{End: program.Returned, Value: []byte(json)}
}

var errStalled = errors.New("nothing can settle the program")

// rejection is the reason that the program's promise was rejected with.
type rejection struct{ reason goja.Value }

func (rejection) Error() string { return "the program's promise was rejected" }

// await calls a function and delivers replies until its result has settled.
func (r *run) await(function goja.Value) (goja.Value, error) {
	r.main = nil
	call, _ := goja.AssertFunction(function)
	value, err := call(goja.Undefined())
	if err != nil {
		return nil, err
	}
	if r.main = jsvalue.AsPromise(value); r.main == nil {
		var resolve func(any) error
		r.main, resolve, _ = r.vm.NewPromise()
		err = resolve(value)
	}
	for err == nil && r.main.State() == goja.PromiseStatePending {
		if len(r.pending) == 0 {
			return nil, errStalled
		}
		err = r.receive()
	}
	if err == nil && r.main.State() == goja.PromiseStateRejected {
		err = rejection{r.main.Result()}
	}
	if err != nil {
		return nil, err
	}
	return r.main.Result(), nil
}

// settled reports whether the program has its result, after which only emits go on.
func (r *run) settled() bool {
	if r.main == nil || r.main.State() == goja.PromiseStatePending {
		return false
	}
	_, isFunction := goja.AssertFunction(r.main.Result())
	return !r.isBody || !isFunction
}

// receive waits for one message, and runs the code that waited on it.
func (r *run) receive() error {
	var m wire.Message
	if r.lost == nil {
		m, r.lost = r.in.Next(math.MaxInt32)
	}
	if r.lost != nil {
		return r.lost
	}
	if m.Kind == wire.Probe {
		r.send(wire.NewWaiting(m, r.light()))
		return nil
	}
	return r.deliver(m)
}

// send writes at once, so that the message outlives a worker that is killed.
func (r *run) send(m wire.Message) {
	if r.lost == nil {
		r.lost = r.out.Send(m)
	}
}

func newRuntime() *goja.Runtime {
	vm := goja.New()
	vm.SetParserOptions(parser.WithDisableSourceMaps) // for eval and Function
	vm.SetMaxCallStackSize(maxCallDepth)
	return vm
}
