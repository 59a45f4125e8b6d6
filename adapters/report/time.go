package report

import (
	"errors"
	"strconv"
	"time"
)

var ageUnits = map[string]time.Duration{"d": 24 * time.Hour, "w": 7 * 24 * time.Hour}

// ParseTime reads RFC 3339, a date in UTC, or an age such as 7d.
func ParseTime(text string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			if at.IsZero() { // which callers take for no time at all
				at = at.Add(time.Nanosecond)
			}
			return at, nil
		}
	}
	age, err := time.ParseDuration(text)
	if last := len(text) - 1; err != nil && last > 0 && ageUnits[text[last:]] > 0 {
		const bits = 13 // keeps a count of weeks within a Duration
		var count uint64
		count, err = strconv.ParseUint(text[:last], 10, bits)
		age = time.Duration(count) * ageUnits[text[last:]]
	}
	if err != nil || age < 0 {
		return time.Time{}, errors.New("use a time such as 2027-01-02T15:04:05Z, a date such as 2027-01-02, or an age such as 30m, 12h or 7d")
	}
	return now.Add(-age), nil
}
