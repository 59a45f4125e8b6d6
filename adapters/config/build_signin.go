package config

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/lazy"
	"github.com/connecta/connecta/domain/settings"
)

const (
	agentTokenPrefix = "cta_"
	minTokenLength   = 16
	accessDomain     = ".cloudflareaccess.com"
)

var (
	signInKeys = keysByType{
		"open":   {},
		"bearer": {needs: []string{"people"}},
		"oidc": {
			needs: []string{"issuer", "clientId"},
			takes: []string{"clientSecret", "scopes", "groupsClaim", "trustEmail", "allowedDomains", "title"},
		},
		"clerk": {
			needs: []string{"publishableKey", "clientId"},
			takes: []string{"clientSecret", "scopes", "groupsClaim", "allowedDomains", "title"},
		},
		"cloudflareAccess": {needs: []string{"team", "audience"}, takes: []string{"allowedDomains", "title"}},
	}

	domainName     = lazy.Regexp(`^[\pL\pM\pN-]+(\.[\pL\pM\pN-]+)*$`)
	teamName       = lazy.Regexp(`^[a-z0-9-]+$`)
	publishableKey = lazy.Regexp(`^pk_(?:test|live)_([A-Za-z0-9+/]+)=*$`)
)

// auth fills in the ways to sign in, and returns whom they let a list name.
func (l *loader) auth(auth *node, c *settings.Config) roster {
	if auth == nil {
		return roster{names: nameSet{access.Owner: true}, hint: "; without auth the only person is owner"}
	}
	known := roster{names: nameSet{}, partial: auth.is(kindInvalid)}
	holders := map[string]string{}
	for _, n := range auth.items() {
		switch kind := l.typeOf(n, signInKeys); kind {
		case "":
			known.partial = true
		case "open":
			c.Open, known.hint = true, "; an open gateway has no people"
			l.openAuth(n, len(auth.items()), c)
		case "bearer":
			people := n.get("people")
			known.partial = known.partial || !people.is(kindMap)
			for _, person := range people.entries() {
				if known.names[person.key] {
					l.failKey(person, "this person is declared twice")
				}
				known.names[person.key] = true
				l.checkToken(person, holders)
				c.People = append(c.People, settings.Person{Name: person.key, Token: person.text})
			}
		default:
			c.Providers = append(c.Providers, l.provider(n, settings.ProviderKind(kind), c.Providers))
		}
	}
	known.providers = c.Providers
	return known
}

func (l *loader) openAuth(n *node, providers int, c *settings.Config) {
	switch public := parseHTTP(c.PublicURL); {
	case providers > 1:
		l.fail(n, "type open admits anyone, so it must be the only entry")
	case !listensOnLoopback(c.Listen):
		l.fail(n, "type open is only for a loopback address, and the gateway would listen on %s", c.Listen)
	case public != nil && !access.IsLoopbackName(public.Hostname()):
		l.fail(n, "type open is only for a loopback address, and publicUrl is not one")
	default:
		l.warn(n, "type open: any program or user on this machine can call every tool")
	}
}

// checkToken records the person's token in holders, by which it finds a shared one.
func (l *loader) checkToken(person *node, holders map[string]string) {
	token := person.str()
	switch {
	case token == "":
		l.fail(person, "the token is empty")
	case strings.HasPrefix(token, agentTokenPrefix):
		l.fail(person, "a person's token must not start with %s, which marks agent tokens", agentTokenPrefix)
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		l.fail(person, "the token must be printable ASCII, without spaces")
	case holders[token] != "":
		l.fail(person, "has the same token as %s", holders[token])
	default:
		holders[token] = person.key
	}
}

func (l *loader) provider(n *node, kind settings.ProviderKind, earlier []settings.Provider) settings.Provider {
	p := settings.Provider{Kind: kind}
	switch kind {
	case settings.OIDC:
		p.Issuer, p.TrustEmail = l.issuer(n.get("issuer")), n.get("trustEmail").boolOr(false)
		if u := parseHTTP(p.Issuer); u != nil {
			p.Title = u.Hostname()
		}
		setOIDCClient(n, &p)
	case settings.Clerk:
		p.Title, p.Issuer = "Clerk", l.clerkIssuer(n.get("publishableKey"))
		setOIDCClient(n, &p)
	case settings.CloudflareAccess:
		p.Title, p.Issuer, p.Audience = "Cloudflare Access", l.accessIssuer(n.get("team")), n.get("audience").trimmed()
	}
	p.Title = cmp.Or(n.get("title").trimmed(), p.Title)
	for _, domain := range n.get("allowedDomains").items() {
		p.AllowedDomains = append(p.AllowedDomains, l.domain(domain, domain.text))
	}
	if p.Issuer != "" && slices.ContainsFunc(earlier, func(other settings.Provider) bool { return other.Issuer == p.Issuer }) {
		l.fail(n, "has the same issuer as an earlier entry")
	}
	return p
}

