package provider_test

import (
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/connecta/connecta/domain/provider"
	"github.com/connecta/connecta/fixtures/manual"
)

func TestTheDocumentedProviderLoads(t *testing.T) {
	t.Parallel()
	examples := manual.Page("docs/providers.md").Examples(t, "yaml")
	var p provider.Provider
	if err := yaml.Load([]byte(examples[len(examples)-1]), &p, yaml.WithKnownFields()); err != nil || p.Title != "Shop" {
		t.Errorf("got the title %q: %v", p.Title, err)
	}
}
