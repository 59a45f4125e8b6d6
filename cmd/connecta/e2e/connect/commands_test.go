package connect

import (
	"net/http"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/mockoauth"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestACommandThatRemovesAGrantRevokesIt(t *testing.T) {
	t.Parallel()
	for command, scope := range map[string]string{"credential clear s": "authScope: shared", "person revoke alice": personal} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			w := start(t, mockoauth.Options{AuthMethod: "client_secret_basic"}, oauth, scope)
			if scope == personal {
				w.connect(w.Login("bob"), "restart", "bobs")
			}
			for round, warning := range []string{"", "did not confirm"} {
				w.connect(w.Login("alice"), "restart", "alices")
				output := rig.Run(t, w.Command(strings.Fields(command)...))
				if output.Code != 0 || strings.Contains(output.Stderr, "warning") != (warning != "") || !strings.Contains(output.Stderr, warning) {
					t.Errorf("exit %d: %s", output.Code, output.Stderr)
				}
				w.clean("the output", output.Stdout+output.Stderr)
				w.wantUnconnected("alice")
				w.wantReceived("/revoke", round+1)
				w.server.Intercept("/revoke", mockoauth.Answer(http.StatusServiceUnavailable, mockoauth.Marker))
			}
			if scope == personal {
				w.wantAccount("bob", "bobs")
			}
		})
	}
}
