package cql

// ObjectKind is a kind of object, as statements spell it.
type ObjectKind string

// The kinds of object.
const (
	StreamObject           ObjectKind = "STREAM"
	TableObject            ObjectKind = "TABLE"
	CacheObject            ObjectKind = "CACHE"
	ViewObject             ObjectKind = "VIEW"
	MaterializedViewObject ObjectKind = "MATERIALIZED VIEW"
	SourceObject           ObjectKind = "SOURCE"
	SinkObject             ObjectKind = "SINK"
	RouterObject           ObjectKind = "ROUTER"
	FunctionObject         ObjectKind = "FUNCTION"
	AggregateObject        ObjectKind = "AGGREGATE"
	IndexObject            ObjectKind = "INDEX"
)

// Create is what every CREATE statement starts with. At most one of OrReplace
// and IfNotExists is set.
type Create struct {
	Name                              ObjectName
	OrReplace, IfNotExists, Temporary bool
}

// CreateRelation is CREATE STREAM, TABLE or CACHE with a list of columns. The
// list may be left out when there are Options.
type CreateRelation struct {
	Loc
	Create
	Kind    ObjectKind
	Columns []ColumnDef
	// Constraints includes those that were written on a column.
	Constraints []Constraint
	Options     []Option
}

// ColumnDef defines a column.
type ColumnDef struct {
	Loc
	Name    string
	Type    *TypeName
	NotNull bool
	Default Expr
}

// ConstraintKind is the keyword of a [Constraint].
type ConstraintKind string

// The kinds of constraint.
const (
	PrimaryKey ConstraintKind = "PRIMARY KEY"
	Unique     ConstraintKind = "UNIQUE"
	Check      ConstraintKind = "CHECK"
)

// Constraint is [CONSTRAINT Name] PRIMARY KEY (Columns), UNIQUE (Columns) or CHECK (Check).
type Constraint struct {
	Loc
	Name    string
	Kind    ConstraintKind
	Columns []Ident
	Check   Expr
}

// CreateAs is CREATE VIEW, MATERIALIZED VIEW, STREAM or TABLE
// name [(Columns)] [WITH (Options)] AS Query [WITH NO DATA].
type CreateAs struct {
	Loc
	Create
	Kind    ObjectKind
	Columns []Ident
	Options []Option
	Query   *Query
	NoData  bool
}

// CreateSource is CREATE SOURCE name INTO Into WITH (Options) [AS Query].
type CreateSource struct {
	Loc
	Create
	Into    ObjectName
	Options []Option
	Query   *Query
}

// CreateSink is CREATE SINK name FROM From WITH (Options).
type CreateSink struct {
	Loc
	Create
	From    ObjectName
	Options []Option
}

// CreateFunction is CREATE FUNCTION with an SQL expression as its body. RETURN x,
// AS 'SELECT x' and BEGIN ATOMIC SELECT x; END all arrive as the Body x; a body
// with more clauses than a select list arrives as a scalar subquery.
type CreateFunction struct {
	Loc
	Create
	Params  []FuncParam
	Returns *TypeName
	Strict  bool
	Body    Expr
}

// FuncParam is [Name] Type [DEFAULT Default].
type FuncParam struct {
	Loc
	Name    string
	Type    *TypeName
	Default Expr
}

// CreateAggregate is CREATE AGGREGATE name (Params) (stype = StateType, Options).
// Options holds sfunc, initcond, finalfunc and the rest. The parameters (*)
// arrive as none.
type CreateAggregate struct {
	Loc
	Create
	Params    []FuncParam
	StateType *TypeName
	Options   []Option
}

// CreateIndex is CREATE [UNIQUE] INDEX [name] ON Table (Keys) [WHERE Where].
type CreateIndex struct {
	Loc
	Create
	Unique bool
	Table  ObjectName
	Keys   []OrderItem
	Where  Expr
}

// ObjectRef names an existing object. A function or an aggregate may come with
// its argument types: HasArgs tells f() from f.
type ObjectRef struct {
	Loc
	Name    ObjectName
	HasArgs bool
	Args    []*TypeName
}

// Drop is DROP Kind [IF EXISTS] Objects [CASCADE].
type Drop struct {
	Loc
	Kind              ObjectKind
	Objects           []ObjectRef
	IfExists, Cascade bool
}

// Alter is ALTER Kind [IF EXISTS] Object action, ….
type Alter struct {
	Loc
	Kind     ObjectKind
	IfExists bool
	Object   ObjectRef
	Actions  []AlterAction
}

// AlterAction is a [*Rename], [*AddColumn], [*DropColumn], [*AddConstraint], [*SetOptions],
// [*ResetOptions], [*SetPaused] or [*SetOwner].
type AlterAction interface {
	Node
	alterAction()
}

// Rename is RENAME TO To, or RENAME COLUMN Column TO To.
type Rename struct {
	Loc
	Column, To Ident
}

// DropColumn is DROP COLUMN. CASCADE and RESTRICT are dropped.
type DropColumn struct {
	Loc
	IfExists bool
	Column   Ident
}

// AddColumn is ADD COLUMN, with the constraints that were written on the column.
type AddColumn struct {
	Loc
	IfNotExists bool
	Column      ColumnDef
	Constraints []Constraint
}

// AddConstraint is ADD followed by a table constraint.
type AddConstraint struct {
	Loc
	Constraint Constraint
}

// SetOptions is SET (Options).
type SetOptions struct {
	Loc
	Options []Option
}

// ResetOptions is RESET (Names).
type ResetOptions struct {
	Loc
	Names []Ident
}

// SetPaused is PAUSE or RESUME, of a source or a sink, or RESUME of a continuous query.
type SetPaused struct {
	Loc
	Paused bool
}

func (*Rename) alterAction()        {}
func (*DropColumn) alterAction()    {}
func (*AddColumn) alterAction()     {}
func (*AddConstraint) alterAction() {}
func (*SetOptions) alterAction()    {}
func (*ResetOptions) alterAction()  {}
func (*SetPaused) alterAction()     {}

// Comment is COMMENT ON Kind Object IS Text. For COMMENT ON COLUMN, Kind is
// empty and Column is set. IS NULL arrives as an empty Text.
type Comment struct {
	Loc
	Kind   ObjectKind
	Object ObjectRef
	Column Ident
	Text   string
}

// ShowObjects is SHOW STREAMS, SHOW MATERIALIZED VIEWS and their like.
type ShowObjects struct {
	Loc
	Kind ObjectKind
}

// ShowCreate is SHOW CREATE [Kind] Name. Kind is empty when left out.
type ShowCreate struct {
	Loc
	Kind ObjectKind
	Name ObjectName
}
