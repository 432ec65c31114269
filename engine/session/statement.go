package session

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/plan"
)

// maxParams is the most parameters that the protocol can count.
const maxParams = 65535

// Statement is a parsed statement. Each run is planned with the
// values of its parameters, against the catalog as it then is.
type Statement struct {
	// tree is nil for a text without a statement.
	tree cql.Statement
	text string
	// batch stands in for the data of a COPY FROM that Append has made.
	batch *batch

	// These are set once it has been prepared.
	params  []types.Type
	columns []types.Field
	against *catalog.Catalog
	direct  *directInsert
	reuse   reuse
	// undescribed is set if its columns depend on its arguments. Parameters whose
	// types were not given then stay unknown, like literals in quotes.
	undescribed bool
}

// NewStatement returns a statement that the caller has parsed from a text.
func NewStatement(text string, p cql.Parsed) *Statement {
	return &Statement{tree: p.Statement, text: text}
}

// Text returns the text that the positions of errors count in. It is empty for a
// statement that another one made.
func (st *Statement) Text() string { return st.text }

// Parse returns the statements of a simple query, for Start.
func (s *Session) Parse(text string) (statements []*Statement, err error) {
	defer s.settle(context.Background(), &err)
	parsed, err := s.parse(text)
	for _, p := range parsed {
		statements = append(statements, NewStatement(text, p))
	}
	return statements, err
}

// Prepare parses one statement, and keeps it under a name. It infers the types
// that params lacks or gives as unknown. The empty name may be used again and again.
func (s *Session) Prepare(ctx context.Context, name, text string, params []types.Type) (st *Statement, err error) {
	defer s.settle(ctx, &err)
	if name == "" {
		s.CloseStatement(name)
	}
	parsed, err := s.parse(text)
	switch {
	case err != nil:
		return nil, err
	case len(parsed) > 1:
		return nil, sqlerr.New(sqlerr.SyntaxError, "cannot insert multiple commands into a prepared statement").At(parsed[1].Start + 1)
	case len(parsed) == 0:
		parsed = []cql.Parsed{{}}
	}
	return s.prepare(ctx, name, text, parsed[0], params)
}

func (s *Session) prepare(ctx context.Context, name, text string, p cql.Parsed, params []types.Type) (*Statement, error) {
	if p.Params > maxParams {
		return nil, sqlerr.New(sqlerr.UndefinedParameter, "there is no parameter $%d", p.Params)
	}
	st := NewStatement(text, p)
	st.params = make([]types.Type, max(len(params), p.Params))
	copy(st.params, params)
	if err := s.refresh(ctx, st); err != nil {
		return nil, err
	}
	if s.statements[name] != nil {
		return nil, sqlerr.New(sqlerr.DuplicatePreparedStatement, "prepared statement %q already exists", name)
	}
	s.statements[name] = st
	return st, nil
}

// Statement returns a prepared statement.
func (s *Session) Statement(name string) (*Statement, error) {
	st, err := s.statement(name)
	return st, s.refuse(err)
}

