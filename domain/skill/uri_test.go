package skill

import (
	"strings"
	"testing"
)

func TestAURIIsBounded(t *testing.T) {
	const start = "skill://a/"
	for size, want := range map[int]bool{4096: true, 4097: false} {
		if _, served := servedURI("shop", start+strings.Repeat("x", size-len(start))); served != want {
			t.Errorf("a URI of %d bytes is served: %t", size, served)
		}
	}
}
