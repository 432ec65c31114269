package match

import (
	"cmp"
	"math/bits"

	"github.com/freshet-sql/freshet/internal/rowpattern"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// A partition that passes a limit loses its partial matches.
const (
	maxPartials = 10_000
	// Memos let partial matches multiply with each event. Once all partitions together
	// have crowded of those, each may have few.
	crowded, few = 2_000_000, 100
	// maxRuns bounds the runs of a partition's partial matches, counted for each.
	maxRuns = 4_000_000
)

// stepper is what a step works with.
type stepper struct {
	// shares is set if a partial match makes any later one with the same state and
	// memo useless, whatever its first event: were that to match, so would the
	// earlier, and skip it.
	shares bool
	// seen has, by state, the last scope in which a partial match reached it. A scope
	// is a step, or unless shares is set, its part for one first event.
	seen  []int64
	scope int64
	// table takes the place of seen where there are memos.
	table []sighting
}

type sighting struct {
	scope       int64
	state, memo int32
}

func newStepper(n *plan.Match, states int) stepper {
	return stepper{shares: n.Skip == plan.SkipPastLast && n.Within == 0, seen: make([]int64, states)}
}

// step offers an event to the partial matches of its partition, and to a new one.
func (o *Operator) step(p *partition, event int32, verdicts []verdict, at vec.Stamp) {
	end := len(o.partials)
	all, failure := o.extend(o.partials, o.block(p), event, verdicts)
	if o.partials = all; failure != nil {
		o.refuse(event, at, failure)
	}
	next := all[end:]
	if len(next) > 0 && (next[0].state == whole || o.node.Independent) {
		next = o.settle(p, next, at)
	}
	if len(next) > few {
		if err := o.overflow(p, next); err != nil {
			o.refuse(event, at, err)
			next = next[:0]
		}
	}
	if o.keep(p, next); o.node.Unmatched {
		o.giveUnmatched(next, event, at)
	}
	if len(next) > few {
		o.tidyPaths() // a whole batch of such steps would leave too much behind
	}
}

// extend appends to next what becomes of partial matches that take an event, and of
// one that begins with it. It also returns the first failure of a condition.
func (o *Operator) extend(next, old []partial, event int32, verdicts []verdict) ([]partial, *sqlerr.Error) {
	var failure *sqlerr.Error
	var trials []trial
	if o.memory != nil {
		trials = o.memory.try(old, o.states, event, verdicts)
		o.table = vec.Sized(o.table, tableSize(len(trials)))
	}
	states, fresh := o.states, partial{state: rowpattern.Start, first: event, path: none}
	// Those that began at matched are less preferred than a match of this step.
	matched, first, tried := int32(none), int32(none), 0
	for i := range len(old) + 1 {
		p := &fresh
		if i < len(old) {
			p = &old[i]
		}
		if p.state == whole {
			if p.first != matched {
				next = append(next, *p)
			}
			continue
		}
		from := &states[p.state]
		if tried += len(from.Next); p.first == matched {
			continue
		}
		if first == none || p.first != first && !o.shares {
			first = p.first
			o.scope++
		}
		for k, state := range from.Next {
			to := &states[state]
			if v := verdicts[to.Variable]; v != yes {
				if v == failed && failure == nil {
					failure = o.conditions.failure(event, to.Variable)
				}
				continue
			}
			path, memo := p.path, int32(0)
			if trials == nil {
				if o.seen[state] == o.scope {
					continue
				}
				o.seen[state] = o.scope
			} else {
				t := trials[tried-len(from.Next)+k]
				if t.failure != 0 {
					failure = cmp.Or(failure, o.memory.errors[t.failure-1])
				}
				if memo = t.memo; memo == none || o.sighted(state, memo) {
					continue
				}
			}
			if to.Variable != from.Variable {
				path = o.turn(path, to.Variable, event)
			}
			if len(to.Next) > 0 {
				next = append(next, partial{state: state, first: p.first, last: event, path: path, memo: memo})
			}
			if !to.Accepts {
				continue
			}
			next, matched = append(next, partial{state: whole, first: p.first, last: event, path: path}), p.first
			if o.node.Skip == plan.SkipPastLast {
				// Whichever match wins ends here or later, and skips all that began after it.
				return next, failure
			}
			break
		}
	}
	return next, failure
}

// turn returns a path that goes on with another variable.
func (o *Operator) turn(path, variable, event int32) int32 {
	depth := int32(1)
	if path != none {
		depth += o.runs[path].depth
	}
	o.runs = append(o.runs, run{variable: variable, first: event, before: path, depth: depth})
	return int32(len(o.runs) - 1)
}

// tableSize returns a power of two that leaves a table of n at most half full.
func tableSize(n int) int { return 2 << bits.Len(uint(n)) }

// sighted reports whether a state has been reached with an equal memo in this scope.
func (o *Operator) sighted(state, memo int32) bool {
	memos, mask := o.memory.memos, uint64(len(o.table)-1)
	for at := (memos.HashRow(int(memo)) + vec.HashWord(int64(state))) & mask; ; at = (at + 1) & mask {
		switch s := &o.table[at]; {
		case s.scope != o.scope:
			*s = sighting{scope: o.scope, state: state, memo: memo}
			return false
		case s.state == state && memos.Identical(int(s.memo), memos, int(memo)):
			return true
		}
	}
}

// overflow returns an error if list is more than a partition may hold.
func (o *Operator) overflow(p *partition, list []partial) *sqlerr.Error {
	runs := 0
	for _, m := range list {
		runs += int(o.runs[m.path].depth)
	}
	var err *sqlerr.Error
	switch {
	case len(list) > maxPartials:
		err = sqlerr.New(sqlerr.ProgramLimitExceeded, "MATCH_RECOGNIZE has more than %d partial matches in one partition", maxPartials)
	case o.memory != nil && o.live-int(p.len)+len(list) > crowded:
		err = sqlerr.New(sqlerr.ProgramLimitExceeded, "MATCH_RECOGNIZE has more than %d partial matches, and more than %d in one partition", crowded, few)
	case runs > maxRuns:
		err = sqlerr.New(sqlerr.ProgramLimitExceeded, "the partial matches of one partition of MATCH_RECOGNIZE change variable more than %d times", maxRuns)
	default:
		return nil
	}
	return err.WithDetail("The partition's partial matches are dropped, and it starts afresh with its next event.").
		WithHint("Shorten WITHIN, or define the variables so that fewer events fit more than one.")
}
