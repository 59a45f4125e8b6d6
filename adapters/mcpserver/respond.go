package mcpserver

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/rawjson"
)

const (
	mediaJSON   = "application/json"
	mediaStream = "text/event-stream"
	acceptBoth  = mediaJSON + ", " + mediaStream

	metaServerInfo = "io.modelcontextprotocol/serverInfo"

	// smallBody fits net/http's buffer, and so gets its Content-Length there.
	smallBody = 2048
	// A body past largeBody can fill the socket. A client that stops reading it
	// has writeStall before it loses its permit.
	largeBody  = 64 << 10
	writeStall = time.Minute
)

var contentJSON = []string{mediaJSON}

// accepts is the forms of answer that a client takes. The specification has it
// list both, but real clients list one or none.
type accepts struct{ json, stream bool }

func parseAccept(values []string) (a accepts) {
	if len(values) == 1 && values[0] == acceptBoth {
		return accepts{true, true}
	}
	list := strings.ToLower(strings.Join(values, ","))
	if strings.TrimSpace(list) == "" {
		return accepts{json: true}
	}
	for entry := range strings.SplitSeq(list, ",") {
		media, parameters, _ := strings.Cut(entry, ";")
		if _, weight, ok := strings.Cut(parameters, "q="); ok && strings.Trim(weight, "0. ") == "" {
			continue
		}
		switch strings.TrimSpace(media) {
		case mediaJSON, "application/*", "*/*":
			a.json = true
		case mediaStream, "text/*":
			a.stream = true
		}
	}
	return a
}

// respond sends the one JSON-RPC message that ends the exchange, in parts
// that are cut between values.
func (x *exchange) respond(status int, message ...[]byte) {
	if status >= http.StatusBadRequest {
		x.noteRefusal(status)
	}
	if x.streaming || status == http.StatusOK && !x.accepts.json {
		x.sendEvent(message...)
		return
	}
	header, size := x.w.Header(), 0
	for _, part := range message {
		size += len(part)
	}
	header["Content-Type"] = contentJSON
	if size > smallBody {
		header["Content-Length"] = []string{strconv.Itoa(size)}
	}
	if size > largeBody {
		x.boundWrite()
	}
	x.w.WriteHeader(status)
	for _, part := range message {
		_, _ = x.w.Write(part) // a client that has gone cannot be told
	}
}

func (x *exchange) sendEvent(message ...[]byte) {
	if !x.streaming {
		x.streaming = true
		x.w.Header().Set("Content-Type", mediaStream)
		x.w.Header().Set("Cache-Control", "no-cache, no-transform")
		x.w.Header().Set("X-Accel-Buffering", "no")
	}
	x.boundWrite()
	_, _ = x.w.Write([]byte("event: message\ndata: "))
	for _, part := range message {
		_, _ = x.w.Write(rawjson.OneLine(part))
	}
	_, _ = x.w.Write([]byte("\n\n"))
}

// boundWrite sets a deadline that net/http clears when the request ends.
func (x *exchange) boundWrite() {
	_ = http.NewResponseController(x.w).SetWriteDeadline(time.Now().Add(writeStall))
}

var replyBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (x *exchange) respondWithReply(id []byte, reply commands.Reply) {
	x.toolFailed = reply.IsError
	buffer := replyBuffers.Get().(*[]byte)
	b := append(append((*buffer)[:0], `{"jsonrpc":"2.0","id":`...), id...)
	b = append(b, `,"result":`...)
	if content, place := reply.Content, len(b)+len(contentOpening); len(content) > largeBody {
		reply.Content = nil // it is written from where it lies
		b = append(x.appendReply(b, reply), '}')
		x.respond(http.StatusOK, b[:place], content, b[place:])
	} else {
		b = append(x.appendReply(b, reply), '}')
		x.respond(http.StatusOK, b)
	}
	if cap(b) <= largeBody {
		*buffer = b
		replyBuffers.Put(buffer)
	}
}

const contentOpening = `{"content":`

// appendReply splices a reply into a CallToolResult, without reading it.
func (x *exchange) appendReply(b []byte, reply commands.Reply) []byte {
	if reply.InputRequests != nil {
		b = append(append(b, `{"resultType":"input_required","inputRequests":`...), reply.InputRequests...)
		b = rawjson.AppendString(append(b, `,"requestState":`...), reply.RequestState)
		return append(x.appendMeta(b, ""), '}')
	}
	b = reply.AppendContent(append(b, contentOpening...))
	if reply.Structured != nil {
		b = append(append(b, `,"structuredContent":`...), reply.Structured...)
	}
	if reply.IsError {
		b = append(b, `,"isError":true`...)
	}
	return x.closeResult(b, reply.Format)
}

// closeResult ends a result object that already has a member.
func (x *exchange) closeResult(b []byte, format string) []byte {
	if x.modern {
		b = append(b, `,"resultType":"complete"`...)
	}
	return append(x.appendMeta(b, format), '}')
}

func (x *exchange) appendMeta(b []byte, format string) []byte {
	if format == "" && !x.modern {
		return b
	}
	b = append(b, `,"_meta":{`...)
	if format != "" {
		b = append(append(append(b, `"dev.connecta/format":"`...), format...), `",`...)
	}
	if x.modern {
		b = append(append(append(b, `"`+metaServerInfo+`":`...), rawjson.Marshal(x.Deployment.ServerInfo())...), ',')
	}
	return append(b[:len(b)-1], '}')
}
