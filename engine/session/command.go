package session

import (
	"context"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/planner"
)

// command runs the statements that change definitions or move time. They take
// effect at once, whatever the transaction, but for TRUNCATE of a table and the
// moves of a stream that the transaction has written to.
func (p *Portal) command(ctx context.Context, stmt cql.Statement) error {
	s := p.session
	p.verb = verbOf(stmt)
	if err := s.writable(p.verb); err != nil {
		return err
	}
	if err := s.permitCommand(stmt, p.verb); err != nil {
		return err
	}
	switch stmt := stmt.(type) {
	case *cql.Truncate:
		return s.txn.Truncate(ctx, stmt)
	case *cql.AdvanceStream, *cql.AdvanceClock:
		return p.advance(stmt)
	case *cql.Replay:
		return p.replay(ctx, stmt)
	case *cql.RefreshTable:
		table, err := s.core.Catalog().Resolve(stmt.Table)
		if err != nil {
			return err
		}
		return s.core.Refresh(ctx, table)
	case *cql.CloseStream:
		stream, err := s.core.Catalog().Resolve(stmt.Stream)
		if err != nil {
			return err
		}
		return at(stmt.Stream, s.txn.CloseStream(stream))
	}
	result, err := s.txn.Define(ctx, stmt, &p.env, p.params)
	if err != nil {
		return err
	}
	s.notify(result.Notices...)
	if create, ok := stmt.(*cql.CreateAs); ok && create.Kind == cql.TableObject && !create.NoData {
		p.verb, p.counted, p.count = "SELECT", true, result.Rows
	}
	return nil
}

func at(n cql.Node, err error) error {
	if err == nil {
		return nil
	}
	return sqlerr.From(err).At(n.Pos())
}

// verbOf returns a command's tag.
func verbOf(stmt cql.Statement) string {
	switch stmt := stmt.(type) {
	case *cql.CreateRelation:
		return "CREATE " + string(stmt.Kind)
	case *cql.CreateAs:
		return "CREATE " + string(stmt.Kind)
	case *cql.CreateIndex:
		return "CREATE INDEX"
	case *cql.Drop:
		return "DROP " + string(stmt.Kind)
	case *cql.Alter:
		return "ALTER " + string(stmt.Kind)
	case *cql.Truncate:
		return "TRUNCATE TABLE"
	case *cql.Comment:
		return "COMMENT"
	case *cql.Replay:
		return "REPLAY"
	case *cql.Grant:
		if stmt.On == cql.OnNewRelations {
			return "ALTER DEFAULT PRIVILEGES"
		}
		return grantVerb(stmt.Revoke)
	case *cql.GrantRole:
		return grantVerb(stmt.Revoke) + " ROLE"
	}
	words := strings.SplitN(strings.Replace(cql.Format(stmt), "CREATE OR REPLACE", "CREATE", 1), " ", 3)
	return strings.Join(words[:min(2, len(words))], " ")
}

func grantVerb(revoke bool) string {
	if revoke {
		return "REVOKE"
	}
	return "GRANT"
}

// move is an ADVANCE statement: of a stream, or of the clock if that is nil.
type move struct {
	stream *catalog.Object
	amount cql.Expr
	typ    types.Type
}

func (s *Session) moveOf(stmt cql.Statement) (m move, err error) {
	switch stmt := stmt.(type) {
	case *cql.AdvanceClock:
		if stmt.By != nil {
			return move{amount: stmt.By, typ: types.Interval}, nil
		}
		m = move{amount: stmt.To, typ: types.TimestampTZ}
	case *cql.AdvanceStream:
		if m.stream, err = s.core.Catalog().Resolve(stmt.Stream); err != nil {
			return m, err
		}
		m.amount = stmt.To
		m.typ, err = core.TimeType(m.stream)
		err = at(stmt.Stream, err)
	}
	return m, err
}

// advanceParams infers parameters as if the statement cast its operand.
func (s *Session) advanceParams(stmt cql.Statement, o planner.Options) ([]types.Type, error) {
	m, err := s.moveOf(stmt)
	if err != nil {
		return nil, err
	}
	cast := &cql.Cast{X: m.amount, Type: &cql.TypeName{Name: m.typ.Name()}}
	return s.paramsOf(&cql.Query{Body: &cql.Values{Rows: [][]cql.Expr{{cast}}}}, o)
}

func (p *Portal) advance(stmt cql.Statement) error {
	c := p.session.core
	m, err := p.session.moveOf(stmt)
	if err != nil {
		return err
	}
	v, _, err := planner.Constant(m.amount, m.typ, "ADVANCE", p.planning())
	switch {
	case err != nil:
		return err
	case v.Null:
		return sqlerr.New(sqlerr.NullValueNotAllowed, "the argument of ADVANCE must not be null").At(m.amount.Pos())
	case m.stream != nil:
		return p.session.txn.AdvanceStream(m.stream, v)
	case m.typ == types.Interval:
		return c.AdvanceClockBy(datetime.DecodeInterval(v.Bytes))
	}
	to, err := core.Nanos(v.Word)
	if err != nil {
		return at(m.amount, err)
	}
	return c.AdvanceClock(to)
}
