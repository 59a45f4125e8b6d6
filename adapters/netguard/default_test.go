package netguard

import (
	"net/http"
	"testing"
)

func TestAnAnswerIsBoundedByDefault(t *testing.T) {
	t.Parallel()
	for size, fits := range map[int]bool{256 << 10: true, 256<<10 + 1: false} {
		u, _ := listen(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, size)) })
		if _, err := get(Client(Options{AllowLoopback: true}), u); (err == nil) != fits {
			t.Errorf("%d bytes give %v", size, err)
		}
	}
}
