package core

import (
	"math/bits"
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Member returns the function that tells whether its argument is IN a list of
// constants. It costs one hash lookup a row.
func Member(list []types.Value) *funcs.Func {
	return strict(funcs.FormFunction, "in", cheap(func(s *funcs.Site) funcs.Kernel {
		set := newValueSet(s.Args[0], list)
		hasNull := slices.ContainsFunc(list, func(v types.Value) bool { return v.Null })
		return func(c *funcs.Call) {
			set.lookUp(c)
			if !hasNull {
				return
			}
			for i, found := range c.Out.Words {
				if found == 0 {
					c.SetNull(i)
				}
			}
		}
	}))
}

// valueSet holds canonical values: those that fit a word in an open hash table,
// and the others in a map.
type valueSet struct {
	t     types.Type
	slots []int64
	used  []bool
	long  map[string]bool
	buf   []byte
}

func newValueSet(t types.Type, list []types.Value) *valueSet {
	size := max(64, 4<<bits.Len(uint(len(list))))
	s := &valueSet{t: t, slots: make([]int64, size), used: make([]bool, size), long: map[string]bool{}, buf: make([]byte, 0, 256)}
	for _, v := range list {
		if v.Null {
			continue
		}
		if w, long := s.key(v); long != nil {
			s.long[string(long)] = true
		} else {
			i := s.slot(w)
			s.slots[i], s.used[i] = w, true
		}
	}
	return s
}

// key returns the word that stands for v, or else its bytes.
func (s *valueSet) key(v types.Value) (int64, []byte) {
	v = types.Canonical(s.buf, s.t, v)
	switch {
	case !s.t.IsBytes():
		return v.Word, nil
	case len(v.Bytes) <= vec.MaxShort:
		return vec.Short(v.Bytes), nil
	}
	return 0, v.Bytes
}

// slot returns where w is, or else where it would go.
func (s *valueSet) slot(w int64) int {
	mask := len(s.slots) - 1
	i := int(vec.HashWord(w)) & mask
	for s.slots[i] != w && s.used[i] {
		i = (i + 1) & mask
	}
	return i
}

func (s *valueSet) lookUp(c *funcs.Call) {
	in, out := c.In[0], c.Out.Words
	if !s.t.HasAliases() && !in.HasHeap() {
		for i, w := range in.Words[:len(out)] {
			out[i] = funcs.Bit(s.used[s.slot(w)])
		}
		return
	}
	for i := range out {
		if !c.Wanted(i) {
			out[i] = 0
		} else if w, long := s.key(in.Value(i)); long != nil {
			out[i] = funcs.Bit(s.long[string(long)])
		} else {
			out[i] = funcs.Bit(s.used[s.slot(w)])
		}
	}
}
