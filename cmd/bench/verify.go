package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// checker verifies replies. Parsing 20 KB costs more than relaying it, so a
// reply that repeats the last good one, but for its id, passes on comparison.
type checker struct {
	op            operation
	before, after string // of the last good reply, around its id
}

func (c *checker) check(reply []byte, id string, op operation) error {
	if c.repeats(reply, id, op) {
		return nil
	}
	if err := verify(reply, id, op); err != nil {
		return err
	}
	if before, after, _ := strings.Cut(string(reply), id); !strings.Contains(after, id) {
		*c = checker{op, before, after}
	}
	return nil
}

func (c *checker) repeats(reply []byte, id string, op operation) bool {
	start, end := len(c.before), len(c.before)+len(id)
	return c.before != "" && slices.Equal(op.want, c.op.want) && op.never == c.op.never && len(reply) == end+len(c.after) &&
		string(reply[:start]) == c.before && string(reply[start:end]) == id && string(reply[end:]) == c.after
}

// verify judges the text blocks of a tool's result, and the JSON of any other.
func verify(reply []byte, id string, op operation) error {
	raw, err := resultOf(reply, id)
	if err != nil {
		return err
	}
	if op.method != "" {
		return op.judge(string(raw))
	}
	var result struct {
		IsError bool
		Content []struct{ Text string }
	}
	if err := json.Unmarshal(raw, &result); err != nil || result.IsError {
		return fmt.Errorf("the call failed: %.300s", raw)
	}
	var texts []string
	for _, block := range result.Content {
		texts = append(texts, block.Text)
	}
	return op.judge(strings.Join(texts, "\n"))
}

func (op operation) judge(answer string) error {
	for _, want := range op.want {
		if !strings.Contains(answer, want) {
			return fmt.Errorf("no %.40q in the answer: %.300s", want, answer)
		}
	}
	if op.never != "" && strings.Contains(answer, op.never) {
		return fmt.Errorf("the answer holds %q", op.never)
	}
	return nil
}

// resultOf returns the result of a successful JSON-RPC response to id.
func resultOf(reply []byte, id string) (json.RawMessage, error) {
	var response struct{ ID, Result json.RawMessage }
	if err := json.Unmarshal(reply, &response); err != nil || string(response.ID) != id || response.Result == nil {
		return nil, fmt.Errorf("not a result for request %s: %.300s", id, bytes.TrimSpace(reply))
	}
	return response.Result, nil
}
