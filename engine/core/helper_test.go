package core

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/plan"
)

// client runs just enough SQL to drive a Core.
type client struct {
	testing.TB
	core    *Core
	txn     *Txn
	begun   bool
	notices []sqlerr.Notice
}

func open(t testing.TB, o Options) *client {
	t.Helper()
	c, err := Open(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return &client{TB: t, core: c, txn: c.NewTxn()}
}

func manual(t testing.TB) *client { return open(t, Options{ManualClock: true}) }

func (c *client) other() *client { return &client{TB: c.TB, core: c.core, txn: c.core.NewTxn()} }

// do runs statements that must succeed, and returns the last one's rows, with
// commas between them.
func (c *client) do(sql string) string {
	c.Helper()
	rows, err := c.try(sql)
	if err != nil {
		c.Fatalf("%s: %v", sql, err)
	}
	return rows
}

func (c *client) want(sql, rows string) {
	c.Helper()
	if got := c.do(sql); got != rows {
		c.Errorf("%s\n got: %s\nwant: %s", sql, got, rows)
	}
}

func (c *client) fails(sql string, code sqlerr.Code, mention string) {
	c.Helper()
	_, err := c.try(sql)
	c.isError(err, code, mention)
}

func (c *client) isError(err error, code sqlerr.Code, mention string) {
	c.Helper()
	if err == nil {
		c.Fatalf("no error, want %s", code)
	}
	e := sqlerr.From(err)
	if text := e.Message + " " + e.Detail + " " + e.Hint; e.Code != code || !strings.Contains(text, mention) {
		c.Errorf("got %s %s\nwant %s with %q", e.Code, text, code, mention)
	}
}

// noticed checks the notices of the last call; "" means that there were none.
func (c *client) noticed(mention string) {
	c.Helper()
	var text string
	for _, n := range c.notices {
		text += n.Message + "\n"
	}
	if !strings.Contains(text, mention) || mention == "" && text != "" {
		c.Errorf("notices are %q, want %q", text, mention)
	}
}

func (c *client) try(sql string) (rows string, err error) {
	parsed, err := cql.Parse(sql)
	c.notices = nil
	for i := 0; i < len(parsed) && err == nil; i++ {
		if rows, err = c.statement(parsed[i].Statement); err == nil && !c.begun {
			var done Committed
			done, err = c.txn.Commit(context.Background())
			c.notices = append(c.notices, done.Notices...)
		}
	}
	if err != nil && !c.begun {
		c.txn.Rollback()
	}
	return rows, err
}

func (c *client) options() planner.Options {
	return planner.Options{Schema: c.core.Schema(), Env: &funcs.Env{Now: c.core.Now() / 1000}}
}

func (c *client) statement(stmt cql.Statement) (string, error) {
	ctx := context.Background()
	switch s := stmt.(type) {
	case *cql.Query:
		p, err := planner.Query(s, c.options())
		if err != nil {
			return "", err
		}
		rows, err := c.run(p)
		return text(rows), err
	case *cql.Insert, *cql.Update, *cql.Delete:
		return "", c.modify(s)
	case *cql.Begin:
		c.begun = true
	case *cql.Commit:
		c.begun = false
	case *cql.Rollback:
		c.begun = false
		c.txn.Rollback()
	case *cql.Truncate:
		return "", c.txn.Truncate(ctx, s)
	case *cql.AdvanceClock:
		by, _, err := planner.Constant(s.By, types.Interval, "BY", c.options())
		if err != nil {
			return "", err
		}
		return "", c.core.AdvanceClockBy(datetime.DecodeInterval(by.Bytes))
	case *cql.AdvanceStream:
		return "", c.advance(s)
	case *cql.CloseStream:
		return "", c.core.NewTxn().CloseStream(c.core.Catalog().Find("", s.Stream.Name))
	case *cql.ShowCreate:
		return c.core.Catalog().Definition(c.core.Catalog().Find("", s.Name.Name)), nil
	default:
		result, err := c.txn.Define(ctx, s, c.options().Env, nil)
		c.notices = append(c.notices, result.Notices...)
		return "", err
	}
	return "", nil
}

func (c *client) advance(s *cql.AdvanceStream) error {
	stream := c.core.Catalog().Find("", s.Stream.Name)
	t, err := TimeType(stream)
	if err != nil {
		return err
	}
	to, _, err := planner.Constant(s.To, t, "TO", c.options())
	if err != nil {
		return err
	}
	return c.core.NewTxn().AdvanceStream(stream, to)
}

func (c *client) run(p *plan.Plan) (*vec.Chunk, error) {
	all := vec.NewChunk(plan.Types(p.Root.Columns()))
	snapshot, err := c.txn.Read(context.Background(), p, catalog.Admin)
	if err != nil {
		return all, err
	}
	defer snapshot.Close()
	c.notices = append(c.notices, snapshot.Notices()...)
	result, err := exec.Once(context.Background(), p, exec.Options{Env: c.options().Env}, snapshot)
	if err != nil {
		return all, err
	}
	defer result.Close()
	for {
		rows, err := result.Next()
		if rows == nil || err != nil {
			return all, err
		}
		all.AppendRange(rows, 0, rows.N)
	}
}

func (c *client) modify(s cql.Statement) error {
	w, err := planner.Modify(s, c.options())
	if err != nil {
		return err
	}
	_, insert := s.(*cql.Insert)
	if !insert && !c.begun {
		if err := c.txn.Lock(context.Background(), w.Target); err != nil {
			return err
		}
	}
	rows := w.Rows
	if rows == nil {
		if rows, err = c.run(w.Plan); err != nil {
			return err
		}
	}
	if insert {
		return c.txn.Insert(w.Target, rows)
	}
	n := len(w.Target.Columns)
	before, after := &vec.Chunk{Cols: rows.Cols[:n], N: rows.N}, &vec.Chunk{Cols: rows.Cols[n:], N: rows.N}
	if len(after.Cols) == 0 {
		after = nil
	}
	return c.txn.Change(w.Target, before, after)
}

func text(rows *vec.Chunk) string {
	var lines []string
	for i := 0; rows != nil && i < rows.N; i++ {
		var values []string
		for _, v := range rows.Cols {
			value := "NULL"
			if !v.IsNull(i) {
				value = string(types.AppendText(nil, v.Type, v.Value(i), time.UTC))
			}
			values = append(values, value)
		}
		lines = append(lines, strings.Join(values, " "))
	}
	return strings.Join(lines, ", ")
}
