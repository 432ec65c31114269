// Package catalog says what exists and who depends on it. It holds definitions,
// never rows. It is not API.
package catalog

import (
	"math"
	"slices"
	"strings"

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
	Function
	Aggregate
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
	// Uniques are a table's unique keys, the primary key first.
	Uniques []Unique
	Checks  []Check
	// Options are the WITH options as they were written.
	Options []cql.Option
	Comment string
	// Owner is read with OwnerID.
	Owner RoleID
	// Policy is set for a stream.
	Policy *Policy
	// Detached is set for a table or a cache that takes writes, or a sink that can be read,
	// and that never uses its connector.
	Detached bool
	// Into is the stream that a source feeds.
	Into ID
	// Reading is set for a source.
	Reading *Reading
	// Paused is set for a source or a sink that is to do nothing for now.
	Paused bool
	// Outlet is set for a sink.
	Outlet *Outlet
	// File is set for the passing object of a read_file or a read_stream.
	File *File
	// Timing is set for a stream.
	Timing *Timing
	// Query is set for a view, a materialized view and a derived stream.
	Query *Query
	// Routing is set for a router, which also has a Query.
	Routing *Routing
	// Routine is set for a function and an aggregate.
	Routine *Routine
	// Origins are the base streams whose events move this object's time, in the
	// order in which they take a tie. Arrival stands for all that run on arrival
	// time. A table has none, and neither has a view of tables alone.
	Origins []ID
	// Spread is set, in a cluster, for what is kept in partitions.
	Spread *Spread
}

// Spread says how a cluster shares out a stream or a materialized view.
type Spread struct {
	Partitions int
	// Keys are the columns whose value decides a row's partition.
	Keys []int
	// Origins are the object's in a partition. A merged copy is its own origin.
	Origins []ID
	// Merged is set once a merged copy is kept, for what needs all the rows in one order.
	Merged bool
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
	Comment string
}

// Unique is a key that no two rows share, unless it has a null.
type Unique struct {
	Name    string
	Columns []int
}

// Check is a condition that no row makes false.
type Check struct {
	Name string
	Cond cql.Expr
}

// Policy says which events a stream takes, and how many it keeps. Durations
// are in nanoseconds.
type Policy struct {
	Lateness int64
	// RejectLate sends late events to freshet.rejects, and fails no statement.
	RejectLate bool
	// MaxAhead is NoLimit, or ByClock to leave it to the kind of clock.
	MaxAhead int64
	// IdleTimeout is 0 if the frontier moves only with events.
	IdleTimeout int64
	// RetainBytes and RetainFor bound the history. One of them is NoLimit.
	RetainBytes, RetainFor int64
}

// Values of a Policy's fields that are not amounts.
const (
	NoLimit = math.MaxInt64
	ByClock = -1
)

// Reading says how a source makes events of messages.
type Reading struct {
	// Zone is the creator's time zone.
	Zone string
	// Body, if set, selects from the messages, and Refs fixes the routines that it calls.
	Body *cql.Query
	Refs map[string]Ref
	// Columns are those of the stream that Body's columns fill.
	Columns []int
}

// File says where the rows of a file are, and how to read them.
type File struct {
	Path    string
	Options []cql.Option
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
	// Routed is set once a router has decided the stream's time, in place of its options.
	Routed bool
}

// Query is the definition of a view or a derived stream.
type Query struct {
	Body *cql.Query
	// Refs fixes what each relation name in Body meant at creation, so that a
	// rename or an added column does not change the query.
	Refs map[string]Ref
	// Zone is the creator's time zone.
	Zone    string
	History History
	// Live is set if freshet.live made the view, and so may replace it.
	Live bool
	// Keys are the lists of columns by which a materialized view's rows are found.
	Keys [][]int
	// Placement says where it runs in a cluster. Stage, if it has two stages, is how many
	// partitions run the first.
	Placement string
	Stage     int
}

// History says what a continuous query makes of events from before it began.
type History uint8

// The choices.
const (
	// WholeHistory runs over them, and needs all that would affect it.
	WholeHistory History = iota
	// PartialHistory runs over those that are retained.
	PartialHistory
	// NoHistory starts with the next event.
	NoHistory
)

// Ref is a relation or a routine as a query's creator saw it.
type Ref struct {
	ID      ID
	Columns []string
}

var kindNames = [...]cql.ObjectKind{
	Stream: cql.StreamObject, Table: cql.TableObject, View: cql.ViewObject,
	MaterializedView: cql.MaterializedViewObject, Cache: cql.CacheObject,
	Source: cql.SourceObject, Sink: cql.SinkObject, Router: cql.RouterObject,
	Function: cql.FunctionObject, Aggregate: cql.AggregateObject,
}

// KindOf returns the kind that statements spell so, or 0 if there is none.
func KindOf(spelt cql.ObjectKind) Kind { return Kind(max(slices.Index(kindNames[:], spelt), 0)) }

// Keyword returns the kind as statements spell it.
func (k Kind) Keyword() cql.ObjectKind { return kindNames[k] }

// String returns the kind as messages spell it.
func (k Kind) String() string { return strings.ToLower(string(k.Keyword())) }

// System reports whether o belongs to the server, so that users only read it.
func (o *Object) System() bool { return o.ID < FirstUserID }

// Running reports whether o is the result of a continuous query.
func (o *Object) Running() bool { return o.Query != nil && o.Kind != View }

// Lookups returns the lists of columns by which rows are found without a scan.
func (o *Object) Lookups() [][]int {
	if o.Kind == MaterializedView && o.Query != nil {
		return o.Query.Keys
	}
	var keys [][]int
	for _, u := range o.Uniques {
		keys = append(keys, u.Columns)
	}
	return keys
}

// Types returns the columns' types.
func (o *Object) Types() []types.Type { return types.Of(o.Fields()) }

// Fields returns the columns' names and types.
func (o *Object) Fields() []types.Field {
	fields := make([]types.Field, len(o.Columns))
	for i, c := range o.Columns {
		fields[i] = types.Field{Name: c.Name, Type: c.Type}
	}
	return fields
}

// ColumnNames returns the columns' names.
func (o *Object) ColumnNames() []string {
	names := make([]string, len(o.Columns))
	for i, c := range o.Columns {
		names[i] = c.Name
	}
	return names
}

// Column returns the place of the column that has a name, or -1.
func (o *Object) Column(name string) int {
	return slices.IndexFunc(o.Columns, func(c Column) bool { return c.Name == name })
}

// Needs reports whether o names the given object in its definition.
func (o *Object) Needs(id ID) bool {
	if o.Routine != nil {
		return Names(o.Routine.Refs, id)
	}
	if o.Reading != nil && Names(o.Reading.Refs, id) {
		return true
	}
	if o.Query == nil {
		return o.Kind == Source && o.Into == id || o.Outlet != nil && o.Outlet.From == id
	}
	return Names(o.Query.Refs, id) || o.Routing != nil && Names(o.Routing.Refs, id)
}

// Names reports whether the given object is among a query's references.
func Names(refs map[string]Ref, id ID) bool {
	for _, ref := range refs {
		if ref.ID == id {
			return true
		}
	}
	return false
}

// Clone returns a copy of o whose lists may be changed.
func (o *Object) Clone() *Object {
	c := *o
	c.Columns, c.Options = slices.Clone(o.Columns), slices.Clone(o.Options)
	c.Uniques, c.Checks = slices.Clone(o.Uniques), slices.Clone(o.Checks)
	return &c
}
