package funcs

import (
	"errors"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// ErrNull is what a scalar function returns to give a null result.
var ErrNull = errors.New("funcs: the result is null")

// maxResultsSize bounds one call's results for one batch, so that thousands of
// huge values fail their rows instead of exhausting the server's memory.
const maxResultsSize = 1 << 30

var errResultsSize = sqlerr.New(sqlerr.ProgramLimitExceeded, "the results of a function exceed 1 GiB for one batch of rows")

// Site is one place where a function is called.
type Site struct {
	Env *Env
	// Args and Result are the actual types, never pseudo-types.
	Args   []types.Type
	Result types.Type
	// Consts is empty, or has for each argument its value if that is constant.
	Consts []*types.Value

	taken uint64
}

// Const returns argument k if it is a constant other than null.
func (s *Site) Const(k int) (types.Value, bool) {
	if k >= len(s.Consts) || s.Consts[k] == nil || s.Consts[k].Null {
		return types.Null, false
	}
	return *s.Consts[k], true
}

// TakeConst is Const with the promise that, if it succeeds, the kernel will not
// read the argument's vector, which is then never made.
func (s *Site) TakeConst(k int) (types.Value, bool) {
	v, ok := s.Const(k)
	if ok {
		s.taken |= 1 << k
	}
	return v, ok
}

// Taken reports whether the kernel took argument k as a constant.
func (s *Site) Taken(k int) bool { return s.taken>>k&1 != 0 }

// Kernel computes a function for c.N rows, by writing each of c.Out.Words.
//
// Rows that are not [Call.Wanted] may be computed or be given a zero word,
// whichever is quicker, but must have no effect. Their arguments may be zero
// words, even where that is no value of the type.
type Kernel func(c *Call)

// Failure is the error of one row.
type Failure struct {
	Row int32
	Err *sqlerr.Error
}

// Call is a function bound to a site, with the batch that it is working on.
type Call struct {
	Site
	N int
	// In holds N values of each argument that was not taken as a constant.
	In []*vec.Vector
	// Out has N words. For a strict function its nulls are already marked.
	Out *vec.Vector
	// Buf is scratch space that the function may keep from row to row.
	Buf []byte
	// Failures are those of the last Run.
	Failures []Failure

	kernel Kernel
	strict bool
	skip   []bool
}

// NewCall binds f to a site. The caller then sets In and calls Run, batch by batch.
func NewCall(f *Func, site Site) *Call {
	c := &Call{Site: site, In: make([]*vec.Vector, len(site.Args)), Out: vec.New(site.Result), strict: !f.OnNull}
	if f.Bind != nil {
		c.kernel = f.Bind(&c.Site)
	}
	return c
}

// Run computes n rows, and returns a vector that is good until the next Run.
// skip is empty, or marks rows whose results will not be read.
func (c *Call) Run(n int, skip []bool) *vec.Vector {
	c.N, c.skip, c.Failures = n, skip, c.Failures[:0]
	if c.kernel == nil {
		*c.Out = c.In[0].Slice(0, n)
		c.Out.Type = c.Result
		return c.Out
	}
	words := c.Out.Fresh(n)
	if c.strict {
		c.inheritNulls()
	}
	c.kernel(c)
	for i, null := range c.Out.Nulls {
		words[i] &= Bit(null) - 1
	}
	return c.Out
}

func (c *Call) inheritNulls() {
	for _, in := range c.In {
		switch {
		case in == nil || len(in.Nulls) == 0:
		case len(c.Out.Nulls) == 0:
			c.Out.Nulls = append(c.Out.Nulls, in.Nulls[:c.N]...)
		default:
			nulls := c.Out.Nulls
			for i, null := range in.Nulls[:len(nulls)] {
				nulls[i] = Bit(nulls[i])|Bit(null) != 0
			}
		}
	}
}

// Wanted reports whether row i needs a result: the query reaches it, and no
// null argument has settled it.
func (c *Call) Wanted(i int) bool {
	return !c.Out.IsNull(i) && (len(c.skip) == 0 || !c.skip[i])
}

// SetNull makes row i's result null.
func (c *Call) SetNull(i int) {
	c.Out.Nulls = vec.Extended(c.Out.Nulls, c.N)
	c.Out.Nulls[i] = true
}

// SetBytes makes a copy of b row i's result, or fails the row if b is too long.
func (c *Call) SetBytes(i int, b []byte) {
	switch {
	case len(b) <= vec.MaxShort:
		c.Out.Words[i] = vec.Short(b)
	case len(b) > vec.MaxValueSize:
		c.Fail(i, vec.ErrValueSize)
	case len(b) > maxResultsSize-c.Out.Size():
		c.Fail(i, errResultsSize)
	default:
		c.Out.Words[i] = c.Out.Store(b)
	}
}

// Set makes v row i's result.
func (c *Call) Set(i int, v types.Value) {
	switch {
	case v.Null:
		c.SetNull(i)
	case c.Result.IsBytes():
		c.SetBytes(i, v.Bytes)
	default:
		c.Out.Words[i] = v.Word
	}
}

// Fail makes row i's result null, and reports err if the row was wanted.
func (c *Call) Fail(i int, err error) {
	if c.Wanted(i) && !errors.Is(err, ErrNull) {
		c.Failures = append(c.Failures, Failure{Row: int32(i), Err: sqlerr.From(err)})
	}
	c.SetNull(i)
}

// Bit returns the word of a boolean. It compiles without a branch.
func Bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
