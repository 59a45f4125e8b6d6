package limits

import (
	"os"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/rig"
)

func TestTheLimitsOfFiles(t *testing.T) {
	t.Parallel()
	const part = 64 << 10
	check := func(config string, variables ...string) string {
		cmd := rig.NewNode(t, "", config).Command("check")
		cmd.Env = append(cmd.Env, variables...)
		return complaints(t, cmd)
	}
	remote := func(keys string) string {
		return check("connectors: {a: {url: 'https://a.example/mcp', " + keys + "}}")
	}
	hold(t, limits{
		"A configuration": {refusal: "larger than 4 MiB", try: func(size int) string { return check(padded("connectors: {}\n# ~", size)) }},
		"A configuration #2": {refusal: "larger than 64 MiB", large: true, try: func(size int) string {
			return check(padded(`{"mcpServers":{},"a":"~"}`, size))
		}},
		"A configuration #3": {refusal: "nested more than", try: func(size int) string {
			return check(`{"a":` + strings.Repeat("[", size-1) + strings.Repeat("]", size-1) + "}")
		}},
		"A configuration #4": {refusal: "values", large: true, try: func(size int) string { return check(`{"a":[1` + strings.Repeat(",1", size-2) + "]}") }},
		"Its `${…}` references": {refusal: "holds a ${", try: func(size int) string {
			return remote("title: '" + strings.Repeat("${UNSET:-", 1+size) + "a" + strings.Repeat("}", 1+size) + "'")
		}},
		"Its `${…}` references #2": {refusal: "more than 64 MiB", large: true, try: func(size int) string {
			return check("connectors: {a: {command: a, args: ["+list(size/part, "'${PART}'")+", '${REST}']}}", "PART="+letters(part), "REST="+letters(size%part))
		}},
		"A pool's `description`; a guide's `summary`": {refusal: "longer than", try: func(size int) string {
			return check("connectors: {a: {command: a}}\npools: {p: {tools: [a], members: [owner], description: " + letters(size) + "}}")
		}},
		"A pool's `description`; a guide's `summary` #2": {refusal: "longer than", try: func(size int) string {
			return remote("usageGuide: {content: a, summary: " + letters(size) + "}")
		}},
		"`authorizationParams`": {refusal: "more than 32", try: func(size int) string {
			return remote("auth: {type: oauth, authorizationParams: {" + list(size, "p#: a") + "}}")
		}},
		"`authorizationParams` #2": {refusal: "longer than", try: func(size int) string {
			return remote("auth: {type: oauth, authorizationParams: {p: " + letters(size) + "}}")
		}},
		"A line of an export": {refusal: "longer than 512 MiB", large: true, try: func(size int) string {
			export := file(t, "log.jsonl", "")
			if err := os.Truncate(export, int64(size)); err != nil {
				t.Fatal(err)
			}
			return complaints(t, rig.Command(t, "log", "verify", export))
		}},
	})
}
