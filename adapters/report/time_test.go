package report

import (
	"testing"
	"time"
)

func TestTheFirstMomentOfYearOneIsAMomentLikeAnyOther(t *testing.T) {
	for _, text := range []string{"0001-01-01", "0001-01-01T00:00:00Z", "0001-01-01T02:00:00+02:00"} {
		if at, err := ParseTime(text, time.Now()); err != nil || at.IsZero() || !at.Truncate(time.Microsecond).IsZero() {
			t.Errorf("%s gives %v, error %v", text, at, err)
		}
	}
}
