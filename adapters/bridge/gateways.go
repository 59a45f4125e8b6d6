package bridge

import (
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/connecta/connecta/adapters/connpool"
)

const connectLimit = 30 * time.Second

// gateways keeps the connections to each URL that a bridge has been given.
type gateways struct {
	mu    sync.Mutex // guards byURL
	byURL map[string]gateway
}

type gateway struct {
	*connpool.Pool
	url *url.URL
}

func (g *gateways) at(address string) (gateway, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if known, ok := g.byURL[address]; ok {
		return known, nil
	}
	target, err := url.Parse(address)
	if err != nil {
		return gateway{}, err
	}
	target.Host = strings.ToLower(target.Host) // LOCALHOST would go through a proxy, and show it the token
	if g.byURL == nil {
		g.byURL = map[string]gateway{}
	}
	g.byURL[address] = gateway{connpool.New(target, connectLimit), target}
	return g.byURL[address], nil
}

// close is called once no request is under way.
func (g *gateways) close() {
	for _, known := range g.byURL {
		known.Close()
	}
}
