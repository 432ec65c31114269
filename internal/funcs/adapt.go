package funcs

import (
	"math"
	"unsafe"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Scalar is a Go type in which an adapter passes a SQL value: int64 for any
// word, float64, bool, []byte or string for any bytes, and types.Value for
// anything, nulls included. Arguments point into vectors, strings too: a
// function may return a part of one, but must copy what it keeps.
type Scalar interface {
	int64 | float64 | bool | []byte | string | types.Value
}

// String returns b as a string without copying it. It is good while b is unchanged.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns s as bytes without copying it. They must not be changed.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func reader[T Scalar]() (read func(*vec.Vector, int) T) {
	switch p := any(&read).(type) {
	case *func(*vec.Vector, int) int64:
		*p = func(v *vec.Vector, i int) int64 { return v.Words[i] }
	case *func(*vec.Vector, int) float64:
		*p = func(v *vec.Vector, i int) float64 { return math.Float64frombits(uint64(v.Words[i])) }
	case *func(*vec.Vector, int) bool:
		*p = func(v *vec.Vector, i int) bool { return v.Words[i] != 0 }
	case *func(*vec.Vector, int) []byte:
		*p = (*vec.Vector).Bytes
	case *func(*vec.Vector, int) string:
		*p = func(v *vec.Vector, i int) string { return String(v.Bytes(i)) }
	case *func(*vec.Vector, int) types.Value:
		*p = (*vec.Vector).Value
	}
	return read
}

func writer[T Scalar]() (write func(*Call, int, T)) {
	switch p := any(&write).(type) {
	case *func(*Call, int, int64):
		*p = func(c *Call, i int, x int64) { c.Out.Words[i] = x }
	case *func(*Call, int, float64):
		*p = func(c *Call, i int, x float64) { c.Out.Words[i] = int64(math.Float64bits(x)) }
	case *func(*Call, int, bool):
		*p = func(c *Call, i int, x bool) { c.Out.Words[i] = Bit(x) }
	case *func(*Call, int, []byte):
		*p = (*Call).SetBytes
	case *func(*Call, int, string):
		*p = func(c *Call, i int, x string) { c.SetBytes(i, Bytes(x)) }
	case *func(*Call, int, types.Value):
		*p = (*Call).Set
	}
	return write
}

// Each adapts a function that reads row i of c.In by itself.
func Each[R Scalar](f func(c *Call, i int) (R, error)) Impl {
	write := writer[R]()
	kernel := func(c *Call) {
		for i := range c.N {
			if !c.Wanted(i) {
				c.Out.Words[i] = 0
			} else if result, err := f(c, i); err != nil {
				c.Fail(i, err)
			} else {
				write(c, i, result)
			}
		}
	}
	return Impl{Bind: func(*Site) Kernel { return kernel }, Fallible: true}
}

// AppendEach is [Each] for a function that appends its result to dst, which is
// empty. It must return dst or an extension of it, never an argument's bytes.
func AppendEach(f func(c *Call, dst []byte, i int) ([]byte, error)) Impl {
	return Prepare(func(*Site) Impl {
		var dst []byte
		return Each(func(c *Call, i int) ([]byte, error) {
			result, err := f(c, dst[:0], i)
			if cap(result) > cap(dst) {
				dst = result
			}
			return result, err
		})
	})
}

// TryN adapts a function of any number of arguments, which may fail.
func TryN[R Scalar](f func(c *Call, args []types.Value) (R, error)) Impl {
	return Prepare(func(s *Site) Impl {
		args := make([]types.Value, len(s.Args))
		return Each(func(c *Call, i int) (R, error) { return f(c, c.row(args, i)) })
	})
}

// AppendN adapts a function of any number of arguments, as [AppendEach] does.
func AppendN(f func(c *Call, dst []byte, args []types.Value) ([]byte, error)) Impl {
	return Prepare(func(s *Site) Impl {
		args := make([]types.Value, len(s.Args))
		return AppendEach(func(c *Call, dst []byte, i int) ([]byte, error) { return f(c, dst, c.row(args, i)) })
	})
}

