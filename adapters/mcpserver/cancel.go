package mcpserver

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
)

const headerSession = "Mcp-Session-Id"

// nameClient gives a client of the 2025 revisions an id to send with each
// request. It only tells apart those who share a token, so nothing is stored
// for it, and it holds on every node and across restarts.
func (x *exchange) nameClient() { x.w.Header().Set(headerSession, rand.Text()) }

// callKey finds the call that a notifications/cancelled means.
type callKey struct{ subject, pool, session, id string }

func (x *exchange) callKey(id []byte) callKey {
	return callKey{x.request.Caller.Subject, x.request.Pool, x.http.Header.Get(headerSession), string(id)}
}

// inFlight holds the calls that a client of the 2025 revisions could cancel.
type inFlight struct {
	mu    sync.Mutex
	calls map[callKey][]*cancellable
}

type cancellable struct {
	key    callKey
	cancel context.CancelFunc
}

// add leaves out a call with no session: a cancellation may be ignored, but
// must not end someone else's call.
func (f *inFlight) add(key callKey, cancel context.CancelFunc) *cancellable {
	if key.session == "" {
		return nil
	}
	entry := &cancellable{key, cancel}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.calls == nil {
		f.calls = map[callKey][]*cancellable{}
	}
	f.calls[key] = append(f.calls[key], entry)
	return entry
}

func (f *inFlight) remove(entry *cancellable) {
	if entry == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if same := f.calls[entry.key]; len(same) == 1 {
		delete(f.calls, entry.key)
	} else {
		f.calls[entry.key] = slices.DeleteFunc(same, func(c *cancellable) bool { return c == entry })
	}
}

// cancel does nothing when a session has the same id in flight twice.
func (f *inFlight) cancel(key callKey) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if same := f.calls[key]; len(same) == 1 {
		same[0].cancel()
	}
}
