package preview

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/connecta/connecta/domain/rawjson"
)

// numbersSurvive reports whether JavaScript would write every number of valid
// JSON back with the same value.
func numbersSurvive(raw []byte) bool {
	for s := range rawjson.Scalars(raw) {
		if token := raw[s.Start:s.End]; !s.Quoted && rawjson.Trusted(token).Kind() == rawjson.Number && !survives(token) {
			return false
		}
	}
	return true
}

func survives(number []byte) bool {
	const alwaysExactDigits = 15
	if len(number) <= alwaysExactDigits && number[0] != '-' && !slices.ContainsFunc(number, func(c byte) bool { return c > '9' }) {
		return true
	}
	f, err := strconv.ParseFloat(string(number), 64)
	if err != nil || f == 0 && math.Signbit(f) {
		return false
	}
	// The nearest float is never a power of ten away, so equal digits mean equal values.
	return significant(string(number)) == significant(strconv.FormatFloat(f, 'e', -1, 64))
}

// significant returns a number's digits without sign, point, exponent or outer zeros.
func significant(number string) string {
	if exponent := strings.IndexAny(number, "eE"); exponent >= 0 {
		number = number[:exponent]
	}
	return strings.Trim(strings.Replace(number, ".", "", 1), "-0")
}
