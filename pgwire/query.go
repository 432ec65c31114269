package pgwire

import (
	"context"
	"math"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/freshet-sql/freshet/engine/session"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// What a Describe or a Close is about.
const (
	statementObject = 'S'
	portalObject    = 'P'
)

func (c *conn) query(ctx context.Context, body []byte) error {
	var msg pgproto3.Query
	if err := decode(&msg, body); err != nil {
		return err
	}
	c.text = msg.String
	statements, err := c.session.Parse(msg.String)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		c.out.send(&pgproto3.EmptyQueryResponse{})
	}
	for _, st := range statements {
		c.in.watch()
		p, err := c.session.Start(ctx, st)
		if err != nil {
			return err
		}
		if p.Columns() != nil {
			c.out.sendDescription(p.Columns(), c.formatsOf(p))
		}
		if err := c.run(ctx, p, 0); err != nil {
			return err
		}
		c.in.unwatch()
	}
	return c.session.Sync(ctx)
}

// formatsOf returns each column's format code, good until the next call.
func (c *conn) formatsOf(p *session.Portal) []int16 {
	c.formats = c.formats[:0]
	for i := range p.Columns() {
		format := int16(pgproto3.TextFormat)
		if p.Binary(i) {
			format = pgproto3.BinaryFormat
		}
		c.formats = append(c.formats, format)
	}
	return c.formats
}

// run sends a portal's rows, at most limit unless that is 0, and how it ended.
func (c *conn) run(ctx context.Context, p *session.Portal, limit int) error {
	formats := c.formatsOf(p)
	for {
		rows, err := p.Next(ctx, limit)
		if err != nil {
			return err
		}
		if rows == nil {
			c.out.send(&pgproto3.CommandComplete{CommandTag: []byte(p.Tag())})
			return nil
		}
		if err := c.out.sendRows(rows, p.Columns(), formats, c.session.Env()); err != nil {
			return err
		}
		if limit == 0 {
			continue
		}
		if limit -= rows.N; limit == 0 {
			p.Suspend()
			c.out.send(&pgproto3.PortalSuspended{})
			return nil
		}
	}
}

func (c *conn) parse(ctx context.Context, body []byte) error {
	var msg pgproto3.Parse
	if err := decode(&msg, body); err != nil {
		return err
	}
	params := make([]types.Type, len(msg.ParameterOIDs))
	for i, oid := range msg.ParameterOIDs {
		var known bool
		if params[i], known = types.FromOID(oid); oid == 0 {
			params[i] = types.Unknown
		} else if !known {
			return sqlerr.New(sqlerr.UndefinedObject, "type with OID %d does not exist", oid).
				WithHint("Leave the type of parameter $%d open, or send it as text.", i+1)
		}
	}
	c.text = msg.Query
	if _, err := c.session.Prepare(ctx, msg.Name, msg.Query, params); err != nil {
		return err
	}
	c.out.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) bind(ctx context.Context, body []byte) error {
	var msg pgproto3.Bind
	if err := decode(&msg, body); err != nil {
		return err
	}
	st, err := c.session.Statement(msg.PreparedStatement)
	if err != nil {
		return err
	}
	c.text = st.Text()
	if _, err := c.session.Bind(ctx, msg.DestinationPortal, st, msg.Parameters, msg.ParameterFormatCodes, msg.ResultFormatCodes); err != nil {
		return err
	}
	c.out.send(&pgproto3.BindComplete{})
	return nil
}

func (c *conn) describe(ctx context.Context, body []byte) error {
	var msg pgproto3.Describe
	if err := decode(&msg, body); err != nil {
		return err
	}
	switch msg.ObjectType {
	case statementObject:
		return c.describeStatement(ctx, msg.Name)
	case portalObject:
		p, err := c.session.Portal(msg.Name)
		if err != nil {
			return err
		}
		c.out.sendDescription(p.Columns(), c.formatsOf(p))
		return nil
	}
	return sqlerr.New(sqlerr.ProtocolViolation, "invalid DESCRIBE message subtype %d", msg.ObjectType)
}

func (c *conn) describeStatement(ctx context.Context, name string) error {
	st, err := c.session.Statement(name)
	if err != nil {
		return err
	}
	c.text = st.Text()
	params, columns, err := c.session.Describe(ctx, st)
	if err != nil {
		return err
	}
	oids := make([]uint32, len(params))
	for i, t := range params {
		oids[i] = t.OID()
	}
	c.out.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
	c.out.sendDescription(columns, nil)
	return nil
}

func (c *conn) execute(ctx context.Context, body []byte) error {
	var msg pgproto3.Execute
	if err := decode(&msg, body); err != nil {
		return err
	}
	p, err := c.session.Portal(msg.Portal)
	if err != nil {
		return err
	}
	if p.Empty() {
		c.out.send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	if c.in.arrived(msgSync) {
		p.Last()
	}
	if msg.MaxRows > math.MaxInt32 { // A negative limit is none.
		msg.MaxRows = 0
	}
	c.text = p.Text()
	c.in.watch()
	return c.run(ctx, p, int(msg.MaxRows))
}

func (c *conn) close(body []byte) error {
	var msg pgproto3.Close
	if err := decode(&msg, body); err != nil {
		return err
	}
	switch msg.ObjectType {
	case statementObject:
		c.session.CloseStatement(msg.Name)
	case portalObject:
		c.session.ClosePortal(msg.Name)
	default:
		return sqlerr.New(sqlerr.ProtocolViolation, "invalid CLOSE message subtype %d", msg.ObjectType)
	}
	c.out.send(&pgproto3.CloseComplete{})
	return nil
}
