package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/connecta/connecta/adapters/config"
	"github.com/connecta/connecta/adapters/httpserver"
	"github.com/connecta/connecta/adapters/logging"
	"github.com/connecta/connecta/domain/settings"
)

// reloader puts the file in force again. A bad file leaves the running
// configuration in place.
type reloader struct {
	service
	gateway     Gateway
	logger      *logging.Logger
	certificate atomic.Pointer[httpserver.Certificate]

	mu      sync.Mutex // held for a whole reload
	stopped bool
}

func (r *reloader) reload(ctx context.Context) (warnings []string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return nil, errors.New("the gateway is stopping")
	}
	file, err := r.reread()
	if err == nil {
		err = r.apply(ctx, file.Config)
	}
	if err != nil {
		r.logger.ErrorContext(ctx, "the reload was refused, and the running configuration stays", "error", err)
		return nil, err
	}
	for _, warning := range file.Warnings {
		r.logger.WarnContext(ctx, warning)
	}
	r.remember(ctx)
	r.logger.InfoContext(ctx, "reloaded the configuration")
	return file.Warnings, nil
}

// remember lets the data follow the file when that moves.
func (r *reloader) remember(ctx context.Context) {
	if r.configPath == "" {
		return
	}
	if err := config.Remember(r.configPath, r.config.DataDir); err != nil {
		r.logger.WarnContext(ctx, "the data folder could not note its file, so set dataDir before you move that", "error", err)
	}
}

func (r *reloader) apply(ctx context.Context, next settings.Config) error {
	if err := needsRestart(r.config, next); err != nil {
		return err
	}
	certificate, err := httpserver.LoadCertificate(next.TLS)
	if err != nil {
		return err
	}
	if err := r.gateway.Apply(ctx, next); err != nil {
		return err
	}
	r.certificate.Store(certificate)
	r.logger.SetLevel(next.Log)
	return nil
}

// secure serves the first certificate, and then each reload's. Without one it returns nil.
func (r *reloader) secure(first *httpserver.Certificate) *tls.Config {
	if first == nil {
		return nil
	}
	r.certificate.Store(first)
	return httpserver.TLSConfig(&r.certificate, r.logger.Logger)
}

// stop waits for a reload under way and refuses later ones, which could start
// children that nothing would end.
func (r *reloader) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopped = true
}

// needsRestart refuses the whole file, since its other keys were checked
// against these: an open gateway, for one, must listen on loopback.
func needsRestart(running, next settings.Config) error {
	key := ""
	switch {
	case running.Listen != next.Listen:
		key = "listen"
	case running.DataDir != next.DataDir:
		key = "dataDir"
	case running.Storage != next.Storage:
		key = "storage"
	case !slices.Equal(running.VaultKey, next.VaultKey):
		key = "vault"
	case (running.TLS == nil) != (next.TLS == nil):
		key = "tls"
	case running.Log.JSON != next.Log.JSON:
		key = "log.format"
	case running.MetricsListen != next.MetricsListen:
		key = "metrics.listen"
	case !reflect.DeepEqual(running.Tracing, next.Tracing):
		key = "tracing"
	default:
		return nil
	}
	return fmt.Errorf("%s has changed, which needs a restart", key)
}
