// Package cache keeps an outside system's answers in memory. It decides which keys
// must be asked for, and for how long an answer is good. What it holds never
// decides a result by itself: its owner logs the answers that it gives. It is not
// API.
package cache

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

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
	memory  *memory

	lookups, misses atomic.Int64
}

// New takes the options that every cache has, and closes backend when it is closed.
func New(s *option.Set, object *catalog.Object, backend connectors.Lookup) *Cache {
	c := &Cache{object: object, backend: backend, limits: readLimits(s)}
	var keys []types.Type
	for _, k := range object.Key {
		keys = append(keys, object.Columns[k].Type.Base())
	}
	var err error
	c.memory, err = newMemory(keys, plan.AnswerTypes(object), c.limits)
	s.Fail(err)
	return c
}

// Close lets go of the memory and the connections.
func (c *Cache) Close() {
	c.backend.Close()
	c.memory.close()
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
	rows *vec.Chunk
	// missing are places in rows, and keys has the key of each.
	missing []int32
	keys    *vec.Chunk
}

// Complete reports whether every key has its answer.
func (b *Batch) Complete() bool { return len(b.missing) == 0 }

// Rows returns a complete batch's answers, laid out as plan.AnswerTypes says.
func (b *Batch) Rows() *vec.Chunk { return b.rows }

// Find answers from memory what it can of distinct keys, which stand for a number
// of lookups. It never waits for the backend.
func (c *Cache) Find(keys *vec.Chunk, lookups int, now int64) *Batch {
	b := &Batch{rows: vec.NewChunk(plan.AnswerTypes(c.object))}
	for _, i := range c.memory.find(keys, b.rows, now) {
		b.rows.Cols[plan.AnswerFound].Set(int(i), types.BoolValue(false))
		// A key that has a null matches nothing.
		if !slices.ContainsFunc(keys.Cols, func(v *vec.Vector) bool { return v.IsNull(int(i)) }) {
			b.missing = append(b.missing, i)
		}
	}
	if !b.Complete() {
		b.keys, b.rows = picked(keys, b.missing), b.rows.Clone() // to write to what is shared would copy it all
	}
	c.lookups.Add(int64(lookups))
	c.misses.Add(int64(len(b.missing)))
	return b
}

func picked(from *vec.Chunk, rows []int32) *vec.Chunk {
	c := vec.NewChunk(from.Types())
	c.AppendRows(from, rows)
	return c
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
	// Those to keep are at these places among the missing keys, and among the rows.
	var keys, rows []int32
	var expires, costs []int64
	for i, a := range answers {
		a = c.checked(a, b.keys, i)
		set(b.rows, int(b.missing[i]), a)
		ttl := c.limits.ttl
		if a.Row == nil {
			ttl = c.limits.missTTL
		}
		if ttl > 0 {
			keys, rows = append(keys, int32(i)), append(rows, b.missing[i])
			expires, costs = append(expires, now+min(ttl, vec.Never-max(now, 0))), append(costs, c.limits.cost(a.Row))
		}
	}
	if b.missing = nil; keys != nil {
		c.memory.keep(picked(b.keys, keys), picked(b.rows, rows), expires, costs)
	}
	return nil
}

// set puts an answer in a row that says "no row".
func set(rows *vec.Chunk, i int, a connectors.Answer) {
	rows.Cols[plan.AnswerFound].Set(i, types.BoolValue(a.Row != nil))
	if a.Invalid != nil {
		rows.Cols[plan.AnswerProblem].Set(i, types.TextValue(a.Invalid.Error()))
	}
	for k, v := range a.Row {
		rows.Cols[plan.AnswerRow+k].Set(i, v)
	}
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
