package limits

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/connecta/connecta/fixtures/mockidp"
	"github.com/connecta/connecta/fixtures/rig"
)

const callback = "http://127.0.0.1/callback"

func status(page rig.Page) string { return fmt.Sprint("HTTP ", page.Status, " ", page.Text()) }

// startWith lets ann in through a provider too, under her address.
func startWith(t *testing.T, provider string) site {
	return startAsIs(t, "connectors: {}\nmaintainers: [ann, ann@example.com]\nauth: [{type: bearer, people: {ann: "+annToken+"}}, {"+provider+"}]")
}

func TestTheLimitsOfSigningIn(t *testing.T) {
	t.Parallel()
	idp := mockidp.Start(t, mockidp.Options{ThinIDToken: true})
	s := startWith(t, idp.Auth())
	signIn := func(subject string) string {
		idp.Set(subject, mockidp.Person("ann@example.com"))
		page := s.Browser().Get("/signin?return=/account").Submit("Continue with").Submit(subject)
		return when(!strings.Contains(page.Text(), "You are signed in"), "refused")
	}
	s.hold(t, limits{
		"A sign-in provider's answer; a subject or address in it": {refusal: "refused", try: func(size int) string {
			defer idp.Spoil(mockidp.UserInfoPath, nil)
			idp.Spoil(mockidp.UserInfoPath, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				fmt.Fprint(w, padded(`{"sub":"ann","email":"ann@example.com","email_verified":true,"a":"~"}`, size))
			})
			return signIn("ann")
		}},
		"A sign-in provider's answer; a subject or address in it #2": {refusal: "refused", try: func(size int) string { return signIn(letters(size)) }},
		"A sign-in form; a Cloudflare Access assertion": {refusal: "HTTP 413", try: func(size int) string {
			header := map[string]string{"Content-Type": "application/x-www-form-urlencoded", "Origin": s.Origin}
			page := s.Browser().Send(http.MethodPost, "/signin", padded("issuer="+url.QueryEscape(idp.URL)+"&a=~", size), header)
			return status(page) + when(page.Status == http.StatusBadRequest, failed)
		}},
	})

	edge := startWith(t, `type: cloudflareAccess, team: "`+idp.URL+`", audience: `+mockidp.Audience)
	edge.hold(t, limits{
		"A sign-in form; a Cloudflare Access assertion #2": {refusal: "host_auth_required", margin: 4, try: func(size int) string {
			sign := func(padding int) string {
				return idp.Assertion(mockidp.Claims{"sub": "7335d417", "email": "ann@example.com", "a": letters(padding)})
			}
			client := edge.Gateway.Client("/mcp", "")
			client.Header = map[string]string{"Cf-Access-Jwt-Assertion": sign((size - len(sign(0))) * 3 / 4)}
			return client.Request("ping", "").Body
		}},
	})
}

func TestTheLimitsOfClientsAndCredentials(t *testing.T) {
	t.Parallel()
	var arrived atomic.Int32
	var slow atomic.Pointer[context.Context]
	stall := func() {
		arrived.Add(1)
		<-(*slow.Load()).Done()
	}
	// together makes so many visits at once, each of which stalls at a server until all have had their chance.
	together := func(name string, count int, visit func(i int) string) string {
		until, release := context.WithCancel(t.Context())
		slow.Store(&until)
		arrived.Store(0)
		var visits sync.WaitGroup
		pages := make([]string, count)
		for i := range pages {
			visits.Go(func() { pages[i] = visit(i) })
		}
		verdict := crowd(t, name, count, func() int { return int(arrived.Load()) })
		release()
		visits.Wait()
		return verdict + strings.Join(pages, "\n")
	}
	api := serve(t, func(http.ResponseWriter, *http.Request) { stall() })
	s := start(t, "connectors: {s: {baseUrl: "+api+", testPath: /me, auth: {type: credential}, openapi: '"+file(t, "openapi.json", description)+"'}}\nagents: [ci]\npools: {bots: {tools: [s], members: ['agent:ci']}}")
	ann := s.Login("ann")
	ann.StopAt = "http"
	register := func(metadata string) rig.Page {
		return s.Browser().Send(http.MethodPost, "/oauth/register", metadata, map[string]string{"Content-Type": "application/json"})
	}
	authorize := func(client, state string) string {
		return status(ann.Get("/oauth/authorize?" + url.Values{
			"client_id": {client}, "state": {state}, "redirect_uri": {callback}, "response_type": {"code"},
			"code_challenge": {letters(43)}, "code_challenge_method": {"S256"},
		}.Encode()))
	}
	const metadata = `"client_name":"~","redirect_uris":["` + callback + `"]}`
	publisher := serve(t, func(w http.ResponseWriter, r *http.Request) {
		size := 1000
		if _, err := fmt.Sscanf(r.URL.Path, "/sized/%d", &size); err != nil {
			stall()
		}
		fmt.Fprint(w, padded(`{"client_id":"http://`+r.Host+r.URL.Path+`",`+metadata, size))
	})
	s.hold(t, limits{
		"A body sent to the authorization server": {refusal: "HTTP 4", try: func(size int) string { return status(register(padded("{"+metadata, size))) }},
		"A client's redirect URIs together; `state`": {refusal: "invalid_redirect_uri", try: func(size int) string {
			return register(`{"redirect_uris":["` + padded(callback+"/~", size) + `"]}`).Body
		}},
		"A client's redirect URIs together; `state` #2": {refusal: "HTTP 400", try: func(size int) string {
			return authorize(register("{"+metadata).Message().At("client_id").Text(), letters(size))
		}},
		"A client's name": {refusal: "cut", try: func(size int) string {
			return when(!strings.Contains(register("{"+strings.Replace(metadata, "~", letters(size), 1)).Body, letters(size)), "cut")
		}},
		"A client's metadata document; those fetched at once": {refusal: "at most 32 KiB", try: func(size int) string {
			return authorize(fmt.Sprint(publisher, "/sized/", size), "a")
		}},
		"A client's metadata document; those fetched at once #2": {refusal: "could not be fetched", try: func(size int) string {
			return together("A client's metadata document; those fetched at once #2", size, func(i int) string {
				return authorize(fmt.Sprint(publisher, "/slow/", size, "/", i), "a")
			})
		}},
		"Credentials tested at once": {refusal: heldBack, try: func(size int) string {
			return together("Credentials tested at once", size, func(int) string {
				return status(ann.JSON(http.MethodPut, "/ui/credentials/s", `{"verify":"test","value":"a-new-secret"}`))
			})
		}},
		"A credential; the request that saves it": {refusal: "HTTP 413", try: func(size int) string {
			return status(ann.JSON(http.MethodPut, "/ui/credentials/s", `{"verify":"skip","value":"`+letters(size)+`"}`))
		}},
		"A credential; the request that saves it #2": {refusal: "HTTP 413", try: func(size int) string {
			return status(ann.JSON(http.MethodPut, "/ui/credentials/s", padded(`{"verify":"skip","value":"a-new-secret","a":"~"}`, size)))
		}},
		"The body of a request about an agent's token": {refusal: "HTTP 413", try: func(size int) string {
			return status(ann.JSON(http.MethodPost, "/ui/access-tokens/ci", padded(`{"a":"~"}`, size)))
		}},
	})
}
