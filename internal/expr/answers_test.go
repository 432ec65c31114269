package expr_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// TestAnswers checks the lines "expression ⇒ answer" of testdata, whose answers
// are PostgreSQL 15's: a type and a value, or a SQLSTATE. ␤ stands for a newline.
// Which operands are constants decides which kernels run, so each expression is
// tried with none, all and every other one of them read from a column.
func TestAnswers(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.answers")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			for line := range strings.Lines(string(must(os.ReadFile(path)))) {
				sql, want, _ := strings.Cut(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "␤", "\n"), " ⇒ ")
				for lifted := range 4 {
					if got := answer(sql, lifted); got != want {
						t.Errorf("%s (columns %02b): got %q, want %q", sql, lifted, got, want)
						break
					}
				}
			}
		})
	}
}

// answer evaluates sql. The two bits of lifted choose the odd and the even
// constants to be turned into columns.
func answer(sql string, lifted int) string {
	e, err := newBinder().parse(sql)
	if err != nil {
		return string(sqlerr.From(err).Code)
	}
	in, layout, seen := &vec.Batch{Chunk: vec.Chunk{N: 1}}, []expr.ColumnID(nil), 0
	e = e.Transform(func(n *expr.Expr) *expr.Expr {
		if n.Op != expr.OpConst {
			return n
		}
		if seen++; lifted>>(seen%2)&1 == 0 {
			return n
		}
		column := vec.New(n.Type)
		column.Append(n.Value)
		in.Cols, layout = append(in.Cols, column), append(layout, expr.ColumnID(seen))
		return expr.Col(expr.ColumnID(seen), "", n.Type)
	})
	env := new(funcs.Env)
	out, failures := expr.Compile(e, layout, env).Eval(in)
	switch {
	case len(failures) > 0:
		return string(failures[0].Err.Code)
	case out.IsNull(0):
		return fmt.Sprint(e.Type.Base(), " NULL")
	}
	return fmt.Sprintf("%s '%s'", e.Type.Base(), core.AppendText(nil, e.Type, out.Value(0), env))
}
