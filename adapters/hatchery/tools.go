package hatchery

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/connecta/connecta/adapters/httpapi"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/hatch"
	"github.com/connecta/connecta/domain/rawjson"
)

// tools is one link's use of a description.
type tools struct {
	*description
	changed func()
}

func (t *tools) ListTools(ctx context.Context) (catalog.Listing, error) {
	api, err := t.await(ctx)
	if err != nil {
		return catalog.Listing{}, err
	}
	return api.Listing(), nil
}

func (t *tools) CallTool(ctx context.Context, out call.Outbound, send httpapi.Send) (rawjson.Value, error) {
	api, err := t.listedFor(ctx, out)
	if err != nil {
		return rawjson.Value{}, err
	}
	var answer []byte
	var failure *call.Error
	switch tool, args := api.Tool(out.Tool), rawjson.Trusted(out.Arguments); tool {
	case hatch.Search:
		answer, failure = api.Search(args, out.Account)
	case hatch.Details:
		answer, failure = api.Details(args, out.Account)
	case hatch.Read, hatch.Write:
		var request *hatch.Request
		if request, failure = api.Prepare(tool, args, out.Account); failure == nil {
			return exchange(ctx, request, send)
		}
	default:
		failure = call.Errorf(call.UnknownTool, "The connector no longer has this tool.")
	}
	if failure != nil {
		return rawjson.Value{}, call.Refusal(failure)
	}
	return httpapi.JSONResult(nil, rawjson.Trusted(answer), nil), nil
}

// listedFor returns the API that a call's tool was listed from. A newer one
// must pass through the catalog first, where it is recorded and may be held.
func (t *tools) listedFor(ctx context.Context, out call.Outbound) (api *hatch.API, err error) {
	if api = t.api.Load(); api == nil {
		if api, err = t.await(ctx); err != nil {
			return nil, err
		}
	}
	if api.Listed(out.InputSchema) {
		return api, nil
	}
	if t.changed != nil {
		t.changed()
	}
	return nil, call.Refusal(call.Errorf(call.Unavailable, "The API's description has just changed. Nothing was sent.").RetryableAfter(0))
}

func exchange(ctx context.Context, r *hatch.Request, send httpapi.Send) (rawjson.Value, error) {
	if r.Idempotency.Name != "" && r.Idempotency.Value == "" {
		r.Idempotency.Value = uuid.NewString()
	}
	answer, err := send(ctx, httpapi.Request{
		Method: r.Method, Path: r.Path, Query: r.Query, Header: r.Header,
		Body: r.Body, ContentType: r.ContentType, Idempotency: r.Idempotency, WantsJSON: r.OnlyJSON,
	})
	if fault, is := errors.AsType[*call.Fault](err); is && fault.Text != "" {
		fault.Text = r.Words(fault.Text)
	}
	if err != nil {
		return rawjson.Value{}, err
	}
	return httpapi.JSONResult(r.Result(hatch.Answer{Status: answer.Status, Link: answer.Link, Data: answer.Data()})), nil
}

func (t *tools) Close() {
	t.hatchery.mu.Lock()
	defer t.hatchery.mu.Unlock()
	delete(t.users, t)
	t.used = time.Now()
}
