package connpool

import (
	"io"
	"slices"
)

// maxTrustedLength is the most memory that a Content-Length alone can claim.
const maxTrustedLength = 1 << 20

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
