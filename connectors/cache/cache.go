// Package cache keeps an outside system's answers in memory. It decides which keys
// must be asked for, and for how long an answer is good. What it holds never
// decides a result by itself: its owner logs the answers that it gives. It is not
// API.
package cache

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dgraph-io/ristretto/v2"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Cache reads through to a connector. It is safe for concurrent use.
//
// State: the answers that are asked for most, up to max_size.
type Cache struct {
	object  *catalog.Object
	backend connectors.Lookup
	limits  limits

	// mu keeps Close from running while memory is in use.
	mu     sync.RWMutex
	memory *ristretto.Cache[[]byte, *entry]

	lookups, misses atomic.Int64
}

// entry is an answer. Its expiry is kept here, as ristretto's follows the wall clock.
type entry struct {
	connectors.Answer
	expires int64
}

// New takes the options that every cache has, and closes backend when it is closed.
func New(s *option.Set, object *catalog.Object, backend connectors.Lookup) *Cache {
	c := &Cache{object: object, backend: backend, limits: readLimits(s)}
	var err error
	c.memory, err = ristretto.NewCache(&ristretto.Config[[]byte, *entry]{
		MaxCost: c.limits.size, NumCounters: c.limits.counters(), BufferItems: 64, IgnoreInternalCost: true,
	})
	s.Fail(err)
	return c
}

// Close lets go of the memory and the connections.
func (c *Cache) Close() {
	c.backend.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.memory.Close()
}

// Counts returns how many lookups were answered without asking, and how many keys
// were asked for.
func (c *Cache) Counts() (hits, misses int64) {
	misses = c.misses.Load()
	return c.lookups.Load() - misses, misses
}

// Check says whether the backend can be asked.
func (c *Cache) Check(ctx context.Context) error {
	return connectors.Within(ctx, c.limits.timeout, c.backend.Check)
}

// Batch is the answers for some keys, of which the missing are still to be fetched.
type Batch struct {
	entries []*entry
	// missing are places in entries, and keys has the key of each.
	missing []int32
	keys    *vec.Chunk
}

// Complete reports whether every key has its answer.
func (b *Batch) Complete() bool { return len(b.missing) == 0 }

var noRow = &entry{}

// Find answers from memory what it can of distinct keys, which stand for a number
// of lookups. It never waits.
func (c *Cache) Find(keys *vec.Chunk, lookups int, now int64) *Batch {
	c.mu.RLock()
	defer c.mu.RUnlock()
	b := &Batch{entries: make([]*entry, keys.N)}
	var name []byte
	for i := range keys.N {
		var whole bool
		if name, whole = appendKey(name[:0], keys, i); !whole {
			b.entries[i] = noRow
		} else if e, ok := c.memory.Get(name); ok && now < e.expires {
			b.entries[i] = e
		} else {
			b.missing = append(b.missing, int32(i))
		}
	}
	if !b.Complete() {
		b.keys = vec.NewChunk(keys.Types())
		b.keys.AppendRows(keys, b.missing)
	}
	c.lookups.Add(int64(lookups))
	c.misses.Add(int64(len(b.missing)))
	return b
}

// appendKey appends what stands for a key in memory, and reports false for a null.
func appendKey(dst []byte, keys *vec.Chunk, i int) ([]byte, bool) {
	for _, v := range keys.Cols {
		switch {
		case v.IsNull(i):
			return dst, false
		case v.Type.IsBytes():
			dst = append(binary.AppendUvarint(dst, uint64(len(v.Bytes(i)))), v.Bytes(i)...)
		default:
			dst = binary.LittleEndian.AppendUint64(dst, uint64(v.Words[i]))
		}
	}
	return dst, true
}

// Fetch completes a batch with one round trip. If it fails, it may be called again.
func (c *Cache) Fetch(ctx context.Context, b *Batch, now int64) error {
	var answers []connectors.Answer
	err := connectors.Within(ctx, c.limits.timeout, func(ctx context.Context) (err error) {
		answers, err = c.backend.Fetch(ctx, b.keys)
		return err
	})
	if err != nil {
		return err
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	var name []byte
	for i, a := range answers {
		e, ttl := &entry{Answer: c.checked(a, b.keys, i)}, c.limits.ttl
		if e.Row == nil {
			ttl = c.limits.missTTL
		}
		if b.entries[b.missing[i]], e.expires = e, now+min(ttl, vec.Never-max(now, 0)); ttl > 0 {
			name, _ = appendKey(name[:0], b.keys, i)
			c.memory.Set(name, e, c.limits.cost(e))
		}
	}
	c.memory.Wait() // Set takes effect later, and the next batch should hit
	b.missing = nil
	return nil
}

// checked holds an answer to NOT NULL, and makes an invalid one name its key.
func (c *Cache) checked(a connectors.Answer, keys *vec.Chunk, i int) connectors.Answer {
	for k, v := range a.Row {
		if column := c.object.Columns[k]; v.Null && column.NotNull {
			a.Invalid = sqlerr.New(sqlerr.NotNullViolation, "column %q is null", column.Name)
		}
	}
	if a.Invalid == nil {
		return a
	}
	var key []byte
	for k, v := range keys.Cols {
		if k > 0 {
			key = append(key, ", "...)
		}
		key = types.AppendText(key, v.Type, v.Value(i), nil)
	}
	return connectors.Answer{Invalid: fmt.Errorf("invalid row for key (%s): %w", key, a.Invalid)}
}

// Rows returns a complete batch's answers, laid out as plan.AnswerTypes says.
func (c *Cache) Rows(b *Batch) *vec.Chunk {
	rows := vec.NewChunk(plan.AnswerTypes(c.object))
	rows.N = len(b.entries)
	for _, v := range rows.Cols {
		v.Words = slices.Grow(v.Words, rows.N)
	}
	for _, e := range b.entries {
		rows.Cols[plan.AnswerFound].Append(types.BoolValue(e.Row != nil))
		if e.Invalid == nil {
			rows.Cols[plan.AnswerProblem].AppendNull()
		} else {
			rows.Cols[plan.AnswerProblem].Append(types.TextValue(e.Invalid.Error()))
		}
		for k, v := range rows.Cols[plan.AnswerRow:] {
			if e.Row == nil {
				v.AppendNull()
			} else {
				v.Append(e.Row[k])
			}
		}
	}
	return rows
}
