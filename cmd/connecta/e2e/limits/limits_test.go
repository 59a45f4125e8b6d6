// Package limits tries each figure of docs/limits.md at its bound and just past it. The
// figures are read from that table, so it can neither misstate one nor gain one that is not tried.
package limits

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var tryLarge = flag.Bool("large", false, "also try the limits that take hundreds of MiB or several seconds")

const (
	annToken     = "ann-token-0123456789abcdefghijklmnop"
	annMaintains = "\nmaintainers: [ann]\nauth: [{type: bearer, people: {ann: " + annToken + "}}]\n"

	failed   = `"isError":true`
	heldBack = "held back"
)

// limit is something that works at one size, and at the next gives an answer that holds some words.
type limit struct {
	refusal string
	try     func(size int) string
	// margin keeps both tries so far from a bound that cannot be met exactly.
	margin int
	large  bool
}

// limits are keyed by a row's name, with " #2" after it for the row's second figure.
type limits map[string]limit

// site is a gateway, and a client of its maintainer.
type site struct {
	*rig.Gateway
	rig.Client
}

func start(t *testing.T, config string) site {
	return startAsIs(t, config+annMaintains)
}

func startAsIs(t *testing.T, config string) site {
	g := rig.Start(t, config)
	t.Cleanup(capMemory(t, g.Process()))
	return site{g, g.Client("/mcp", annToken)}
}

// hold tries each limit under a cap on time.
func (s site) hold(t *testing.T, tried limits) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(tried)) {
		stuck := time.AfterFunc(rig.Patience, func() { _ = s.Process().Kill() })
		hold(t, limits{name: tried[name]})
		stuck.Stop()
	}
}

// hold is for limits whose tries start their own process.
func hold(t *testing.T, tried limits) {
	t.Helper()
	for name, l := range tried {
		if l.large && !*tryLarge {
			continue
		}
		began := time.Now()
		at, past := documented(t, name)-l.margin, documented(t, name)+l.margin+1
		if got := l.try(at); strings.Contains(got, l.refusal) || strings.Contains(got, failed) {
			t.Errorf("%s, at %d: %.500s", name, at, got)
		}
		if got := l.try(past); !strings.Contains(got, l.refusal) {
			t.Errorf("%s, at %d, does not say %q: %.500s", name, past, l.refusal, got)
		}
		t.Logf("%s took %v", name, time.Since(began).Round(time.Millisecond))
	}
}

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), rig.Patience)
	t.Cleanup(cancel)
	return ctx
}

// crowd says whether all of so many that were begun have arrived, once as many as a limit allows have.
func crowd(t *testing.T, name string, begun int, arrived func() int) string {
	rig.Eventually(t, name+" is reached", func() bool { return arrived() >= min(begun, documented(t, name)) })
	if arrived() < begun {
		time.Sleep(100 * time.Millisecond)
	}
	return when(arrived() < begun, heldBack)
}

func when(holds bool, words string) string {
	if holds {
		return words
	}
	return "no"
}

func letters(count int) string { return strings.Repeat("x", count) }

// padded fills a text to a size, with letters in place of its one ~.
func padded(text string, size int) string {
	return strings.Replace(text, "~", letters(size-len(text)+1), 1)
}

// list joins so many items, each with its number in place of #.
func list(count int, item string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", strconv.Itoa(i))
	}
	return strings.Join(items, ",")
}

func (s site) run(format string, args ...any) string {
	return s.Tool("execute_code", `{"code":`+rig.Quote(fmt.Sprintf(format, args...))+`}`).String()
}

// program tries a program that has a place for the size.
func (s site) program(format string) func(int) string {
	return func(size int) string { return s.run(format, size) }
}

// sized is a read that answers according to its argument n.
func sized(name string, answer func(n int) mockmcp.Reply) mockmcp.Tool {
	return mockmcp.Tool{Name: name, ReadOnly: true, Handle: func(_ context.Context, c *mockmcp.Call) mockmcp.Reply {
		n, _ := c.Arguments.Get("n").Int()
		return answer(int(n))
	}}
}

// read tries a sized tool.
func (s site) read(address string) func(int) string {
	return func(size int) string { return s.Read(address, fmt.Sprintf(`{"n":%d}`, size)).String() }
}

// held is a handler that answers once the context has ended.
func held(until context.Context) mockmcp.Handler {
	return func(context.Context, *mockmcp.Call) mockmcp.Reply {
		<-until.Done()
		return mockmcp.Text("released")
	}
}
