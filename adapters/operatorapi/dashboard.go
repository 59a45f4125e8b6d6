package operatorapi

import (
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/connecta/connecta/adapters/report"
	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/projections"
	"github.com/connecta/connecta/projections/current"
)

// Dashboard serves what the dashboard reads. It answers from the views, so no
// server can hold it up.
type Dashboard struct {
	Guard   web.Guard
	Views   commands.Views
	Recall  *current.Recall
	History *projections.History
	Build   string
	Logger  *slog.Logger

	// relisted maps a credential's key to its last relisting. It only spares servers.
	relisted sync.Map
	labelled atomic.Pointer[keptSources]
}

// Routes returns the routes.
func (d *Dashboard) Routes() []web.Route {
	return []web.Route{
		{Pattern: "/ui/api/config", Handler: d.read(d.serveContract)},
		{Pattern: "/ui/data", Handler: d.read(d.serveData)},
		{Pattern: "/ui/connectors/{id}", Handler: d.read(d.serveConnector)},
		{Pattern: "/ui/activity", Handler: d.read(d.serveActivity)},
		{Pattern: "/ui/api/activity", Handler: d.read(d.serveActivity)},
		{Pattern: "/ui/api/activity/counts", Handler: d.read(d.serveCounts)},
	}
}

var errNotFound = errors.New("not found")

// badQuery is a fault in a request's parameters. It quotes none of them.
type badQuery string

func (b badQuery) Error() string { return string(b) }

func (d *Dashboard) read(serve func(http.ResponseWriter, *http.Request, *commands.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			w.Header().Set("Allow", http.MethodGet)
			web.Error(w, http.StatusMethodNotAllowed, "method not allowed")
			return
		}
		request := d.Guard.Reader(w, r)
		if request == nil {
			return
		}
		switch err := serve(w, r, request); {
		case err == nil, r.Context().Err() != nil:
		case errors.Is(err, errNotFound):
			web.NotFound(w, r)
		case errors.As(err, new(badQuery)):
			web.Error(w, http.StatusBadRequest, err.Error())
		case errors.Is(err, projections.ErrBehind):
			web.Error(w, http.StatusServiceUnavailable, err.Error())
		default:
			d.Logger.ErrorContext(r.Context(), "history could not be read", "error", err)
			web.Error(w, http.StatusServiceUnavailable, "history cannot be read just now")
		}
	}
}

// timeParameter returns the zero time for one that was not given.
func timeParameter(r *http.Request, name string) (time.Time, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return time.Time{}, nil
	}
	at, err := report.ParseTime(text, time.Now())
	if err != nil {
		return at, badQuery(name + ": " + err.Error())
	}
	return at, nil
}
