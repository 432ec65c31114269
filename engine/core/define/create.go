package define

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/plan"
)

const (
	maxColumns = 1600
	// MaxID is the greatest ID of an object. Files have those above it.
	MaxID = exec.MaxOrigin - 1<<16
)

// Name starts the object that a CREATE statement names. It also returns the
// one that has the name now, if the statement allows for that.
func Name(cat *catalog.Catalog, c cql.Create, kind catalog.Kind) (o, existing *catalog.Object, err error) {
	name := c.Name
	switch {
	case c.Temporary:
		return nil, nil, sqlerr.Unsupported("a temporary "+kind.String(), "Leave out TEMPORARY, and drop it when you are done.").At(name.Pos())
	case name.Catalog != "" && name.Catalog != catalog.Database:
		_, err := cat.Resolve(name)
		return nil, nil, err
	case name.Schema != "" && name.Schema != catalog.Public:
		err := sqlerr.New(sqlerr.InvalidSchemaName, "schema %q does not exist", name.Schema)
		if slices.Contains([]string{"freshet", "pg_catalog", "information_schema"}, name.Schema) {
			err = sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema %s", name.Schema)
		}
		return nil, nil, err.At(name.Pos()).WithHint("Objects live in schema public.")
	}
	o = &catalog.Object{ID: cat.NextID(), Schema: catalog.Public, Name: name.Name, Kind: kind}
	switch existing = cat.Find(catalog.Public, name.Name); {
	case existing == nil && o.ID > MaxID:
		return nil, nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "too many objects have been created")
	case existing == nil || c.IfNotExists:
	case !c.OrReplace:
		return nil, nil, Taken(name.Name).At(name.Pos())
	case existing.Kind != kind:
		return nil, nil, WrongKind(existing, kind).At(name.Pos())
	default:
		o.ID, o.Comment = existing.ID, existing.Comment
	}
	return o, existing, nil
}

// Taken returns the error for a name that is in use.
func Taken(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateTable, "relation %q already exists", name)
}

// WrongKind returns the error for an object that a statement took for another kind.
func WrongKind(o *catalog.Object, wanted catalog.Kind) *sqlerr.Error {
	return sqlerr.New(sqlerr.WrongObjectType, "%q is not a %s", o.Name, wanted).WithDetail("It is a %s.", o.Kind)
}

// Relation fills in a table, or a stream that is written to.
func Relation(o *catalog.Object, stmt *cql.CreateRelation, po planner.Options) error {
	o.Options = stmt.Options
	for _, def := range stmt.Columns {
		if err := addColumn(o, def, po); err != nil {
			return err
		}
	}
	if o.Kind == catalog.Stream && len(o.Columns) == 0 {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "a stream needs at least one column").At(stmt.Name.Pos())
	}
	readOptions := Stream
	if o.Kind == catalog.Table {
		readOptions = tableOptions
	}
	if err := readOptions(o); err != nil {
		return err
	}
	return addConstraints(o, stmt.Constraints, po)
}

func addColumn(o *catalog.Object, def cql.ColumnDef, po planner.Options) error {
	t, err := planner.Type(def.Type)
	if err != nil {
		return err
	}
	c := catalog.Column{Name: def.Name, Type: t, NotNull: def.NotNull, Default: def.Default}
	if err := appendColumn(o, c); err != nil {
		return err.At(def.Pos())
	}
	_, err = planner.Default(c, po)
	return err
}

func appendColumn(o *catalog.Object, c catalog.Column) *sqlerr.Error {
	switch kind := c.Type.Kind; {
	case o.Column(c.Name) >= 0:
		return sqlerr.New(sqlerr.DuplicateColumn, "column %q specified more than once", c.Name)
	case len(o.Columns) == maxColumns:
		return sqlerr.New(sqlerr.TooManyColumns, "a %s can have at most %d columns", o.Kind, maxColumns)
	case kind == types.KindRecord || kind == types.KindVoid || kind == types.KindUnknown:
		return sqlerr.New(sqlerr.InvalidTableDefinition, "column %q has pseudo-type %s", c.Name, c.Type)
	}
	o.Columns = append(o.Columns, c)
	return nil
}

