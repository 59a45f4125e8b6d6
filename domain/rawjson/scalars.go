package rawjson

import "iter"

// Scalar is the place of one key, string, number, boolean or null. A quoted
// one's place leaves its quotes out.
type Scalar struct {
	Start, End int
	Quoted     bool
}

// Scalars yields every scalar of checked JSON in order, at any depth.
func Scalars(raw []byte) iter.Seq[Scalar] {
	return func(yield func(Scalar) bool) {
		for at := 0; at < len(raw); at++ {
			if isPunctuation(raw[at]) {
				continue
			}
			s := scalarAt(raw, at)
			if !yield(s) {
				return
			}
			at = s.End
		}
	}
}

var punctuation = [256]bool{'{': true, '}': true, '[': true, ']': true, ':': true, ',': true}

func isPunctuation(c byte) bool { return c <= ' ' || punctuation[c] }

func scalarAt(raw []byte, start int) Scalar {
	end := start + 1
	if raw[start] != '"' {
		for end < len(raw) && !isPunctuation(raw[end]) {
			end++
		}
		return Scalar{Start: start, End: end}
	}
	for end = nextSpecial(raw, end); end < len(raw) && raw[end] != '"'; {
		end = nextSpecial(raw, end+len(`\n`))
	}
	return Scalar{Start: start + 1, End: min(end, len(raw)), Quoted: true}
}
