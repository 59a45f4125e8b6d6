package commands_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/discovery"
	"github.com/connecta/connecta/domain/params"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestPeopleShareAnIndexOnlyWhileTheirCatalogsAreAlike(t *testing.T) {
	t.Parallel()
	onStage(t, "three people", func(s *stage) {
		words := map[string]string{"ann": "alike", "bob": "alike", "cy": "other"}
		s.config.Connectors[0], s.config.People, s.config.Maintainers = vaultConnector(), nil, nil
		s.config.Connectors[0].Personal = true
		for name := range words {
			s.config.People, s.config.Maintainers = append(s.config.People, settings.Person{Name: name, Token: name + "-token"}), append(s.config.Maintainers, name)
		}
		s.answer(func(_ context.Context, c *scripted) (listing catalog.Listing, _ error) {
			word := words[c.credential[strings.LastIndexByte(c.credential, '-')+1:]]
			return listingOf(fmt.Sprintf(`{"name":"get","description":%q,"inputSchema":{"type":"object"}}`, word)), nil
		})
		s.start()
		connect := func(name string) {
			slot, err := s.requestBy(name, "").Slot("crm")
			s.must(errors.Join(err, slot.Save(s.Context(), "credential-"+name)))
		}
		wantEachTheirOwn := func() {
			s.Helper()
			for name, word := range words {
				reply, _ := s.discovery.SearchTools(s.Context(), s.requestBy(name, ""), discovery.ReadQuery(params.Of(noArguments)))
				rig.Parse(s, string(reply.Structured)).Want("total", "1", "tools.0.description", `"`+word+`"`)
			}
		}
		for name := range words {
			connect(name)
		}
		wantEachTheirOwn()
		for _, word := range []string{"other", "new"} {
			words["ann"] = word
			connect("ann")
			wantEachTheirOwn()
		}
	})
}
