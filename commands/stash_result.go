package commands

import (
	"context"
	"crypto/cipher"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/redact"
	"github.com/connecta/connecta/domain/result"
	"github.com/connecta/connecta/domain/stash"
)

// StashStore keeps sealed results until they expire.
type StashStore interface {
	// PutResult stores the entry if admits accepts the usage, as one atomic step.
	PutResult(ctx context.Context, entry stash.Entry, admits func(stash.Usage) bool) (stored bool, err error)
	// ResultHeader returns nil for an id that is unknown or has expired.
	ResultHeader(ctx context.Context, id string) ([]byte, error)
	// ResultChunks returns count chunks from the first, or fewer if they are gone.
	ResultChunks(ctx context.Context, id string, first, count int) ([][]byte, error)
	// ReviseResult replaces a result's header, and with empty gives up its bytes.
	ReviseResult(ctx context.Context, id string, header []byte, empty bool) error
}

// Stash retains results that are over their cap, encrypted.
type Stash struct {
	Store  StashStore
	Sealer cipher.AEAD
	Logger *slog.Logger
}

const (
	stashTimeout = 10 * time.Second
	headerPart   = -1
)

// sealedAs binds each sealed part to its place, so that none opens elsewhere.
func sealedAs(id string, part int) []byte { return fmt.Appendf(nil, "%s/%d", id, part) }

func (r *Request) holder() stash.Holder {
	return stash.Holder{Subject: r.Caller.Subject, Origin: r.Host, Path: r.Pool, Pool: r.Endpoint.Pool}
}

func (r *Request) header(text []byte, terms stash.Terms) stash.Header {
	return stash.Header{Holder: r.holder(), Terms: terms, TotalBytes: len(text)}
}

func (s *Stash) sealHeader(id string, header stash.Header) []byte {
	return s.Sealer.Seal(nil, nil, rawjson.Marshal(header), sealedAs(id, headerPart))
}

func (s *Stash) sealChunks(id string, text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		var sealed []byte
		for number, chunk := range slices.Collect(slices.Chunk(text, stash.ChunkBytes)) {
			if sealed = s.Sealer.Seal(sealed[:0], nil, chunk, sealedAs(id, number)); !yield(number, sealed) {
				return
			}
		}
	}
}

// put returns the id of the stashed text, or "" if it could not be kept. A call
// has succeeded by now, so this never fails it.
func (s *Stash) put(ctx context.Context, r *Request, text []byte, terms stash.Terms) string {
	limits := r.Config.Limits.Results
	if limits.MaxStashBytes == 0 || limits.MaxStashEntries == 0 {
		return ""
	}
	id := uuid.NewString()
	entry := stash.Entry{
		ID: id, Subject: r.Caller.Subject, Bytes: len(text), ExpiresAt: time.Now().Add(stash.Lifetime),
		Header: s.sealHeader(id, r.header(text, terms)), Chunks: s.sealChunks(id, text),
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stashTimeout)
	defer cancel()
	stored, err := s.Store.PutResult(ctx, entry, func(usage stash.Usage) bool {
		return usage.Admits(len(text), terms.Write, r.Rules.HasOneCaller(), limits)
	})
	switch {
	case err != nil:
		s.Logger.Warn("a large result was not retained: the stash could not be written", "request", r.ID)
	case !stored:
		s.Logger.Warn("a large result was not retained: the stash, or this caller's share of it, is full", "request", r.ID)
	default:
		return id
	}
	return ""
}

// release ends a program's hold on a result, and reports whether it can now be
// read. One that holds any of the secrets, or cannot be checked, is withheld.
func (s *Stash) release(ctx context.Context, r *Request, id string, header stash.Header, secrets *redact.Set) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stashTimeout)
	defer cancel()
	if header.Terms.HeldBy = ""; !secrets.Empty() {
		loaded, failure := s.load(ctx, r, id, &header, 0, header.TotalBytes)
		text := string(loaded)
		header.Terms.Withheld = failure != nil || secrets.Text(text) != text
	}
	if s.Store.ReviseResult(ctx, id, s.sealHeader(id, header), header.Terms.Withheld) != nil {
		s.Logger.Warn("a large result was not retained: the stash could not be written", "request", r.ID)
		return false
	}
	return !header.Terms.Withheld
}

