package core

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/partitions"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/spread"
)

// A one-shot query runs where its session is. Each engine that has some of what it reads pins
// that and sends the rows, or runs the query's first stage and sends the results.

// pinCall has an engine pin some objects.
type pinCall struct{ Scans []wanted }

// wanted is a plan.Scan without its object's definition.
type wanted struct {
	Object shape
	Types  []types.Type
	During *plan.Span
	Lookup *plan.KeyLookup
}

// scanCall has the arguments of Open, for what a handle has pinned.
type scanCall struct {
	Handle  string
	Object  catalog.ID
	Columns []int
	Since   int64
	Turns   bool
}

// partCall has a partition run a one-shot plan, or say whether an object's could start.
type partCall struct {
	Plan  *plan.Plan
	Check *catalog.Object
}

// elsewhere is the part of a snapshot that other engines hold.
type elsewhere struct {
	core *Core
	life context.Context
	end  context.CancelFunc
	// pins are by engine, from HomeEngine on.
	pins    []remotePin
	objects map[catalog.ID]remoteObject
	turns   bool
}

type remotePin struct {
	answers
	handle string
}

type remoteObject struct {
	engines  []int
	progress exec.Progress
}

// Split returns the plan to run, with this transaction's next Read, in place of a one-shot plan.
func (t *Txn) Split(p *plan.Plan) *plan.Plan {
	if !t.core.is(flow.Front) || len(t.drafts) > 0 || len(t.events) > 0 {
		return p
	}
	where := spread.Place(p, 1)
	if where.Part == nil {
		return p
	}
	t.split = &where
	return where.Top
}

// enginesOf returns those that hold an object, unless this one has all of it.
func (c *Core) enginesOf(o *catalog.Object) (engines []int) {
	n := 0
	switch system, ok := c.system[o.ID]; {
	case o.Spread != nil:
		n = o.Spread.Partitions
	case o.ID == flow.Rejects.ID || ok && system.locked && slices.Contains(summed, o.Name):
		engines, n = []int{HomeEngine}, c.Width()
	case c.is(flow.Front) && (system.locked || o.File == nil && (o.Kind == catalog.Stream || o.Kind == catalog.MaterializedView)):
		return []int{HomeEngine}
	}
	for i := range n {
		engines = append(engines, i)
	}
	return engines
}

