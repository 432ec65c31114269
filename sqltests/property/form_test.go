package property

import (
	"slices"
	"strings"
)

// form turns a result into a stream, or keeps it as a materialized view.
type form struct {
	// word is ISTREAM, DSTREAM, RSTREAM or CHANGES, or empty for a view.
	word  string
	body  *term
	order ordering
	using []int
}

// said is what a form remembers.
type said struct {
	// result is as of the last step at which it spoke, and events all it has emitted.
	result, events []*row
	// owes is set if it must speak at the end of the instant.
	owes bool
	// ended is set once its streams have closed and it has no more to say of them.
	ended bool
}

// query returns the text of the form's query.
func (f *form) query() string {
	if len(f.order) == 0 {
		return f.body.sql
	}
	return f.body.sql + " ORDER BY " + f.order.sql(names(f.body.columns))
}

func (f *form) sql() string {
	if f.word == "" {
		return f.query()
	}
	sql := f.word + "(" + f.query() + ")"
	if len(f.using) > 0 {
		sql += " DIFFERENCE USING (" + strings.Join(each(f.using, func(i int) string { return f.body.columns[i].name }), ", ") + ")"
	}
	return sql
}

func (f *form) columns() []column {
	if f.word == "CHANGES" {
		return slices.Concat([]column{{name: "op", kind: text}}, f.body.columns)
	}
	return f.body.columns
}

// ordered reports whether the dialect fixes the order of the rows of a step.
func (f *form) ordered() bool {
	return len(f.order) == len(f.body.columns) || len(f.order) == 0 && f.word == "ISTREAM" && f.body.stream && f.body.ordered
}

// term returns the form as an item of FROM, which still needs a window.
func (f *form) term() *term {
	t := &term{sql: f.sql(), columns: f.columns()}
	t.stream, t.streamed, t.ordered, t.leaves, t.joinsOnce = true, true, f.ordered(), 2, f.body.joinsOnce
	t.inner, t.speakers = []*form{f}, []*form{f}
	t.eval = func(r *run) []*row {
		f.step(r)
		return r.forms[f].events
	}
	return t
}

// step returns what the form tells of the step in hand, if anything.
func (f *form) step(r *run) ([]*row, bool) {
	result, s := r.rows(f.body), r.forms[f]
	speaks := f.speaks(r, &s)
	if r.forms[f] = s; !speaks {
		return nil, false
	}
	r.spoke = append(r.spoke, f)
	before := s.result
	if s.result = result; f.word == "" {
		r.forms[f] = s
		return result, len(result) != len(before) || len(minus(result, before)) > 0
	}
	events := each(f.emitted(before, result), func(x *row) *row {
		return &row{x.values, r.step.time, r.world.arrival && r.step.phase != tickPhase}
	})
	s.events = slices.Concat(s.events, events)
	r.forms[f] = s
	return events, len(events) > 0
}

// atOnce reports whether the form is an RSTREAM that need not wait for the end of
// an instant, since each event gives its own rows.
func (f *form) atOnce() bool { return f.word == "RSTREAM" && f.body.instant && len(f.order) == 0 }

// speaks reports whether the step in hand is one of the result's.
func (f *form) speaks(r *run, s *said) bool {
	ws := f.body.windows
	some := func(test func(*window) bool) bool { return slices.ContainsFunc(ws, test) }
	slides := len(ws) > 0 && !some(func(w *window) bool { return !w.slides })
	var now bool
	switch {
	case r.step.time == dawn:
		return f.word == "" && (!slides || r.step.seq == 0)
	case f.word != "" && s.ended:
		return false
	case slides:
		now = some(func(w *window) bool { return r.windows[w].evaluated })
	case f.word == "RSTREAM" && !f.atOnce() && some(func(w *window) bool { return w.instant }):
		s.owes = s.owes || some(func(w *window) bool { return r.windows[w].fed })
	default:
		now = len(ws) == 0 && r.step.phase == eventPhase && r.step.seq == 0 ||
			some(func(w *window) bool { return r.windows[w].fed || r.windows[w].evaluated || r.windows[w].changed }) ||
			slices.ContainsFunc(f.body.relations, func(o *object) bool { return slices.Contains(r.stepped, o) })
	}
	if r.step.phase == evaluationPhase {
		now, s.owes = now || s.owes, false
	} else if slices.Contains(r.deferred, f) {
		return false
	}
	return now
}

func (f *form) emitted(before, result []*row) []*row {
	sorted := func(rows []*row) []*row {
		if len(f.order) == 0 {
			return rows
		}
		return f.order.sorted(rows)
	}
	signed := func(op string, rows []*row) []*row {
		return each(sorted(rows), func(x *row) *row { return x.with(slices.Concat([]value{op}, x.values)) })
	}
	switch {
	case f.atOnce():
		return only(result, func(x *row) bool { return !slices.Contains(before, x) })
	case f.word == "RSTREAM":
		return sorted(result)
	case f.word == "DSTREAM":
		return sorted(minus(before, result))
	case f.word == "CHANGES":
		return slices.Concat(signed("-", minus(before, result)), signed("+", minus(result, before)))
	}
	gained := minus(result, before)
	if len(f.using) > 0 {
		had := each(before, keyAt(f.using))
		gained = only(gained, func(x *row) bool { return !slices.Contains(had, keyAt(f.using)(x)) })
	}
	return sorted(gained)
}

// settle reports whether the result has more to say now that its streams have
// closed. If not, it ends. Its windows go on, since another form may share them
// through a view.
func (f *form) settle(r *run) (busy bool) {
	for _, inner := range f.body.inner {
		busy = inner.settle(r) || busy
	}
	for _, w := range union(f.body.windows, f.body.buried) {
		s := r.windows[w]
		busy = busy || w.pending != nil && w.pending(s)
		s.flowing = slices.ContainsFunc(w.speakers, func(inner *form) bool { return inner.settle(r) })
		r.windows[w] = s
	}
	s := r.forms[f]
	s.ended = s.ended || !busy
	r.forms[f] = s
	return !s.ended
}
