package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// The two eras of MCP: with a handshake, and with metadata on every request.
const (
	legacy = "2025-11-25"
	modern = "2026-07-28"
)

const (
	callTimeout = 30 * time.Second
	modernMeta  = `"_meta":{"io.modelcontextprotocol/protocolVersion":"` + modern + `",` +
		`"io.modelcontextprotocol/clientInfo":` + serverInfo + `,"io.modelcontextprotocol/clientCapabilities":{}}`
)

// endpoint is an MCP URL and how to speak to it.
type endpoint struct {
	url     string
	headers []string // each "Name: value"
	era     string
	trust   *x509.CertPool // for an https URL
	// bridge, if set, makes the process that each client speaks to in place of the URL.
	bridge func() *exec.Cmd
}

// client is one caller with its own connection and session. It writes requests
// straight to the connection, because http.Transport's goroutines and header
// maps would cost as much as the gateway that it measures.
type client struct {
	endpoint
	target  *url.URL
	path    string
	head    string // sent with every request
	conn    net.Conn
	process *exec.Cmd // the bridge
	reader  *bufio.Reader
	lastID  int64
	out     []byte
	in      bytes.Buffer
	checker checker
}

func connect(e endpoint) (*client, error) {
	target, err := loopbackURL(e.url)
	if err != nil {
		return nil, err
	}
	// Long ids are unlikely to recur by chance in a reply, which checker relies on for speed.
	c := &client{endpoint: e, target: target, path: target.RequestURI(), lastID: 7_000_000_000}
	if e.bridge != nil {
		if err := c.startBridge(); err != nil {
			return nil, err
		}
	}
	for _, header := range append([]string{"Host: " + target.Host, "Content-Type: application/json", "Accept: application/json, text/event-stream"}, e.headers...) {
		c.head += header + "\r\n"
	}
	if e.era == modern {
		c.head += "MCP-Protocol-Version: " + modern + "\r\n"
	} else if err := c.handshake(); err != nil {
		c.close()
		return nil, fmt.Errorf("initialize: %w", err)
	}
	return c, nil
}

var initialize = operation{method: "initialize", args: `"protocolVersion":"` + legacy + `","capabilities":{},"clientInfo":` + serverInfo}

func (c *client) handshake() error {
	var result struct{ ProtocolVersion string }
	if err := c.request(initialize, &result); err != nil {
		return err
	}
	c.head += "MCP-Protocol-Version: " + result.ProtocolVersion + "\r\n"
	_, err := c.post("", `{"jsonrpc":"2.0","method":"notifications/initialized"}`, false)
	return err
}

func (c *client) close() {
	if c.conn != nil {
		_ = c.conn.Close()
		c.conn = nil
	}
	if c.process != nil {
		_ = c.process.Wait() // the end of its input ends it
	}
}

// perform makes a request and verifies its reply.
func (c *client) perform(op operation) error {
	if op.method == http.MethodGet {
		return c.get(op)
	}
	id, reply, err := c.send(op)
	if err != nil {
		return err
	}
	return c.checker.check(reply, id, op)
}

func (c *client) request(op operation, result any) error {
	id, reply, err := c.send(op)
	if err != nil {
		return err
	}
	raw, err := resultOf(reply, id)
	if err != nil {
		return err
	}
	return json.Unmarshal(raw, result)
}

// send posts a request. The reply is valid until the next one.
func (c *client) send(op operation) (id string, reply []byte, err error) {
	method, params := op.method, op.args
	if method == "" {
		method, params = "tools/call", `"name":"`+op.name+`","arguments":`+op.args
	}
	c.lastID++
	id = strconv.FormatInt(c.lastID, 10)
	var headers string
	if c.era == modern {
		headers = "Mcp-Method: " + method + "\r\n"
		if op.name != "" {
			headers += "Mcp-Name: " + op.name + "\r\n"
		}
		params = strings.TrimPrefix(params+","+modernMeta, ",")
	}
	reply, err = c.post(headers, `{"jsonrpc":"2.0","id":`+id+`,"method":"`+method+`","params":{`+params+`}}`, true)
	return id, reply, err
}

func (c *client) post(headers, body string, isRequest bool) ([]byte, error) {
	if c.bridge != nil {
		return c.sendLine(body, isRequest)
	}
	c.out = fmt.Appendf(c.out[:0], "POST %s HTTP/1.1\r\n%s%sContent-Length: %d\r\n\r\n%s", c.path, c.head, headers, len(body), body)
	return c.answer()
}

// get reads a route, and verifies its answer.
func (c *client) get(op operation) error {
	c.out = fmt.Appendf(c.out[:0], "GET %s HTTP/1.1\r\n%s\r\n", op.name, c.head)
	body, err := c.answer()
	if err != nil {
		return err
	}
	return op.judge(string(body))
}

// answer sends c.out, and returns the body of a success, or the last event of its stream.
func (c *client) answer() ([]byte, error) {
	response, err := c.exchange()
	if err != nil {
		c.close()
		return nil, err
	}
	if response.close {
		c.close()
	}
	if response.status/100 != 2 {
		return nil, fmt.Errorf("HTTP %d: %.200s", response.status, c.in.Bytes())
	}
	if session := response.header.Get("Mcp-Session-Id"); session != "" && !strings.Contains(c.head, session) {
		c.head += "Mcp-Session-Id: " + session + "\r\n"
	}
	if strings.HasPrefix(response.header.Get("Content-Type"), "text/event-stream") {
		return lastEvent(c.in.Bytes()), nil
	}
	return c.in.Bytes(), nil
}

type responseHead struct {
	status int
	header http.Header
	close  bool
}

// exchange sends c.out once, and reads the response's body into c.in.
func (c *client) exchange() (responseHead, error) {
	if c.conn == nil {
		conn, err := net.DialTimeout("tcp", c.target.Host, callTimeout)
		if err != nil {
			return responseHead{}, err
		}
		if c.target.Scheme == "https" {
			conn = tls.Client(conn, &tls.Config{RootCAs: c.trust, ServerName: c.target.Hostname()})
		}
		c.conn, c.reader = conn, bufio.NewReaderSize(conn, 32<<10)
	}
	if err := c.conn.SetDeadline(time.Now().Add(callTimeout)); err != nil {
		return responseHead{}, err
	}
	if _, err := c.conn.Write(c.out); err != nil {
		return responseHead{}, err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return responseHead{}, err
	}
	defer response.Body.Close()
	c.in.Reset()
	_, err = io.Copy(&c.in, http.MaxBytesReader(nil, response.Body, maxBodyBytes))
	return responseHead{response.StatusCode, response.Header, response.Close}, err
}

// lastEvent returns the data of a stream's last event, which is the response.
func lastEvent(stream []byte) (last []byte) {
	var data []byte
	for line := range bytes.Lines(stream) {
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(data, value...)
		} else if len(bytes.TrimSpace(line)) == 0 && len(data) > 0 {
			last, data = data, nil
		}
	}
	return last
}
