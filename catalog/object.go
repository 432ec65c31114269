// Package catalog says what exists and who depends on it. It holds definitions,
// never rows. It is not API.
package catalog

import (
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/types"
)

// ID identifies an object for its whole life, across renames. It is also the
// object's oid.
type ID int32

// Kind says what an object is.
type Kind uint8

// The kinds of object. Stored data holds these numbers.
const (
	// Stream is a stream, whether it is written to or derived by a Query.
	Stream Kind = iota + 1
	Table
	View
	MaterializedView
	Cache
	Source
	Sink
	Router
)

// Object is one definition. Once in a catalog it never changes: ALTER makes a
// new Object with the same ID.
type Object struct {
	ID      ID
	Schema  string
	Name    string
	Kind    Kind
	Columns []Column
	// Key is the primary key's columns, if there is one.
	Key []int
	// Timing is set for a stream.
	Timing *Timing
	// Query is set for a view, a materialized view and a derived stream.
	Query *Query
	// Origins are the base streams whose events move this object's time, in the
	// order in which they take a tie. Arrival stands for all that run on arrival
	// time. A table has none, and neither has a view of tables alone.
	Origins []ID
}

// Arrival is the origin of everything that is ordered by the log: events on
// arrival time, and table changes.
const Arrival ID = 0

// Column is one column of an object.
type Column struct {
	Name    string
	Type    types.Type
	NotNull bool
	// Default is nil if the column defaults to null.
	Default cql.Expr
}

// Timing says how a stream tells the time.
type Timing struct {
	// Column holds each event's time. It is -1 on arrival time and in a derived
	// stream.
	Column int
	// Unit is the nanoseconds that an integer time counts.
	Unit int64
	// Type is the type of element_time: timestamp or timestamptz.
	Type types.Type
	// Sparse is set if no two events can be exactly one nanosecond apart in a
	// way that makes one's expiry and the other's arrival a single step.
	Sparse bool
}

// Query is the definition of a view or a derived stream.
type Query struct {
	Body *cql.Query
	// Refs fixes what each relation name in Body meant at creation, so that a
	// rename or an added column does not change the query.
	Refs map[string]Ref
	// Zone is the creator's time zone.
	Zone string
}

// Ref is a relation as a query's creator saw it.
type Ref struct {
	ID      ID
	Columns []string
}
