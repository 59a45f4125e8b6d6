package config

import (
	"github.com/connecta/connecta/domain/settings"
)

// redaction reads what a connector's file says of its secrets, outright and by
// the names of the variables that it draws on.
func redaction(n *node, c *settings.Connector) {
	for _, key := range []string{"url", "baseUrl", "headers", "args", "env"} {
		gatherVariables(n.get(key), &c.Variables)
	}
	values := func(list *node) (values []string) {
		for _, value := range list.strs() {
			if c.Stdio != nil && c.Stdio.Env[value] != "" {
				value = c.Stdio.Env[value]
			}
			values = append(values, value)
		}
		return values
	}
	if stated := n.get("redact"); len(stated.entries()) > 0 {
		c.Redact = &settings.Redact{Always: values(stated.get("always")), Never: values(stated.get("never"))}
	}
}

func gatherVariables(n *node, into *map[string]string) {
	if n == nil {
		return
	}
	for name, value := range n.variables {
		put(into, name, value)
	}
	for _, child := range n.children {
		gatherVariables(child, into)
	}
}
