package unpack

import (
	"context"
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/plan"
)

// withMessage is a schema in which message, unqualified, is the source's messages.
type withMessage struct {
	planner.Schema
	message *catalog.Object
}

func (s withMessage) Relation(schema, name string) *catalog.Object {
	if schema == "" && name == s.message.Name {
		return s.message
	}
	return s.Schema.Relation(schema, name)
}

func (s withMessage) RelationNames() []string { return []string{s.message.Name} }

// Define checks the query in r.Body, and fills in the rest of r. The query's columns go
// to the stream's by name if the stream has them all, and otherwise in order.
func Define(r *catalog.Reading, stream *catalog.Object, payload types.Type, o planner.Options) error {
	described := o
	described.Schema = withMessage{o.Schema, messageObject(payload)}
	p, err := planner.Query(r.Body, described)
	if err != nil {
		return err
	}
	for _, name := range plan.Names(p.Root.Columns()) {
		r.Columns = append(r.Columns, stream.Column(name))
	}
	if len(r.Columns) > len(stream.Columns) {
		return sqlerr.New(sqlerr.SyntaxError, "the query has more columns than stream %q", stream.Name).At(r.Body.Pos())
	}
	if slices.Contains(r.Columns, -1) {
		for i, j := range r.Columns {
			if r.Columns[i] = i; j >= 0 && j != i {
				return sqlerr.New(sqlerr.DatatypeMismatch, "column %q of the query would fill column %q of stream %q",
					stream.Columns[j].Name, stream.Columns[i].Name, stream.Name).At(r.Body.Pos()).
					WithHint("Name every column as the stream does, with AS, or list them in the stream's order.")
			}
		}
	}
	if column := stream.Timing.Column; column >= 0 && !slices.Contains(r.Columns, column) && stream.Columns[column].Default == nil {
		return sqlerr.New(sqlerr.NotNullViolation, "the query does not give time column %q of stream %q", stream.Columns[column].Name, stream.Name).
			At(r.Body.Pos()).WithHint("Take it from the payload, or from the column published.")
	}
	r.Refs = maps.Clone(p.Refs)
	maps.DeleteFunc(r.Refs, func(_ string, ref catalog.Ref) bool { return ref.ID < catalog.FirstUserID })
	return Check(r, stream, payload, o)
}

// Check says whether a query that has been defined can run.
func Check(r *catalog.Reading, stream *catalog.Object, payload types.Type, o planner.Options) error {
	_, _, err := planInsert(r, stream, payload, o)
	return err
}

// planInsert returns a plan that gives whole rows of the stream, and its scan of message.
func planInsert(r *catalog.Reading, stream *catalog.Object, payload types.Type, o planner.Options) (*plan.Plan, *plan.Scan, error) {
	message := messageObject(payload)
	o.Schema, o.Refs = withMessage{o.Schema, message}, r.Refs
	insert := &cql.Insert{Table: cql.ObjectName{Schema: catalog.Public, Name: stream.Name}, Source: r.Body}
	for _, j := range r.Columns {
		insert.Columns = append(insert.Columns, cql.Ident{Loc: r.Body.Loc, Name: stream.Columns[j].Name})
	}
	w, err := planner.Modify(insert, o)
	if err != nil {
		return nil, nil, err
	}
	var scan *plan.Scan
	if w.Plan != nil {
		scan = scanBelow(w.Plan.Root)
	}
	if scan == nil || scan.Object != message {
		return nil, nil, sqlerr.Unsupported("a source's query that does more than select from each message",
			"Read FROM message, with WHERE and set-returning functions if need be. Join, group and sort in a view of the stream.").At(r.Body.Pos())
	}
	return w.Plan, scan, nil
}

// scanBelow returns the scan of a plan that handles each row by itself, or nil. The result
// of any other would depend on which messages happened to be read together.
func scanBelow(n plan.Node) *plan.Scan {
	switch n := n.(type) {
	case *plan.Scan:
		return n
	case *plan.Project, *plan.Filter, *plan.Expand:
		return scanBelow(*n.Inputs()[0])
	}
	return nil
}

// maxExpansion bounds the bytes of the rows that are made at once.
const maxExpansion = 256 << 20

var errExpansion = sqlerr.New(sqlerr.ProgramLimitExceeded, "the rows of a message exceed the limit of 256 MiB")

// query plans afresh for each batch, so that now() and the functions that it calls are current.
func (u *Unpacker) query(ctx context.Context, messages []connectors.Message, o planner.Options, to Receiver) error {
	p, scan, err := planInsert(u.reading, u.stream, u.payload, o)
	if err != nil {
		return err
	}
	t := &u.messages
	if t.rows == nil || !slices.Equal(t.ordinals, scan.Ordinals) {
		t.ordinals, t.rows = scan.Ordinals, vec.NewChunk(plan.Types(scan.Cols))
	}
	t.rows.Reset()
	u.good = u.good[:0]
	for i := range messages {
		if err := t.add(&messages[i], u.payload); err != nil {
			to.Reject(malformed, err, messageData(&messages[i]))
		} else {
			u.good = append(u.good, i)
		}
	}
	sift(0, len(u.good), func(lo, hi int) error {
		t.lo, t.hi = lo, hi
		switch err := u.run(ctx, p, o); {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			return err
		}
		return to.Accept(u.out)
	}, func(i int, err error) { to.Reject(failed, err, messageData(&messages[u.good[i]])) })
	return ctx.Err()
}

// run leaves a plan's rows in u.out.
func (u *Unpacker) run(ctx context.Context, p *plan.Plan, o planner.Options) error {
	result, err := exec.Once(ctx, p, exec.Options{Env: o.Env, Cores: 1}, &u.messages)
	if err != nil {
		return err
	}
	defer result.Close()
	for u.out.Reset(); u.out.Size() <= maxExpansion; {
		rows, err := result.Next()
		if rows == nil || err != nil {
			return err
		}
		u.out.AppendRange(rows, 0, rows.N)
	}
	return errExpansion
}
