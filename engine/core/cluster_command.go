package core

import (
	"cmp"
	"context"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// statementCall is a statement that a front has the home engine run, in its user's name.
// In place of a statement it may have a time for the clock, or a table to refresh.
type statementCall struct {
	Statement cql.Statement
	// Text is what the client sent, for the positions of errors.
	Text string
	// Live makes a CREATE MATERIALIZED VIEW stand for a call of freshet.live.
	Live             bool
	User, Role, Zone string
	Types            []types.Type
	Params           []types.Value

	Clock   *int64
	Refresh catalog.ID
}

// Quoting is a funcs.Session that has the text of the statement at work.
type Quoting interface{ Text() string }

// maxText bounds the text that is sent along with a statement.
const maxText = 1 << 16

func (c *Core) statementCall(stmt cql.Statement, env *funcs.Env, params []types.Type) *statementCall {
	call := &statementCall{Statement: stmt, Types: params}
	if env == nil {
		return call
	}
	if call.Zone, call.Params = env.Location().String(), env.Params; env.Session == nil {
		return call
	}
	name := func(id catalog.RoleID) string {
		if r := c.Catalog().Roles().ByID(id); r != nil {
			return r.Name
		}
		return "\x00" // which no role has
	}
	actor := actorOf(env)
	if call.User = name(actor.Login); actor.Role != actor.Login {
		call.Role = name(actor.Role)
	}
	if q, ok := env.Session.(Quoting); ok && len(q.Text()) <= maxText {
		call.Text = q.Text()
	}
	return call
}

// run calls f with the statement, and with an environment like the one that it came from.
func (call *statementCall) run(ctx context.Context, c *Core, f func(cql.Statement, *funcs.Env) error) (err error) {
	env := &funcs.Env{}
	if call.User != "" {
		var end func()
		if env, end, err = c.member.Session(c, call.User, call.Role); err != nil {
			return err
		}
		defer end()
	}
	if env.Context, env.Params = ctx, call.Params; call.Zone != "" {
		zone, err := datetime.LoadZone(call.Zone)
		if err != nil {
			return err
		}
		env.Zone = zone.Location()
	}
	written, _ := cql.Parse(call.Text) // it may be of another dialect
	for _, p := range written {
		if cql.Equal(p.Statement, call.Statement) {
			return f(p.Statement, env)
		}
	}
	if err = f(call.Statement, env); err != nil {
		placeless := *sqlerr.From(err)
		placeless.Position = 0
		return &placeless
	}
	return nil
}

// command has the home engine run a call.
func (c *Core) command(ctx context.Context, call *statementCall, labels []string) (Result, error) {
	receipt, release := c.member.lane()
	defer release()
	r, err := c.callHome(ctx, &request{Receipt: receipt, Labels: labels[max(len(labels)-1, 0):], Command: call})
	if err != nil {
		return Result{}, err
	}
	return Result{r.Count, r.Notices}, nil
}

// defineAtHome is Define for a front.
func (t *Txn) defineAtHome(ctx context.Context, stmt cql.Statement, env *funcs.Env, params []types.Type) (Result, error) {
	c := t.core
	as, isAs := stmt.(*cql.CreateAs)
	_, alters := stmt.(*cql.Alter)
	_, drops := stmt.(*cql.Drop)
	if len(t.events)+len(t.drafts) > 0 && (alters || drops || isAs && as.Kind == cql.TableObject) {
		return Result{}, notInCluster("ALTER, DROP or CREATE TABLE AS after a transaction's writes", "Commit first.")
	}
	if followsFiles(stmt) {
		return Result{}, notInCluster("a source or a sink of files", "Its place in the files would be lost when it moves to another node. Use COPY, or a broker.")
	}
	before := c.Catalog()
	result, err := c.command(ctx, c.statementCall(stmt, env, params), t.labels)
	if err != nil {
		return result, err
	}
	for _, o := range c.Catalog().Objects() {
		if n := flow.Partitions(o); n > 0 && before.ByID(o.ID) == nil {
			// It exists whatever this gives. The wait is for its backfill, and for new partitions to start.
			_ = c.callEach(ctx, n, &request{})
		}
	}
	return result, nil
}

func followsFiles(stmt cql.Statement) bool {
	var o catalog.Object
	switch s := stmt.(type) {
	case *cql.CreateSource:
		o.Options = s.Options
	case *cql.CreateSink:
		o.Options = s.Options
	case *cql.CreateRelation:
		if s.Kind == cql.SinkObject {
			o.Options = s.Options
		}
	}
	return o.Connector() == "file"
}

func (c *Core) liveAtHome(ctx context.Context, v LiveView, env *funcs.Env) (*catalog.Object, []sqlerr.Notice, error) {
	call := c.statementCall(&cql.CreateAs{Create: cql.Create{Name: v.Name}, Kind: cql.MaterializedViewObject, Query: v.Query}, env, nil)
	call.Live = true
	result, err := c.command(ctx, call, nil)
	o := v.in(c.Catalog())
	if err == nil && o == nil {
		err = flow.Changed(&catalog.Object{Kind: catalog.MaterializedView, Name: v.Name.Name})
	}
	return o, result.Notices, err
}

func (t *Txn) truncateAtHome(ctx context.Context, streams []*catalog.Object) error {
	stmt := &cql.Truncate{}
	for _, s := range streams {
		if s.Spread != nil {
			return notInCluster("TRUNCATE of a partitioned stream", "Drop it with CASCADE, and create it again.")
		}
		stmt.Tables = append(stmt.Tables, cql.ObjectName{Name: s.Name})
	}
	_, err := t.core.command(ctx, &statementCall{Statement: stmt}, nil)
	for i := 0; err == nil && i < len(streams); i++ {
		t.discardEvents(streams[i].ID)
	}
	return err
}

func (c *Core) advanceClockAtHome(target func(now int64) (int64, error)) error {
	to, err := target(c.Now())
	if err == nil {
		_, err = c.command(c.life, &statementCall{Clock: &to}, nil)
	}
	return err
}

func (c *Core) checkpointAll(ctx context.Context) error {
	return together(c.Width()+1, func(i int) error {
		_, err := c.call(ctx, HomeEngine+i, &request{Checkpoint: true})
		return err
	})
}

func notInCluster(what, hint string) *sqlerr.Error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "%s is not supported in a cluster", what).WithHint("%s", hint)
}

