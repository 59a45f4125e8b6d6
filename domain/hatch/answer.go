package hatch

import (
	"strconv"
	"strings"

	"github.com/connecta/connecta/domain/rawjson"
)

const incomplete = "The API has more, but gave no usable way to ask for it. This result is incomplete."

// Answer is a success as the API gave it.
type Answer struct {
	Status int
	// Link is that header.
	Link string
	// Data is the body as checked JSON.
	Data rawjson.Value
}

// Words returns the body of a failure without what is withheld. One that is not
// whole JSON is cut before the first name that could be.
func (r *Request) Words(body string) string {
	if parsed, err := rawjson.Parse([]byte(body)); err == nil {
		return string(r.op.withheld.from(parsed).Raw)
	}
	for _, mark := range r.op.withheld.marks {
		body, _, _ = strings.Cut(body, string(mark))
	}
	return body
}

// Result returns the pieces of the tool's answer, which join into one JSON object.
func (r *Request) Result(answer Answer) (before []byte, data rawjson.Value, after []byte) {
	data = r.op.withheld.from(answer.Data)
	var rest struct {
		Page           *page    `json:"page,omitzero"`
		IdempotencyKey string   `json:"idempotencyKey,omitempty"`
		Warnings       []string `json:"warnings,omitempty"`
	}
	if r.fields != nil {
		var narrowed []byte
		narrowed, rest.Warnings = narrow(data.Raw, r.fields)
		data = rawjson.Trusted(narrowed)
	}
	if r.tool == Read {
		rest.Page = r.pageOf(answer.Data, answer.Link)
	}
	if rest.Page != nil && rest.Page.HasMore && rest.Page.NextCursor == "" {
		rest.Warnings = append(rest.Warnings, incomplete)
	}
	ending := []byte("}")
	if rest.IdempotencyKey = r.Idempotency.Value; rest.Page != nil || rest.IdempotencyKey != "" || rest.Warnings != nil {
		ending = rawjson.Marshal(rest)
		ending[0] = ','
	}
	return []byte(`{"status":` + strconv.Itoa(answer.Status) + `,"data":`), data, ending
}
