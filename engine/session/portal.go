package session

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
)

// Portal is one run of a statement, which may stop between any two rows and go on
// later. A cursor is a portal that DECLARE has named. A portal ends with its
// transaction, unless it is a cursor WITH HOLD.
type Portal struct {
	session *Session
	name    string
	number  int64
	stmt    *Statement
	params  []types.Type
	env     funcs.Env

	columns []types.Field
	formats []int16
	// described is set if the client knew the columns before the statement ran.
	described bool
	// borrowed is set if what runs was written in another statement's text.
	borrowed bool
	// last is set if no statement follows in this one's transaction.
	last     bool
	deadline time.Time

	stage stage
	rows  reader
	// wrote is set by a statement whose writes are complete once it has started.
	wrote bool

	// The tag is verb, then count if it is counted. With tally, count is of the
	// rows that Next has given.
	verb           string
	counted, tally bool
	count          int64

	cursor
}

type stage uint8

const (
	ready stage = iota
	running
	finished
	broken // by an error, or by being closed while it ran
)

// noLimit is more rows than there can be.
const noLimit = math.MaxInt

func (s *Session) newPortal(ctx context.Context, name string, st *Statement) (*Portal, error) {
	if name == "" {
		s.ClosePortal(name)
	} else if s.findPortal(name) != nil {
		return nil, sqlerr.New(sqlerr.DuplicateCursor, "cursor %q already exists", name)
	}
	s.opened++
	p := &Portal{session: s, name: name, number: s.opened, stmt: st, params: st.params, env: s.newEnv(ctx)}
	s.portals = append(s.portals, p)
	return p, nil
}

