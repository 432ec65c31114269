package aggs

import (
	"cmp"
	"math"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/types/numeric"
	"github.com/freshet-sql/freshet/internal/vec"
)

// sortKey orders rows by one of their columns.
type sortKey struct {
	column int
	state.Direction
}

// store holds numbered rows, and orders other rows against them.
//
// Most comparisons are settled by ranks. A row's rank is an integer made from its
// first key, such that a row with a greater rank sorts later.
type store struct {
	rows *vec.Chunk
	keys []sortKey
	// decisive is set if rows of equal rank are tied.
	decisive bool
	// word is set if a row is one word, and never null.
	word bool

	ranks  []int64
	loaded *vec.Chunk
}

// row is a row that is not in the store.
type row struct {
	cols []*vec.Vector
	i    int
	rank int64
}

func newStore(s Spec, keys []sortKey) store {
	ts := s.columns()
	word := s.Func.strict && len(ts) == 1 && !ts[0].IsBytes()
	return store{rows: vec.NewChunk(ts), loaded: vec.NewChunk(ts), keys: keys, word: word, decisive: word || len(keys) == 0}
}

// rank returns the rank of each row that is not skipped, good until the next call.
func (s *store) rank(cols []*vec.Vector, signs []int8) []int64 {
	if len(s.keys) == 0 {
		s.ranks = vec.Extended(s.ranks, len(signs))
		return s.ranks[:len(signs)]
	}
	key := s.keys[0]
	v, flip := cols[key.column], -types.BoolValue(key.Descending).Word
	s.ranks = vec.Sized(s.ranks, len(signs))
	ranks, words := s.ranks, v.Words[:len(signs)]
	switch {
	case v.Type.IsFloat():
		for i, w := range words {
			ranks[i] = floatRank(w) ^ flip
		}
	case v.Type.IsBytes():
		for i, sign := range signs {
			if sign != 0 && !v.IsNull(i) {
				ranks[i] = bytesRank(v, i) ^ flip
			}
		}
	default:
		for i, w := range words {
			ranks[i] = w ^ flip
		}
	}
	for i, null := range v.Nulls[:min(len(v.Nulls), len(ranks))] {
		if null {
			ranks[i] = math.MaxInt64 ^ -types.BoolValue(key.NullsFirst).Word
		}
	}
	return ranks
}

// floatRank puts NaN last, and gives both zeros one rank.
func floatRank(word int64) int64 {
	const infinity = 0x7ff << 52
	magnitude, negative := word&math.MaxInt64, word>>63
	if magnitude > infinity {
		return math.MaxInt64
	}
	return magnitude ^ negative - negative
}

func bytesRank(v *vec.Vector, i int) int64 {
	if v.Type.Array {
		return 0
	}
	switch b := v.Bytes(i); v.Type.Kind {
	case types.KindNumeric:
		return floatRank(types.FloatValue(numeric.Decode(b).Float64()).Word)
	case types.KindInterval:
		days, _ := datetime.DecodeInterval(b).Span()
		return days
	case types.KindText, types.KindVarchar, types.KindBytea, types.KindUUID:
		var prefix int64
		for k, c := range b[:min(len(b), 7)] {
			prefix |= int64(c) << (48 - 8*k)
		}
		return prefix
	default:
		return 0
	}
}

// compare orders r against a stored row of the given rank.
func (s *store) compare(r row, at int32, rank int64) int {
	if r.rank != rank || s.decisive {
		return cmp.Compare(r.rank, rank)
	}
	for _, k := range s.keys {
		if c := k.Compare(r.cols[k.column], r.i, s.rows.Cols[k.column], int(at)); c != 0 {
			return c
		}
	}
	return 0
}

func (s *store) identical(r row, at int32) bool {
	return s.rows.Identical(int(at), &vec.Chunk{Cols: r.cols}, r.i)
}

func (s *store) put(r row, at int32) {
	if int(at) >= s.rows.N {
		s.rows.Extend(int(at) + 1)
	}
	s.rows.SetRow(int(at), &vec.Chunk{Cols: r.cols}, r.i)
}

func (s *store) drop(at int32) {
	if !s.word {
		s.rows.Clear(int(at))
	}
}

// value returns the first column of a stored row.
func (s *store) value(at int32) types.Value { return s.rows.Cols[0].Value(int(at)) }

// saveRow writes a stored row that stands for weight rows. A list of them ends
// with a weight of 0.
func (s *store) saveRow(w *snap.Writer, at int32, weight int64) {
	w.Int(weight)
	for _, v := range s.rows.Cols {
		w.Value(v.Type, v.Value(int(at)))
	}
}

var oneRow = []int8{1}

// loadRows reads a list of rows, and gives each to take.
func (s *store) loadRows(r *snap.Reader, take func(r row, weight int64)) {
	for weight := r.Int(); weight > 0; weight = r.Int() {
		s.loaded.Reset()
		for _, v := range s.loaded.Cols {
			v.Append(r.Value(v.Type))
		}
		take(row{cols: s.loaded.Cols, rank: s.rank(s.loaded.Cols, oneRow)[0]}, weight)
	}
}
