// Package jsvalue carries JSON into and out of a goja runtime.
//
// An integer beyond 2^53 comes in as a BigInt and goes out with the same
// digits. An object's members are built when they are read, which a program
// cannot tell from an ordinary object.
package jsvalue

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/connecta/connecta/domain/rawjson"
)

// Func is a JavaScript function as Go calls or provides it. It throws by panicking.
type Func = func(goja.FunctionCall) goja.Value

// Codec converts values for one runtime. It holds the built-ins that it needs
// from before the program ran, so that replacing them changes nothing.
type Codec struct {
	vm                            *goja.Runtime
	proxy                         goja.Value
	inherited, stringify, rawJSON Func
	getTrap                       goja.Value
}

// New returns the codec of a fresh runtime, and makes the runtime's JSON.parse
// and JSON.stringify keep big integers.
func New(vm *goja.Runtime) *Codec {
	json := vm.Get("JSON").ToObject(vm)
	inherited, _ := vm.RunProgram(readInherited()) // it only makes a function
	c := &Codec{
		inherited: AsFunc(inherited),
		vm:        vm,
		proxy:     vm.Get("Proxy"),
		stringify: AsFunc(json.Get("stringify")),
		rawJSON:   AsFunc(json.Get("rawJSON")),
	}
	SetMethod(vm, json, "parse", c.jsonParse)
	SetMethod(vm, json, "stringify", c.jsonStringify)
	return c
}

// AsFunc returns a function value as a Func, or nil for any other value.
func AsFunc(value goja.Value) Func {
	callable, ok := goja.AssertFunction(value)
	if !ok {
		return nil
	}
	if direct, ok := value.Export().(Func); ok {
		return direct
	}
	return func(call goja.FunctionCall) goja.Value {
		result, err := callable(call.This, call.Arguments...)
		if err != nil {
			panic(err)
		}
		return result
	}
}

// NewFunc returns a function under a name of our choice, in place of its Go name.
func NewFunc(vm *goja.Runtime, name string, f Func) *goja.Object {
	function := vm.ToValue(f).(*goja.Object)
	_ = function.DefineDataProperty("name", vm.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	return function
}

// SetMethod defines a method the way built-in ones are defined.
func SetMethod(vm *goja.Runtime, on *goja.Object, name string, f Func) {
	SetHidden(on, name, NewFunc(vm, name, f))
}

// SetHidden defines a property that is not enumerable, if the object allows it.
func SetHidden(on *goja.Object, name string, value goja.Value) {
	_ = on.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
}

// Set defines an ordinary property, if the object allows it. It runs no setter,
// so a "__proto__" key stays data.
func Set(on *goja.Object, name string, value goja.Value) {
	_ = on.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
}

// Throw throws a new error of the named built-in class.
func Throw(vm *goja.Runtime, class, format string, args ...any) {
	thrown, err := vm.New(vm.Get(class), vm.ToValue(fmt.Sprintf(format, args...)))
	if err != nil {
		panic(err)
	}
	panic(thrown)
}

// Decode returns the value of valid JSON.
func (c *Codec) Decode(json []byte) goja.Value { return c.index(string(json)).value(0) }

// Own returns an object's own enumerable member, or nil. Unlike Get, it finds
// nothing that a program has put on a prototype.
func Own(object *goja.Object, name string) goja.Value {
	if !slices.Contains(object.Keys(), name) {
		return nil
	}
	return object.Get(name)
}

func (c *Codec) jsonParse(call goja.FunctionCall) goja.Value {
	text := call.Argument(0).ToString().String()
	if strings.HasPrefix(text, "[object ") {
		Throw(c.vm, "SyntaxError", "JSON.parse was given an object, not text. A call's data is already parsed.")
	}
	if !rawjson.Valid([]byte(text)) {
		Throw(c.vm, "SyntaxError", "%v", explain(text))
	}
	value := c.index(text).value(0)
	reviver := AsFunc(call.Argument(1))
	if reviver == nil {
		return value
	}
	root := c.vm.NewObject()
	Set(root, "", value)
	return c.revive(reviver, root, "")
}

func explain(text string) error {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var syntax *jsontext.SyntacticError
	switch err := decoder.SkipValue(); {
	case errors.As(err, &syntax):
		return fmt.Errorf("invalid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	case err != nil:
		return errors.New("unexpected end of JSON input")
	}
	return fmt.Errorf("invalid JSON at byte %d: text follows the value", decoder.InputOffset())
}

func (c *Codec) revive(reviver Func, holder *goja.Object, name string) goja.Value {
	value := OrUndefined(holder.Get(name))
	if object, ok := value.(*goja.Object); ok {
		for _, key := range keysOrIndexes(object) {
			if revived := c.revive(reviver, object, key); goja.IsUndefined(revived) {
				_ = object.Delete(key)
			} else {
				Set(object, key, revived)
			}
		}
	}
	return reviver(goja.FunctionCall{This: holder, Arguments: []goja.Value{c.vm.ToValue(name), value}})
}

func keysOrIndexes(object *goja.Object) []string {
	if object.ClassName() != "Array" {
		return object.Keys()
	}
	indexes := make([]string, object.Get("length").ToInteger())
	for i := range indexes {
		indexes[i] = strconv.Itoa(i)
	}
	return indexes
}

// OrUndefined replaces the nil that goja gives for a missing property.
func OrUndefined(value goja.Value) goja.Value {
	if value == nil {
		return goja.Undefined()
	}
	return value
}
