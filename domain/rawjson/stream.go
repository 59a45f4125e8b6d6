package rawjson

import (
	"io"

	"github.com/go-json-experiment/json"
)

// Write is Marshal for a value that may be large: it never holds all of the
// text. It returns the writer's first error.
func Write(w io.Writer, v any) error {
	to := &stickyWriter{Writer: w}
	if err := json.MarshalWrite(to, v, writing); err != nil && to.err == nil {
		panic(err)
	}
	return to.err
}

type stickyWriter struct {
	io.Writer
	err error
}

func (w *stickyWriter) Write(p []byte) (n int, _ error) {
	n, w.err = w.Writer.Write(p)
	return n, w.err
}