// ReadResult returns one page of a stashed result.
func (s *Stash) ReadResult(ctx context.Context, r *Request, id string, page result.PageRequest) (result.Page, *call.Error) {
	header, failure := s.open(ctx, r, id)
	if failure != nil {
		return result.Page{}, failure
	}
	return s.page(ctx, r, id, header, page)
}

func (s *Stash) page(ctx context.Context, r *Request, id string, header *stash.Header, page result.PageRequest) (result.Page, *call.Error) {
	window := page.Window(header.TotalBytes, header.Terms.MaxPageBytes)
	text, failure := s.load(ctx, r, id, header, window.Start, window.End)
	if failure != nil {
		return result.Page{}, failure
	}
	return window.Page(id, text), nil
}

// open returns the header of a result that the request may read.
func (s *Stash) open(ctx context.Context, r *Request, id string) (*stash.Header, *call.Error) {
	if uuid.Validate(id) != nil {
		return nil, resultNotFound(id)
	}
	sealed, err := s.Store.ResultHeader(ctx, id)
	if err != nil {
		return nil, stashUnavailable()
	}
	var header stash.Header
	plain, err := s.Sealer.Open(nil, nil, sealed, sealedAs(id, headerPart))
	if err != nil || json.Unmarshal(plain, &header) != nil || !r.mayRead(&header) {
		return nil, resultNotFound(id)
	}
	if header.Terms.Withheld {
		return nil, call.Errorf(stash.NotRetained, "%s", stash.Lost(header.Terms.Write))
	}
	return &header, nil
}

// load returns a range of a result's bytes, and checks access again once it has them.
func (s *Stash) load(ctx context.Context, r *Request, id string, header *stash.Header, start, end int) ([]byte, *call.Error) {
	if start >= end {
		return nil, nil
	}
	first := start / stash.ChunkBytes
	count := (end-1)/stash.ChunkBytes - first + 1
	chunks, err := s.Store.ResultChunks(ctx, id, first, count)
	if err != nil {
		return nil, stashUnavailable()
	}
	text := make([]byte, 0, count*stash.ChunkBytes)
	for i := 0; i < len(chunks) && err == nil; i++ {
		text, err = s.Sealer.Open(text, nil, chunks[i], sealedAs(id, first+i))
	}
	if err != nil || len(chunks) < count || !r.mayRead(header) {
		return nil, resultNotFound(id)
	}
	return text[start-first*stash.ChunkBytes : end-first*stash.ChunkBytes], nil
}

// mayRead judges by the rules as they are now, not as the request found them.
func (r *Request) mayRead(header *stash.Header) bool {
	if held := header.Terms.HeldBy; held != "" && held != r.ID {
		return false
	}
	endpoint := r.readmit()
	if endpoint == nil || header.Holder != r.holder() || endpoint.Pool != header.Holder.Pool {
		return false
	}
	return !slices.ContainsFunc(header.Terms.Needs, func(need stash.Need) bool {
		return !need.Met(endpoint, r.storedTools(need.Connector))
	})
}

// storedTools returns the tools that the log holds for the caller, fenced or
// not. Only their names and sources may be read.
func (r *Request) storedTools(id string) *catalog.Tools {
	key := catalog.Shared(id)
	if c := r.deployment.current.Load().connectors[id]; c != nil {
		key.Partition = string(r.ownerFor(c.Connector))
	}
	return r.deployment.store.Views.Catalog(key.Stream()).Tools
}

// resultNotFound is one answer for every cause, so that an id reveals nothing.
func resultNotFound(id string) *call.Error {
	e := call.Errorf(call.NotFound, "No result %q is retained for this caller and endpoint. Results last 15 minutes.", call.Clip(id, call.EchoBytes))
	e.NextAction = &call.Action{Action: "recover_result", Purpose: "Check the id. Repeat a read to get its result again; never repeat a write for that."}
	return e
}

func stashUnavailable() *call.Error {
	e := call.Errorf(call.Unavailable, "Retained results cannot be read just now.").RetryableAfter(0)
	e.NextAction = call.ContactOperator("If this lasts, ask the operator to check the gateway's storage.")
	return e
}
