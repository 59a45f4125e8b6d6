package bridge

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/connecta/connecta/adapters/connpool"
)

const connectLimit = 30 * time.Second

var errMoved = errors.New("the gateway has moved")

// gateways keeps the connections to each URL that a bridge has been given.
type gateways struct {
	ask  func(ctx context.Context, refused bool) (Endpoint, error)
	last atomic.Pointer[Endpoint]

	mu    sync.Mutex // guards byURL
	byURL map[string]gateway
}

type gateway struct {
	*connpool.Pool
	url *url.URL
}

// current returns the last endpoint found. An open connection still leads to
// the same process, and a new one is made only after another look.
func (g *gateways) current(ctx context.Context) (Endpoint, error) {
	if last := g.last.Load(); last != nil {
		return *last, nil
	}
	return g.locate(ctx, false)
}

func (g *gateways) locate(ctx context.Context, refused bool) (Endpoint, error) {
	found, err := g.ask(ctx, refused)
	if err == nil {
		g.last.Store(&found)
	}
	return found, err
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
	pool := connpool.New(target, connectLimit)
	pool.MayDial = func(ctx context.Context) error {
		found, err := g.locate(ctx, false)
		if err == nil && found.URL != address {
			return errMoved
		}
		return err
	}
	g.byURL[address] = gateway{pool, target}
	return g.byURL[address], nil
}

// close is called once no request is under way.
func (g *gateways) close() {
	for _, known := range g.byURL {
		known.Close()
	}
}
