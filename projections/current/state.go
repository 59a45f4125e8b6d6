package current

import (
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/domain/token"
	"github.com/connecta/connecta/projections"
	accessview "github.com/connecta/connecta/projections/access"
	catalogview "github.com/connecta/connecta/projections/catalog"
)

// folds are the views in memory, whoever feeds them.
type folds struct {
	all         projections.View
	access      *accessview.View
	catalogs    *catalogview.View
	people      *projections.Streams[person.State]
	tokens      *accessview.Tokens
	credentials *projections.Streams[credential.State]
}

func newFolds() folds {
	return folds{
		access: accessview.New(), tokens: accessview.NewTokens(), catalogs: catalogview.New(),
		people:      projections.NewStreams[person.State]("people", person.Concerns),
		credentials: projections.NewStreams[credential.State]("credentials", credential.Concerns),
	}.joined()
}

func (f *folds) fork() folds {
	return folds{access: f.access.Fork(), catalogs: f.catalogs.Fork(), people: f.people.Fork(), tokens: f.tokens.Fork(), credentials: f.credentials.Fork()}.joined()
}

func (f folds) joined() folds {
	f.all = projections.Together("current", f.access, f.tokens, f.people, f.catalogs, f.credentials)
	return f
}

// Rules returns the access rules in force.
func (f *folds) Rules() *access.Rules { return f.access.Current() }

// Tokens returns the agents' token slots.
func (f *folds) Tokens() *token.Slots { return f.tokens.Current() }

// People returns the state of each person stream.
func (f *folds) People() map[string]person.State { return *f.people.Current() }

// Catalog returns the state of a catalog's stream.
func (f *folds) Catalog(stream string) catalog.State { return f.catalogs.Current().State(stream) }

// Catalogs returns every catalog, and the pins.
func (f *folds) Catalogs() *catalog.Set { return f.catalogs.Current() }

// Credentials returns the state of each credential stream.
func (f *folds) Credentials() map[string]credential.State { return *f.credentials.Current() }
