package cataloghealth

import (
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/event"
)

// Health is one catalog, as operators and auditors read it.
type Health struct {
	Connector string `json:"connector"`
	Partition string `json:"partition"`
	Status    string `json:"status" ts:"\"ok\" | \"auth_required\" | \"error\""`
	ErrorCode string `json:"errorCode,omitempty"`
	// Fence is set while the catalog may not be used. Generation counts fences.
	Fence      catalog.Fence `json:"fence,omitempty"`
	Generation int           `json:"generation"`
	Tools      int           `json:"tools"`
	Unusable   int           `json:"unusable"`
	ChangedAt  string        `json:"changedAt"`
}

// Of returns the health of a catalog in some state.
func Of(s catalog.State) Health {
	return Health{
		s.Key.Connector, s.Key.Partition, status(s), s.ErrorCode, s.Fence, s.Generation,
		len(s.Tools.All()), len(s.Unusable), event.Spell(s.ChangedAt),
	}
}

func status(s catalog.State) string {
	switch {
	case call.Code(s.ErrorCode).WantsAuthorization(), s.ErrorCode == "" && s.Fence == catalog.Retired:
		return "auth_required"
	case s.ErrorCode != "":
		return "error"
	}
	return "ok"
}
