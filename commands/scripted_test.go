package commands_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/connecta/connecta/adapters/sqlite"
	"github.com/connecta/connecta/adapters/sqlstate"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/discovery"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/keys"
	"github.com/connecta/connecta/domain/params"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/fixtures/rig"
	"github.com/connecta/connecta/projections/current"
)

// stage is a deployment on the real log and views, whose servers follow a
// script. It runs in a synctest bubble, so time passes at no cost.
type stage struct {
	*testing.T
	config settings.Config
	log    *breakableLog
	state  *sqlstate.State

	deployment *commands.Deployment
	vault      *commands.Vault
	grants     commands.Grants
	calls      *commands.Calls
	discovery  *commands.Discovery
	stop       func()

	mu          sync.Mutex // guards the rest
	script      script
	connections []*scripted
	listings    int
	sent        int
}

// script is what servers do. Without call, a call succeeds.
type script struct {
	list func(context.Context, *scripted) (catalog.Listing, error)
	call func(context.Context, *scripted, call.Outbound) error
}

type breakableLog struct {
	event.Log
	broken atomic.Bool // refuses catalog events
}

func (l *breakableLog) Append(ctx context.Context, events []event.Event, durability event.Durability) error {
	if l.broken.Load() && catalog.Concerns(events[0]) {
		return errors.New("the disk is full")
	}
	return l.Log.Append(ctx, events, durability)
}

var stageKeys = keys.Derive(make([]byte, keys.Size))

func onStage(t *testing.T, name string, play func(*stage)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, func(t *testing.T) {
			s, dir := &stage{T: t, config: settings.Default(), stop: func() {}}, t.TempDir()
			log, err := sqlite.OpenLog(t.Context(), dir)
			s.must(err)
			defer log.Close()
			s.state, err = sqlite.OpenState(t.Context(), dir, log.ID())
			s.must(err)
			defer s.state.Close()
			defer func() { s.stop() }()

			s.log, s.script.list = &breakableLog{Log: log}, lists(readTool)
			s.config.People, s.config.Maintainers = []settings.Person{{Name: "ann", Token: "ann-token"}}, []string{"ann"}
			s.config.Pools = []settings.Pool{{Name: "native", Tools: []string{"crm"}, Members: []string{"ann"}, Native: true}}
			s.config.Connectors = []settings.Connector{connectorWith("crm", "first")}
			s.config.Limits.Discovery.CatalogTTL = stageTTL
			play(s)
		})
	})
}

const (
	stageTTL  = 10 * time.Second
	readTool  = `{"name":"get","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`
	writeTool = `{"name":"get","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":false}}`
)

func connectorWith(id, credential string) settings.Connector {
	return settings.Connector{ID: id, Remote: &settings.Remote{URL: "https://crm.example/mcp", AuthHeaders: map[string]string{"X-Key": "credential-" + credential}}}
}

func (s *stage) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

// start also restarts.
func (s *stage) start() {
	s.stop()
	logger := slog.New(slog.DiscardHandler)
	views, err := current.Start(s.log, logger)
	s.must(err)
	journal, shapes := commands.NewJournal(s.log, logger), &commands.Shapes{}
	s.deployment = commands.NewDeployment(commands.Services{
		Store: commands.Store{Log: s.log, Views: views}, Confirmations: s.catalogs(), Dial: s.dial, Keys: stageKeys, Logger: logger,
	})
	s.vault = commands.NewVault(commands.Store{Log: s.log, Views: views}, s.state, stageKeys)
	s.deployment.Vault, s.deployment.Grants = s.vault, s.grants
	s.calls, s.discovery = &commands.Calls{Journal: journal, Shapes: shapes}, &commands.Discovery{Shapes: shapes}
	s.stop = sync.OnceFunc(func() {
		s.deployment.Close()
		s.must(errors.Join(journal.Close(), views.Close()))
	})
	s.apply()
}

func (s *stage) apply() {
	s.must(s.deployment.Apply(s.Context(), s.config))
	synctest.Wait()
}

func (s *stage) useCredential(credential string) {
	s.config.Connectors = []settings.Connector{connectorWith("crm", credential)}
	s.apply()
}

func (s *stage) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (s *stage) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *stage) answer(list func(context.Context, *scripted) (catalog.Listing, error)) {
	s.locked(func() { s.script.list = list })
}

func (s *stage) server() (c *scripted) {
	s.locked(func() { c = s.connections[len(s.connections)-1] })
	return c
}

func (s *stage) wantCounts(listings, sent int) {
	s.Helper()
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listings != listings || s.sent != sent {
		s.Errorf("the server had %d listings and %d calls, want %d and %d", s.listings, s.sent, listings, sent)
	}
}

// wantEvents checks the catalog's whole stream.
func (s *stage) wantEvents(want ...string) {
	s.Helper()
	synctest.Wait()
	events, err := s.log.ReadStream(s.Context(), catalog.Shared("crm").Stream(), 0, 1000)
	s.must(err)
	var got []string
	for _, e := range events {
		got = append(got, strings.TrimPrefix(e.Type, "catalog."))
	}
	if !slices.Equal(got, want) {
		s.Errorf("the log holds %v, want %v", got, want)
	}
}

