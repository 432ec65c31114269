package cql

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/keyword"
)

// likeOperators spells the operators that are usually written as words.
var likeOperators = map[string]string{"~~": "LIKE", "!~~": "NOT LIKE", "~~*": "ILIKE", "!~~*": "NOT ILIKE"}

// precedenceOf is that of the outermost operator of x, as x is printed.
func precedenceOf(x Expr) precedence {
	switch x := x.(type) {
	case *Logical:
		if x.Op == Or {
			return precOr
		}
		return precAnd
	case *Not:
		if _, ok := asInQuery(x.X); ok {
			return precLike
		}
		return precNot
	case *Is, *IsDistinct:
		return precIs
	case *Between, *InList:
		return precLike
	case *Quantified:
		if _, ok := asInQuery(x); ok {
			return precLike
		}
		return infixPrecedenceOf(x.Op)
	case *Binary:
		return infixPrecedenceOf(x.Op)
	case *Unary:
		if operatorPrecedence(x.Op) == precAdd {
			return precSign
		}
		return precOther
	case *Literal:
		if x.Kind != StringLiteral && strings.HasPrefix(x.Text, "-") {
			return precSign
		}
	case *Collate:
		return precCollate
	case *Cast:
		return precCast
	}
	return precPrimary
}

func infixPrecedenceOf(op string) precedence {
	if _, ok := likeOperators[op]; ok {
		return precLike
	}
	return operatorPrecedence(op)
}

// operand writes x, in parentheses if it binds less tightly than least.
func (p *printer) operand(x Expr, least precedence) *printer {
	return p.parensIf(precedenceOf(x) < least, x)
}

// narrow writes x where only symbolic operators may stand outside parentheses.
func (p *printer) narrow(x Expr) *printer { return p.parensIf(!isNarrow(x), x) }

func isNarrow(x Expr) bool {
	switch x := x.(type) {
	case *Binary:
		return infixPrecedenceOf(x.Op) > precLike && isNarrow(x.Left) && isNarrow(x.Right)
	case *Unary:
		return isNarrow(x.X)
	case *Quantified:
		return false
	}
	return precedenceOf(x) > precCollate
}

// infix writes a left operand and its operator.
func (p *printer) infix(left Expr, op string) *printer {
	prec := infixPrecedenceOf(op)
	if prec <= precLike {
		prec++
	}
	if words, ok := likeOperators[op]; ok {
		op = words
	}
	return p.operand(left, prec).text(" ", op, " ")
}

// inlineQuery writes a query in parentheses, on one line.
func (p *printer) inlineQuery(q *Query) {
	outer := p.inline
	p.inline = true
	p.parens(q)
	p.inline = outer
}

func (x *Literal) format(p *printer) {
	switch x.Kind {
	case NullLiteral:
		p.text("NULL")
	case StringLiteral:
		p.text(QuoteString(x.Text))
	case BitsLiteral:
		p.text(strings.ToUpper(x.Text[:1]), QuoteString(x.Text[1:]))
	default:
		p.text(x.Text)
	}
}

func (x *Param) format(p *printer) { p.text("$").number(int64(x.Number)) }

func (x *ColumnRef) format(p *printer) {
	p.dotted(x.Parts...).textIf(x.Star && len(x.Parts) > 0, ".").textIf(x.Star, "*")
}

func (*Default) format(p *printer) { p.text("DEFAULT") }

func (x *Unary) format(p *printer) {
	switch operatorPrecedence(x.Op) {
	case precAdd:
		// Two minus signs together would start a comment.
		p.text(x.Op).textIf(precedenceOf(x.X) == precSign, " ")
	case precOther:
		p.text(x.Op, " ")
	default:
		p.text("OPERATOR(", x.Op, ") ")
	}
	p.operand(x.X, precSign)
}

func (x *Binary) format(p *printer) { p.infix(x.Left, x.Op).operand(x.Right, precedenceOf(x)+1) }

func (x *Logical) format(p *printer) {
	prec := precedenceOf(x)
	p.operand(x.Left, prec).text(" ", string(x.Op), " ").operand(x.Right, prec+1)
}

func (x *Not) format(p *printer) {
	if in, ok := asInQuery(x.X); ok {
		p.operand(in.Left, precOther).text(" NOT IN ").inlineQuery(in.Query)
		return
	}
	p.text("NOT ").operand(x.X, precNot)
}

