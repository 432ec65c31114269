package funcs

import (
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// SetFunc is a function that returns rows.
type SetFunc struct {
	// Signature's Result is the type of the only column, or else types.Record.
	Signature
	// Columns may have pseudo-types. A lone column without a name takes the
	// function's name, or its alias.
	Columns    []types.Field
	Volatility Volatility
	// OnNull has the function called for null arguments too, which otherwise
	// give no rows.
	OnNull bool
	// Open is called once for each call site.
	Open func(*Site) Generator
}

// Generator yields the rows of a [SetFunc], for one row of arguments at a time.
type Generator interface {
	// Start drops any rows that are left and begins anew. The arguments stay
	// good until the last call of Next.
	Start(args []types.Value) error
	// Next appends at most limit rows to out, and reports whether more may follow.
	Next(out *vec.Chunk, limit int) (more bool, err error)
}

// Rows adapts a function that appends all its rows at once, which suits those
// whose result is not much larger than their arguments.
func Rows(f func(s *Site, args []types.Value, out *vec.Chunk) error) func(*Site) Generator {
	return func(s *Site) Generator { return &buffered{site: s, fill: f} }
}

type buffered struct {
	site *Site
	fill func(*Site, []types.Value, *vec.Chunk) error
	args []types.Value
	rows *vec.Chunk
	next int // the first row not yet yielded, or -1 before fill has run
}

func (b *buffered) Start(args []types.Value) error {
	b.args, b.next = args, -1
	return nil
}

func (b *buffered) Next(out *vec.Chunk, limit int) (bool, error) {
	if b.next < 0 {
		if b.rows == nil {
			b.rows = vec.NewChunk(out.Types())
		}
		b.rows.Reset()
		if err := b.fill(b.site, b.args, b.rows); err != nil {
			return false, err
		}
		b.next = 0
	}
	end := b.next + min(limit, b.rows.N-b.next)
	out.AppendRange(b.rows, b.next, end)
	b.next = end
	return end < b.rows.N, nil
}
