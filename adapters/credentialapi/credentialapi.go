// Package credentialapi lets a person in a browser save, test and clear the
// credentials that they may manage, as JSON and on a page. No answer holds a value.
package credentialapi

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/connecta/connecta/adapters/operatorapi/contract"
	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/rawjson"
)

const maxBodyCharacters = 20_000

var errNoTest = errors.New("this connector has no test; set its testPath")

// API is the routes and the page.
type API struct {
	Guard  web.Guard
	Logger *slog.Logger
}

// Routes returns the routes.
func (a API) Routes() []web.Route {
	return []web.Route{
		{Pattern: "/ui/credentials/{connector}", Handler: a.change},
		{Pattern: "/ui/credentials/{connector}/test", Handler: a.test},
		{Pattern: "/credentials/{connector}", Handler: a.page},
	}
}

// admit has answered when it returns no request. Only a maintainer is told that
// a connector does not exist.
func (a API) admit(w http.ResponseWriter, r *http.Request, methods ...string) (*commands.Request, commands.Slot) {
	if r.Method == http.MethodOptions {
		web.Error(w, http.StatusForbidden, "same-origin request required")
		return nil, commands.Slot{}
	}
	request := a.Guard.Interactive(w, r)
	if request == nil {
		return nil, commands.Slot{}
	}
	switch slot, err := request.Slot(r.PathValue("connector")); {
	case !slices.Contains(methods, r.Method):
		w.Header().Set("Allow", strings.Join(methods, ", "))
		web.Error(w, http.StatusMethodNotAllowed, "method not allowed")
	case err != nil && !request.Caller.IsMaintainer():
		a.fail(w, r, err)
	case err != nil || slot.Connector.Credential == nil:
		web.Error(w, http.StatusNotFound, "no such credential slot")
	default:
		return request, slot
	}
	return nil, commands.Slot{}
}

func (a API) change(w http.ResponseWriter, r *http.Request) {
	request, slot := a.admit(w, r, http.MethodPut, http.MethodDelete)
	if request == nil {
		return
	}
	if r.Method == http.MethodPut {
		a.put(w, r, request, slot)
	} else if cleared, err := slot.Clear(r.Context()); err != nil {
		a.fail(w, r, err)
	} else if !cleared {
		a.fail(w, r, commands.ErrNoValue)
	} else {
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(http.StatusNoContent)
	}
}

func (a API) put(w http.ResponseWriter, r *http.Request, request *commands.Request, slot commands.Slot) {
	secret, verify, denial := readPut(r)
	if denial != nil {
		denial.Write(w)
		return
	}
	failure, err := save(r.Context(), request, slot, secret, verify)
	if err != nil {
		a.fail(w, r, err)
		return
	} else if failure != "" {
		web.JSON(w, http.StatusOK, contract.CredentialSaved{Failure: contract.CredentialFailure(failure)})
		return
	}
	answer := contract.CredentialSaved{Saved: true, Credential: &contract.SavedCredential{}, Verification: &contract.Verification{}}
	answer.Credential.Configured, answer.Credential.LastFour = true, credential.LastFour(secret)
	answer.Credential.UpdatedAt = event.Spell(slot.State().UpdatedAt)
	answer.Verification.Outcome, answer.Verification.ObservedAt = "unverified", event.Spell(time.Now())
	if verify {
		answer.Verification.Outcome = "ok"
	}
	web.JSON(w, http.StatusOK, answer)
}

// save stores nothing if a test that was asked for fails.
func save(ctx context.Context, request *commands.Request, slot commands.Slot, secret string, verify bool) (failure string, err error) {
	if err := credential.CheckFor(slot.Connector, secret); err != nil {
		return "", err
	}
	if verify {
		if !slot.Testable() {
			return "", errNoTest
		}
		if failure = request.TestSecret(ctx, slot.Connector, secret); failure != "" {
			return failure, nil
		}
	}
	// A body or a test can take long enough for the person to be revoked.
	if _, err := request.Slot(slot.Connector.ID); err != nil {
		return "", err
	}
	if err := slot.Save(ctx, secret); err != nil || !slot.Connector.Personal {
		return "", err
	}
	// So can the save, and that revocation found nothing to remove.
	if _, err = request.Slot(slot.Connector.ID); err != nil {
		_, clearErr := slot.Clear(ctx)
		err = errors.Join(err, clearErr)
	}
	return "", err
}

func readPut(r *http.Request) (secret string, verify bool, denial *web.Denial) {
	if media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); media != "application/json" {
		return "", false, web.Deny(http.StatusUnsupportedMediaType, "Content-Type must be application/json")
	}
	text, err := io.ReadAll(io.LimitReader(r.Body, maxBodyCharacters*utf8.UTFMax+1))
	if utf8.RuneCount(text) > maxBodyCharacters {
		return "", false, web.Deny(http.StatusRequestEntityTooLarge, "request body too large")
	}
	body, _ := rawjson.Parse(text) // what is not JSON has no value
	value, values, mode := body.Get("value"), body.Get("values"), body.Get("verify")
	if values.Exists() {
		if value.Exists() || len(values.Children()) != 1 {
			return "", false, web.Deny(http.StatusBadRequest, "this credential has one field, called value")
		}
		value = values.Get("value")
	}
	switch {
	case err != nil || value.Kind() != rawjson.String:
		return "", false, web.Deny(http.StatusBadRequest, "value must be given, as a string")
	case mode.Exists() && !mode.Is("test") && !mode.Is("skip"):
		return "", false, web.Deny(http.StatusBadRequest, `verify must be "test" or "skip"`)
	}
	return value.Text(), mode.Is("test"), nil
}

func (a API) test(w http.ResponseWriter, r *http.Request) {
	request, slot := a.admit(w, r, http.MethodPost)
	if request == nil {
		return
	}
	if failure, err := testStored(r.Context(), request, slot); err != nil {
		a.fail(w, r, err)
	} else {
		web.JSON(w, http.StatusOK, contract.CredentialTested{OK: failure == "", Failure: contract.CredentialFailure(failure)})
	}
}

func testStored(ctx context.Context, request *commands.Request, slot commands.Slot) (failure string, err error) {
	if !slot.Testable() {
		return "", errNoTest
	}
	secret, err := slot.Open(ctx)
	if err != nil {
		return "", err
	}
	return request.TestSecret(ctx, slot.Connector, secret), nil
}

func (a API) fail(w http.ResponseWriter, r *http.Request, err error) {
	status, message := a.explain(r.Context(), err)
	body := map[string]string{"error": message}
	if status == http.StatusConflict {
		body["problem"] = "credential_required"
	}
	web.JSON(w, status, body)
}

func (a API) explain(ctx context.Context, err error) (status int, message string) {
	switch {
	case errors.Is(err, credential.ErrEmpty), errors.Is(err, credential.ErrControl), errors.Is(err, credential.ErrWrongMode), errors.Is(err, errNoTest):
		return http.StatusBadRequest, err.Error()
	case errors.Is(err, credential.ErrTooLarge):
		return http.StatusRequestEntityTooLarge, err.Error()
	case errors.Is(err, commands.ErrNotManaged):
		return http.StatusForbidden, err.Error()
	case errors.Is(err, commands.ErrNoValue):
		return http.StatusConflict, "no credential is stored"
	}
	a.Logger.ErrorContext(ctx, "the vault could not be used", "error", err)
	return http.StatusServiceUnavailable, "the vault cannot be used just now"
}
