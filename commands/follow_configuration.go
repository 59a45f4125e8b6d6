package commands

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
)

// ownFile is this node's configuration. On a shared log another's may be in force.
type ownFile struct {
	config    settings.Config
	described access.Deployment
}

// under returns as much of the file as some rules agree with, and the
// connectors of theirs that it lacks or defines otherwise.
func (f *ownFile) under(rules *access.Rules) (config settings.Config, withheld []string) {
	config = f.config
	config.Connectors, config.Providers = nil, nil
	agreed := map[string]bool{}
	for i, own := range f.described.Connectors {
		if grant := rules.Root.Grant(own.ID); grant != nil && grant.Definition == own.Definition {
			config.Connectors, agreed[own.ID] = append(config.Connectors, f.config.Connectors[i]), true
		}
	}
	for _, c := range rules.Connectors {
		if !agreed[c.ID] {
			withheld = append(withheld, c.ID)
		}
	}
	for _, own := range f.config.Providers {
		if i := slices.IndexFunc(rules.Providers, func(p access.Provider) bool { return p.Kind == own.Kind && p.Issuer == own.Issuer }); i >= 0 {
			own.AllowedDomains = rules.Providers[i].AllowedDomains
			config.Providers = append(config.Providers, own)
		}
	}
	return config, withheld
}

// absent says why a generation does not run a connector.
func (g *generation) absent(id string) *call.Error {
	if !slices.Contains(g.withheld, id) {
		return reconfigured(id)
	}
	return call.Errorf(call.Unavailable, "Connector %q is withheld on this node, whose file does not define it as the configuration in force does. Nothing was sent.", id).RetryableAfter(0)
}

// Superseded reports whether a configuration was once in force on a shared log,
// and another has replaced it.
func (d *Deployment) Superseded(ctx context.Context, config settings.Config) (was bool, err error) {
	const page = 100
	described := rawjson.Marshal(access.Describe(config, d.keys))
	var is bool
	for after, more := event.Revision(0), d.store.Beside; more; after += page {
		events, err := d.store.Log.ReadStream(ctx, access.Stream, after, page)
		if err != nil {
			return false, fmt.Errorf("read the earlier configurations: %w", err)
		}
		for _, e := range events {
			is = bytes.Equal(e.Data, described) // an optional key that was added since leaves no trace when it is unset
			was = was || is
		}
		more = len(events) == page
	}
	return was && !is, nil
}

// Join serves under the configuration that is in force, with as much of this
// one as agrees with it. It records nothing.
func (d *Deployment) Join(ctx context.Context, config settings.Config) error {
	d.applying.Lock()
	defer d.applying.Unlock()
	err := d.store.Views.Freshen(ctx, 0)
	if err == nil {
		d.enforce(&ownFile{config, access.Describe(config, d.keys)})
	}
	return err
}

// follow takes up rules that another node has applied. The caller holds applying.
func (d *Deployment) follow() *generation {
	if g := d.current.Load(); g.file != nil && g.rules != d.store.Views.Rules() {
		d.logger.Info("another node has applied a configuration, whose rules now hold here too")
		d.enforce(g.file)
	}
	return d.current.Load()
}

// latest follows, unless a switch is under way already.
func (d *Deployment) latest() *generation {
	if g := d.current.Load(); g.rules == d.store.Views.Rules() || !d.applying.TryLock() {
		return g
	}
	defer d.applying.Unlock()
	return d.follow()
}