func setOIDCClient(n *node, p *settings.Provider) {
	p.ClientID, p.ClientSecret = n.get("clientId").trimmed(), n.get("clientSecret").trimmed()
	p.GroupsClaim = cmp.Or(n.get("groupsClaim").trimmed(), "groups")
	p.Scopes = n.get("scopes").strs()
	if n.get("scopes") == nil {
		p.Scopes = []string{"email", "profile"}
	}
	if !slices.Contains(p.Scopes, "openid") {
		p.Scopes = slices.Insert(p.Scopes, 0, "openid")
	}
}

// clerkIssuer finds the Frontend API's host, which a key holds in base64 with a $ after it.
func (l *loader) clerkIssuer(n *node) string {
	if match := publishableKey().FindStringSubmatch(n.trimmed()); match != nil {
		decoded, err := base64.RawStdEncoding.DecodeString(match[1])
		if host, ok := strings.CutSuffix(string(decoded), "$"); err == nil && ok && domainName().MatchString(host) {
			return "https://" + host
		}
	}
	l.fail(n, "must be a Clerk publishable key, which starts with pk_test_ or pk_live_")
	return ""
}

// accessIssuer takes a team's name, or its domain as Cloudflare shows it.
// A loopback URL stands in for Cloudflare in a trial.
func (l *loader) accessIssuer(n *node) string {
	if u := parseHTTP(n.str()); u != nil && access.IsLoopbackName(u.Hostname()) {
		return origin(u)
	}
	host := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(n.trimmed()), "https://"), "/")
	team := strings.TrimSuffix(host, accessDomain)
	if !teamName().MatchString(team) {
		l.fail(n, "must be the team's name, as in <team>%s", accessDomain)
		return ""
	}
	return "https://" + team + accessDomain
}

// domain returns name, which is all or part of n's text, in lower case.
func (l *loader) domain(n *node, name string) string {
	if !domainName().MatchString(name) {
		l.fail(n, "needs one exact domain, such as example.com")
	}
	return lowerASCII(name)
}

var upperASCII = lazy.Regexp(`[A-Z]+`)

// lowerASCII folds as sign-in does, which keeps look-alike letters apart.
func lowerASCII(text string) string { return upperASCII().ReplaceAllStringFunc(text, strings.ToLower) }

// checkProviders applies the rules that a provider puts on the rest of the file.
func (l *loader) checkProviders(root *node, c *settings.Config) {
	if root.get("publicUrl") == nil && !listensOnLoopback(c.Listen) {
		l.fail(root.get("auth"), "a provider needs publicUrl, because the gateway would listen on %s", c.Listen)
	}
	for _, person := range bearerPeople(root) {
		if strings.Contains(person.key, "@") {
			l.failKey(person, "beside a provider, a name with @ would be read as an email address")
		}
	}
}

// checkReach refuses, or warns of, what is safe only while other machines cannot reach the gateway.
func (l *loader) checkReach(root *node, c *settings.Config) {
	public := parseHTTP(c.PublicURL)
	if listensOnLoopback(c.Listen) && (public == nil || access.IsLoopbackName(public.Hostname())) {
		return
	}
	switch {
	case isExposed(public):
		l.warn(root.get("publicUrl"), "is plain HTTP, so sessions and tokens cross the network unencrypted")
	case l.ofClient:
		l.fail(root, "a client's file can set neither tls nor publicUrl, so it is served on loopback alone: convert it with `connecta init --from`")
	case root.get("publicUrl") == nil && c.TLS == nil && !c.Open && len(c.Providers) == 0: // those two have said why already
		l.fail(cmp.Or(root.get("listen"), root), "on %s the gateway would take tokens from other machines unencrypted. Set tls, or publicUrl: "+
			"https://HOST behind a proxy that ends TLS, http://localhost:PORT in a container that is published on loopback alone, "+
			"or http://HOST:PORT on a network that you trust", c.Listen)
	}
	for _, person := range bearerPeople(root) {
		if len(person.str()) < minTokenLength {
			l.warn(person, "the token has under %d characters, so it could be guessed; make one with `openssl rand -hex 32`", minTokenLength)
		}
	}
}

func bearerPeople(root *node) []*node {
	var people []*node
	for _, entry := range root.get("auth").items() {
		people = append(people, entry.get("people").entries()...)
	}
	return people
}
