// Package metrics serves Prometheus metrics. It keeps no count of its own: each
// is read from its owner when it is scraped, and nothing is built before then.
//
// A label's value is a connector in force, a view or one of a fixed set of words.
package metrics

import (
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/projections"
)

const (
	pattern = "GET /metrics"
	// maxScrapes bounds the work that a listener with no sign-in can be given.
	maxScrapes = 4
)

// Sources are the owners of the counts.
type Sources struct {
	Version    string
	Deployment *commands.Deployment
	Journal    *commands.Journal
	Programs   *commands.Counters
	History    *projections.History
	// Refusals are the MCP endpoint's, by HTTP status.
	Refusals *commands.Tally[int]
	// Children and ChildStarts are by connector.
	Children, ChildStarts *commands.Tally[string]
	Workers               func() (busy, idle int)
	Feeds                 func() int
}

// Service is the route, in its two forms.
type Service struct{ scraper func() http.Handler }

// New returns the service.
func New(sources Sources) Service {
	return Service{sync.OnceValue(func() http.Handler {
		registry := prometheus.NewRegistry()
		registry.MustRegister(collector{sources}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
		return scraperOf(registry)
	})}
}

func scraperOf(source prometheus.Gatherer) http.Handler {
	return promhttp.HandlerFor(source, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
}

// Routes returns the route for the gateway's own address, which is for maintainers.
func (s Service) Routes(guard web.Guard) []web.Route {
	return []web.Route{{Pattern: pattern, Handler: func(w http.ResponseWriter, r *http.Request) {
		switch request := guard.Reader(w, r); {
		case request == nil:
		case request.Caller.IsMaintainer(), request.Caller.Anonymous():
			s.serve(w, r)
		default:
			web.NotFound(w, r)
		}
	}}}
}

// Open returns the handler of a separate address, which asks for no token. On
// loopback it wants a loopback Host, so that a web page cannot read it by rebinding a name.
func (s Service) Open(loopback bool) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if loopback && !access.IsLoopback(r.Host) {
			web.Error(w, http.StatusForbidden, "host not allowed")
			return
		}
		s.serve(w, r)
	})
	return mux
}

func (s Service) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	s.scraper().ServeHTTP(w, r)
}
