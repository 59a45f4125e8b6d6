package commands_test

import (
	"errors"
	"testing"
	"time"

	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/settings"
)

var sharedKey = credential.Key{Connector: "crm", Owner: credential.Shared}

func vaultConnector() settings.Connector {
	return settings.Connector{ID: "crm", Remote: &settings.Remote{URL: "https://crm.example/mcp"}, Credential: &settings.Credential{Header: "X-Key"}}
}

// saveShared clears the credential if it is empty.
func (s *stage) saveShared(credential string) {
	slot := s.vault.SharedSlot(event.System, &s.config.Connectors[0])
	if credential != "" {
		s.must(slot.Save(s.Context(), "credential-"+credential))
		return
	}
	_, err := slot.Clear(s.Context())
	s.must(err)
}

func (s *stage) put(key credential.Key, kind credential.Kind, expect event.Revision) (string, error) {
	stored := credential.Stored{Key: key, Kind: kind, Destination: "https://crm.example"}
	return s.vault.Put(s.Context(), event.System, "", stored, expect, []byte("credential-put"))
}

func (s *stage) wantValues(want int) {
	s.Helper()
	values, err := s.state.ValuesBefore(s.Context(), time.Now().Add(time.Hour))
	if s.must(err); len(values) != want {
		s.Errorf("the vault holds %d values, want %d", len(values), want)
	}
}

func onVaultStage(t *testing.T, name string, play func(*stage)) {
	onStage(t, name, func(s *stage) {
		s.config.Connectors[0] = vaultConnector()
		s.start()
		play(s)
	})
}

func TestTheVault(t *testing.T) {
	t.Parallel()
	onVaultStage(t, "a value opens only for its connector, owner and id", func(s *stage) {
		id, err := s.put(sharedKey, credential.Secret, 0)
		s.must(err)
		sealed, _, err := s.state.Value(s.Context(), id)
		s.must(errors.Join(err, s.state.PutValue(s.Context(), sharedKey, "copy", sealed)))
		for _, wrong := range []credential.Stored{
			{Key: credential.Key{Connector: "other", Owner: credential.Shared}, ValueID: id},
			{Key: credential.Key{Connector: "crm", Owner: "ann"}, ValueID: id},
			{Key: sharedKey, ValueID: "copy"}, {Key: sharedKey, ValueID: "none"},
		} {
			if _, _, err := s.vault.Open(s.Context(), wrong.Key, wrong.ValueID); !errors.Is(err, commands.ErrNoValue) {
				s.Errorf("opening as %v: %v", wrong, err)
			}
		}
		if plain, _, err := s.vault.Open(s.Context(), sharedKey, id); string(plain) != "credential-put" {
			s.Errorf("it opened as %q, %v", plain, err)
		}
	})
	onVaultStage(t, "a change leaves one value, and a stale one none", func(s *stage) {
		s.saveShared("first")
		s.saveShared("second")
		if _, err := s.put(sharedKey, credential.Secret, 1); !errors.Is(err, commands.ErrCredentialChanged) {
			s.Errorf("a stale put: %v", err)
		}
		if removed, err := s.vault.Remove(s.Context(), event.System, "", sharedKey, "former", "refused"); removed || err != nil {
			s.Errorf("a stale removal: %v, %v", removed, err)
		}
		s.wantValues(1)
		s.must(s.vault.RemoveOwner(s.Context(), event.System, credential.Shared))
		s.wantValues(0)
	})
	onVaultStage(t, "an orphan is swept once no event can still come", func(s *stage) {
		s.saveShared("first")
		s.must(s.state.PutValue(s.Context(), sharedKey, "orphan", []byte("sealed")))
		s.must(s.vault.Sweep(s.Context()))
		s.wantValues(2)
		s.pass(6 * time.Minute)
		s.must(s.vault.Sweep(s.Context()))
		s.wantValues(1)
		s.wantRead("ok")
	})
	onVaultStage(t, "one refresh holds the lease, and only its version swaps", func(s *stage) {
		id, _ := s.put(sharedKey, credential.Grant, commands.AnyRevision)
		lease := func(version int64, want bool) {
			s.Helper()
			if got, err := s.vault.Lease(s.Context(), sharedKey, id, version, time.Minute); got != want || err != nil {
				s.Errorf("leasing version %d: %v, %v", version, got, err)
			}
		}
		lease(1, true)
		lease(1, false)
		s.pass(time.Minute)
		lease(1, true)
		s.must(s.vault.Swap(s.Context(), sharedKey, id, 1, []byte("renewed")))
		lease(1, false)
		lease(2, true)
		if err := s.vault.Swap(s.Context(), sharedKey, id, 1, []byte("late")); !errors.Is(err, commands.ErrCredentialChanged) {
			s.Errorf("a late swap: %v", err)
		}
		if plain, version, _ := s.vault.Open(s.Context(), sharedKey, id); string(plain) != "renewed" || version != 2 {
			s.Errorf("it holds %q at version %d", plain, version)
		}
	})
}

