package authserver

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/lazy"
)

const (
	resourceMetadataPath = "/.well-known/oauth-protected-resource"
	serverMetadataPath   = "/.well-known/oauth-authorization-server"

	// scope exists for clients that want one to ask for. It limits nothing.
	scope = "mcp"
)

// resourcePath matches the root or an endpoint for people, whether or not its pool exists.
var resourcePath = lazy.Regexp(`^(/mcp(?:/[a-z0-9_-]+)?)?/?$`)

// describeResource echoes the path, since a client must refuse a document whose
// resource is not the one that it asked about.
func (x *exchange) describeResource() error {
	path := strings.TrimPrefix(x.http.URL.EscapedPath(), resourceMetadataPath)
	if !resourcePath().MatchString(path) {
		web.NotFound(x.w, x.http)
		return nil
	}
	web.JSON(x.w, http.StatusOK, map[string]any{
		"resource":                 x.origin + path,
		"authorization_servers":    []string{x.origin},
		"bearer_methods_supported": []string{"header"},
		"scopes_supported":         []string{scope},
	})
	return nil
}

func (x *exchange) describeServer() error {
	methods := []string{methodNone, methodSecretBasic, methodSecretPost, methodPrivateKey}
	web.JSON(x.w, http.StatusOK, map[string]any{
		"issuer":                 x.origin,
		"authorization_endpoint": x.origin + authorizePath,
		"token_endpoint":         x.origin + tokenPath,
		"registration_endpoint":  x.origin + registerPath,
		"revocation_endpoint":    x.origin + revokePath,

		"scopes_supported":                 []string{scope, "offline_access"},
		"response_types_supported":         responseTypes,
		"response_modes_supported":         []string{"query"},
		"grant_types_supported":            grantTypes,
		"code_challenge_methods_supported": []string{"S256"},

		"token_endpoint_auth_methods_supported":                 methods,
		"token_endpoint_auth_signing_alg_values_supported":      assertionAlgorithms,
		"revocation_endpoint_auth_methods_supported":            methods,
		"revocation_endpoint_auth_signing_alg_values_supported": assertionAlgorithms,

		"client_id_metadata_document_supported":          true,
		"authorization_response_iss_parameter_supported": true,
	})
	return nil
}

var invalidTarget = badRequest("invalid_target", "The resource must be one MCP endpoint of this gateway.")

// namedEndpoint returns the canonical path of the endpoint that a request's
// resource parameters name. It is empty if they name none, or only the origin.
func namedEndpoint(origin string, resources []string) (path string, err error) {
	for _, resource := range resources {
		if resource == "" {
			continue
		}
		u, err := url.Parse(resource)
		if err != nil || u.User != nil || strings.Contains(resource, "#") || !access.SameOrigin(origin, resource) {
			return "", invalidTarget
		}
		match := resourcePath().FindStringSubmatch(u.EscapedPath())
		if match == nil || path != "" && path != match[1] {
			return "", invalidTarget
		}
		path = match[1]
	}
	return path, nil
}
