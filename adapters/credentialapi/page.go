package credentialapi

import (
	"cmp"
	_ "embed"
	"errors"
	"html/template"
	"net/http"
	"net/url"

	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/settings"
)

// maxFormBytes holds the largest secret with every byte escaped.
const maxFormBytes = 3*credential.MaxBytes + 1024

var (
	//go:embed page.html
	pageText     string
	pageTemplate = template.Must(template.New("connector").Parse(pageText))
)

type notice struct{ Tone, Text string }

// notices are by the code that a form's redirect carries, so that reloading
// the page repeats nothing.
var notices = map[string]notice{
	"saved":       {"success", "The credential is saved."},
	"verified":    {"success", "The server accepted the credential, and it is saved."},
	"works":       {"success", "The server accepts the credential."},
	"cleared":     {"success", "The credential is cleared."},
	"rejected":    {"error", "The server rejected the credential. Nothing was changed."},
	"scope":       {"error", "The server does not let this credential list its tools. Nothing was changed."},
	"unreachable": {"error", "The server could not be reached. Nothing was changed."},
	"timeout":     {"error", "The server did not answer in time. Nothing was changed."},
	"failed":      {"error", "The server did not list its tools. Nothing was changed."},
}

type view struct {
	*settings.Connector
	Notice      notice
	Destination string
	// Stored is set even for a value that is not Usable. Moved says that it was
	// saved for another destination, and Refused that the server turned it away.
	Stored, Usable, Moved, Refused bool
	Testable                       bool
	LastFour, UpdatedAt            string
}

func (a API) page(w http.ResponseWriter, r *http.Request) {
	request := a.Guard.Page(w, r)
	if request == nil {
		return
	}
	slot, err := request.Slot(r.PathValue("connector"))
	switch {
	case err != nil:
		web.Message(w, http.StatusNotFound, "Not found", "There is no connector here that you can manage. A shared connector needs a maintainer.")
	case r.Method == http.MethodGet, r.Method == http.MethodHead:
		a.show(w, r, slot, http.StatusOK, notices[r.URL.Query().Get("notice")])
	case r.Method == http.MethodPost:
		a.submit(w, r, request, slot)
	default:
		w.Header().Set("Allow", "GET, HEAD, POST")
		web.Error(w, http.StatusMethodNotAllowed, "method not allowed")
	}
}

func (a API) show(w http.ResponseWriter, r *http.Request, slot commands.Slot, status int, told notice) {
	c, state := slot.Connector, slot.State()
	value, err := slot.Open(r.Context())
	v := view{
		Connector: c, Notice: told, Destination: credential.Destination(c), Stored: state.ValueID != "", Usable: err == nil,
		Testable: slot.Testable(), Refused: slot.Refused(), UpdatedAt: state.UpdatedAt.UTC().Format("2 January 2006, 15:04 UTC"),
	}
	if v.Moved = slot.Moved(); c.Credential != nil {
		v.LastFour = credential.LastFour(value)
	}
	if err != nil && !errors.Is(err, commands.ErrNoValue) {
		status, message := a.explain(r.Context(), err)
		web.Message(w, status, "Unavailable", "This page cannot be shown: "+message+".")
		return
	}
	web.Page(w, status, cmp.Or(c.Title, c.ID), pageTemplate, v)
}

var errBadForm = errors.New("the form could not be read")

func (a API) submit(w http.ResponseWriter, r *http.Request, request *commands.Request, slot commands.Slot) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	code, err := a.act(r, request, slot)
	if err == nil {
		web.SeeOther(w, "/credentials/"+url.PathEscape(slot.Connector.ID)+"?notice="+code)
		return
	}
	status, message := http.StatusBadRequest, err.Error()
	if !errors.Is(err, errBadForm) {
		status, message = a.explain(r.Context(), err)
	}
	a.show(w, r, slot, status, notice{"error", "That did not work: " + message + "."})
}

// act does what a form asks, and returns the code of its notice.
func (a API) act(r *http.Request, request *commands.Request, slot commands.Slot) (code string, err error) {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](r.ParseForm()); tooLarge {
		return "", credential.ErrTooLarge
	}
	ctx, c := r.Context(), slot.Connector
	if _, err := request.Slot(c.ID); err != nil { // the form may have been a minute in coming
		return "", err
	}
	switch action := r.PostForm.Get("action"); {
	case action == "clear" && c.OAuth == nil:
		_, err := slot.Clear(ctx)
		return "cleared", err
	case c.Credential == nil:
	case action == "saved", action == "verified":
		failure, err := save(ctx, request, slot, r.PostForm.Get("value"), action == "verified")
		return cmp.Or(failure, action), err
	case action == "test":
		failure, err := testStored(ctx, request, slot)
		return cmp.Or(failure, "works"), err
	}
	return "", errBadForm
}
