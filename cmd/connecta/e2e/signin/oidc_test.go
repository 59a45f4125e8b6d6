package signin

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/connecta/connecta/fixtures/mockidp"
	"github.com/connecta/connecta/fixtures/rig"
)

const (
	roles = `
maintainers: [ann@example.com]
pools:
  team: {tools: [notes], members: ["group:eng"]}` + connectors
	providerWords = "the provider's own words"
)

// serveTeam starts a gateway where ann has a role by her address, and ben by his group.
func serveTeam(t *testing.T, options mockidp.Options, keys string) (*rig.Gateway, *mockidp.Provider) {
	idp := mockidp.Start(t, options)
	idp.Set("ann", mockidp.Person("Ann@Example.com"))
	idp.Set("ben", mockidp.Person("ben@example.com", "eng"))
	return rig.Start(t, "auth: [{"+idp.Auth()+keys+"}]"+roles), idp
}

func signIn(b *rig.Browser, subject string) rig.Page {
	return b.Get("/signin?return=/account").Submit("Continue with").Submit(subject)
}

// callback returns the address to which the provider sends the browser back.
func callback(b *rig.Browser, subject string) *url.URL {
	b.StopAt = b.Origin + "/signin/callback"
	defer func() { b.StopAt = "" }()
	return signIn(b, subject).Location()
}

func isIn(t *testing.T, g *rig.Gateway, text string) bool {
	t.Helper()
	return g.Holding(text) != nil || strings.Contains(g.Log(), text)
}

func wantNowhere(t *testing.T, g *rig.Gateway, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if isIn(t, g, text) {
			t.Errorf("%q is in storage or the process's log", text)
		}
	}
}

func TestEachOfSeveralProvidersSignsInItsOwnPeople(t *testing.T) {
	t.Parallel()
	staff, partners := mockidp.Start(t, mockidp.Options{}), mockidp.Start(t, mockidp.Options{})
	staff.Set("u1", mockidp.Person("ann@example.com"))
	partners.Set("u1", mockidp.Person("pat@partner.test", "eng"))
	partners.Spoil(mockidp.DiscoveryPath, mockidp.Down)
	g := rig.Start(t, "auth: [{title: Staff, "+staff.Auth()+"}, {title: Partners, "+partners.Auth()+"}]"+roles)

	ann, pat, target := g.Browser(), g.Browser(), "/account?a=b"+strings.Repeat("&x", 1200)
	offer := ann.Get(target)
	if n := staff.Requests(mockidp.DiscoveryPath) + partners.Requests(mockidp.DiscoveryPath); n != 0 {
		t.Errorf("providers were asked %d times before anyone chose one", n)
	}
	home := offer.Submit("Staff").Submit("u1")
	if want(t, home, http.StatusOK, "ann@example.com", "a maintainer"); home.URL.RequestURI() != target {
		t.Errorf("the browser went to %s", home.URL)
	}

	failed := pat.Get("/account").Submit("Partners")
	want(t, failed, http.StatusServiceUnavailable, "could not finish with Partners", "!"+providerWords)
	partners.Spoil(mockidp.DiscoveryPath, nil)
	want(t, failed.Submit("Partners").Submit("u1"), http.StatusOK, "pat@partner.test", "a member")
	wantSignedIn(t, ann, "ann@example.com")
	wantNowhere(t, g, append(staff.Issued(), mockidp.ClientSecret, providerWords)...)

	g.Reload("auth: [{" + staff.Auth() + "}]" + roles)
	wantSignedOut(t, pat)
}

