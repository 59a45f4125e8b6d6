package eventstore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/google/uuid"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/fixtures/logsuite"
	"github.com/connecta/connecta/fixtures/mockesdb"
)

func open(t *testing.T, url, prefix string) *Log {
	t.Helper()
	log, err := Open(t.Context(), url, prefix)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { log.Close() })
	return log
}

func mustAppend(t *testing.T, log *Log, events []event.Event) event.Head {
	t.Helper()
	if err := log.Append(t.Context(), events, event.Synced); err != nil {
		t.Fatal(err)
	}
	return events[len(events)-1].Head()
}

func wantAll(t *testing.T, log *Log, scope event.Scope, count int) []event.Event {
	t.Helper()
	events, err := log.ReadAll(t.Context(), scope, 0, 1000)
	if err != nil || len(events) != count {
		t.Fatalf("%d events, want %d; error %v", len(events), count, err)
	}
	return events
}

// All the stores share one server, so each also shows that it keeps to its prefix.
func TestContract(t *testing.T) {
	t.Parallel()
	url := cmp.Or(os.Getenv("CONNECTA_TEST_ESDB_URL"), mockesdb.Start(t).URL)
	logsuite.Run(t, func(t *testing.T) func() event.Log {
		prefix := "test-" + uuid.NewString()
		return func() event.Log { return open(t, url, prefix) }
	})
}

func TestAnAppendPastTheServersLimitIsStoredWholeAndOnce(t *testing.T) {
	t.Parallel()
	server := mockesdb.Start(t)
	log, events := open(t, server.URL, ""), logsuite.Events("catalog", event.Head{}, 4)
	for i, size := range []int{3 << 20, 10, 600 << 10, 600 << 10} {
		events[i].Data = []byte(`{"x":"` + strings.Repeat(string(rune('a'+i)), size) + `"}`)
	}
	event.Seal("catalog", event.Head{}, events)
	server.LoseNextReply()
	if err := log.Append(t.Context(), events, event.Synced); err == nil || errors.Is(err, event.ErrConflict) {
		t.Fatalf("with a reply lost: %v", err)
	}
	wantAll(t, log, event.AllStreams, 0)
	mustAppend(t, log, events)
	mustAppend(t, log, events)
	for _, scope := range []event.Scope{event.AllStreams, event.StateStreams} {
		for i, e := range wantAll(t, open(t, server.URL, ""), scope, len(events)) {
			if !bytes.Equal(e.Data, events[i].Data) || e.Hash != events[i].Hash {
				t.Errorf("event %d came back with %d bytes", i, len(e.Data))
			}
		}
	}
}

func TestTheSubscriptionResumesWhereItWasDropped(t *testing.T) {
	t.Parallel()
	server := mockesdb.Start(t)
	reader, writer := open(t, server.URL, ""), open(t, server.URL, "")
	heads := map[string]event.Head{}
	for round := 1; round <= 3; round++ {
		server.SetDown(true)
		brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if _, err := reader.ReadAll(brief, event.StateStreams, 0, 1); err == nil {
			t.Error("a read succeeded while the server was down")
		}
		cancel()
		server.SetDown(false)
		for stream, count := range map[string]int{"calls-p-20270101": 150, "deployment": 2} {
			heads[stream] = mustAppend(t, writer, logsuite.Events(stream, heads[stream], count))
		}
		// Nothing reads here, so only the subscription can bring them.
		for deadline := time.Now().Add(30 * time.Second); len(reader.mirror.after(0, 100)) < 2*round; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the subscription did not resume")
			}
		}
	}
	var head event.Head
	for _, e := range wantAll(t, reader, event.StateStreams, 6) {
		if !e.Follows(head) {
			t.Fatalf("revision %d came after %d", e.Revision, head.Revision)
		}
		head = e.Head()
	}
}

