package config

import (
	"slices"
	"strings"
	"time"
)

type kind int

const (
	// kindInvalid is a value already reported: present, but not to be judged again.
	kindInvalid kind = iota
	kindNull
	kindString
	kindNumber
	kindBool
	kindList
	kindMap
)

// position counts from 1, and columns count characters. Zero is unknown.
type position struct{ line, column int }

// node is a value of any syntax. Its readers accept nil, which is an absent key.
type node struct {
	kind kind
	at   position
	// text is a scalar as it was spelled, number and flag what it means.
	text   string
	number float64
	flag   bool
	// variables are those that text was expanded from, by name.
	variables map[string]string
	// children are a list's items, or a map's values in the file's order,
	// repeated keys included.
	children []*node

	// key and keyAt are set on a map's values.
	key   string
	keyAt position
	// path names the node in messages.
	path string
}

func (n *node) is(k kind) bool { return n != nil && n.kind == k }

func (n *node) isScalar() bool { return n.is(kindString) || n.is(kindNumber) || n.is(kindBool) }

// get returns the value under key: the last one, as JSON readers do.
func (n *node) get(key string) *node {
	for _, child := range slices.Backward(n.entries()) {
		if child.key == key {
			return child
		}
	}
	return nil
}

func (n *node) entries() []*node {
	if !n.is(kindMap) {
		return nil
	}
	return n.children
}

// items reads a lone scalar as a list of one.
func (n *node) items() []*node {
	switch {
	case n.is(kindList):
		return n.children
	case n.isScalar():
		return []*node{n}
	}
	return nil
}

func (n *node) str() string {
	if !n.isScalar() {
		return ""
	}
	return n.text
}

func (n *node) trimmed() string { return strings.TrimSpace(n.str()) }

func (n *node) strs() []string {
	var texts []string
	for _, item := range n.items() {
		texts = append(texts, item.str())
	}
	return texts
}

func (n *node) boolOr(fallback bool) bool {
	if !n.is(kindBool) {
		return fallback
	}
	return n.flag
}

// set adds value to a map, unless it is nil or an empty map.
func (n *node) set(key string, value *node) {
	if value != nil && (value.kind != kindMap || len(value.children) > 0) {
		entry := *value
		entry.key = key
		n.children = append(n.children, &entry)
	}
}

// derive returns a new node that messages place where n is.
func (n *node) derive(k kind, text string) *node {
	return &node{kind: k, text: text, at: n.at, keyAt: n.keyAt, path: n.path}
}

// first returns the value under the first of keys that has one.
func (n *node) first(keys ...string) *node {
	for _, key := range keys {
		if value := n.get(key); value != nil && value.kind != kindNull {
			return value
		}
	}
	return nil
}

func (n *node) setInt(dst *int) {
	if n.is(kindNumber) {
		*dst = int(n.number)
	}
}

func (n *node) setDuration(dst *time.Duration, unit time.Duration) {
	if n.is(kindNumber) {
		*dst = time.Duration(n.number * float64(unit))
	}
}
