package plan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/rowpattern"
)

// Match is MATCH_RECOGNIZE on a stream. Its result is a stream, with a row for
// each match or for each of its events: that event's Keep, then the Measures.
type Match struct {
	Input     Node
	Partition []*expr.Expr
	Pattern   rowpattern.Pattern
	Variables []MatchVariable

	// Lags and Label are columns that each event has here, besides the input's.
	// Label is the name of the variable that it is taken as.
	Lags  []MatchLag
	Label Column
	// Before is the most events before the first of a match that Lags can read.
	Before int

	// Tracked are the terms that the variables' conditions read.
	Tracked  []MatchTerm
	Keep     []Column
	Measures []MatchTerm
	// AllRows gives each event of a match, and Unmatched also those that are in none.
	AllRows, Unmatched bool

	Skip   MatchSkip
	SkipTo rowpattern.Set
	// Independent is set if no match bears on another, so that it need not wait
	// for those that began before it.
	Independent bool
	// Within is 0, or the nanoseconds after its first event at which a match can
	// take no more. Timeouts gives what it has then, even if that is not a whole match.
	Within   int64
	Timeouts bool
}

// MatchVariable is a variable of a pattern.
type MatchVariable struct {
	Name string
	// Cond reads the event, and the Tracked terms as they would be with that event.
	Cond *expr.Expr
}

// MatchLag is a column of the input, so many events earlier in the partition.
type MatchLag struct {
	Column
	Of     Column
	Offset int
}

// MatchSkip says at which event the next match may begin.
type MatchSkip uint8

// The places to skip to. The last two name an event of SkipTo.
const (
	SkipPastLast MatchSkip = iota
	SkipToNext
	SkipToFirst
	SkipToLast
)

// TermKind says what a MatchTerm computes.
type TermKind uint8

// The kinds of term.
const (
	// FirstTerm and LastTerm are the column Args[0] of the event that is Offset
	// events from that end.
	FirstTerm TermKind = iota
	LastTerm
	// AggregateTerm is the AggCall.
	AggregateTerm
	// NumberTerm counts the partition's matches. It is null for what is not one.
	NumberTerm
	// TimedOutTerm tells a partial match from a whole one.
	TimedOutTerm
)

// MatchTerm is a value of those events of a match that are taken as one of Of.
type MatchTerm struct {
	// AggCall has the term's column and arguments. Only an AggregateTerm has more.
	AggCall
	Kind   TermKind
	Of     rowpattern.Set
	Offset int
	// Final is set if it also sees the events after the current one.
	Final bool
}

// Columns implements Node.
func (n *Match) Columns() []Column {
	return with(n.Keep, each(n.Measures, func(t MatchTerm) Column { return t.Column })...)
}

// Inputs implements Node.
func (n *Match) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *Match) Exprs() []**expr.Expr {
	es := places{}.list(n.Partition)
	for i := range n.Variables {
		es = es.each(&n.Variables[i].Cond)
	}
	for _, terms := range [][]MatchTerm{n.Tracked, n.Measures} {
		for i := range terms {
			es = es.call(&terms[i].AggCall)
		}
	}
	return es
}

// Remembers reports whether a partition has state even when no match is under way.
func (n *Match) Remembers() bool {
	return n.Before > 0 || slices.ContainsFunc(n.Measures, func(t MatchTerm) bool { return t.Kind == NumberTerm })
}

// KeepsKeys reports whether n has state for every key ever seen.
func (n *Match) KeepsKeys() bool { return len(n.Partition) > 0 && n.Remembers() }

// Lingers reports whether partial matches can grow, or pile up, for ever.
func (n *Match) Lingers() bool { return n.Within == 0 && (len(n.Partition) > 0 || !n.Pattern.Finite()) }