func (s *Session) statement(name string) (*Statement, error) {
	if st := s.statements[name]; st != nil {
		return st, nil
	}
	if name == "" {
		return nil, sqlerr.New(sqlerr.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	}
	return nil, sqlerr.New(sqlerr.InvalidSQLStatementName, "prepared statement %q does not exist", name)
}

// CloseStatement forgets a prepared statement, if there is one.
func (s *Session) CloseStatement(name string) { delete(s.statements, name) }

// Describe returns the types of a prepared statement's parameters, and its
// columns, which are nil if it returns no rows.
func (s *Session) Describe(ctx context.Context, st *Statement) (params []types.Type, columns []types.Field, err error) {
	defer s.settle(ctx, &err)
	if err = s.refresh(ctx, st); err == nil && st.undescribed {
		err = errUndescribed
	}
	return st.params, st.columns, err
}

var errResultChanged = sqlerr.New(sqlerr.FeatureNotSupported, "cached plan must not change result type").
	WithHint("Prepare the statement again.")

// refresh describes a statement, unless what is known of it still holds.
func (s *Session) refresh(ctx context.Context, st *Statement) error {
	if err := s.admit(st.tree); err != nil {
		return err
	}
	if err := s.catchUp(ctx, st.tree); err != nil {
		return err
	}
	cat, borrows := s.core.Catalog(), borrowsColumns(st.tree)
	if st.against == cat && !borrows {
		return nil
	}
	env := s.newEnv(ctx)
	schema := s.schema(&env, false)
	d, err := s.describe(st.tree, planner.Options{Schema: schema, Env: &env, Params: slices.Clone(st.params), Describe: true})
	if st.undescribed = schema.undescribed; st.undescribed {
		return nil
	}
	if err != nil {
		return err
	}
	if i := slices.Index(d.params, types.Unknown); i >= 0 {
		return sqlerr.New(sqlerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
	}
	if st.against != nil && !borrows && !sameTypes(st.columns, d.columns) {
		return errResultChanged
	}
	st.params, st.columns, st.direct, st.against = d.params, d.columns, d.direct, cat
	return nil
}

// borrowsColumns reports whether a statement's columns are those of whatever
// cursor or prepared statement has a name at the time.
func borrowsColumns(stmt cql.Statement) bool {
	switch stmt.(type) {
	case *cql.Fetch, *cql.Execute:
		return true
	}
	return false
}

func sameTypes(a, b []types.Field) bool {
	return slices.EqualFunc(a, b, func(a, b types.Field) bool { return a.Type.OID() == b.Type.OID() })
}

// description is what can be known of a statement without running it.
type description struct {
	params  []types.Type
	columns []types.Field
	direct  *directInsert
}

func (s *Session) describe(stmt cql.Statement, o planner.Options) (d description, err error) {
	d.params = o.Params
	switch stmt := stmt.(type) {
	case *cql.Query:
		return describeQuery(stmt, o)
	case *cql.Insert, *cql.Update, *cql.Delete:
		return describeWrite(stmt, o)
	case *cql.Subscribe:
		d.columns, d.params, err = s.core.DescribeSubscription(stmt, o.Env, o.Params)
	case *cql.Declare:
		d.params, err = s.paramsOf(stmt.Query, o)
	case *cql.Copy:
		d.params, err = s.paramsOf(stmt.Query, o)
	case *cql.CreateAs:
		if stmt.Kind == cql.TableObject {
			d.params, err = s.paramsOf(stmt.Query, o)
		}
	case *cql.Replay:
		d.params, err = s.paramsOf(planner.ReplayOperands(stmt), o)
	case *cql.Explain:
		d.columns = explainColumns
		d.params, err = s.paramsOf(stmt.Statement, o)
	case *cql.AdvanceStream, *cql.AdvanceClock:
		d.params, err = s.advanceParams(stmt, o)
	case *cql.Show, *cql.ShowObjects, *cql.ShowCreate:
		d.columns, err = s.showColumns(stmt)
	case *cql.Execute:
		if st := s.statements[stmt.Name]; st != nil {
			d.columns = st.columns
		}
	case *cql.Fetch:
		if c := s.findPortal(stmt.Cursor); c != nil && !stmt.Move {
			d.columns = c.columns
		}
	}
	return d, err
}

// paramsOf infers parameters from a statement within another.
func (s *Session) paramsOf(inner cql.Statement, o planner.Options) ([]types.Type, error) {
	if len(o.Params) == 0 {
		return nil, nil
	}
	d, err := s.describe(inner, o)
	return d.params, err
}

func describeQuery(q *cql.Query, o planner.Options) (description, error) {
	p, err := planner.Query(q, o)
	if err != nil {
		return description{}, err
	}
	return description{params: p.Params, columns: resultOf(p)}, nil
}

func describeWrite(stmt cql.Statement, o planner.Options) (description, error) {
	w, err := planner.Modify(stmt, o)
	if err != nil {
		return description{}, err
	}
	d := description{params: w.Params, direct: newDirectInsert(stmt, w)}
	if w.Returning != nil {
		d.columns = fieldsOf(w.Returning)
	}
	return d, nil
}

// resultOf returns the columns of a one-shot query.
func resultOf(p *plan.Plan) []types.Field {
	fields := fieldsOf(p.Root.Columns())
	for i, origin := range p.Origins {
		fields[i].Origin = origin
	}
	return fields
}

// fieldsOf never returns nil, which would mean a statement without rows.
func fieldsOf(columns []plan.Column) []types.Field {
	fields := make([]types.Field, len(columns))
	for i, c := range columns {
		fields[i] = types.Field{Name: c.Name, Type: c.Type}
	}
	return fields
}

// prepareNamed runs PREPARE.
func (s *Session) prepareNamed(ctx context.Context, stmt *cql.Prepare) (err error) {
	params := make([]types.Type, len(stmt.Types))
	for i, name := range stmt.Types {
		if params[i], err = planner.Type(name); err != nil {
			return err
		}
		params[i] = params[i].Base()
	}
	_, err = s.prepare(ctx, stmt.Name, "", cql.Parsed{Statement: stmt.Statement, Params: stmt.Params}, params)
	return err
}

// adopt gives p the arguments of an EXECUTE, and returns the statement that it names.
func (p *Portal) adopt(ctx context.Context, stmt *cql.Execute) (*Statement, error) {
	st, err := p.session.statement(stmt.Name)
	if err != nil {
		return nil, err
	}
	if err := p.session.refresh(ctx, st); err != nil {
		return nil, placeless(err)
	}
	if len(stmt.Args) != len(st.params) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "wrong number of parameters for prepared statement %q", stmt.Name).
			WithDetail("Expected %d parameters but got %d.", len(st.params), len(stmt.Args))
	}
	values, params := make([]types.Value, len(stmt.Args)), slices.Clone(st.params)
	for i, arg := range stmt.Args {
		v, t, err := planner.Constant(arg, st.params[i], "EXECUTE", p.planning())
		if err != nil {
			return nil, err
		}
		if values[i] = v.Clone(); params[i] == types.Unknown {
			params[i] = t
		}
	}
	p.params, p.env.Params, p.borrowed = params, values, true
	return st, nil
}

func (p *Portal) deallocate(name string) error {
	s := p.session
	if p.verb = "DEALLOCATE"; name == "" {
		p.verb = "DEALLOCATE ALL"
		clear(s.statements)
		return nil
	}
	_, err := s.statement(name)
	s.CloseStatement(name)
	return err
}
