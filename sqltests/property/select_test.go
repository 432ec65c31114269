package property

import (
	"fmt"
	"slices"
	"strings"
)

// selection is the clauses of a SELECT. The list and HAVING of one that groups
// read its keys, then its aggregates.
type selection struct {
	from       *term
	where      *expression
	list       []*expression
	grouped    bool
	keys       []*expression
	aggregates []*aggregate
	having     *expression
	// implied counts the last keys, which GROUP BY does not name.
	implied int
	// inner is the subquery of an expression, if there is one. At most one is
	// drawn, since the dialect does not say which of two an event meets first.
	inner *term
}

func (s *selection) sql() string {
	items := make([]string, len(s.list))
	for i, e := range s.list {
		items[i] = fmt.Sprintf("%s AS c%d", e.sql, i)
	}
	sql := "SELECT " + strings.Join(items, ", ") + " FROM " + s.from.sql
	if s.where != nil {
		sql += " WHERE " + s.where.sql
	}
	if named := s.keys[:len(s.keys)-s.implied]; len(named) > 0 {
		sql += " GROUP BY " + strings.Join(each(named, func(e *expression) string { return e.sql }), ", ")
	}
	if s.having != nil {
		sql += " HAVING " + s.having.sql
	}
	return sql
}

func (s *selection) term() *term {
	t := &term{sql: s.sql(), traits: s.from.traits}
	for i, e := range s.list {
		t.columns = append(t.columns, column{name: fmt.Sprintf("c%d", i), kind: e.kind})
	}
	if s.inner != nil {
		t.traits = s.from.meeting(s.inner.traits)
		t.ordered, t.leaves = s.from.ordered, s.from.leaves
	}
	// filter stands for the rows that pass WHERE, which an event does once.
	filter := &term{traits: t.traits}
	if s.grouped {
		t.traits = t.settled()
		t.leaves = 1
	}
	t.eval = func(r *run) []*row {
		if s.inner != nil {
			r.rows(s.inner) // its windows move even while no row asks
		}
		if s.grouped {
			return s.group(r, r.flatMap(filter, r.rows(s.from), func(x *row) []*row { return s.filter(r, x) }))
		}
		return r.flatMap(t, r.rows(s.from), func(x *row) []*row { return s.project(r, s.filter(r, x)) })
	}
	return t
}

// given returns the result of a subquery for a row of the query around it.
// Its expressions read that row's columns, then its own.
func (s *selection) given(r *run, outer []value) []*row {
	var rows []*row
	for _, x := range r.rows(s.from) {
		rows = append(rows, s.filter(r, x.with(slices.Concat(outer, x.values)))...)
	}
	if s.grouped {
		return s.group(r, rows)
	}
	return s.project(r, rows)
}

func (s *selection) filter(r *run, x *row) []*row {
	if s.where != nil && s.where.eval(r, x.values) != true {
		return nil
	}
	return []*row{x}
}

func (s *selection) project(r *run, rows []*row) []*row {
	rows = each(rows, func(x *row) *row { return x.with(evalAll(r, s.list, x.values)) })
	return slices.DeleteFunc(rows, (*row).failed)
}

func (s *selection) group(r *run, rows []*row) []*row {
	rows = only(rows, func(x *row) bool {
		return !slices.ContainsFunc(s.aggregates, func(a *aggregate) bool { return a.fails(r, x) })
	})
	parts := groups(rows, func(x *row) string { return line(evalAll(r, s.keys, x.values)) })
	if len(s.keys) == 0 {
		parts = [][]*row{rows}
	}
	var out []*row
	for _, part := range parts {
		var values []value
		if len(part) > 0 {
			values = evalAll(r, s.keys, part[0].values)
		}
		for _, a := range s.aggregates {
			values = append(values, a.eval(r, part))
		}
		if s.having == nil || s.having.eval(r, values) == true {
			out = append(out, &row{values: values})
		}
	}
	return s.project(r, out)
}
