package config

import (
	"cmp"
	"os"
	"strings"

	"github.com/connecta/connecta/domain/settings"
)

func (l *loader) observability(root *node, c *settings.Config) {
	c.Log = settings.Log{Level: root.get("log").get("level").str(), JSON: root.get("log").get("format").str() == "json"}
	c.MetricsListen = l.listen(root.get("metrics").get("listen"))
	if c.MetricsListen == c.Listen && !strings.HasSuffix(c.Listen, ":0") {
		l.fail(root.get("metrics").get("listen"), "must differ from listen, where maintainers can already read /metrics")
	}
	if section := root.get("tracing"); section.is(kindMap) {
		if c.Tracing = l.tracing(section); strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
			c.Tracing = nil
		}
	}
}

func (l *loader) tracing(section *node) *settings.Tracing {
	t := &settings.Tracing{URL: l.collector(section), Headers: l.headers(section.get("headers"), true, nameSet{})}
	hasSecrets := t.Headers != nil || os.Getenv("OTEL_EXPORTER_OTLP_HEADERS")+os.Getenv("OTEL_EXPORTER_OTLP_TRACES_HEADERS") != ""
	l.checkSecretsInClear(section, cmp.Or(section.get("endpoint"), section), parseHTTP(t.URL), hasSecrets)
	if ratio := section.get("sampleRatio"); ratio.is(kindNumber) {
		t.SampleRatio = new(ratio.number)
	}
	return t
}

// collector has no default: spans go only where someone said that they should.
func (l *loader) collector(section *node) string {
	const tracesPath = "v1/traces"
	if n := section.get("endpoint"); n != nil {
		u := l.httpURL(n)
		switch {
		case u == nil:
			return ""
		case strings.ContainsAny(n.text, "?#"):
			l.fail(n, "must not have a query or a fragment")
		case strings.Trim(u.Path, "/") == "":
			u.Path = "/" + tracesPath
		}
		return u.String()
	}
	if u := parseHTTP(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")); u != nil {
		return u.String()
	}
	if u := parseHTTP(os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")); u != nil {
		return u.JoinPath(tracesPath).String()
	}
	l.fail(section, "needs endpoint, or an http:// or https:// URL in OTEL_EXPORTER_OTLP_ENDPOINT")
	return ""
}
