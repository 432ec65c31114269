package session

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// cursor is the part of a portal that FETCH needs. What a query reads is pinned, so
// a cursor WITH HOLD costs nothing at the commit; only SCROLL keeps rows.
type cursor struct {
	// held is set once a cursor WITH HOLD has outlived its transaction.
	hold, held   bool
	subscription *core.Subscription
	// kept is all the rows of a SCROLL cursor, and nil in any other.
	kept *vec.Chunk
	// position is the number of the row last read: 0 before the first, and one more
	// than the last row's once atEnd is set.
	position int64
	atEnd    bool
}

// moved notes that some rows have been read, or with nil that there are no more.
func (c *cursor) moved(rows *vec.Chunk) {
	if rows != nil {
		c.position += int64(rows.N)
	} else if !c.atEnd {
		c.position, c.atEnd = c.position+1, true
	}
}

func (p *Portal) declare(ctx context.Context, stmt *cql.Declare) error {
	s := p.session
	if p.verb = "DECLARE CURSOR"; !stmt.Hold && !s.inBlock {
		return sqlerr.From(s.needBlock(p.verb)).WithHint("Send BEGIN first, or declare the cursor WITH HOLD.")
	}
	if _, live := stmt.Query.(*cql.Subscribe); live && stmt.Scroll {
		return sqlerr.Unsupported("a SCROLL cursor for SUBSCRIBE", "Leave out SCROLL. A named stream can be read again WITH (after = seq).").At(stmt.Pos())
	}
	c, err := s.newPortal(ctx, stmt.Name, &Statement{tree: stmt.Query, params: p.params})
	if err != nil {
		return err
	}
	if c.env, c.hold = p.env, stmt.Hold; stmt.Binary {
		c.formats = []int16{binaryFormat}
	}
	if err = c.resume(ctx); err == nil && stmt.Scroll {
		c.kept, err = c.rows.collect(ctx, c.columns, s.core.Budget().Meter())
	}
	if c.kept != nil {
		c.seek(0)
	}
	c.borrowed = true
	return err
}

// seek puts a SCROLL cursor on a row, or just beyond either end.
func (p *Portal) seek(position int64) {
	n := int64(p.kept.N)
	p.position = min(max(position, 0), n+1)
	p.atEnd = p.position > n
	p.rows.chunk, p.rows.at = p.kept, int(min(p.position, n))
}

func (s *Session) cursorNamed(name string) (*Portal, error) {
	c := s.findPortal(name)
	switch c {
	case nil:
		return nil, sqlerr.New(sqlerr.InvalidCursorName, "cursor %q does not exist", name)
	case s.active:
		return nil, sqlerr.New(sqlerr.InvalidCursorState, "portal %q is the one that is running", name)
	}
	return c, nil
}

func (p *Portal) closeCursor(name string) error {
	s := p.session
	if p.verb = "CLOSE CURSOR"; name == "" {
		p.verb = "CLOSE CURSOR ALL"
		s.closePortals(func(*Portal) bool { return true })
		return nil
	}
	_, err := s.cursorNamed(name)
	s.ClosePortal(name)
	return err
}

// fetch runs FETCH or MOVE.
func (p *Portal) fetch(ctx context.Context, stmt *cql.Fetch) error {
	c, err := p.session.cursorNamed(stmt.Cursor)
	if err != nil {
		return err
	}
	if _, nested := c.stmt.tree.(*cql.Fetch); nested || c.columns == nil {
		return sqlerr.New(sqlerr.InvalidCursorState, "portal %q is not that of a query", c.name)
	}
	if err := c.resume(ctx); err != nil {
		return err
	}
	count := stmt.Count
	if stmt.All {
		count = noLimit
	}
	var rows source
	switch {
	case c.subscription != nil:
		rows, err = c.follow(stmt.Direction, count)
	case c.kept != nil:
		rows = c.scroll(stmt.Direction, count)
	default:
		rows, err = c.forward(ctx, stmt.Direction, count)
	}
	if err != nil {
		return err
	}
	if stmt.Move {
		p.verb, p.counted = "MOVE", true
		return p.skip(ctx, rows)
	}
	if p.yield("FETCH", c.columns, rows); !p.described {
		p.formats = c.formats
	}
	return nil
}

// skip reads rows only to count them.
func (p *Portal) skip(ctx context.Context, from source) error {
	return each(ctx, from, func(rows *vec.Chunk) error {
		p.count += int64(rows.N)
		return nil
	})
}

var errForwardOnly = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
	WithHint("Declare it with SCROLL to move back.")

// forward moves a cursor that keeps no rows.
func (p *Portal) forward(ctx context.Context, direction cql.FetchDirection, count int64) (source, error) {
	if direction == cql.FetchAbsolute && count >= 0 {
		direction, count = cql.FetchRelative, count-p.position
	}
	onRow := p.position > 0 && !p.atEnd
	switch {
	case count == 0 && !onRow:
		return &computed{}, nil
	case count <= 0 || direction == cql.FetchBackward:
		return nil, errForwardOnly
	case direction == cql.FetchForward:
		return &stretch{p, count}, nil
	}
	err := drain(ctx, &stretch{p, count - 1})
	return &stretch{p, 1}, err
}

// stretch is the source of a cursor's next rows.
type stretch struct {
	cursor *Portal
	left   int64
}

func (s *stretch) next(ctx context.Context) (*vec.Chunk, error) {
	if s.left == 0 {
		return nil, nil
	}
	if err := s.cursor.resume(ctx); err != nil {
		return nil, err
	}
	rows, err := s.cursor.read(ctx, int(s.left))
	if rows != nil {
		s.left -= int64(rows.N)
	}
	return rows, err
}

func (*stretch) close() {}

// scroll moves a cursor that keeps its rows.
func (p *Portal) scroll(direction cql.FetchDirection, count int64) source {
	n, from := int64(p.kept.N), p.position
	count = min(max(count, -n-1), n+1)
	first, last := from+count, from+count
	switch {
	case direction == cql.FetchAbsolute && count < 0:
		first, last = n+1+count, n+1+count
	case direction == cql.FetchAbsolute:
		first, last = count, count
	case direction == cql.FetchForward && count > 0:
		first = from + 1
	case direction == cql.FetchBackward && count > 0:
		first, last = from-1, from-count
	}
	p.seek(last)
	var picked []int32
	for row := max(min(first, last), 1); row <= min(max(first, last), n); row++ {
		picked = append(picked, int32(row-1))
	}
	if last < first {
		slices.Reverse(picked)
	}
	rows := vec.NewChunk(p.kept.Types())
	rows.AppendRows(p.kept, picked)
	return &computed{rows}
}

// follow moves the cursor of a subscription.
func (p *Portal) follow(direction cql.FetchDirection, count int64) (source, error) {
	if direction != cql.FetchForward {
		return nil, errForwardOnly.WithHint("Read a subscription with FETCH n or FETCH ALL.")
	}
	return &arrivals{live: live{p.subscription, p.session.client}, left: count, wait: true}, nil
}

// arrivals is the source of what a subscription has for one FETCH. It waits for
// the first row alone.
type arrivals struct {
	live
	left int64
	wait bool
}

func (a *arrivals) next(ctx context.Context) (*vec.Chunk, error) {
	if a.wait {
		if err := a.client.Flush(); err != nil {
			return nil, err
		}
	}
	rows, err := a.subscription.Fetch(ctx, int(a.left), a.wait)
	if a.wait = false; rows != nil {
		a.left -= int64(rows.N)
	}
	return rows, err
}

func (*arrivals) close() {}