// Start runs a statement of a simple query as the unnamed portal. Outside a
// transaction block the statement commits by itself. One that returns no rows
// has ended when Start returns.
func (s *Session) Start(ctx context.Context, st *Statement) (*Portal, error) {
	p, err := s.newPortal(ctx, "", st)
	if err != nil {
		return nil, s.refuse(err)
	}
	p.last = true
	if err := p.Run(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// Run starts the statement without reading a row, and so ends one that has none.
func (p *Portal) Run(ctx context.Context) error {
	_, err := p.step(ctx, 0)
	return err
}

// Portal returns a portal or a cursor.
func (s *Session) Portal(name string) (*Portal, error) {
	if p := s.findPortal(name); p != nil {
		return p, nil
	}
	return nil, s.refuse(sqlerr.New(sqlerr.InvalidCursorName, "portal %q does not exist", name))
}

func (s *Session) findPortal(name string) *Portal {
	for _, p := range s.portals {
		if p.name == name {
			return p
		}
	}
	return nil
}

// ClosePortal ends a portal, if there is one.
func (s *Session) ClosePortal(name string) {
	s.closePortals(func(p *Portal) bool { return p.name == name })
}

// closePortals ends some portals, but never the one that asks for it.
func (s *Session) closePortals(which func(*Portal) bool) {
	s.portals = slices.DeleteFunc(s.portals, func(p *Portal) bool {
		if p == s.active || !which(p) {
			return false
		}
		p.abandon()
		return true
	})
}

func (p *Portal) abandon() {
	if p.rows.close(); p.stage != finished {
		p.stage = broken
	}
}

// Columns returns the columns of the rows, or nil if the statement returns none.
func (p *Portal) Columns() []types.Field { return p.columns }

// Binary reports whether the client wants a column in binary form.
func (p *Portal) Binary(column int) bool { return isBinary(p.formats, column) }

// Text returns the text that the positions of errors count in.
func (p *Portal) Text() string { return p.stmt.text }

// Empty reports whether the text had no statement.
func (p *Portal) Empty() bool { return p.stmt.tree == nil }

// Live reports whether the statement is SUBSCRIBE, and so may wait for ever.
func (p *Portal) Live() bool {
	_, live := p.stmt.tree.(*cql.Subscribe)
	return live || p.subscription != nil
}

// Changes reports whether the rows are the changes of a result that SUBSCRIBE follows.
func (p *Portal) Changes() bool { return p.subscription != nil && !p.subscription.Events() }

// Last says that a Sync comes next. Outside a transaction block the statement then
// commits before it ends, so its tag can leave out the rows that came too late.
func (p *Portal) Last() { p.last = true }

// Suspend says that the client has all the rows that it asked for. The statement's
// timeout and the count in its tag start again with the next row.
func (p *Portal) Suspend() {
	if p.deadline, p.last = (time.Time{}), false; p.tally {
		p.count = 0
	}
}

// Count returns the number in the tag of a statement that has ended, or 0.
func (p *Portal) Count() int64 { return p.count }

// Tag returns the command tag of a statement that has ended.
func (p *Portal) Tag() string {
	if !p.counted {
		return p.verb
	}
	return p.verb + " " + strconv.FormatInt(p.count, 10)
}

// Next runs the statement until it has more rows, which are good until the next
// call. It returns at most limit rows, unless that is 0, and nil at the end.
func (p *Portal) Next(ctx context.Context, limit int) (*vec.Chunk, error) {
	if p.stage == finished && !p.described {
		return nil, nil
	}
	return p.step(ctx, cmp.Or(max(limit, 0), noLimit))
}

// step starts the statement if need be, and reads up to limit rows.
func (p *Portal) step(ctx context.Context, limit int) (rows *vec.Chunk, err error) {
	s := p.session
	if timeout := s.settings.Values().StatementTimeout; timeout > 0 {
		if p.deadline.IsZero() {
			p.deadline = time.Now().Add(timeout)
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, p.deadline, errTimeout)
		defer cancel()
	}
	defer s.settle(ctx, &err)
	if err := s.admit(p.stmt.tree); err != nil {
		return nil, err
	}
	s.active = p
	s.activity.Run(p.stmt.text, p.env.Now)
	if p.stage == finished && p.columns != nil {
		p.Suspend()
		return nil, nil
	}
	if err := p.resume(ctx); err != nil || limit == 0 && p.columns != nil {
		return nil, err
	}
	if rows, err = p.read(ctx, limit); rows != nil || err != nil {
		return rows, err
	}
	// A cursor stays, for FETCH to find at its end.
	if p.name == "" || p.columns == nil {
		p.stage = finished
		p.rows.close()
	}
	if p.last && !s.inBlock {
		return nil, s.commit(ctx)
	}
	return nil, nil
}

// resume makes the portal one that is running.
func (p *Portal) resume(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	switch p.env.Context = ctx; p.stage {
	case running:
		return nil
	case finished, broken:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "portal %q cannot be run", p.name)
	}
	s, described := p.session, p.columns
	alone := !s.txn.Dirty()
	p.stage = broken // unless it gets to the end, which a panic does not
	if err := s.catchUp(ctx, p.stmt.tree); err != nil {
		return err
	}
	if s.inBlock {
		s.caughtUp = false
	}
	if err := p.run(ctx, p.stmt); err != nil {
		return p.placed(err)
	}
	if p.described && !sameTypes(described, p.columns) {
		return errResultChanged
	}
	// A write need not wait, with its table locked, for RETURNING to be read.
	if p.wrote && p.last && !s.inBlock {
		done, err := s.txn.Commit(ctx)
		if err != nil {
			return err
		}
		if s.notify(done.Notices...); alone {
			p.count -= done.Rejected
		}
	}
	p.stage = running
	return nil
}

// read returns the next rows of a running portal.
func (p *Portal) read(ctx context.Context, limit int) (*vec.Chunk, error) {
	p.stage = broken
	rows, err := p.rows.next(ctx, limit)
	if err != nil {
		return nil, p.placed(err)
	}
	p.stage = running
	if p.moved(rows); rows != nil && p.tally {
		p.count += int64(rows.N)
	}
	return rows, nil
}

func (p *Portal) placed(err error) error {
	if p.borrowed {
		return placeless(err)
	}
	return err
}

func (p *Portal) planning() planner.Options {
	return planner.Options{Schema: p.session.schema(&p.env, true), Env: &p.env, Params: p.params}
}

// yield has the statement return rows, which its tag counts.
func (p *Portal) yield(verb string, columns []types.Field, from source) {
	p.verb, p.counted, p.tally = verb, true, true
	p.columns, p.rows.source = columns, from
}
