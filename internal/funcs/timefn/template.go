package timefn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// maxTemplateSize bounds a template, which takes far more memory once compiled.
const maxTemplateSize = 1 << 20

func registerTemplates(r *funcs.Registry) {
	for _, t := range []types.Type{types.Timestamp, types.TimestampTZ, types.Interval} {
		r.Func("to_char", funcs.Args{t, types.Text}, types.Text, funcs.Prepare(toChar)).Is(funcs.Zoned)
	}
	texts := funcs.Args{types.Text, types.Text}
	r.Func("to_timestamp", texts, types.TimestampTZ, funcs.Prepare(fromChar)).Is(funcs.Zoned)
	r.Func("to_date", texts, types.Date, funcs.Prepare(fromChar)).Is(funcs.Zoned)
}

func compile(pattern []byte) (datetime.Template, error) {
	if len(pattern) > maxTemplateSize {
		return datetime.Template{}, sqlerr.New(sqlerr.ProgramLimitExceeded, "a date template exceeds the limit of 1 MiB")
	}
	return datetime.Compile(string(pattern)), nil
}

func toChar(s *funcs.Site) funcs.Impl {
	z, template := calendar(s, s.Args[0]), remembered(compile)
	return funcs.Append2(func(c *funcs.Call, dst []byte, v types.Value, pattern []byte) ([]byte, error) {
		switch t, err := template(pattern); {
		case err != nil:
			return dst, err
		case len(pattern) == 0 || !datetime.IsFinite(v.Word):
			return dst, funcs.ErrNull
		case c.Args[0].Kind == types.KindInterval:
			return t.AppendInterval(dst, interval(v.Bytes))
		default:
			return t.AppendTimestamp(dst, v.Word, z), nil
		}
	})
}

func fromChar(s *funcs.Site) funcs.Impl {
	z, template := calendar(s, s.Result), remembered(compile)
	return funcs.Try2(func(c *funcs.Call, text, pattern []byte) (int64, error) {
		switch t, err := template(pattern); {
		case err != nil:
			return 0, err
		case c.Result.Kind == types.KindDate:
			return t.ParseDate(text)
		default:
			return t.ParseTimestamp(text, z)
		}
	})
}
