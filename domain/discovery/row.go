package discovery

import (
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/search"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/domain/shape"
	"github.com/connecta/connecta/domain/skill"
)

// Served is a tool as one caller sees it.
type Served struct {
	Connector *settings.Connector
	Tool      *catalog.Tool
	Verdict   catalog.Verdict
}

// Address returns the tool's address.
func (s Served) Address() call.Address { return call.AddressOf(s.Connector.ID, s.Tool.Name) }

// Row is one tool in a search or a description.
type Row struct {
	Name           string        `json:"name"`
	Address        call.Address  `json:"address"`
	Classification catalog.Class `json:"classification"`
	// Callable is set, to false, only on a tool that a read program would be refused.
	Callable             *bool        `json:"callable,omitzero"`
	Description          string       `json:"description,omitempty"`
	DescriptionTruncated bool         `json:"descriptionTruncated,omitzero"`
	Annotations          rawjson.Text `json:"annotations,omitzero"`
	shape.Fields
	GuideNeed
}

// GuideNeed says why a connector's guide should be read first. It never blocks a call.
type GuideNeed struct {
	GuideRequired        bool     `json:"guideRequired,omitzero"`
	GuideRequiredReasons []string `json:"guideRequiredReasons,omitempty"`
}

func guideNeed(guide *settings.Guide, write, truncated bool) (need GuideNeed) {
	add := func(applies bool, reason string) {
		if applies {
			need = GuideNeed{true, append(need.GuideRequiredReasons, reason)}
		}
	}
	if guide != nil {
		add(guide.Required, "connector_required")
		add(write, "approval_required")
		add(truncated, "schema_truncated")
	}
	return need
}

// GuidePointer names a connector's guide, if it has one.
type GuidePointer struct {
	Guide        string `json:"guide,omitempty"`
	GuideSummary string `json:"guideSummary,omitempty"`
}

// PointerTo returns the pointer to a connector's guide.
func PointerTo(c *settings.Connector) GuidePointer {
	if c.Guide == nil {
		return GuidePointer{}
	}
	return GuidePointer{skill.GuideName(c.ID), skill.Summary(c.Guide)}
}

// NewRow shows a tool to a caller on a route. Observed is the schema of the
// results that the caller has had from it, or nil.
func NewRow(s Served, route call.Route, detail Detail, observed []byte) Row {
	details := s.Tool.Details()
	row := Row{
		Name: s.Tool.Name, Address: s.Address(), Classification: s.Verdict.Class,
		Description: details.Description, Annotations: servedAnnotations(details.Annotations, s.Verdict.Class),
	}
	if route == call.ExecuteReadCode && !route.Allows(s.Verdict) {
		row.Callable = new(false)
	}
	if !detail.FullDescriptions {
		row.Description, row.DescriptionTruncated = search.Summary(details.Description)
	}
	if detail.Schemas.Format != "" {
		row.Fields = s.Tool.Rendered(detail.Schemas, observed)
	}
	row.GuideNeed = guideNeed(s.Connector.Guide, s.Verdict.Class == catalog.Write, row.InputSchemaTruncated || row.OutputSchemaTruncated)
	return row
}

// servedAnnotations keeps a server's annotations unless they contradict the
// class, which then decides the two hints that hosts act on.
func servedAnnotations(annotations []byte, class catalog.Class) rawjson.Text {
	declared, read := rawjson.Trusted(annotations).Indexed(), class == catalog.Read
	if declared.Get("readOnlyHint").True() == read && (!read || !declared.Get("destructiveHint").True()) {
		return annotations
	}
	served := map[string]any{}
	for _, member := range declared.Children() {
		served[member.Name()] = rawjson.Text(member.Raw)
	}
	served["readOnlyHint"], served["destructiveHint"] = read, !read
	return rawjson.Marshal(served)
}
