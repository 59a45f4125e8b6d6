package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/connecta/connecta/domain/lazy"
)

// NotSet ends the problem of a reference to a variable that the process lacks.
const NotSet = "is not set"

const (
	maxDefaultDepth  = 8
	maxExpandedBytes = 64 << 20
)

var (
	// opening matches the dollars before a brace. Each pair is one literal
	// dollar, and one left over opens a reference.
	opening      = lazy.Regexp(`\$+\{`)
	variableName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*$`)
	wholeFile    = lazy.Regexp(`^\$\{file:([^}\n]+)\}\s*$`)

	errBadReference = errors.New("holds a ${ that is not ${VAR}, ${VAR:-default} or ${file:PATH}; write $${ for a literal ${")
)

// expand replaces the references in text. What they bring in is not read again.
func (l *loader) expand(text string) (string, error) {
	return l.expandAt(text, 0)
}

// expandGuide leaves prose alone, since guides show code that is full of ${.
func (l *loader) expandGuide(text string) (string, error) {
	if match := wholeFile().FindStringSubmatch(text); match != nil {
		return l.readFile(match[1])
	}
	return text, nil
}

func (l *loader) expandAt(text string, depth int) (string, error) {
	var out strings.Builder
	var causes []string
	for {
		span := opening().FindStringIndex(text)
		if span == nil {
			break
		}
		dollars := span[1] - span[0] - 1
		out.WriteString(text[:span[0]+dollars/2])
		text = text[span[1]:]
		if dollars%2 == 0 {
			out.WriteByte('{')
			continue
		}
		end := closingBrace(text)
		if end < 0 || depth > maxDefaultDepth {
			return "", errBadReference
		}
		value, err := l.resolve(text[:end], depth)
		if err != nil && len(causes) < maxFindings {
			causes = append(causes, err.Error())
		}
		out.WriteString(value)
		text = text[end+1:]
	}
	if causes != nil {
		return "", errors.New(strings.Join(causes, "; "))
	}
	return out.String() + text, nil
}

// closingBrace finds the brace that closes one opened just before text, or -1.
func closingBrace(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}

func (l *loader) resolve(reference string, depth int) (string, error) {
	if path, ok := strings.CutPrefix(reference, "file:"); ok {
		path, err := l.expandAt(path, depth+1)
		if err != nil {
			return "", err
		}
		content, err := l.readFile(path)
		return strings.TrimRight(content, "\r\n"), err
	}
	name, fallback, hasFallback := strings.Cut(reference, ":-")
	if !variableName().MatchString(name) {
		return "", errBadReference
	}
	value, set := os.LookupEnv(name)
	switch {
	case value == "" && hasFallback:
		return l.expandAt(fallback, depth+1)
	case !set:
		return "", fmt.Errorf("the variable %s %s", name, NotSet)
	}
	put(&l.variables, name, value)
	return value, l.spend(len(value))
}

func (l *loader) readFile(path string) (string, error) {
	if err := l.spend(0); err != nil {
		return "", err
	}
	text, err := readText(l.absolute(path), maxFileBytes)
	if err != nil {
		return "", err
	}
	return string(text), l.spend(len(text))
}

// spend keeps a small file from growing without bound through its references.
func (l *loader) spend(bytes int) error {
	if l.expanded += bytes; l.expanded > maxExpandedBytes {
		return fmt.Errorf("references bring in more than %d MiB", maxExpandedBytes>>20)
	}
	return nil
}

// absolute starts a relative path at the file, and a leading ~ at the user's home.
func (l *loader) absolute(path string) string {
	if inHome(path) {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[1:])
		}
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(l.dir, path)
}

func inHome(path string) bool {
	return path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")
}
