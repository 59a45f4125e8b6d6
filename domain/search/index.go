package search

import (
	"math"
	"slices"
	"sync"
)

// Entry is one tool of a source.
type Entry struct {
	Doc  *Document
	Read bool
}

// Source is one visible connector. It has no entries while its catalog is
// down, and still counts as present.
type Source struct {
	ID, Title, Description string
	Entries                []Entry
	// Synonyms are groups of words that mean the same for this source alone.
	Synonyms [][]string
}

// Index is an inverted index over the tools that one endpoint sees. It never
// changes, and is safe for concurrent use.
type Index struct {
	tools        []tool // in catalog order; a tool's ID is its position
	names        []string
	sources      []source
	withSynonyms []source

	byStem map[string]*postings
	byWord map[string]*postings
	words  []string // the keys of byWord, sorted

	byName        map[string][]int32 // by nameKey
	sourcesByName map[string][]int32 // by nameKey of ID and of title
	sourceByID    map[string]int32
	everydayNames map[string]bool // keys of sourcesByName that are ordinary words too
	provided      map[*service]provision

	boards sync.Pool
}

type tool struct {
	source int32
	read   bool
}

type source struct {
	id         string
	first, end int32
	label      []string            // the words of its ID and title
	synonyms   map[string][]string // by stem
}

// postings lists the tools that use any word with one stem.
type postings struct {
	stem   string
	rarity float32
	list   []posting
}

type posting struct {
	tool      int32
	strength  float32 // the word's frequency, saturated
	nameShare uint8   // how much of the tool's name the word is, out of wholeName
	places    place
}

const wholeName = math.MaxUint8

// NewIndex indexes the sources. Their order, and that of their entries, is the
// catalog order.
func NewIndex(sources []Source) *Index {
	ix := &Index{
		byStem:        map[string]*postings{},
		byWord:        map[string]*postings{},
		byName:        map[string][]int32{},
		sourcesByName: map[string][]int32{},
		sourceByID:    map[string]int32{},
	}
	for _, s := range sources {
		ix.addSource(s)
	}
	ix.weigh()
	slices.Sort(ix.words)
	ix.everydayNames = ix.findEverydayNames()
	ix.provided = ix.providedServices(sources)
	ix.boards.New = func() any { return newScoreboard(ix) }
	return ix
}

func (ix *Index) addSource(s Source) {
	number, first := int32(len(ix.sources)), int32(len(ix.tools))
	ix.sourceByID[s.ID] = number
	var label field
	for _, key := range slices.Compact([]string{nameKey(s.ID), nameKey(s.Title)}) {
		if key != "" {
			ix.sourcesByName[key] = append(ix.sourcesByName[key], number)
			label.addWord(key)
		}
	}
	label.addProse(s.ID+" "+s.Title, &label)
	slices.Sort(label.words)
	label.words = slices.Compact(label.words)
	src := source{s.ID, first, first + int32(len(s.Entries)), label.words, synonymStems(s.Synonyms)}
	if ix.sources = append(ix.sources, src); len(s.Synonyms) > 0 {
		ix.withSynonyms = append(ix.withSynonyms, src)
	}

	for _, entry := range s.Entries {
		id := int32(len(ix.tools))
		ix.tools = append(ix.tools, tool{number, entry.Read})
		ix.names = append(ix.names, entry.Doc.name)
		if key := entry.Doc.key; key != "" {
			ix.byName[key] = append(ix.byName[key], id)
		}
		entry.Doc.each(func(word string, u use) { ix.post(id, word, u) })
		for _, word := range label.words {
			ix.post(id, word, use{connectorWeight, inConnector})
		}
	}
}

func (ix *Index) post(id int32, word string, u use) {
	p := ix.byWord[word]
	if p == nil {
		root := stem(word)
		if p = ix.byStem[root]; p == nil {
			p = &postings{stem: root}
			ix.byStem[root] = p
		}
		ix.byWord[word] = p
		ix.words = append(ix.words, word)
	}
	if n := len(p.list); n == 0 || p.list[n-1].tool != id {
		p.list = append(p.list, posting{tool: id})
	}
	last := &p.list[len(p.list)-1]
	last.strength += u.frequency
	last.places |= u.places
}

// weigh turns frequencies into scores, once every tool is posted.
func (ix *Index) weigh() {
	nameLengths := make([]int32, len(ix.tools))
	for _, p := range ix.byStem {
		p.list = slices.Clone(p.list) // without the room that appending left
		for _, post := range p.list {
			if post.tellsNameApart(p.stem) {
				nameLengths[post.tool]++
			}
		}
	}
	for _, p := range ix.byStem {
		p.rarity = ix.rarity(p.list)
		for i := range p.list {
			post := &p.list[i]
			post.strength = post.strength * (saturation + 1) / (post.strength + saturation)
			if post.tellsNameApart(p.stem) {
				post.nameShare = uint8(wholeName / nameLengths[post.tool])
			}
		}
	}
}

// tellsNameApart leaves out the words of a name that no query need repeat.
func (p posting) tellsNameApart(stem string) bool {
	return p.places&(inName|inConnector) == inName && !stopWords[stem]
}

func (ix *Index) rarity(list []posting) float32 {
	sources, last := 0, int32(anySource)
	for _, post := range list {
		if source := ix.tools[post.tool].source; source != last {
			sources, last = sources+1, source
		}
	}
	return (1-connectorRarityShare)*inverseFrequency(len(list), len(ix.tools)) +
		connectorRarityShare*inverseFrequency(sources, len(ix.sources))
}

func inverseFrequency(count, total int) float32 {
	return float32(math.Log(1 + (float64(total-count)+0.5)/(float64(count)+0.5)))
}

func (ix *Index) hit(id int32) Hit {
	source := ix.tools[id].source
	return Hit{int(source), int(id - ix.sources[source].first)}
}
