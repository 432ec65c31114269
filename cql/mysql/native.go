package mysql

import (
	"bytes"
	"reflect"
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// native reads one of Freshet's own statements. Each query or write in it is read
// apart, and package cql sees a bare SELECT in its place.
func (r *reader) native(ts tokens) cql.Statement {
	if ts.key(0) == "create" {
		ts = append(tokens{ts[0]}, ts[kindAt(ts):]...)
	}
	var outer tokens
	held := map[int]cql.Statement{}
	for i := 0; i < len(ts); i++ {
		t := ts[i]
		if end := heldEnd(ts, i); end > i {
			held[t.pos()] = r.read(ts[i:end])
			t.key, i = "select", end-1
		}
		outer = append(outer, t)
	}
	statement := r.parseNative("", outer)
	replace(reflect.ValueOf(&statement).Elem(), func(n cql.Node) cql.Node {
		if q, ok := n.(*cql.Query); ok && held[q.Body.Pos()] != nil {
			return held[q.Body.Pos()]
		}
		return nil
	})
	if prepare, ok := statement.(*cql.Prepare); ok {
		prepare.Params, r.params = r.params, 0
	}
	return statement
}

// heldEnd returns where the query or the write that starts at token i ends, or i
// if none starts there.
func heldEnd(ts tokens, i int) int {
	switch ts.key(i) {
	case "select":
	case "insert", "update", "delete":
		if ts.key(0) != "explain" && ts.key(0) != "prepare" {
			return i
		}
	case "with":
		if ts.key(i+2) != "as" && ts.key(i+1) != "recursive" && (ts.key(i+2) != "(" || ts.key(i+1) == "(") {
			return i
		}
	default:
		return i
	}
	depth := 0
	for i++; i < len(ts); i++ {
		if depth += nesting(ts[i].key); depth < 0 || depth == 0 && ts[i].key == "with" && ts.key(i+1) != "rollup" {
			break
		}
	}
	return i
}

// parseNative has package cql read a prefix and some tokens. They keep their
// distances, so that positions differ from the script's by one amount.
func (r *reader) parseNative(prefix string, ts tokens) cql.Statement {
	shift := ts[0].start - len(prefix)
	text := bytes.Repeat([]byte{' '}, ts[len(ts)-1].end-shift+len("select"))
	copy(text, prefix)
	for _, t := range ts {
		written := r.text[t.start:t.end]
		switch t.key {
		case "select":
			written = t.key
		case "`":
			written = `"` + strings.ToLower(written[1:len(written)-1]) + `"`
		}
		copy(text[t.start-shift:], written)
	}
	text = bytes.TrimRight(text, " ")
	if err := types.CheckText(text); err != nil {
		fail(ts[0].pos(), sqlerr.From(err))
	}
	parsed, err := cql.NewScript(funcs.String(text)).Next()
	if err != nil {
		failed := *sqlerr.From(err)
		failed.Position += shift
		panic(failure{&failed})
	}
	relocate(parsed.Statement, func(l cql.Loc) cql.Loc { return l + cql.Loc(shift) })
	r.params = max(r.params, parsed.Params)
	return parsed.Statement
}

// windowed reads the brackets that follow a stream's name.
func (r *reader) windowed(brackets tokens) *cql.Windowed {
	q, _ := r.parseNative("SELECT FROM s ", brackets).(*cql.Query)
	return q.Body.(*cql.Select).From[0].(*cql.Windowed)
}

// visit calls f for v and, unless that returns false, for all that v holds.
func visit(v reflect.Value, f func(reflect.Value) bool) {
	if !f(v) {
		return
	}
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if !v.IsNil() {
			visit(v.Elem(), f)
		}
	case reflect.Slice:
		for i := range v.Len() {
			visit(v.Index(i), f)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			visit(v.Field(i), f)
		}
	}
}

// relocate moves every position of a tree.
func relocate(n cql.Node, to func(cql.Loc) cql.Loc) {
	visit(reflect.ValueOf(n), func(v reflect.Value) bool {
		if v.Type() == reflect.TypeFor[cql.Loc]() && v.Int() != 0 {
			v.SetInt(int64(to(cql.Loc(v.Int()))))
		}
		return true
	})
}

// replace puts in the place of each node what by gives for it, unless that is nil.
func replace(root reflect.Value, by func(cql.Node) cql.Node) {
	visit(root, func(v reflect.Value) bool {
		if !v.CanSet() || v.Kind() != reflect.Interface && v.Kind() != reflect.Pointer || v.IsNil() {
			return true
		}
		n, _ := reflect.TypeAssert[cql.Node](v)
		other := by(n)
		if other == nil {
			return true
		}
		if !reflect.TypeOf(other).AssignableTo(v.Type()) {
			fail(other.Pos(), sqlerr.New(sqlerr.SyntaxError, "only a query is allowed here"))
		}
		v.Set(reflect.ValueOf(other))
		return false
	})
}
