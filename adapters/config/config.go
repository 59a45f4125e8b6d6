// Package config reads connecta.yaml, or an MCP client's own file, into
// checked settings.
//
// Every syntax is parsed into one tree of nodes that remember their place. A
// client's servers are then rewritten in our own keys, so that the checks
// exist once: shape.go holds the tree to the published JSON Schema, and the
// build functions apply the rules that a schema cannot state. No message
// quotes a value that could be a secret.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/connecta/connecta/domain/settings"
)

var errEmpty = errors.New("the file is empty; it needs at least connectors")

// File is a loaded configuration. Its DataDir is always set, and absolute.
type File struct {
	settings.Config
	// Warnings read like errors: "file:line:col: path: cause".
	Warnings []string
	// ListenSet says that the file or the options chose Listen.
	ListenSet bool
}

// Options override the file, before it is checked. An empty field overrides nothing.
type Options struct {
	Listen  string
	DataDir string // relative to the working folder
}

// Load reads and checks the file at path. Its error lists every problem, one a line.
func Load(path string, o Options) (File, error) {
	if o.Listen != "" && !isListenAddress(o.Listen) {
		return File{}, fmt.Errorf("--listen %s: %s", o.Listen, wantListenAddress)
	}
	l, root, err := open(path)
	if err != nil {
		return File{}, err
	}
	if l.ofClient = isClientFile(root); l.ofClient {
		if root, err = l.convert(root, cmp.Or(o.Listen, settings.DefaultListen)); err != nil {
			return File{}, err
		}
	}
	root = l.conform(root, fileShape())
	file := l.build(root, o)
	if err := l.err(); err != nil {
		return File{}, err
	}
	if o.DataDir != "" {
		file.DataDir, err = filepath.Abs(o.DataDir)
	} else if file.DataDir == "" {
		if file.DataDir, err = DefaultDataDir(path); err == nil {
			l.checkLeftBehind(root, path, file.DataDir)
		}
	}
	l.checkChildFolders(root.get("connectors"), file.Config)
	file.Warnings = l.warnings.lines()
	return file, cmp.Or(err, l.err())
}

// loader carries one file through the checks.
type loader struct {
	report
	// dir is the absolute folder at which relative paths start.
	dir string
	// ofClient is set for a client's file, which takes none of the gateway's keys.
	ofClient bool
	// expanded counts the bytes that references have brought in.
	expanded int
	// variables are those read for the text that is being expanded.
	variables map[string]string
}

func open(path string) (*loader, *node, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, nil, err
	}
	root, err := parseFile(path)
	if err != nil {
		return nil, nil, err
	}
	return &loader{report: report{file: path}, dir: filepath.Dir(abs)}, root, nil
}
