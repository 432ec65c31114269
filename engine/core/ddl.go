package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/access"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/table"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner"
)

// exclusively runs f while no other DDL statement does. Its context also ends
// when the engine closes.
func (c *Core) exclusively(ctx context.Context, f func(context.Context) error) error {
	ctx, done := c.during(ctx)
	defer done()
	select {
	case c.ddl <- struct{}{}:
	case <-ctx.Done():
		return c.interrupted(ctx.Err())
	}
	defer func() { <-c.ddl }()
	defer c.syncSources()
	return c.interrupted(f(ctx))
}

func (c *Core) during(ctx context.Context) (context.Context, func()) { return until(ctx, c.life) }

// until returns a context that also ends when life does.
func until(ctx, life context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(life, cancel)
	return ctx, func() { stop(); cancel() }
}

// interrupted returns the error to report for one that may come of a context.
func (c *Core) interrupted(err error) error {
	switch {
	case err == nil:
		return nil
	case c.life.Err() != nil:
		return errClosed
	}
	return sqlerr.From(err)
}

// definition is one DDL statement at work.
type definition struct {
	*Core
	Result
	txn     *Txn
	actor   access.Actor
	params  []types.Type
	cat     *catalog.Catalog
	options planner.Options
}

// Define runs a CREATE, ALTER, DROP, COMMENT, GRANT or REVOKE, which takes effect at once
// and stays whatever becomes of the transaction. Only CREATE TABLE AS may have
// parameters, and it sees the transaction's changes of tables.
func (t *Txn) Define(ctx context.Context, stmt cql.Statement, env *funcs.Env, params []types.Type) (Result, error) {
	c := t.core
	if c.is(flow.Front) {
		return t.defineAtHome(ctx, stmt, env, params)
	}
	d := &definition{Core: c, txn: t, actor: actorOf(env), params: params}
	err := c.exclusively(ctx, func(ctx context.Context) error {
		d.cat = c.Catalog()
		d.options = planner.Options{Schema: c.guard(d.cat, env), Env: env}
		return d.run(ctx, stmt)
	})
	if err != nil {
		return Result{}, err
	}
	return d.Result, nil
}

func (d *definition) run(ctx context.Context, stmt cql.Statement) error {
	switch s := stmt.(type) {
	case *cql.CreateRelation:
		return d.createRelation(ctx, s)
	case *cql.CreateAs:
		return d.createAs(ctx, s)
	case *cql.CreateSource:
		return d.createSource(ctx, s)
	case *cql.CreateSink:
		return d.createSink(ctx, s)
	case *cql.CreateRouter:
		return d.createRouter(ctx, s)
	case *cql.CreateFunction:
		return d.createRoutine(s.Create, catalog.Routine{Function: s})
	case *cql.CreateAggregate:
		return d.createRoutine(s.Create, catalog.Routine{Aggregate: s})
	case *cql.CreateIndex:
		return d.createIndex(s)
	case *cql.Alter:
		o, err := d.findRef(s.Kind, s.Object, s.IfExists)
		if o == nil {
			return err
		}
		if err := d.permitAlter(o, s.Actions); err != nil {
			return err
		}
		if owner, ok := s.Actions[0].(*cql.SetOwner); ok {
			return d.setOwner(o, owner)
		}
		if _, ok := s.Actions[0].(*cql.SetPaused); ok && o.Kind != catalog.Source && o.Kind != catalog.Sink {
			return d.resume(ctx, o)
		}
		if o.Routine != nil {
			return d.renameRoutine(o, s.Actions)
		}
		if slices.ContainsFunc(s.Actions, isDropColumn) {
			return d.dropColumns(o, s.Actions)
		}
		return d.alter(o, s.Actions)
	case *cql.Drop:
		return d.drop(ctx, s)
	case *cql.Comment:
		return d.comment(s)
	case *cql.CreateRole, *cql.AlterRole, *cql.DropRole, *cql.Grant, *cql.GrantRole:
		return d.changeRoles(s)
	}
	words := strings.Fields(strings.Replace(cql.Format(stmt), "OR REPLACE", "", 1))
	return sqlerr.Unsupported(strings.Join(words[:min(2, len(words))], " "),
		"Streams, tables, views, materialized views and sources can be created.").At(stmt.Pos())
}

func (d *definition) notify(format string, args ...any) {
	d.Notices = append(d.Notices, sqlerr.Notice{Code: sqlerr.SuccessfulCompletion, Message: fmt.Sprintf(format, args...)})
}

