package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// The kinds of document.
const (
	jsonKind       = "json"
	proseKind      = "prose"
	structuredKind = "structured" // JSON, sent as structured content too
	leakyKind      = "leaky"      // JSON that echoes downstreamSecret
)

// downstreamSecret is what the gateway sends to the downstream, and must look for in every result.
const downstreamSecret = "bk7Qx2Lm9ZrT4vWc8NdY3hJf6PsA1eGu5KoR0iXb"

// document is a made-up result, the same in every run, of a little under a size.
type document struct {
	Kind  string `json:"kind"`
	Bytes int    `json:"bytes"`
}

func (d document) text() string {
	switch d.Kind {
	case proseKind:
		return newWriter().prose(d.Bytes)
	case leakyKind:
		return listOf(records(d.Bytes, downstreamSecret))
	}
	return listOf(records(d.Bytes, ""))
}

func listOf(records []string) string {
	return fmt.Sprintf(`{"total":%d,"hasMore":false,"items":[%s]}`, len(records), strings.Join(records, ","))
}

// records returns as many tickets as fit a size. Every fourth quotes the secret, if there is one.
func records(bytes int, secret string) (list []string) {
	const envelope = 50
	for w, used := newWriter(), envelope; ; {
		record := w.ticket(len(list))
		if secret != "" && len(list)%4 == 0 {
			record = `{"request":"curl -H 'Authorization: Bearer ` + secret + `'",` + record[1:]
		}
		if used += len(record) + 1; used > bytes {
			return list
		}
		list = append(list, record)
	}
}

var (
	commonWords = strings.Fields(`the a of to and in that it is was for on with as not after before when because
		customer request failed again invoice export deploy timeout database retry queue shipped refund account
		we they could should already still only between migration dashboard latency yesterday approved missing`)
	oddWords = []string{
		"café", "naïve", "Zürich", "São Paulo", "東京の倉庫", "ошибка", "🚀", "👍🏽", "—", "“soon”", "€1.299,00", "100%",
		`"urgent"`, `C:\Users\ops\export.csv`, "<b>bold</b>", "R&D", "`SELECT *`", "https://example.com/a%20b?q=1&r=%C3%A9", "\t", "\n- ",
	}
	authors = []string{"Ada Okafor", "José Muñoz", "李娜", "Søren Åberg", "Priya Nair", "Tom O'Neill"}
	states  = []string{"open", "pending", "solved", "closed"}
)

// writer makes up text from a fixed seed.
type writer struct{ *rand.Rand }

func newWriter() writer { return writer{rand.New(rand.NewPCG(1, 2))} }

func (w writer) pick(from []string) string { return from[w.IntN(len(from))] }

// sentence has about one odd word in twelve.
func (w writer) sentence() string {
	words := make([]string, 4+w.IntN(14))
	for i := range words {
		if words[i] = w.pick(commonWords); w.IntN(12) == 0 {
			words[i] = w.pick(oddWords)
		}
	}
	return strings.Join(words, " ") + "."
}

func (w writer) prose(bytes int) string {
	var text strings.Builder
	for {
		next := w.sentence() + w.pick([]string{" ", " ", " ", "\n", "\n\n## "})
		if text.Len()+len(next) > bytes {
			return text.String()
		}
		text.WriteString(next)
	}
}

func (w writer) person() string {
	return fmt.Sprintf(`{"id":%d,"name":%s,"email":"user%d@example.com","staff":%t}`, w.IntN(1e6), quote(w.pick(authors)), w.IntN(500), w.IntN(3) == 0)
}

func (w writer) moment() string {
	return fmt.Sprintf(`"2026-%02d-%02dT%02d:%02d:00Z"`, 1+w.IntN(12), 1+w.IntN(28), w.IntN(24), w.IntN(60))
}

func (w writer) ticket(n int) string {
	comments := make([]string, n%3)
	for i := range comments {
		comments[i] = fmt.Sprintf(`{"by":%s,"at":%s,"body":%s}`, w.person(), w.moment(), quote(w.sentence()+"\n\n"+w.sentence()))
	}
	return fmt.Sprintf(`{"id":"%016x","number":%d,"title":%s,"state":%q,"score":%g,"author":%s,"labels":[%q,%q],`+
		`"created":%s,"closed":null,"fields":{"sla":{"hours":%d,"breached":%t}},"comments":[%s]}`,
		w.Uint64(), 1000+n, quote(w.sentence()), w.pick(states), float64(w.IntN(10_000))/100, w.person(), w.pick(commonWords), w.pick(commonWords),
		w.moment(), w.IntN(96), w.IntN(9) == 0, strings.Join(comments, ","))
}
