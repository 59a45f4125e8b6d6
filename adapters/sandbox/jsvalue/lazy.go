package jsvalue

import (
	"strings"
	"sync"

	"github.com/dop251/goja"
)

// Reading a member of a lazy object searches its keys, so a wide one is built at
// once. So is a narrow one, which costs less than its proxy would.
const (
	minLazyMembers = 3
	maxLazyMembers = 128
)

// lazyObject is the handler of a proxy over an empty ordinary object.
//
// Its only trap is get. When the engine looks for any other, the handler fills
// the target and answers that there is none. From then on the engine does
// everything to the target itself, so no operation is imitated here.
type lazyObject struct {
	ReadOnly
	doc    *document
	target *goja.Object
	node   int32
	filled bool
	reads  int16
	built  []builtValue // kept so that a member has one identity
}

type builtValue struct {
	node  int32
	value goja.Value
}

func (d *document) object(n int32) goja.Value {
	o := &lazyObject{doc: d, target: d.vm.NewObject(), node: n}
	if !d.worthDeferring(n) {
		o.fill()
		return o.target
	}
	proxy, err := d.vm.New(d.proxy, o.target, d.vm.NewDynamicObject(o))
	if err != nil {
		panic(err)
	}
	return proxy
}

func (d *document) worthDeferring(n int32) bool {
	members := 0
	for key := n + 1; key < d.nodes[n].end && members <= maxLazyMembers; key = d.after(key + 1) {
		members++
	}
	return members >= minLazyMembers && members <= maxLazyMembers
}

func (o *lazyObject) fill() {
	d := o.doc
	for key := o.node + 1; key < d.nodes[o.node].end; key = d.after(key + 1) {
		name := d.quoted(key)
		if strings.IndexByte(name, '\\') >= 0 {
			name = d.unescape(name).String()
		}
		value := o.find(key + 1)
		if value == nil {
			value = d.value(key + 1)
		}
		Set(o.target, name, value)
	}
	o.filled, o.built = true, nil
}

func (o *lazyObject) find(n int32) goja.Value {
	for _, b := range o.built {
		if b.node == n {
			return b.value
		}
	}
	return nil
}

// member returns the last member of that name, or nil.
func (o *lazyObject) member(name string) goja.Value {
	d, found := o.doc, int32(0)
	for key := o.node + 1; key < d.nodes[o.node].end; key = d.after(key + 1) {
		if d.keyIs(key, name) {
			found = key + 1
		}
	}
	if found == 0 {
		return nil
	}
	value := o.find(found)
	if value == nil {
		if value = d.value(found); !d.isTrivial(found) {
			o.built = append(o.built, builtValue{found, value})
		}
	}
	return value
}

// isTrivial reports a value that has no identity, and costs less to build than to keep.
func (d *document) isTrivial(n int32) bool {
	const short = 32
	return !d.isContainer(n) && d.nodes[n].end-d.nodes[n].start <= short
}

func (d *document) keyIs(key int32, name string) bool {
	quoted := d.quoted(key)
	// An escape is longer than what it stands for.
	if d.escapes && len(quoted) >= len(name) && strings.IndexByte(quoted, '\\') >= 0 {
		return d.unescape(quoted).String() == name
	}
	return quoted == name
}

// get is the trap, called with the target, the key and the receiver.
func (c *Codec) get(call goja.FunctionCall) goja.Value {
	if key, ok := call.Argument(1).(goja.String); ok {
		if value := call.This.Export().(*lazyObject).member(key.String()); value != nil {
			return value
		}
	}
	return c.inherited(goja.FunctionCall{This: call.Argument(2), Arguments: call.Arguments[1:2]})
}

// readInherited makes a Reflect.get on Object.prototype, for a fraction of what
// it costs each run to build Reflect.
var readInherited = sync.OnceValue(func() *goja.Program {
	return goja.MustCompile("", "({ read(key) { return super[key] } }).read", true)
})

// Get looks up a trap. It never returns nil, which would send the engine on to
// Object.prototype, where a program could have put one.
func (o *lazyObject) Get(trap string) goja.Value {
	// An object that is read this often is cheaper filled.
	const maxReads = 64
	if o.filled {
		return goja.Undefined()
	}
	if o.reads++; trap != "get" || o.reads > maxReads {
		o.fill()
		return goja.Undefined()
	}
	c := o.doc.Codec
	if c.getTrap == nil {
		c.getTrap = c.vm.ToValue(c.get)
	}
	return c.getTrap
}
