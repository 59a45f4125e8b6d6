package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	resultCap = 24_000 // connecta's default
	redacted  = "[redacted]"
)

func resultCases() []benchCase {
	of := func(kind string, at func(document) benchCase) func(int) benchCase {
		return func(bytes int) benchCase { return at(document{kind, bytes}) }
	}
	return slices.Concat(
		[]benchCase{{name: "read-20kb", about: "Flat rows", direct: largeRead, ours: viaMeta(largeRead), target: target{2.3, 1.5}}},
		series("json", "Nested JSON. Past 24 KB it is stashed and previewed", of(jsonKind, cappedResult), kb1, kb10, kb100, mb1, mb8),
		series("prose", "Text with escapes and non-ASCII", of(proseKind, cappedResult), kb10, kb100, mb1),
		series("structured", "JSON as both text and structured content", of(structuredKind, cappedResult), kb10, kb100, mb1),
		series("whole", "JSON under a raised cap", of(jsonKind, wholeResult), kb100, mb1),
		series("value", "JSON in value mode, under a raised cap", of(jsonKind, valueResult), kb10, kb100),
		series("redact", "JSON with the secret in every fourth record, under a raised cap", of(leakyKind, redactedResult), kb10, kb100, mb1),
		series("page", "One page of a stashed result of this size", of(proseKind, pagedResult), kb100, mb1, mb8),
	)
}

// read is the downstream's call for a document.
func (d document) read() operation {
	return toolCall("document", fmt.Sprintf(`{"kind":%q,"bytes":%d}`, d.Kind, d.Bytes), d.text())
}

// expecting reads a document through connecta, and wants other things of the answer than its text.
func (d document) expecting(more string, want func(text string) []string) workload {
	return always(func() operation {
		op := always(d.read).via("call_tool", more).next()
		op.want, op.never = want(op.want[0]), downstreamSecret
		return op
	})
}

func cappedResult(d document) benchCase {
	return benchCase{callers: fewCallers, direct: always(d.read), ours: d.expecting("", func(text string) []string {
		if len(text) <= resultCap {
			return []string{text}
		}
		return []string{`"resultId":"`, fmt.Sprint(`"totalBytes":`, len(text)), text[:200]}
	})}
}

func wholeResult(d document) benchCase {
	return benchCase{callers: fewCallers, setup: uncappedSetup, direct: always(d.read), ours: viaMeta(always(d.read))}
}

func valueResult(d document) benchCase {
	c := wholeResult(d)
	c.ours = d.expecting(`,"resultMode":"value"`, func(text string) []string { return []string{`"data":` + text} })
	return c
}

func redactedResult(d document) benchCase {
	c := wholeResult(d)
	c.ours = d.expecting("", func(text string) []string { return []string{strings.ReplaceAll(text, downstreamSecret, redacted)} })
	return c
}

var (
	resultID   = regexp.MustCompile(`"resultId":"([^"]+)"`)
	plainWords = regexp.MustCompile(`[a-z ]{24}`)
)

// stash has connecta stash a document, and returns its id.
func stash(e endpoint, call operation) (string, error) {
	c, err := connect(e)
	if err != nil {
		return "", err
	}
	defer c.close()
	var result struct{ Content []struct{ Text string } }
	if err := c.request(call, &result); err != nil {
		return "", err
	}
	id := resultID.FindStringSubmatch(fmt.Sprint(result))
	if id == nil {
		return "", errors.New("the result was not stashed")
	}
	return id[1], nil
}

// pagedResult goes through the full pages of a stashed document.
func pagedResult(d document) benchCase {
	return benchCase{callers: fewCallers, path: "/" + pagingPool, prepare: func(e endpoint) (workload, error) {
		text := d.text()
		id, err := stash(e, always(d.read).prefixed(workConnector+"__").next())
		pages := make([]operation, len(text)/resultCap)
		for i := range pages {
			pages[i] = toolCall("read_result", fmt.Sprintf(`{"id":%q,"page":%d}`, id, i), plainWords.FindString(text[i*resultCap:]))
		}
		return func(n int64) operation { return pages[n%int64(len(pages))] }, err
	}}
}
