// Package datadir keeps the small files of a data folder: the vault key, the
// owner's token, and the note and locks by which commands find a gateway.
package datadir

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/connecta/connecta/domain/keys"
)

// Dir is the path of a data folder.
type Dir string

// Path returns the path of a file in the folder.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

const (
	// OwnerTokenFile holds the token of a deployment that configures no sign-in.
	OwnerTokenFile = "owner.token"
	vaultKeyFile   = "vault.key"
	sourceFile     = "source.json"
)

// Create makes the folder if need be, for its owner alone. One that is in use
// for other things keeps its mode: each file of ours is private anyway.
func (d Dir) Create() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	if entries, err := os.ReadDir(string(d)); err != nil || len(entries) > 0 {
		return err
	}
	if err := os.Chmod(string(d), 0o700); !errors.Is(err, os.ErrPermission) { // a volume may be another user's
		return err
	}
	return nil
}

// VaultKey returns the folder's own key, which is made on first use. The
// caller has claimed the folder.
func (d Dir) VaultKey() ([]byte, error) {
	if !d.has(vaultKeyFile) && d.has("state.db") {
		return nil, fmt.Errorf("the data in %s has lost its vault key: restore %s, or set vault.key", d, vaultKeyFile)
	}
	text, err := d.secret(vaultKeyFile, func(random []byte) string { return base64.StdEncoding.EncodeToString(random) })
	if err != nil {
		return nil, err
	}
	key, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(key) != keys.Size {
		return nil, fmt.Errorf("%s is not %d bytes in base64", d.Path(vaultKeyFile), keys.Size)
	}
	return key, nil
}

// OwnerToken returns the owner's token, which is made on first use. The caller
// has claimed the folder.
func (d Dir) OwnerToken() (string, error) {
	return d.secret(OwnerTokenFile, func(random []byte) string { return "cto_" + base64.RawURLEncoding.EncodeToString(random) })
}

// KeepOwnerToken replaces the owner's token with the one that nodes share.
func (d Dir) KeepOwnerToken(token string) error { return d.write(OwnerTokenFile, []byte(token+"\n")) }

// KeptOwnerToken returns the owner's token, or "" if none has been made.
func (d Dir) KeptOwnerToken() (string, error) {
	if !d.has(OwnerTokenFile) {
		return "", nil
	}
	return d.read(OwnerTokenFile)
}

// Secrets returns the vault key and the owner's token as their files spell them, in use or not.
func (d Dir) Secrets() (secrets []string) {
	for _, name := range []string{vaultKeyFile, OwnerTokenFile} {
		if secret, err := d.read(name); err == nil {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

// NoteSource keeps a description of the configuration file that the folder serves.
func (d Dir) NoteSource(description []byte) error { return d.write(sourceFile, description) }

// Source returns that description, or nothing.
func (d Dir) Source() []byte {
	description, _ := os.ReadFile(d.Path(sourceFile)) // a folder need not have one
	return description
}

// HasVaultKey reports whether the folder keeps its own key.
func (d Dir) HasVaultKey() bool { return d.has(vaultKeyFile) }

func (d Dir) has(name string) bool {
	_, err := os.Stat(d.Path(name))
	return !errors.Is(err, os.ErrNotExist)
}

func (d Dir) secret(name string, spell func(random []byte) string) (string, error) {
	if !d.has(name) {
		random := make([]byte, keys.Size)
		_, _ = rand.Read(random) // it never fails
		if err := d.write(name, []byte(spell(random)+"\n")); err != nil {
			return "", err
		}
	}
	return d.read(name)
}

func (d Dir) read(name string) (string, error) {
	content, err := os.ReadFile(d.Path(name))
	text := strings.TrimSpace(string(content))
	if err == nil && text == "" {
		err = fmt.Errorf("%s is empty", d.Path(name))
	}
	return text, err
}

// write replaces a file whole, so that no reader and no crash sees half of it.
func (d Dir) write(name string, content []byte) error {
	file, err := os.CreateTemp(string(d), name+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), d.Path(name)); err != nil {
		return err
	}
	// A power cut must not keep what a key sealed and lose the key's name.
	if folder, err := os.Open(string(d)); err == nil {
		_ = errors.Join(folder.Sync(), folder.Close()) // not every system can sync a folder
	}
	return nil
}
