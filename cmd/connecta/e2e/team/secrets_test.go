package team

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/fixtures/mockidp"
	"github.com/connecta/connecta/fixtures/mockoauth"
	"github.com/connecta/connecta/fixtures/rig"
	"github.com/connecta/connecta/schema"
)

func TestNoSecretIsLeftAnywhere(t *testing.T) {
	t.Parallel()
	w := start(t)
	places := map[string][]byte{}
	frames := w.followTheFeed()
	w.useAProvider()
	w.useTheVault()
	w.useAnIssuer()
	w.readData(places, "while every secret is in use")
	w.readTheDashboard()
	payload := w.sendPayloads()
	w.checkEndpoints()
	w.checkRoutes()
	var commands sync.WaitGroup // each waits a second for the gateway to obey
	commands.Go(func() { w.keep("an agent's token", strings.TrimSpace(w.Run("token", "rotate", "ci"))) })
	w.Run("person", "revoke", "carol@example.com")
	commands.Wait()
	for _, command := range []string{"activity --format jsonl", "activity", "token list", "tools", "audit catalog", "audit matrix", "audit writes", "doctor --config", "log export"} {
		output := rig.Run(t, w.Command(strings.Fields(command)...))
		if output.Stdout == "" {
			t.Errorf("connecta %s printed nothing: %s", command, output.Stderr)
		}
		places["connecta "+command] = []byte(output.Stdout + output.Stderr)
	}
	places["the metrics"] = []byte(w.want(http.StatusOK, w.callers[maintainerBearer].Get("/metrics")).Body)
	w.readData(places, "before shutdown")
	w.Stop()
	w.readData(places, "after shutdown")
	places["the live feed"] = <-frames
	places["the spans"], _ = w.spans.Received()
	places["the process's output"], places["the events"] = []byte(w.Log()+w.Printed()), w.dumpEvents()
	places["the debug lines"] = []byte(w.Log())

	liveLog, log, vault := "log.db-wal", "log.db", "state.db-wal before shutdown"
	if w.Database != "" {
		liveLog, log, vault = "connecta_log.events", "connecta_log.events", "connecta_state.vault while every secret is in use"
	}
	for place, proof := range map[string]string{
		liveLog + " before shutdown": "credential.saved", log + " after shutdown": "credential.saved",
		vault: "my_", "connecta activity": "carol@example.com", "the process's output": "not_pool_member",
		"the live feed": "my_key.reflect", "connecta log export": "credential.saved",
		"the metrics": `connector="my_key"`, "the spans": "call my_key.reflect", "the debug lines": "tool=reflect",
	} {
		if !bytes.Contains(places[place], []byte(proof)) {
			t.Errorf("%s does not even hold %q", place, proof)
		}
	}
	for place, content := range places {
		if bytes.Contains(content, []byte(payload)) {
			t.Errorf("%s holds a payload", place)
		}
	}
	w.search(places)
}

// sendPayloads returns a mark that has been in arguments, results, errors, a program and baggage.
func (w *world) sendPayloads() string {
	mark, b := rand.Text(), *w.callers[maintainerClient]
	b.Header = map[string]string{"Authorization": b.Header["Authorization"], "Baggage": "user=" + mark}
	w.call(&b, "/mcp", "call_tool", `{"address":"plain.echo","args":{"`+mark+`":"`+mark+`"}}`, mark)
	w.call(&b, "/mcp", "call_tool", `{"address":"child.fail","args":{"message":"`+mark+`"}}`, "isError")
	w.call(&b, "/mcp", "call_tool", `{"address":"plain.fail","args":{"code":-32000,"message":"`+mark+`"}}`, mark)
	w.call(&b, "/mcp", "execute_code", `{"code":"console.log('`+mark+`'); throw new Error('`+mark+`')"}`, mark)
	w.call(&b, "/mcp", "search_tools", `{"query":"`+mark+`"}`, "result")
	return mark
}