func (c *Core) serveCommand(ctx context.Context, r *request) (out *reply, err error) {
	release, err := acquire(ctx, c.member.commands)
	if err != nil {
		return nil, err
	}
	defer release()
	sign := func(as *request) error {
		return c.locked(func() error {
			if c.member.signing = as; as != nil {
				out = c.repeated(as)
			}
			return nil
		})
	}
	if err = sign(r); err == nil && out == nil {
		var result Result
		result, err = c.runCommand(ctx, r.Command)
		out = &reply{Count: result.Rows, Notices: result.Notices}
	}
	if failed := sign(nil); err != nil || failed != nil {
		return nil, cmp.Or(err, failed)
	}
	out.Followed = c.followed()
	return out, nil
}

func (c *Core) runCommand(ctx context.Context, call *statementCall) (result Result, err error) {
	switch o := c.Catalog().ByID(call.Refresh); {
	case call.Clock != nil:
		return result, c.AdvanceClock(*call.Clock)
	case o != nil:
		return result, c.Refresh(ctx, o)
	case call.Refresh != 0:
		return result, sqlerr.New(sqlerr.UndefinedTable, "the table has been dropped")
	}
	// What is on its way to a query comes before any change of that query.
	switch call.Statement.(type) {
	case *cql.CreateAs, *cql.CreateRouter, *cql.CreateFunction, *cql.CreateAggregate, *cql.Truncate:
		if _, err := c.mergePass(ctx); err != nil {
			return result, err
		}
	}
	err = call.run(ctx, c, func(stmt cql.Statement, env *funcs.Env) (err error) {
		t := c.NewTxn()
		if truncate, ok := stmt.(*cql.Truncate); ok {
			return t.Truncate(ctx, truncate)
		}
		if as, ok := stmt.(*cql.CreateAs); ok && call.Live {
			_, result.Notices, err = c.Live(ctx, LiveView{as.Name, as.Query}, env)
			return err
		}
		result, err = t.Define(ctx, stmt, env, call.Types)
		return err
	})
	return result, err
}

// sign gives the entry that completes a command its receipt and its label. The lock is held.
func (m *member) sign(e *journal.Entry) {
	r := m.signing
	switch {
	case r == nil:
		return
	case e.Cluster == nil && (e.Publish || e.Roles != nil || len(e.Defines)+len(e.Drops)+len(e.Truncates) > 0):
		e.Cluster = &journal.Cluster{}
	case e.Cluster == nil || e.Cluster.Placed == nil:
		return
	}
	if e.Cluster.Receipt, e.Done = r.Receipt, r.Labels; len(e.Defines) > 0 && e.Defines[0].Rows != nil {
		e.Cluster.Receipt.Count = int64(e.Defines[0].Rows.N)
	}
}
