package exec

import (
	"fmt"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec/basic"
	"github.com/freshet-sql/freshet/exec/emit"
	"github.com/freshet-sql/freshet/exec/group"
	"github.com/freshet-sql/freshet/exec/join"
	"github.com/freshet-sql/freshet/exec/match"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/exec/rank"
	"github.com/freshet-sql/freshet/exec/running"
	"github.com/freshet-sql/freshet/exec/streamjoin"
	"github.com/freshet-sql/freshet/exec/window"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/explain"
	"github.com/freshet-sql/freshet/planner/plan"
)

// builder makes the operators of one plan, and remembers which is whose.
type builder struct {
	options Options
	// uses and windows are by the ID of a plan.Window.
	uses    map[int]*window.Options
	windows map[int]*window.Operator
	stats   map[plan.Node]*stats
	// failure is the first error of a strict operator.
	failure error
	// lookUp is set in a one-shot query. A continuous one has stages instead.
	lookUp func(*catalog.Object, Question) (*vec.Chunk, error)
	stages []*Stage
	// meter is told what the operators keep, and what result says that their output does.
	meter  *Meter
	result func() int
}

// stats is what EXPLAIN ANALYZE shows of an operator.
type stats struct {
	op   op.Operator
	rows int64
}

func newBuilder(root plan.Node, o Options) *builder {
	b := &builder{
		options: o,
		uses:    map[int]*window.Options{},
		windows: map[int]*window.Operator{},
		stats:   map[plan.Node]*stats{},
	}
	plan.Walk(root, func(n plan.Node) bool {
		if bounds, ok := n.(*plan.Bounds); ok {
			b.use(bounds.Window).Bounded = true
		}
		return true
	})
	return b
}

// Stats returns the figures of a plan node's operator, if it has been built.
func (b *builder) Stats(n plan.Node) (explain.Stats, bool) {
	s, ok := b.stats[n]
	if !ok {
		return explain.Stats{}, false
	}
	out := explain.Stats{Rows: s.rows}
	if stateful, ok := s.op.(op.Stateful); ok {
		out.StateRows, out.StateBytes = stateful.Size()
	}
	return out, true
}

func (b *builder) track(n plan.Node, o op.Operator) *stats {
	if b.stats[n] == nil { // The rounds of a recursion add up.
		b.stats[n] = &stats{}
	}
	b.stats[n].op = o
	return b.stats[n]
}

func (b *builder) use(id int) *window.Options {
	if b.uses[id] == nil {
		b.uses[id] = &window.Options{}
	}
	return b.uses[id]
}

// operator returns the operator of a node that needs to know nothing of time,
// and so serves one-shot and continuous queries alike.
func (b *builder) operator(n plan.Node, c op.Config) (op.Operator, error) {
	switch n := n.(type) {
	case *plan.Values:
		return basic.NewValues(n, c), nil
	case *plan.Filter:
		return basic.NewFilter(n.Cond, n.Input.Columns(), c), nil
	case *plan.Project:
		return basic.NewProject(plan.Exprs(n.Bindings), n.Input.Columns(), c), nil
	case *plan.CacheLookup:
		return b.direct(n, c), nil
	case *plan.Union:
		return basic.NewUnion(n), nil
	case *plan.Expand:
		return basic.NewExpand(n, c), nil
	case *plan.Window: // an unbounded one
		return window.New(n, window.Options{}, c), nil
	case *plan.Bounds:
		return window.NewBounds(n, b.windows[n.Window], c), nil
	case *plan.Aggregate:
		return group.New(n, c), nil
	case *plan.Join:
		return join.New(n, c), nil
	case *plan.TopN:
		return rank.NewTopN(n, c), nil
	case *plan.Sample:
		return window.NewSample(n, c), nil
	case *plan.Match:
		return match.New(n, c)
	case *plan.Running:
		return running.New(n, c), nil
	case *plan.Over:
		return rank.NewOver(n, c), nil
	case *plan.Previous:
		return nil, plan.ErrContinuousRecursion
	}
	return nil, fmt.Errorf("exec: no operator for %T", n)
}

// dataflow builds the nodes beneath roots into one dataflow, and returns theirs.
func (b *builder) dataflow(c op.Config, roots ...plan.Node) (*dataflow, []*node, error) {
	d := &dataflow{failure: &b.failure, weigh: b.weigh}
	scans := scansOf(roots...)
	if origins := rankOrigins(scans); b.lookUp == nil {
		d.connect(unstaged(scans, roots), origins)
	} else {
		d.connect(scans, origins)
	}
	if env := b.options.Env; env != nil {
		d.setClock(Progress{Time: env.Now * 1000})
	}
	nodes, err := b.nodes(d, c, roots)
	return d, nodes, err
}

