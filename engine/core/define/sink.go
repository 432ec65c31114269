package define

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner"
)

// startOptions say where a sink starts. The others are its connector's.
var startOptions = []string{"start", "after"}

// SinkFrom fills in a sink of a stream or a relation, whose options are set. With mirrors,
// its connector can delete rows.
func SinkFrom(o, from *catalog.Object, mirrors bool) error {
	o.Outlet = &catalog.Outlet{From: from.ID}
	switch {
	case from.Kind == catalog.Stream:
	case from.Kind == catalog.View:
		return sqlerr.New(sqlerr.WrongObjectType, "a sink cannot read view %q, which is only a name for a query", from.Name).
			WithHint("Run the query with CREATE STREAM ... AS or CREATE MATERIALIZED VIEW, and read that.")
	case from.Kind != catalog.MaterializedView && from.Kind != catalog.Table || from.System():
		return sqlerr.New(sqlerr.WrongObjectType, "a sink cannot read %s %q", from.Kind, from.Name).
			WithHint("It reads a stream, a materialized view or a table of your own.")
	case mirrors:
		o.Outlet.Shape = catalog.Mirror
	case from.Column("op") >= 0:
		return sqlerr.New(sqlerr.DuplicateColumn, `%s %q has a column "op", which is the one that a sink adds`, from.Kind, from.Name).
			WithHint("Give the column another name.")
	default:
		o.Outlet.Shape, o.Columns = catalog.Changes, []catalog.Column{{Name: "op", Type: types.Text}}
	}
	for _, c := range from.Columns {
		o.Columns = append(o.Columns, catalog.Column{Name: c.Name, Type: c.Type})
	}
	return sinkStart(o)
}

// RoutedSink fills in a sink that only routers write to.
func RoutedSink(o *catalog.Object, stmt *cql.CreateRelation, po planner.Options) error {
	o.Options, o.Outlet = stmt.Options, &catalog.Outlet{}
	for _, def := range stmt.Columns {
		if err := addColumn(o, def, po); err != nil {
			return err
		}
	}
	if len(o.Columns) == 0 {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "a sink needs at least one column").At(stmt.Name.Pos())
	}
	for _, c := range stmt.Constraints {
		if c.Kind != cql.Check {
			return sqlerr.Unsupported(string(c.Kind)+" in a sink", "To replace rows in PostgreSQL, name their columns in the option key.").At(c.Pos())
		}
	}
	if err := addConstraints(o, stmt.Constraints, po); err != nil {
		return err
	}
	return sinkStart(o)
}

func sinkStart(o *catalog.Object) (err error) {
	outlet := o.Outlet
	outlet.Past = outlet.Shape != catalog.Events
	for _, given := range o.Options {
		switch {
		case !slices.Contains(startOptions, given.Name):
		case outlet.From == 0:
			err = sqlerr.New(sqlerr.InvalidParameterValue, "option %q needs a sink that has a FROM", given.Name).At(given.Pos())
		case given.Name == "start":
			var i int
			i, err = choice(given, "latest", "earliest")
			outlet.Past = i == 1
		case outlet.Shape != catalog.Events || find(o.Options, "start") >= 0:
			err = sqlerr.New(sqlerr.InvalidParameterValue, `option "after" is for a sink of a stream, in place of "start"`).At(given.Pos())
		default:
			outlet.Past = true
			outlet.After, err = option.Int(given, 0, math.MaxInt64-1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sinkDestination are the options that say where a sink looks for what it has already sent.
var sinkDestination = []string{"path", "table", "subject"}

// alterSink refuses what cannot change of a sink.
func alterSink(action cql.AlterAction) error {
	const again = "Drop it, and create it again."
	var names []string
	switch a := action.(type) {
	case *cql.AddColumn, *cql.AddConstraint:
		return sqlerr.Unsupported("changing the columns or the constraints of a sink", again)
	case *cql.Rename:
		if a.Column.Name != "" {
			return sqlerr.Unsupported("renaming a column of a sink", again)
		}
	case *cql.SetOptions:
		for _, o := range a.Options {
			names = append(names, o.Name)
		}
	case *cql.ResetOptions:
		for _, name := range a.Names {
			names = append(names, name.Name)
		}
	}
	for _, name := range names {
		if slices.Contains(sinkDestination, name) || slices.Contains(startOptions, name) {
			return sqlerr.Unsupported("changing option "+name, "It is fixed when the sink is created.")
		}
	}
	return nil
}
