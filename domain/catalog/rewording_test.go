package catalog

import (
	"fmt"
	"testing"
	"time"
)

func TestARewordingThatThePinsWouldHoldNeverWaits(t *testing.T) {
	version := func(n int) *Tool { return NewTool(fmt.Appendf(nil, `{"name":"get","description":"%d"}`, n)) }
	var rewordings Rewordings
	recorded, now := version(0), time.Unix(0, 0)
	takes := func(next *Tool, pins *Pins) bool {
		listed := []*Tool{next}
		rewordings.Slow(NewTools([]*Tool{recorded}), listed, pins, now)
		recorded = listed[0]
		return recorded == next
	}
	approving := func(tool *Tool) *Pins { return &Pins{versions: map[string][]Entry{"get": {tool.entry(false)}}} }
	for n := 1; n <= 2*rewordingBurst; n++ {
		if taken := takes(version(n), nil); taken != (n <= rewordingBurst) {
			t.Fatalf("rewording %d: taken is %t", n, taken)
		}
	}
	approved := recorded
	if !takes(version(100), approving(approved)) {
		t.Error("an approved tool changed, and was not held")
	}
	if takes(version(101), approving(approved)) {
		t.Error("a held tool's rewording did not wait")
	}
	if !takes(approved, approving(approved)) {
		t.Error("a held tool returned to its approved version, and was still held")
	}
	if now = now.Add(rewordingInterval); !takes(version(102), nil) || takes(version(103), nil) {
		t.Error("an interval did not earn exactly one rewording")
	}
}
