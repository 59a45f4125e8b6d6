package config

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/connecta/connecta/adapters/datadir"
)

// source is what a default data folder remembers of its file, to know it again
// under another path.
type source struct {
	Path       string   `json:"path"`
	SHA256     string   `json:"sha256"`
	Connectors []string `json:"connectors"`
}

// describeSource takes a file that cannot be read for one that is like no other.
func describeSource(path string) source {
	s := source{Path: path}
	text, _ := os.ReadFile(path)
	root, err := parseFile(path)
	if err != nil {
		return s
	}
	s.SHA256 = fmt.Sprintf("%x", sha256.Sum256(text))
	for _, list := range append(serverLists(root), root.get("connectors")) {
		for _, n := range list.entries() {
			s.Connectors = append(s.Connectors, n.key)
		}
	}
	slices.Sort(s.Connectors)
	return s
}

// sourceOf has no Path for a folder that remembers no file.
func sourceOf(dir string) (s source) {
	_ = json.Unmarshal(datadir.Dir(dir).Source(), &s)
	return s
}

func (s source) isGone() bool { return s.Path != "" && !exists(s.Path) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// follow returns the folder of the file at path, for which named is the usual one.
func follow(path, named string) (string, error) {
	if sourceOf(named).Path == path {
		return named, nil
	}
	home := filepath.Dir(named)
	sources := map[string]source{}
	entries, _ := os.ReadDir(home) // absent until the first start
	for _, entry := range entries {
		dir := filepath.Join(home, entry.Name())
		if sources[dir] = sourceOf(dir); sources[dir].Path == path {
			return dir, nil
		}
	}
	own := named
	for n := 2; sources[own].Path != ""; n++ { // it has followed another file
		own = fmt.Sprint(named, "-", n)
	}
	if exists(own) {
		return own, nil
	}
	return adopt(describeSource(path), own, sources)
}

// adopt looks for a folder whose file is gone. It takes the one whose file this
// is byte for byte, and leaves the choice to the user if it is only alike.
func adopt(file source, fresh string, sources map[string]source) (string, error) {
	var same, alike []string
	for dir, s := range sources {
		switch {
		case file.SHA256 == "" || !s.isGone():
		case s.SHA256 == file.SHA256:
			same = append(same, dir)
		case len(s.Connectors) > 0 && slices.Equal(s.Connectors, file.Connectors):
			alike = append(alike, dir)
		}
	}
	if len(same) == 1 {
		return same[0], nil
	} else if len(same)+len(alike) == 0 {
		return fresh, nil
	}
	problem := file.Path + " has no data folder yet, and is like a file that is gone:"
	for _, dir := range slices.Sorted(slices.Values(append(same, alike...))) {
		problem += fmt.Sprintf("\n  %s, whose data is in %s", sources[dir].Path, dir)
	}
	return "", fmt.Errorf("%s\nIf you moved it, serve it once with --data and that folder. To start afresh, use --data %s", problem, fresh)
}

// Remember has a default data folder note the file that it serves. A folder that
// is only borrowed from another file stays that file's.
func Remember(configPath, dataDir string) error {
	path, err := identify(configPath)
	if home, _ := DataHome(); err != nil || filepath.Dir(dataDir) != home { // with no home, no folder is a default one
		return err
	}
	if own, err := DefaultDataDir(path); own != dataDir && (!sourceOf(dataDir).isGone() || err == nil && exists(own)) {
		return nil
	}
	text, err := json.Marshal(describeSource(path))
	if err != nil {
		return err
	}
	return datadir.Dir(dataDir).NoteSource(text)
}
