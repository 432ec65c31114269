package define

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner"
)

// Alter returns an object as some actions leave it.
func Alter(cat *catalog.Catalog, old *catalog.Object, actions []cql.AlterAction, po planner.Options) (*catalog.Object, []sqlerr.Notice, error) {
	o := old.Clone()
	var notices []sqlerr.Notice
	for _, a := range actions {
		if add, ok := a.(*cql.AddColumn); ok && o.Column(add.Column.Name) >= 0 {
			err := columnTaken(o, add.Column.Name).At(add.Column.Pos())
			if !add.IfNotExists {
				return nil, nil, err
			}
			notices = append(notices, Skipping(err))
		} else if err := alter(cat, o, a, po); err != nil {
			return nil, nil, sqlerr.From(err).At(a.Pos())
		}
	}
	return o, notices, nil
}

// Skipping returns the notice that IF EXISTS or IF NOT EXISTS gives for an error.
func Skipping(err *sqlerr.Error) sqlerr.Notice {
	code := sqlerr.SuccessfulCompletion
	if err.Code == sqlerr.DuplicateTable || err.Code == sqlerr.DuplicateColumn || err.Code == sqlerr.DuplicateFunction {
		code = err.Code
	}
	return sqlerr.Notice{Code: code, Message: err.Message + ", skipping"}
}

func alter(cat *catalog.Catalog, o *catalog.Object, action cql.AlterAction, po planner.Options) error {
	if o.Kind == catalog.Sink {
		if err := alterSink(action); err != nil {
			return err
		}
	} else if o.Attached() || o.Detached {
		if err := alterOutside(o, action); err != nil {
			return err
		}
	}
	switch a := action.(type) {
	case *cql.Rename:
		if a.Column.Name != "" {
			return renameColumn(o, a)
		}
		if cat.Find(catalog.Public, a.To.Name) != nil {
			return Taken(a.To.Name).At(a.To.Pos())
		}
		o.Name = a.To.Name
		return nil
	case *cql.AddColumn:
		if err := written(o); err != nil {
			return err
		}
		if err := addColumn(o, a.Column, po); err != nil {
			return err
		}
		return addConstraints(o, a.Constraints, po)
	case *cql.AddConstraint:
		if err := written(o); err != nil {
			return err
		}
		return addConstraints(o, []cql.Constraint{a.Constraint}, po)
	case *cql.SetOptions:
		return changeOptions(o, a.Options, true)
	case *cql.ResetOptions:
		var options []cql.Option
		for _, name := range a.Names {
			options = append(options, cql.Option{Loc: name.Loc, Name: name.Name})
		}
		return changeOptions(o, options, false)
	case *cql.SetPaused:
		if o.Kind == catalog.Source || o.Kind == catalog.Sink {
			o.Paused = a.Paused
			return nil
		}
	}
	return sqlerr.New(sqlerr.WrongObjectType, "%s %q cannot be paused or resumed", o.Kind, o.Name).WithHint("Only sources and sinks can.")
}

func written(o *catalog.Object) error {
	if o.Query != nil || o.Kind == catalog.Source {
		return sqlerr.New(sqlerr.WrongObjectType, "%s %q has no columns of its own", o.Kind, o.Name).
			WithHint("The columns of a query change with CREATE OR REPLACE.")
	}
	return nil
}

func columnTaken(o *catalog.Object, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, "column %q of relation %q already exists", name, o.Name)
}

// Column returns the place of a column that a statement names.
func Column(o *catalog.Object, name cql.Ident) (int, error) {
	if i := o.Column(name.Name); i >= 0 {
		return i, nil
	}
	return 0, sqlerr.New(sqlerr.UndefinedColumn, "column %q of relation %q does not exist", name.Name, o.Name).
		At(name.Pos()).Suggest(name.Name, o.ColumnNames())
}

func renameColumn(o *catalog.Object, a *cql.Rename) error {
	i, err := Column(o, a.Column)
	if err != nil {
		return err
	}
	if o.Column(a.To.Name) >= 0 {
		return columnTaken(o, a.To.Name).At(a.To.Pos())
	}
	for _, name := range []string{"time", "partition_by"} {
		if at := find(o.Options, name); at >= 0 && timeColumnOf(o, o.Options[at].Value) == i {
			o.Options[at].Value = a.To.Name
		}
	}
	o.Columns[i].Name = a.To.Name
	for k, c := range o.Checks {
		cond, err := cql.ParseExpr(cql.Format(c.Cond)) // a copy, as older catalogs share the tree
		if err != nil {
			return err
		}
		columnRefs(cond, func(ref *cql.ColumnRef, name string) {
			if name == a.Column.Name {
				ref.Parts = []string{a.To.Name}
			}
		})
		o.Checks[k].Cond = cond
	}
	return nil
}

// positionOptions are those of a source that give its positions their meaning.
var positionOptions = []string{"topic", "subject", "stream", "path", "client_id", "start"}

func changeOptions(o *catalog.Object, options []cql.Option, set bool) error {
	outside := o.Attached() || o.Detached || o.Kind == catalog.Sink || o.Kind == catalog.Source
	for _, option := range options {
		if slices.Contains([]string{"time", "time_unit", "history", "partition_by", "partitions"}, option.Name) || outside && option.Name == "connector" ||
			o.Kind == catalog.Source && slices.Contains(positionOptions, option.Name) {
			return sqlerr.Unsupported("changing option "+option.Name, "It is fixed when the "+o.Kind.String()+" is created.").
				At(option.Pos())
		}
		switch i := find(o.Options, option.Name); {
		case set && i >= 0:
			o.Options[i] = option
		case set:
			o.Options = append(o.Options, option)
		case i >= 0:
			o.Options = slices.Delete(o.Options, i, i+1)
		case !outside:
			if err := Known([]cql.Option{option}, streamOptions...); err != nil {
				return err
			}
		}
	}
	switch {
	case outside:
		return nil // its connector checks them
	case o.Query != nil:
		o.Query = new(*o.Query)
		return queryOptions(o)
	case o.Kind == catalog.Table:
		return tableOptions(o)
	}
	timing, origins := o.Timing, o.Origins
	err := Stream(o)
	if timing != nil && timing.Routed {
		o.Timing, o.Origins = timing, origins
	}
	return err
}
