package disk

import (
	"bytes"
	"io"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/stored"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func samples() []*journal.Entry {
	rows := vec.NewChunk([]types.Type{types.Int8, types.Text})
	rows.Append(types.IntValue(-7), types.TextValue("longer than a word"))
	rows.Append(types.Null, types.TextValue("short"))
	o := &catalog.Object{ID: 20000, Name: "t", Columns: []catalog.Column{{Name: "a", Type: types.Int4, Default: must(cql.ParseExpr("1 + 2"))}}}
	return []*journal.Entry{
		{Clock: 1, Defines: []journal.Define{{Object: o, Fill: []types.Value{types.Null}}}},
		{Clock: 2, Events: []journal.Events{{Stream: 20001, Rows: rows, Times: []int64{5, 1 << 40}}, {Staged: "rows-a"}}},
		{Clock: 3, Changes: []journal.Change{{Table: 20000, Removed: rows, Added: rows}}, Trims: []journal.Trim{{Stream: 20001, First: 2}}},
	}
}

// segment returns the bytes of a segment whose records have the given entries.
func segment(entries ...[]byte) []byte {
	var file bytes.Buffer
	w := must(startFile(&file, segmentName(1), smallEntry))
	for i, e := range entries {
		must(0, writeRecord(w, append(append(appendPosition(nil, int64(i+1)), e...), '\n')))
	}
	return file.Bytes()
}

// FuzzReplay takes its input as a whole segment, and then as an entry under a valid
// checksum. Either gives entries that can be written again, or a clear refusal.
func FuzzReplay(f *testing.F) {
	var entries [][]byte
	for _, e := range samples() {
		entries = append(entries, must(stored.Append(nil, e)))
		f.Add(entries[len(entries)-1])
	}
	f.Add(segment(entries...))
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, data := range [][]byte{input, segment(input)} {
			fs := vfs.NewMem()
			log := must(Open(fs, "/data")).Log()
			must(io.Copy(must(fs.Create("/data/"+segmentName(1), category)), bytes.NewReader(data)))
			err := log.Replay(0, func(e *journal.Entry) error { return stored.Check(stored.Native{}, e) })
			if err != nil {
				if code := sqlerr.From(err).Code; code != sqlerr.DataCorrupted && code != sqlerr.FeatureNotSupported {
					t.Errorf("%s: %v", code, err)
				}
			}
			must(0, log.Close())
		}
	})
}
