package sqlstate_test

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/connecta/connecta/adapters/postgres"
	"github.com/connecta/connecta/adapters/sqlite"
	"github.com/connecta/connecta/adapters/sqlstate"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/keys"
	"github.com/connecta/connecta/domain/session"
	"github.com/connecta/connecta/domain/stash"
	"github.com/connecta/connecta/fixtures/pgcluster"
)

func TestMain(m *testing.M) {
	defer pgcluster.Stop()
	m.Run()
}

const racers = 12

// nodes are three processes' hold on the same tables. The first is embedded.
type nodes struct {
	*sqlstate.State
	t   *testing.T
	all [3]*sqlstate.State
}

func onBoth(t *testing.T, test func(*testing.T, nodes)) {
	t.Parallel()
	for _, database := range []string{"SQLite", "PostgreSQL"} {
		t.Run(database, func(t *testing.T) {
			t.Parallel()
			n, open, address := nodes{t: t}, sqlite.OpenState, t.TempDir()
			if database == "PostgreSQL" {
				open, address = postgres.OpenState, pgcluster.Database(t)
			}
			for i := range n.all {
				state, err := open(t.Context(), address, "log")
				n.check(err)
				defer state.Close()
				n.State, n.all[i] = state, state
			}
			test(t, n)
		})
	}
}