// Read pins what a plan scans. Tables show the transaction's own changes.
func (t *Txn) Read(ctx context.Context, p *plan.Plan, reader catalog.RoleID) (*Snapshot, error) {
	c, where := t.core, t.split
	s, err := t.readHere(p)
	if t.split = nil; err != nil {
		return nil, err
	}
	if s.reader = reader; c.member == nil {
		return s, nil
	}
	e := &elsewhere{core: c, objects: map[catalog.ID]remoteObject{}}
	e.life, e.end = context.WithCancel(c.life)
	if s.elsewhere = e; where != nil && where.Top == p {
		err = e.start(ctx, s, where)
	} else {
		err = e.pin(ctx, s, p)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (e *elsewhere) start(ctx context.Context, s *Snapshot, where *spread.Placement) error {
	e.pins = make([]remotePin, where.Partitions)
	firsts := make([]*reply, where.Partitions)
	err := together(where.Partitions, func(i int) (err error) {
		firsts[i], e.pins[i].answers, err = e.core.open(ctx, i, &request{Part: &partCall{Plan: where.Part}})
		return err
	})
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(firsts, func(r *reply) bool { return len(r.Notices) > 0 }); at >= 0 {
		s.notices = append(s.notices, firsts[at].Notices...)
	}
	e.objects[where.Partial.ID] = remoteObject{progress: exec.Progress{Time: vec.Dawn}}
	return nil
}

func (e *elsewhere) pin(ctx context.Context, s *Snapshot, p *plan.Plan) error {
	c := e.core
	var calls []pinCall
	var remote []*catalog.Object
	plan.Walk(p.Root, func(n plan.Node) bool {
		scan, ok := n.(*plan.Scan)
		if e.turns = e.turns || ok && scan.Aside; !ok || e.objects[scan.Object.ID].engines != nil {
			return true
		}
		o := scan.Object
		engines := c.enginesOf(o)
		for _, engine := range engines {
			calls = append(calls, make([]pinCall, max(engine-HomeEngine+1-len(calls), 0))...)
			call := &calls[engine-HomeEngine]
			call.Scans = append(call.Scans, wanted{shapeOf(o), o.Types(), scan.During, scan.Lookup})
		}
		if engines != nil {
			e.objects[o.ID], remote = remoteObject{engines: engines}, append(remote, o)
		}
		return true
	})
	if e.turns && spread.Reads(p) {
		return notInCluster("a one-shot query that looks a stream up in the order of the log, beside a partitioned one,", "Join on the streams' times, or look up in a table.")
	}
	e.pins = make([]remotePin, len(calls))
	extents := make([][]partitions.Extent, len(calls))
	err := together(len(calls), func(i int) error {
		if len(calls[i].Scans) == 0 {
			return nil
		}
		r, rest, err := c.open(ctx, HomeEngine+i, &request{Pin: &calls[i]})
		if err == nil {
			e.pins[i], extents[i] = remotePin{rest, r.Handle}, r.Extents
		}
		return err
	})
	for i := 0; err == nil && i < len(remote); i++ {
		o := remote[i]
		held := e.objects[o.ID]
		var own []partitions.Extent
		for _, engine := range held.engines {
			rest := &extents[engine-HomeEngine]
			own, *rest = append(own, (*rest)[0]), (*rest)[1:]
		}
		all := own[0]
		if held.engines[len(own)-1] != HomeEngine {
			all = partitions.Together(o, own)
		}
		held.progress = all.Progress
		e.objects[o.ID] = held
		s.Elsewhere(p, o, all)
	}
	if o := s.Gap(p); err == nil && o != nil && e.objects[o.ID].engines != nil {
		s.notices = append(s.notices, partial(o))
	}
	return err
}

func (e *elsewhere) close() {
	e.end()
	for _, pin := range e.pins {
		if pin.Replies != nil {
			pin.Close()
		}
	}
}

// open reads an object from wherever it is held.
func (s *Snapshot) open(o *catalog.Object, columns []int, since int64) (exec.Reader, error) {
	e := s.elsewhere
	held, ok := e.find(o)
	if !ok {
		return s.Pins.Open(o, columns, since)
	}
	var parts []exec.Reader
	if o.ID < 0 {
		for _, pin := range e.pins {
			parts = append(parts, &remoteReader{answers: pin.answers, life: e.life})
		}
	}
	asked := columns
	if o.Kind == catalog.Table && len(held.engines) > 1 {
		asked = flow.AllColumns(o)
	}
	// The first rows are fetched now, since a query that fails at its start is run again.
	opened := make([]exec.Reader, len(held.engines))
	err := together(len(opened), func(i int) error {
		engine := held.engines[i]
		rest, err := e.core.send(e.life, engine, &request{Scan: &scanCall{e.pins[engine-HomeEngine].handle, o.ID, asked, since, e.turns}})
		if err == nil {
			r := &remoteReader{answers: rest, life: e.life, progress: held.progress}
			opened[i] = r
			r.first, err = rest.next(e.life)
		}
		return err
	})
	if parts = append(parts, slices.DeleteFunc(opened, func(r exec.Reader) bool { return r == nil })...); err != nil {
		partitions.NewReader(o, held.progress, parts).Close()
		return nil, err
	}
	switch all := partitions.NewReader(o, held.progress, parts); {
	case len(held.engines) == 1 && o.Spread == nil:
		return parts[0], nil
	case o.Kind == catalog.Table && o.ID > 0:
		return sumRows(o, all, columns)
	default:
		return all, nil
	}
}

// Progress implements exec.Store.
func (s *Snapshot) Progress(o *catalog.Object) (exec.Progress, error) {
	if held, ok := s.elsewhere.find(o); ok {
		return held.progress, nil
	}
	return s.Pins.Progress(o)
}

// Interrupt makes a read that waits for another engine fail, and all later ones.
func (s *Snapshot) Interrupt() {
	if s.elsewhere != nil {
		s.elsewhere.end()
	}
}

func (e *elsewhere) find(o *catalog.Object) (held remoteObject, ok bool) {
	if e != nil {
		held, ok = e.objects[o.ID]
	}
	return held, ok
}

// remoteReader is the exec.Reader and exec.Logged of the rows that another engine sends.
type remoteReader struct {
	answers
	life     context.Context
	progress exec.Progress
	first    *reply
	turns    []int64
}

func (r *remoteReader) Next() (_ *vec.Batch, err error) {
	answer := r.first
	if r.first = nil; answer == nil {
		answer, err = r.next(r.life)
	}
	if answer == nil {
		return nil, err
	}
	if r.turns = answer.Turns; answer.Rows != nil {
		return &vec.Batch{Chunk: *answer.Rows}, nil
	}
	return answer.Batch, nil
}

func (r *remoteReader) Progress() exec.Progress   { return r.progress }
func (r *remoteReader) Turns(dst []int64) []int64 { return append(dst[:0], r.turns...) }

func (c *Core) servePin(ctx context.Context, call *pinCall, send func(*reply) error) error {
	scans := &plan.Union{}
	for _, w := range call.Scans {
		o := c.Catalog().ByID(w.Object.ID)
		if o == nil {
			return flow.Dropped(&catalog.Object{Name: w.Object.Name})
		} else if len(o.Columns) < len(w.Types) || !slices.Equal(o.Types()[:len(w.Types)], w.Types) {
			return flow.Changed(o)
		}
		scans.Parts = append(scans.Parts, &plan.Scan{Object: o, During: w.During, Lookup: w.Lookup})
	}
	p := &plan.Plan{Root: scans}
	if err := c.awaitMerged(ctx, flow.Scanned(p)); err != nil {
		return err
	}
	if err := c.AwaitLookups(ctx, p); err != nil {
		return err
	}
	snapshot, err := c.NewTxn().readHere(p)
	if err != nil {
		return err
	}
	r := &reply{}
	for _, w := range call.Scans {
		r.Extents = append(r.Extents, snapshot.Extent(w.Object.ID))
	}
	return c.member.hold(ctx, &handle{snapshot: snapshot}, r, send)
}

func (c *Core) serveScan(call *scanCall, send func(*reply) error) error {
	h, err := c.member.held(call.Handle)
	if err != nil {
		return err
	}
	reader, err := h.snapshot.Open(&catalog.Object{ID: call.Object}, call.Columns, call.Since)
	if err != nil {
		return err
	}
	defer reader.Close()
	logged, stream := reader.(exec.Logged)
	for {
		b, err := reader.Next()
		if b == nil || err != nil {
			return err
		}
		r := &reply{Rows: &b.Chunk}
		if stream {
			if r = (&reply{Batch: b}); call.Turns {
				r.Turns = logged.Turns(nil)
			}
		}
		if err := send(r); err != nil {
			return err
		}
	}
}

func (c *Core) servePart(ctx context.Context, call *partCall, send func(*reply) error) error {
	if call.Check != nil {
		err := c.peek(func() error {
			for _, o := range flow.Scanned(call.Plan) {
				if o.Kind == catalog.Stream && c.Catalog().ByID(o.ID) != nil && c.state.StreamStatus(o.ID).Progress.Closed && !spread.Closable(call.Plan.Root) {
					return notInCluster("such a window on a partitioned stream that has closed", "Use a one-shot query.")
				}
			}
			return (&definition{Core: c}).startable(call.Check, call.Plan)
		})
		if err != nil {
			return err
		}
		return send(&reply{})
	}
	snapshot, err := c.NewTxn().readHere(call.Plan)
	if err != nil {
		return err
	}
	result, err := exec.Once(ctx, call.Plan, exec.Options{Env: &funcs.Env{Context: ctx}}, snapshot)
	if err != nil {
		return err
	}
	defer result.Close()
	for r := (&reply{Notices: snapshot.Notices()}); ; {
		if err := send(r); err != nil {
			return err
		}
		rows, err := result.Next()
		if r = (&reply{Rows: rows}); rows == nil || err != nil {
			return err
		}
	}
}
