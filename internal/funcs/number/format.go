package number

import (
	"math"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/number/picture"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

func registerFormats(r *funcs.Registry) {
	toChar := func(t types.Type, write func(p *picture.Picture, dst []byte, v types.Value) []byte) {
		r.Func("to_char", funcs.Args{t, types.Text}, types.Text, withPicture(write)).Is(funcs.Zoned)
	}
	for _, t := range []types.Type{types.Int4, types.Int8} {
		toChar(t, func(p *picture.Picture, dst []byte, v types.Value) []byte {
			return p.AppendDecimal(dst, numeric.FromInt64(v.Word))
		})
	}
	toChar(types.Numeric, func(p *picture.Picture, dst []byte, v types.Value) []byte {
		return p.AppendDecimal(dst, numeric.Decode(v.Bytes))
	})
	toChar(types.Float4, func(p *picture.Picture, dst []byte, v types.Value) []byte {
		return p.AppendFloat(dst, v.Float(), numeric.Float32Digits)
	})
	toChar(types.Float8, func(p *picture.Picture, dst []byte, v types.Value) []byte {
		return p.AppendFloat(dst, v.Float(), numeric.Float64Digits)
	})
	r.Func("to_number", funcs.Args{types.Text, types.Text}, types.Numeric, funcs.Prepare(toNumber)).Is(funcs.Zoned)
}

// lastPicture parses a template again only when it differs from the one before.
type lastPicture struct {
	template string
	picture  *picture.Picture
	err      error
}

func (l *lastPicture) parse(template []byte) (*picture.Picture, error) {
	if l.picture == nil || l.template != string(template) {
		l.template = string(template)
		l.picture, l.err = picture.Parse(l.template)
	}
	return l.picture, l.err
}

func withPicture(write func(*picture.Picture, []byte, types.Value) []byte) funcs.Impl {
	return funcs.Prepare(func(*funcs.Site) funcs.Impl {
		var last lastPicture
		return funcs.Append2(func(c *funcs.Call, dst []byte, v types.Value, template []byte) ([]byte, error) {
			p, err := last.parse(template)
			if err == nil {
				err = checkRange(c.Args[0], v, p)
			}
			if err != nil {
				return nil, err
			}
			return write(p, dst, v), nil
		})
	})
}

// checkRange fails where PostgreSQL computes with an integer that cannot hold the number.
func checkRange(t types.Type, v types.Value, p *picture.Picture) error {
	switch {
	case p.Roman() && !t.IsFloat():
		d := numeric.FromInt64(v.Word)
		if !t.IsInteger() {
			d = numeric.Decode(v.Bytes)
		}
		if !d.IsFinite() {
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert %s to integer", d)
		}
		if n, ok := d.Round(0).Int64(); !ok || n != int64(int32(n)) {
			return sqlerr.New(sqlerr.NumericValueOutOfRange, "integer out of range")
		}
	case p.Shift() > 0 && t == types.Int8:
		return checkShift(v.Word, p.Shift())
	}
	return nil
}

// checkShift fails if a bigint times a power of ten is no bigint.
func checkShift(n int64, places int) error {
	most := int64(math.MaxInt64)
	for range places {
		most /= 10
	}
	if most == 0 || n > most || n < -most {
		return sqlerr.New(sqlerr.NumericValueOutOfRange, "bigint out of range")
	}
	return nil
}

func toNumber(*funcs.Site) funcs.Impl {
	var last lastPicture
	return yielding(func(c *funcs.Call, i int) (decimal, error) {
		p, err := last.parse(c.In[1].Bytes(i))
		switch {
		case err != nil:
			return decimal{}, err
		case last.template == "":
			return decimal{}, funcs.ErrNull
		}
		return p.Read(funcs.String(c.In[0].Bytes(i)))
	})
}
