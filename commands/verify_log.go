package commands

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/integrity"
)

// maxLineBytes is above the largest listing that a gateway accepts.
const maxLineBytes = 2 * maxReplyBytes

// VerifyLog checks every chain of a store, and that it extends a seal. No hash
// covers a store's indexes, so it also checks that they hide no event.
func VerifyLog(ctx context.Context, log event.Log, seal integrity.Seal, progress Progress) (integrity.Summary, error) {
	verifier := integrity.NewVerifier(seal, time.Now())
	_, err := readLog(ctx, log, 0, progress, func(page []event.Event) error {
		for i := range page {
			if err := verifier.Check(&page[i]); err != nil {
				return err
			}
		}
		return verifyStateIndex(ctx, log, page)
	})
	if err != nil {
		return integrity.Summary{}, err
	}
	summary, err := verifier.Finish()
	if err != nil {
		return integrity.Summary{}, err
	}
	return summary, verifyHeads(ctx, log, verifier.Heads())
}

// verifyStateIndex checks that the views, which read only state streams, meet all those of a page.
func verifyStateIndex(ctx context.Context, log event.Log, page []event.Event) error {
	state := slices.DeleteFunc(slices.Clone(page), func(e event.Event) bool { return !event.StateStreams.Covers(e.Stream) })
	if len(state) == 0 {
		return nil
	}
	found, err := log.ReadAll(ctx, event.StateStreams, state[0].Position-1, len(state))
	if err != nil {
		return err
	}
	for i, e := range state {
		if i == len(found) || found[i].Hash != e.Hash {
			return fmt.Errorf("the store's index hides the event at position %d (stream %s, revision %d, id %s) from the views", e.Position, e.Stream, e.Revision, e.ID)
		}
	}
	return nil
}

// verifyHeads checks that a seal taken now would cover all that was verified.
func verifyHeads(ctx context.Context, log event.Log, uncovered integrity.Seal) error {
	heads, err := log.Heads(ctx)
	if err != nil {
		return err
	}
	for _, head := range heads {
		if head.Revision >= uncovered[head.Stream].Revision {
			delete(uncovered, head.Stream)
		}
	}
	expired, _, err := readExpiries(ctx, log) // since the streams were read
	if err != nil {
		return err
	}
	for _, stream := range slices.Sorted(maps.Keys(uncovered)) {
		if !expired[stream] {
			return fmt.Errorf("the store's index hides revision %d of stream %s, so a seal would leave it out", uncovered[stream].Revision, stream)
		}
	}
	return nil
}

// VerifyExport is VerifyLog for an export.
func VerifyExport(ctx context.Context, export io.Reader, seal integrity.Seal) (integrity.Summary, error) {
	return readExport(ctx, export, seal, func(event.Event) error { return nil })
}

// readExport passes on each event that verifies. Its data lasts until take returns.
func readExport(ctx context.Context, export io.Reader, seal integrity.Seal, take func(event.Event) error) (integrity.Summary, error) {
	verifier := integrity.NewVerifier(seal, time.Now())
	err := eachLine(export, func(line []byte) error {
		e, err := integrity.ParseLine(line)
		if err != nil {
			return fmt.Errorf("this is no event of an export: %w", err)
		}
		if err := errors.Join(ctx.Err(), verifier.Check(&e)); err != nil {
			return err
		}
		return take(e)
	})
	if err != nil {
		return integrity.Summary{}, err
	}
	return verifier.Finish()
}

// ReadSeal reads what `log seal` printed. Of several seals in one file it would
// honour only one, so it refuses that.
func ReadSeal(file io.Reader) (integrity.Seal, error) {
	seal := integrity.Seal{}
	return seal, eachLine(file, func(line []byte) error {
		head, err := integrity.ParseSealLine(line)
		if err != nil {
			return fmt.Errorf("this is no line of a seal in the jsonl format: %w", err)
		}
		if _, repeated := seal[head.Stream]; repeated {
			return fmt.Errorf("stream %s is sealed twice: keep each seal in a file of its own", head.Stream)
		}
		seal[head.Stream] = head.Head
		return nil
	})
}

// linesOnce is bufio.ScanLines, which alone would search a long line again after each small read of a pipe.
func linesOnce() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

// eachLine skips blank lines, and refuses a file that has no others: it would prove nothing.
func eachLine(file io.Reader, take func(line []byte) error) error {
	lines, empty, number := bufio.NewScanner(file), true, 1
	// The odd byte is for the line break, and doubles into room for it.
	lines.Buffer(make([]byte, 256<<10+1), maxLineBytes+1)
	lines.Split(linesOnce())
	for ; lines.Scan(); number++ {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			if err := take(line); err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
			empty = false
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than %d MiB", number, maxLineBytes>>20)
	case err == nil && empty:
		return errors.New("the file is empty")
	default:
		return err
	}
}