func (c *Call) row(args []types.Value, i int) []types.Value {
	for k, in := range c.In {
		if in == nil {
			args[k] = *c.Consts[k]
		} else {
			args[k] = in.Value(i)
		}
	}
	return args
}

// Try0 adapts a function of no arguments, which may fail.
func Try0[R Scalar](f func(*Call) (R, error)) Impl {
	return Each(func(c *Call, _ int) (R, error) { return f(c) })
}

// Pure1 adapts a function of one argument that cannot fail.
func Pure1[A, R Scalar](f func(A) R) Impl {
	readA := reader[A]()
	return Each(func(c *Call, i int) (R, error) {
		return f(readA(c.In[0], i)), nil
	}).Safe()
}

// Pure2 adapts a function of two arguments that cannot fail.
func Pure2[A, B, R Scalar](f func(A, B) R) Impl {
	readA, readB := reader[A](), reader[B]()
	return Each(func(c *Call, i int) (R, error) {
		return f(readA(c.In[0], i), readB(c.In[1], i)), nil
	}).Safe()
}

// Try1 adapts a function of one argument, which may fail.
func Try1[A, R Scalar](f func(*Call, A) (R, error)) Impl {
	readA := reader[A]()
	return Each(func(c *Call, i int) (R, error) {
		return f(c, readA(c.In[0], i))
	})
}

// Try2 adapts a function of two arguments, which may fail.
func Try2[A, B, R Scalar](f func(*Call, A, B) (R, error)) Impl {
	readA, readB := reader[A](), reader[B]()
	return Each(func(c *Call, i int) (R, error) {
		return f(c, readA(c.In[0], i), readB(c.In[1], i))
	})
}

// Try3 adapts a function of three arguments, which may fail.
func Try3[A, B, C, R Scalar](f func(*Call, A, B, C) (R, error)) Impl {
	readA, readB, readC := reader[A](), reader[B](), reader[C]()
	return Each(func(c *Call, i int) (R, error) {
		return f(c, readA(c.In[0], i), readB(c.In[1], i), readC(c.In[2], i))
	})
}

// Try4 adapts a function of four arguments, which may fail.
func Try4[A, B, C, D, R Scalar](f func(*Call, A, B, C, D) (R, error)) Impl {
	readA, readB, readC, readD := reader[A](), reader[B](), reader[C](), reader[D]()
	return Each(func(c *Call, i int) (R, error) {
		return f(c, readA(c.In[0], i), readB(c.In[1], i), readC(c.In[2], i), readD(c.In[3], i))
	})
}

// Append1 adapts a function of one argument, as [AppendEach] does.
func Append1[A Scalar](f func(*Call, []byte, A) ([]byte, error)) Impl {
	readA := reader[A]()
	return AppendEach(func(c *Call, dst []byte, i int) ([]byte, error) {
		return f(c, dst, readA(c.In[0], i))
	})
}

// Append2 adapts a function of two arguments, as [AppendEach] does.
func Append2[A, B Scalar](f func(*Call, []byte, A, B) ([]byte, error)) Impl {
	readA, readB := reader[A](), reader[B]()
	return AppendEach(func(c *Call, dst []byte, i int) ([]byte, error) {
		return f(c, dst, readA(c.In[0], i), readB(c.In[1], i))
	})
}

// Append3 adapts a function of three arguments, as [AppendEach] does.
func Append3[A, B, C Scalar](f func(*Call, []byte, A, B, C) ([]byte, error)) Impl {
	readA, readB, readC := reader[A](), reader[B](), reader[C]()
	return AppendEach(func(c *Call, dst []byte, i int) ([]byte, error) {
		return f(c, dst, readA(c.In[0], i), readB(c.In[1], i), readC(c.In[2], i))
	})
}

// Append4 adapts a function of four arguments, as [AppendEach] does.
func Append4[A, B, C, D Scalar](f func(*Call, []byte, A, B, C, D) ([]byte, error)) Impl {
	readA, readB, readC, readD := reader[A](), reader[B](), reader[C](), reader[D]()
	return AppendEach(func(c *Call, dst []byte, i int) ([]byte, error) {
		return f(c, dst, readA(c.In[0], i), readB(c.In[1], i), readC(c.In[2], i), readD(c.In[3], i))
	})
}
