// Package bridge lets an MCP client that can only start a command use a
// gateway: it relays stdio to Streamable HTTP, and can start that gateway.
//
// Each line is one POST, and they run at once, so replies come in any order.
// A message crosses as it was written. One that may have arrived is never sent
// again.
package bridge

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/connecta/connecta/adapters/downstream/framing"
	"github.com/connecta/connecta/domain/rawjson"
)

const (
	maxMessageBytes = 64 << 20
	// maxInFlight bounds the POSTs under way. Past it, input waits.
	maxInFlight = 512
)

// Endpoint is where messages go. An open gateway needs no Token.
type Endpoint struct{ URL, Token string }

// Options are what Relay needs.
type Options struct {
	// Locate is asked before each new connection, since a gateway may have moved.
	// Refused says that it has just turned down the token.
	Locate func(ctx context.Context, refused bool) (Endpoint, error)
	// Logger hears of the failures that no reply can carry.
	Logger *slog.Logger
}

type relay struct {
	Options
	// session is this bridge's alone. A gateway takes any, and tells by it whose
	// request a notifications/cancelled means.
	session string
	// version is the revision that initialize agreed on, if it has run.
	version atomic.Pointer[string]
	// cancellable maps the idKey of each request under way to its *exchange.
	cancellable sync.Map

	gateways gateways

	// posts go to an idle worker, whose stack has already grown.
	posts   chan func()
	workers int
	working sync.WaitGroup

	writing sync.Mutex // guards out, which keeps its first error
	out     *bufio.Writer
}

// Relay runs until the input ends and every request has been answered.
func Relay(ctx context.Context, in io.Reader, out io.Writer, o Options) error {
	r := &relay{Options: o, session: rand.Text(), posts: make(chan func()), out: bufio.NewWriter(out)}
	r.gateways.ask = o.Locate
	defer r.gateways.close()
	lines := framing.NewLines(in, maxMessageBytes)
	defer lines.Release()
	for {
		line, err := lines.Next()
		if err == nil && line.Oversized {
			line, err = lines.Next() // the same line again, now that its end is known
		}
		if err != nil {
			close(r.posts)
			r.working.Wait()
			if errors.Is(err, io.EOF) {
				return r.out.Flush()
			}
			return fmt.Errorf("read the input: %w", err)
		}
		r.take(ctx, line)
	}
}

func (r *relay) take(ctx context.Context, line framing.Message) {
	if len(bytes.TrimSpace(line.Data)) == 0 {
		return
	}
	message, err := rawjson.Parse(line.Data)
	switch {
	case line.Oversized:
		r.write(response(idOf(message), failure(codeInvalidRequest, "The message is larger than %d MiB.", maxMessageBytes>>20)))
	case err != nil:
		outline, _ := rawjson.Parse(framing.Outline(line.Data)) // the id may be legible all the same
		r.write(response(idOf(outline), failure(codeParse, "The line is not JSON.")))
	case message.Get("method").Is("notifications/cancelled") && !message.Get("id").Exists():
		r.cancel(ctx, message, line.Data)
	default:
		x := r.newExchange(ctx, message, line.Data)
		r.start(x.run)
	}
}

func (r *relay) start(post func()) {
	select {
	case r.posts <- post:
		return
	default:
	}
	if r.workers == maxInFlight {
		r.posts <- post
		return
	}
	r.workers++
	r.working.Go(func() {
		post()
		for post = range r.posts {
			post()
		}
	})
}

// cancel ends one request's POST. Before 2026-07-28 that is no cancellation,
// so the notification goes first.
func (r *relay) cancel(ctx context.Context, notification rawjson.Value, line []byte) {
	found, ok := r.cancellable.LoadAndDelete(idKey(notification.Get("params").Get("requestId")))
	if !ok {
		return
	}
	x := found.(*exchange)
	x.cancelled.Store(true)
	if x.ownVersion() != "" {
		x.end()
		return
	}
	r.start(func() {
		r.newExchange(ctx, notification, line).run()
		x.end()
	})
}

func (r *relay) write(message []byte) {
	line := rawjson.OneLine(message)
	r.writing.Lock()
	defer r.writing.Unlock()
	_, _ = r.out.Write(line)
	_ = r.out.WriteByte('\n')
	_ = r.out.Flush()
}
