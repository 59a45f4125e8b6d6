package config

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/connecta/connecta/domain/lazy"
)

var (
	// clientTransports is keyed by a type in lower case, without separators.
	clientTransports = map[string]string{"http": "http", "streamablehttp": "http", "sse": "sse"}
	// likelySecret is wider than secretHeader, since a client's file does not say which headers are.
	likelySecret = lazy.Regexp(`(?i)key|auth|pass|jwt|bearer|\bpat\b`)
	// wholeCommandLine matches a bare name and its arguments, with nothing for a shell to read.
	wholeCommandLine = lazy.Regexp(`^[\w.-]+( +[^\s"'\\$|&;<>]+)+ *$`)
)

// rewrite puts a client's entry in our keys. Its nodes keep the client's
// positions and paths, so that messages point into the user's file.
func (c client) rewrite(raw *node) *server {
	s := &server{name: raw.key, entry: raw.derive(kindMap, ""), source: c.loader}
	c.lastOfEach(raw)
	if !fileShape().Defs["id"].Pattern.MatchString(s.name) && strings.TrimSpace(s.name) != "" {
		s.entry.set("title", raw.derive(kindString, escape(s.name)))
	}
	if description := raw.get("description"); strings.TrimSpace(description.str()) != "" {
		s.entry.set("description", literal(description))
	}
	kind := strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(raw.first("type", "transport").str()))
	switch command, url := raw.first("command"), raw.first("httpUrl", "serverUrl", "url"); {
	case url != nil && kind != "stdio" && (command.str() == "" || clientTransports[kind] != ""):
		c.rewriteRemote(raw, url, kind, s.entry)
	case command != nil:
		c.rewriteStdio(raw, s.entry)
	default:
		c.fail(raw, "has no command or url")
	}
	s.entry.set("readOnly", raw.first("readOnly"))
	s.entry.set("redact", c.translate(raw.first("redact")))
	s.entry.set("timeoutMs", c.timeout(raw))
	only := raw.first("includeTools", "enabled_tools")
	if tools := raw.get("tools"); only == nil && !tools.is(kindMap) { // Codex keeps other settings in a table of that name
		only = raw.first("tools")
	}
	if only != nil && !slices.Contains(only.strs(), "*") {
		s.entry.set("onlyTools", c.toolNames(only, escape))
	}
	if hidden := raw.first("excludeTools", "disabled_tools", "disabledTools"); hidden != nil {
		s.hidden = slices.Sorted(maps.Keys(setOf(c.toolNames(hidden, strings.TrimSpace).strs())))
	}
	return s
}

func literal(n *node) *node { return n.derive(kindString, escape(n.text)) }

func (c client) toolNames(list *node, spell func(string) string) *node {
	names := list.derive(kindList, "")
	for _, item := range list.items() {
		if item.isScalar() {
			names.children = append(names.children, item.derive(kindString, spell(item.text)))
		}
	}
	if !list.is(kindList) || len(names.children) < len(list.children) {
		c.fail(list, "must be a list of tool names")
	}
	return names
}

func (c client) timeout(raw *node) *node {
	n := raw.first("tool_timeout_sec", "timeout")
	if n == nil {
		return nil
	}
	number, err := strconv.ParseFloat(strings.ReplaceAll(n.str(), "_", ""), 64) // quoted or not
	if positive := err == nil && number > 0; !positive {
		c.warn(n, "ignored: must be a positive number")
		return nil
	}
	ms := n.derive(kindNumber, "")
	ms.number = math.Ceil(number)
	if n.key == "tool_timeout_sec" {
		ms.number = math.Ceil(number * 1000)
	} else if number < 1000 {
		// Some clients count this key in seconds, and to guess wrong would fail every call.
		c.warn(n, "ignored: it is read as milliseconds, and is under a second")
		return nil
	}
	ms.number = min(ms.number, math.MaxInt32)
	ms.text = strconv.FormatFloat(ms.number, 'f', -1, 64)
	return ms
}