func (x *Is) format(p *printer) {
	p.operand(x.X, precOther).text(" IS ").textIf(x.Not, "NOT ").text(string(x.Test))
}

func (x *IsDistinct) format(p *printer) {
	p.operand(x.Left, precOther).text(" IS ").textIf(x.Not, "NOT ").text("DISTINCT FROM ").operand(x.Right, precOther)
}

func (x *Between) format(p *printer) {
	p.operand(x.X, precOther).textIf(x.Not, " NOT").text(" BETWEEN ").textIf(x.Symmetric, "SYMMETRIC ")
	p.narrow(x.Low).text(" AND ").operand(x.High, precOther)
}

func (x *InList) format(p *printer) {
	list(p.operand(x.X, precOther).textIf(x.Not, " NOT"), " IN (", x.List, ")")
}

// asInQuery recognizes x IN (query).
func asInQuery(x Expr) (*Quantified, bool) {
	q, ok := x.(*Quantified)
	return q, ok && q.Op == "=" && !q.All && q.Query != nil
}

func (x *Quantified) format(p *printer) {
	if _, ok := asInQuery(x); ok {
		p.operand(x.Left, precOther).text(" IN ")
	} else {
		p.infix(x.Left, x.Op).textIf(x.All, "ALL ").textIf(!x.All, "ANY ")
	}
	if x.Query != nil {
		p.inlineQuery(x.Query)
	} else {
		p.parens(x.Array)
	}
}

func (x *Subquery) format(p *printer) {
	p.text(string(x.Kind)).textIf(x.Kind == ExistsSubquery, " ").inlineQuery(x.Query)
}

func (x *Case) format(p *printer) {
	p.text("CASE").optExpr(" ", x.Operand)
	for _, when := range x.Whens {
		p.text(" ").node(when)
	}
	p.optExpr(" ELSE ", x.Else).text(" END")
}

func (w When) format(p *printer) { p.text("WHEN ").node(w.Cond).text(" THEN ").node(w.Then) }

func (x *Cast) format(p *printer) {
	t := x.Type
	if l, ok := x.X.(*Literal); ok && l.Kind == StringLiteral && t.Schema == "" && t.Name == "interval" && t.Mods == nil && !t.Array {
		p.text("INTERVAL ").node(l).intervalFields(t.Fields)
		return
	}
	p.operand(x.X, precCast).text("::").node(t)
}

func (x *Collate) format(p *printer) { p.operand(x.X, precCollate).text(" COLLATE ").node(x.Collation) }

func (x *NamedArg) format(p *printer) {
	if _, isKeyword := keyword.Lookup(x.Name); isKeyword {
		p.text(x.Name)
	} else {
		p.name(x.Name)
	}
	p.text(" => ").node(x.Value)
}

func (x *Array) format(p *printer) { list(p.text("ARRAY["), "", x.Elems, "").text("]") }

func (x *Row) format(p *printer) {
	list(p.textIf(len(x.Fields) < 2, "ROW").text("("), "", x.Fields, "").text(")")
}

// container writes what a subscript or a field selection applies to.
func (p *printer) container(x Expr, subscript bool) *printer {
	bare := false
	switch x := x.(type) {
	case *Param, *Index, *Slice:
		bare = true
	case *Subquery:
		bare = x.Kind == ScalarSubquery
	case *Field:
		bare = !x.Star
	case *ColumnRef:
		bare = subscript && !x.Star
	}
	return p.parensIf(!bare, x)
}

func (x *Index) format(p *printer) { p.container(x.X, true).text("[").node(x.Index).text("]") }

func (x *Slice) format(p *printer) {
	p.container(x.X, true).text("[").optExpr("", x.Low).text(":").optExpr("", x.High).text("]")
}

func (x *Field) format(p *printer) { p.container(x.X, false).textIf(x.Star, ".*").optName(".", x.Name) }

func (x *GroupingSet) format(p *printer) {
	p.text(string(x.Kind), " (").groupItems(x.Items, x.Kind == GroupingSets).text(")")
}

// groupItems writes keys. Where the empty set may stand, it is written ().
func (p *printer) groupItems(items []Expr, emptySet bool) *printer {
	for i, item := range items {
		p.textIf(i > 0, ", ")
		if row, ok := item.(*Row); ok && emptySet && len(row.Fields) == 0 {
			p.text("()")
		} else {
			p.node(item)
		}
	}
	return p
}

