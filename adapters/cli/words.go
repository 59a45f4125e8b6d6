package cli

import (
	"fmt"
	"strings"

	"github.com/connecta/connecta/adapters/report"
)

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func anyOf(words []string) string {
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// printable spells out the characters that a terminal would act on.
func printable(text string) string { return report.Printable(text) }