func TestADeletedStreamStaysHiddenAndClosedThroughAScavenge(t *testing.T) {
	t.Parallel()
	const calls = "calls-p-20270101"
	server := mockesdb.Start(t)
	log := open(t, server.URL, "")
	head := mustAppend(t, log, logsuite.Events(calls, event.Head{}, 10))
	mustAppend(t, log, logsuite.Events("retention", event.Head{}, 1))

	// A deletion that stopped halfway is still listed, so that it is tried again.
	if err := log.note(t.Context(), typeDeleted, calls); err != nil {
		t.Fatal(err)
	}
	if heads, err := log.Heads(t.Context()); err != nil || len(heads) != 2 {
		t.Errorf("heads %v, error %v", heads, err)
	}
	if err := log.Delete(t.Context(), calls); err != nil {
		t.Fatal(err)
	}
	server.Scavenge()
	wantAll(t, open(t, server.URL, ""), event.AllStreams, 1)
	if err := log.Append(t.Context(), logsuite.Events(calls, head, 1), event.Committed); !errors.Is(err, event.ErrConflict) {
		t.Errorf("an append to it: %v", err)
	}
	server.Deny(log.nameOf(calls)) // so that to ask about it again is to fail
	if heads, err := open(t, server.URL, "").Heads(t.Context()); err != nil || len(heads) != 1 {
		t.Errorf("heads %v, error %v", heads, err)
	}
}

func TestManySmallEventsMayPassTheLimitTogether(t *testing.T) {
	t.Parallel()
	log, events := open(t, mockesdb.Start(t).URL, ""), logsuite.Events("calls-a", event.Head{}, 1000)
	for i := range events {
		events[i].Data, events[i].Actor.ID = []byte(`{"x":"`+strings.Repeat("x", 600)+`"}`), strings.Repeat("a", 250)
	}
	event.Seal("calls-a", event.Head{}, events)
	mustAppend(t, log, events)
	for i, e := range wantAll(t, log, event.AllStreams, len(events)) {
		if !bytes.Equal(e.Data, events[i].Data) {
			t.Fatalf("event %d came back as %s", i, e.Data)
		}
	}
}

func TestAFollowerLeadsToTheLeader(t *testing.T) {
	t.Parallel()
	server := mockesdb.Start(t)
	mustAppend(t, open(t, server.URL, ""), logsuite.Events("a", event.Head{}, 1))
	wantAll(t, open(t, server.Follower(t), ""), event.StateStreams, 1)
}

func TestAPositionOfAnotherLog(t *testing.T) {
	t.Parallel()
	log := open(t, mockesdb.Start(t).URL, "")
	mustAppend(t, log, logsuite.Events("a", event.Head{}, 2))
	first := wantAll(t, log, event.AllStreams, 2)[0].Position
	for after, want := range map[event.Position]error{first + 10: event.ErrNoSuchPosition, first << 8: nil} {
		if events, err := log.ReadAll(t.Context(), event.AllStreams, after, 10); len(events) > 0 || !errors.Is(err, want) {
			t.Errorf("after %d: %d events, error %v, want %v", after, len(events), err, want)
		}
	}
}

func TestReadersWaitAgainAfterADeletion(t *testing.T) {
	t.Parallel()
	log := open(t, mockesdb.Start(t).URL, "")
	log.announce(&esdb.SubscriptionEvent{EventAppeared: &esdb.ResolvedEvent{Event: &esdb.RecordedEvent{
		StreamID: log.nameOf("calls-a"), EventType: "$streamDeleted", Position: esdb.Position{Commit: 1 << 40},
	}}})
	brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if log.Wait(brief, event.AllStreams, 0); brief.Err() == nil {
		t.Error("the mark of a deletion passed for an event")
	}
}

func TestAnAccountIsToldWhichRightItLacks(t *testing.T) {
	t.Parallel()
	server := mockesdb.Start(t)
	log, events := open(t, server.URL, ""), logsuite.Events("a", event.Head{}, 900)
	server.Deny("connecta:a")
	if err := log.Append(t.Context(), events, event.Synced); !errors.Is(err, errCutShort) && !is(err, esdb.ErrorCodeAccessDenied) {
		t.Errorf("an append: %v", err)
	}
	server.Deny("$all")
	if _, err := Open(t.Context(), server.URL, ""); err == nil || !strings.Contains(err.Error(), "$admins") {
		t.Errorf("opening: %v", err)
	}
}

func TestOpeningSaysWhatIsWrongAndKeepsThePassword(t *testing.T) {
	t.Parallel()
	server := mockesdb.Start(t)
	server.SetDown(true)
	brief, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	for url, want := range map[string]string{
		"esdb://admin:hunter2@127.0.0.1:x%":                      "not a connection string",
		strings.Replace(server.URL, "//", "//admin:hunter2@", 1): "the server is down",
	} {
		if _, err := Open(brief, url, ""); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
