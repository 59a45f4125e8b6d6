package config

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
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
	// Modified tells a file that was moved, which keeps it, from another with the same text.
	Modified int64 `json:"modified"`
}

// describeSource takes a file that cannot be read for one that is like no other.
func describeSource(path string) source {
	s := source{Path: path}
	text, _ := os.ReadFile(path)
	root, err := parseFile(path)
	if err != nil {
		return s
	}
	if info, err := os.Lstat(path); err == nil {
		s.Modified = info.ModTime().UnixNano()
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

// sourcesIn returns what each folder in home remembers.
func sourcesIn(home string) map[string]source {
	sources := map[string]source{}
	entries, _ := os.ReadDir(home) // absent until the first start
	for _, entry := range entries {
		dir := filepath.Join(home, entry.Name())
		sources[dir] = sourceOf(dir)
	}
	return sources
}

// foldersOf returns, in order, the folders whose source is a match.
func foldersOf(sources map[string]source, match func(source) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(sources)), func(dir string) bool { return !match(sources[dir]) })
}

// follow returns the folder of the file at path, for which named is the usual one.
func follow(path, named string) string {
	if sourceOf(named).Path == path {
		return named
	}
	sources := sourcesIn(filepath.Dir(named))
	if noted := foldersOf(sources, func(s source) bool { return s.Path == path }); len(noted) > 0 {
		return noted[0]
	}
	own := named
	for n := 2; sources[own].Path != ""; n++ { // it has followed another file
		own = fmt.Sprint(named, "-", n)
	}
	if exists(own) {
		return own
	}
	file := describeSource(path)
	left := foldersOf(sources, func(s source) bool {
		return file.SHA256 != "" && s.SHA256 == file.SHA256 && s.Modified == file.Modified && s.isGone()
	})
	if len(left) == 1 {
		return left[0]
	}
	return own
}

// checkLeftBehind tells a file that starts afresh of the data that may have been its own.
func (l *loader) checkLeftBehind(root *node, path, dataDir string) {
	if datadir.Dir(dataDir).HasLog() || sourceOf(dataDir).Path != "" {
		return
	}
	connectors, sources := describeSource(path).Connectors, sourcesIn(filepath.Dir(dataDir))
	alike := func(s source) bool {
		return len(connectors) > 0 && slices.Equal(s.Connectors, connectors) && s.isGone()
	}
	for _, dir := range foldersOf(sources, alike) {
		l.warn(root, "starts with no data, and has the connectors of %s, which is gone. If it is that file, pass --data %s or set dataDir", sources[dir].Path, dir)
	}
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
