package session

import (
	"context"
	"os"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

func (p *Portal) copyTo(ctx context.Context, stmt *cql.Copy) error {
	query, err := p.session.copied(stmt)
	if err != nil {
		return err
	}
	if err := p.run(ctx, &Statement{tree: query}); err != nil {
		return err
	}
	defer p.rows.close()
	columns := p.columns
	if columns == nil {
		return sqlerr.New(sqlerr.FeatureNotSupported, "COPY query must have a RETURNING clause").At(query.Pos())
	}
	p.verb, p.counted, p.tally, p.count, p.columns = "COPY", true, false, 0, nil
	options, err := format.CopyOptions(stmt.Options, false, stmt.Table.Name, columns)
	if err != nil {
		return err
	}
	options.Time = p.calendar()
	if stmt.File != nil {
		return p.copyToFile(ctx, columns, options, stmt.File)
	}
	w, err := p.session.client.CopyOut(options.Kind == format.Binary, len(columns))
	if err != nil {
		return err
	}
	return p.encode(ctx, columns, options, w)
}

// copied returns the statement whose rows a COPY TO writes.
func (s *Session) copied(stmt *cql.Copy) (cql.Statement, error) {
	if stmt.Query != nil {
		return stmt.Query, nil
	}
	o, err := s.core.Catalog().Resolve(stmt.Table)
	if err != nil {
		return nil, err
	}
	_, err = placesOf(o, stmt.Columns)
	return selectFrom(stmt.Table, stmt.Columns), err
}

// selectFrom returns the query of some columns of a relation, or of all.
func selectFrom(name cql.ObjectName, columns []cql.Ident) *cql.Query {
	body := &cql.Select{From: []cql.TableExpr{&cql.TableRef{Loc: name.Loc, Name: name}}}
	for _, c := range columns {
		body.Items = append(body.Items, cql.SelectItem{Expr: &cql.ColumnRef{Loc: c.Loc, Parts: []string{c.Name}}})
	}
	if len(columns) == 0 {
		body.Items = []cql.SelectItem{{Expr: &cql.ColumnRef{Star: true}}}
	}
	return &cql.Query{Body: body}
}

func (p *Portal) copyToFile(ctx context.Context, columns []types.Field, options format.Options, name *cql.Literal) error {
	f, err := p.session.openFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // after a failure; encode reports how closing went otherwise
	return fileError("write", name, p.encode(ctx, columns, options, fileWriter{f}))
}

type fileWriter struct{ *os.File }

func (w fileWriter) WriteRows(data []byte, _ []int) error {
	_, err := w.Write(data)
	return err
}

// writeSize is about the most bytes that are encoded before they are written.
const writeSize = 256 << 10

// encode writes the portal's rows, and closes w.
func (p *Portal) encode(ctx context.Context, columns []types.Field, options format.Options, w CopyWriter) error {
	out, encoder := output{w: w}, format.NewEncoder(columns, options)
	// The binary header is no row of its own: clients expect it in the first row's message.
	if out.data = encoder.AppendHeader(nil); options.Kind != format.Binary {
		out.endRow()
	}
	for {
		if err := out.flush(); err != nil {
			return err
		}
		rows, err := p.rows.next(ctx, noLimit)
		if err != nil {
			return err
		}
		if rows == nil {
			break
		}
		if err := out.write(encoder, rows); err != nil {
			return err
		}
		p.count += int64(rows.N)
	}
	out.data = encoder.AppendTrailer(out.data)
	out.endRow()
	if err := out.flush(); err != nil {
		return err
	}
	return w.Close()
}

// output gathers encoded rows for a CopyWriter.
type output struct {
	w    CopyWriter
	data []byte
	ends []int
}

func (o *output) write(encoder *format.Encoder, rows *vec.Chunk) error {
	for i := range rows.N {
		o.data = encoder.AppendRow(o.data, rows, i)
		if o.endRow(); len(o.data) < writeSize {
			continue
		}
		if err := o.flush(); err != nil {
			return err
		}
	}
	return nil
}

func (o *output) endRow() {
	if len(o.data) > 0 {
		o.ends = append(o.ends, len(o.data))
	}
}

func (o *output) flush() error {
	if len(o.ends) == 0 {
		return nil
	}
	data, ends := o.data, o.ends
	o.data, o.ends = data[:0], ends[:0]
	return o.w.WriteRows(data, ends)
}
