package cql

// MaxDepth bounds nesting and, apart from that, the length of a chain of
// operators, joins or set operations. The length of a list does not count.
const MaxDepth = 2000

// Node is any part of a syntax tree. Nodes are pointers to structs.
type Node interface {
	// Pos is where an error about the node should point: a 1-based byte offset
	// into the parsed text, or 0 for a node that has no text. For an infix or
	// postfix form it is the operator's, as in PostgreSQL.
	Pos() int
}

// Loc is the position that every node embeds.
type Loc int

// Pos implements [Node].
func (l Loc) Pos() int { return int(l) }

// Statement is a whole command. A [*Query] is one.
type Statement interface {
	Node
	statement()
}

// Expr is a scalar expression.
type Expr interface {
	Node
	expr()
}

// QueryBody is the part of a [Query] between WITH and ORDER BY: a [*Select],
// [*Values], [*SetOp] or [*StreamOp].
type QueryBody interface {
	Node
	queryBody()
}

// TableExpr is an item of FROM: a [*TableRef], [*DerivedTable], [*FuncTable],
// [*Windowed], [*Join], [*Gate] or [*MatchRecognize].
type TableExpr interface {
	Node
	tableExpr()
}

// Ident is a single name. An optional one that was left out has an empty Name.
type Ident struct {
	Loc
	Name string
}

// ObjectName is a name that may be qualified: [[catalog.]schema.]name.
type ObjectName struct {
	Loc
	Catalog, Schema, Name string
}

// TypeName names a type. The standard's spellings arrive under PostgreSQL's
// internal names: bool, int2, int4, int8, float4, float8, numeric, varchar,
// bpchar, bit, varbit, time, timetz, timestamp, timestamptz and interval. Any
// other name is as written, so "char" is the one-byte type.
type TypeName struct {
	Loc
	Schema, Name string
	// Mods holds a length, a precision, or a precision and a scale. CHAR alone
	// has the length 1, except in a typed literal.
	Mods []int
	// Fields is the qualifier of an interval.
	Fields IntervalFields
	// Array is set by any number of [] or by ARRAY.
	Array bool
}

// IntervalFields is an interval's qualifier. DAY TO SECOND is {Day, Second},
// DAY is {Day, Day}, and no qualifier is the zero value.
type IntervalFields struct {
	From, To Unit
}

// Unit is a unit of time, in the singular.
type Unit string

// The units of durations, interval qualifiers and calendar windows.
const (
	Nanosecond  Unit = "nanosecond"
	Microsecond Unit = "microsecond"
	Millisecond Unit = "millisecond"
	Second      Unit = "second"
	Minute      Unit = "minute"
	Hour        Unit = "hour"
	Day         Unit = "day"
	Month       Unit = "month"
	Year        Unit = "year"
)

// Option is an entry of WITH (name = value, …), or of the option list of COPY,
// EXPLAIN or CREATE AGGREGATE. No name occurs twice in a list.
type Option struct {
	Loc
	Name string
	// Value is the text of a string, number or word. It is "true" for a name
	// that stands alone, "*" for a star, and empty when List is set.
	Value    string
	ValueLoc Loc
	// List holds a parenthesized list of names, as in FORCE_QUOTE (a, b).
	List []Ident
}