// define logs a definition.
func (d *definition) define(def journal.Define) error {
	return d.sequence(func(e *journal.Entry) error {
		e.Defines = []journal.Define{def}
		return nil
	})
}

// name is define.Name, but returns nil if the statement is to do nothing.
func (d *definition) name(c cql.Create, kind catalog.Kind, replaceable bool) (o, old *catalog.Object, err error) {
	o, old, err = define.Name(d.cat, c, kind)
	switch {
	case err != nil:
		return nil, nil, err
	case old == nil:
	case c.IfNotExists:
		d.Notices = append(d.Notices, define.Skipping(define.Taken(old.Name)))
		return nil, nil, nil
	case !replaceable || old.Query == nil:
		return nil, nil, sqlerr.New(sqlerr.WrongObjectType, "%s %q cannot be replaced", old.Kind, old.Name).
			At(c.Name.Pos()).WithHint("Only a query can take the place of another. Use ALTER, or DROP it first.")
	}
	if err := claim(d.cat, d.actor.Role, o, old); err != nil {
		return nil, nil, err
	}
	return o, old, nil
}

// own returns o if the statement's role acts for its owner.
func (d *definition) own(o *catalog.Object, name cql.ObjectName) (*catalog.Object, error) {
	if err := d.cat.PermitOwner(d.actor.Role, o); err != nil {
		return nil, sqlerr.From(err).At(name.Pos())
	}
	return o, nil
}

// find returns the object that a statement is to change, or nil if it may be and is missing.
func (d *definition) find(kind cql.ObjectKind, name cql.ObjectName, ifExists bool) (*catalog.Object, error) {
	wanted := catalog.KindOf(kind)
	o, err := d.cat.Resolve(name)
	switch {
	case wanted == 0 && kind != "":
		err = sqlerr.New(sqlerr.UndefinedObject, "%s %q does not exist", strings.ToLower(string(kind)), name.Name).At(name.Pos())
	case err != nil:
	case kind != "" && o.Kind != wanted:
		return nil, define.WrongKind(o, wanted).At(name.Pos()).WithHint("Write %s in place of %s.", o.Kind.Keyword(), kind)
	case o.System():
		return nil, owned(o)
	default:
		return d.own(o, name)
	}
	if ifExists {
		d.Notices = append(d.Notices, define.Skipping(sqlerr.From(err)))
		return nil, nil
	}
	return nil, err
}

func (d *definition) createRelation(ctx context.Context, s *cql.CreateRelation) error {
	o, _, err := d.name(s.Create, catalog.KindOf(s.Kind), false)
	if o == nil {
		return err
	}
	if o.Kind == catalog.Sink {
		return d.createRoutedSink(ctx, o, s)
	}
	if define.IsOutside(s) {
		return d.createOutside(ctx, o, s)
	}
	if err := define.Relation(o, s, d.options); err != nil {
		return err
	}
	if err := d.partition(o); err != nil {
		return err
	}
	return d.define(journal.Define{Object: o})
}

// createIndex adds a unique key. Any other index would change no result, and
// tools that load tables ask for them, so it is passed over with a notice.
func (d *definition) createIndex(s *cql.CreateIndex) error {
	o, err := d.find("", s.Table, false)
	if err != nil {
		return err
	}
	key := cql.Constraint{Loc: s.Loc, Name: s.Name.Name, Kind: cql.Unique}
	for _, item := range s.Keys {
		if ref, ok := item.Expr.(*cql.ColumnRef); ok && len(ref.Parts) == 1 {
			key.Columns = append(key.Columns, cql.Ident{Loc: ref.Loc, Name: ref.Parts[0]})
			if _, err := define.Column(o, key.Columns[len(key.Columns)-1]); err != nil {
				return err
			}
		}
	}
	switch {
	case !s.Unique:
		d.notify("no index is created: a continuous query keeps the indexes that it needs")
		return nil
	case s.Where != nil || len(key.Columns) < len(s.Keys):
		return sqlerr.Unsupported("a unique index with an expression or a WHERE clause", "Name plain columns.").At(s.Pos())
	case s.IfNotExists && slices.ContainsFunc(o.Uniques, func(u catalog.Unique) bool { return u.Name == key.Name }):
		d.Notices = append(d.Notices, define.Skipping(define.Taken(key.Name)))
		return nil
	}
	return d.alter(o, []cql.AlterAction{&cql.AddConstraint{Loc: s.Loc, Constraint: key}})
}

