package stored_test

import (
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/stored"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/codec"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/builtin"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

var nodes = stored.Nodes

func parse[S cql.Statement](text string) S {
	text = cql.Format(must(cql.Parse(text))[0].Statement) // so that positions come back alike
	return must(cql.Parse(text))[0].Statement.(S)
}

// A field that is added to one of these must be saved by State.Image and put back by
// State.Restore, or be worked out again, or not outlive an entry. List it when it is.
func TestEveryFieldOfTheStateIsAccountedFor(t *testing.T) {
	state := reflect.TypeFor[flow.State]()
	nodes, _ := state.FieldByName("nodes")
	node := nodes.Type.Elem().Elem()
	stream, _ := node.FieldByName("stream")
	for typ, known := range map[reflect.Type]string{
		state: `config catalog nodes member sources position part clock arrival done lost clocked subscribed dirty serial building
			idling aging grown rejects spare unlogged numbered times changes open upserts stepwise run lookups rejected scale
			wiring siftings sieving holding`,
		node:               "object share changes history rows stream query readers cursors grown routers outbox sinks traffic whole sieve read",
		stream.Type.Elem(): "frontier waiting closed heard moved merging hold",
		reflect.TypeFor[flow.Query](): `plan env run inputs out emit build progress due err depth serial dirty clocked eager
			clock arrival rejects failures mute targets lookups selection member alarms wiring sifted`,
		reflect.TypeFor[catalog.Catalog](): "objects named routines lastID roles",
	} {
		for field := range typ.Fields() {
			if !slices.Contains(strings.Fields(known), field.Name) {
				t.Errorf("does %s.%s survive a checkpoint? See flow/image.go, and then list it here", typ, field.Name)
			}
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// filler gives every field, at any depth, a value that is not zero.
type filler struct {
	*testing.T
	samples map[reflect.Type]any
	open    []reflect.Type
	n       int64
}

func sample[T any](f *filler, v T) { f.samples[reflect.TypeFor[T]()] = v }

func newFiller(t *testing.T) *filler {
	f := &filler{T: t, samples: map[reflect.Type]any{}}
	rows := vec.NewChunk([]types.Type{types.Int8, types.Text})
	rows.Append(types.IntValue(-7), types.TextValue("longer than a word"))
	rows.Append(types.Null, types.TextValue("short"))
	sample(f, rows)
	sample(f, vec.Batch{Chunk: *rows, Time: []int64{1, 2}, Step: []int64{3, 4}, Sign: []int8{1, -1}})
	sample(f, types.Type{Kind: types.KindVarchar, Array: true, Mod: 9})
	sample(f, must(cql.ParseExpr("a + 1")))
	sample(f, parse[*cql.Query]("SELECT 1"))
	sample(f, parse[cql.Statement]("SELECT 2"))
	sample(f, parse[*cql.CreateFunction]("CREATE FUNCTION f(a int) RETURNS int RETURN a"))
	sample(f, parse[*cql.CreateAggregate]("CREATE AGGREGATE g(int) (sfunc = f, stype = int)"))
	sample(f, parse[*cql.CreateRouter]("CREATE ROUTER r AS INSERT INTO t SELECT * FROM s"))
	sample(f, must(datetime.LoadZone("Europe/Paris")))
	sample(f, expr.Col(3, "c", types.Int4))
	sample[plan.Node](f, &plan.Values{})
	sample[*aggs.Func](f, nil)
	sample[*funcs.SetFunc](f, nil)
	return f
}

func (f *filler) fill(v reflect.Value, path string) {
	t := v.Type()
	if x, ok := f.samples[t]; ok {
		v.Set(reflect.ValueOf(x))
		return
	}
	f.n = f.n%100 + 1
	switch kind := t.Kind(); {
	case v.CanInt() || v.CanUint() || v.CanFloat():
		v.Set(reflect.ValueOf(f.n).Convert(t))
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.String:
		v.SetString(path)
	case kind == reflect.Struct:
		f.fillFields(v, path)
	case kind == reflect.Array:
		f.fill(v.Index(0), path)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(t, 1, 1))
		f.fill(v.Index(0), path)
	case kind == reflect.Map:
		key, item := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		f.fill(key, path)
		f.fill(item, path)
		v.Set(reflect.MakeMap(t))
		v.SetMapIndex(key, item)
	case kind == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		f.fill(v.Elem(), path)
	default:
		f.Errorf("%s is a %s, which cannot be stored: use plain data, or give package stored a rule and this test a sample", path, t)
	}
}

func (f *filler) fillFields(v reflect.Value, path string) {
	if slices.Contains(f.open, v.Type()) {
		return
	}
	f.open = append(f.open, v.Type())
	for field, x := range v.Fields() {
		switch {
		case field.Tag.Get("stored") == "-":
		case field.IsExported():
			f.fill(x, path+"."+field.Name)
		default:
			f.Errorf("%s.%s would not survive a restart: export it", path, field.Name)
		}
	}
	f.open = f.open[:len(f.open)-1]
}

func roundTrip[T any](t *testing.T, v *T) {
	t.Helper()
	data, err := stored.Append(nil, v)
	if err != nil {
		t.Fatal(err)
	}
	got, err := stored.Decode[T](data)
	if err != nil || !reflect.DeepEqual(got, v) {
		t.Errorf("a %T came back changed (%v):\n%+v\n%+v", v, err, v, got)
	}
}

func TestEveryFieldOfAnEntryComesBack(t *testing.T) {
	var e journal.Entry // which holds catalog objects
	newFiller(t).fill(reflect.ValueOf(&e).Elem(), "Entry")
	roundTrip(t, &e)
}

func TestEveryFieldOfAPlanComesBack(t *testing.T) {
	for _, node := range nodes {
		p, root := new(plan.Plan), reflect.New(reflect.TypeOf(node).Elem())
		newFiller(t).fill(reflect.ValueOf(p).Elem(), "Plan")
		newFiller(t).fill(root.Elem(), root.Type().String())
		p.Root = root.Interface().(plan.Node)
		roundTrip(t, p)
	}
}

func TestEveryKindOfNodeIsListed(t *testing.T) {
	for _, path := range must(filepath.Glob("../../../planner/plan/*.go")) {
		for _, decl := range must(parser.ParseFile(token.NewFileSet(), path, nil, 0)).Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Name.Name == "Inputs" && f.Recv != nil {
				name := fmt.Sprint(f.Recv.List[0].Type.(*ast.StarExpr).X)
				if !slices.ContainsFunc(nodes, func(n plan.Node) bool { return reflect.TypeOf(n).Elem().Name() == name }) {
					t.Errorf("add &plan.%s{} to the nodes in engine/core/stored/plan.go", name)
				}
			}
		}
	}
}

func TestEveryFieldOfAnExpressionIsStored(t *testing.T) {
	for field := range reflect.TypeFor[expr.Expr]().Fields() {
		if _, ok := reflect.TypeFor[expr.Stored]().FieldByName(field.Name); !ok && field.Name != "Pos" {
			t.Errorf("expr.Stored lacks %s", field.Name)
		}
	}
}

func TestEveryBuiltInFunctionIsFoundAgain(t *testing.T) {
	r := builtin.Registry()
	for _, name := range r.Names() {
		for _, f := range r.Funcs(name) {
			call := &expr.Expr{Op: expr.OpCall, Func: f}
			if got := *must(stored.Decode[*expr.Expr](must(stored.Append(nil, &call)))); got.Func != f {
				t.Errorf("%s%v came back as another overload", name, f.Args)
			}
		}
		for _, f := range r.Sets(name) {
			if got := *must(stored.Decode[*funcs.SetFunc](must(stored.Append(nil, &f)))); got != f {
				t.Errorf("%s%v came back as another overload", name, f.Args)
			}
		}
	}
}

func TestFieldsMayBeAddedButNotIgnored(t *testing.T) {
	type before struct{ B, A int }
	type after struct {
		A     int
		Added string
		C     int `stored:"B"`
	}
	if got := must(stored.Decode[after](must(stored.Append(nil, &before{A: 1, B: 2})))); *got != (after{A: 1, C: 2}) {
		t.Errorf("got %+v", got)
	}
	if _, err := stored.Decode[before](must(stored.Append(nil, &after{Added: "x"}))); !errors.Is(err, codec.ErrUnknown) {
		t.Errorf("an unknown field gave %v", err)
	}
}

var release = flag.Bool("release", false, "write testdata/names.txt anew; only before a format is released")

// names adds the stored fields of t, and of what it holds, with their types.
func (f *filler) names(t reflect.Type, dst map[string]bool) {
	if _, special := f.samples[t]; special || slices.Contains(f.open, t) {
		return
	}
	f.open = append(f.open, t)
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		f.names(t.Elem(), dst)
	case reflect.Struct:
		for field := range t.Fields() {
			if name := field.Tag.Get("stored"); name != "-" {
				if name == "" {
					name = field.Name
				}
				dst[fmt.Sprintf("%s.%s %s", t, name, field.Type)] = true
				f.names(field.Type, dst)
			}
		}
	}
}

func TestNoReleasedFieldHasGone(t *testing.T) {
	const path = "testdata/names.txt"
	f, now := newFiller(t), map[string]bool{}
	for _, v := range roots {
		f.names(reflect.TypeOf(v), now)
	}
	for _, node := range nodes {
		f.names(reflect.TypeOf(node), now)
	}
	if *release {
		if err := os.WriteFile(path, []byte(strings.Join(slices.Sorted(maps.Keys(now)), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		if line = strings.TrimSpace(line); !now[line] {
			t.Errorf("data folders hold %s, which has been renamed, retyped or removed", line)
		}
	}
}

var roots = []any{journal.Entry{}, flow.Image{}, plan.Plan{}, expr.Stored{}, expr.StoredSet{}, aggs.Stored{}}
