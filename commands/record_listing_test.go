package commands_test

import (
	"fmt"
	"testing"
)

func TestEveryRewordingIsServedAtOnce(t *testing.T) {
	t.Parallel()
	onStage(t, "announced or not", func(s *stage) {
		s.start()
		for edit := range 60 {
			wording := fmt.Sprintf(`"Edit %d."`, edit)
			s.answer(lists(`{"name":"get","description":` + wording + `,"inputSchema":{"type":"object"}}`))
			if edit%2 == 0 {
				s.server().ToolsChanged()
			} else {
				s.pass(stageTTL)
			}
			s.search(`{}`).Want("tools.0.description", wording)
		}
	})
}
