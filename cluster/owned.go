package cluster

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/core/flow"
)

// lastCheckpoint bounds the checkpoint of an engine that is given up. The log has it all anyway.
const lastCheckpoint = 10 * time.Second

// owned is an engine for as long as one node has it.
type owned struct {
	node   *Node
	number int
	lease  lease

	// life ends when the engine may write no more, and leaving when it is to answer no more.
	life, leaving context.Context
	end           context.CancelCauseFunc
	leave         context.CancelFunc

	mu     sync.Mutex
	engine *core.Core // nil unless it takes calls
	calls  map[string]*served
	active sync.WaitGroup
}

func (n *Node) newOwned(engine int) *owned {
	o := &owned{node: n, number: engine, calls: map[string]*served{}}
	o.lease.bucket, o.lease.key, o.lease.value = n.leases, leaseKey(engine), holder{ID: n.id, Name: n.options.Name}.encode()
	o.life, o.end = context.WithCancelCause(context.Background())
	o.leaving, o.leave = context.WithCancel(o.life)
	return o
}

// answers reports whether what the engine says now is the truth, and not a former owner's.
func (o *owned) answers() bool { return o.leaving.Err() == nil && o.lease.valid() }

// run takes the lease, if it is still at a revision, and serves the engine until it is lost or given up.
func (o *owned) run(revision uint64) {
	defer o.end(errLost)
	n := o.node
	defer context.AfterFunc(n.life, o.leave)()
	if o.lease.revision = revision; o.lease.write(n.life, o.lease.value) != nil {
		return
	}
	var keeping sync.WaitGroup
	keeping.Go(func() { o.end(o.lease.keep(o.life)) })
	defer context.AfterFunc(o.leaving, func() { time.AfterFunc(lastCheckpoint, func() { o.end(errLost) }) })()
	log := n.log.With("engine", nameOf(o.number))
	err := o.serve()
	switch cause := context.Cause(o.life); {
	case cause != nil:
		log.Warn("lost an engine", "cause", cause)
	case err != nil && !errors.Is(err, context.Canceled):
		log.Error("could not run an engine", "error", err)
	default:
		log.Info("gave up an engine")
	}
	o.end(errLost)
	keeping.Wait()
	if o.lease.release(); err != nil {
		sleep(n.life, renewEvery)
	}
}

func (o *owned) serve() (err error) {
	n, began := o.node, time.Now()
	options := n.engineOptions(flow.Partition, o.number)
	if o.number == core.HomeEngine {
		options = n.engineOptions(flow.Home, 0)
	}
	log, err := openLog(o)
	if err != nil {
		return err
	}
	options.Log, options.Logger = log, n.log.With("engine", nameOf(o.number))
	if options.Store, err = openStore(log); err != nil {
		return err
	}
	engine, err := core.Open(options)
	if err != nil {
		return err
	}
	o.take(engine)
	defer func() {
		o.leave()
		o.take(nil)
		o.active.Wait()
		err = errors.Join(err, engine.Close())
	}()
	subscription, err := n.conn.Subscribe(callSubject+nameOf(o.number), func(m *nats.Msg) {
		go func() {
			if answer := o.exchange(o.leaving, m); answer != nil && m.Reply != "" {
				_ = m.RespondMsg(answer) // the caller asks again
			}
		}()
	})
	if err != nil {
		return err
	}
	defer func() { _ = subscription.Unsubscribe() }() // it is silent from now on anyway
	options.Logger.Info("took an engine", "in", time.Since(began).Round(time.Millisecond))
	for sleep(o.leaving, renewEvery) {
		// One that could not read a file has stopped, and may do better afresh.
		if o.sweep(); engine.Stopped() != nil {
			return engine.Stopped()
		}
	}
	return nil
}

func (o *owned) opening() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.engine == nil && o.leaving.Err() == nil
}

func (o *owned) take(engine *core.Core) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.engine = engine
}
