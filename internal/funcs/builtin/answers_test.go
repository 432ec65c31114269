package builtin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// TestAnswers checks the files testdata/*.answers. Each line is "SQL => answer",
// where the SQL is one literal with its casts, or one call or operator over such
// literals. The answer is a type and a quoted value, or an error; rows are shown
// as an array. Answers are PostgreSQL 15's, unless a comment says otherwise.
func TestAnswers(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.answers")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for line := range strings.Lines(string(text)) {
				if line = strings.TrimSuffix(line, "\n"); line == "" || strings.HasPrefix(line, "--") {
					continue
				}
				sql, want, _ := strings.Cut(line, " => ")
				if got := answer(sql); got != want {
					t.Errorf("%s\n got %s\nwant %s", sql, got, want)
				}
			}
		})
	}
}

func answer(sql string) string {
	t, v, err := evaluateSQL(sql)
	switch {
	case err != nil:
		return fmt.Sprintf("ERROR %s %s", sqlerr.From(err).Code, err)
	case v.Null:
		return t.Base().String() + " NULL"
	}
	return fmt.Sprintf("%s '%s'", t.Base(), types.AppendText(nil, t, v, nil))
}

var (
	castPattern    = regexp.MustCompile(`::"?(\w+)"?(?:\((\d+)(?:,(-?\d+))?\))?(\[\])?`)
	literalPattern = regexp.MustCompile(`(NULL|'(?:[^']|'')*')((?:` + castPattern.String() + `)*)`)
)

func evaluateSQL(sql string) (types.Type, types.Value, error) {
	r := &expr.Resolver{Env: new(funcs.Env)}
	var args []*expr.Expr
	for _, m := range literalPattern.FindAllStringSubmatch(sql, -1) {
		arg, err := castLiteral(r, m[1], m[2])
		if err != nil {
			return types.Unknown, types.Null, err
		}
		args = append(args, arg)
	}
	name, _, isCall := strings.Cut(strings.TrimSpace(literalPattern.ReplaceAllString(sql, "")), "(")
	var e *expr.Expr
	var err error
	switch {
	case name == "":
		e = args[0]
	case name == "ROW":
		e = expr.Row(args, nil)
	case strings.HasSuffix(name, "send"):
		return sendAndReceive(args[0])
	case expr.ReturnsSet(name):
		return collectRows(r, expr.Call{Name: name, Args: args})
	case isCall:
		e, err = r.Call(expr.Call{Name: name, Args: args})
	case len(args) == 1:
		e, err = r.Operator(name, nil, args[0], 0)
	default:
		e, err = r.Operator(name, args[0], args[1], 0)
	}
	if err != nil {
		return types.Unknown, types.Null, err
	}
	v, err := expr.Evaluate(e, r.Env)
	return e.Type, v, err
}

func castLiteral(r *expr.Resolver, literal, casts string) (*expr.Expr, error) {
	e := expr.Null(types.Unknown)
	if literal != "NULL" {
		e = expr.Const(types.Unknown, types.TextValue(strings.ReplaceAll(literal[1:len(literal)-1], "''", "'")))
	}
	for _, m := range castPattern.FindAllStringSubmatch(casts, -1) {
		var mods []int64
		for _, text := range m[2:4] {
			if n, err := strconv.ParseInt(text, 10, 64); err == nil {
				mods = append(mods, n)
			}
		}
		t, err := types.Lookup(m[1], mods)
		if err != nil {
			return nil, err
		}
		t.Array = m[4] != ""
		if e, err = r.Cast(e, t, 0); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// sendAndReceive returns a value's binary form, once that has been read back.
func sendAndReceive(e *expr.Expr) (types.Type, types.Value, error) {
	v, err := expr.Evaluate(e, new(funcs.Env))
	if err != nil {
		return types.Bytea, v, err
	}
	sent := types.AppendBinary(nil, e.Type, v)
	received, err := types.ParseBinary(nil, e.Type, sent)
	if err == nil && !received.Identical(v) {
		err = fmt.Errorf("%v came back as %v", v, received)
	}
	return types.Bytea, types.BytesValue(sent), err
}

func collectRows(r *expr.Resolver, call expr.Call) (types.Type, types.Value, error) {
	set, err := r.SetCall(call)
	if err != nil {
		return types.Unknown, types.Null, err
	}
	t, more := set.Columns[0].Type, true
	args := make([]types.Value, len(set.Args))
	for k, arg := range set.Args {
		if args[k], err = expr.Evaluate(arg, r.Env); err != nil {
			return t, types.Null, err
		}
		more = more && (set.Func.OnNull || !args[k].Null)
	}
	generator, rows := set.Open(r.Env), vec.NewChunk([]types.Type{t})
	if more {
		err = generator.Start(args)
	}
	for more && err == nil {
		more, err = generator.Next(rows, 2)
	}
	var array []byte
	for i := range rows.N {
		array = types.AppendArray(array, t, rows.Cols[0].Value(i))
	}
	return types.ArrayOf(t), types.BytesValue(array), err
}
