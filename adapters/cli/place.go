package cli

import (
	"fmt"

	"github.com/connecta/connecta/adapters/config"
	"github.com/connecta/connecta/adapters/datadir"
	"github.com/connecta/connecta/domain/settings"
)

// Place is where a deployment's data lies: in its folder, except for what
// Storage puts elsewhere.
type Place struct {
	Dir datadir.Dir
	settings.Storage
}

// PlaceOf returns where a configuration keeps its data.
func PlaceOf(c settings.Config) Place { return placeIn(datadir.Dir(c.DataDir), c.Storage) }

// placeIn takes a backup as whole, whatever the file says.
func placeIn(dir datadir.Dir, storage settings.Storage) Place {
	if dir.IsBackup() {
		return Place{Dir: dir}
	}
	return Place{dir, storage}
}

// Shared reports whether other nodes may serve from the same log.
func (p Place) Shared() bool { return p.Database != "" || p.Log != "" }

func (p Place) mayHaveLog() bool { return p.Shared() || p.Dir.HasLog() }

// place finds the data without needing the file's other secrets. A folder that
// is named needs no file.
func (s *shell) place() (Place, error) {
	dir, err := s.dataDir()
	if err != nil {
		return Place{}, err
	}
	storage, found, err := config.StorageOf(s.configPath)
	if !found && s.dataPath != "" {
		err = nil
	}
	return placeIn(dir, storage), explainMissing(err)
}

func (s *shell) recordedPlace() (Place, error) {
	place, err := s.place()
	if err == nil && !place.mayHaveLog() {
		err = fmt.Errorf("nothing has been recorded in %s: no gateway has run on that data", place.Dir)
	}
	return place, err
}