func (b *builder) nodes(d *dataflow, c op.Config, plans []plan.Node) ([]*node, error) {
	nodes := make([]*node, len(plans))
	for i, p := range plans {
		var err error
		if nodes[i], err = b.node(d, c, p); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (b *builder) node(d *dataflow, c op.Config, p plan.Node) (*node, error) {
	if _, ok := p.(*plan.ToStream); ok {
		c = b.lenient()
	}
	if l, ok := p.(*plan.CacheLookup); ok && b.lookUp == nil {
		return b.stageNode(d, c, l)
	}
	b.prepareWindows(d, c, p)
	inputs, err := b.nodes(d, c, plan.InputsOf(p))
	if err != nil {
		return nil, err
	}
	n := &node{inputs: inputs, in: make([]*vec.Batch, len(inputs)), through: vec.Initial}
	for _, input := range inputs {
		n.streams = n.streams || input.streams
	}
	if n.op, err = b.timedOperator(d, c, p, n); err != nil {
		return nil, err
	}
	n.stats = b.track(p, n.op)
	d.nodes = append(d.nodes, n)
	if _, ok := n.op.(op.Timed); ok {
		d.timed = append(d.timed, n)
	}
	return n, nil
}

// prepareWindows records what p needs of the windows beneath it, before they are
// built.
func (b *builder) prepareWindows(d *dataflow, c op.Config, p plan.Node) {
	switch p := p.(type) {
	case *plan.Aggregate:
		switch p.Strategy {
		case plan.Panes:
			b.use(windowBeneath(p).ID).Folder = group.NewPanes(p, c, d.merge.Clocked())
		case plan.Bars:
			b.use(windowBeneath(p).ID).Folder = group.NewBars(p, c, d.merge.Clocked())
		case plan.Periods:
			b.use(windowBeneath(p).ID).Forget = true
		}
	case *plan.ToStream:
		if bounds := p.Unretracted(); bounds != nil {
			use := b.use(bounds.Window)
			use.Unretracted, use.Forget = true, bounds.OverBars()
		}
		ws, _ := pacers(p)
		for _, w := range ws {
			b.use(w.ID).Pulsing = pulsing(p, ws)
		}
	}
}

// timedOperator returns the operator for p in a dataflow, as node n.
func (b *builder) timedOperator(d *dataflow, c op.Config, p plan.Node, n *node) (op.Operator, error) {
	switch p := p.(type) {
	case *plan.Scan:
		n.source = d.sourceOf(p)
		n.streams = n.source.input.Timed()
		return newScanner(p, n.source), nil
	case *plan.Join:
		n.probes = p.Probe
	case *plan.StreamJoin:
		return streamjoin.New(p, d.lateTies(p), c), nil
	case *plan.Window:
		use := b.use(p.ID)
		use.Clocked, use.Shared = d.merge.Clocked(), b.options.Lasting
		b.windows[p.ID] = window.New(p, *use, c)
		return b.windows[p.ID], nil
	case *plan.ToStream:
		pace := b.pace(d, p)
		n.emits, n.closes = true, p.Emit != plan.Net
		d.windowless = d.windowless || pace.Windowless && n.closes
		return emit.New(p, pace, c), nil
	case *plan.Aggregate:
		switch p.Strategy {
		case plan.Periods:
			return &periodic{Aggregate: group.New(p, c), window: b.windows[windowBeneath(p).ID]}, nil
		case plan.Bars:
			return folded{}, nil
		}
	case *plan.Bounds:
		if p.OverBars() {
			return window.NewBarBounds(p, b.windows[p.Window]), nil
		}
	case *plan.Over:
		if n.slide = slideOf(p); n.slide > 0 {
			d.paced = append(d.paced, n)
		}
	}
	return b.operator(p, c)
}

// feet returns the topmost windows beneath n, and the relations outside them.
func feet(n plan.Node) (ws []*plan.Window, scans []*plan.Scan) {
	plan.Walk(n, func(n plan.Node) bool {
		switch n := n.(type) {
		case *plan.Window:
			ws = append(ws, n)
			return false
		case *plan.Scan:
			if n.Object.Kind != catalog.Stream {
				scans = append(scans, n)
			}
		}
		return true
	})
	return ws, scans
}

func windowBeneath(n plan.Node) *plan.Window {
	ws, _ := feet(n)
	return ws[0]
}

// folded is an aggregation that its window's Folder has done.
type folded struct{}

func (folded) Run(in []*vec.Batch, _ op.Round) *vec.Batch { return in[0] }

// periodic is an aggregation that starts afresh with each period of its window.
type periodic struct {
	*group.Aggregate
	window *window.Operator
	starts []vec.Stamp
}

func (p *periodic) Run(in []*vec.Batch, r op.Round) *vec.Batch {
	p.starts = p.window.MarkedSteps(p.starts[:0])
	p.Restart(p.starts)
	return p.Aggregate.Run(in, r)
}
