package cql

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/keyword"
)

// QuoteIdent returns name as SQL writes it: in double quotes, unless it reads
// back as itself without them. It agrees with PostgreSQL's quote_ident.
func QuoteIdent(name string) string { return keyword.Quote(name) }

func doubleQuote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// QuoteString returns text as a string constant.
func QuoteString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// ColumnName is the name that PostgreSQL gives the output column of an expression
// without an alias. That of a scalar subquery which selects a star depends on the
// catalog, and is "?column?" here.
func ColumnName(x Expr) string {
	if name, _ := columnName(x); name != "" {
		return name
	}
	return "?column?"
}

// columnName also reports whether the name is firm. One that is not gives way to
// the name of a cast or CASE around it.
func columnName(x Expr) (name string, firm bool) {
	switch x := x.(type) {
	case *ColumnRef:
		if len(x.Parts) > 0 {
			return x.Parts[len(x.Parts)-1], true
		}
	case *Field:
		if !x.Star {
			return x.Name, true
		}
	case *Index:
		return columnName(x.X)
	case *Slice:
		return columnName(x.X)
	case *Collate:
		return columnName(x.X)
	case *Call:
		return x.Name.Name, true
	case *Array:
		return "array", true
	case *Row:
		return "row", true
	case *Cast:
		return firmNameOr(x.X, x.Type.Name)
	case *Case:
		return firmNameOr(x.Else, "case")
	case *Subquery:
		if x.Kind == ScalarSubquery {
			return firstColumnName(x.Query), true
		}
		return strings.ToLower(string(x.Kind)), true
	}
	return "", false
}

func firmNameOr(x Expr, fallback string) (string, bool) {
	if name, firm := columnName(x); firm {
		return name, true
	}
	return fallback, false
}

func firstColumnName(q *Query) string {
	switch body := q.Body.(type) {
	case *Values:
		return "column1"
	case *SetOp:
		return firstColumnName(body.Left)
	case *StreamOp:
		if body.Op == Changes {
			return "op"
		}
		return firstColumnName(body.Query)
	case *Select:
		if len(body.Items) > 0 && body.Items[0].Alias != "" {
			return body.Items[0].Alias
		} else if len(body.Items) > 0 {
			return ColumnName(body.Items[0].Expr)
		}
	}
	return "?column?"
}
