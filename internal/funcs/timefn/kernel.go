package timefn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// ordinaryBits bounds the timestamps and lengths that the vector loops take:
// about a thousand years either way. A sum of a few is finite and in range, so
// the loops need no checks.
const ordinaryBits = 55

func ordinary(words ...int64) bool {
	var beyond uint64
	for _, w := range words {
		beyond |= uint64(w + 1<<ordinaryBits)
	}
	return beyond>>(ordinaryBits+1) == 0
}

// loop computes a word from each ordinary timestamp.
type loop func(out, in []int64)

// withLoop returns code that runs a loop over argument k, and leaves to general
// any batch that is not ordinary. Every other argument must be a constant, and
// general must read those as funcs.TryN does.
func withLoop(general funcs.Impl, k int, fast loop) funcs.Impl {
	impl := general
	impl.Bind = func(s *funcs.Site) funcs.Kernel {
		for other := range s.Args {
			if other != k {
				s.TakeConst(other)
			}
		}
		slow := general.Bind(s)
		return func(c *funcs.Call) {
			if in := c.In[k].Words[:c.N]; ordinary(in...) {
				fast(c.Out.Words[:len(in)], in)
			} else {
				slow(c)
			}
		}
	}
	return impl
}

func shiftLoop(by int64) loop {
	return func(out, in []int64) {
		for i, ts := range in {
			out[i] = ts + by
		}
	}
}

func dateLoop(offset int64) loop {
	return func(out, in []int64) {
		for i, ts := range in {
			out[i] = datetime.FloorDiv(ts+offset, datetime.MicrosPerDay)
		}
	}
}

func timeLoop(offset int64) loop {
	return func(out, in []int64) {
		for i, ts := range in {
			out[i] = datetime.FloorMod(ts+offset, datetime.MicrosPerDay)
		}
	}
}

// binLoop divides only on leaving a bin, since events mostly come in order.
func binLoop(size, origin int64) loop {
	return func(out, in []int64) {
		start := origin
		for i, ts := range in {
			if uint64(ts-start) >= uint64(size) {
				start = ts - datetime.FloorMod(ts-origin, size)
			}
			out[i] = start
		}
	}
}

// subtractTimestamps is the kernel of timestamp - timestamp.
func subtractTimestamps(c *funcs.Call) {
	var buf [16]byte
	a, b := c.In[0].Words[:c.N], c.In[1].Words[:c.N]
	for i := range a {
		iv, err := datetime.Sub(a[i], b[i])
		if err != nil {
			c.Fail(i, err)
			continue
		}
		c.Out.Words[i] = c.Out.Store(iv.Encode(buf[:0]))
	}
}
