package elicit

import (
	"strings"
	"testing"
	"time"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/keys"
	"github.com/connecta/connecta/domain/rawjson"
)

var (
	sealer = keys.Derive(make([]byte, keys.Size)).RequestState
	began  = time.Unix(1_800_000_000, 0)
)

func started() *State { return Start("s.tool", rawjson.Trusted([]byte("{}")), nil, began) }

func text(s string) rawjson.Value { return rawjson.Trusted(rawjson.AppendString(nil, s)) }

func TestLaterRoundsDoNotExtendTheWindow(t *testing.T) {
	first, _ := started().Next("1", nil, text("first state"))
	second, _ := first.Next("2", nil, text("second state"))
	sealed, _ := second.Seal(sealer, Binding{})
	opened, err := Open(sealed, sealer, Binding{}, began.Add(Window))
	if err != nil || !opened.EchoedIn([]byte(`"the first state"`)) || opened.EchoedIn([]byte(`"state"`)) {
		t.Errorf("at the window's end: %+v, %v", opened, err)
	}
	if _, err := Open(sealed, sealer, Binding{}, began.Add(Window+time.Second)); err == nil {
		t.Error("an expired state opened")
	}
}

func TestEachPartOfABindingCounts(t *testing.T) {
	sealed, _ := started().Seal(sealer, Binding{"alice", "", "team", "tool"})
	for _, other := range []Binding{{"bob", "", "team", "tool"}, {"alice", "team", "team", "tool"}, {"alice", "team", "", "tool"}, {"alice", "", "team", "other"}} {
		if _, err := Open(sealed, sealer, other, began); err == nil {
			t.Errorf("it opened for %v", other)
		}
	}
}

func TestASealedStateIsBounded(t *testing.T) {
	seal := func(padding int) (string, *call.Error) {
		state, _ := started().Next("1", []Question{{Key: "k", Schema: text(strings.Repeat("x", padding)).Raw}}, rawjson.Value{})
		return state.Seal(sealer, Binding{})
	}
	bare, _ := seal(0)
	room := 96<<10 - len(bare)*3/4 // before base64
	if sealed, failure := seal(room); len(sealed) != 128<<10 {
		t.Errorf("at the bound: %d bytes, %v", len(sealed), failure)
	}
	if _, failure := seal(room + 1); failure == nil || failure.Code != call.InputLimit {
		t.Errorf("past the bound: %v", failure)
	}
}

func TestAStateIsBoundedAndMustHoldSomething(t *testing.T) {
	want := func(what string, failure *call.Error, code call.Code) {
		if failure == nil || failure.Code != code {
			t.Errorf("%s: %v, want %s", what, failure, code)
		}
	}
	first, _ := started().Next("1", nil, text(strings.Repeat("x", 32<<10)))
	rest := strings.Repeat("x", 32<<10-len(`["",""]`))
	if _, failure := first.Next("2", nil, text(rest)); failure != nil {
		t.Errorf("states of 64 KiB: %v", failure)
	}
	_, failure := first.Next("2", nil, text(rest+"x"))
	want("a byte more", failure, call.InputLimit)
	_, failure = started().Next("1", nil, rawjson.Value{})
	want("neither input nor state", failure, call.InputInvalid)
	_, failure = started().Next("1", []Question{{Key: "k"}}, rawjson.Trusted([]byte("{}")))
	want("an object as state", failure, call.InputInvalid)
}
