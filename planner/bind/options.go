package bind

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Schema is what binding needs to know of the catalog.
type Schema interface {
	// Relation returns the object that has a name, or nil. An empty schema means
	// the search path.
	Relation(schema, name string) *catalog.Object
	// RelationByID returns the object that has an ID, or nil.
	RelationByID(id catalog.ID) *catalog.Object
	// RelationNames returns the names that a hint may suggest.
	RelationNames() []string
	// Permit fails unless the statement may use a relation that its own text names.
	Permit(p catalog.Privilege, o *catalog.Object) error
	// Routines returns the functions or the aggregates that were created with a
	// name, oldest first.
	Routines(name string) []*catalog.Object
	// Native returns those of the program that embeds the engine.
	Native(name string) ([]*funcs.Func, []*aggs.Func)
	// Call returns the object that a call of read_file, read_stream or
	// freshet.live stands for. A file's object need not be in the catalog.
	Call(c TableCall) (*catalog.Object, error)
}

// TableCall is a call in FROM that the Schema answers. Its arguments have been
// evaluated and are given as text; none is null.
type TableCall struct {
	// Name is "read_file", "read_stream" or "live".
	Name string
	// Args is the path of a file, or the name and the query of a live view.
	Args []string
	// Unbound are the places of those Args of a live view that are left empty,
	// because they need a parameter and the statement is only described.
	Unbound []int
	// Options are the named arguments, each name once. A file's have the
	// statement's time zone as "timezone", unless the text gives one.
	Options []cql.Option
	// InView is set for a call in the text of a view, which its creator answers for.
	InView bool
}

// Mode says what a query is for.
type Mode uint8

// The modes. The last three are continuous.
const (
	// OneShot answers once.
	OneShot Mode = iota
	// View checks the body of a view. Its plan has columns and Refs, and is not
	// to be run.
	View
	// MaterializedView keeps the query's current result.
	MaterializedView
	// DerivedStream emits as the query says, and otherwise what its result gains.
	DerivedStream
	// Subscription follows a stream's events, or the net changes of a relation.
	Subscription
)

// Options say how a statement is bound.
type Options struct {
	Schema Schema
	// Env gives the time zone and, in Env.Params, the values of the parameters.
	Env  *funcs.Env
	Mode Mode
	// Params are the types of the parameters. The values become constants.
	Params []types.Type
	// Describe binds without the parameters' values. The types that Params lacks,
	// or gives as unknown, are inferred. The plan has columns and Params, and is
	// not to be run.
	Describe bool
	// Refs, if set, are the catalog.Query.Refs of a stored query that is planned
	// again. They fix what its relations' names mean.
	Refs map[string]catalog.Ref
}

// Write is an INSERT, an UPDATE or a DELETE: the rows that it would write. No
// constraint has been checked.
type Write struct {
	Target *catalog.Object
	// Rows is set, in place of Plan, for an INSERT of nothing but constants. It has
	// all the target's columns.
	Rows *vec.Chunk
	// Plan is a one-shot query. Its columns are all the target's for the old row
	// (UPDATE and DELETE), all the target's for the new row (INSERT and UPDATE),
	// and then those of Returning. It gives each old row at most once.
	Plan *plan.Plan
	// Returning is nil without a RETURNING clause.
	Returning []plan.Column
	Conflict  *Conflict
	// Params are the types of the parameters.
	Params []types.Type
}

// Conflict is ON CONFLICT.
type Conflict struct {
	// Unique is the place of the key among the target's Uniques, or -1 for any.
	Unique int
	// Columns are what Where and Update read: the existing row's columns, then the
	// proposed row's, then the results of their subqueries. The plan has those
	// results right after the proposed row.
	Columns []expr.ColumnID
	// Update is the whole row that replaces the existing one, or nil for DO NOTHING.
	Update []*expr.Expr
	// Where is nil if the update always happens.
	Where *expr.Expr
	// Returning takes the place of the plan's columns for a row that was updated.
	// It reads the updated row as the first half of Columns.
	Returning []*expr.Expr
}
