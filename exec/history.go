package exec

import (
	"context"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec/merge"
	"github.com/freshet-sql/freshet/internal/vec"
)

// replay runs a dataflow over what a store holds: relations as they are, then
// the streams' histories, always reading on from the one that is furthest behind.
type replay struct {
	flow  *dataflow
	tapes []*tape
	// once is set if nothing will follow the history, so that rows which would
	// wait for more need not be read.
	once bool
	// seal is set if no event need wait for its instant to pass on other streams.
	seal bool

	loaded, finished bool
	// turn is that of the latest event read, of the tapes that are not aside.
	turn  int64
	turns []int64
}

// tape is a stream's history as it is read.
type tape struct {
	input  *merge.Input
	reader Reader
	time   int64
	done   bool
	aside  bool
}

// open pins the dataflow's inputs. since, if set, says from when a stream is needed.
func (r *replay) open(ctx context.Context, store Store, since func(*catalog.Object) int64) error {
	for _, s := range r.flow.sources {
		if s.object == nil {
			continue
		}
		from := int64(vec.Dawn)
		if since != nil && !s.aside {
			from = since(s.object)
		}
		reader, err := store.Open(s.object, s.columns, from)
		if err != nil {
			return err
		}
		if s.object.Kind == catalog.Stream {
			t := &tape{input: s.input, reader: reader, time: vec.Dawn, aside: s.aside}
			if r.tapes = append(r.tapes, t); s.aside {
				t.time = vec.Never // it is read last, unless it lags
			}
			continue
		}
		if err := r.loadRelation(ctx, s, reader); err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) loadRelation(ctx context.Context, s *source, reader Reader) error {
	defer reader.Close()
	s.given = vec.NewBatch(s.types())
	for {
		b, err := reader.Next()
		if err != nil {
			return err
		}
		if b == nil {
			break
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		s.given.AppendRange(&b.Chunk, 0, b.N)
	}
	s.given.MarkRest(vec.Initial, 1)
	if s.input.Timed() {
		r.finish(s.input, reader.Progress())
	}
	return nil
}

func (r *replay) finish(in *merge.Input, p Progress) {
	if r.seal && !p.Closed {
		in.Seal()
	} else {
		in.Advance(p)
	}
}

// next runs one round, and reports whether there was one.
func (r *replay) next(ctx context.Context) (bool, error) {
	if !r.loaded {
		r.loaded = true
		r.flow.load()
		return true, r.flow.err(ctx)
	}
	for !r.finished {
		t := r.laggard()
		if t == nil {
			if r.flow.step() {
				return true, r.flow.err(ctx)
			}
			t = r.behind()
		}
		if t == nil {
			r.finished = true
			return r.flow.windowless && r.flow.nudge(), r.flow.err(ctx)
		}
		if err := r.read(ctx, t); err != nil {
			return false, err
		}
	}
	return false, nil
}

// behind returns the tape to read from, or nil if none is worth reading.
func (r *replay) behind() *tape {
	var least *tape
	for _, t := range r.tapes {
		if !t.done && (least == nil || t.time < least.time) {
			least = t
		}
	}
	if r.once && least != nil && least.time > r.flow.merge.Now() {
		return nil
	}
	return least
}

func (r *replay) read(ctx context.Context, t *tape) error {
	b, err := t.reader.Next()
	switch {
	case err != nil:
		return err
	case b == nil:
		t.done = true
		r.finish(t.input, t.reader.Progress())
	case b.N > 0:
		if !t.aside {
			t.time = b.Time[b.N-1]
		}
		t.input.PushHistory(b)
		r.noteTurns(t, b.N)
	}
	return ctx.Err()
}

func (r *replay) close() {
	for _, t := range r.tapes {
		t.reader.Close()
	}
	r.tapes = nil
}
