package main

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// target is the most that a figure must be, and the most that it aims to be.
type target struct {
	Must float64 `json:"must"`
	Aim  float64 `json:"aim"`
}

// benchCase is one kind of load. By default 32 callers of the legacy era put it on plainSetup.
type benchCase struct {
	name, about, group string
	callers            int
	era                string
	setup              *setup
	// path is that of connecta's endpoint, under /mcp.
	path string
	// ours is connecta's work, unless prepare makes it from what the gateway holds.
	ours    workload
	prepare func(endpoint) (workload, error)
	// direct is the same job as the downstream takes it, for the relay and the peers.
	direct workload
	// directPath is that of the downstream's endpoint, under /mcp.
	directPath string
	// target is a multiple of the relay's CPU: for a small read, if there is no direct.
	target target
	// againstPlain makes it a multiple of connecta's own, on plainSetup.
	againstPlain bool
	// smaller names the case of which this is the larger twin, by a factor of scale.
	smaller string
	scale   float64
}

func allCases() (all []benchCase) {
	for _, group := range []struct {
		title string
		cases []benchCase
	}{
		{"Calls", callCases()}, {"Results", resultCases()}, {"Transports", transportCases()}, {"HTTP APIs", apiCases()},
		{"Access and telemetry", accessCases()}, {"Discovery", discoveryCases()}, {"Skills and resources", documentCases()},
		{"Programs", programCases()}, {"Operator routes", operatorCases()},
	} {
		for _, c := range group.cases {
			c.group, c.callers, c.era, c.setup = group.title, cmp.Or(c.callers, manyCallers), cmp.Or(c.era, legacy), cmp.Or(c.setup, plainSetup)
			all = append(all, c)
		}
	}
	return all
}

// size is how large a job is, and how a case's name says so.
type size struct {
	label string
	n     int
}

var (
	kb1, kb10, kb100 = size{"1kb", 1e3}, size{"10kb", 1e4}, size{"100kb", 1e5}
	mb1, mb8         = size{"1mb", 1e6}, size{"8mb", 8e6}
)

// Large jobs have few callers, since more would only wait for the cores.
const manyCallers, fewCallers = 32, 8

// series makes a case at each size, each the larger twin of the one before.
func series(name, about string, at func(n int) benchCase, sizes ...size) []benchCase {
	cases := make([]benchCase, len(sizes))
	for i, s := range sizes {
		c := at(s.n)
		if c.name = name + "-" + s.label; i == 0 {
			c.about = about
		} else {
			c.smaller, c.scale = cases[i-1].name, float64(s.n)/float64(sizes[i-1].n)
		}
		cases[i] = c
	}
	return cases
}

func caseNames() (names []string) {
	for _, c := range allCases() {
		names = append(names, c.name)
	}
	return append(names, commandsCase, startCase)
}

// selectCases returns the names that match a comma-separated list of patterns.
func selectCases(patterns string) (map[string]bool, error) {
	chosen := map[string]bool{}
	for pattern := range strings.SplitSeq(patterns, ",") {
		names := slices.DeleteFunc(caseNames(), func(name string) bool {
			matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
			return !matched
		})
		if len(names) == 0 {
			return nil, fmt.Errorf("no case matches %q; the cases are %s", pattern, strings.Join(caseNames(), ", "))
		}
		for _, name := range names {
			chosen[name] = true
		}
	}
	return chosen, nil
}
