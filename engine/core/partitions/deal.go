// Package partitions deals a stream's events out to the partitions of a cluster, and puts
// the rows of partitions in one order again: by time, then partition, then position. It
// is not API.
package partitions

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Of returns the partition of each of a stream's rows. The state of a cluster lies where
// this has put it, so it can never change: it is FNV-1a of a value that is held as
// bytes, or else the value's word, and then SplitMix64's finalizer. Null counts as 0.
func Of(s *catalog.Object, rows *vec.Chunk) []int {
	key, places := rows.Cols[s.Spread.Keys[0]], make([]int, rows.N)
	bytes := key.Type.IsBytes()
	for i := range places {
		var h uint64
		switch {
		case key.IsNull(i):
		case bytes:
			h = 14695981039346656037
			for _, b := range key.Bytes(i) {
				h = (h ^ uint64(b)) * 1099511628211
			}
		default:
			h = uint64(key.Words[i])
		}
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		places[i] = int((h ^ h>>31) % uint64(s.Spread.Partitions))
	}
	return places
}

// Deal appends each event to the list of the partition that places has for it.
func Deal(hands [][]journal.Events, e journal.Events, places []int) {
	picked := make([][]int32, len(hands))
	for i, place := range places {
		picked[place] = append(picked[place], int32(i))
	}
	for place, rows := range picked {
		if len(rows) == 0 {
			continue
		}
		hand := hands[place]
		if n := len(hand); n == 0 || hand[n-1].Stream != e.Stream || hand[n-1].Rows.N+len(rows) > vec.ChunkRows {
			hand = append(hand, journal.Events{Stream: e.Stream, Rows: vec.NewChunk(e.Rows.Types())})
		}
		last := &hand[len(hand)-1]
		if last.Rows.AppendRows(e.Rows, rows); len(e.Times) > 0 {
			for _, row := range rows {
				last.Times = append(last.Times, e.Times[row])
			}
		}
		hands[place] = hand
	}
}
