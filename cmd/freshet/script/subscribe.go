package script

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// subscription is a SUBSCRIBE that stays open while the statements after it run,
// since in a script they may be all that can feed it. Its rows are printed
// between statements, so that their place in the output is repeatable.
type subscription struct {
	*core.Subscription
	start int
	out   *result
	// ended is closed once the last row is printed.
	ended chan struct{}
}

// subscribe opens a subscription. copyOut is the COPY around it, if any.
func (r *Runner) subscribe(ctx context.Context, stmt *cql.Subscribe, copyOut *cql.Copy) error {
	env := &funcs.Env{Zone: r.session.Env().Zone}
	opened, err := r.core.Subscribe(ctx, stmt, env, nil)
	if err != nil {
		return err
	}
	shape := r.options.Format.layout(opened.Columns(), env)
	if copyOut != nil {
		if shape, err = copyLayout(copyOut.Options, opened.Columns(), env); err != nil {
			opened.Close()
			return err
		}
	}
	for _, n := range opened.Notices() {
		r.notice(n)
	}
	s := &subscription{Subscription: opened, start: r.start, out: r.screen.open(shape), ended: make(chan struct{})}
	r.subscriptions = append(r.subscriptions, s)
	if r.options.Shared || !hasOption(stmt, "limit") && !hasOption(stmt, "timeout") {
		return nil
	}
	return r.await(ctx, []*subscription{s}, r.core.WaitSources)
}

func hasOption(stmt *cql.Subscribe, name string) bool {
	return slices.ContainsFunc(stmt.Options, func(o cql.Option) bool { return o.Name == name })
}

// boundCursor keeps FETCH from waiting for rows that only a later statement
// could write.
func (r *Runner) boundCursor(stmt *cql.Declare) {
	subscribe, ok := stmt.Query.(*cql.Subscribe)
	fed := slices.ContainsFunc(r.core.Catalog().Objects(), func(o *catalog.Object) bool { return o.Kind == catalog.Source })
	if ok && !fed && !hasOption(subscribe, "timeout") {
		subscribe.Options = append(subscribe.Options, cql.Option{Name: "timeout", Value: "0"})
	}
}

// Finish ends a script that has the engine to itself: subscriptions and sinks go on
// while sources run, and then the streams close, which releases their last rows.
func (r *Runner) Finish(ctx context.Context) error {
	if err := r.await(ctx, r.subscriptions, r.core.WaitSources); err != nil {
		return err
	}
	if len(r.core.Catalog().OfKind(cql.SinkObject)) > 0 {
		if err := r.core.WaitSources(ctx); err != nil {
			return err
		}
	}
	if err := r.core.CloseStreams(); err != nil {
		return err
	}
	for _, s := range r.subscriptions {
		if err := s.catchUp(ctx); err != nil {
			return r.source.locate(err, s.start)
		}
		if err := s.out.finish(); err != nil {
			return err
		}
	}
	return r.core.FlushSinks(ctx)
}

// Follow prints the subscriptions' rows until they have all ended, or ctx has.
func (r *Runner) Follow(ctx context.Context) error {
	return r.await(ctx, r.subscriptions, func(ctx context.Context) error {
		<-ctx.Done()
		return nil
	})
}

// await prints rows until the given subscriptions have ended or wait returns.
func (r *Runner) await(ctx context.Context, awaited []*subscription, wait func(context.Context) error) error {
	if len(awaited) == 0 {
		return nil
	}
	return r.following(ctx, func(ctx context.Context) error {
		waiting, stop := context.WithCancel(ctx)
		var ends sync.WaitGroup
		ends.Go(func() {
			defer stop()
			for _, s := range awaited {
				select {
				case <-s.ended:
				case <-waiting.Done():
				}
			}
		})
		err := wait(waiting)
		if waiting.Err() != nil {
			err = ctx.Err()
		}
		stop()
		ends.Wait()
		return err
	})
}

// following prints rows as they come while f runs. A subscription that fails
// ends f's context, and its error is the one returned.
func (r *Runner) following(ctx context.Context, f func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var pumps sync.WaitGroup
	failures := make([]error, len(r.subscriptions))
	for i, s := range r.subscriptions {
		pumps.Go(func() {
			if err := s.pump(ctx); err != nil && sqlerr.From(err).Code != sqlerr.QueryCanceled {
				failures[i] = r.source.locate(err, s.start)
				stop()
			}
		})
	}
	err := f(ctx)
	stop()
	pumps.Wait()
	r.subscriptions = slices.DeleteFunc(slices.Clone(r.subscriptions), (*subscription).hasEnded)
	if failure := errors.Join(failures...); failure != nil {
		return failure
	}
	return err
}

// catchUp prints the rows that subscriptions have ready.
func (r *Runner) catchUp(ctx context.Context) error {
	for _, s := range r.subscriptions {
		if err := s.catchUp(ctx); err != nil {
			return r.source.locate(err, s.start)
		}
	}
	return nil
}

func (s *subscription) catchUp(ctx context.Context) error {
	for {
		rows, err := s.Fetch(ctx, vec.ChunkRows, false)
		if rows == nil {
			return errors.Join(err, s.out.flush())
		}
		if err := s.out.add(rows); err != nil {
			return err
		}
	}
}

func (s *subscription) pump(ctx context.Context) error {
	for {
		rows, err := s.Next(ctx)
		switch {
		case err != nil:
			return err
		case rows == nil:
			defer close(s.ended)
			s.Close()
			return s.out.finish()
		}
		if err := errors.Join(s.out.add(rows), s.out.flush()); err != nil {
			return err
		}
	}
}

func (s *subscription) hasEnded() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}
