// Package stored encodes what an engine keeps on disk: log entries, definitions,
// plans and checkpoints. It decides how syntax trees, functions and plan nodes
// are named there, and leaves plain data to package codec. It is not API.
//
// The names of stored fields and nodes, and the numbers of stored constants, are
// for ever. A new exported field needs no code here.
package stored

import (
	"fmt"
	"sync"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/codec"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

var rules = sync.OnceValue(func() *codec.Codec { return newRules(Native{}) })

func newRules(n Native) *codec.Codec {
	c := codec.New()
	// A syntax tree is stored as SQL, which is a promise already.
	codec.As(c, format[cql.Expr], cql.ParseExpr)
	codec.As(c, format[*cql.Query], parse[*cql.Query])
	codec.As(c, format[*cql.CreateFunction], parse[*cql.CreateFunction])
	codec.As(c, format[*cql.CreateAggregate], parse[*cql.CreateAggregate])
	codec.As(c, format[*cql.CreateRouter], parse[*cql.CreateRouter])
	codec.As(c, format[cql.Statement], parse[cql.Statement])
	codec.As(c, format[*cql.CreateFunction], parse[*cql.CreateFunction])
	codec.As(c, format[*cql.CreateAggregate], parse[*cql.CreateAggregate])
	codec.As(c, format[*cql.CreateRouter], parse[*cql.CreateRouter])
	codec.As(c, func(z *datetime.Zone) (string, error) { return z.Name(), nil }, datetime.LoadZone)
	addPlans(c, n)
	return c
}

// Append appends the encoding of what v points to.
func Append[T any](dst []byte, v *T) ([]byte, error) { return codec.Append(rules(), dst, v) }

// Decode reads what Append wrote. The result shares no memory with data.
func Decode[T any](data []byte) (*T, error) { return codec.Decode[T](rules(), data) }

// DecodeWith is Decode for plans that may call native functions.
func DecodeWith[T any](n Native, data []byte) (*T, error) { return codec.Decode[T](newRules(n), data) }

// Check says whether a value could be stored and read back.
func Check[T any](n Native, v *T) error {
	data, err := Append(nil, v)
	if err == nil {
		_, err = DecodeWith[T](n, data)
	}
	return err
}

func format[N cql.Node](node N) (string, error) { return cql.Format(node), nil }

func parse[S cql.Statement](text string) (none S, err error) {
	parsed, err := cql.Parse(text)
	if err != nil {
		return none, err
	}
	if len(parsed) == 1 {
		if stmt, ok := parsed[0].Statement.(S); ok {
			return stmt, nil
		}
	}
	return none, fmt.Errorf("the stored text is not one %T", none)
}
