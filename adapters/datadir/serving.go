package datadir

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockFile    = "serve.lock"
	runningFile = "serve.json"

	lockRetry = 10 * time.Millisecond
)

// Running describes the process that serves a folder.
type Running struct {
	// URL is the gateway's origin, as this machine reaches it.
	URL string `json:"url"`
	PID int    `json:"pid"`
	// ControlToken admits the commands of whoever can read the folder.
	ControlToken string `json:"controlToken"`
}

// Claim makes this process the one that serves the folder, until release.
func (d Dir) Claim(ctx context.Context) (release func(), err error) {
	if d.IsRestored() { // the lock's file must not make it pass for served
		if err := d.MarkRestored(); err != nil {
			return nil, err
		}
	}
	// A command that looks for a running gateway holds the lock for a moment.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	unlock, err := d.lock(ctx, lockFile, (*flock.Flock).TryLockContext)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another connecta is already serving %s", d)
	} else if err != nil {
		return nil, err
	}
	forget := func() { _ = os.Remove(d.Path(runningFile)) } // it is read only under the lock
	forget()
	return func() { forget(); unlock() }, nil
}

// lock waits for one of the folder's locks. The system frees it however this
// process ends.
func (d Dir) lock(ctx context.Context, name string, take func(*flock.Flock, context.Context, time.Duration) (bool, error)) (unlock func(), err error) {
	if err := d.Create(); err != nil {
		return nil, err
	}
	lock := flock.New(d.Path(name))
	if _, err := take(lock, ctx, lockRetry); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Claimed reports whether a gateway has the folder, ready or not.
func (d Dir) Claimed() (bool, error) {
	if !d.has(lockFile) {
		return false, nil
	}
	lock := flock.New(d.Path(lockFile))
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && err == nil, err
}

// Announce tells commands where the claimed folder is served.
func (d Dir) Announce(running Running) error {
	content, err := json.Marshal(running)
	if err != nil {
		return err
	}
	return d.write(runningFile, content)
}

// Running returns the gateway that serves the folder, or nil if none is ready.
func (d Dir) Running() (*Running, error) {
	if claimed, err := d.Claimed(); !claimed {
		return nil, err
	}
	content, err := os.ReadFile(d.Path(runningFile))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var running Running
	if err := json.Unmarshal(content, &running); err != nil {
		return nil, fmt.Errorf("read %s: %w", d.Path(runningFile), err)
	}
	return &running, nil
}

// Vacant returns an error that names the running gateway, if there is one.
func (d Dir) Vacant() error {
	running, err := d.Running()
	if running != nil {
		return fmt.Errorf("another connecta is already serving %s: process %d, at %s", d, running.PID, running.URL)
	}
	return err
}
