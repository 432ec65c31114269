package exec

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec/lookup"
	"github.com/freshet-sql/freshet/exec/merge"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Question is what some rows need of a cache.
type Question = lookup.Question

// Caches is a Store that can also ask caches, and wait for them.
type Caches interface {
	LookUp(ctx context.Context, cache *catalog.Object, q Question) (*vec.Chunk, error)
}

// direct returns the operator of a lookup in a one-shot query.
func (b *builder) direct(n *plan.CacheLookup, c op.Config) op.Operator {
	return lookup.NewDirect(n, c, func(q Question) *vec.Chunk {
		if b.failure != nil {
			return nil
		}
		answers, err := b.lookUp(n.Cache, q)
		b.failure = err
		return answers
	})
}

// Stage is the part of a continuous query that lies beneath a cache lookup. No
// operator may block, so it runs by itself, as a derived stream would. Its events
// wait for their answers, and hold back the time of the rest of the query as a
// stream's frontier does.
type Stage struct {
	Cache *catalog.Object

	flow    *dataflow
	root    *node
	origins []catalog.ID
	queue   *lookup.Queue
	// to is its way into the dataflow above.
	to *merge.Input

	out          vec.Batch
	causes, open []int64
}

// stageNode builds what lies beneath a lookup, and returns the node that reads it in d.
func (b *builder) stageNode(d *dataflow, c op.Config, p *plan.CacheLookup) (*node, error) {
	flow, roots, err := b.dataflow(c, p.Input)
	if err != nil {
		return nil, err
	}
	s := &Stage{Cache: p.Cache, flow: flow, root: roots[0], origins: rankOrigins(scansOf(p)), queue: lookup.NewQueue(p, c)}
	s.to = d.merge.Add(plan.Types(p.Columns()), s.origins)
	n := &node{op: released{s.to}, source: &source{input: s.to}, streams: s.to.Timed(), through: vec.Initial}
	n.stats = b.track(p, n.op)
	d.stages, d.nodes, b.stages = append(d.stages, s), append(d.nodes, n), append(b.stages, s)
	return n, nil
}

// released gives the events of a stage that a round has taken.
type released struct{ input *merge.Input }

func (r released) Run([]*vec.Batch, op.Round) *vec.Batch { return r.input.Taken() }

// unstaged returns those of scans, which are beneath roots, that are in no stage.
func unstaged(scans []*plan.Scan, roots []plan.Node) []*plan.Scan {
	for _, root := range roots {
		plan.Walk(root, func(n plan.Node) bool {
			l, ok := n.(*plan.CacheLookup)
			if ok {
				staged := scansOf(l)
				scans = slices.DeleteFunc(slices.Clone(scans), func(s *plan.Scan) bool { return slices.Contains(staged, s) })
			}
			return !ok
		})
	}
	return scans
}

// Stages returns the query's stages, each after those that feed it.
func (q *Query) Stages() []*Stage { return q.stages }

// allSources returns the objects that the query and its stages read.
func (q *Query) allSources() []*source {
	all := slices.Clone(q.flow.sources)
	for _, s := range q.stages {
		all = append(all, s.flow.sources...)
	}
	return slices.DeleteFunc(all, func(s *source) bool { return s.object == nil })
}

// Waiting returns how many events wait for an answer.
func (s *Stage) Waiting() int { return s.queue.Len() }

// Question returns what the first of them need.
func (s *Stage) Question() Question { return s.queue.Question() }

// Answer releases the events of a question, for the query's next Run.
func (s *Stage) Answer(events int, answers *vec.Chunk) { s.queue.Release(events, answers, s.to.Push) }

func (s *Stage) run() {
	s.flow.merge.NextTurn()
	for closed := s.root.ended; s.flow.step(); closed = s.root.ended {
		if !closed {
			s.collect()
		}
	}
	s.advance()
}

// backfill leaves the whole history waiting, unless the store can answer for it.
func (s *Stage) backfill(ctx context.Context, store Store) error {
	if err := s.flow.backfill(ctx, store, s.collect); err != nil {
		return err
	}
	for caches, ok := store.(Caches); ok && s.Waiting() > 0; {
		q := s.Question()
		answers, err := caches.LookUp(ctx, s.Cache, q)
		if err != nil {
			return err
		}
		s.Answer(q.Rows, answers)
	}
	s.advance()
	return nil
}

// collect queues the last round's output, with causes in place of steps.
func (s *Stage) collect() {
	if b := s.root.out; b.N > 0 {
		s.causes = s.flow.merge.Causes(b, s.causes)
		s.out = *b
		s.out.Step = s.causes
		s.queue.Push(&s.out)
	}
}

// advance tells the dataflow above what may still come.
func (s *Stage) advance() {
	p := s.flow.merge.Progress(s.open)
	if s.Waiting() > 0 {
		head := s.queue.Head()
		p = Progress{Time: head.Time, Open: append(p.Open[:0], head.Step)}
		for _, origin := range s.origins {
			if first := Cause(origin, 1); head.Step < first || head.Step >= Cause(origin+1, 0) {
				p.Open = append(p.Open, first)
			}
		}
	}
	if s.open = p.Open; s.to.Timed() {
		s.to.Advance(p)
	}
}

func (d *dataflow) queued() int {
	rows, _ := d.merge.Size()
	for _, s := range d.stages {
		waiting, _ := s.queue.Size()
		rows += waiting + s.flow.queued()
	}
	return rows
}

// waitingFor returns the input or the cache that holds a dataflow back, if any does.
func (d *dataflow) waitingFor() *catalog.Object {
	for _, s := range d.stages {
		if s.Waiting() > 0 {
			return s.Cache
		}
		if s.to == d.merge.Waiting() {
			return s.flow.waitingFor()
		}
	}
	for _, s := range d.sources {
		if s.input == d.merge.Waiting() {
			return s.object
		}
	}
	return nil
}
