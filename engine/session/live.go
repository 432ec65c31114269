package session

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner"
)

// errUndescribed is for a statement whose columns are known only once it is bound.
var errUndescribed = sqlerr.Unsupported("describing a statement before the query of freshet.live is known",
	"The columns depend on that parameter. Write the query as a literal, or describe the portal in place of the statement.")

// liveSchema is the catalog for one statement, which also answers freshet.live.
type liveSchema struct {
	planner.Schema
	session *Session
	env     *funcs.Env
	// creates is unset while the statement is only described.
	creates bool
	views   []core.LiveView
	// undescribed is set once a call has lacked its query.
	undescribed bool
}

func (s *Session) schema(env *funcs.Env, creates bool) *liveSchema {
	return &liveSchema{Schema: s.core.SchemaFor(env), session: s, env: env, creates: creates}
}

func (l *liveSchema) Call(call planner.TableCall) (*catalog.Object, error) {
	if call.Name != "live" {
		return l.Schema.Call(call)
	}
	if l.undescribed = slices.Contains(call.Unbound, 1); l.undescribed {
		return nil, errUndescribed
	}
	o, err := l.view(call)
	if err == nil {
		err = l.Permit(catalog.Select, o)
	}
	if err != nil {
		// Its position would count in the argument, and not in the statement.
		return nil, sqlerr.From(placeless(err)).WithWhere("the view that freshet.live asks for")
	}
	return o, nil
}

func (l *liveSchema) view(call planner.TableCall) (o *catalog.Object, err error) {
	var v core.LiveView
	if v.Query, err = l.session.parseQuery(call.Args[1]); err != nil {
		return nil, err
	}
	if call.Unbound == nil {
		if v.Name, err = cql.ParseObjectName(call.Args[0]); err != nil {
			return nil, sqlerr.New(sqlerr.InvalidName, "invalid name syntax: %q", call.Args[0]).
				WithHint("Put a name that has spaces or punctuation in double quotes.")
		}
		if slices.ContainsFunc(l.views, func(w core.LiveView) bool { return w.Name.Name == v.Name.Name && !cql.Equal(w.Query, v.Query) }) {
			return nil, sqlerr.New(sqlerr.DuplicateTable, "view %q is given two queries in one statement", v.Name.Name)
		}
		l.views = append(l.views, v)
	}
	if !l.creates {
		return l.session.core.DescribeLive(v, l.env)
	}
	o, notices, err := l.session.core.Live(l.env.Context, v, l.env)
	if err == nil {
		l.session.notify(notices...)
	}
	return o, err
}

func (s *Session) parseQuery(text string) (*cql.Query, error) {
	parsed, err := s.parse(text)
	if err != nil {
		return nil, err
	}
	if len(parsed) == 1 {
		if q, ok := parsed[0].Statement.(*cql.Query); ok {
			return q, nil
		}
	}
	return nil, sqlerr.New(sqlerr.InvalidParameterValue, "the second argument of freshet.live must be one query")
}

// describeBound finds the columns of a statement that needed its arguments for that.
func (p *Portal) describeBound(ctx context.Context) error {
	p.env.Context = ctx
	o := p.planning()
	o.Schema = p.session.schema(&p.env, false)
	d, err := p.session.describe(p.stmt.tree, o)
	p.columns = d.columns
	return err
}
