package downstream

import (
	"strings"
	"testing"
)

func TestOnlyTheStartOfTheLastLinesIsKept(t *testing.T) {
	var o output
	whole := strings.Repeat("x", 2048)
	o.copyFrom(strings.NewReader("first\n" + whole + "\n" + strings.Repeat(whole+"y\n", 198)))
	if lines := o.recent(); len(lines) != 200 || lines[0] != "first" || lines[1] != whole || lines[199] != whole {
		t.Errorf("%d lines are kept: %.20q", len(lines), lines)
	}
	o.copyFrom(strings.NewReader("last\n"))
	if lines := o.recent(); len(lines) != 200 || lines[0] != whole || lines[199] != "last" {
		t.Errorf("%d lines are kept: %.20q", len(lines), lines)
	}
}
