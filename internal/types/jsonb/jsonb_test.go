package jsonb

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// What PostgreSQL answers for each operator is replayed by the tests of
// package builtin.

func TestParse(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for text, want := range map[string]string{
		` {"bb":1,"c":[ ],"a":{"z":0,"z":-0.0}} `: `{"a": {"z": 0.0}, "c": [], "bb": 1}`,
		`{"\n":1,"ab":2,"\u000a":3}`:              `{"\n": 3, "ab": 2}`,
		`[1e2,1.50,-1.5E-3,"\u00e9\/\u0001"]`:     `[100, 1.50, -0.0015, "é/\u0001"]`,
		nested(MaxDepth):                          nested(MaxDepth),
		nested(MaxDepth + 1):                      "54001",
		`"\u0000"`:                                "22P05",
		"\"\xff\"":                                "22021",
		`[1,]`:                                    "22P02",
	} {
		out, err := Parse([]byte("kept"), []byte(text))
		got := strings.TrimPrefix(string(out), "kept")
		if err != nil {
			got = string(sqlerr.From(err).Code)
		}
		if got != want {
			t.Errorf("Parse(%.60s) = %.60s, want %.60s", text, got, want)
		}
	}
}

func TestDamagedDocumentsAgreeWithPackageJSON(t *testing.T) {
	const document = `{"b": [1.5e1, -0.25, true, null, {}], "a": "x\"\u00e9\\", "aa": {"k": [[]], "k": 10}}`
	const noise = "{}[]\",:\\ \n\x00019.e-tu"
	rng := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		text := []byte(document)
		for range 1 + rng.IntN(2) {
			text[rng.IntN(len(text))] = noise[rng.IntN(len(noise))]
		}
		if rng.IntN(8) == 0 {
			text = text[:rng.IntN(len(text))]
		}
		if err := Validate(text); (err == nil) != json.Valid(text) {
			t.Fatalf("Validate(%q) = %v", text, err)
		}
		var before, after any
		canonical, err := Parse(nil, text)
		if err != nil || json.Unmarshal(text, &before) != nil {
			continue
		}
		if err := json.Unmarshal(canonical, &after); err != nil || !reflect.DeepEqual(before, after) {
			t.Fatalf("%q became %q", text, canonical)
		}
		if again, _ := Parse(nil, canonical); !bytes.Equal(again, canonical) {
			t.Fatalf("the canonical %q became %q", canonical, again)
		}
	}
}

func TestOrderAndKeys(t *testing.T) {
	ascending := [][]string{
		{`[]`}, {`null`}, {`"1.0"`}, {`"1.00"`}, {`-10`}, {`-9.5`, `-9.50`}, {`0`, `0.00`}, {`0.05`}, {`9`}, {`10`, `10.0`},
		{`false`}, {`true`}, {`[null]`}, {`[[]]`}, {`[1, 2]`, `[1.0, 2]`}, {`{}`}, {`{"aa": 1}`}, {`{"b": 100}`, `{"b": 100.0}`},
	}
	for i, equals := range ascending {
		for j, others := range ascending {
			a, b := []byte(equals[0]), []byte(others[len(others)-1])
			c, sameKey := Compare(a, b), bytes.Equal(AppendKey(nil, a), AppendKey(nil, b))
			if (c < 0) != (i < j) || (c == 0) != (i == j) || sameKey != (i == j) {
				t.Errorf("%s against %s: order %d, same key %v", a, b, c, sameKey)
			}
		}
	}
}

func TestReadingAllocatesNothing(t *testing.T) {
	text := []byte(`{"sym":"A","px":1.25,"tags":["x",{"y":2}],"id":7}`)
	buf := make([]byte, 0, 256)
	if n := testing.AllocsPerRun(10, func() {
		buf, _ = Parse(buf[:0], text)
		if got := Field(Index(Field(buf, []byte("tags"), true), -1), []byte("y"), true); string(got) != "2" {
			t.Errorf("found %q", got)
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
