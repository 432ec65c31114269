package core

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/stored"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// wiring is a home engine and two partitions in one process.
type wiring struct {
	*testing.T
	engines [3]*Core
	ready   chan struct{}
}

func wire(t *testing.T) *wiring {
	t.Helper()
	w := &wiring{T: t, ready: make(chan struct{})}
	for i, role := range []flow.Role{flow.Home, flow.Partition, flow.Partition} {
		w.engines[i] = open(t, Options{ManualClock: true, Cluster: &Cluster{Role: role, Partition: max(i-1, 0), Call: w.call}}).core
	}
	close(w.ready)
	return w
}

// front returns a new one, whose requests a hook sees first, and may fail.
func (w *wiring) front(hook func(engine int, r *request, data []byte) error) *client {
	w.Helper()
	call := func(ctx context.Context, engine int, data []byte) (Replies, error) {
		r, err := stored.Decode[request](data)
		if err == nil && hook != nil {
			err = hook(engine, r, data)
		}
		if err != nil {
			return nil, err
		}
		return w.call(ctx, engine, data)
	}
	c := open(w.T, Options{ManualClock: true, Cluster: &Cluster{Role: flow.Front, Call: call}})
	if err := c.core.CatchUp(w.Context()); err != nil {
		w.Fatal(err)
	}
	return c
}

type wired struct {
	replies chan []byte
	end     context.CancelFunc
}

func (w *wiring) call(_ context.Context, engine int, data []byte) (Replies, error) {
	<-w.ready
	life, end := context.WithCancel(w.Context())
	replies := make(chan []byte)
	go func() {
		defer close(replies)
		w.engines[engine-HomeEngine].Serve(life, data, func(reply []byte) error {
			select {
			case replies <- reply:
				return nil
			case <-life.Done():
				return life.Err()
			}
		})
	}()
	return wired{replies, end}, nil
}

func (w wired) Next(ctx context.Context) ([]byte, error) {
	select {
	case reply := <-w.replies:
		return reply, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (w wired) Close() { w.end() }

func TestAFetchThatArrivesTwiceLosesNoRows(t *testing.T) {
	w := wire(t)
	var repeated atomic.Bool
	c := w.front(func(engine int, r *request, data []byte) error {
		if r.Fetch != nil && !repeated.Swap(true) {
			w.engines[engine-HomeEngine].Serve(t.Context(), data, func([]byte) error { return nil })
		}
		return nil
	})
	c.do("CREATE STREAM s (v int)")
	c.do("INSERT INTO s VALUES (1), (2), (3)")
	parsed, err := cql.Parse("SUBSCRIBE s WITH (after = 0)")
	if err != nil {
		t.Fatal(err)
	}
	s, err := c.core.Subscribe(t.Context(), parsed[0].Statement.(*cql.Subscribe), &funcs.Env{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var got []int64
	for {
		rows, err := s.Fetch(t.Context(), 2, false)
		if err != nil {
			t.Fatal(err)
		} else if rows == nil {
			break
		}
		got = append(got, rows.Cols[0].Words[:rows.N]...)
	}
	if !slices.Equal(got, []int64{1, 2, 3}) {
		t.Errorf("got rows %v", got)
	}
}

func TestAWriteThatRunsOnceIsFinishedByAnotherNode(t *testing.T) {
	const insert = "INSERT INTO s VALUES (1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (6, 6)"
	for missed := range 2 {
		w := wire(t)
		first := w.front(func(engine int, r *request, _ []byte) error {
			if r.Write != nil && engine == missed {
				return sqlerr.New(sqlerr.ConnectionFailure, "the node has died")
			}
			return nil
		})
		first.do("CREATE STREAM s (ts bigint, k int) WITH (time = 'ts', partition_by = 'k', partitions = 2)")
		start := func(c *client, want bool) *client {
			t.Helper()
			if got, err := c.txn.Once("insert"); got != want || err != nil {
				t.Fatalf("the statement is to run: %v, %v", got, err)
			}
			return c
		}
		start(first, true).fails(insert, sqlerr.TransactionResolutionUnknown, "died")
		second, third := start(w.front(nil), true), start(w.front(nil), true)
		second.do(insert)
		third.do(insert)
		start(w.front(nil), false).want("SELECT count(*), sum(k) FROM s", "6 21")
	}
}
