package session

import (
	"context"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/explain"
	"github.com/freshet-sql/freshet/planner/plan"
)

var explainColumns = textColumns("QUERY PLAN")

func (p *Portal) explain(ctx context.Context, stmt *cql.Explain) error {
	if err := checkExplainOptions(stmt.Options); err != nil {
		return err
	}
	lines, err := p.explained(ctx, stmt.Statement, stmt.Analyze)
	p.yieldText("EXPLAIN", explainColumns, lines)
	return err
}

// checkExplainOptions passes PostgreSQL's options for figures that Freshet does not have.
func checkExplainOptions(options []cql.Option) error {
	for _, o := range options {
		if o.Name == "format" && !strings.EqualFold(o.Value, "text") {
			return sqlerr.Unsupported("EXPLAIN in format "+o.Value, "Leave FORMAT out.").At(o.Pos())
		}
	}
	return define.Known(options, "format", "costs", "timing", "summary", "buffers", "settings", "wal")
}

func (p *Portal) explained(ctx context.Context, stmt cql.Statement, analyze bool) ([]string, error) {
	switch stmt := stmt.(type) {
	case *cql.Query:
		return p.explainQuery(ctx, stmt, planner.OneShot, analyze)
	case *cql.QueryOf:
		return p.explainObject(ctx, stmt, analyze)
	case *cql.Declare:
		return p.explained(ctx, stmt.Query, analyze)
	case *cql.Execute:
		named, err := p.adopt(ctx, stmt)
		if err != nil {
			return nil, err
		}
		return p.explained(ctx, named.tree, analyze)
	case *cql.Subscribe:
		if stmt.Query != nil {
			return p.explainQuery(ctx, stmt.Query, planner.Subscription, analyze)
		}
		return p.explainQuery(ctx, selectFrom(stmt.Name, nil), planner.Subscription, analyze)
	case *cql.CreateAs:
		mode := planner.OneShot
		if kind := catalog.KindOf(stmt.Kind); kind != catalog.View {
			mode = flow.Mode(kind)
		}
		if analyze {
			p.session.notify(sqlerr.Notice{Code: sqlerr.SuccessfulCompletion, Message: "EXPLAIN ANALYZE runs the query, and creates nothing"})
		}
		return p.explainQuery(ctx, stmt.Query, mode, analyze)
	case *cql.CreateRouter:
		return p.explainRouter(ctx, stmt, analyze)
	case *cql.Insert, *cql.Update, *cql.Delete:
		return p.explainWrite(stmt, analyze)
	}
	return nil, sqlerr.Unsupported("EXPLAIN of "+verbOf(stmt), "Explain a query, a SUBSCRIBE, a write, or a CREATE ... AS.").At(stmt.Pos())
}

func (p *Portal) explainQuery(ctx context.Context, q *cql.Query, mode planner.Mode, analyze bool) ([]string, error) {
	o := p.planning()
	o.Mode, o.Schema = mode, p.session.schema(&p.env, analyze)
	planned, err := planner.Query(q, o)
	switch {
	case err != nil:
		return nil, err
	case !analyze:
		p.session.notify(planned.Notices...)
		return append(explain.Lines(planned, nil), p.session.core.Placement(planned, mode)...), nil
	case planned.Continuous:
		return p.rehearse(ctx, planned)
	}
	rows, err := p.onceOn(ctx, planned, 1)
	if err != nil {
		return nil, err
	}
	defer rows.close()
	if err := drain(ctx, rows); err != nil {
		return nil, err
	}
	return explain.Lines(planned, rows.result.Stats), nil
}

// explainObject shows the operators that are running for an object, with their
// figures as of now. A plain view has none, and is explained as a query of it.
func (p *Portal) explainObject(ctx context.Context, stmt *cql.QueryOf, analyze bool) ([]string, error) {
	o, err := p.session.core.Catalog().Resolve(stmt.Name)
	switch {
	case err != nil:
		return nil, err
	case o.Kind != catalog.KindOf(stmt.Kind) && (stmt.Kind != cql.ViewObject || o.Kind != catalog.MaterializedView):
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%q is not a %s", o.Name, catalog.KindOf(stmt.Kind)).At(stmt.Name.Pos())
	case o.Query == nil:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "stream %q has no query", o.Name).
			WithHint("freshet.streams shows what it holds.").At(stmt.Name.Pos())
	case !o.Running():
		return p.explainQuery(ctx, selectFrom(stmt.Name, nil), planner.OneShot, analyze)
	}
	if err := p.session.permit(catalog.Select, o); err != nil {
		return nil, at(stmt.Name, err)
	}
	return p.session.core.Explain(o, analyze)
}

// rehearse runs a continuous plan over the retained history, for its figures alone.
func (p *Portal) rehearse(ctx context.Context, planned *plan.Plan) ([]string, error) {
	snapshot, err := p.session.pin(ctx, planned)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	q, err := exec.New(planned, exec.Options{Env: &p.env, Reject: func(exec.Rejected) {}})
	if err != nil {
		return nil, err
	}
	meter := p.session.core.Budget().Meter()
	defer meter.Release()
	q.Meter(meter, nil)
	q.SetClock(exec.Progress{Time: p.session.core.Now()})
	if err := q.Backfill(ctx, snapshot, func(*vec.Batch) {}); err != nil {
		return nil, err
	}
	return explain.Lines(planned, q.Stats), nil
}

func (p *Portal) explainWrite(stmt cql.Statement, analyze bool) ([]string, error) {
	verb := writeVerb(stmt)
	if analyze {
		return nil, sqlerr.Unsupported("EXPLAIN ANALYZE of "+verb, "Leave out ANALYZE, or analyze the query that finds the rows.").At(stmt.Pos())
	}
	o := p.planning()
	o.Schema = p.session.schema(&p.env, false)
	w, err := planner.Modify(stmt, o)
	if err != nil {
		return nil, err
	}
	lines := []string{verb[:1] + strings.ToLower(verb[1:]) + " on " + cql.QuoteIdent(w.Target.Name)}
	if w.Plan == nil {
		return lines, nil
	}
	return withInput(lines, explain.Lines(w.Plan, nil)), nil
}

func (p *Portal) explainRouter(ctx context.Context, stmt *cql.CreateRouter, analyze bool) ([]string, error) {
	routes, err := planner.Routes(stmt, nil, p.planning())
	if err != nil {
		return nil, err
	}
	input, err := p.explainQuery(ctx, stmt.Query, planner.DerivedStream, analyze)
	return withInput(explain.Routes(routes), input), err
}

// withInput appends the lines of a plan beneath those of what takes its rows.
func withInput(lines, input []string) []string {
	indent := "  ->  "
	for _, line := range input {
		lines, indent = append(lines, indent+line), "      "
	}
	return lines
}
