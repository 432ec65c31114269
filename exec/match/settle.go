package match

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// settle gives the matches of list that nothing can change, and returns the rest
// of it, less what they skip.
func (o *Operator) settle(p *partition, list []partial, at vec.Stamp) []partial {
	if o.node.Independent {
		rest := list[:0]
		for _, m := range list {
			if m.state == whole && (len(rest) == 0 || rest[len(rest)-1].first != m.first) {
				o.give(m, 0, at)
			} else {
				rest = append(rest, m)
			}
		}
		return rest
	}
	for len(list) > 0 && list[0].state == whole {
		p.matches++
		resume := o.resume(list[0], o.give(list[0], p.matches, at), at)
		for len(list) > 0 && list[0].first < resume {
			list = list[1:]
		}
	}
	return list
}

// give outputs a match, or a partial one that has run out of time, and returns
// its events and their variables.
func (o *Operator) give(m partial, number int64, at vec.Stamp) taken {
	if o.node.Unmatched {
		o.giveUnmatched([]partial{m}, none, at)
	}
	t := o.output.begin()
	for event, path := m.last, m.path; path != none; event = o.events.previous[event] {
		r := &o.runs[path]
		if t.add(event, r.variable); event == r.first {
			path = r.before
		}
		if o.node.Unmatched {
			o.events.given[event] = true
		}
	}
	return o.output.end(result{number: number, timedOut: m.state != whole, at: at})
}

// giveUnmatched outputs the events that are in no match and can no longer be: those
// before the first of list, or if that is empty, those up to latest.
func (o *Operator) giveUnmatched(list []partial, latest int32, at vec.Stamp) {
	if len(list) > 0 {
		latest = o.events.previous[list[0].first]
	}
	t := o.output.begin()
	for event := latest; event != none && !o.events.given[event]; event = o.events.previous[event] {
		t.add(event, none)
		o.events.given[event] = true
	}
	o.output.end(result{at: at})
}

// resume returns the number below which no event may begin the next match. Where
// the standard has an error, the match stands and its last event is rejected.
func (o *Operator) resume(m partial, t taken, at vec.Stamp) int32 {
	switch o.node.Skip {
	case plan.SkipPastLast:
		return m.last + 1
	case plan.SkipToNext:
		return m.first + 1
	}
	target := int32(none)
	for i, v := range slices.Backward(t.variables) {
		if o.node.SkipTo.Has(int(v)) && (target == none || o.node.Skip == plan.SkipToFirst) {
			target = t.events[i]
		}
	}
	switch target {
	case none:
		o.refuse(m.last, at, sqlerr.New(sqlerr.DataException, "AFTER MATCH SKIP names a variable that the match has no row of"))
		return m.last + 1
	case m.first:
		o.refuse(m.last, at, sqlerr.New(sqlerr.DataException, "AFTER MATCH SKIP cannot go to the first row of the match"))
		return m.first + 1
	}
	return target
}

// deadline returns the time at which a match that began with an event can take no more.
func (o *Operator) deadline(event int32) int64 {
	if t := o.events.times[event]; o.node.Within > 0 && t < vec.Never-o.node.Within {
		return t + o.node.Within
	}
	return vec.Never
}

// leads reports whether the oldest partial matches of a partition began with an event.
func (o *Operator) leads(event int32) bool {
	p := &o.partitions[o.events.slots[event]]
	return p.len > 0 && o.partials[p.at].first == event
}

// expire ends the partial matches that began before an event and are out of time
// by now, oldest first. None does so later than the step latest.
func (o *Operator) expire(before int32, now int64, latest vec.Stamp) {
	for ; o.oldest < before && o.deadline(o.oldest) <= now; o.oldest++ {
		if !o.leads(o.oldest) {
			continue
		}
		at := vec.Stamp{Time: o.deadline(o.oldest)}
		if latest.Before(at) {
			at = latest
		}
		o.end(&o.partitions[o.events.slots[o.oldest]], at)
	}
}

// end takes the oldest partial matches of p no further.
func (o *Operator) end(p *partition, at vec.Stamp) {
	list := o.block(p)
	best, n := list[0], 1
	for n < len(list) && list[n].first == best.first {
		n++
	}
	if list[n-1].state == whole {
		n--
	} else if o.node.Timeouts {
		o.give(best, 0, at)
	}
	list = o.settle(p, list[n:], at)
	if o.keep(p, list); o.node.Unmatched {
		o.giveUnmatched(o.block(p), best.last, at)
	}
}
