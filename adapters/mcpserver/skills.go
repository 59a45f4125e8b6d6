package mcpserver

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/skill"
)

// skillParams are those of skills/list and skills/get.
type skillParams struct {
	mcp.ParamsBase
	Cursor string `json:"cursor"`
	URI    string `json:"uri"`
}

// addSkillMethods has the SDK judge the extension's requests. The middleware
// stops them, so the handler is never reached.
func addSkillMethods(server *mcp.Server) {
	unreached := func(context.Context, *mcp.ServerSession, *skillParams) (*mcp.CallToolResult, error) {
		return nil, errInternal
	}
	for _, method := range []string{"skills/list", "skills/get"} {
		if err := mcp.AddReceivingCustomMethod(server, method, unreached); err != nil {
			panic(err) // the SDK has taken the name for itself
		}
	}
}

// appendSkills answers the skills extension, and the resource methods that carry it.
func (x *exchange) appendSkills(ctx context.Context, b []byte, method string, params rawjson.Value) ([]byte, *refusal) {
	uri, answer := params.Get("uri").Text(), map[string]any{}
	var failure *call.Error
	switch method {
	case "skills/get":
		answer["skill"], failure = x.Skills.Get(ctx, x.request, uri)
	case "resources/read":
		contents := make([]skill.Content, 1)
		contents[0], failure = x.Skills.File(ctx, x.request, uri)
		answer["contents"] = contents
	case "resources/templates/list":
		answer["resourceTemplates"] = []any{}
	default:
		failure = x.listSkills(ctx, method, params.Get("cursor").Text(), answer)
	}
	if failure != nil {
		return nil, x.skillRefusal(failure)
	}
	if !x.modern {
		answer["resultType"] = "complete" // the extension requires it in any era
	}
	return x.appendCacheable(b, rawjson.Marshal(answer), x.Skills.Lifetime(x.request)), nil
}

func (x *exchange) listSkills(ctx context.Context, method, cursor string, answer map[string]any) *call.Error {
	skills, failure := x.Skills.List(ctx, x.request)
	if failure != nil {
		return failure
	}
	page, next, failure := skill.Page(skills, cursor)
	if next != "" {
		answer["nextCursor"] = next
	}
	if method == "skills/list" {
		answer["skills"] = page
		return failure
	}
	resources := make([]skill.Resource, len(page))
	for i, s := range page {
		resources[i] = s.Resource()
	}
	answer["resources"] = resources
	return failure
}

func (x *exchange) skillRefusal(failure *call.Error) *refusal {
	if failure.Code == call.NotFound || failure.Code == call.InvalidArgs {
		return x.invalidParams(failure.Message, failure)
	}
	return &refusal{status: http.StatusOK, Code: codeInternal, Message: failure.Message, Data: failure}
}
