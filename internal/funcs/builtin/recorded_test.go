package builtin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

// TestRecordedAnswers replays calls whose answers came from PostgreSQL 15.
// Each line of a file has, between tabs: the session's zone; a function, an
// operator or "::type"; the answer; and the arguments. A value is "type:text",
// or the type alone for a null. An answer may also be a SQLSTATE, or rows.
// A newline is written as ␤.
func TestRecordedAnswers(t *testing.T) {
	files, _ := filepath.Glob("testdata/calls/*.tsv")
	if len(files) == 0 {
		t.Fatal("no recorded answers")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			f := strings.Split(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "␤", "\n"), "\t")
			zone, err := datetime.LoadZone(f[0])
			if err != nil {
				t.Fatal(err)
			}
			c := recordedCall{env: &funcs.Env{Zone: zone.Location()}, name: f[1], args: f[3:]}
			// Which arguments are constants decides which kernel runs.
			for column := -1; column < len(c.args); column++ {
				got, err := c.answer(t, column)
				if err != nil {
					got = string(sqlerr.From(err).Code)
				}
				if got != f[2] {
					t.Errorf("%s %s %q: got %q, want %q", f[0], c.name, c.args, got, f[2])
					break
				}
			}
		}
	}
}

type recordedCall struct {
	env  *funcs.Env
	name string
	args []string
}

func typeNamed(t *testing.T, name string) types.Type {
	name, qualifier, _ := strings.Cut(name, " ")
	typ, err := types.Lookup(strings.TrimPrefix(name, "_"), nil)
	if err == nil && qualifier != "" {
		typ, err = types.IntervalOf(typ, qualifier)
	}
	if err != nil {
		t.Fatal(err)
	}
	typ.Array = name[0] == '_'
	return typ
}

// answer makes the call with one argument read from a column, and the others constant.
func (c recordedCall) answer(t *testing.T, column int) (string, error) {
	var args []*expr.Expr
	var values []types.Value
	for _, arg := range c.args {
		name, text, notNull := strings.Cut(arg, ":")
		typ, v := typeNamed(t, name), types.Null
		if notNull {
			var err error
			if v, err = types.Parse(nil, typ, []byte(text), c.env.Zone); err != nil {
				return "", err
			}
		}
		args, values = append(args, expr.Const(typ, v)), append(values, v)
	}
	if expr.ReturnsSet(c.name) {
		return c.rows(args, values)
	}
	batch := vec.NewBatch(expr.Types(args))
	batch.Append(values...)
	layout := make([]expr.ColumnID, len(args))
	for i := range args {
		if layout[i] = expr.ColumnID(i + 1); i == column {
			args[i] = expr.Col(layout[i], "x", args[i].Type)
		}
	}
	e, err := c.resolve(t, args)
	if err != nil {
		return "", err
	}
	out, failures := expr.Compile(e, layout, c.env).Eval(batch)
	if len(failures) > 0 {
		return "", failures[0].Err
	}
	if out.IsNull(0) {
		return e.Type.Name(), nil
	}
	return fmt.Sprintf("%s:%s", e.Type.Name(), types.AppendText(nil, e.Type, out.Value(0), c.env.Zone)), nil
}

func (c recordedCall) resolve(t *testing.T, args []*expr.Expr) (*expr.Expr, error) {
	r := &expr.Resolver{Env: c.env}
	switch target, cast := strings.CutPrefix(c.name, "::"); {
	case cast:
		return r.Cast(args[0], typeNamed(t, target), 0)
	case c.name[0] >= 'a' && c.name[0] <= 'z':
		return r.Call(expr.Call{Name: c.name, Args: args})
	case len(args) == 1:
		return r.Operator(c.name, nil, args[0], 0)
	}
	return r.Operator(c.name, args[0], args[1], 0)
}

// rows shows each row as a JSON array, and takes them two at a time.
func (c recordedCall) rows(args []*expr.Expr, values []types.Value) (string, error) {
	call, err := (&expr.Resolver{Env: c.env}).SetCall(expr.Call{Name: c.name, Args: args})
	if err != nil {
		return "", err
	}
	g, out := call.Open(c.env), vec.NewChunk(types.Of(call.Columns))
	err = g.Start(values)
	for more := true; more && err == nil; {
		more, err = g.Next(out, 2)
	}
	text := []byte("rows:")
	for i := range out.N {
		separator := "["
		for _, col := range out.Cols {
			text, separator = types.AppendJSON(append(text, separator...), col.Type, col.Value(i), c.env.Zone), ", "
		}
		text = append(text, ']')
	}
	return string(text), err
}
