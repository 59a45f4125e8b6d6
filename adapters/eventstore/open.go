// Package eventstore keeps the log in EventStoreDB.
//
// A deployment's streams are named <prefix>:<stream>. Beside them,
// <prefix>.store holds the log's id and the names of its call streams,
// <prefix>.key which vault key goes with it, and <prefix>.parts-<hash> the data
// of an event that is too large for one append.
package eventstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/connecta/connecta/adapters/lognews"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/rawjson"
)

const (
	defaultPrefix = "connecta"
	// format numbers the way in which events are laid out in streams.
	format = 1
	// connectTimeout bounds the first contact. Later outages are waited out.
	connectTimeout = 10 * time.Second
)

// The events of the store's own stream. The last three hold a stream's name.
const (
	typeCreated = "connecta.log_created"
	typeBegun   = "connecta.calls_begun"
	typeDeleted = "connecta.calls_deleted"
	// typeErased follows typeDeleted, once the server has deleted the stream.
	typeErased = "connecta.calls_erased"
)

// Log is the event log in EventStoreDB.
type Log struct {
	client *client
	prefix string
	id     string
	// created is the position before which the server has nothing of this log.
	created event.Position

	mirror mirror
	quiet  atomic.Pointer[span]
	news   lognews.News

	followCalls func() // on first use
	stop        func()
}

var _ event.Log = (*Log)(nil)

type creation struct {
	ID     string `json:"id"`
	Format int    `json:"format"`
}

// Open opens the log under a prefix, and creates it if there is none.
func Open(ctx context.Context, url, prefix string) (*Log, error) {
	client, err := dial(url)
	if err != nil {
		return nil, err
	}
	l := &Log{client: client, prefix: cmp.Or(prefix, defaultPrefix), stop: func() {}}
	if err = l.identify(ctx); err == nil {
		err = l.follow(ctx)
	}
	if err != nil {
		if trouble := client.trouble.Load(); trouble != nil {
			err = fmt.Errorf("%w (%s)", err, *trouble)
		}
		return nil, errors.Join(fmt.Errorf("open the log in EventStoreDB: %w", err), l.Close())
	}
	return l, nil
}

func (l *Log) identify(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	first, err := l.settle(ctx, l.storeStream(), esdb.EventData{
		EventType: typeCreated, ContentType: esdb.ContentTypeJson, Data: rawjson.Marshal(creation{uuid.NewString(), format}),
	})
	var created creation
	switch {
	case err != nil:
		return err
	case len(first) == 0 || first[0].EventType != typeCreated || json.Unmarshal(first[0].Data, &created) != nil:
		return fmt.Errorf("the stream %s is not connecta's: choose another storage.streamPrefix", l.storeStream())
	case created.Format > format:
		return fmt.Errorf("it has format version %d and this connecta reads up to %d: upgrade connecta", created.Format, format)
	}
	l.id, l.created = created.ID, positionOf(first[0].Position)
	l.mirror.scanned, l.mirror.calls = first[0].Position, map[string]stage{}
	return nil
}

// settle returns a stream's first event, which is the given one if it had none.
func (l *Log) settle(ctx context.Context, stream string, record esdb.EventData) ([]*esdb.RecordedEvent, error) {
	if first, err := l.first(ctx, stream); err != nil || len(first) > 0 {
		return first, err
	}
	if err := l.client.append(ctx, stream, esdb.NoStream{}, record); err != nil && !is(err, esdb.ErrorCodeWrongExpectedVersion) {
		return nil, err
	}
	return l.first(ctx, stream)
}

func (l *Log) first(ctx context.Context, stream string) ([]*esdb.RecordedEvent, error) {
	return l.client.readStream(ctx, stream, esdb.Forwards, esdb.Start{}, 1)
}

// follow starts the subscriptions, and waits for the server to find the state events.
func (l *Log) follow(opening context.Context) error {
	ctx, cancel := context.WithCancel(context.Background())
	var following sync.WaitGroup
	l.stop = func() { cancel(); following.Wait() }
	wanted, caughtUp := make(chan struct{}), make(chan struct{})
	l.followCalls = sync.OnceFunc(func() { close(wanted) })
	following.Go(func() { l.followState(ctx, sync.OnceFunc(func() { close(caughtUp) })) })
	following.Go(func() {
		select {
		case <-wanted:
			l.client.follow(ctx, "^"+l.nameOf(event.CallStreamPrefix), func() esdb.AllPosition { return esdb.End{} }, l.announce)
		case <-ctx.Done():
		}
	})
	// A subscription that is refused, or stalls, leaves the work to a read, which can say what is wrong.
	for progress := esdb.AllPosition(nil); progress != l.mirror.resume(); {
		progress = l.mirror.resume()
		select {
		case <-caughtUp:
			return nil
		case <-opening.Done():
			return opening.Err()
		case <-time.After(time.Second):
		}
	}
	return l.refresh(opening)
}

// announce leaves out the mark of a deletion. No reader could reach its position, so none would wait again.
func (l *Log) announce(heard *esdb.SubscriptionEvent) {
	if heard.EventAppeared != nil {
		if r := heard.EventAppeared.OriginalEvent(); l.shows(r) {
			l.news.Advance(event.CallStreamPrefix, positionOf(r.Position))
		}
	}
}

// ID implements event.Log.
func (l *Log) ID() string { return l.id }

// Close ends the subscriptions and the connection.
func (l *Log) Close() error {
	l.stop()
	return l.client.close()
}

func (l *Log) storeStream() string { return l.prefix + ".store" }

func (l *Log) nameOf(stream string) string { return l.prefix + ":" + stream }

// streamOf leaves out other people's events, and the server's own mark on a deleted stream.
func (l *Log) streamOf(r *esdb.RecordedEvent) (stream string, ours bool) {
	stream, ours = strings.CutPrefix(r.StreamID, l.prefix+":")
	return stream, ours && !strings.HasPrefix(r.EventType, "$")
}