func TestWhichClaimsGiveARole(t *testing.T) {
	t.Parallel()
	type claims = mockidp.Claims
	for name, c := range map[string]struct {
		options mockidp.Options
		keys    string
		people  map[string][]claims // by what the page says of them
	}{
		"by default": {people: map[string][]claims{
			"a maintainer": {{"email": "ann@example.com", "email_verified": "true"}, {"email": "ann@example.com", "xms_edov": true}},
			"a member":     {{"groups": "eng"}, {"groups": []any{7, "eng"}}},
			"no verified email": {
				{"email": "ann@example.com"}, {"email": "ann@example.com", "email_verified": false},
				{"_claim_names": claims{"groups": "src1"}, "_claim_sources": claims{"src1": claims{"endpoint": "https://graph.test/"}}},
			},
			"has no role": {mockidp.Person("eve@example.com", "Eng"), mockidp.Person("eve@example.com", "ann@example.com")},
		}},
		"with a thin ID token": {options: mockidp.Options{ThinIDToken: true}, people: map[string][]claims{
			"a maintainer and a member": {mockidp.Person("ann@example.com", "eng")},
		}},
		"with trustEmail": {keys: ", trustEmail: true, groupsClaim: roles", people: map[string][]claims{
			"a maintainer and a member": {{"email": "ann@example.com", "roles": []string{"eng"}}},
			"has no role":               {{"email": "ann@example.com", "email_verified": false}, {"groups": "eng"}},
		}},
		"with allowedDomains": {keys: ", allowedDomains: [example.com]", people: map[string][]claims{
			"a member":                           {mockidp.Person("ben@example.com", "eng")},
			"Ask a maintainer (ann@example.com)": {mockidp.Person("new@example.com")},
			"Ask the person who runs it":         {mockidp.Person("eve@sub.example.com", "eng"), {"email": "ben@example.com", "groups": "eng"}},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, idp := serveTeam(t, c.options, c.keys)
			for says, people := range c.people {
				for _, claims := range people {
					idp.Set("someone", claims)
					if text := signIn(g.Browser(), "someone").Text(); !strings.Contains(text, says) {
						t.Errorf("%v: want %q in: %s", claims, says, text)
					}
				}
			}
		})
	}
}

func TestAStrangerLeavesNoTrace(t *testing.T) {
	t.Parallel()
	g, idp := serveTeam(t, mockidp.Options{}, "")
	idp.Set("stranger-subject", mockidp.Person("stranger@other.test", "strangers"))
	b := g.Browser()
	want(t, signIn(b, "stranger-subject"), http.StatusForbidden, "stranger@other.test", "has no role", "!ann@example.com")
	wantSignedOut(t, b)
	wantNowhere(t, g, "stranger")
	if rows := count(t, g, "sessions") + count(t, g, "standings") + count(t, g, "spent_nonces"); rows != 0 {
		t.Errorf("%d rows were stored", rows)
	}
}

func TestACallbackIsBoundToItsBrowserAndProvider(t *testing.T) {
	t.Parallel()
	g, idp := serveTeam(t, mockidp.Options{}, "")
	b, other := g.Browser(), g.Browser()
	callback(other, "ben")
	want(t, other.Get(callback(b, "ann").String()), http.StatusBadRequest, "began in another browser")
	for _, altered := range []url.Values{{"state": {"other"}}, {"state": nil}, {"iss": {"https://other.test"}}, {"iss": nil}, {"code": nil}} {
		address := callback(b, "ann")
		query := address.Query()
		for name, values := range altered {
			query[name] = values
		}
		want(t, b.Get(address.Path+"?"+query.Encode()), http.StatusBadRequest)
	}
	want(t, signIn(b, "Cancel"), http.StatusBadRequest, "did not sign you in", "!"+providerWords)
	if n := idp.Requests(mockidp.TokenPath); n != 0 {
		t.Errorf("%d codes were sent", n)
	}

	othersCode, address := callback(other, "ann").Query().Get("code"), callback(b, "ben")
	query := address.Query()
	query.Set("code", othersCode)
	want(t, b.Get(address.Path+"?"+query.Encode()), http.StatusBadRequest, "did not sign you in")
	wantSignedOut(t, b)
	wantSignedOut(t, other)
}

func TestAnIDTokenMustBeForThisAttempt(t *testing.T) {
	t.Parallel()
	g, idp := serveTeam(t, mockidp.Options{}, "")
	for _, altered := range []mockidp.Claims{
		{"nonce": "other"}, {"nonce": nil}, {"aud": "other"}, {"azp": "other"}, {"iss": "https://other.test"}, {"exp": 1}, {"sub": ""},
	} {
		altered["groups"] = "eng"
		idp.Set("ben", altered)
		b := g.Browser()
		want(t, signIn(b, "ben"), http.StatusServiceUnavailable, "could not finish")
		wantSignedOut(t, b)
	}
	mixed, _ := serveTeam(t, mockidp.Options{ThinIDToken: true, UserInfo: mockidp.Claims{"sub": "other"}}, "")
	want(t, signIn(mixed.Browser(), "ann"), http.StatusServiceUnavailable)
}

