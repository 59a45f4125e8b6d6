package operatorapi

import (
	"cmp"
	"slices"
	"strings"
	"weak"

	"github.com/connecta/connecta/adapters/operatorapi/contract"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
)

// spelling maps the start of a path in config to the file's keys, any of which sets it.
type spelling struct {
	path string
	keys []string
	// whole is set when the keys set all that is below the path.
	whole bool
}

// Paths that are in neither list are spelled as the file spells them.
var (
	spellings = []spelling{
		{"server", []string{"serverInfo"}, false},
		{"urls.publicUrl", []string{"publicUrl"}, true},
		{"urls.allowedOrigins", []string{"allowedOrigins"}, true},
		{"executor.admission", []string{"admission.code"}, false},
		{"limits.requests", []string{"admission.requests"}, false},
		{"limits.discovery", []string{"discovery"}, false},
		{"limits.calls", []string{"calls"}, false},
		{"limits.results", []string{"results"}, false},
		{"limits.execute", []string{"execute"}, false},
		{"peopleInSeveralPools", []string{"pools"}, true},
		{"modules.activity.store.retentionDays", []string{"activity.retentionDays"}, true},
		{"modules.activity.store.kind", []string{"storage.log", "storage.database"}, true},
		{"storage", []string{"storage.database"}, true},
		{"branding.faviconHref", []string{"ui.branding.favicon"}, true},
		{"branding", []string{"ui.branding"}, false},
	}
	// These are below one connector or pool. The empty key is that entry itself.
	entrySpellings = []spelling{
		{"id", []string{""}, true},
		{"name", []string{""}, true},
		{"path", []string{""}, true},
		{"source", []string{""}, true},
		{"endpoint", []string{""}, true},
		{"process.executable", []string{""}, true},
		{"process.variables", []string{"env"}, true},
		{"process.perCaller", []string{"isolation"}, true},
		{"auth.mode", []string{"auth"}, true},
		{"auth.headerNames", []string{"headers", "auth.headers"}, true},
		{"auth.variable", []string{"auth.env"}, true},
		{"auth.confidentialClient", []string{"auth.client"}, true},
		{"auth.tokenEndpointAuthMethod", []string{"auth.client.tokenEndpointAuthMethod"}, true},
		{"auth.clientMetadataUrl", []string{"auth.clientMetadataUrl"}, true},
		{"auth.authorizationParamNames", []string{"auth.authorizationParams"}, true},
		{"credential", []string{"auth.credential"}, false},
		{"transport.kind", []string{"transport"}, true},
		{"transport.versionNegotiation", []string{"versionNegotiation"}, true},
		{"transport.redirects", []string{"redirects"}, true},
		{"transport.requireHttps", []string{"requireHttps"}, true},
		{"maxResultBytes", []string{"maxResultBytes"}, true},
	}
)

func sourceOf(given bool) contract.Source {
	if given {
		return contract.FromConfig
	}
	return contract.FromDefault
}

// keptSources are those of all of one configuration, which they do not keep alive.
type keptSources struct {
	of      weak.Pointer[settings.Config]
	sources map[string]contract.Source
}

// sourcesOnce is sources, worked out once for each configuration that is shown whole.
func (s *scene) sourcesOnce(config *contract.Config) map[string]contract.Source {
	if !s.present() || len(s.grants) < len(s.rules.Root.Grants) {
		return s.sources(config)
	}
	kept, of := s.labelled.Load(), weak.Make(s.request.Config)
	if kept == nil || kept.of != of {
		kept = &keptSources{of, s.sources(config)}
		s.labelled.Store(kept)
	}
	return kept.sources
}

// sources labels each leaf of a configuration by whether the file has its key.
// The log does not say that, so the past has no labels.
func (s *scene) sources(config *contract.Config) map[string]contract.Source {
	sources, given := map[string]contract.Source{}, s.request.Config.Given
	if !s.present() {
		return sources
	}
	label := func(entry string, table []spelling) func(string) {
		return func(leaf string) {
			sources[join(entry, leaf)] = sourceOf(slices.ContainsFunc(keysOf(leaf, table), func(key string) bool { return given[join(entry, key)] }))
		}
	}
	for _, part := range rawjson.Trusted(rawjson.Marshal(config)).Children() {
		if part.Name() != "connectors" && part.Name() != "pools" {
			eachLeaf(part, part.Name(), label("", spellings))
			continue
		}
		for _, entry := range part.Children() {
			eachLeaf(entry, "", label(join(part.Name(), cmp.Or(entry.Get("id").Text(), entry.Get("name").Text())), entrySpellings))
		}
	}
	return sources
}

func keysOf(leaf string, table []spelling) (keys []string) {
	// Both members of a limit are set by its key.
	if strings.HasPrefix(leaf, "limits.") || strings.HasPrefix(leaf, "executor.admission.") {
		leaf = leaf[:strings.LastIndexByte(leaf, '.')]
	}
	for _, s := range table {
		if rest, found := strings.CutPrefix(leaf, s.path); found && s.whole && (rest == "" || rest[0] == '.') {
			return s.keys
		} else if found && strings.HasPrefix(rest, ".") {
			return []string{s.keys[0] + rest}
		}
	}
	return []string{leaf}
}

// eachLeaf counts a list as one leaf.
func eachLeaf(v rawjson.Value, path string, visit func(path string)) {
	if v.Kind() != rawjson.Object {
		visit(path)
		return
	}
	for _, member := range v.Children() {
		eachLeaf(member, join(path, member.Name()), visit)
	}
}

func join(path, key string) string {
	if path == "" || key == "" {
		return path + key
	}
	return path + "." + key
}
