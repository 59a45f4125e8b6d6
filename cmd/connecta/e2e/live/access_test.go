package live

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/connecta/connecta/fixtures/rig"
)

func TestWhoIsAdmitted(t *testing.T) {
	g := startTeam(t)
	ann, plain := g.Login("ann"), websocket.Dialer{}
	from := func(origin string) http.Header { return http.Header{"Origin": {origin}} }
	offered := websocket.Dialer{Subprotocols: []string{"connecta.v1", "connecta.bearer." + base64.RawURLEncoding.EncodeToString([]byte("token-of-cy"))}}
	for name, c := range map[string]struct {
		dialer websocket.Dialer
		query  string
		header http.Header
		want   int
	}{
		"a maintainer's token":        {plain, "", bearer("ann"), 101},
		"an auditor's token":          {plain, "", bearer("cy"), 101},
		"a token as a subprotocol":    {offered, "", from(g.Origin), 101},
		"a maintainer's session":      {inBrowser(ann), "", from(g.Origin), 101},
		"an auditor's session":        {inBrowser(g.Login("cy")), "", from(g.Origin), 101},
		"nobody":                      {plain, "", nil, 401},
		"a wrong token":               {plain, "", bearer("eve"), 401},
		"an agent":                    {plain, "", http.Header{"Authorization": {"Bearer " + strings.TrimSpace(g.Run("token", "issue", "ci"))}}, 401},
		"a cookie without its key":    {websocket.Dialer{Jar: ann.Client.Jar}, "", from(g.Origin), 401},
		"a member's token":            {plain, "", bearer("bob"), 404},
		"a member's session":          {inBrowser(g.Login("bob")), "", from(g.Origin), 404},
		"a page on another port":      {inBrowser(ann), "", from("http://127.0.0.1:1"), 403},
		"a page with no origin":       {inBrowser(ann), "", from("null"), 403},
		"a token from another page":   {offered, "", from("https://elsewhere.example"), 403},
		"a position that is no count": {plain, "?after=-1", bearer("ann"), 400},
		"a rate that is no count":     {plain, "?maxRate=fast", bearer("ann"), 400},
		"a position past all counts":  {plain, "?after=9223372036854775808", bearer("ann"), 400},
	} {
		f, status := g.dial(c.dialer, c.query, c.header)
		if status != c.want || f != nil && c.dialer.Subprotocols != nil && f.Subprotocol() != "connecta.v1" {
			t.Errorf("%s: got %d, want %d", name, status, c.want)
		}
	}
	if page := ann.JSON(http.MethodGet, "/ui/live", ""); page.Status != http.StatusBadRequest {
		t.Errorf("a plain GET got %d %s", page.Status, page.Body)
	}
}

func TestAnOpenGatewayHasNoFeed(t *testing.T) {
	t.Parallel()
	g := &team{Gateway: rig.Start(t, "auth: [{type: open}]\nconnectors: {}"), t: t}
	if _, status := g.dial(websocket.Dialer{}, "", nil); status != http.StatusNotFound {
		t.Errorf("got %d", status)
	}
}

func TestAFeedClosesWhenAccessEnds(t *testing.T) {
	g := startTeam(t)
	leaving, origin := g.Login("ann"), http.Header{"Origin": {g.Origin}}
	signedOut, revoked := g.mustDial(inBrowser(leaving), "", origin), g.mustDial(inBrowser(g.Login("ann")), "", origin)
	demoted, staying := g.open("cy"), g.open("ann")

	leaving.JSON(http.MethodPost, "/signout", "")
	signedOut.wantClosed(websocket.ClosePolicyViolation)

	g.Run("person", "revoke", "ann")
	g.Reload(strings.Replace(g.config, "auditors: [cy]", "", 1))
	g.ann.Read("s.echo", `{}`)
	for _, f := range []*feed{revoked, demoted} {
		if frames := strings.Join(f.wantClosed(websocket.ClosePolicyViolation), "\n"); strings.Contains(frames, "activity") {
			t.Errorf("after access ended came %s", frames)
		}
	}
	staying.next("activity")
}

func TestAFeedTakesNoMessages(t *testing.T) {
	g := startTeam(t)
	for size, code := range map[int]int{1: websocket.CloseUnsupportedData, 512: websocket.CloseUnsupportedData, 513: websocket.CloseMessageTooBig} {
		f := g.open("ann")
		if err := f.WriteMessage(websocket.TextMessage, []byte(strings.Repeat("x", size))); err != nil {
			t.Fatal(err)
		}
		f.wantClosed(code)
	}
}

func TestOnePersonCannotTakeEveryFeed(t *testing.T) {
	g := startTeam(t)
	var last *feed
	for range 256 {
		last = g.open("ann")
	}
	if _, status := g.dial(websocket.Dialer{}, "", bearer("ann")); status != http.StatusServiceUnavailable {
		t.Errorf("one more got %d", status)
	}
	g.open("cy")
	last.Close()
	rig.Eventually(t, "its place is free", func() bool {
		f, _ := g.dial(websocket.Dialer{}, "", bearer("ann"))
		return f != nil
	})
}
