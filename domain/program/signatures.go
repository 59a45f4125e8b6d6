package program

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/params"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/result"
)

// Invalid refuses the request's arguments.
func (r Request) Invalid(format string, values ...any) *call.Error {
	return call.Errorf(call.InvalidArgs, "Invalid arguments for connecta.%v: %s.", r.Function, fmt.Sprintf(format, values...))
}

// arg returns an argument. A null counts as absent.
func (r Request) arg(i int) rawjson.Value {
	if i >= len(r.Args) || r.Args[i].Kind() == rawjson.Null {
		return rawjson.Value{}
	}
	return r.Args[i]
}

// Options reads the request's one object. A string in its place stands for the named member.
func (r Request) Options(name string) *params.Reader {
	first := r.arg(0)
	if first.Kind() == rawjson.String {
		first = rawjson.Value{}.With(name, first.Raw)
	}
	options := params.Of(first)
	if r.arg(1).Exists() {
		options.Fail(errors.New("give one object, with every option in it"))
	}
	return options
}

// ToolCall is what connecta.call asks for.
type ToolCall struct {
	Address call.Address
	Args    rawjson.Value
	Timeout time.Duration
	// Pages is the most pages to join, or zero without allPages.
	Pages int
}

// ToolCall reads either signature of call. With an error it still has any address that was given.
func (r Request) ToolCall() (ToolCall, *call.Error) {
	var c ToolCall
	var args, options *params.Reader
	if first := r.arg(0); first.Kind() == rawjson.Object && len(r.Args) == 1 {
		options = params.Of(first)
		args, c.Address = options, call.Address(options.RequiredText("address"))
		options.Only("address", "args", "timeoutMs", "allPages")
	} else {
		options, args, c.Address = params.Of(r.arg(2)), params.Of(rawjson.Value{}), call.Address(first.Text())
		if first.Kind() != rawjson.String || len(r.Args) > 3 {
			options.Fail(errors.New("they fit neither signature"))
		}
		if options.Only("timeoutMs", "allPages"); r.arg(1).Exists() {
			args = params.Of(rawjson.Value{}.With("args", r.arg(1).Raw))
		}
	}
	if refusal := r.Refusal(); refusal != nil {
		return c, refusal
	}
	c.Args, c.Timeout = args.Arguments("args"), options.Duration("timeoutMs", time.Millisecond)
	if all := options.Object().Get("allPages"); all.Kind() != rawjson.Bool {
		c.Pages = options.Int("allPages", 1, params.Unbounded, 0)
	} else if all.True() {
		c.Pages = params.Unbounded
	}
	if options.Fail(args.Err()); options.Err() != nil {
		return c, r.Invalid("%v. Use call(address, args?, { timeoutMs?, allPages? }?) or call({ address, args?, timeoutMs?, allPages? })", options.Err())
	}
	return c, nil
}

// ResultRead is what connecta.result asks for.
type ResultRead struct {
	ID   string
	All  bool
	Page result.PageRequest
	// asText is set by a handle to a text value, which must not be parsed.
	asText bool
}

// ResultRead reads the arguments of result.
func (r Request) ResultRead() (ResultRead, *call.Error) {
	id, options := r.arg(0), params.Of(r.arg(1))
	read := ResultRead{All: options.Bool("all"), asText: id.Get("valueFormat").Is(result.FormatText)}
	if id.Kind() == rawjson.Object {
		id = id.Get("resultId")
	}
	if read.ID = id.Text(); read.ID == "" {
		return read, r.Invalid("give a resultId, or a handle that has one. An inline result needs no reading: use its data")
	}
	var err error
	options.Only("offset", "page", "maxBytes", "all")
	if read.All && slices.ContainsFunc([]string{"offset", "page", "maxBytes"}, options.Has) {
		options.Fail(errors.New("all takes no other option"))
	}
	read.Page, err = result.ParsePageRequest(options.Object())
	if options.Fail(err); options.Err() != nil {
		return read, r.Invalid("%v", options.Err())
	}
	return read, nil
}

// Whole returns the envelope of a whole stashed text.
func (r ResultRead) Whole(text []byte) []byte {
	if !r.asText && rawjson.Valid(text) {
		return Envelope(text, result.FormatJSON, "", nil)
	}
	return Envelope(rawjson.AppendString(nil, text), result.FormatText, "", nil)
}

// Envelope returns what a call resolves to, with one more member unless raw is nil.
func Envelope(data []byte, format, name string, raw []byte) []byte {
	if raw != nil {
		raw = slices.Concat([]byte(`,"`+name+`":`), raw)
	}
	return bytes.Join([][]byte{[]byte(`{"data":`), data, []byte(`,"format":"` + format + `"`), raw, []byte("}")}, nil) // which does not clear the memory first
}
