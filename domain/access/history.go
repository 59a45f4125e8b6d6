package access

import (
	"github.com/connecta/connecta/domain/event"
)

// ReadsHistory reports whether the caller may read what others have done.
func (c *Caller) ReadsHistory() bool { return c.maintainer || c.auditor }

// History is the part of what was recorded that one caller may read.
type History struct {
	rules  *Rules
	reader *Caller
}

// History returns what the caller may read under these rules.
func (r *Rules) History(reader *Caller) History { return History{r, reader} }

// Whole reports whether nothing is hidden. Editing the file must not hide
// history from an auditor.
func (h History) Whole() bool { return h.reader.auditor }

// Shows judges one record. A maintainer sees what its endpoint still serves,
// and of a personal connector only their own. The connector is empty for a
// program, and the tool for a change of catalog.
func (h History) Shows(actor event.Actor, pool, connector, tool string) bool {
	if h.Whole() || !h.reader.maintainer {
		return h.Whole()
	}
	endpoint := h.rules.Root
	if pool != "" {
		endpoint = h.rules.pools[pool]
	}
	if endpoint == nil || connector == "" {
		return endpoint != nil
	}
	grant := endpoint.Grant(connector)
	if grant == nil || grant.Personal && actor != h.reader.Actor {
		return false
	}
	return tool == "" || grant.admits(tool)
}