func (n nodes) check(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

// race runs a step on all nodes at once, and wants it to say yes so many times.
func (n nodes) race(what string, want int, step func(node *sqlstate.State, racer int) (bool, error)) {
	n.t.Helper()
	var (
		racing sync.WaitGroup
		yes    atomic.Int32
	)
	for i := range racers {
		racing.Go(func() {
			if won, err := step(n.all[i%len(n.all)], i); err != nil {
				n.t.Errorf("%s: %v", what, err)
			} else if won {
				yes.Add(1)
			}
		})
	}
	racing.Wait()
	if int(yes.Load()) != want {
		n.t.Errorf("%s: %d times, want %d", what, yes.Load(), want)
	}
}

func (n nodes) rows(table string) (count int) {
	n.t.Helper()
	n.check(n.DB().NewRaw("SELECT count(*) FROM "+table).Scan(n.t.Context(), &count))
	return count
}

func TestWhatIsForOneUseGoesToOneNode(t *testing.T) {
	onBoth(t, func(t *testing.T, n nodes) {
		ctx, later := t.Context(), time.Now().Add(time.Hour)
		n.check(n.PutLoginLink(ctx, "link", session.Link{Expires: later}))
		n.check(n.AddConsent(ctx, "consent", "stream", "person", []byte{0, 255}, later))
		n.check(n.PutValue(ctx, credential.Key{Connector: "c"}, "value", []byte{0}))
		n.check(n.PutStanding(ctx, session.Standing{Person: "p", Version: "first", Expires: later}))
		n.race("a nonce", 1, func(s *sqlstate.State, _ int) (bool, error) { return s.Spend(ctx, "nonce", later) })
		n.race("a link", 1, func(s *sqlstate.State, _ int) (bool, error) { return s.SpendLoginLink(ctx, "link") })
		n.race("a consent", 1, func(s *sqlstate.State, _ int) (bool, error) { return s.ClaimConsent(ctx, "consent", later) })
		n.race("a lease", 1, func(s *sqlstate.State, _ int) (bool, error) { return s.LeaseValue(ctx, "value", 1, time.Hour) })
		n.race("a new value", 1, func(s *sqlstate.State, _ int) (bool, error) { return s.SwapValue(ctx, "value", 1, []byte{1}) })
		n.race("a standing", 1, func(s *sqlstate.State, i int) (bool, error) {
			return s.SwapStanding(ctx, "first", session.Standing{Person: "p", Version: fmt.Sprint(i), Expires: later})
		})
		n.race("a reset", 1, func(s *sqlstate.State, _ int) (bool, error) {
			taken, _, err := s.TakeReset(ctx, "flow", later)
			return taken, err
		})
		n.race("an issuer", 1, func(s *sqlstate.State, i int) (bool, error) {
			pinned, err := s.PinIssuer(ctx, "c", "client", fmt.Sprint(i))
			return pinned == fmt.Sprint(i), err
		})
		n.race("a vault key", 1, func(s *sqlstate.State, i int) (bool, error) { return s.UseKey(ctx, fmt.Sprint(i)) == nil, nil })
	})
}

func TestLimitsHoldAcrossNodes(t *testing.T) {
	onBoth(t, func(t *testing.T, n nodes) {
		ctx, later := t.Context(), time.Now().Add(time.Hour)
		for round := range 5 {
			n.race("a result within its caller's share", 2, func(s *sqlstate.State, i int) (bool, error) {
				entry := stash.Entry{ID: fmt.Sprint(round, i), Subject: fmt.Sprint(round), Bytes: 1, ExpiresAt: later, Header: []byte{0}, Chunks: slices.All([][]byte{{0}})}
				return s.PutResult(ctx, entry, func(used stash.Usage) bool { return used.OwnBytes < 2 })
			})
			n.race("a session", racers, func(s *sqlstate.State, i int) (bool, error) {
				return true, s.PutSession(ctx, fmt.Sprint(round, i), session.Browser{Person: "p", Expires: later}, 3)
			})
			n.race("definitions", racers, func(s *sqlstate.State, i int) (bool, error) {
				catalogs, err := s.Catalogs(ctx, keys.Derive(make([]byte, keys.Size)))
				if err != nil {
					return false, err
				}
				return true, catalogs.SaveDefinitions(ctx, "catalog", map[string][]byte{"shared": {0}, fmt.Sprint(i): {1}})
			})
			if sessions, definitions := n.rows("sessions"), n.rows("private_definitions"); sessions != 3 || definitions != 2 {
				t.Errorf("%d sessions and %d definitions are kept", sessions, definitions)
			}
		}
	})
}

func TestAResultKeepsItsBytesUntilItIsEmptied(t *testing.T) {
	onBoth(t, func(t *testing.T, n nodes) {
		ctx, odd := t.Context(), []byte("\x00\xff'\\x00")
		entry := stash.Entry{ID: "r", Bytes: 9, ExpiresAt: time.Now().Add(time.Hour), Header: odd, Chunks: slices.All([][]byte{{1}, odd})}
		_, err := n.PutResult(ctx, entry, func(stash.Usage) bool { return true })
		n.check(err)
		header, _ := n.all[0].ResultHeader(ctx, "r")
		if chunks, err := n.all[0].ResultChunks(ctx, "r", 1, 5); len(chunks) != 1 || !bytes.Equal(chunks[0], odd) || !bytes.Equal(header, odd) {
			t.Errorf("header %q, chunks %q, error %v", header, chunks, err)
		}
		for _, id := range []string{"r\x00", "\xff"} {
			if header, err := n.ResultHeader(ctx, id); header != nil || err != nil {
				t.Errorf("the id %q gives %q, %v", id, header, err)
			}
		}
		n.check(n.ReviseResult(ctx, "r", []byte{2}, true))
		if chunks := n.rows("stash_chunks"); chunks != 0 {
			t.Errorf("%d chunks are left", chunks)
		}
	})
}

func TestReclaimSweepsEveryTableWithAnExpiry(t *testing.T) {
	onBoth(t, func(t *testing.T, n nodes) {
		for name, expires := range map[string]time.Time{"expired": time.Now(), "live": time.Now().Add(time.Hour)} {
			n.check(n.PutLoginLink(t.Context(), name, session.Link{Expires: expires}))
			_, err := n.Spend(t.Context(), name, expires)
			n.check(err)
		}
		n.check(n.Reclaim(t.Context()))
		if links, nonces := n.rows("login_links WHERE digest = 'live'"), n.rows("spent_nonces"); links != 1 || nonces != 1 || n.rows("login_links") != 1 {
			t.Errorf("%d live links and %d nonces are left", links, nonces)
		}
	})
}
