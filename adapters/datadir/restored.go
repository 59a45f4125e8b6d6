package datadir

import (
	"errors"
	"os"
)

// One of these says whether the tokens in a copy have yet to be ended.
const (
	restoredFile = "restored.txt"
	servedFile   = "served.txt"
)

// IsRestored reports whether the folder is a copy that no gateway has served,
// and so may hold tokens that have been revoked since.
func (d Dir) IsRestored() bool {
	servedByEarlierRelease := d.has(lockFile) && d.has("views.db")
	return d.has(restoredFile) || d.IsBackup() && !d.has(servedFile) && !servedByEarlierRelease
}

// MarkRestored makes IsRestored true, until MarkServed.
func (d Dir) MarkRestored() error {
	if d.has(restoredFile) {
		return nil
	}
	return d.write(restoredFile, []byte("This is a copy. The first gateway to serve it ends its tokens and sessions.\n"))
}

// MarkServed notes that the folder's tokens are now its own.
func (d Dir) MarkServed() error {
	if d.IsBackup() && !d.has(servedFile) {
		if err := d.write(servedFile, []byte("This backup has been served, and has a history of its own.\n")); err != nil {
			return err
		}
	}
	return d.remove(restoredFile)
}

// ForgetOwnerToken has OwnerToken make another.
func (d Dir) ForgetOwnerToken() error { return d.remove(OwnerTokenFile) }

func (d Dir) remove(name string) error {
	if err := os.Remove(d.Path(name)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
