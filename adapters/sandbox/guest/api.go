package guest

import (
	"errors"

	"github.com/dop251/goja"

	"github.com/connecta/connecta/adapters/sandbox/jsvalue"
	"github.com/connecta/connecta/adapters/sandbox/wire"
	"github.com/connecta/connecta/domain/program"
)

type pendingRequest struct {
	function        program.Function
	resolve, reject func(any) error
}

// newAPI builds the connecta object.
func (r *run) newAPI() goja.Value {
	r.pending = map[int]pendingRequest{}
	r.forwards = map[*goja.Object]program.Forward{}
	r.failures = map[*goja.Object]hostFailure{}
	r.unhandled = map[*goja.Promise]int{}
	r.vm.SetPromiseRejectionTracker(r.trackRejection)

	api := r.vm.CreateObject(nil)
	for function := program.Call; function <= program.Emit; function++ {
		jsvalue.Set(api, function.String(), jsvalue.NewFunc(r.vm, function.String(), func(call goja.FunctionCall) goja.Value {
			return r.ask(function, call.Arguments)
		}))
	}
	jsvalue.Set(api, "skills", api.Get(program.Skill.String()))
	return r.freeze(goja.FunctionCall{Arguments: []goja.Value{api}})
}

// ask sends a request and returns its promise.
func (r *run) ask(function program.Function, args []goja.Value) goja.Value {
	promise, resolve, reject := r.vm.NewPromise()
	if function == program.Emit || !r.settled() {
		// Encoding can run a getter that asks too, so the number is taken after it.
		r.send(r.request(function, args))
		r.requests++
		r.pending[r.requests] = pendingRequest{function, resolve, reject}
		if function == program.Emit {
			r.pendingEmits++
		}
	}
	return r.watchForAwait(r.vm.ToValue(promise).(*goja.Object))
}

func (r *run) request(function program.Function, args []goja.Value) wire.Message {
	for len(args) > 0 && goja.IsUndefined(args[len(args)-1]) {
		args = args[:len(args)-1]
	}
	limit := r.job.MaxArgumentBytes
	if function == program.Emit && len(args) > 0 {
		limit = r.job.MaxEmitBytes
		object, _ := args[0].(*goja.Object)
		if forward, ok := r.forwards[object]; ok {
			return wire.NewForward(forward)
		}
	}
	json, fault := r.encodeArguments(args, limit)
	if fault != program.NoFault && goja.IsString(args[0]) {
		// A refused call is still recorded under its address.
		json, _ = r.encodeArguments(args[:1], limit)
	}
	return wire.NewRequest(function, fault, json)
}

// encodeArguments returns a JSON array, which is empty after a fault.
func (r *run) encodeArguments(args []goja.Value, limit int) ([]byte, program.Fault) {
	list := []byte{'['}
	for i, arg := range args {
		json, err := r.codec.Encode(arg)
		switch {
		case errors.Is(err, jsvalue.ErrPromise):
			return []byte("[]"), program.NotAwaited
		case err != nil:
			return []byte("[]"), program.NotJSON
		case len(list)+len(json)+len(",]") > limit:
			return []byte("[]"), program.TooLarge
		case json == "":
			json = "null"
		}
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, json...)
	}
	return append(list, ']'), program.NoFault
}

// deliver settles the request that a reply answers.
func (r *run) deliver(m wire.Message) error {
	number, failed := m.Reply()
	request := r.pending[number]
	delete(r.pending, number)
	if request.function == program.Emit {
		r.pendingEmits--
	} else if r.settled() {
		return nil
	}
	if len(m.Body) == 0 {
		return request.resolve(goja.Undefined())
	}
	settle := request.resolve
	var value goja.Value
	if thrown := r.vm.Try(func() {
		value = r.codec.Decode(m.Body)
		object, isObject := value.(*goja.Object)
		switch {
		case failed:
			settle, value = request.reject, r.newFailure(hostFailure{number, request.function}, object)
		case isObject && request.function == program.Call:
			value = r.callResult(number, object)
		case isObject && request.function == program.Result:
			value = r.readThrough(object)
		}
	}); thrown != nil {
		return thrown
	}
	return settle(value)
}
