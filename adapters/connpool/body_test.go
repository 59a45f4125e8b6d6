package connpool_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/connecta/connecta/adapters/connpool"
)

func TestADeclaredBodyIsReadWholeOrFails(t *testing.T) {
	for _, size := range []int{0, 1, 1 << 20, 1<<20 + 1, 9<<20 + 3} {
		body, _ := io.ReadAll(io.LimitReader(rand.NewChaCha8([32]byte{}), int64(size)))
		if got, err := connpool.ReadDeclared([]byte("used"), bytes.NewReader(body), size); err != nil || !bytes.Equal(got, body) {
			t.Errorf("%d bytes were read as %d (%v)", size, len(got), err)
		}
		if got, err := connpool.ReadDeclared(nil, bytes.NewReader(body), 1<<30); err == nil || cap(got) > 16*size+2<<20 {
			t.Errorf("%d bytes that claimed a gigabyte took %d (%v)", size, cap(got), err)
		}
	}
}
