package config

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/connecta/connecta/domain/lazy"

	"github.com/joho/godotenv"

	"github.com/connecta/connecta/domain/settings"
)

const (
	maxGuideSummary      = 120
	defaultIdleTimeout   = 10 * time.Minute
	defaultMaxProcesses  = 64
	defaultMaxPartitions = 1024
)

var (
	stdioKeys  = []string{"args", "env", "envFile", "cwd", "isolation", "idleTimeoutMs", "maxProcesses"}
	remoteKeys = []string{"transport", "headers", "redirects", "requireHttps"}

	defaultCallQueue = settings.Queue{MaxQueueSize: 32, Timeout: 5 * time.Second, RetryAfter: time.Second}

	partitionPart = lazy.Regexp(`^(tool|args(\.[^.]+)+)$`)
)

// declared is every connector by its id, those with faults too.
type declared map[string]*settings.Connector

// connectors fills c.Connectors.
func (l *loader) connectors(section *node, c *settings.Config) declared {
	if section != nil && len(section.entries()) == 0 {
		l.warn(section, "is empty, so the gateway has no tools to offer")
	}
	ids := declared{}
	for _, n := range section.entries() {
		connector := l.connector(n)
		redaction(n, &connector)
		c.Connectors, ids[n.key] = append(c.Connectors, connector), &connector
		if target := n.get("url"); isOurs(target.str(), c.Listen, c.PublicURL) {
			l.fail(target, "is this gateway's own address")
		}
	}
	return ids
}

func (l *loader) connector(n *node) settings.Connector {
	c := settings.Connector{
		ID:          n.key,
		Title:       n.get("title").trimmed(),
		Description: n.get("description").trimmed(),
		Guide:       l.guide(n.get("usageGuide")),
		ReadOnly:    n.get("readOnly").boolOr(false),
		PinTools:    n.get("pinTools").boolOr(false),
		Skills:      n.get("skills").boolOr(false),
		Admission:   l.callAdmission(n.get("callAdmission")),
		LegacyOnly:  n.get("versionNegotiation").str() == "legacy",
		Personal:    n.get("authScope").str() == "personal",
	}
	if only := n.get("onlyTools"); only != nil {
		c.OnlyTools = append([]string{}, only.strs()...)
	}
	n.get("timeoutMs").setDuration(&c.Timeout, time.Millisecond)
	n.get("maxResultBytes").setInt(&c.MaxResultBytes)

	switch command, url := n.get("command"), n.get("url"); {
	case command != nil && url != nil:
		l.fail(n, "has both command and url; keep one")
	case command == nil && url == nil && isAPI(n):
		l.api(n, &c)
		return c
	case command != nil:
		l.refuseKeys(n, remoteKeys, "is only for a connector with url")
		c.Stdio, c.Isolation = l.stdio(n), l.isolation(n, c.Personal)
		c.Credential = l.childAuth(n)
	case url != nil:
		l.refuseKeys(n, stdioKeys, "is only for a connector with command")
		l.remote(n, &c)
	case !hasFault(n):
		l.fail(n, "needs command or url, or for an HTTP API baseUrl or provider")
	}
	l.refuseKeys(n, apiKeys, "is only for an HTTP API, which has baseUrl or provider in place of command or url")
	return c
}

func (l *loader) stdio(n *node) *settings.Stdio {
	child := &settings.Stdio{
		Command: n.get("command").str(),
		Args:    n.get("args").strs(),
		Env:     l.envFile(n.get("envFile")),
		Dir:     l.absolute(n.get("cwd").str()),
	}
	if isPath(child.Command) {
		child.Command = l.absolute(child.Command)
	}
	for _, variable := range n.get("env").entries() {
		put(&child.Env, variable.key, variable.text)
	}
	return child
}

func (l *loader) isolation(n *node, personal bool) settings.Isolation {
	mode := n.get("isolation")
	isolation := settings.Isolation{PerCaller: mode.str() == "caller", IdleTimeout: defaultIdleTimeout, MaxProcesses: defaultMaxProcesses}
	n.get("idleTimeoutMs").setDuration(&isolation.IdleTimeout, time.Millisecond)
	n.get("maxProcesses").setInt(&isolation.MaxProcesses)
	if !isolation.PerCaller && !personal && !hasFault(n) {
		l.refuseKeys(n, []string{"idleTimeoutMs", "maxProcesses"}, "needs isolation: caller or authScope: personal")
	}
	return isolation
}

// isPath tells a command's path from a name to find on PATH.
func isPath(command string) bool { return strings.Contains(filepath.ToSlash(command), "/") }

func (l *loader) envFile(n *node) map[string]string {
	if !n.isScalar() {
		return nil
	}
	text, err := l.readFile(n.text)
	if err != nil {
		l.fail(n, "%v", err)
		return nil
	}
	// godotenv would expand the $WORD in a password, so it never sees a dollar.
	const dollar = "\x00"
	parsed, err := godotenv.Unmarshal(strings.ReplaceAll(text, "$", dollar))
	if _, nameless := parsed[""]; err != nil || nameless || strings.Contains(text, dollar) {
		l.fail(n, "the file must hold only NAME=value lines") // godotenv's error quotes the file
		return nil
	}
	var env map[string]string
	for name, value := range parsed {
		put(&env, name, strings.ReplaceAll(value, dollar, "$"))
	}
	return env
}

func (l *loader) guide(n *node) *settings.Guide {
	if n == nil {
		return nil
	}
	if n.isScalar() {
		return &settings.Guide{Content: n.text}
	}
	summary := strings.Join(strings.Fields(n.get("summary").str()), " ")
	if utf16Length(summary) > maxGuideSummary {
		l.fail(n.get("summary"), "must not be longer than %d characters", maxGuideSummary)
	}
	return &settings.Guide{Content: n.get("content").str(), Summary: summary, Required: n.get("required").boolOr(false)}
}

func (l *loader) callAdmission(n *node) *settings.CallAdmission {
	rules := n.get("rules").items()
	if len(rules) == 0 {
		return nil
	}
	rule, budget := rules[0], rules[0].get("budget")
	admission := &settings.CallAdmission{PartitionKey: rule.get("partitionKey").strs(), MaxPartitions: defaultMaxPartitions}
	n.get("maxPartitions").setInt(&admission.MaxPartitions)
	budget.get("maxCalls").setInt(&admission.MaxCalls)
	budget.get("windowMs").setDuration(&admission.Window, time.Millisecond)
	switch {
	case rule.get("maxConcurrency") != nil:
		admission.Queue = defaultCallQueue
		setQueue(rule, "maxConcurrency", &admission.Queue)
	case budget != nil:
		l.refuseKeys(rule, []string{"maxQueueSize", "queueTimeoutMs", "retryAfterMs"}, "needs maxConcurrency")
	case !hasFault(rule):
		l.fail(rule, "needs maxConcurrency, budget or both")
	}
	for _, part := range rule.get("partitionKey").items() {
		if !partitionPart().MatchString(part.text) {
			l.fail(part, "must be tool, or args. and a dotted path")
		}
	}
	return admission
}
