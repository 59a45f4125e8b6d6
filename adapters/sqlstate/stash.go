package sqlstate

import (
	"context"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"github.com/connecta/connecta/domain/stash"
)

// PutResult reclaims what has expired, then stores the entry if there is room.
// It takes the room first, so that nodes need not send their bytes in turn.
func (s *State) PutResult(ctx context.Context, entry stash.Entry, admits func(stash.Usage) bool) (stored bool, err error) {
	s.stashing.Lock()
	stored, err = s.reserve(ctx, entry, admits)
	if s.engine.OneWriter() {
		defer s.stashing.Unlock() // a rival would sleep between its tries
	} else {
		s.stashing.Unlock()
	}
	if !stored {
		return false, err
	}
	err = s.db.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		for number, chunk := range entry.Chunks {
			// The bytes are bound as parameters, where bun would spell them out in the SQL.
			if _, err := tx.Tx.ExecContext(ctx, "INSERT INTO stash_chunks VALUES ($1, $2, $3)", entry.ID, number, chunk); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		_, _ = s.db.ExecContext(ctx, "DELETE FROM stash WHERE id = ?", entry.ID) // or else the room is free when it expires
	}
	return err == nil, err
}

func (s *State) reserve(ctx context.Context, entry stash.Entry, admits func(stash.Usage) bool) (reserved bool, err error) {
	if err := s.reclaim(ctx, "stash"); err != nil {
		return false, err
	}
	err = transact(ctx, s.db, func(ctx context.Context, tx bun.Tx) error {
		var usage stash.Usage
		err := tx.NewRaw(`SELECT coalesce(sum(bytes), 0), count(*), coalesce(sum(bytes) FILTER (WHERE subject = ?0), 0),
			count(*) FILTER (WHERE subject = ?0) FROM stash`, entry.Subject).
			Scan(ctx, &usage.Bytes, &usage.Entries, &usage.OwnBytes, &usage.OwnEntries)
		if reserved = err == nil && admits(usage); reserved {
			_, err = tx.ExecContext(ctx, "INSERT INTO stash VALUES (?, ?, ?, ?, ?)",
				entry.ID, entry.Subject, entry.Bytes, entry.ExpiresAt.UnixMicro(), entry.Header)
		}
		return err
	})
	return reserved && err == nil, err
}

// ResultHeader returns a live result's sealed header, or nil. The id may be any bytes.
func (s *State) ResultHeader(ctx context.Context, id string) (header []byte, err error) {
	if !strings.Contains(id, "\x00") {
		err = s.scanIfAny(ctx, &header, "SELECT header FROM stash WHERE id = ? AND expires_at > ?", id, time.Now().UnixMicro())
	}
	return header, err
}

// ResultChunks returns a run of a result's sealed chunks.
func (s *State) ResultChunks(ctx context.Context, id string, first, count int) (chunks [][]byte, err error) {
	err = s.db.NewSelect().Table("stash_chunks").Column("sealed").
		Where("id = ? AND number >= ?", id, first).Order("number").Limit(int64(count)).Scan(ctx, &chunks)
	return chunks, err
}

// ReviseResult replaces a result's header, and with empty gives up its bytes.
func (s *State) ReviseResult(ctx context.Context, id string, header []byte, empty bool) error {
	return transact(ctx, s.db, func(ctx context.Context, tx bun.Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE stash SET header = ?, bytes = CASE WHEN ? THEN 0 ELSE bytes END WHERE id = ?", header, empty, id)
		if err == nil && empty {
			_, err = tx.ExecContext(ctx, "DELETE FROM stash_chunks WHERE id = ?", id)
		}
		return err
	})
}