func TestACredentialsLife(t *testing.T) {
	t.Parallel()
	onVaultStage(t, "while it is missing nothing is dialled, and the log says so once", func(s *stage) {
		for range 3 {
			s.wantRead("auth_required")
			s.search(`{}`).Want("catalogErrors.0.code", `"auth_required"`)
			s.start()
		}
		if s.wantEvents("health_changed"); len(s.connections) > 0 {
			s.Error("the server was dialled")
		}
	})
	onVaultStage(t, "a change closes the link and fences even the stale catalog", func(s *stage) {
		s.saveShared("first")
		s.wantRead("ok")
		old := s.server()
		s.answer(failsWith(httpFault(503)))
		s.saveShared("second")
		s.wantRead("unavailable")
		s.search(`{}`).Want("total", "0")
		if s.wantEvents("health_changed", "listed", "fenced", "health_changed"); !old.closed.Load() {
			s.Error("the old connection stays open")
		}
	})
	onVaultStage(t, "a call that waited sends nothing with a cleared credential", func(s *stage) {
		s.saveShared("first")
		s.answer(listsAfter(time.Second, readTool))
		waiting := s.readLater()
		if s.saveShared(""); <-waiting != "unavailable" {
			s.Error("the call went on")
		}
		s.wantCounts(1, 0)
	})
	onVaultStage(t, "a value that will not open is absent, and can be cleared", func(s *stage) {
		id, _ := s.put(sharedKey, credential.Secret, 0)
		_, err := s.state.SwapValue(s.Context(), id, 1, []byte("damaged"))
		s.must(err)
		s.wantRead("auth_required")
		s.saveShared("")
		s.wantValues(0)
	})
	onVaultStage(t, "it is not sent to another origin", func(s *stage) {
		s.saveShared("first")
		for _, move := range []struct{ url, want string }{
			{"https://CRM.example:443/other", "ok"}, {"http://crm.example/mcp", "auth_required"},
			{"https://crm.example:8443/mcp", "auth_required"}, {"https://crm.example/mcp", "ok"},
		} {
			moved := vaultConnector()
			moved.Remote.URL, s.config.Connectors = move.url, []settings.Connector{moved}
			s.apply()
			s.wantRead(move.want)
		}
	})
	onStage(t, "a personal catalog is private, outlasts a restart, and goes with its credential", func(s *stage) {
		s.config.Connectors[0] = vaultConnector()
		s.config.Connectors[0].Personal = true
		s.start()
		s.wantRead("auth_required")
		slot, err := s.request("").Slot("crm")
		s.must(errors.Join(err, slot.Save(s.Context(), "credential-ann")))
		s.wantRead("ok")
		s.start()
		s.wantRead("ok")
		s.wantCounts(1, 2)

		stream := catalog.Key{Connector: "crm", Partition: string(slot.Owner)}.Stream()
		if kept, _ := s.catalogs().Definitions(s.Context(), stream); len(kept) != 1 {
			s.Errorf("%d definitions are kept", len(kept))
		}
		s.must(s.vault.RemoveOwner(s.Context(), event.System, slot.Owner))
		s.deployment.Tend()
		s.pass(0)
		events, _ := s.log.ReadStream(s.Context(), stream, 0, 10)
		kept, _ := s.catalogs().Definitions(s.Context(), stream)
		if len(kept) > 0 || len(events) != 3 || events[1].Type != catalog.TypeFenced || !s.server().closed.Load() {
			s.Errorf("%d definitions and %d events are left", len(kept), len(events))
		}
	})
}
