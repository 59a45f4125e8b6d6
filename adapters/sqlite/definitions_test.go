package sqlite_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/connecta/connecta/adapters/sqlite"
	"github.com/connecta/connecta/domain/keys"
)

func TestDefinitionsThatWereStoredInClearAreSealedAndStillOpen(t *testing.T) {
	ctx, dir, definition := t.Context(), t.TempDir(), []byte(`{"name":"confidential_tool"}`)
	state, err := sqlite.OpenState(ctx, dir, "log")
	if err != nil {
		t.Fatal(err)
	}
	defer state.Close()
	if _, err := state.DB().ExecContext(ctx, "INSERT INTO private_definitions (stream, digest, definition) VALUES ('s', 'd', ?)", definition); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		catalogs, err := state.Catalogs(ctx, keys.Derive(make([]byte, keys.Size)))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := catalogs.Definitions(ctx, "s"); !bytes.Equal(got["d"], definition) {
			t.Errorf("got %q, %v", got, err)
		}
	}
	files, _ := filepath.Glob(filepath.Join(dir, "state.db*"))
	for _, file := range files {
		if content, _ := os.ReadFile(file); bytes.Contains(content, definition) {
			t.Errorf("%s holds it in clear", file)
		}
	}
}
