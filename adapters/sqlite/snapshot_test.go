package sqlite_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/connecta/connecta/adapters/sqlite"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/fixtures/logsuite"
)

// burst appends events one at a time, without a pause.
func burst(t *testing.T, log *sqlite.Log, stream string, head event.Head, count int, durability event.Durability) event.Head {
	for range count {
		events := logsuite.Events(stream, head, 1)
		if err := log.Append(t.Context(), events, durability); err != nil {
			t.Error(err)
			break
		}
		head = events[0].Head()
	}
	return head
}

func TestABurstSharesTheLogWithAnotherWriter(t *testing.T) {
	dir := t.TempDir()
	first, second := openLog(t, dir), openLog(t, dir)
	var a, b event.Head
	for round := range 20 {
		a = burst(t, first, "calls-a", a, 5, []event.Durability{event.Committed, event.Synced}[round%2])
		a = burst(t, first, "calls-a", a, 5, event.Committed)
		b = burst(t, second, "calls-b", b, 5, event.Committed)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		b = burst(t, second, "calls-b", b, 500, event.Committed)
	}()
	a = burst(t, first, "calls-a", a, 500, event.Committed)
	<-done

	for stream, want := range map[string]event.Head{"calls-a": a, "calls-b": b} {
		stored, err := openLog(t, dir).ReadStream(t.Context(), stream, 0, 1000)
		if err != nil || len(stored) != int(want.Revision) || stored[len(stored)-1].Head() != want {
			t.Errorf("%s holds %d events, want %d: %v", stream, len(stored), want.Revision, err)
		}
	}
}

func TestAnEndlessBurstIsCheckpointed(t *testing.T) {
	dir := t.TempDir()
	log := openLog(t, dir)
	size := func(name string) int64 {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return info.Size()
	}
	// These commits write about 100 MiB of pages.
	burst(t, log, "calls-a", event.Head{}, 35_000, event.Committed)
	if wal := size("log.db-wal"); wal > 48<<20 {
		t.Errorf("the write-ahead log has grown to %d MiB, beside a database of %d MiB", wal>>20, size("log.db")>>20)
	}
}
