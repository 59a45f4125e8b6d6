package httpapi

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/connecta/connecta/adapters/connpool"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
)

// readHeaders are the response headers that this package reads.
var readHeaders = []string{"Content-Type", "Content-Encoding", "Link", headerRemaining, headerReset}

// Answer is a whole response with a 2xx status.
type Answer struct {
	Status int
	// MediaType is in lower case, without parameters. It may be empty.
	MediaType string
	// Link is that header, which some APIs page by.
	Link string
	// Body is decompressed, and in UTF-8 if it named another character set.
	Body []byte
	// JSON is the body, checked and indexed, if it is JSON.
	JSON rawjson.Value

	buffer *[]byte
}

const maxPooledBytes = 1 << 20

// buffers hold answers, each of which is copied into a result and then done with.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (a *Answer) release() {
	if a != nil {
		buffers.Put(a.buffer)
	}
}

func readAnswer(ctx context.Context, response *http.Response, limit int) (*Answer, *call.Fault) {
	buffer := buffers.Get().(*[]byte)
	body, err := readBody(response, limit, buffer)
	switch {
	case errors.Is(err, connpool.ErrTooLarge):
		return nil, &call.Fault{Cause: call.Oversized, Sent: true, Detail: fmt.Sprintf("the answer is over %d bytes (maxResponseBytes)", limit)}
	case errors.Is(err, errEncoding), errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum):
		return nil, malformed("the answer could not be decompressed")
	case err != nil:
		return nil, connpool.Broken(ctx, err, true)
	}
	a := &Answer{Status: response.StatusCode, Link: strings.Join(response.Header["Link"], ", "), buffer: buffer}
	a.MediaType, a.Body = inUTF8(response.Header.Get("Content-Type"), body)
	if isJSON(a.MediaType) || a.MediaType == "" {
		a.JSON, _ = rawjson.ParseDocument(bytes.TrimPrefix(a.Body, []byte("\ufeff")))
	}
	return a, nil
}

var errEncoding = errors.New("the body has an encoding that was not asked for")

// readBody returns no more than limit bytes, and reads no more, compressed or not.
// They may be in the buffer.
func readBody(response *http.Response, limit int, buffer *[]byte) ([]byte, error) {
	length, encoding := response.ContentLength, strings.ToLower(response.Header.Get("Content-Encoding"))
	plain := encoding == "" || encoding == "identity"
	switch {
	case length == 0:
		return nil, nil
	case length > int64(limit):
		return nil, connpool.ErrTooLarge
	case plain && length > 0:
		body, err := connpool.ReadDeclared(*buffer, response.Body, int(length))
		if length <= maxPooledBytes {
			*buffer = body
		}
		return body, err
	case !plain && encoding != "gzip" && encoding != "x-gzip":
		return nil, errEncoding
	}
	wire := &io.LimitedReader{R: response.Body, N: int64(limit) + 1}
	var from io.Reader = wire
	if !plain {
		unzipped, err := gzip.NewReader(wire)
		if errors.Is(err, io.EOF) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		from = io.LimitReader(unzipped, int64(limit)+1)
	}
	body, err := io.ReadAll(from)
	if len(body) > limit || wire.N == 0 {
		return body, connpool.ErrTooLarge
	}
	return body, err
}

// inUTF8 returns a Content-Type's media type, and the body without its character set.
func inUTF8(contentType string, body []byte) (mediaType string, _ []byte) {
	if contentType == JSON || contentType == JSON+"; charset=utf-8" {
		return JSON, body
	}
	mediaType, params, _ := mime.ParseMediaType(contentType)
	if charset, err := htmlindex.Get(params["charset"]); err == nil && !strings.EqualFold(params["charset"], "utf-8") {
		body, _ = charset.NewDecoder().Bytes(body) // it replaces what it cannot read
	}
	return mediaType, body
}

func isJSON(mediaType string) bool { return mediaType == JSON || strings.HasSuffix(mediaType, "+json") }

func malformed(detail string) *call.Fault {
	return &call.Fault{Cause: call.Malformed, Sent: true, Detail: detail}
}

// judge refuses a success that the API itself is unlikely to have given. A web
// page in answer to a write is what a proxy's sign-in looks like.
func (a *Answer) judge(r *Request, write bool) *call.Fault {
	switch {
	case len(a.Body) == 0 || a.JSON.Exists():
		return nil
	case isJSON(a.MediaType):
		return malformed("the answer is not valid JSON")
	case r.WantsJSON || write && a.MediaType == "text/html":
		return malformed("the answer is in an unexpected media type")
	}
	return nil
}

func (a *Answer) isMedia() bool {
	return strings.HasPrefix(a.MediaType, "audio/") || strings.HasPrefix(a.MediaType, "image/") && a.MediaType != "image/svg+xml"
}

func (a *Answer) isText() bool {
	return strings.HasPrefix(a.MediaType, "text/") || !a.isMedia() && utf8.Valid(a.Body) && !slices.Contains(a.Body, 0)
}

// Data returns any body as JSON: itself, a string for text, null for none, or
// else {mediaType, bytes, base64}.
func (a *Answer) Data() rawjson.Value {
	switch {
	case a.JSON.Exists():
		return a.JSON
	case len(a.Body) == 0:
		return rawjson.Trusted([]byte("null"))
	case a.isText():
		return rawjson.Trusted(rawjson.AppendString(nil, a.Body))
	}
	return rawjson.Trusted(fmt.Appendf(nil, `{"mediaType":%s,"bytes":%d,"base64":"%s"}`,
		rawjson.AppendString(nil, a.MediaType), len(a.Body), base64.StdEncoding.EncodeToString(a.Body)))
}

// Result returns the body as a tool's result. An image or a sound is a block
// that a client can show, and no body at all is {"ok":true}.
func (a *Answer) Result() rawjson.Value {
	switch kind, _, _ := strings.Cut(a.MediaType, "/"); {
	case len(a.Body) == 0:
		return JSONResult(nil, rawjson.Trusted([]byte(`{"ok":true}`)), nil)
	case a.JSON.Exists():
	case a.isMedia():
		return rawjson.Trusted(fmt.Appendf(nil, `{"content":[{"type":"%s","mimeType":%s,"data":"%s"}]}`,
			kind, rawjson.AppendString(nil, a.MediaType), base64.StdEncoding.EncodeToString(a.Body)))
	case a.isText():
		return rawjson.Trusted(slices.Concat([]byte(`{"content":[{"type":"text","text":`), a.Data().Raw, []byte(`}]}`)))
	}
	return JSONResult(nil, a.Data(), nil)
}

// JSONResult returns a tool's result: a value, inside any compact JSON of our own.
func JSONResult(before []byte, value rawjson.Value, after []byte) rawjson.Value {
	return rawjson.ObjectOf("structuredContent", before, value, after)
}
