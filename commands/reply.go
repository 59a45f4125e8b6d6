package commands

import (
	"bytes"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
)

// Reply is the result of one of the gateway's own tools, as raw JSON.
type Reply struct {
	// Content is an array of blocks.
	Content []byte
	// JSON, when set, stands for a Content of one text block that holds it. It is
	// compact, and is quoted only as the reply is written, which saves a copy.
	JSON []byte
	// Structured is nil when the reply is its content alone.
	Structured []byte
	// Format says whether a downstream's content is "json" or "text".
	Format  string
	IsError bool

	// InputRequests, when set, makes the reply a request for input and nothing else.
	InputRequests []byte
	RequestState  string
}

// AppendContent appends the array of blocks.
func (r *Reply) AppendContent(b []byte) []byte {
	if r.JSON == nil {
		return append(b, r.Content...)
	}
	return append(rawjson.AppendAsString(append(b, textOpening...), r.JSON), "}]"...)
}

const textOpening = `[{"type":"text","text":`

// Structured returns a value twice over, as structured content and as text,
// since clients differ in which they show. Any further blocks follow the text.
func Structured(value any, blocks ...rawjson.Value) Reply {
	return twice(rawjson.Marshal(value), blocks)
}

func twice(compact []byte, blocks []rawjson.Value) Reply {
	content := append(rawjson.AppendAsString([]byte(textOpening), compact), '}')
	for _, block := range blocks {
		content = append(append(content, ','), block.Raw...)
	}
	return Reply{Content: append(content, ']'), Structured: compact}
}

func textContent(text []byte) []byte {
	return append(rawjson.AppendString([]byte(textOpening), text), "}]"...)
}

// Failed is the reply of a tool that failed before any call began.
func Failed(err *call.Error) Reply { return envelope{Error: err}.reply() }

// envelope is a direct call's failure, or its success in value mode.
type envelope struct {
	OK         bool          `json:"ok"`
	Format     string        `json:"format,omitempty"`
	Error      *call.Error   `json:"error,omitzero"`
	DurationMs int64         `json:"durationMs"`
	Attempts   int           `json:"attempts"`
	Timing     *timingReport `json:"timing,omitzero"`
}

type timingReport struct {
	CatalogMs          int64 `json:"catalogMs"`
	AdmissionMs        int64 `json:"admissionMs"`
	ConnectorMs        int64 `json:"connectorMs"`
	ResultProcessingMs int64 `json:"resultProcessingMs"`
	TotalMs            int64 `json:"totalMs"`
}

// reply is that of a failure.
func (e envelope) reply() Reply {
	reply := Structured(e)
	reply.IsError = true
	return reply
}

// success splices in data that is compact already, which Marshal would read again.
func (e envelope) success(data []byte, format string, media []rawjson.Value) Reply {
	const opening = `{"ok":true`
	e.OK, e.Format = true, format
	return twice(bytes.Join([][]byte{[]byte(opening + `,"data":`), data, rawjson.Marshal(e)[len(opening):]}, nil), media)
}
