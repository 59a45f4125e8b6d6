package redact

import (
	"encoding/base64"
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// runLength is how many consecutive bytes of a secret give it away.
	runLength = 8
	// sampleLength is how many bytes one probe of a filter reads.
	sampleLength = 4
)

// index finds runs of one width. Every run holds width-3 samples in a row, so
// probing the text at that stride misses none.
type index struct {
	width  int
	runs   []uint64 // sorted
	filter []uint64 // one bit for the hash of each sample of each run
	shift  uint
	// starting, unless it is nil, has the only texts that count, by their first run.
	starting map[uint64][]string
}

// indexed returns a set that finds every form of the secrets.
func indexed(secrets []string) *Set {
	slices.Sort(secrets)
	secrets = slices.Compact(secrets)
	set, size := new(Set), 0
	var runs [runLength + 1][]uint64
	for _, secret := range secrets {
		if size += len(secret); size > maxSecretBytes {
			return &Set{overloaded: true}
		}
		set.include(alphabetOf(secret))
		for _, form := range forms(secret, false) {
			data, width := []byte(form), min(len(form), runLength)
			for i := 0; i+width <= len(data); i++ {
				runs[width] = append(runs[width], pack(data[i:i+width]))
			}
		}
	}
	for width := sampleLength; width <= runLength; width++ {
		if len(runs[width]) > 0 {
			set.indexes = append(set.indexes, newIndex(width, runs[width]))
		}
	}
	return set
}

// whole returns a set that finds values only in full. One that may be an id
// shares its runs with other ids, as UUIDs that were made together do, and
// tokens share their issuer's prefix. It takes no value shorter than a run.
func whole(values []string) *Set {
	set, starting := new(Set), map[uint64][]string{}
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		set.include(alphabetOf(value))
		for _, form := range forms(value, true) {
			if len(form) >= runLength {
				run := pack([]byte(form[:runLength]))
				starting[run] = append(starting[run], form)
			}
		}
	}
	if len(starting) > 0 {
		x := newIndex(runLength, slices.Collect(maps.Keys(starting)))
		x.starting, set.indexes = starting, []*index{x}
	}
	return set
}

// forms lists the spellings of a secret that undoing escapes does not reach.
// With exact, each that can stand inside a longer base64 text is listed by itself.
func forms(secret string, exact bool) []string {
	all := []string{secret, strings.ReplaceAll(secret, " ", "+")}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		for lead := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, lead), secret...))
			// Characters outside first:last share bits with the secret's neighbours.
			first, last := (lead*8+5)/6, (lead+len(secret))*8/6
			all = append(all, encoded[first:])
			if exact || last-first < runLength {
				all = append(all, encoded[first:last])
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func pack(run []byte) uint64 {
	var word [runLength]byte
	copy(word[:], run)
	return binary.LittleEndian.Uint64(word[:])
}

func newIndex(width int, runs []uint64) *index {
	slices.Sort(runs)
	runs = slices.Clip(slices.Compact(runs))
	// Some 200 bits a run keep false hits rare; 8 MiB is the most worth having.
	size := min(bits.Len(uint(len(runs)))+8, 26)
	x := &index{width: width, runs: runs, filter: make([]uint64, 1<<size/64), shift: uint(32 - size)}
	for _, run := range runs {
		for i := range x.stride() {
			h := hash(uint32(run>>(8*i)), x.shift)
			x.filter[h/64] |= 1 << (h % 64)
		}
	}
	return x
}

func (x *index) stride() int { return x.width - sampleLength + 1 }

func hash(sample uint32, shift uint) uint32 { return sample * 0x9E3779B1 >> (shift % 32) }

// probe returns the first of at, at+stride, … whose sample may be part of a
// run, or -1.
func (x *index) probe(text []byte, at, stride int) int {
	filter, shift := x.filter, x.shift
	for ; at+sampleLength <= len(text); at += stride {
		h := hash(binary.LittleEndian.Uint32(text[at:at+sampleLength:at+sampleLength]), shift)
		if filter[h/64]&(1<<(h%64)) != 0 {
			return at
		}
	}
	return -1
}

// next returns where the first run at or after from begins, or -1.
func (x *index) next(text []byte, from int) int {
	stride := x.stride()
	for at := x.probe(text, from, stride); at >= 0; at = x.probe(text, at+stride, stride) {
		for start := max(from, at-stride+1); start <= at && start+x.width <= len(text); start++ {
			if x.holds(text[start:start+x.width]) && x.length(text[start:]) > 0 {
				return start
			}
		}
	}
	return -1
}

// length returns how much of a text counts, given that it starts with a run.
func (x *index) length(text []byte) (longest int) {
	if x.starting == nil {
		return x.width
	}
	for _, form := range x.starting[pack(text[:x.width])] {
		if len(form) > longest && len(form) <= len(text) && string(text[:len(form)]) == form {
			longest = len(form)
		}
	}
	return longest
}

func (x *index) holds(run []byte) bool {
	if x.probe(run, 0, len(run)) < 0 || x.probe(run, len(run)-sampleLength, 1) < 0 {
		return false
	}
	_, found := slices.BinarySearch(x.runs, pack(run))
	return found
}

// literal returns the runs in text as it stands, widened to whole characters.
func (s *Set) literal(text []byte) []edit {
	var edits []edit
	for _, x := range s.indexes {
		first := len(edits)
		for at := x.next(text, 0); at >= 0; at = x.next(text, at+1) {
			length := x.length(text[at:])
			start, end := at, at+length
			for start > max(0, at-utf8.UTFMax+1) && !utf8.RuneStart(text[start]) {
				start--
			}
			for end < min(len(text), at+length+utf8.UTFMax-1) && !utf8.RuneStart(text[end]) {
				end++
			}
			if last := len(edits) - 1; last >= first && start <= edits[last].end {
				edits[last].end = max(edits[last].end, end)
			} else {
				edits = append(edits, edit{start, end, Mark})
			}
		}
	}
	return merge(edits)
}