func (s *stage) request(pool string) *commands.Request { return s.requestBy("ann", pool) }

func (s *stage) requestBy(name, pool string) *commands.Request {
	r, err := s.deployment.Begin(s.Context())
	if err != nil || !r.Recognise(name+"-token") || r.Admit(pool) != "" {
		panic(fmt.Sprint("the caller was not admitted: ", err))
	}
	return r
}

var noArguments = rawjson.Trusted([]byte("{}"))

func (s *stage) codeOf(reply commands.Reply) string {
	if !reply.IsError {
		return "ok"
	}
	return rig.Parse(s, string(reply.Structured)).At("error.code").Text()
}

// read calls crm.get through call_tool, and returns "ok" or the error's code.
func (s *stage) read(ctx context.Context) string {
	return s.codeOf(s.calls.Direct(ctx, s.request(""), commands.DirectCall{Call: commands.Call{Address: "crm.get", Args: noArguments, Route: call.CallTool}}))
}

func (s *stage) readNative(ctx context.Context, name string) string {
	return s.codeOf(s.calls.Native(ctx, s.request("native"), name, noArguments, commands.Input{}))
}

func (s *stage) wantRead(want string) {
	s.Helper()
	if got := s.read(s.Context()); got != want {
		s.Errorf("the call ended %s, want %s", got, want)
	}
	synctest.Wait()
}

// readLater starts a call, and lets it get as far as it can.
func (s *stage) readLater() <-chan string {
	ended := make(chan string, 1)
	go func() { ended <- s.read(s.Context()) }()
	synctest.Wait()
	return ended
}

func (s *stage) searchUntil(ctx context.Context, arguments string) rig.JSON {
	reply, _ := s.discovery.SearchTools(ctx, s.request(""), discovery.ReadQuery(params.Of(rawjson.Trusted([]byte(arguments)))))
	return rig.Parse(s, string(reply.Structured))
}

func (s *stage) search(arguments string) rig.JSON { return s.searchUntil(s.Context(), arguments) }

// listNative returns the native pool's tools, and for how long they may be cached.
func (s *stage) listNative(ctx context.Context) (rig.JSON, time.Duration) {
	tools, lifetime, err := s.discovery.AppendTools(ctx, s.request("native"), nil)
	if err != nil {
		s.Error(err)
	}
	return rig.Parse(s, string(tools)), lifetime
}

// scripted is one connection.
type scripted struct {
	commands.Downstream
	commands.Notices
	stage          *stage
	id, credential string
	closed         atomic.Bool
}

func (s *stage) dial(connector settings.Connector, _ int, notices commands.Notices) commands.Downstream {
	c := &scripted{Notices: notices, stage: s, id: connector.ID, credential: strings.TrimPrefix(connector.Remote.AuthHeaders["X-Key"], "credential-")}
	s.locked(func() { s.connections = append(s.connections, c) })
	return c
}

func (c *scripted) ListTools(ctx context.Context) (catalog.Listing, error) {
	var now script
	c.stage.locked(func() { now, c.stage.listings = c.stage.script, c.stage.listings+1 })
	return now.list(ctx, c)
}

func (c *scripted) CallTool(ctx context.Context, out call.Outbound) (_ rawjson.Value, err error) {
	var now script
	c.stage.locked(func() { now, c.stage.sent = c.stage.script, c.stage.sent+1 })
	if now.call != nil {
		err = now.call(ctx, c, out)
	}
	return rawjson.Trusted([]byte(`{"content":[{"type":"text","text":"done"}]}`)).Indexed(), err
}

func (c *scripted) RecentOutput() []string { return nil }

func (c *scripted) Close() { c.closed.Store(true) }

func listingOf(definitions ...string) (listing catalog.Listing) {
	for _, definition := range definitions {
		listing.Definitions = append(listing.Definitions, []byte(definition))
	}
	return listing
}

func lists(definitions ...string) func(context.Context, *scripted) (catalog.Listing, error) {
	return listsAfter(0, definitions...)
}

func listsAfter(delay time.Duration, definitions ...string) func(context.Context, *scripted) (catalog.Listing, error) {
	return func(ctx context.Context, _ *scripted) (catalog.Listing, error) {
		select {
		case <-time.After(delay):
			return listingOf(definitions...), nil
		case <-ctx.Done():
			return catalog.Listing{}, &call.Fault{Cause: call.Interrupted}
		}
	}
}

func failsWith(fault call.Fault) func(context.Context, *scripted) (catalog.Listing, error) {
	return func(context.Context, *scripted) (catalog.Listing, error) { return catalog.Listing{}, new(fault) }
}

func httpFault(status int) call.Fault {
	return call.Fault{Cause: call.BadStatus, Status: status, Sent: true, Text: "the server's own words"}
}

func (s *stage) catalogs() *sqlstate.Catalogs {
	catalogs, err := s.state.Catalogs(s.Context(), stageKeys)
	if err != nil {
		s.Fatal(err)
	}
	return catalogs
}
