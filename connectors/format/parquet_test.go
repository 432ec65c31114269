package format_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"github.com/freshet-sql/freshet/connectors/format/parquet"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// readParquet returns a file's types, and then each of its rows.
func readParquet(data []byte) ([]string, error) {
	f, err := parquet.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	var names []string
	var all []int
	for i, field := range f.Fields() {
		names, all = append(names, field.Name+" "+field.Type.Name()), append(all, i)
	}
	r, lines := f.Read(all), []string{strings.Join(names, ", ")}
	defer r.Close()
	for {
		rows, err := r.Next()
		if rows == nil {
			return lines, err
		}
		for i := range rows.N {
			lines = append(lines, show(rows, i))
		}
	}
}

func TestEachTypeComesBackFromParquet(t *testing.T) {
	decimal := func(precision int64) types.Type {
		typ, _ := types.Lookup("numeric", []int64{precision, 2})
		return typ
	}
	var fields []types.Field
	var row, nulls []types.Value
	var names []string
	for i, c := range []struct {
		typ  types.Type
		text string
	}{
		{types.Bool, "t"}, {types.Int2, "-3"}, {types.Int4, "-4"}, {types.Int8, "-5000000000"}, {types.Float4, "1.5"}, {types.Float8, "NaN"},
		{decimal(5), "-1.50"}, {decimal(15), "-1234567890.12"}, {decimal(30), "-1234567890123456789012345.60"}, {types.Numeric, "0.333333333333333333333"},
		{types.Text, "é and more"}, {types.Text, ""}, {types.Bytea, `\x00ff`}, {types.Date, "1969-12-31"}, {types.Date, "infinity"}, {types.Time, "10:00:00.5"},
		{types.Timestamp, "2026-01-05 10:00:00.000001"}, {types.TimestampTZ, "2026-01-05 10:00:00+00"}, {types.Interval, "1 mon -00:00:00.000001"},
		{types.UUID, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"}, {types.JSON, `{"b":1, "a":2}`}, {types.JSONB, `{"a": [1]}`},
		{types.ArrayOf(types.Int4), "{1,NULL,3}"}, {types.ArrayOf(types.Text), "{}"}, {types.ArrayOf(types.Numeric), "{1.0,NaN}"},
	} {
		v, err := types.Parse(nil, c.typ, []byte(c.text), nil)
		if err != nil {
			t.Fatal(err)
		}
		name := fmt.Sprint("c", 99-i)
		fields, names = append(fields, types.Field{Name: name, Type: c.typ}), append(names, name+" "+c.typ.Name())
		row, nulls = append(row, v), append(nulls, types.Null)
	}
	rows := vec.NewChunk(types.Of(fields))
	rows.Append(row...)
	rows.Append(nulls...)
	var file bytes.Buffer
	w := parquet.NewWriter(&file, fields)
	const times = vec.ChunkRows
	for range times {
		if err := w.Write(rows); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	got, err := readParquet(file.Bytes())
	if err != nil || len(got) != 1+2*times || got[0] != strings.Join(names, ", ") {
		t.Fatalf("%d lines, %v: %q", len(got), err, got[:min(len(got), 1)])
	}
	for i, line := range got[1:] {
		if line != show(rows, i%2) {
			t.Fatalf("row %d\n got %s\nwant %s", i, line, show(rows, i%2))
		}
	}
	if _, err := readParquet(file.Bytes()[:file.Len()/2]); err == nil || sqlerr.From(err).Code != sqlerr.BadCopyFileFormat {
		t.Errorf("half a file gave %v", err)
	}
}

func TestNestedParquetIsJSON(t *testing.T) {
	type point struct {
		X    int32    `parquet:"x"`
		Tags []string `parquet:"tags,list"`
	}
	type row struct {
		Big    uint64           `parquet:"big"`
		At     int64            `parquet:"at,timestamp(millisecond)"`
		Points []point          `parquet:"points,list"`
		Counts map[string]int32 `parquet:"counts"`
		Home   *point           `parquet:"home,optional"`
	}
	var file bytes.Buffer
	if err := pq.Write(&file, []row{{1 << 63, 1500, []point{{1, []string{"a", "b"}}, {2, nil}}, map[string]int32{"k": 1}, &point{X: 3}}, {}}); err != nil {
		t.Fatal(err)
	}
	const want = `big numeric, at timestamptz, points jsonb, counts jsonb, home jsonb
9223372036854775808|1970-01-01 00:00:01.5+00|[{"x": 1, "tags": ["a", "b"]}, {"x": 2, "tags": []}]|{"k": 1}|{"x": 3, "tags": []}
0|1970-01-01 00:00:00+00|[]|{}|∅`
	if got, err := readParquet(file.Bytes()); err != nil || strings.Join(got, "\n") != want {
		t.Errorf("%v\n%s", err, strings.Join(got, "\n"))
	}
}
