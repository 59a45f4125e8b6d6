package result

import (
	"encoding/base64"
	"slices"

	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/redact"
)

// The protocol's own names and values. They are public, and a client cannot
// read a block without them, so they stay even when a secret overlaps one.
var (
	protocolNames = []string{
		"type", "text", "data", "mimeType", "annotations", "_meta", "resource", "uri", "blob", "name", "title",
		"description", "size", "icons", "src", "sizes", "theme", "audience", "priority", "lastModified",
	}
	protocolValues = []string{
		"text", "image", "audio", "resource", "resource_link", "user", "assistant", "light", "dark",
		"text/plain", "text/markdown", "text/html", "application/json", "application/pdf",
		"image/png", "image/jpeg", "image/gif", "image/webp", "audio/wav", "audio/mpeg", "audio/ogg",
	}
)

// Redact replaces the secrets in the result's content. Call it before anything
// is measured, cut or stored.
func (r *Result) Redact(secrets *redact.Set) {
	if secrets.Empty() {
		return
	}
	if raw, changed := secrets.Value(r.structured); changed {
		r.structured, r.findings = rawjson.Trusted(raw), findings{}
	}
	if raw, changed := redactEnvelope(secrets, "content", r.content, 0); changed {
		r.content, r.findings = rawjson.Trusted(raw).Indexed(), findings{}
	}
}

// envelopeDepth is how far below the content array the protocol's names reach.
const envelopeDepth = 4

// redactEnvelope redacts an array or object of the protocol's, found under name.
func redactEnvelope(secrets *redact.Set, name string, v rawjson.Value, depth int) (out []byte, changed bool) {
	v = v.Indexed()
	isObject, children := v.Kind() == rawjson.Object, v.Children()
	var redacted [][]byte // nil until a child changes
	media := depth == 1 && isMedia(v)
	for i, child := range children {
		if isObject {
			name = child.Name()
		}
		if media && name == "data" && child.Kind() == rawjson.String {
			continue
		}
		raw, differs := redactField(secrets, name, child, depth+1)
		if differs || isObject && redactName(secrets, name) != name {
			if redacted == nil {
				redacted = make([][]byte, len(children))
			}
			redacted[i] = raw
		}
	}
	if redacted == nil {
		return v.Raw, false
	}
	return rebuild(secrets, v, redacted), true
}

func redactName(secrets *redact.Set, name string) string {
	if slices.Contains(protocolNames, name) {
		return name
	}
	return secrets.Text(name)
}

// rebuild writes a container again, with the children that redacted holds in place of its own.
func rebuild(secrets *redact.Set, v rawjson.Value, redacted [][]byte) []byte {
	out := append(make([]byte, 0, len(v.Raw)), v.Raw[0])
	for i, child := range v.Children() {
		if i > 0 {
			out = append(out, ',')
		}
		if v.Kind() == rawjson.Object {
			out = append(rawjson.AppendString(out, redactName(secrets, child.Name())), ':')
		}
		if redacted[i] != nil {
			child.Raw = redacted[i]
		}
		out = append(out, child.Raw...)
	}
	return append(out, v.Raw[len(v.Raw)-1])
}

func redactField(secrets *redact.Set, name string, v rawjson.Value, depth int) (out []byte, changed bool) {
	kind := v.Kind()
	switch name {
	case "content", "resource", "annotations", "audience", "icons", "sizes":
		if depth <= envelopeDepth && (kind == rawjson.Object || kind == rawjson.Array) {
			return redactEnvelope(secrets, name, v, depth)
		}
	case "priority", "size":
		if kind == rawjson.Number {
			return v.Raw, false
		}
	}
	out, changed = secrets.Value(v)
	switch {
	case !changed:
	case (name == "type" || name == "mimeType" || name == "audience" || name == "theme") && slices.ContainsFunc(protocolValues, v.Is):
		return v.Raw, false
	case name == "blob" && kind == rawjson.String:
		out = redactBlob(secrets, v)
	case kind == rawjson.Object && out[0] != '{':
		out = []byte("{}") // withheld, but a client still expects an object
	}
	return out, changed
}

// redactBlob redacts inside a resource's bytes, as a mark in the base64 itself
// would make clients reject the whole result.
func redactBlob(secrets *redact.Set, blob rawjson.Value) []byte {
	text := redact.Mark
	if data, err := base64.StdEncoding.DecodeString(blob.Text()); err == nil {
		if redacted := secrets.Text(string(data)); redacted != string(data) {
			text = redacted
		}
	}
	return rawjson.AppendString(nil, base64.StdEncoding.EncodeToString([]byte(text)))
}
