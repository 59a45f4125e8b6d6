package commands

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// Searching the line again after each byte would take minutes.
func TestALongLineThatTricklesInIsSearchedOnce(t *testing.T) {
	var lengths []int
	err := eachLine(iotest.OneByteReader(strings.NewReader("a\r\n\n"+strings.Repeat("b", 4<<20)+"\ncc")), func(line []byte) error {
		lengths = append(lengths, len(line))
		return nil
	})
	if err != nil || !slices.Equal(lengths, []int{1, 4 << 20, 2}) {
		t.Errorf("the lines have %v bytes, %v", lengths, err)
	}
}
