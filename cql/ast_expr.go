package cql

// LiteralKind says how a [Literal] was written.
type LiteralKind uint8

// The kinds of literal.
const (
	NullLiteral    LiteralKind = iota // Text is empty
	BoolLiteral                       // Text is "true" or "false"
	IntLiteral                        // digits, perhaps after "-"; of any length
	NumericLiteral                    // a number with a point or an exponent
	StringLiteral                     // Text has its quotes and escapes resolved
	BitsLiteral                       // B'01' or X'1F'; Text is "b01" or "x1F"
)

// Literal is a constant. A minus sign before a number is folded into it. A
// typed literal, such as DATE '2026-01-05', is a [Cast] of a string.
type Literal struct {
	Loc
	Kind LiteralKind
	Text string
}

// Param is $Number, counted from 1.
type Param struct {
	Loc
	Number int
}

// ColumnRef is a dotted name: c, t.c or schema.t.c. With Star it is * or t.*,
// and Parts holds the qualifiers alone.
type ColumnRef struct {
	Loc
	Parts []string
	Star  bool
}

// Default is the keyword DEFAULT, which has a meaning in VALUES and SET only.
type Default struct{ Loc }

// Unary is a prefix operator: "-", "+", "~", "@", "|/" and so on.
type Unary struct {
	Loc
	Op string
	X  Expr
}

// Binary is an infix operator, by its symbol. != arrives as "<>", and
// OPERATOR(pg_catalog.op) as op. LIKE, NOT LIKE, ILIKE and NOT ILIKE are "~~",
// "!~~", "~~*" and "!~~*", with like_escape(pattern, escape) on the right when
// there is an ESCAPE. [NOT] SIMILAR TO is "~" or "!~" with
// similar_to_escape(pattern [, escape]).
type Binary struct {
	Loc
	Op          string
	Left, Right Expr
}

// LogicalOp is AND or OR.
type LogicalOp string

// The logical operators.
const (
	And LogicalOp = "AND"
	Or  LogicalOp = "OR"
)

// Logical is Left AND Right, or Left OR Right.
type Logical struct {
	Loc
	Op          LogicalOp
	Left, Right Expr
}

// Not is NOT X.
type Not struct {
	Loc
	X Expr
}

// Test is what follows IS [NOT].
type Test string

// The tests of [Is].
const (
	IsNull    Test = "NULL"
	IsTrue    Test = "TRUE"
	IsFalse   Test = "FALSE"
	IsUnknown Test = "UNKNOWN"
)

// Is is X IS [NOT] NULL, TRUE, FALSE or UNKNOWN.
type Is struct {
	Loc
	X    Expr
	Not  bool
	Test Test
}

// IsDistinct is Left IS [NOT] DISTINCT FROM Right.
type IsDistinct struct {
	Loc
	Left, Right Expr
	Not         bool
}

// Between is X [NOT] BETWEEN [SYMMETRIC] Low AND High.
type Between struct {
	Loc
	X, Low, High   Expr
	Not, Symmetric bool
}

// InList is X [NOT] IN (a, b, …). For IN (query), see [Quantified].
type InList struct {
	Loc
	X    Expr
	Not  bool
	List []Expr
}

// Quantified is Left Op ANY (…) or Left Op ALL (…), over either an Array or a
// Query. x IN (query) arrives as x = ANY (query), and NOT IN as a [Not] of that.
type Quantified struct {
	Loc
	Left  Expr
	Op    string
	All   bool
	Array Expr
	Query *Query
}

// SubqueryKind says how a [Subquery] becomes one value.
type SubqueryKind string

// The kinds of subquery.
const (
	ScalarSubquery SubqueryKind = ""
	ExistsSubquery SubqueryKind = "EXISTS"
	ArraySubquery  SubqueryKind = "ARRAY"
)

// Subquery is (query), EXISTS (query) or ARRAY(query).
type Subquery struct {
	Loc
	Kind  SubqueryKind
	Query *Query
}

