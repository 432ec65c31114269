// Package option reads the values of connectors' and formats' options, so that
// all of them report a mistake in the same way. It is not API.
package option

import (
	"slices"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/secret"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// Unknown returns the error for an option of owner that is not among known.
func Unknown(o cql.Option, owner string, known []string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "%s has no option %q", owner, o.Name).
		WithHint("The options are %s.", strings.Join(slices.Sorted(slices.Values(known)), ", ")).
		Suggest(o.Name, known).At(o.Pos())
}

// Invalid returns the error for a value that is not what want describes.
func Invalid(o cql.Option, want string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "option %q must be %s, not %q", o.Name, want, secret.Option(o.Name, o.Value)).At(o.ValueLoc.Pos())
}

// Bool reads true or false, in any of SQL's spellings.
func Bool(o cql.Option) (bool, error) {
	v, err := types.Parse(nil, types.Bool, []byte(o.Value), nil)
	if err != nil {
		return false, Invalid(o, "true or false")
	}
	return v.Bool(), nil
}

// Int reads a whole number from least to most.
func Int(o cql.Option, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(o.Value, 10, 64)
	if err != nil || n < least || n > most {
		return 0, Invalid(o, "a whole number from "+strconv.FormatInt(least, 10)+" to "+strconv.FormatInt(most, 10))
	}
	return n, nil
}

// OneOf reads one of some lower-case words, in any case.
func OneOf(o cql.Option, words ...string) (string, error) {
	word := strings.ToLower(o.Value)
	if !slices.Contains(words, word) {
		return "", Invalid(o, "one of '"+strings.Join(words, "', '")+"'")
	}
	return word, nil
}
