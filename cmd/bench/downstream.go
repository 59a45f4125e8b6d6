package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"sync"
)

func runDownstream(ctx context.Context, args []string, out io.Writer) error {
	flags := newFlags()
	listen := flags.String("listen", anyPort, "the loopback `address` to serve")
	identity := tlsFlag(flags)
	stdio := flags.Bool("stdio", false, "serve on stdin and stdout, until stdin closes")
	folder := flags.String("catalogs", "", "serve this `folder`'s <id>.json at /mcp/<id>, in place of generated tools")
	if err := parse(flags, args, 0); err != nil {
		return err
	}
	if *stdio {
		defer context.AfterFunc(ctx, func() { os.Exit(0) })() // a read of stdin cannot be cancelled
		return serveLines(os.Stdin, out)
	}
	if *folder == "" {
		return serve(ctx, *listen, *identity, newDownstream(generatedCatalogs()), out)
	}
	catalogs, err := readCatalogs(*folder)
	if err != nil {
		return err
	}
	return serve(ctx, *listen, *identity, newDownstream(catalogs), out)
}

// newDownstream is an MCP server of both eras that does as little as it can.
// The tools that the cases call are at /mcp, and each catalog at /mcp/<id>.
func newDownstream(catalogs map[string]catalog) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /mcp", workTools)
	handleAPI(mux)
	handleGuarded(mux)
	mux.HandleFunc("POST /drifting/mcp", serveDrifting)
	for id, tools := range catalogs {
		mux.Handle("POST /mcp/"+id, tools)
	}
	return mux
}

var replyBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (c catalog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, ok := readBody(w, r)
	if !ok {
		return
	}
	buffer := replyBuffers.Get().(*[]byte)
	defer replyBuffers.Put(buffer)
	message := parseRequest(body)
	switch *buffer = c.answer((*buffer)[:0], message); {
	case len(*buffer) == 0:
		w.WriteHeader(http.StatusAccepted)
	case message.Params.Arguments.Stream:
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, "event: message\ndata: %s\n\n", *buffer)
		_ = http.NewResponseController(w).Flush()
	default:
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(*buffer)))
		_, _ = w.Write(*buffer)
	}
}

func serveLines(in io.Reader, out io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxBodyBytes)
	var reply []byte
	for lines.Scan() {
		if reply = workTools.answer(reply[:0], parseRequest(lines.Bytes())); len(reply) == 0 {
			continue
		}
		reply = append(reply, '\n')
		if _, err := out.Write(reply); err != nil {
			return err
		}
	}
	return lines.Err()
}

type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		Name      string        `json:"name"`
		URI       string        `json:"uri"`
		Arguments workArguments `json:"arguments"`
		Meta      struct {
			Version string `json:"io.modelcontextprotocol/protocolVersion"`
		} `json:"_meta"`
	} `json:"params"`
}

const (
	serverInfo   = `{"name":"bench","version":"1"}`
	capabilities = `"capabilities":{"tools":{},"resources":{},"extensions":{"io.modelcontextprotocol/skills":{}}}`
	cacheHint    = `"ttlMs":3600000,"cacheScope":"public"`
)

func (c catalog) cacheHint() string {
	if c.isFleeting {
		return `"ttlMs":0,"cacheScope":"public"`
	}
	return cacheHint
}

// parseRequest gives a malformed message no method.
func parseRequest(message []byte) (r request) {
	if json.Unmarshal(message, &r) != nil {
		r.Method = ""
	}
	return r
}

// answer appends the reply to one message, or nothing to a notification.
func (c catalog) answer(reply []byte, r request) []byte {
	if r.Method == "" {
		return appendError(reply, r.ID, -32600, "invalid request")
	}
	if r.ID == nil {
		return reply
	}
	result := append(append(append(reply, `{"jsonrpc":"2.0","id":`...), r.ID...), `,"result":{`...)
	switch r.Method {
	case "initialize":
		result = append(result, `"protocolVersion":"`+legacy+`",`+capabilities+`,"serverInfo":`+serverInfo...)
	case "server/discover":
		result = append(result, `"supportedVersions":["`+modern+`","`+legacy+`"],`+capabilities+`,`+
			`"_meta":{"io.modelcontextprotocol/serverInfo":`+serverInfo+`},`+cacheHint...)
	case "ping":
		return append(result, "}}"...)
	case "tools/list":
		result = append(append(append(result, `"tools":`...), c.tools...), ","+c.cacheHint()...)
	case "tools/call":
		var ok bool
		if result, ok = appendWork(result, r.Params.Name, r.Params.Arguments); !ok {
			return appendError(reply, r.ID, -32602, "unknown tool or bad arguments")
		}
	default:
		members, ok := skillAnswers()[[2]string{r.Method, r.Params.URI}]
		if !ok {
			return appendError(reply, r.ID, -32601, "method not found")
		}
		result = append(append(result, members...), ","+cacheHint...)
	}
	if r.Params.Meta.Version == modern {
		result = append(result, `,"resultType":"complete"`...)
	}
	return append(result, "}}"...)
}

func appendError(reply []byte, id json.RawMessage, code int, message string) []byte {
	if id == nil {
		id = json.RawMessage("null")
	}
	return fmt.Appendf(reply, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, id, code, message)
}
