// Package route splits events among a router's targets. It decides which rows
// each target gets, and leaves their delivery to its caller. It is not API.
package route

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Receiver is told what becomes of events. Its arguments are good during the call.
type Receiver interface {
	// Deliver gives one of the plan's targets its rows, in event order and with
	// their events' times and causes.
	Deliver(target int, rows *vec.Batch)
	// Reject says that an event could not take one of the branches. reason is
	// "malformed" for a payload that does not decode, and otherwise "error".
	Reject(events *vec.Batch, row int, reason string, err *sqlerr.Error)
}

// Router runs a plan.Routes. An event for which a branch fails is lost to that
// branch alone, and counts as taken by it.
//
// State: none. Cost: for each event, a hash lookup for each key by which branches
// are indexed, and the conditions of those that are found or have no index.
type Router struct {
	first    bool
	branches []branch
	indexes  []*keyIndex
	scanned  []int // the branches that no index finds
	targets  []target
	to       Receiver

	events    *vec.Batch
	found     Found // the events that may meet each branch's condition
	all, held []int32
	taken     []bool
	given     []int
	part      *vec.Batch
}

type branch struct {
	when *expr.Program
	into []*delivery
}

// keyIndex finds the branches that hold one expression to constants.
type keyIndex struct {
	*Index
	key     *expr.Expr
	program *expr.Program
}

// indexBranches returns the indexes, and the branches that are in none.
func indexBranches(branches []plan.Branch, layout []expr.ColumnID, env *funcs.Env) (indexes []*keyIndex, scanned []int) {
	for i, b := range branches {
		if b.Key == nil {
			scanned = append(scanned, i)
			continue
		}
		at := slices.IndexFunc(indexes, func(x *keyIndex) bool { return x.key.Equal(b.Key) })
		if at < 0 {
			at, indexes = len(indexes), append(indexes, &keyIndex{NewIndex(b.Key.Type), b.Key, expr.Compile(b.Key, layout, env)})
		}
		for _, c := range b.Constants {
			indexes[at].Add(i, c.Value)
		}
	}
	return indexes, scanned
}

// New returns a router that tells a receiver.
func New(p *plan.Routes, env *funcs.Env, to Receiver) *Router {
	layout := plan.IDs(p.Input)
	r := &Router{first: p.First, to: to, branches: make([]branch, len(p.Branches))}
	for i, b := range p.Branches {
		if b.When != nil {
			r.branches[i].when = expr.Compile(b.When, layout, env)
		}
		for _, d := range b.Into {
			r.branches[i].into = append(r.branches[i].into, newDelivery(d, p.Targets[d.Target].Object, layout, env))
		}
	}
	for _, t := range p.Targets {
		r.targets = append(r.targets, newTarget(t, env))
	}
	r.indexes, r.scanned = indexBranches(p.Branches, layout, env)
	return r
}

// Route sends a batch of events on.
func (r *Router) Route(events *vec.Batch) {
	if r.events = events; r.part == nil {
		r.part = vec.NewBatch(events.Types())
	}
	for len(r.all) < events.N {
		r.all = append(r.all, int32(len(r.all)))
	}
	r.taken = vec.Sized(r.taken, events.N)
	clear(r.taken)
	r.found.Reset(len(r.branches))
	r.found.Some, r.given = append(r.found.Some, r.scanned...), r.given[:0]
	for _, i := range r.scanned {
		r.found.Rows[i] = append(r.found.Rows[i], r.all[:events.N]...)
	}
	for _, x := range r.indexes {
		values, _ := x.program.Eval(events) // a key cannot fail
		x.Find(values, events.N, &r.found)
	}
	slices.Sort(r.found.Some)
	for _, i := range r.found.Some {
		b := &r.branches[i]
		if rows := r.choose(b, r.found.Rows[i]); len(rows) > 0 {
			r.send(b, rows)
		}
	}
	slices.Sort(r.given)
	for _, i := range r.given {
		r.deliver(i)
	}
}

// choose returns the events that a branch takes.
func (r *Router) choose(b *branch, rows []int32) []int32 {
	if r.first || b.when == nil {
		rows = slices.DeleteFunc(rows, func(i int32) bool { return r.taken[i] })
	}
	if b.when == nil || len(rows) == 0 {
		return rows
	}
	var failures []expr.Failure
	r.held, failures = b.when.Select(r.only(rows), r.held[:0])
	for _, f := range failures {
		r.taken[rows[f.Row]] = true
		r.to.Reject(r.events, int(rows[f.Row]), "error", f.Err)
	}
	for k, at := range r.held {
		r.held[k], r.taken[rows[at]] = rows[at], true
	}
	return r.held
}

// only returns some of the events, good until the next call.
func (r *Router) only(rows []int32) *vec.Batch {
	if len(rows) == r.events.N {
		return r.events
	}
	r.part.Select(r.events, rows)
	return r.part
}

func (r *Router) send(b *branch, rows []int32) {
	events := r.only(rows)
	for _, d := range b.into {
		t := &r.targets[d.target]
		made := d.make(events)
		t.check(made, &d.faults)
		if len(t.from) == 0 && len(d.faults.list) < made.N {
			r.given = append(r.given, d.target)
		}
		lo := 0
		for _, f := range d.faults.sorted() {
			t.add(made, rows, lo, f.row)
			r.to.Reject(r.events, int(rows[f.row]), f.reason, f.err)
			lo = f.row + 1
		}
		t.add(made, rows, lo, made.N)
	}
}

func (r *Router) deliver(i int) {
	t := &r.targets[i]
	r.to.Deliver(i, t.inOrder())
	t.rows.Reset()
	t.from = t.from[:0]
}
