package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// A lease is a key that its holder rewrites by compare-and-set. The holder answers requests
// only for validFor after it sent a write that succeeded. Another node takes the key only once
// it has seen one revision stand for takeAfter, and by compare-and-set too, so a stale read can
// only make it fail. No clock is compared with another, and writes do not depend on leases
// at all: the log fences them.
const (
	renewEvery = time.Second
	validFor   = 4 * time.Second
	takeAfter  = 5 * time.Second
	tick       = 400 * time.Millisecond
)

var errLost = sqlerr.New(sqlerr.IOError, "another node has taken the engine over")

// holder is the value of a lease, or of a node's own key. That of a free lease is empty.
type holder struct {
	ID, Name string
	Engines  int `json:",omitempty"`
}

func (h holder) encode() []byte {
	data, _ := json.Marshal(h) // it cannot fail for strings and numbers
	return data
}

// sighting is what a key was last seen to hold, and since when.
type sighting struct {
	holder
	revision uint64
	since    time.Time
}

// look reads a key again.
func (s *sighting) look(ctx context.Context, bucket jetstream.KeyValue, key string) error {
	ctx, cancel := context.WithTimeout(ctx, attempt/2)
	defer cancel()
	entry, err := bucket.Get(ctx, key)
	if s.since.IsZero() {
		s.since = time.Now()
	}
	switch {
	case errors.Is(err, jetstream.ErrKeyNotFound):
		return nil
	case err != nil || entry.Revision() <= s.revision:
		return err
	}
	if *s = (sighting{revision: entry.Revision(), since: time.Now()}); len(entry.Value()) == 0 {
		return nil
	}
	return json.Unmarshal(entry.Value(), &s.holder)
}

func leaseKey(engine int) string { return "lease." + nameOf(engine) }

// lease is the holder's side. Any goroutine may call valid.
type lease struct {
	bucket   jetstream.KeyValue
	key      string
	value    []byte
	revision uint64
	until    atomic.Pointer[time.Time]
}

func (l *lease) valid() bool {
	until := l.until.Load()
	return until != nil && time.Now().Before(*until)
}

func (l *lease) write(ctx context.Context, value []byte) error {
	ctx, cancel := context.WithTimeout(ctx, attempt)
	defer cancel()
	sent := time.Now()
	revision, err := l.bucket.Update(ctx, l.key, value, l.revision)
	if err == nil {
		l.revision = revision
		l.until.Store(new(sent.Add(validFor)))
	}
	if !conflict(err) {
		return err
	}
	// An earlier write may have happened without its answer.
	if entry, err := l.bucket.Get(ctx, l.key); err == nil && entry.Revision() > l.revision {
		if !bytes.Equal(entry.Value(), l.value) {
			return errLost
		}
		l.revision = entry.Revision()
	}
	return err
}

// keep renews the lease until ctx ends or another node has it. While NATS cannot be
// reached it lapses, and may yet be renewed.
func (l *lease) keep(ctx context.Context) error {
	for wait := renewEvery; sleep(ctx, wait); {
		err := l.write(ctx, l.value)
		if wait = renewEvery; errors.Is(err, errLost) {
			return err
		} else if err != nil {
			wait = pause
		}
	}
	return nil
}

// release frees the lease. If that fails, it runs out.
func (l *lease) release() {
	if err := l.write(context.Background(), nil); conflict(err) {
		_ = l.write(context.Background(), nil)
	}
}
