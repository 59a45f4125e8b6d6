package matrix_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/uptrace/bun"

	"github.com/connecta/connecta/adapters/postgres"
	"github.com/connecta/connecta/adapters/sqlite"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/domain/token"
	"github.com/connecta/connecta/fixtures/pgcluster"
	"github.com/connecta/connecta/projections"
	"github.com/connecta/connecta/projections/cataloghealth"
	"github.com/connecta/connecta/projections/current"
	"github.com/connecta/connecta/projections/matrix"
)

func TestMain(m *testing.M) {
	defer pgcluster.Stop()
	m.Run()
}

// world is a real log with its live views, and a clock that each event moves on.
type world struct {
	testing.TB
	*rand.Rand
	log     event.Log
	db      *bun.DB
	live    *current.Views
	history *projections.History
	heads   map[string]event.Head
	now     time.Time
}

func newWorld(t testing.TB, backend string, seed uint64) *world {
	w := &world{TB: t, Rand: rand.New(rand.NewPCG(seed, 0)), heads: map[string]event.Head{}, now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)}
	var log interface {
		event.Log
		Close() error
	}
	var err error
	address, openViews := t.TempDir(), sqlite.OpenViews
	if backend == "postgres" {
		address, openViews = pgcluster.Database(t), postgres.OpenViews
		log, err = postgres.OpenLog(t.Context(), address)
	} else {
		log, err = sqlite.OpenLog(t.Context(), address)
	}
	w.must(err)
	db, err := openViews(t.Context(), address, log.ID())
	w.must(err)
	logger := slog.New(slog.DiscardHandler)
	w.live, err = current.Start(log, logger)
	w.must(err)
	w.history, err = projections.OpenHistory(db, log, logger, matrix.New(w.live), cataloghealth.New(current.NewFollower(log)))
	w.must(err)
	w.log, w.db = log, db
	t.Cleanup(func() { w.live.Close(); w.history.Close(); db.Close(); log.Close() })
	return w
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) append(stream string, facts ...event.Fact) {
	var events []event.Event
	for _, fact := range facts {
		if fact == nil {
			return
		}
		w.now = w.now.Add(time.Second)
		events = append(events, event.New(uuid.NewString(), w.now, event.System, "", fact))
	}
	event.Seal(stream, w.heads[stream], events)
	w.must(w.log.Append(w.Context(), events, event.Committed))
	w.heads[stream] = events[len(events)-1].Head()
	w.must(w.live.Freshen(w.Context(), 0))
}

func (w *world) list(key catalog.Key, definitions ...string) {
	tools := make([]*catalog.Tool, len(definitions))
	for i, definition := range definitions {
		tools[i] = catalog.NewTool([]byte(definition))
	}
	listing := catalog.Listing{Private: key.Partition != catalog.SharedPartition}
	w.append(key.Stream(), w.live.Catalog(key.Stream()).DecideListing(key, "connection", tools, listing))
}

func definition(name, description string, read bool) string {
	return fmt.Sprintf(`{"name":%s,"description":%q,"annotations":{"readOnlyHint":%t}}`, rawjson.AppendString(nil, name), description, read)
}

const issuer = "https://id.example"

var (
	connectorIDs = []string{"a", "b", "c"}
	toolNames    = []string{"get", "Put", "nul\x00", "nul\uFFFD", "it's ?", "é"}
	identities   = []person.Identity{
		person.Bearer("ann"),
		{Kind: "oidc", Namespace: issuer, Subject: "1", Email: "bob@example.com"},
		{Kind: "oidc", Namespace: issuer, Subject: "2", Email: "bob@example.com"},
		{Kind: "oidc", Namespace: issuer, Subject: "no address\x00"},
	}
)

func one[T any](w *world, of ...T) T { return of[w.IntN(len(of))] }

func some[T any](w *world, of ...T) []T {
	return slices.DeleteFunc(slices.Clone(of), func(T) bool { return w.IntN(3) == 0 })
}

func (w *world) rarely() bool { return w.IntN(5) == 0 }

func (w *world) anyDeployment() access.Deployment {
	entries := []string{"ann", "bob@example.com", "cy@example.com", "group:eng", "domain:example.com"}
	d := access.Deployment{
		People: []access.Person{{Name: "ann", TokenDigest: "ann"}}, Providers: some(w, access.Provider{Kind: "oidc", Issuer: issuer}),
		Agents: []string{"ci"}, Maintainers: some(w, entries...), ReadOnly: w.rarely(),
	}
	for _, id := range some(w, connectorIDs...) {
		c := access.Connector{ID: id, Origin: "https://server.example", PinTools: w.IntN(2) == 0, ReadOnly: w.rarely(), Personal: id == "b"}
		c.Classification = map[string]catalog.Override{one(w, toolNames...): one[catalog.Override](w, "hidden", "write", "read-repeatable")}
		if c.Personal {
			c.Auth = "credential"
		} else if w.rarely() {
			c.Workspace = &access.Workspace{Subjects: map[string]string{"domain:example.com": settings.Self}}
		}
		d.Connectors = append(d.Connectors, c)
	}
	d.Pools = some(w,
		access.Pool{Name: "one", Tools: some(w, "a", "b", "c.get"), Members: some(w, entries...), ReadOnly: w.rarely()},
		access.Pool{Name: "two", Tools: some(w, "a.Put", "b.get", "c"), Members: some(w, entries...)},
		access.Pool{Name: "bots", Tools: connectorIDs, Members: []string{"agent:ci"}, Owner: one(w, "", "bot@example.com")},
	)
	return d
}

// step does one of the things that a gateway records.
func (w *world) step() {
	who, key := one(w, identities...), catalog.Shared(one(w, connectorIDs...))
	if key.Connector == "b" {
		key.Partition = string(who.ID())
	}
	state := w.live.Catalog(key.Stream())
	switch w.IntN(12) {
	case 0, 1:
		w.append(access.Stream, w.anyDeployment())
	case 2, 3, 4:
		var definitions []string
		for _, name := range some(w, toolNames...) {
			definitions = append(definitions, definition(name, "", !w.rarely()))
		}
		w.list(key, definitions...)
	case 5:
		w.append(key.Stream(), one(w, state.DecideFence(key, one(w, catalog.Retired, catalog.CredentialChanged)), state.DecideHealth(key, one(w, "", "timeout"))))
	case 6:
		pins := w.live.Catalogs().Pins(key.Connector)
		if review := pins.Review(key.Connector, w.live.Catalogs().InUse(key.Connector, key.Connector == "b")); len(review.Held) > 0 {
			w.append(catalog.ApprovalsStream(key.Connector), review.Approval())
		}
	case 7, 8:
		who.Groups = some(w, "eng")
		w.append(who.ID().Stream(), one[event.Fact](w, person.Identified{Identity: who}, person.Revoked{Namespace: who.Namespace, Subject: who.Subject}))
	case 9:
		w.append(token.Stream("ci"), one[event.Fact](w, token.Minted{Agent: "ci"}, token.Withdrawn{Agent: "ci", Reason: token.Requested}))
	case 10:
		own := credential.Key{Connector: "b", Owner: credential.Of(who.ID())}
		saved := credential.Stored{Key: own, ValueID: "value", Destination: "https://server.example"}
		w.append(own.Stream(), one[event.Fact](w, saved, saved, credential.Removed{Key: own}))
	default:
		w.append(event.CallStream("process", w.now), call.Ended{Attempts: 1})
	}
}
