// Package schema holds what is stored or published: the JSON Schemas of events
// and of the configuration, and the SQL migrations.
package schema

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/token"
)

// Events holds envelope.json, and <type>.v<version>.json for each event's data.
//
//go:embed events/*.json
var Events embed.FS

var latestVersions = sync.OnceValue(func() map[string]int {
	latest := map[string]int{}
	files, _ := Events.ReadDir("events") // embedded, so always there
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), ".json")
		if cut := strings.LastIndex(name, ".v"); cut > 0 {
			version, _ := strconv.Atoi(name[cut+2:])
			latest[name[:cut]] = max(latest[name[:cut]], version)
		}
	}
	return latest
})

// Upcast gives stored events the latest shape of their type, which is the only
// shape that views read. It refuses the events of a newer release, which no
// view may skip.
func Upcast(events []event.Event) error {
	for i := range events {
		e := &events[i]
		if e.Version == 1 && (e.Type == access.TypeApplied || e.Type == credential.TypeSaved || e.Type == token.TypeRevoked) {
			e.Version = 2 // which only adds optional keys, or a reason
		}
		if latestVersions()[e.Type] != e.Version {
			return fmt.Errorf("event %d is %s version %d, written by a newer connecta: upgrade to read it", e.Position, e.Type, e.Version)
		}
	}
	return nil
}
