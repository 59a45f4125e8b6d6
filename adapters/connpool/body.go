package connpool

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
)

// maxTrustedLength is the most memory that a Content-Length alone can claim.
const maxTrustedLength = 1 << 20

// ErrTooLarge is the error of a body past its limit.
var ErrTooLarge = errors.New("the body is over its limit")

// ReadBody reads a whole body, whose length is negative if none was declared.
func ReadBody(body io.Reader, length int64, limit int) ([]byte, error) {
	switch {
	case length > int64(limit):
		return nil, ErrTooLarge
	case length >= 0:
		return ReadDeclared(nil, body, int(length))
	}
	data, err := io.ReadAll(io.LimitReader(body, int64(limit)+1))
	if len(data) > limit {
		return nil, ErrTooLarge
	}
	return data, err
}

// ReadDeclared reads a body of a declared length, into the buffer if it fits.
// Each part that arrives earns trust in eight times as much, so a large body
// costs little more than its size, where io.ReadAll takes twice that.
func ReadDeclared(buffer []byte, body io.Reader, length int) (_ []byte, err error) {
	const trust = 8
	read := 0
	if length > maxTrustedLength {
		read = length / trust
		if buffer, err = ReadDeclared(buffer, body, read); err != nil {
			return nil, err
		}
	}
	buffer = slices.Grow(buffer[:read], length-read)[:length]
	_, err = io.ReadFull(body, buffer[read:])
	return buffer, err
}

// EventStream is the media type of server-sent events.
const EventStream = "text/event-stream"

// IsEventStream reports whether a response has that type.
func IsEventStream(response *http.Response) bool {
	values := response.Header["Content-Type"]
	return len(values) > 0 && len(values[0]) >= len(EventStream) && strings.EqualFold(values[0][:len(EventStream)], EventStream)
}
