package jsvalue

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"
)

// document is valid JSON and the place of each value in it, found in one pass.
type document struct {
	*Codec
	text  string
	nodes []node // in the order of the text; a member is its key, then its value
	// escapes is whether the text has any, which spares most key comparisons a search.
	escapes bool
}

// node is one value or key. It holds no pointer, so the collector skips it.
type node struct {
	start int32
	// end is the offset after a scalar, or the index of the node after a container.
	end int32
}

func (c *Codec) index(text string) *document {
	nodes := make([]node, 0, len(text)/8+1)
	var open []int
	for i := 0; i < len(text); {
		start := i
		switch text[i] {
		case ',', ':', ' ', '\t', '\r', '\n':
			i++
			continue
		case '}', ']':
			nodes[open[len(open)-1]].end = int32(len(nodes))
			open = open[:len(open)-1]
			i++
			continue
		case '{', '[':
			open = append(open, len(nodes))
			i++
		case '"':
			i = afterString(text, i+1)
		default:
			for i++; i < len(text) && text[i] > ' ' && text[i] != ',' && text[i] != '}' && text[i] != ']'; {
				i++
			}
		}
		nodes = append(nodes, node{int32(start), int32(i)})
	}
	return &document{c, text, nodes, strings.IndexByte(text, '\\') >= 0}
}

func afterString(text string, i int) int {
	for ; text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i + 1
}

func (d *document) isContainer(n int32) bool {
	first := d.text[d.nodes[n].start]
	return first == '{' || first == '['
}

// after returns the node that follows n and everything inside it.
func (d *document) after(n int32) int32 {
	if d.isContainer(n) {
		return d.nodes[n].end
	}
	return n + 1
}

// quoted returns what stands between the quotes of a string or key.
func (d *document) quoted(n int32) string { return d.text[d.nodes[n].start+1 : d.nodes[n].end-1] }

func (d *document) value(n int32) goja.Value {
	switch at := d.nodes[n]; d.text[at.start] {
	case '{':
		return d.object(n)
	case '[':
		return d.array(n)
	case '"':
		return d.unescape(d.quoted(n))
	case 't':
		return d.vm.ToValue(true)
	case 'f':
		return d.vm.ToValue(false)
	case 'n':
		return goja.Null()
	default:
		return d.number(d.text[at.start:at.end])
	}
}

func (d *document) array(n int32) goja.Value {
	count := 0
	for item := n + 1; item < d.nodes[n].end; item = d.after(item) {
		count++
	}
	items := make([]any, 0, count)
	for item := n + 1; item < d.nodes[n].end; item = d.after(item) {
		items = append(items, d.value(item))
	}
	return d.vm.NewArray(items...)
}

// maxSafeInteger is the last integer whose neighbours a float64 tells apart.
const maxSafeInteger = 1<<53 - 1

func (d *document) number(literal string) goja.Value {
	if strings.ContainsFunc(literal, func(r rune) bool { return r == '.' || r > '9' }) || literal == "-0" {
		// Out of range gives an infinity or zero, as JavaScript wants.
		f, _ := strconv.ParseFloat(literal, 64)
		return d.vm.ToValue(f)
	}
	if n, _ := strconv.ParseInt(literal, 10, 64); math.Abs(float64(n)) <= maxSafeInteger {
		return d.vm.ToValue(n)
	}
	n, _ := new(big.Int).SetString(literal, 10)
	return d.vm.ToValue(n)
}

// unescape goes through UTF-16, which alone can hold an unpaired surrogate.
func (d *document) unescape(quoted string) goja.Value {
	if strings.IndexByte(quoted, '\\') < 0 {
		return d.vm.ToValue(quoted)
	}
	units := make([]uint16, 0, len(quoted))
	for i := 0; i < len(quoted); {
		switch c := quoted[i]; {
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(quoted[i:])
			units, i = utf16.AppendRune(units, r), i+size
		case c != '\\':
			units, i = append(units, uint16(c)), i+1
		case quoted[i+1] == 'u':
			unit, _ := strconv.ParseUint(quoted[i+2:i+6], 16, 16)
			units, i = append(units, uint16(unit)), i+6
		default:
			units, i = append(units, uint16("\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, quoted[i+1])])), i+2
		}
	}
	return goja.StringFromUTF16(units)
}
