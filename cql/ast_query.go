package cql

// Query is [WITH …] body [ORDER BY …] [LIMIT …] [OFFSET …]. Parentheses leave
// no trace, TABLE t arrives as SELECT * FROM t, and FETCH FIRST as a Limit.
type Query struct {
	Loc
	With    *With
	Body    QueryBody
	OrderBy []OrderItem
	// Limit is a NULL literal for LIMIT ALL.
	Limit, Offset Expr
	WithTies      bool
}

// With is a WITH clause.
type With struct {
	Loc
	Recursive bool
	CTEs      []CTE
}

// CTE is name [(columns)] AS (query). [NOT] MATERIALIZED is dropped.
type CTE struct {
	Loc
	Name    string
	Columns []Ident
	Query   *Query
}

// Select is one SELECT, without ORDER BY and LIMIT.
type Select struct {
	Loc
	// Distinct is plain DISTINCT; it is unset when there is a DistinctOn.
	Distinct   bool
	DistinctOn []Expr
	Items      []SelectItem
	From       []TableExpr
	Where      Expr
	GroupBy    []Expr
	// GroupDistinct is GROUP BY DISTINCT, which drops repeated grouping sets.
	GroupDistinct bool
	Having        Expr
	Windows       []NamedWindow
}

// SelectItem is an entry of a select list, of RETURNING or of MEASURES. A star
// is a [ColumnRef] or a [Field].
type SelectItem struct {
	Loc
	Expr  Expr
	Alias string
}

// NamedWindow is an entry of a WINDOW clause.
type NamedWindow struct {
	Loc
	Name string
	Spec *WindowSpec
}

// Values is VALUES (…), (…). Its rows are of equal length.
type Values struct {
	Loc
	Rows [][]Expr
}

// SetOpKind is UNION, INTERSECT or EXCEPT.
type SetOpKind string

// The set operations.
const (
	Union     SetOpKind = "UNION"
	Intersect SetOpKind = "INTERSECT"
	Except    SetOpKind = "EXCEPT"
)

// SetOp is Left Op [ALL] Right.
type SetOp struct {
	Loc
	Op          SetOpKind
	All         bool
	Left, Right *Query
}

// StreamOpKind names a way to turn a changing result into a stream.
type StreamOpKind string

// The relation-to-stream operators.
const (
	IStream StreamOpKind = "ISTREAM"
	DStream StreamOpKind = "DSTREAM"
	RStream StreamOpKind = "RSTREAM"
	Changes StreamOpKind = "CHANGES"
)

// StreamOp is ISTREAM(query) [DIFFERENCE USING (columns)], or one of its kin.
// In FROM it is the body of a [DerivedTable].
type StreamOp struct {
	Loc
	Op              StreamOpKind
	Query           *Query
	DifferenceUsing []Ident
}

// Alias is [AS] name [(columns)].
type Alias struct {
	Loc
	Name    string
	Columns []Ident
	// Types is set, in step with Columns, for a function's column definition
	// list. Name may then be empty.
	Types []*TypeName
}

// TableRef names a relation or a CTE.
type TableRef struct {
	Loc
	Name   ObjectName
	Alias  *Alias
	Sample *TableSample
}

// TableSample is TABLESAMPLE Method (Percent).
type TableSample struct {
	Loc
	Method  string
	Percent Expr
}

// DerivedTable is a query in FROM. It needs no alias.
type DerivedTable struct {
	Loc
	Lateral bool
	Query   *Query
	Alias   *Alias
}

// FuncTable is a function in FROM. It is always lateral, so the keyword is dropped.
type FuncTable struct {
	Loc
	Call *Call
	// Beside has the further calls of ROWS FROM (…).
	Beside     []*Call
	Ordinality bool
	Alias      *Alias
}

// JoinKind says which unmatched rows a [Join] keeps.
type JoinKind string

// The kinds of join.
const (
	InnerJoin JoinKind = "INNER"
	LeftJoin  JoinKind = "LEFT"
	RightJoin JoinKind = "RIGHT"
	FullJoin  JoinKind = "FULL"
	CrossJoin JoinKind = "CROSS"
)

// JoinMode says how a [Join] pairs rows. It is empty for SQL's own joins.
type JoinMode string

// The stream joins. LOOKUP and ASOF are inner or left; POSITIONAL is inner, and
// has no condition.
const (
	LookupJoin     JoinMode = "LOOKUP"
	AsOfJoin       JoinMode = "ASOF"
	PositionalJoin JoinMode = "POSITIONAL"
)

// Join joins two items of FROM.
type Join struct {
	Loc
	Kind        JoinKind
	Mode        JoinMode
	Natural     bool
	Left, Right TableExpr
	LatestBy    *ColumnRef // LOOKUP only
	On          Expr
	Using       []Ident
	UsingAlias  string // USING (…) AS name
	Alias       *Alias // (a JOIN b ON …) AS name
}

// Gate is Data GATED BY Control [ON On] WHEN When [LOCKOUT Lockout].
type Gate struct {
	Loc
	Data, Control TableExpr
	On, When      Expr
	Lockout       *Duration
}

func (*Select) queryBody()   {}
func (*Values) queryBody()   {}
func (*SetOp) queryBody()    {}
func (*StreamOp) queryBody() {}

func (*TableRef) tableExpr()       {}
func (*DerivedTable) tableExpr()   {}
func (*FuncTable) tableExpr()      {}
func (*Windowed) tableExpr()       {}
func (*Join) tableExpr()           {}
func (*Gate) tableExpr()           {}
func (*MatchRecognize) tableExpr() {}
