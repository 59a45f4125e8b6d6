package config

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/connecta/connecta/domain/settings"
)

// DataHome is the folder, under the user's state folder, of every default data folder.
func DataHome() (string, error) {
	state, err := stateDir()
	if err != nil {
		return "", fmt.Errorf("no default data folder (%w); set dataDir or pass --data", err)
	}
	return filepath.Join(state, "connecta"), nil
}

// DefaultDataDir names the folder for this file's data, which follows the file
// when it moves. Neither the file nor the folder need exist.
func DefaultDataDir(configPath string) (string, error) {
	path, err := identify(configPath)
	if err != nil {
		return "", err
	}
	home, err := DataHome()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(path))
	return follow(path, filepath.Join(home, fmt.Sprintf("%s-%x", slug(filepath.Base(filepath.Dir(path)), "root"), sum[:6]))), nil
}

// identify spells a file's path in one way. A link at the file itself is not
// followed: tools that manage files by pointing a link at each new version would
// move the data every time.
func identify(configPath string) (string, error) {
	path, err := filepath.Abs(configPath)
	path = filepath.Join(realDir(filepath.Dir(path)), filepath.Base(path))
	if runtime.GOOS == "windows" {
		path = strings.ToLower(path)
	}
	return path, err
}

// DataDirOf returns the DataDir that Load would, and checks no other key.
func DataDirOf(path string) (string, error) {
	l, root, err := open(path)
	if err != nil {
		return "", err
	}
	n := root.get("dataDir")
	if n == nil || isClientFile(root) {
		return DefaultDataDir(path)
	}
	n.path = n.key
	dir := l.conform(n, fileShape().Properties[n.key])
	if err := l.err(); err != nil {
		return "", err
	}
	return l.absolute(dir.text), nil
}

// checkChildFolders finds a child, such as a file server, that is pointed at a
// folder with the data in it. Redaction hides the keys from a reader, but not
// from someone who sets out to get them, so no pool may have such a child.
func (l *loader) checkChildFolders(connectors *node, c settings.Config) {
	children := map[string]*settings.Stdio{}
	for _, connector := range c.Connectors {
		children[connector.ID] = connector.Stdio
	}
	for _, n := range connectors.entries() {
		child := children[n.key]
		if child == nil || !slices.ContainsFunc(child.Args, func(arg string) bool { return namesFolderOf(arg, child.Dir, c.DataDir) }) {
			continue
		}
		grants := func(tool string) bool { return tool == n.key || strings.HasPrefix(tool, n.key+".") }
		if i := slices.IndexFunc(c.Pools, func(p settings.Pool) bool { return slices.ContainsFunc(p.Tools, grants) }); i >= 0 {
			l.fail(n, "is given a folder that holds the data folder, so the pool %s could reach the gateway's keys; narrow it, or move dataDir", c.Pools[i].Name)
		} else {
			l.warn(n, "is given a folder that holds the data folder, so its tools can change the log and the keys; narrow it, or move dataDir")
		}
	}
}

// namesFolderOf says whether an argument, of a child that runs in dir, is target or a folder above it.
func namesFolderOf(arg, dir, target string) bool {
	if _, value, isFlag := strings.Cut(arg, "="); isFlag && strings.HasPrefix(arg, "-") {
		arg = value
	}
	switch home, _ := os.UserHomeDir(); {
	case arg == "~" || strings.HasPrefix(arg, "~/"): // file servers expand it themselves
		arg = home + arg[1:]
	case strings.HasPrefix(arg, "."):
		arg = filepath.Join(dir, arg)
	}
	inside, err := filepath.Rel(arg, target)
	return filepath.IsAbs(arg) && err == nil && filepath.IsLocal(inside)
}

func stateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%, which does not roam
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

// realDir resolves the links in as much of dir as exists.
func realDir(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	if parent := filepath.Dir(dir); parent != dir {
		return filepath.Join(realDir(parent), filepath.Base(dir))
	}
	return dir
}
