package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestVerdictsAndExitStatus(t *testing.T) {
	t.Parallel()
	relay := &subject{name: "relay", rounds: []figures{{CPU: 100}, {CPU: 900}, {CPU: 90}}}
	costing := func(cpu float64) []figures { return []figures{{cpu, 15_432, 1, 2.5}} }
	broken := errors.New("a|b")
	for _, c := range []struct {
		ours, peer        subject
		line              string
		fails, failsCheck bool
	}{
		{subject{rounds: costing(150)}, subject{rounds: costing(1234)}, "| 150 | 15,400 | 2.5 |  |  | 1.50× | 12× | 1.5× |", false, false},
		{subject{rounds: costing(151)}, subject{}, "| 1.5×, **missed** |", false, true},
		{subject{rounds: costing(50), failed: 2, cause: broken}, subject{}, `| **failed:** 2 calls, such as: a\|b |`, true, true},
		{subject{rounds: costing(50)}, subject{err: broken}, "| fails | 1.5× |", false, false},
	} {
		var r report
		r.add(benchCase{name: "small", target: target{1.5, 1}}, contest{&c.ours, relay, []*subject{&c.peer}})
		if !strings.Contains(r.markdown(), c.line) {
			t.Errorf("no %q in:\n%s", c.line, r.markdown())
		}
		if plain, checked := r.outcome(false), r.outcome(true); (plain != nil) != c.fails || (checked != nil) != c.failsCheck {
			t.Errorf("%s: outcome %v, and with -check %v", c.line, plain, checked)
		}
	}
}

func TestCostThatOutgrowsItsJobStandsOut(t *testing.T) {
	t.Parallel()
	var r report
	for i, c := range series("read", "", func(int) benchCase { return benchCase{} }, kb100, mb1, mb8) {
		r.add(c, contest{ours: &subject{rounds: []figures{{CPU: []float64{10, 90, 810}[i]}}}})
	}
	for _, want := range []string{"| 9.0× for 10× |", "| **9.0× for 8×** |"} {
		if !strings.Contains(r.markdown(), want) {
			t.Errorf("no %q in:\n%s", want, r.markdown())
		}
	}
}

func TestSelectCases(t *testing.T) {
	t.Parallel()
	want := map[string]bool{"small-meta-modern-1": true, "small-native-modern-1": true, "start": true}
	if diff := cmp.Diff(want, must(selectCases("*-modern-1,start"))); diff != "" {
		t.Error(diff)
	}
	if _, err := selectCases("write,wrote"); err == nil {
		t.Error("an unknown case was accepted")
	}
}

func TestParsePeer(t *testing.T) {
	t.Parallel()
	const base = "other=http://127.0.0.1:9/b/mcp"
	want := peer{"other", "http://127.0.0.1:9/b/mcp", 12, "stdio", "b_", []string{"Authorization: Basic YQ=="}}
	if diff := cmp.Diff(want, must(parsePeer(base+",pid=12,behind=stdio,prefix=b_,header=Authorization: Basic YQ==")), cmp.AllowUnexported(peer{})); diff != "" {
		t.Error(diff)
	}
	for _, text := range []string{"other", base, base + ",pid=x", base + ",pid=1,port=2", base + ",pid=1,header=bare", "other=http://example.com:80,pid=1"} {
		if _, err := parsePeer(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
