package commands

import (
	"context"
	"slices"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/redact"
)

// maxRemembered is how many of an owner's last secrets and tokens are redacted.
const maxRemembered = 8

// sending is the access token that a link sends, if any, and all that it must redact.
type sending struct {
	token      string
	remembered []string // oldest first
	secrets    *redact.Set
}

// remembering returns what the link sends once it has met more secrets.
func (l *link) remembering(before []string, more ...string) *sending {
	all := append(slices.DeleteFunc(slices.Clone(before), func(old string) bool { return slices.Contains(more, old) }), more...)
	all = all[max(len(all)-maxRemembered, 0):]
	return &sending{remembered: all, secrets: redact.OfConnector(*l.set.settings, all)}
}

// equip gives the link its connection, unless its credential is missing. A
// server may echo what the owner's former link sent, so that is redacted too.
func (l *link) equip(secret string, former *link) {
	var before, secrets []string
	if former != nil {
		before = former.sending.Load().remembered
	}
	c := *l.set.settings
	if c.Credential != nil && !l.missing {
		secrets, c = redact.Secret(secret, credential.IsBasic(c.Credential)), credential.Supply(c, secret)
	}
	if l.sending.Store(l.remembering(before, secrets...)); l.missing {
		return
	}
	if l.secrets().Short() {
		l.logger.Warn("short_secret_not_redacted: a credential under 8 characters cannot be removed from results")
	}
	notices := Notices{ToolsChanged: l.toolsChanged, Reconnected: l.reconnected, Down: l.wentDown}
	if l.grantID != "" {
		notices.Token = func() string { return l.sending.Load().token }
	}
	dial := func() Downstream {
		if c.API != nil {
			return l.deployment.DialAPI(c, notices)
		}
		return l.deployment.dial(c, l.set.replyBytes, notices)
	}
	if l.set.seats == nil {
		l.client = dial()
	} else {
		l.client = &seated{tenant: &tenant{seats: l.set.seats, dial: dial}, exempt: !c.Personal}
	}
}

// clientOf returns the connection that serves a caller.
func (l *link) clientOf(r *Request) Downstream {
	if !l.perCaller() {
		return l.client
	}
	return &seated{tenant: l.client.(*seated).tenant, caller: r.Caller.Subject}
}

// perCaller reports whether callers who share the link have a child each. Its
// own child then does nothing but list the tools.
func (l *link) perCaller() bool { return l.set.seats != nil && !l.set.settings.Personal }

// outdated reports whether the credential has changed since the link was made,
// or its owner has been revoked: their name may pass to someone else.
func (l *link) outdated() bool {
	views := l.deployment.store.Views
	return l.credentialStream != "" && views.Credentials()[l.credentialStream].Head.Revision != l.revision ||
		l.ownerStream != "" && views.People()[l.ownerStream].Epoch != l.epoch
}

func (l *link) missingFailure() *call.Error {
	need := call.NeedOf(l.set.settings, l.set.settings.OAuth != nil)
	return call.Errorf(need.Code(), "%s%s", need.Missing(l.key.Connector), l.whyMissing)
}

// authorize has the grant's access token ready for the link's next requests.
func (l *link) authorize(ctx context.Context, refreshAhead bool) *call.Error {
	for l.grantID != "" {
		before := l.sending.Load()
		token, failure := l.deployment.Grants.Token(ctx, l.set.settings, l.credential, l.grantID, refreshAhead)
		switch {
		case failure != nil:
			return new(*failure)
		case token == before.token:
			return nil
		case credential.Check(token) != nil:
			return call.Errorf(call.OAuthRequired, "The access token of connector %q cannot be sent.", l.key.Connector)
		}
		next := l.remembering(before.remembered, token)
		// A token that another request has stored meanwhile may be the newer.
		if next.token = token; l.sending.CompareAndSwap(before, next) {
			break
		}
	}
	return nil
}

// mend types a refusal, and reports whether a grant has a new token to try. After
// the last try it asks for none.
func (l *link) mend(ctx context.Context, fault *call.Fault, lastTry bool) (renewed bool) {
	if fault.Forbidden() && l.grantID != "" {
		fault.OAuth = l.deployment.Grants.LacksScope(ctx, l.set.settings, l.credential, l.grantID, fault.Challenge)
	}
	if !fault.Unauthorized() {
		fault.OAuth = fault.OAuth || fault.Meaning == call.AuthRequired && l.grantID != ""
		return false
	}
	fault.OAuth = l.grantID != "" || l.set.settings.OAuth != nil && fault.ChallengesForOAuth()
	if fault.OAuth {
		l.set.challenged.Store(true)
	}
	if l.grantID == "" || lastTry {
		return false
	}
	renewed, failure := l.deployment.Grants.Refused(ctx, l.set.settings, l.credential, l.grantID, fault.Token)
	if renewed && failure == nil {
		failure = l.authorize(ctx, false)
	}
	if failure != nil && failure.Code != call.OAuthRequired {
		fault.Ruling = failure
	}
	return renewed && failure == nil
}

// authorized sends a request that is safe to repeat, and once more with a
// renewed token. It never refreshes ahead.
func authorized[T any](ctx context.Context, l *link, send func(context.Context) (T, error)) (answer T, err error) {
	if failure := l.authorize(ctx, false); failure != nil {
		return answer, &call.Fault{Cause: call.NoToken, Ruling: failure}
	}
	for lastTry := false; ; lastTry = true {
		if answer, err = send(ctx); err == nil || !l.mend(ctx, faultOf(err), lastTry) {
			return answer, err
		}
	}
}

// line is one request's use of a link, for anything but tools.
type line struct {
	*link
	request   *Request
	connector *connector
}

// openLine returns a line, which must be released.
func (r *Request) openLine(id string) (line, *call.Error) {
	c, l, failure := r.use(id)
	return line{l, r, c}, failure
}

func (l line) capabilities(ctx context.Context) (rawjson.Value, error) {
	return authorized(ctx, l.link, l.clientOf(l.request).Capabilities)
}

func (l line) send(ctx context.Context, method string, params []byte) (rawjson.Value, error) {
	var trace call.Trace
	if l.request.Trace != nil {
		trace = l.request.Trace(ctx)
	}
	return authorized(ctx, l.link, func(ctx context.Context) (rawjson.Value, error) {
		return l.clientOf(l.request).Request(ctx, method, params, trace)
	})
}

func (l line) failure(fault *call.Fault) *call.Error {
	return l.request.explain(l.connector, fault.Failure(l.key.Connector, call.Clip(l.secrets().Text(fault.Text), call.ReadErrorBytes)))
}
