package metrics

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
)

// stalled is a collector that tells of each scrape, and ends none until it is released.
type stalled struct{ begun, release chan struct{} }

func (stalled) Describe(chan<- *prometheus.Desc) {}

func (s stalled) Collect(chan<- prometheus.Metric) {
	s.begun <- struct{}{}
	<-s.release
}

func TestOnlyFourScrapesRunAtOnce(t *testing.T) {
	source, registry := stalled{make(chan struct{}, 9), make(chan struct{})}, prometheus.NewRegistry()
	registry.MustRegister(source)
	handler := scraperOf(registry)
	want := func(status int) {
		response := httptest.NewRecorder()
		if handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil)); response.Code != status {
			t.Errorf("HTTP %d, want %d", response.Code, status)
		}
	}
	var scrapes sync.WaitGroup
	for range 4 {
		scrapes.Go(func() { want(http.StatusOK) })
		<-source.begun
	}
	want(http.StatusServiceUnavailable)
	close(source.release)
	scrapes.Wait()
	want(http.StatusOK)
}
