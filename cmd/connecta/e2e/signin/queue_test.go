package signin

import (
	"net/http"
	"testing"

	"github.com/connecta/connecta/fixtures/mockidp"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestOnlySoManySignInsWait(t *testing.T) {
	t.Parallel()
	const atOnce, waiting = 6, 256
	g, idp := serveTeam(t, mockidp.Options{}, "")
	release := make(chan struct{})
	idp.Spoil(mockidp.TokenPath, func(http.ResponseWriter, *http.Request) { <-release })
	visits := make([]func() rig.Page, atOnce+waiting+1)
	for i := range visits {
		b := g.Browser()
		address := callback(b, "ann").String()
		visits[i] = func() rig.Page { return b.Get(address) }
	}
	statuses := make(chan int)
	for _, visit := range visits {
		go func() { statuses <- visit().Status }()
	}
	if first := <-statuses; first != http.StatusServiceUnavailable {
		t.Errorf("the one too many got HTTP %d", first)
	}
	idp.Spoil(mockidp.TokenPath, nil)
	close(release)
	for range atOnce + waiting {
		<-statuses
	}
	if sent := idp.Requests(mockidp.TokenPath); sent != atOnce+waiting {
		t.Errorf("%d codes reached the provider", sent)
	}
}