// followTheFeed gives all that an auditor was sent, once the gateway has stopped.
func (w *world) followTheFeed() <-chan []byte {
	header := http.Header{"Authorization": {w.callers[auditorBearer].Header["Authorization"]}}
	socket, answer, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(w.Origin, "http")+"/ui/live", header)
	if err != nil {
		w.t.Fatal(err)
	}
	defer answer.Body.Close()
	frames := make(chan []byte, 1)
	go func() {
		defer socket.Close()
		for all := []byte(nil); ; {
			_, frame, err := socket.ReadMessage()
			if all = append(all, frame...); err != nil {
				frames <- all
				return
			}
		}
	}()
	return frames
}

// readTheDashboard does so while every credential is stored.
func (w *world) readTheDashboard() {
	for _, k := range []kind{maintainerSession, auditorSession} {
		for _, at := range []string{"", "?at=0s"} {
			w.want(http.StatusOK, w.callers[k].Get("/ui/api/config"+at))
			for _, id := range []string{"plain", "key", "my_key", "child", "account", "my_account"} {
				w.want(http.StatusOK, w.callers[k].Get("/ui/connectors/"+id+at))
			}
		}
	}
	w.want(http.StatusOK, w.callers[memberSession].Get("/ui/api/config"))
}

func (w *world) search(places map[string][]byte) {
	w.keep("the provider's client secret", mockidp.ClientSecret)
	w.keep("an issuer's code, token or client secret", mockoauth.Marker)
	for _, value := range w.idp.Issued() {
		w.keep("the provider's code or token", value)
	}
	for _, form := range w.issuer.Received("authorization_code") {
		w.keep("our verifier for an issuer", form.Get("code_verifier"))
	}
	var all []byte
	for _, r := range w.responses {
		all = append(all, r.whole...)
	}
	met := map[string]bool{}
	for _, s := range w.secrets {
		if len(s.value) < len(mockoauth.Marker) {
			w.t.Errorf("%s is only %q", s.name, s.value)
			continue
		}
		forms := s.forms()
		met[s.name] = true
		for place, content := range places {
			if holds(content, forms) {
				w.t.Errorf("%s holds %s", place, s.name)
			}
		}
		found := slices.DeleteFunc(forms, func(form []byte) bool { return !bytes.Contains(all, form) })
		for i, r := range w.responses {
			if i+1 != s.issuedIn && holds(r.whole, found) {
				w.t.Errorf("the response to %s holds %s:\n%.600s", r.request, s.name, r.whole)
			}
		}
	}
	for name := range issuing {
		if !met[name] {
			w.t.Errorf("the run never met %s", name)
		}
	}
}

func (w *world) readData(places map[string][]byte, when string) {
	for name, content := range w.Stores() {
		places[name+" "+when] = content
	}
}

// dumpEvents also holds them to their schemas, and wants one of each type that concerns access.
func (w *world) dumpEvents() (dump []byte) {
	events := w.Events()
	written := rig.ValidateEvents(w.t, events)
	for _, subject := range []string{"person", "token", "credential"} {
		files, _ := fs.Glob(schema.Events, "events/"+subject+".*") // it fails only for a bad pattern
		for _, file := range files {
			name, _, _ := strings.Cut(filepath.Base(file), ".v")
			if !slices.ContainsFunc(written, func(version string) bool { return strings.HasPrefix(version, name+".v") }) {
				w.t.Errorf("the run wrote no %s", name)
			}
		}
	}
	for _, e := range events {
		dump = fmt.Appendf(dump, "%s %s %s %s %s\n", e.Stream, e.ID, e.RequestID, rawjson.Marshal(e.Actor), e.Data)
	}
	return dump
}

func (w *world) call(b *rig.Browser, endpoint, tool, arguments, want string) {
	w.t.Helper()
	page := method{params: `"name":"` + tool + `","arguments":` + arguments}.send(b, endpoint, "tools/call")
	if !strings.Contains(page.Body, want) {
		w.t.Errorf("%s %s: HTTP %d %.400s, want %q", tool, arguments, page.Status, page.Body, want)
	}
}

