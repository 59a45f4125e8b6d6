package commands

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/native"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/surface"
)

// MetaCacheTime is how long a client may keep what follows from the configuration alone.
const MetaCacheTime = time.Hour

// How long a client may keep a native listing: less when a connector is
// missing from it, about as long as that connector is skipped.
const (
	nativeCacheTime   = 5 * time.Minute
	degradedCacheTime = outageLength
)

// nameTable names every tool that exists for the caller. Writes that cannot
// run are in it too, so that a call to one is told why.
func nameTable(sightings []sighting) *native.Table {
	var rows []native.Row
	for _, s := range sightings {
		for _, tool := range s.tools.All() {
			if verdict, exists := s.grant.Verdict(tool); exists {
				rows = append(rows, native.Row{Connector: s.grant.ID, Tool: tool.Name, Write: verdict.Class == catalog.Write})
			}
		}
	}
	return native.NewTable(rows)
}

// nativeTools is a pool's downstream tools, by connector.
type nativeTools struct {
	listed map[string][]surface.Tool
	// encoded has each connector's tools as encodeTools writes them.
	encoded map[string][]byte
	count   int
	// incomplete marks connectors with a tool whose schema cannot be listed.
	incomplete map[string]bool
}

func (r *Request) newNativeTools(sightings []sighting) *nativeTools {
	logger := r.deployment.logger.With("request", r.ID, "pool", r.Endpoint.Pool)
	byID := map[string]sighting{}
	for _, s := range sightings {
		if byID[s.grant.ID] = s; s.tools == nil && (s.link == nil || !s.link.missing) {
			logger.Warn("a connector is left out of the pool's tool list", "connector", s.grant.ID, "code", s.failure.Code)
		}
	}
	table, tools := nameTable(sightings), &nativeTools{listed: map[string][]surface.Tool{}, encoded: map[string][]byte{}, incomplete: map[string]bool{}}
	for _, collision := range table.Collisions {
		logger.Warn("tools that would share a name are left out of the pool's tool list", "name", collision.Name)
	}
	for _, entry := range table.Listed {
		s := byID[entry.Connector]
		if entry.Write && s.grant.RefusesWrites {
			continue
		}
		tool, err := surface.NativeTool(s.connector.Connector, s.tools.Named(entry.Tool), entry, r.Endpoint.ExecuteCode)
		if err != nil {
			tools.incomplete[entry.Connector] = true
			logger.Warn("a tool is left out of the pool's tool list", "connector", entry.Connector, "tool", entry.Tool, "reason", err)
			continue
		}
		tools.listed[entry.Connector] = append(tools.listed[entry.Connector], tool)
		tools.count++
	}
	if tools.count > surface.MaxNativeTools {
		return &nativeTools{count: tools.count}
	}
	for id, listed := range tools.listed {
		tools.encoded[id] = encodeTools(listed...)
	}
	return tools
}

// encodeTools puts a comma after each.
func encodeTools(tools ...surface.Tool) (b []byte) {
	for _, tool := range tools {
		b = append(append(b, rawjson.Marshal(tool)...), ',')
	}
	return b
}

// AppendTools answers tools/list: it appends the array, and says for how long a
// client may keep it.
func (d *Discovery) AppendTools(ctx context.Context, r *Request, b []byte) (_ []byte, lifetime time.Duration, err error) {
	if b = append(b, '['); r.Endpoint.Native {
		b, lifetime, err = r.appendNativeTools(ctx, b)
	} else {
		own := derived(r.generation, memoKey{endpoint: r.Endpoint, kind: "own tools"}, func() []byte { return encodeTools(r.Surface().Tools...) })
		b, lifetime = append(b, own...), MetaCacheTime
	}
	if err != nil {
		return nil, 0, err
	}
	return append(b[:len(b)-1], ']'), lifetime, nil
}

// appendNativeTools lists a native pool's tools, then the gateway's own. It
// drops none silently: a pool that has too many fails.
func (r *Request) appendNativeTools(ctx context.Context, b []byte) ([]byte, time.Duration, error) {
	sightings, face, lifetime := r.gather(ctx, true), r.Surface(), nativeCacheTime
	tools := remember(r, "native listing", "", sightings, func() *nativeTools { return r.newNativeTools(sightings) })
	if tools.count > surface.MaxNativeTools {
		return nil, 0, fmt.Errorf("this pool has %d tools, and a native pool lists at most %d: ask the operator to narrow the pool", tools.count, surface.MaxNativeTools)
	}
	status := surface.Status{Surface: face.Facts.Surface, ExecuteCode: face.Facts.ExecuteCode}
	var parts [][]byte
	for _, s := range sightings {
		id := s.grant.ID
		if s.tools == nil || tools.incomplete[id] {
			status.CatalogErrors = append(status.CatalogErrors, id)
		}
		if s.failure == nil {
			parts = append(parts, tools.encoded[id])
			continue
		}
		if lifetime = degradedCacheTime; s.tools != nil {
			status.StaleCatalogs = append(status.StaleCatalogs, id)
		}
		for _, tool := range tools.listed[id] {
			parts = append(parts, encodeTools(tool.Stale(surface.Staleness{Code: s.failure.Code, AgeMs: s.age.Milliseconds(), RetryAfterMs: s.failure.RetryAfterMs})))
		}
	}
	for _, tool := range face.Tools {
		if tool.Name == surface.Skills {
			tool.Meta = map[string]any{surface.StatusKey: status}
		}
		parts = append(parts, encodeTools(tool))
	}
	return appendAll(b, parts), lifetime, nil
}

// appendAll grows b once, and leaves room for the end of an answer.
func appendAll(b []byte, parts [][]byte) []byte {
	size := 1 << 10
	for _, part := range parts {
		size += len(part)
	}
	b = slices.Grow(b, size)
	for _, part := range parts {
		b = append(b, part...)
	}
	return b
}