func TestAPersonHasAtMostTwentySessions(t *testing.T) {
	t.Parallel()
	g, _ := serveTeam(t, mockidp.Options{}, "")
	ben := g.Browser()
	signIn(ben, "ben")
	browsers := make([]*rig.Browser, 21)
	for i := range browsers {
		browsers[i] = g.Browser()
		signIn(browsers[i], "ann")
	}
	wantSignedOut(t, browsers[0])
	wantSignedIn(t, browsers[1], "ann")
	wantSignedIn(t, ben, "ben")
}

// browserAt stands behind a proxy on this machine.
func browserAt(g *rig.Gateway, forwardedFor string) *rig.Browser {
	b := g.Browser()
	b.Header = map[string]string{"X-Forwarded-For": forwardedFor}
	return b
}

func TestMadeUpCodesFromOneNetworkKeepNobodyElseOut(t *testing.T) {
	t.Parallel()
	g, idp := serveTeam(t, mockidp.Options{}, "")
	release := make(chan struct{})
	idp.Spoil(mockidp.TokenPath, func(http.ResponseWriter, *http.Request) { <-release })
	var waiting sync.WaitGroup
	for i := range 20 {
		b := browserAt(g, fmt.Sprintf("192.0.2.%d, 2001:db8::%[1]d", i)) // only the last is the proxy's own word
		address := callback(b, "ann")
		address.RawQuery = strings.Replace(address.RawQuery, "code=", "code=made-up", 1)
		waiting.Go(func() { b.Get(address.String()) })
	}
	rig.Eventually(t, "the codes are at the provider", func() bool { return idp.Requests(mockidp.TokenPath) >= 6 })
	idp.Spoil(mockidp.TokenPath, nil)
	ben := browserAt(g, "192.0.2.1")
	signIn(ben, "ben")
	wantSignedIn(t, ben, "ben")
	if sent := idp.Requests(mockidp.TokenPath) - 1; sent != 6 {
		t.Errorf("one network had %d codes at the provider", sent)
	}
	close(release)
	waiting.Wait()
}

func TestSixteenExchangesRunAtOnceAndLocalChecksGoOn(t *testing.T) {
	t.Parallel()
	g, idp := serveTeam(t, mockidp.Options{}, "")
	ann, ben := g.Browser(), g.Browser()
	signIn(ben, "ben")
	var colleagues []*rig.Browser
	for _, subject := range []string{"c1", "c2", "c3", "c4"} {
		idp.Set(subject, mockidp.Person("ann@example.com"))
		colleagues = append(colleagues, g.Browser())
		signIn(colleagues[len(colleagues)-1], subject)
	}
	pass(t, g, pastTheHour)
	signIn(ann, "ann")
	release, before := make(chan struct{}), idp.Requests(mockidp.TokenPath)
	idp.Spoil(mockidp.TokenPath, func(http.ResponseWriter, *http.Request) { <-release })
	var waiting sync.WaitGroup
	for i := range 13 {
		b := browserAt(g, fmt.Sprint("192.0.2.", i))
		address := callback(b, "ann")
		waiting.Go(func() { b.Get(address.String()) })
	}
	rig.Eventually(t, "the codes are at the provider", func() bool { return idp.Requests(mockidp.TokenPath) == before+12 })
	for _, b := range colleagues { // codes cannot take the room of hourly checks
		waiting.Go(func() { b.Get("/account") })
	}
	rig.Eventually(t, "all are at the provider", func() bool { return idp.Requests(mockidp.TokenPath) == before+16 })
	g.Browser().Get("/health").Message().Want("admission.authentication", `{"active":16,"limit":16}`)
	busy := ben.JSON(http.MethodGet, privateRoute, "")
	if want(t, busy, http.StatusServiceUnavailable, `"code":"authentication_busy"`, `"retryable":true`); busy.Header.Get("Retry-After") != "1" {
		t.Errorf("the headers are %v", busy.Header)
	}
	wantSignedIn(t, ann, "ann")
	close(release)
	waiting.Wait()
	idp.Spoil(mockidp.TokenPath, nil)
	wantSignedIn(t, ben, "ben")
}
