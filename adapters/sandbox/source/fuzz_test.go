package source

import (
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/mutate"
)

func FuzzAProgramCompilesOrHasAnErrorWithinItsText(f *testing.F) {
	mutate.Add(f, "Here:\n```ts\nexport default async (): Promise<number> => {\n  return new Set<string>([]).size + 9007199254740993\n}\n```\n")
	mutate.Add(f, "async function () { const a = `${1}`; /* 12345678901234567890 */ return a?.b?.(...[/\\d/]) }()")
	f.Fuzz(func(t *testing.T, text string) {
		compiled, problem := Compile(text)
		switch {
		case (problem == nil) == (compiled.Program == nil):
			t.Errorf("it gives %v and %v", compiled, problem)
		case problem != nil && (problem.Message == "" || problem.Line < 0 || problem.Line > strings.Count(text, "\n")+1):
			t.Errorf("the error is %+v", problem)
		}
	})
}
