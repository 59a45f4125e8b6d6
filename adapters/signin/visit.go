package signin

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/commands"
)

const (
	maxFormBytes = 16 << 10
	// maxReturnBytes leaves a sealed attempt within a cookie's 4,096.
	maxReturnBytes = 2560
)

// visit is one request from a browser.
type visit struct {
	*commands.Request
	w      http.ResponseWriter
	http   *http.Request
	folder string
}

func (s *Service) begin(w http.ResponseWriter, r *http.Request) (*visit, error) {
	request, err := s.Deployment.Begin(r.Context())
	if err != nil {
		return nil, err
	}
	request.Host, request.Origin = r.Host, web.Origin(r, request)
	return &visit{request, w, r, s.Folder}, nil
}

// page serves one of the pages that need nobody to be signed in. An error from
// serve is a failure that a later try may not meet.
func (s *Service) page(serve func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		v, err := s.begin(w, r)
		switch {
		case err != nil:
		case v.Rules.Open:
			web.Page(w, http.StatusOK, "This gateway is open", pages.Lookup("open"), v.Origin)
		case !v.sameOrigin():
			v.showForeignOrigin()
		case errors.As(r.ParseForm(), new(*http.MaxBytesError)):
			web.Message(w, http.StatusRequestEntityTooLarge, "Nothing was changed", "The form is larger than 16 KiB.")
		default:
			err = serve(v)
		}
		if err != nil {
			showUnavailable(w, s.unavailable(r.Context(), err))
		}
	}
}

func (v *visit) context() context.Context { return v.http.Context() }

func (v *visit) reads() bool {
	return v.http.Method == http.MethodGet || v.http.Method == http.MethodHead
}

// sameOrigin passes a read, and a mutation from one of the gateway's own pages.
func (v *visit) sameOrigin() bool {
	origins := v.http.Header["Origin"]
	return v.reads() || len(origins) == 1 && origins[0] == v.Origin
}

// cookie is the purpose of one of the gateway's cookies.
type cookie string

const (
	sessionCookie cookie = "session"
	attemptCookie cookie = "attempt"
	returnCookie  cookie = "return"
)

func (v *visit) secure() bool { return strings.HasPrefix(v.Origin, "https:") }

// cookieName has, over HTTPS, the prefix that keeps a sibling host from setting it.
func (v *visit) cookieName(c cookie) string {
	name := "connecta-" + digest(v.folder)[:8] + "-" + string(c)
	if v.secure() {
		return "__Host-" + name
	}
	return name
}

func (v *visit) cookie(c cookie) string {
	if sent := v.http.CookiesNamed(v.cookieName(c)); len(sent) == 1 {
		return sent[0].Value
	}
	return ""
}

func (v *visit) setCookie(c cookie, value string, lifetime time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: v.cookieName(c), Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: v.secure(), SameSite: http.SameSiteLaxMode,
	})
}

func (v *visit) clearCookie(c cookie) { v.setCookie(c, "", -time.Second) }

// localPath returns a target if it is a path on the gateway, and otherwise the
// dashboard. Browsers read a backslash as a slash, and skip tabs and newlines.
func localPath(target string) string {
	unprintable := func(r rune) bool { return r <= ' ' || r > '~' }
	path, _, _ := strings.Cut(target, "?")
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) ||
		strings.ContainsFunc(target, unprintable) || len(target) > maxReturnBytes {
		return "/"
	}
	return target
}

func signInPath(target string) string {
	if target == "/" {
		return "/signin"
	}
	return "/signin?return=" + url.QueryEscape(target)
}
