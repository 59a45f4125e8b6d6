package dashboard

import (
	"testing"

	"github.com/connecta/connecta/fixtures/mockidp"
	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestAProvidersPeopleGetThePageOfTheirGroup(t *testing.T) {
	t.Parallel()
	provider := mockidp.Start(t, mockidp.Options{})
	provider.Set("alice", mockidp.Person("alice@example.com", "admins"))
	provider.Set("sam", mockidp.Person("sam@example.com", "engineering"))
	provider.Set("stranger", mockidp.Person("stranger@example.com"))
	g := rig.Start(t, `
auth: [{title: Okta, `+provider.Auth()+`}]
maintainers: ["group:admins"]
pools: {engineering: {tools: [docs], members: ["group:engineering"]}}
connectors: {docs: {url: `+mockmcp.Start(t, mockmcp.Options{}).URL+`}}`)
	play(t, g, "provider", facts{"issuer": provider.URL}, nil)
}