func (x *Call) format(p *printer) {
	if x.Name.Schema == "" && x.isPlain() && x.formatSpecial(p) {
		return
	}
	p.textIf(x.Semantics != "", string(x.Semantics), " ")
	if x.Name.Schema == "" && (x.Name.Name == "left" || x.Name.Name == "right") {
		p.text(x.Name.Name)
	} else if x.Name.Schema == "" {
		p.nameAvoiding(x.Name.Name, "rollup", "cube", "operator", "istream", "dstream", "rstream", "changes")
	} else {
		p.node(x.Name)
	}
	p.text("(").textIf(x.Star, "*").textIf(x.Distinct, "DISTINCT ")
	for i, arg := range x.Args {
		p.textIf(i > 0, ", ").textIf(x.Variadic && i == len(x.Args)-1, "VARIADIC ").node(arg)
	}
	if x.WithinGroup {
		list(p, ") WITHIN GROUP (ORDER BY ", x.OrderBy, "")
	} else {
		list(p, " ORDER BY ", x.OrderBy, "")
	}
	p.optExpr(") FILTER (WHERE ", x.Filter).text(")")
	opt(p, " OVER ", x.Over)
}

// formatSpecial writes a call whose name is a keyword in that keyword's syntax,
// if its arguments allow.
func (x *Call) formatSpecial(p *printer) bool {
	name, n := x.Name.Name, len(x.Args)
	takesPrecision, isValue := valueFunctions[name]
	switch {
	case isValue && n == 0:
		p.text(strings.ToUpper(name))
	case takesPrecision && n == 1 && isUnsignedInt(x.Args[0]):
		p.text(strings.ToUpper(name)).parens(x.Args[0])
	case name == "extract" && n == 2:
		field, ok := x.Args[0].(*Literal)
		if !ok || field.Kind != StringLiteral {
			return false
		}
		if QuoteIdent(field.Text) == field.Text && len(field.Text) <= maxNameLen {
			p.text("extract(", field.Text)
		} else {
			p.text("extract(").node(field)
		}
		p.text(" FROM ").node(x.Args[1]).text(")")
	case name == "position" && n == 2:
		p.text("position(").narrow(x.Args[1]).text(" IN ").narrow(x.Args[0]).text(")")
	case name == "nullif" && n == 2,
		n > 0 && (name == "coalesce" || name == "greatest" || name == "least" || name == "grouping" || name == "substring" || name == "overlay"):
		list(p.text(name), "(", x.Args, ")")
	default:
		return false
	}
	return true
}

func isUnsignedInt(x Expr) bool {
	l, ok := x.(*Literal)
	return ok && l.Kind == IntLiteral && !strings.HasPrefix(l.Text, "-")
}

func (o OrderItem) format(p *printer) {
	p.node(o.Expr).textIf(o.Desc, " DESC").textIf(o.Nulls != "", " ", string(o.Nulls))
}

func (w *WindowSpec) format(p *printer) {
	if w.Bare {
		p.name(w.Base)
		return
	}
	p.text("(")
	start := p.out.Len()
	space := func() *printer { return p.textIf(p.out.Len() > start, " ") }
	if w.Base != "" {
		p.nameAvoiding(w.Base, windowSpecWords...)
	}
	if w.PartitionBy != nil {
		list(space(), "PARTITION BY ", w.PartitionBy, "")
	}
	if w.OrderBy != nil {
		list(space(), "ORDER BY ", w.OrderBy, "")
	}
	if w.Frame != nil {
		space().node(w.Frame)
	}
	p.text(")")
}

func (f *Frame) format(p *printer) {
	p.text(string(f.Mode), " BETWEEN ").node(f.Start).text(" AND ").node(f.End)
	p.textIf(f.Exclude != "", " EXCLUDE ", string(f.Exclude))
}

var boundWords = [...]string{
	UnboundedPreceding: "UNBOUNDED PRECEDING", Preceding: " PRECEDING", CurrentRow: "CURRENT ROW",
	Following: " FOLLOWING", UnboundedFollowing: "UNBOUNDED FOLLOWING",
}

func (b FrameBound) format(p *printer) {
	if ref, ok := b.Offset.(*ColumnRef); ok && slices.Equal(ref.Parts, []string{"unbounded"}) {
		p.parens(ref)
	} else {
		p.optExpr("", b.Offset)
	}
	p.text(boundWords[b.Kind])
}
