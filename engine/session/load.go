package session

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
)

// loader makes whole rows of a stream or a table from some of their columns.
type loader struct {
	target *catalog.Object
	// fields are the columns that are given, and places where each goes.
	fields []types.Field
	places []int
	// defaults has a program for each column that is not given.
	defaults []*expr.Program

	blank, whole vec.Batch
}

// newLoader takes no names to mean all the columns.
func newLoader(target *catalog.Object, names []cql.Ident, o planner.Options) (*loader, error) {
	if err := o.Schema.Permit(catalog.Insert, target); err != nil {
		return nil, err
	}
	if err := target.Unattached(); err != nil {
		return nil, err
	}
	if target = target.Written(); target.Kind != catalog.Table && target.Kind != catalog.Stream || target.Query != nil || target.System() {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "cannot copy to %s", define.Describe(target)).
			WithHint("Write to a table, or to a stream that is not derived from others.")
	}
	places, err := placesOf(target, names)
	if err != nil {
		return nil, err
	}
	l := &loader{target: target, places: places, defaults: make([]*expr.Program, len(target.Columns))}
	all := target.Fields()
	for _, j := range places {
		l.fields = append(l.fields, all[j])
	}
	for j, column := range target.Columns {
		if slices.Contains(places, j) {
			continue
		}
		e, err := planner.Default(column, o)
		if err != nil {
			return nil, placeless(err)
		}
		l.defaults[j] = expr.Compile(e, nil, o.Env)
	}
	l.whole.Cols = make([]*vec.Vector, len(all))
	return l, nil
}

// placesOf finds the columns of a list, or all of them if it is empty.
func placesOf(o *catalog.Object, names []cql.Ident) (places []int, _ error) {
	for _, name := range names {
		j, err := define.Column(o, name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(places, j) {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, "column %q specified more than once", name.Name).At(name.Pos())
		}
		places = append(places, j)
	}
	for j := 0; len(names) == 0 && j < len(o.Columns); j++ {
		places = append(places, j)
	}
	return places, nil
}

// widen returns rows with their defaults, good until the next call.
func (l *loader) widen(rows *vec.Chunk) (*vec.Batch, error) {
	l.blank.Reset()
	l.blank.N = rows.N
	l.blank.MarkRest(vec.Initial, 1)
	l.whole.ShareMarks(&l.blank)
	for i, j := range l.places {
		l.whole.Cols[j] = rows.Cols[i]
	}
	for j, program := range l.defaults {
		if program == nil {
			continue
		}
		var failures []expr.Failure
		if l.whole.Cols[j], failures = program.Eval(&l.blank); len(failures) > 0 {
			return nil, placeless(failures[0].Err)
		}
	}
	return &l.whole, nil
}

// Filler appends the next rows of a batch to dst, which is empty and has the types
// of the batch's columns. It leaves dst empty when there are no more.
type Filler func(dst *vec.Chunk) error

// Append is COPY FROM for rows that a program holds. The relation is named as in
// SQL, and the columns as they are spelt; with none, all are given. It returns the
// number of rows that were taken.
func (s *Session) Append(ctx context.Context, relation string, columns []string, fill Filler) (int64, error) {
	p, err := s.Start(ctx, &Statement{tree: &cql.Copy{From: true}, batch: &batch{relation, columns, fill}})
	if err != nil {
		return 0, err
	}
	return p.count, nil
}

// batch is the arguments of Append.
type batch struct {
	relation string
	columns  []string
	fill     Filler
}

func (p *Portal) appendBatch(ctx context.Context, b *batch) error {
	s := p.session
	p.wrote = true
	if err := s.writable("Append"); err != nil {
		return err
	}
	target, err := s.relationNamed(b.relation)
	if err != nil {
		return err
	}
	names := make([]cql.Ident, len(b.columns))
	for i, name := range b.columns {
		names[i].Name = name
	}
	l, err := newLoader(target, names, p.planning())
	if err != nil {
		return err
	}
	for rows := vec.NewChunk(types.Of(l.fields)); ctx.Err() == nil; rows.Reset() {
		if err := b.fill(rows); err != nil || rows.N == 0 {
			return err
		}
		whole, err := l.widen(rows)
		if err != nil {
			return err
		}
		if err := s.txn.Insert(target, &whole.Chunk); err != nil {
			return err
		}
		p.count += int64(rows.N)
	}
	return ctx.Err()
}
