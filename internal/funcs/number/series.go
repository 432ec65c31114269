package number

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
	"github.com/freshet-sql/freshet/internal/vec"
)

var errZeroStep = sqlerr.New(sqlerr.InvalidParameterValue, "step size cannot equal zero")

func registerSeries(r *funcs.Registry) {
	add := func(t types.Type, open func(*funcs.Site) funcs.Generator) {
		r.Set("generate_series", funcs.Args{t, t}, t, open)
		r.Set("generate_series", funcs.Args{t, t, t}, t, open)
	}
	add(types.Int4, func(*funcs.Site) funcs.Generator { return new(integerSeries) })
	add(types.Int8, func(*funcs.Site) funcs.Generator { return new(integerSeries) })
	add(types.Numeric, func(*funcs.Site) funcs.Generator { return new(numericSeries) })
}

type integerSeries struct {
	next, step int64
	// left counts the steps that follow next, since the rows may number 2^64.
	left uint64
	more bool
}

func (s *integerSeries) Start(args []types.Value) error {
	start, stop := args[0].Word, args[1].Word
	*s = integerSeries{next: start, step: 1}
	if len(args) > 2 {
		s.step = args[2].Word
	}
	if s.step == 0 {
		return errZeroStep
	}
	if s.step < 0 {
		start, stop = stop, start
	}
	s.left, s.more = uint64(stop-start)/magnitude(s.step), start <= stop
	return nil
}

func (s *integerSeries) Next(out *vec.Chunk, limit int) (bool, error) {
	for ; s.more && limit > 0; limit-- {
		out.Cols[0].AppendWord(s.next)
		out.N++
		s.next, s.left, s.more = s.next+s.step, s.left-1, s.left > 0
	}
	return s.more, nil
}

type numericSeries struct {
	next, stop, step decimal
	buf              []byte
}

func (s *numericSeries) Start(args []types.Value) error {
	values := [...]decimal{2: numeric.FromInt64(1)}
	for k, arg := range args {
		name := [...]string{"start value", "stop value", "step size"}[k]
		switch values[k] = numeric.Decode(arg.Bytes); {
		case values[k].IsNaN():
			return sqlerr.New(sqlerr.InvalidParameterValue, "%s cannot be NaN", name)
		case values[k].IsInf():
			return sqlerr.New(sqlerr.InvalidParameterValue, "%s cannot be infinity", name)
		}
	}
	if s.next, s.stop, s.step = values[0], values[1], values[2]; s.step.IsZero() {
		return errZeroStep
	}
	return nil
}

func (s *numericSeries) Next(out *vec.Chunk, limit int) (bool, error) {
	for ; s.next.Cmp(s.stop) != s.step.Sign(); s.next = s.next.Add(s.step) {
		if limit--; limit < 0 {
			return true, nil
		}
		s.buf = s.next.Append(s.buf[:0])
		out.Append(types.BytesValue(s.buf))
	}
	return false, nil
}
