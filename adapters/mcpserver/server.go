// Package mcpserver is the MCP endpoint: stateless Streamable HTTP, for
// 2026-07-28 and the revisions before it.
//
// The go-sdk answers the handshake. A thin handler takes the other methods'
// well-formed requests, because the SDK's decoding costs several times the rest
// of a call. The SDK judges any in doubt, and the thin handler serves those that pass.
package mcpserver

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/connecta/connecta/adapters/httpserver"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/commands/admission"
	"github.com/connecta/connecta/domain/settings"
)

// Commands are the use cases that the endpoint offers.
type Commands struct {
	Deployment *commands.Deployment
	Calls      *commands.Calls
	Discovery  *commands.Discovery
	Skills     *commands.Skills
	Programs   *commands.Programs
	// Tokens and Assertions recognise people who have no configured token. Either may be nil.
	Tokens     AccessTokens
	Assertions Assertions
	Upgrader   *httpserver.Upgrader
	Observers
}

// Server serves /mcp, /mcp/<pool> and /agent/<pool>.
type Server struct {
	Commands
	logger   *slog.Logger
	sdk      http.Handler
	inFlight inFlight
	// outageLogged is the last second in which the log's absence was reported. Every request meets it.
	outageLogged atomic.Int64
}

// New returns the endpoint.
func New(c Commands, logger *slog.Logger) *Server {
	s := &Server{Commands: c, logger: logger}
	s.sdk = s.newSDK()
	return s
}

// exchange is one HTTP request on its way through the endpoint.
type exchange struct {
	*Server
	w       http.ResponseWriter
	http    *http.Request
	request *commands.Request
	accepts accepts
	modern  bool
	// streaming is set once the response has begun as an event stream.
	streaming bool
	account
}

// ServeHTTP admits a request, and reads its body only once it is admitted.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{Server: s, w: w, http: r}
	var err error
	if x.request, err = s.Deployment.Begin(r.Context()); err != nil {
		id := x.identify(commands.NewRequestID())
		if now := time.Now().Unix(); s.outageLogged.Swap(now) != now {
			s.logger.Error("requests are being refused", "request", id, "error", err)
		}
		x.refuse(storageUnavailable)
		return
	}
	if x.identify(x.request.ID); !x.passesBrowserChecks() || !x.admitCaller() {
		return
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", "POST, OPTIONS")
		x.refuse(postOnly)
		return
	}

	limits := x.request.Config.Limits.Requests
	var body []byte
	if r.Header.Get(headerMethod) == methodListen {
		// A listen is refused without a permit, so its body is held to a small size.
		var ok bool
		if body, ok = x.readBody(min(limits.MaxBodyBytes, maxListenBytes)); !ok || x.refusedListen(body) {
			return
		}
	}
	if err := s.Deployment.Requests.Enter(r.Context(), x.request.Caller.Subject); err != nil {
		x.refuseAdmission(err, limits.RetryAfter)
		return
	}
	defer s.Deployment.Requests.Leave(x.request.Caller.Subject)
	if body == nil {
		var ok bool
		if body, ok = x.readBody(limits.MaxBodyBytes); !ok {
			return
		}
	}
	x.serve(body)
}

func (x *exchange) refuseAdmission(err error, retryAfter time.Duration) {
	if errors.Is(err, admission.ErrClosed) {
		x.refuse(shuttingDown)
	} else {
		x.refuse(overloaded(retryAfter))
	}
}

var errLifetime = errors.New("the request outlived admission.requests.maxDurationMs")

// withLifetime bounds the whole request, from its arrival.
func (x *exchange) withLifetime(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithDeadlineCause(ctx, x.request.Arrived.Add(lifetime(x.request.Config)), errLifetime)
}

var defaultLifetime = settings.Default().Limits.Requests.MaxDuration

// lifetime keeps the default from cutting short a longer timeout that the
// operator did set.
func lifetime(config *settings.Config) time.Duration {
	limit := config.Limits.Requests.MaxDuration
	if limit != defaultLifetime {
		return limit
	}
	longest := config.Limits.Execute.Watchdog
	for i := range config.Connectors {
		longest = max(longest, config.Connectors[i].Timeout)
	}
	const toAnswer = 15 * time.Second
	return max(limit, longest+toAnswer)
}