func (c client) rewriteStdio(raw, out *node) {
	command, args := raw.get("command"), raw.first("args")
	if command.is(kindString) {
		command = command.derive(kindString, command.trimmed())
	}
	if len(args.items()) == 0 && wholeCommandLine().MatchString(command.str()) {
		words := strings.Fields(command.text)
		command, args = command.derive(kindString, words[0]), command.derive(kindList, "")
		for _, word := range words[1:] {
			args.children = append(args.children, command.derive(kindString, word))
		}
	}
	env := c.environment(raw)
	c.dialect.childVariables = keysOf(env)

	dir := c.anchor(c.translate(raw.first("cwd")), c.workspace)
	if dir == nil {
		dir = raw.derive(kindString, escape(c.workspace))
	}
	command = c.translate(command)
	if isPath(c.preview(command)) {
		command = c.anchor(command, c.absolute(c.preview(dir)))
	}
	out.set("command", command)
	if args != nil && (!args.is(kindList) || len(args.children) > 0) {
		out.set("args", c.translate(args))
	}
	out.set("env", env)
	out.set("envFile", c.anchor(c.translate(raw.first("envFile")), c.workspace))
	out.set("cwd", dir)
}

func keysOf(n *node) nameSet {
	keys := nameSet{}
	for _, entry := range n.entries() {
		keys[entry.key] = true
	}
	return keys
}

// preview expands n to see what kind of path it is. Faults are reported when n is checked.
func (c client) preview(n *node) string {
	text, _ := c.expand(n.str())
	return text
}

// anchor starts a relative path at base.
func (c client) anchor(n *node, base string) *node {
	if path := c.preview(n); !n.isScalar() || filepath.IsAbs(path) || inHome(path) {
		return n
	}
	return n.derive(kindString, escape(base+string(filepath.Separator))+strings.TrimPrefix(n.text, "./"))
}

func (c client) environment(raw *node) *node {
	env := c.translate(raw.first("env"))
	if env == nil {
		env = raw.derive(kindMap, "")
	}
	own := keysOf(env)
	for _, item := range raw.get("env_vars").items() { // Codex: variables to pass on
		if name := item.str() + item.get("name").str(); !own[name] {
			item.path, own[name] = raw.get("env_vars").path, true
			env.set(name, item.derive(kindString, c.optional(item, name, "")))
		}
	}
	return env
}

func (c client) rewriteRemote(raw, url *node, kind string, out *node) {
	out.set("url", c.translate(url))
	out.set("requireHttps", raw.first("requireHttps"))
	if url.key == "httpUrl" {
		kind = "http"
	}
	if transport := clientTransports[kind]; transport != "" {
		out.set("transport", url.derive(kindString, transport))
	} else if kind != "" && kind != "remote" {
		c.fail(raw.first("type", "transport"), "this transport is %s", notSupported)
	}
	c.fail(raw.first("headersHelper", "http_headers_helper"), "a command that generates headers is %s", notSupported)
	c.fail(raw.first("bearer_token"), "name the token's variable in bearer_token_env_var")

	plain, secret := raw.derive(kindMap, ""), raw.derive(kindMap, "")
	for _, header := range c.clientHeaders(raw) {
		switch {
		case transportHeader().MatchString(header.key):
			c.warn(header, "ignored: the gateway sets this header itself")
		case secretHeader().MatchString(header.key) || likelySecret().MatchString(header.key) || opening().MatchString(header.text):
			secret.set(header.key, header)
		default:
			plain.set(header.key, header)
		}
	}
	out.set("headers", plain)
	if len(secret.children) > 0 {
		auth := raw.derive(kindMap, "")
		auth.set("type", raw.derive(kindString, "headers"))
		auth.set("headers", secret)
		out.set("auth", auth)
	} else {
		out.set("auth", c.oauthOf(raw))
	}
}

func (c client) clientHeaders(raw *node) []*node {
	headers := raw.derive(kindMap, "")
	if fixed := c.translate(raw.first("headers", "http_headers")); fixed.is(kindMap) {
		headers = fixed
	} else {
		c.fail(fixed, "must be keys and values")
	}
	// Codex names variables in place of references, and leaves out a header whose variable is empty.
	for _, header := range c.lastOfEach(raw.get("env_http_headers")) {
		if os.Getenv(header.str()) == "" {
			c.warn(header, "ignored: its variable is not set")
		} else {
			headers.set(header.key, header.derive(kindString, "${"+header.text+"}"))
		}
	}
	if variable := raw.first("bearer_token_env_var"); variable != nil {
		headers.set("Authorization", variable.derive(kindString, "Bearer ${"+variable.str()+"}"))
	}
	return headers.children
}
