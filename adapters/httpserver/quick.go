package httpserver

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"net/url"
	"runtime/debug"
	"strings"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/net/http/httpguts"

	"github.com/connecta/connecta/adapters/web"
)

const lastChunk = "0\r\n\r\n"

// serveQuickly runs the handler on fasthttp's own goroutine. The library's
// adaptor would start another for each request, and never notices a hang-up.
func (s *Server) serveQuickly(ctx *fasthttp.RequestCtx) {
	c := connOf(ctx)
	request := c.plainRequest(ctx)
	if request == nil {
		c.handOver()
		return
	}
	c.beginRequest()
	defer c.endRequest()
	w := &quickResponse{conn: c, response: &ctx.Response, header: make(http.Header, 8)}
	if ctx.Request.ConnectionClose() {
		ctx.SetConnectionClose()
	}
	defer func() {
		if cause := recover(); cause != nil {
			s.logger.Error("a request's handler panicked", "request", w.header.Get(web.RequestIDHeader), "cause", cause, "stack", string(debug.Stack()))
			_ = c.Close()
		}
	}()
	s.handler.ServeHTTP(w, request)
	if w.WriteHeader(http.StatusOK); w.streaming {
		_ = w.send(lastChunk)
		c.answered = true
	}
}

// plainRequest returns the request if it is an HTTP/1.1 POST, has ordinary
// headers and is exactly the bytes that were read. Otherwise it returns nil.
func (c *conn) plainRequest(ctx *fasthttp.RequestCtx) *http.Request {
	body := ctx.Request.Body()
	end := bytes.Index(c.request, []byte("\r\n\r\n"))
	if !ctx.IsPost() || !ctx.Request.Header.IsHTTP11() || ctx.Request.Header.ContentLength() != len(body) || end < 0 || end+4+len(body) != len(c.request) {
		return nil
	}
	target, err := url.ParseRequestURI(string(ctx.Request.Header.RequestURI()))
	if err != nil || target.Host != "" {
		return nil
	}
	// fasthttp's own view drops repeats of some headers, which a handler must see.
	_, lines, _ := strings.Cut(string(c.request[:end]), "\r\n")
	values := make([]string, 0, strings.Count(lines, "\n")+1)
	header := make(http.Header, cap(values))
	for line := range strings.SplitSeq(lines, "\r\n") {
		name, value, found := strings.Cut(line, ":")
		name, values = textproto.CanonicalMIMEHeaderKey(name), append(values, textproto.TrimString(value))
		if !found || header[name] != nil || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil
		}
		header[name] = values[len(values)-1 : len(values) : len(values)]
	}
	host := header.Get("Host")
	if host == "" || !httpguts.ValidHostHeader(host) || header["Transfer-Encoding"] != nil || header["Expect"] != nil || header["Upgrade"] != nil {
		return nil
	}
	delete(header, "Host")
	request := http.Request{
		Method: http.MethodPost, URL: target, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: header, Host: host,
		Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)), RemoteAddr: c.remoteAddress, TLS: c.secure,
	}
	return request.WithContext(c.ctx)
}

// quickResponse gathers a response for fasthttp to send. Once it is flushed it
// writes to the connection itself, in chunks.
type quickResponse struct {
	conn      *conn
	response  *fasthttp.Response
	header    http.Header
	begun     bool
	streaming bool
}

func (w *quickResponse) Header() http.Header { return w.header }

func (w *quickResponse) WriteHeader(status int) {
	if w.begun {
		return
	}
	w.begun = true
	w.response.SetStatusCode(status)
	for name, values := range w.header {
		for _, value := range values {
			w.response.Header.Add(name, value)
		}
	}
}

func (w *quickResponse) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	w.response.AppendBody(p)
	return len(p), nil
}

// Flush implements http.Flusher.
func (w *quickResponse) Flush() { _ = w.FlushError() }

// FlushError is what http.ResponseController calls, to learn of a failed write.
func (w *quickResponse) FlushError() error {
	if w.WriteHeader(http.StatusOK); w.response.StatusCode() == http.StatusNoContent || w.response.StatusCode() == http.StatusNotModified {
		return nil // there is no body to send in chunks
	}
	return w.send("")
}

// send writes what has gathered, and then an ending.
func (w *quickResponse) send(ending string) error {
	var out []byte
	if !w.streaming {
		w.streaming = true
		w.response.Header.SetContentLength(-1)
		out = w.response.Header.Header()
	}
	if body := w.response.Body(); len(body) > 0 {
		out = fmt.Appendf(out, "%x\r\n%s\r\n", len(body), body)
	}
	_ = w.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	_, err := w.conn.Write(append(out, ending...))
	if err != nil {
		_ = w.conn.Close()
	}
	w.response.ResetBody()
	return err
}