// Case is CASE [Operand] WHEN … THEN … [ELSE Else] END.
type Case struct {
	Loc
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is a branch of a [Case].
type When struct {
	Loc
	Cond, Then Expr
}

// Cast is X::Type, CAST(X AS Type), or the typed literal Type 'X'.
type Cast struct {
	Loc
	X    Expr
	Type *TypeName
}

// Collate is X COLLATE Collation.
type Collate struct {
	Loc
	X         Expr
	Collation ObjectName
}

// Call calls a function, an aggregate or a window function. These forms arrive
// as unqualified calls too, and the call's name is PostgreSQL's column name:
//
//	COALESCE, NULLIF, GREATEST, LEAST, GROUPING   under their own names
//	CURRENT_DATE, LOCALTIME(3), CURRENT_USER, …   current_date(), localtime(3), current_user(), …
//	EXTRACT(year FROM x)                          extract('year', x)
//	SUBSTRING(s FROM a FOR b)                     substring(s, a, b)
//	SUBSTRING(s SIMILAR p ESCAPE e)               substring(s, p, e)
//	TRIM(BOTH | LEADING | TRAILING c FROM s)      btrim(s, c), ltrim(s, c), rtrim(s, c)
//	POSITION(a IN s)                              position(s, a)
//	OVERLAY(s PLACING t FROM a FOR b)             overlay(s, t, a, b)
//	x AT TIME ZONE z                              timezone(z, x)
//	(a, b) OVERLAPS (c, d)                        overlaps(a, b, c, d)
//	NORMALIZE(s, NFC), s IS NFC NORMALIZED        normalize(s, 'NFC'), is_normalized(s, 'NFC')
//	COLLATION FOR (x)                             pg_collation_for(x)
type Call struct {
	Loc
	Name ObjectName
	Args []Expr // named arguments are *NamedArg, and come last
	// Star is count(*); Variadic marks the last argument.
	Star, Distinct, Variadic bool
	// OrderBy is inside the parentheses, or after them if WithinGroup is set.
	OrderBy     []OrderItem
	WithinGroup bool
	Filter      Expr
	Over        *WindowSpec
	// Semantics is the prefix that a call may have inside MATCH_RECOGNIZE.
	Semantics Semantics
}

// Semantics is RUNNING, FINAL, or empty.
type Semantics string

// The prefixes of a call in MEASURES and DEFINE.
const (
	Running Semantics = "RUNNING"
	Final   Semantics = "FINAL"
)

// NamedArg is Name => Value, in a [Call]'s arguments.
type NamedArg struct {
	Loc
	Name  string
	Value Expr
}

// Array is ARRAY[a, b, …].
type Array struct {
	Loc
	Elems []Expr
}

// Row is ROW(a, b, …) or (a, b, …).
type Row struct {
	Loc
	Fields []Expr
}

// Index is X[Index].
type Index struct {
	Loc
	X, Index Expr
}

// Slice is X[Low:High]. Either bound may be nil.
type Slice struct {
	Loc
	X, Low, High Expr
}

// Field is (X).Name, or (X).* with Star.
type Field struct {
	Loc
	X    Expr
	Name string
	Star bool
}

// GroupingKind is the keyword of a [GroupingSet].
type GroupingKind string

// The kinds of grouping set.
const (
	Rollup       GroupingKind = "ROLLUP"
	Cube         GroupingKind = "CUBE"
	GroupingSets GroupingKind = "GROUPING SETS"
)

// GroupingSet occurs only in GROUP BY, and inside GROUPING SETS. There, a
// parenthesized list of keys is a [Row], and () is a Row with no fields.
type GroupingSet struct {
	Loc
	Kind  GroupingKind
	Items []Expr
}

// NullsOrder is NULLS FIRST, NULLS LAST, or empty for the default.
type NullsOrder string

// The places of NULLs in an ordering.
const (
	NullsFirst NullsOrder = "NULLS FIRST"
	NullsLast  NullsOrder = "NULLS LAST"
)

// OrderItem is a key of ORDER BY.
type OrderItem struct {
	Loc
	Expr  Expr
	Desc  bool
	Nulls NullsOrder
}

// WindowSpec is what follows OVER, or a definition in a WINDOW clause. It is
// SQL's window, not a stream's; for that see [Window].
type WindowSpec struct {
	Loc
	// Base names a definition of the WINDOW clause. Bare is set for OVER w, which
	// takes its frame too, and unset for OVER (w …).
	Base        string
	Bare        bool
	PartitionBy []Expr
	OrderBy     []OrderItem
	Frame       *Frame
}

// FrameMode is the unit of a [Frame].
type FrameMode string

// The modes of a frame.
const (
	FrameRows   FrameMode = "ROWS"
	FrameRange  FrameMode = "RANGE"
	FrameGroups FrameMode = "GROUPS"
)

// Exclusion is what follows EXCLUDE; it is empty for NO OTHERS.
type Exclusion string

// The exclusions of a frame.
const (
	ExcludeCurrentRow Exclusion = "CURRENT ROW"
	ExcludeGroup      Exclusion = "GROUP"
	ExcludeTies       Exclusion = "TIES"
)

// Frame is a window frame. An End that was left out is CURRENT ROW. The parser
// refuses a Start whose kind lies after End's.
type Frame struct {
	Loc
	Mode       FrameMode
	Start, End FrameBound
	Exclude    Exclusion
}

// BoundKind is the kind of a [FrameBound]. The kinds are in frame order.
type BoundKind uint8

// The kinds of frame bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// FrameBound is one end of a [Frame]. Offset is set for Preceding and Following.
type FrameBound struct {
	Loc
	Kind   BoundKind
	Offset Expr
}

func (*Literal) expr()     {}
func (*Param) expr()       {}
func (*ColumnRef) expr()   {}
func (*Default) expr()     {}
func (*Unary) expr()       {}
func (*Binary) expr()      {}
func (*Logical) expr()     {}
func (*Not) expr()         {}
func (*Is) expr()          {}
func (*IsDistinct) expr()  {}
func (*Between) expr()     {}
func (*InList) expr()      {}
func (*Quantified) expr()  {}
func (*Subquery) expr()    {}
func (*Case) expr()        {}
func (*Cast) expr()        {}
func (*Collate) expr()     {}
func (*Call) expr()        {}
func (*NamedArg) expr()    {}
func (*Array) expr()       {}
func (*Row) expr()         {}
func (*Index) expr()       {}
func (*Slice) expr()       {}
func (*Field) expr()       {}
func (*GroupingSet) expr() {}