func addConstraints(o *catalog.Object, constraints []cql.Constraint, po planner.Options) error {
	for _, c := range constraints {
		var err error
		switch {
		case c.Name != "" && hasConstraint(o, c.Name):
			err = sqlerr.New(sqlerr.DuplicateObject, "constraint %q for relation %q already exists", c.Name, o.Name).At(c.Pos())
		case c.Kind == cql.Check:
			err = addCheck(o, c, po)
		default:
			err = addKey(o, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func addCheck(o *catalog.Object, c cql.Constraint, po planner.Options) error {
	if _, _, err := planner.Scalar(c.Check, o, types.Bool, "CHECK", po); err != nil {
		return err
	}
	var read []string
	columnRefs(c.Check, func(_ *cql.ColumnRef, name string) {
		if !slices.Contains(read, name) {
			read = append(read, name)
		}
	})
	if len(read) > 1 {
		read = nil
	}
	o.Checks = append(o.Checks, catalog.Check{Name: constraintName(o, c.Name, read, "check"), Cond: c.Check})
	return nil
}

func columnRefs(e cql.Expr, visit func(ref *cql.ColumnRef, name string)) {
	cql.Inspect(e, func(n cql.Node) bool {
		if ref, ok := n.(*cql.ColumnRef); ok && !ref.Star {
			visit(ref, ref.Parts[len(ref.Parts)-1])
		}
		return true
	})
}

func addKey(o *catalog.Object, c cql.Constraint) error {
	if o.Kind == catalog.Stream {
		return sqlerr.Unsupported(string(c.Kind)+" on a stream",
			"For the latest event of each key, read the stream with [PARTITION BY key ROWS 1].").At(c.Pos())
	}
	var key catalog.Unique
	var names []string
	for _, name := range c.Columns {
		i, err := Column(o, name)
		if err != nil {
			return err
		}
		if slices.Contains(key.Columns, i) {
			return sqlerr.New(sqlerr.DuplicateColumn, "column %q appears twice in a key", name.Name).At(name.Pos())
		}
		key.Columns, names = append(key.Columns, i), append(names, name.Name)
	}
	if c.Kind == cql.Unique {
		key.Name = constraintName(o, c.Name, names, "key")
		o.Uniques = append(o.Uniques, key)
		return nil
	}
	if o.Key != nil {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "multiple primary keys for table %q are not allowed", o.Name).At(c.Pos())
	}
	for _, i := range key.Columns {
		o.Columns[i].NotNull = true
	}
	key.Name = constraintName(o, c.Name, nil, "pkey")
	o.Key, o.Uniques = key.Columns, slices.Insert(o.Uniques, 0, key)
	return nil
}

// constraintName names a constraint as PostgreSQL does, unless it has a name.
func constraintName(o *catalog.Object, given string, columns []string, suffix string) string {
	if given != "" {
		return given
	}
	stem := strings.Join(slices.Concat([]string{o.Name}, columns, []string{suffix}), "_")
	name := stem
	for i := 1; hasConstraint(o, name); i++ {
		name = stem + strconv.Itoa(i)
	}
	return name
}

func hasConstraint(o *catalog.Object, name string) bool {
	return slices.ContainsFunc(o.Uniques, func(u catalog.Unique) bool { return u.Name == name }) ||
		slices.ContainsFunc(o.Checks, func(c catalog.Check) bool { return c.Name == name })
}

// columnPos returns where column i of a query's object gets its name, or else where
// the first * before that is.
func columnPos(stmt *cql.CreateAs, i int) int {
	if i < len(stmt.Columns) {
		return stmt.Columns[i].Pos()
	}
	if list, ok := stmt.Query.Body.(*cql.Select); ok {
		for at, item := range list.Items {
			if ref, ok := item.Expr.(*cql.ColumnRef); at == i || ok && ref.Star {
				return item.Pos()
			}
		}
	}
	return stmt.Query.Pos()
}

// FromQuery fills in an object that is created AS a query, given its plan.
func FromQuery(o *catalog.Object, stmt *cql.CreateAs, p *plan.Plan, zone *time.Location) error {
	columns := p.Root.Columns()
	if len(stmt.Columns) > len(columns) {
		return sqlerr.New(sqlerr.SyntaxError, "CREATE %s specifies more column names than columns", stmt.Kind).
			At(stmt.Columns[len(columns)].Pos())
	}
	for i, c := range columns {
		if i < len(stmt.Columns) {
			c.Name = stmt.Columns[i].Name
		}
		if err := appendColumn(o, catalog.Column{Name: c.Name, Type: c.Type}); err != nil {
			if err.Code == sqlerr.DuplicateColumn {
				err = err.WithHint("Give one of them another name with AS.")
			}
			return err.At(columnPos(stmt, i))
		}
	}
	o.Options = stmt.Options
	if o.Kind == catalog.Table {
		return tableOptions(o)
	}
	if stmt.NoData {
		return sqlerr.Unsupported("WITH NO DATA", "To start with the next event, say WITH (history = 'none') before AS.")
	}
	o.Query = &catalog.Query{Body: stmt.Query, Refs: p.Refs, Zone: zone.String()}
	if o.Kind == catalog.MaterializedView {
		o.Query.Keys = plan.Keys(p.Root)
	}
	if o.Kind == catalog.Stream {
		o.Timing = &catalog.Timing{Column: -1, Unit: int64(time.Millisecond), Type: p.TimeType}
	}
	return queryOptions(o)
}

// Replaceable says whether o may take the place of old under its dependants.
func Replaceable(cat *catalog.Catalog, old, o *catalog.Object) error {
	dependants := cat.Dependants(old.ID)
	if o.Needs(o.ID) || slices.ContainsFunc(dependants, func(d *catalog.Object) bool { return o.Needs(d.ID) }) {
		return sqlerr.New(sqlerr.InvalidRecursion, "%s %q would depend on itself", o.Kind, o.Name)
	}
	if err := Acyclic(cat, o); err != nil || len(dependants) == 0 {
		return err
	}
	kept := o.Fields()
	if o.Kind == catalog.View && len(kept) > len(old.Columns) {
		kept = kept[:len(old.Columns)] // as in PostgreSQL, a view may gain columns at its end
	}
	if slices.Equal(kept, old.Fields()) && (o.Timing == nil || o.Timing.Type == old.Timing.Type) {
		return nil
	}
	return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot change the columns of %s %q because other objects depend on it", o.Kind, o.Name).
		WithDetail("%s", Dependence(cat, dependants, []catalog.ID{o.ID})).
		WithHint("Keep their names and types, or use DROP ... CASCADE and create the dependants again.")
}

// Dependence says, a line for each, how dependants need the given objects.
func Dependence(cat *catalog.Catalog, dependants []*catalog.Object, on []catalog.ID) string {
	on = slices.Clone(on)
	var lines []string
	for _, d := range dependants {
		needed := cat.ByID(on[slices.IndexFunc(on, d.Needs)])
		lines = append(lines, Describe(d)+" depends on "+Describe(needed))
		on = append(on, d.ID)
	}
	return strings.Join(lines, "\n")
}

// Describe returns an object's kind and name.
func Describe(o *catalog.Object) string { return o.Kind.String() + " " + o.Label() }