// overhearProvider notes the verifier and the ID token of the next token request.
func (w *world) overhearProvider() {
	target, _ := url.Parse(w.idp.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(answer *http.Response) error {
		body, err := io.ReadAll(answer.Body)
		answer.Body = io.NopCloser(bytes.NewReader(body))
		w.keep("an ID token", rig.Parse(w.t, string(body)).At("id_token").Text())
		return err
	}
	w.idp.Spoil(mockidp.TokenPath, func(out http.ResponseWriter, r *http.Request) {
		w.idp.Spoil(mockidp.TokenPath, nil)
		w.keep("our verifier for the provider", r.PostFormValue("code_verifier"))
		r.Body = io.NopCloser(strings.NewReader(r.PostForm.Encode()))
		proxy.ServeHTTP(out, r)
	})
}

// useAProvider signs carol in, and takes a client of hers from its code to its revocation.
func (w *world) useAProvider() {
	w.idp.Set("carol", mockidp.Person("carol@example.com", "staff"))
	w.overhearProvider()
	carol := following(w.holder(""))
	w.want(http.StatusOK, carol.Get("/account").Submit("Continue with").Submit("carol"))
	refresh := func(tokens rig.JSON) string {
		return w.client + "&grant_type=refresh_token&refresh_token=" + tokens.At("refresh_token").Text()
	}
	redemption := w.redemption(carol, "/mcp/team")
	tokens := rig.Parse(w.t, w.want(http.StatusOK, w.post("/oauth/token", redemption)).Body)
	tokens = rig.Parse(w.t, w.want(http.StatusOK, w.post("/oauth/token", refresh(tokens))).Body)
	w.call(w.holder(tokens.At("access_token").Text()), "/mcp/team", "call_tool", `{"address":"plain.reflect"}`, "reflected")
	w.want(http.StatusOK, w.post("/oauth/revoke", w.client+"&token="+tokens.At("refresh_token").Text()))
	w.want(http.StatusBadRequest, w.post("/oauth/token", refresh(tokens)))
	w.want(http.StatusBadRequest, w.post("/oauth/token", redemption))
}

// useTheVault saves secrets in each way, for connectors that answer with what they were sent.
func (w *world) useTheVault() {
	w.SetCredential("child", w.invent("a vault secret"))
	w.want(http.StatusOK, w.callers[maintainerSession].JSON(http.MethodPut, "/ui/credentials/key", `{"verify":"test","value":"`+w.invent("a vault secret")+`"}`))
	w.want(http.StatusBadRequest, w.callers[maintainerSession].JSON(http.MethodPut, "/ui/credentials/key", `{"value":"\n`+w.invent("a refused secret")+`\u0000"}`))
	w.want(http.StatusOK, following(w.callers[memberSession]).Get("/credentials/my_key").Submit("Save", "value", w.invent("a vault secret")))

	w.call(w.callers[maintainerClient], "/mcp", "call_tool", `{"address":"child.getenv","args":{"name":"KEY"}}`, "redacted")
	w.call(w.callers[agent], "/agent/bots", "call_tool", `{"address":"key.reflect"}`, "reflected")
	w.call(w.callers[memberClient], "/mcp/team", "execute_code", `{"code":"return connecta.call('my_key.reflect', {})"}`, "reflected")
}

// useAnIssuer connects a static and a registered client, refreshes, and has the issuer refuse.
func (w *world) useAnIssuer() {
	for k, connector := range map[kind]string{maintainerSession: "account", memberSession: "my_account"} {
		w.want(http.StatusOK, w.callers[k].Get(w.callback(w.callers[k], connector)))
	}
	whoami := func(connector, want string) {
		w.t.Helper()
		w.call(w.callers[memberClient], "/mcp/team", "call_tool", `{"address":"`+connector+`.whoami"}`, want)
	}
	whoami("account", "someone")
	w.issuer.EndAccessTokens()
	whoami("account", "someone")
	w.issuer.EndRefreshTokens()
	whoami("my_account", "downstream_oauth_required")
}
