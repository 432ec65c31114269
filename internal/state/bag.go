package state

import (
	"math/bits"
	"slices"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Bag holds rows in the order they entered.
//
// Rows are only ever appended; one that leaves is flagged, and the rest move to
// new memory once half are flagged. So a reader can pin the bag by copying the
// flags alone. The index that finds a row by its values is built at the first
// removal, and a bag that only grows never has one.
type Bag struct {
	rows   *vec.Chunk
	gone   flags
	live   int
	pinned bool       // a reader may hold the memory of rows
	spare  *vec.Chunk // memory for the next packing

	index   []bagEntry // open addressing; entries stay until the next packing
	entries int
	next    []int32 // the next identical row, for each row that is indexed

	lookups []*bagLookup

	picked []int32
	view   *vec.Chunk
	ahead  vec.Chunk
	hashes []uint64
	places []int32
}

// bagEntry lists the identical rows, oldest first. Rows count from 1 here.
type bagEntry struct {
	hash           uint32
	oldest, newest int32
}

// flags is a set of row numbers.
type flags []uint64

func (f flags) has(i int) bool { return i>>6 < len(f) && f[i>>6]>>(i&63)&1 != 0 }

// appendOthers appends the numbers from lo up to hi that are not in f.
func (f flags) appendOthers(dst []int32, lo, hi int) []int32 {
	for i := lo; i < hi; i++ {
		if !f.has(i) {
			dst = append(dst, int32(i))
		}
	}
	return dst
}

// minGarbage keeps a small bag from being packed at every change.
const minGarbage = 64

// NewBag returns an empty bag of rows with the given types.
func NewBag(ts []types.Type) *Bag { return &Bag{rows: vec.NewChunk(ts), view: vec.NewChunk(ts)} }

// Len returns the number of rows.
func (b *Bag) Len() int { return b.live }

// Size returns the bytes that the bag takes.
func (b *Bag) Size() int { return b.rows.Size() + 12*len(b.index) + 4*len(b.next) }

// Add adds the rows of c from lo up to hi.
func (b *Bag) Add(c *vec.Chunk, lo, hi int) {
	if hi == lo+1 {
		b.rows.AppendRow(c, lo)
	} else {
		b.rows.AppendRange(c, lo, hi)
	}
	b.live += hi - lo
}

// Remove takes out the oldest row that is identical to row i of c, and reports
// whether there was one.
func (b *Bag) Remove(c *vec.Chunk, i int) bool {
	b.indexRest()
	e := b.find(c, i)
	if e.oldest == 0 {
		return false
	}
	row := int(e.oldest - 1)
	e.oldest = b.next[row]
	b.gone = vec.Extended(b.gone, row>>6+1)
	b.gone[row>>6] |= 1 << (row & 63)
	b.live--
	if b.rows.N-b.live > max(b.live, minGarbage) {
		b.pack()
	}
	return true
}

// Apply makes the changes of a batch, in order.
func (b *Bag) Apply(changes *vec.Batch) { b.ApplyRange(changes, 0, changes.N) }

// ApplyRange makes the changes from lo up to hi.
func (b *Bag) ApplyRange(changes *vec.Batch, lo, hi int) {
	for ; lo < hi; lo += warmRows {
		end := min(lo+warmRows, hi)
		if end-lo > 2 && vec.Cold(b.index) {
			b.warmRemoval(&changes.Chunk, lo, end)
		}
		b.apply(changes, lo, end)
	}
}

func (b *Bag) apply(changes *vec.Batch, lo, hi int) {
	for lo < hi {
		end := lo
		for end < hi && changes.Sign[end] > 0 {
			end++
		}
		if end > lo {
			b.Add(&changes.Chunk, lo, end)
		}
		if end < hi {
			b.Remove(&changes.Chunk, end)
		}
		lo = end + 1
	}
}

// warmRows is how many rows have their memory fetched at a time.
const warmRows = 512

// warmIndex fetches the places of some rows in the index, and leaves their hashes.
func (b *Bag) warmIndex(c *vec.Chunk, lo, hi int) {
	b.ahead.View(c, lo, hi)
	b.hashes, b.places = b.ahead.Hash(b.hashes), vec.Sized(b.places, hi-lo)
	for i, hash := range b.hashes {
		b.places[i] = int32(uint32(hash) & uint32(len(b.index)-1))
	}
	vec.Warm(b.index, b.places)
	for _, v := range b.ahead.Cols {
		*v = vec.Vector{} // or it would keep c's memory
	}
}

// warmRemoval also fetches the rows that are likely to be identical to them.
func (b *Bag) warmRemoval(c *vec.Chunk, lo, hi int) {
	b.warmIndex(c, lo, hi)
	mask, rows := uint32(len(b.index)-1), b.places[:0]
	for _, hash := range b.hashes {
		at := uint32(hash) & mask
		for b.index[at].newest != 0 && b.index[at].hash != uint32(hash) {
			at = (at + 1) & mask
		}
		if oldest := b.index[at].oldest; oldest != 0 {
			rows = append(rows, oldest-1)
		}
	}
	vec.Warm(b.next, rows)
	for _, v := range b.rows.Cols {
		vec.Warm(v.Words, rows)
	}
}

// find returns the entry for row i of c, or the vacant one where it belongs.
func (b *Bag) find(c *vec.Chunk, i int) *bagEntry {
	hash, mask := uint32(c.HashRow(i)), uint32(len(b.index)-1)
	for at := hash & mask; ; at = (at + 1) & mask {
		e := &b.index[at]
		if e.newest == 0 {
			e.hash = hash
			return e
		}
		if e.hash == hash && b.rows.Identical(int(e.newest-1), c, i) {
			return e
		}
	}
}

// indexRest adds to the index the rows that have come since it was last used.
func (b *Bag) indexRest() {
	if 2*(b.entries+b.rows.N-len(b.next)) >= len(b.index) {
		b.resetIndex()
	}
	from := len(b.next)
	b.next = vec.Extended(b.next, b.rows.N)
	for row := from; row < b.rows.N; row++ {
		if (row-from)%warmRows == 0 && b.rows.N-row > 2 && vec.Cold(b.index) {
			b.warmIndex(b.rows, row, min(row+warmRows, b.rows.N))
		}
		if b.gone.has(row) {
			continue
		}
		e := b.find(b.rows, row)
		if e.newest == 0 {
			b.entries++
		}
		if e.oldest == 0 {
			e.oldest = int32(row + 1)
		} else {
			b.next[e.newest-1] = int32(row + 1)
		}
		e.newest = int32(row + 1)
	}
}

// resetIndex empties the index, with room for as many rows again as there are.
func (b *Bag) resetIndex() {
	size := 1 << bits.Len(uint(4*(b.live+minGarbage)))
	if size > len(b.index) || 4*size < len(b.index) {
		b.index = vec.Zeros[bagEntry](size)
	} else {
		clear(b.index)
	}
	b.entries, b.next = 0, b.next[:0]
}

func (b *Bag) pack() {
	packed := b.spare
	if packed == nil {
		packed = vec.NewChunk(b.rows.Types())
	}
	packed.Reset()
	b.picked = b.gone.appendOthers(b.picked[:0], 0, b.rows.N)
	packed.AppendRows(b.rows, b.picked)
	b.spare = b.rows
	if b.pinned || b.rows.N > 4*vec.ChunkRows {
		b.spare, b.picked, b.next = nil, nil, nil
	}
	b.rows, b.gone, b.pinned = packed, b.gone[:0], false
	b.resetIndex()
	for _, l := range b.lookups {
		l.reset()
	}
}

// Contents returns the rows, oldest first. They are good until the bag changes.
func (b *Bag) Contents() *vec.Chunk {
	if b.live == b.rows.N {
		return b.rows
	}
	b.picked = b.gone.appendOthers(b.picked[:0], 0, b.rows.N)
	b.view.Gather(b.rows, b.picked)
	return b.view
}

// Snapshot writes the rows.
func (b *Bag) Snapshot(w *snap.Writer) { w.Chunk(b.Contents()) }

// Restore reads rows into an empty bag.
func (b *Bag) Restore(r *snap.Reader) {
	b.rows = r.Chunk(b.rows.Types())
	b.live = b.rows.N
}

// Pin returns the rows as they are now. It counts as a change of the bag, but
// the result may be read by another goroutine while the bag goes on changing.
func (b *Bag) Pin() *Pinned {
	b.pinned = true
	p := &Pinned{gone: slices.Clone(b.gone), live: b.live}
	p.rows.View(b.rows, 0, b.rows.N)
	return p
}

// Pinned is the rows of a bag at one moment.
type Pinned struct {
	rows vec.Chunk
	gone flags
	live int

	at     int
	picked []int32
	out    *vec.Chunk
}

// Len returns the number of rows.
func (p *Pinned) Len() int { return p.live }

// Reader returns an independent reader of the given columns, from the first row.
func (p *Pinned) Reader(columns []int) *Pinned {
	r := &Pinned{gone: p.gone, live: p.live}
	r.rows.Pick(&p.rows, columns)
	return r
}

// Next returns more rows, oldest first and good until the next call, or nil at
// the end.
func (p *Pinned) Next() *vec.Chunk {
	if p.out == nil {
		p.out = vec.NewChunk(p.rows.Types())
	}
	for p.at < p.rows.N {
		end := min(p.at+vec.ChunkRows, p.rows.N)
		p.picked, p.at = p.gone.appendOthers(p.picked[:0], p.at, end), end
		if len(p.picked) > 0 {
			p.out.Gather(&p.rows, p.picked)
			return p.out
		}
	}
	return nil
}
