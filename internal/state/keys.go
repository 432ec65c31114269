// Package state has the containers that operators keep their rows in. All are
// flat arrays without pointers, so the garbage collector never walks them, and
// none lets a hash or a slot number decide the order of its contents.
package state

import (
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Keys gives each distinct key a small number, its slot, by which other state
// is indexed. Keys are equal as in GROUP BY: 1.0 is 1.00, and null is a key.
// A freed slot is used again.
type Keys struct {
	table []keyEntry // open addressing, at most half full
	rows  *vec.Chunk // canonical keys, by slot
	free  []int32

	canonical vec.Chunk
	rewritten []*vec.Vector
	hashes    []uint64
	described []keyEntry
	buf       []byte
}

// keyEntry is a place in the table. A key that is one word is its own digest,
// and is found without a look at the stored rows.
type keyEntry struct {
	digest int64
	slot   int32
	form   keyForm
}

type keyForm uint8

const (
	vacant keyForm = iota
	wordKey
	hashedKey
)

const (
	minTable = 16
	// sparseTable is the size below which a table is kept an eighth full: it fits
	// the cache anyway, and a second probe is a mispredicted branch.
	sparseTable = 1 << 14
)

// NewKeys returns an empty set of keys with columns of the given types.
func NewKeys(ts []types.Type) *Keys {
	return &Keys{table: make([]keyEntry, minTable), rows: vec.NewChunk(ts), rewritten: vec.NewChunk(ts).Cols}
}

// Len returns the number of keys.
func (k *Keys) Len() int { return k.rows.N - len(k.free) }

// Cap returns a number above every slot.
func (k *Keys) Cap() int { return k.rows.N }

// Rows returns the keys by slot, each in its canonical form.
func (k *Keys) Rows() *vec.Chunk { return k.rows }

// Size returns the bytes that the keys take.
func (k *Keys) Size() int { return 16*len(k.table) + k.rows.Size() }

// Reset forgets all keys, so that slots count from 0 again, in order of first
// appearance until one is freed.
func (k *Keys) Reset() {
	if len(k.table) > max(64*k.rows.N, 1024) {
		k.table, k.rows, k.free = make([]keyEntry, minTable), vec.NewChunk(k.rows.Types()), nil
		return
	}
	clear(k.table)
	k.rows.Reset()
	k.free = k.free[:0]
}

// Assign returns the slot of each row of keys, in dst's memory if there is
// room. New keys are added.
func (k *Keys) Assign(keys *vec.Chunk, dst []int32) []int32 { return k.slots(keys, dst, true) }

// Find is like Assign, but gives -1 for a key that is not there.
func (k *Keys) Find(keys *vec.Chunk, dst []int32) []int32 { return k.slots(keys, dst, false) }

func (k *Keys) slots(keys *vec.Chunk, dst []int32, add bool) []int32 {
	dst = vec.Sized(dst, keys.N)
	if keys.N > 2*vec.ChunkRows {
		// What is fetched ahead for so many would have left the cache before its turn.
		var part vec.Chunk
		for lo := 0; lo < keys.N; lo += vec.ChunkRows {
			part.View(keys, lo, min(lo+vec.ChunkRows, keys.N))
			k.slots(&part, dst[lo:], add)
		}
		return dst
	}
	keys = k.canonicalize(keys)
	switch {
	case len(keys.Cols) != 1:
		k.hashes = keys.Hash(k.hashes)
		warm(k.table, k.hashes, dst)
		for i, h := range k.hashes {
			dst[i] = k.slot(keys, i, keyEntry{digest: int64(h), form: hashedKey}, add)
		}
	case keys.Cols[0].HasHeap() || len(keys.Cols[0].Nulls) > 0:
		k.described = vec.Sized(k.described, len(dst))
		k.hashes = vec.Sized(k.hashes, len(dst))
		for i := range dst {
			k.described[i] = describe(keys, i)
			k.hashes[i] = uint64(k.described[i].digest)
		}
		warm(k.table, k.hashes, dst)
		for i, want := range k.described {
			dst[i] = k.slot(keys, i, want, add)
		}
	default:
		k.wordSlots(keys, dst, add)
	}
	return dst
}

func (k *Keys) wordSlots(keys *vec.Chunk, dst []int32, add bool) {
	table := k.table
	warm(table, keys.Cols[0].Words, dst)
	for i, w := range keys.Cols[0].Words[:len(dst)] {
		mask := uint64(len(table) - 1)
		at := vec.HashWord(w) & mask
		for table[at].form != vacant && (table[at].digest != w || table[at].form != wordKey) {
			at = (at + 1) & mask
		}
		if table[at].form != vacant {
			dst[i] = table[at].slot
			continue
		}
		dst[i] = k.slot(keys, i, keyEntry{digest: w, form: wordKey}, add)
		table = k.table
	}
}

// warm fetches the places of some digests, and uses room to list them.
func warm[D int64 | uint64](table []keyEntry, digests []D, room []int32) {
	if !vec.Cold(table) {
		return
	}
	for i, digest := range digests[:len(room)] {
		room[i] = int32(vec.HashWord(int64(digest)) & uint64(len(table)-1))
	}
	vec.Warm(table, room)
}

// describe returns the entry that row i of keys would have, less its slot.
func describe(keys *vec.Chunk, i int) keyEntry {
	if len(keys.Cols) == 1 {
		if v := keys.Cols[0]; !v.IsNull(i) && (v.Words[i] >= 0 || !v.HasHeap()) {
			return keyEntry{digest: v.Words[i], form: wordKey}
		}
	}
	return keyEntry{digest: int64(keys.HashRow(i)), form: hashedKey}
}

func (k *Keys) slot(keys *vec.Chunk, i int, want keyEntry, add bool) int32 {
	mask := uint64(len(k.table) - 1)
	at := vec.HashWord(want.digest) & mask
	for ; k.table[at].form != vacant; at = (at + 1) & mask {
		e := k.table[at]
		if e.digest == want.digest && e.form == want.form &&
			(e.form == wordKey || k.rows.Identical(int(e.slot), keys, i)) {
			return e.slot
		}
	}
	if !add {
		return -1
	}
	if last := len(k.free) - 1; last >= 0 {
		want.slot, k.free = k.free[last], k.free[:last]
		k.rows.SetRow(int(want.slot), keys, i)
	} else {
		want.slot = int32(k.rows.N)
		k.rows.AppendRow(keys, i)
	}
	k.table[at] = want
	if 2*k.Len() > len(k.table) || 8*k.Len() > len(k.table) && len(k.table) < sparseTable {
		k.grow()
	}
	return want.slot
}

func (k *Keys) grow() {
	old := k.table
	k.table = vec.Zeros[keyEntry](2 * len(old))
	mask := uint64(len(k.table) - 1)
	for _, e := range old {
		if e.form == vacant {
			continue
		}
		at := vec.HashWord(e.digest) & mask
		for k.table[at].form != vacant {
			at = (at + 1) & mask
		}
		k.table[at] = e
	}
}

// Free forgets the key that has the given slot.
func (k *Keys) Free(slot int32) {
	mask := uint64(len(k.table) - 1)
	hole := vec.HashWord(describe(k.rows, int(slot)).digest) & mask
	for k.table[hole].slot != slot || k.table[hole].form == vacant {
		if k.table[hole].form == vacant {
			panic("state: a slot was freed twice")
		}
		hole = (hole + 1) & mask
	}
	// Later entries of the run move back, so that no search stops at the hole.
	for at := (hole + 1) & mask; k.table[at].form != vacant; at = (at + 1) & mask {
		if (at-vec.HashWord(k.table[at].digest))&mask >= (at-hole)&mask {
			k.table[hole], hole = k.table[at], at
		}
	}
	k.table[hole] = keyEntry{}
	k.rows.Clear(int(slot))
	k.free = append(k.free, slot)
}

// canonicalize returns keys with equal values made identical.
func (k *Keys) canonicalize(keys *vec.Chunk) *vec.Chunk {
	c := &k.canonical
	c.Cols, c.N = append(c.Cols[:0], keys.Cols...), keys.N
	for col, out := range k.rewritten {
		if !out.Type.HasAliases() {
			continue
		}
		out.Reset()
		for i := range keys.N {
			v := keys.Cols[col].Value(i)
			if !v.Null {
				if cap(k.buf) < 2*len(v.Bytes) {
					k.buf = make([]byte, 0, 4*len(v.Bytes))
				}
				v = types.Canonical(k.buf, out.Type, v)
			}
			out.Append(v)
		}
		c.Cols[col] = out
	}
	return c
}