func (d *definition) alter(old *catalog.Object, actions []cql.AlterAction) error {
	o, notices, err := define.Alter(d.cat, old, actions, d.options)
	if err != nil {
		return err
	}
	if err := cmp.Or(d.repartition(o, old), d.routable(o)); err != nil {
		return err
	}
	if err := d.checkAltered(o); err != nil {
		return err
	}
	if err := d.checkSources(o); err != nil {
		return err
	}
	d.Notices = append(d.Notices, notices...)
	def, volatile := journal.Define{Object: o}, false
	for _, column := range o.Columns[len(old.Columns):] {
		e, err := planner.Default(column, d.options)
		if err != nil {
			return err
		}
		fill, err := expr.Evaluate(e, d.options.Env)
		if err != nil {
			return err
		}
		def.Fill, volatile = append(def.Fill, fill.Clone()), volatile || e.Volatility() == funcs.Volatile
	}
	if writesAs(o, old) {
		return d.define(def)
	}
	follow, err := d.txn.followAlter(old, def)
	if err != nil {
		return err
	}
	err = d.sequence(func(e *journal.Entry) error {
		e.Defines = []journal.Define{def}
		if d.empty(o) && (!volatile || !d.txn.wrote(o.ID)) {
			return nil
		}
		if volatile {
			return sqlerr.Unsupported("giving existing rows a volatile default", "Add the column while the "+o.Kind.String()+" is empty.")
		}
		return d.checkExisting(old, def)
	})
	if err == nil {
		follow()
	}
	return err
}

// empty reports whether a table or a stream holds no rows. The lock is held.
func (d *definition) empty(o *catalog.Object) bool {
	if o.Kind == catalog.Table {
		return d.state.Table(o.ID).Len() == 0
	}
	s := d.state.StreamStatus(o.ID)
	return s.First == s.Next && s.Waiting == 0
}

// checkExisting says whether the rows that an object has fit its new definition.
// A stream's past events are not held to a new CHECK.
func (d *definition) checkExisting(old *catalog.Object, def journal.Define) error {
	o := def.Object
	if o.Kind == catalog.Table {
		rows := d.state.Table(o.ID)
		if err := new(checker).check(d.Core, o, table.Widened(rows.Contents(), o, def.Fill)); err != nil {
			return err
		}
		_, err := rows.Redefined(o, def.Fill)
		return err
	}
	for i, fill := range def.Fill {
		if column := o.Columns[len(old.Columns)+i]; fill.Null && column.NotNull {
			return sqlerr.New(sqlerr.NotNullViolation, "column %q of relation %q contains null values", column.Name, o.Name).
				WithHint("Give the column a DEFAULT.")
		}
	}
	return nil
}

func (d *definition) drop(ctx context.Context, s *cql.Drop) error {
	var ids []catalog.ID
	for _, ref := range s.Objects {
		o, err := d.findRef(s.Kind, ref, s.IfExists)
		if err != nil {
			return err
		}
		if o != nil {
			ids = append(ids, o.ID)
		}
	}
	dependants := slices.DeleteFunc(d.cat.Dependants(ids...), func(o *catalog.Object) bool { return slices.Contains(ids, o.ID) })
	if len(dependants) > 0 && !s.Cascade {
		what := "the given objects because other objects depend on them"
		if len(ids) == 1 {
			what = define.Describe(d.cat.ByID(ids[0])) + " because other objects depend on it"
		}
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s", what).
			WithDetail("%s", define.Dependence(d.cat, dependants, ids)).
			WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	}
	for _, o := range dependants {
		ids = append(ids, o.ID)
		d.notify("drop cascades to %s", define.Describe(o))
	}
	freed, err := d.unconstrained(ids, "drop", s.Cascade)
	if err != nil {
		return err
	}
	d.leaveSystems(ctx, ids)
	err = d.sequence(func(e *journal.Entry) error {
		e.Defines, e.Drops = freed, ids
		d.noteUnsent(ids)
		return nil
	})
	if err == nil {
		d.txn.followDrop(ids)
	}
	return err
}

func (d *definition) comment(s *cql.Comment) error {
	old, err := d.findRef(s.Kind, s.Object, false)
	if err != nil {
		return err
	}
	o := old.Clone()
	if s.Column.Name == "" {
		o.Comment = s.Text
	} else {
		i, err := define.Column(o, s.Column)
		if err != nil {
			return err
		}
		o.Columns[i].Comment = s.Text
	}
	return d.define(journal.Define{Object: o})
}
