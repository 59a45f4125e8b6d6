package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/connecta/connecta/adapters/datadir"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/lazy"
	"github.com/connecta/connecta/domain/token"
)

// transport reaches gateways. It is never put in a Client that follows redirects.
var transport = func() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.Proxy = func(r *http.Request) (*url.URL, error) {
		if r.URL.Scheme != "https" {
			return nil, nil // plain HTTP is for this machine, and shows its token
		}
		return http.ProxyFromEnvironment(r)
	}
	return t
}()

// address is a --url: a gateway, and perhaps one of its pools.
type address struct {
	base, pool string
	forAgents  bool
}

var endpointPath = lazy.Regexp(`/mcp(?:/([^/]+))?$|/agent/([^/]+)$`)

// parseAddress takes a gateway's URL or an endpoint's. Its errors do not quote
// the text, which may hold a secret.
func parseAddress(text string) (address, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return address{}, errors.New("--url must be an absolute http:// or https:// URL")
	case u.User != nil || u.RawQuery != "":
		return address{}, errors.New("--url must hold no user name, password or query: put the token in CONNECTA_TOKEN")
	case u.Scheme == "http" && !access.IsLoopback(u.Host):
		return address{}, errors.New("--url must use https:// unless it is a loopback address, since a token goes with it")
	}
	path, origin := strings.TrimSuffix(u.EscapedPath(), "/"), u.Scheme+"://"+u.Host
	if match := endpointPath().FindStringSubmatch(path); match != nil {
		return address{origin + strings.TrimSuffix(path, match[0]), match[1] + match[2], match[2] != ""}, nil
	}
	return address{base: origin + path}, nil
}

// endpoint returns the URL at which a credential can reach the pool.
func (a address) endpoint(credential string) (string, error) {
	switch agent := token.IsAgents(credential); {
	case agent && a.pool == "":
		return "", errors.New("CONNECTA_TOKEN is an agent's, which reaches only a pool: give doctor --pool, or a --url that ends in /agent/POOL")
	case agent:
		return a.base + "/agent/" + a.pool, nil
	case a.forAgents:
		return "", errors.New("/agent/POOL takes only an agent's token: set CONNECTA_TOKEN to one from `connecta token issue`")
	}
	return strings.TrimSuffix(a.base+"/mcp/"+a.pool, "/"), nil
}

func givenToken() (string, error) { return headerVariable("CONNECTA_TOKEN") }

func headerVariable(name string) (string, error) {
	value := strings.TrimSpace(os.Getenv(name))
	if !httpguts.ValidHeaderFieldValue(value) {
		return "", errors.New(name + " holds a control character")
	}
	return value, nil
}

// localToken returns the token for the gateway of this data. It asks the
// gateway whether the owner's will do: the file may have changed since it was
// read, or need variables that only the gateway was given.
func (s *shell) localToken(ctx context.Context, dir datadir.Dir, origin string) (string, error) {
	given, givenErr := givenToken()
	if token.IsAgents(given) {
		return given, nil // an agent must not be handed the owner's reach
	}
	owners, err := dir.KeptOwnerToken()
	if err != nil {
		return "", err
	}
	if accepted, err := accepts(ctx, origin, owners); accepted || err != nil {
		return owners, err
	}
	if given != "" || givenErr != nil {
		return given, givenErr
	}
	file, err := s.read("")
	if maintainer, found := bearerMaintainer(file.Config); found {
		return maintainer.Token, nil
	}
	return "", errors.Join(errors.New("the gateway needs a person's token, and the file gives no maintainer's: set CONNECTA_TOKEN"), err)
}

// accepts sends a GET, which the endpoint turns down only after it has checked the token.
func accepts(ctx context.Context, origin, bearer string) (bool, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, origin+"/mcp", nil)
	if err != nil {
		return false, err
	}
	request.Header.Set("Authorization", "Bearer "+bearer)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return false, fmt.Errorf("reach the gateway at %s: %w", origin, err)
	}
	return response.StatusCode != http.StatusUnauthorized, response.Body.Close()
}
