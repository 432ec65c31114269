package jsonpath

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

// maxSteps bounds a search. Descendants of descendants multiply without limit.
const maxSteps = 50_000_000

var (
	errEnough = errors.New("jsonpath: one item is enough")
	errSteps  = sqlerr.New(sqlerr.ProgramLimitExceeded, "the jsonpath takes too long for this document")
)

// search is one run of a path.
type search struct {
	strict              bool
	document, variables []byte
	steps               int
}

// place is where in the document a node is run.
type place struct {
	current []byte
	// last is the last subscript of the array that is being subscripted.
	last int
	// loose is set after .**, where whatever an item lacks is no error.
	loose bool
	// silent is set where an error in the data is not raised.
	silent bool
}

// receiver takes the items of a node. Those that follow .** are loose.
type receiver func(item []byte, loose bool) error

// Query returns the items that a path finds in a document, and on an error those so far.
// variables is an object, or nil if they are all null.
func (p *Path) Query(document, variables []byte, silent bool) ([][]byte, error) {
	s := search{strict: p.strict, document: document, variables: variables}
	return s.items(p.root, place{silent: silent}, false)
}

// Exists reports whether a path finds any item.
func (p *Path) Exists(document, variables []byte, silent bool) (bool, error) {
	s := search{strict: p.strict, document: document, variables: variables}
	return s.exists(p.root, place{silent: silent})
}

// Suppressible reports whether an error comes from the document's data, so that a
// predicate takes it for unknown and a silent search ignores it.
func Suppressible(err error) bool { return err != nil && sqlerr.From(err).Code[:2] == "22" }

func (s *search) items(n *node, at place, unwrap bool) (items [][]byte, err error) {
	err = s.run(n, at, func(item []byte, _ bool) error {
		if unwrap && !s.strict && jsonb.KindOf(item) == jsonb.Array {
			items = slices.AppendSeq(items, jsonb.Elements(item))
		} else {
			items = append(items, item)
		}
		return nil
	})
	return items, err
}

func (s *search) exists(n *node, at place) (bool, error) {
	if s.strict {
		items, err := s.items(n, at, false)
		return len(items) > 0, err
	}
	err := s.run(n, at, func([]byte, bool) error { return errEnough })
	if errors.Is(err, errEnough) {
		return true, nil
	}
	return false, err
}

func (s *search) spend(steps int) error {
	if s.steps += steps; s.steps > maxSteps {
		return errSteps
	}
	return nil
}

func (s *search) run(n *node, at place, give receiver) error {
	switch {
	case n.op == opRoot:
		return give(s.document, at.loose)
	case n.op == opCurrent:
		return give(at.current, at.loose)
	case n.op == opLast:
		return give(strconv.AppendInt(nil, int64(at.last), 10), at.loose)
	case n.op == opConstant:
		return give([]byte(n.text), at.loose)
	case n.op == opVariable && s.variables == nil:
		return give([]byte("null"), at.loose)
	case n.op == opVariable:
		if v := jsonb.Field(s.variables, []byte(n.text), true); v != nil {
			return give(v, at.loose)
		}
		return sqlerr.New(sqlerr.UndefinedObject, "could not find jsonpath variable %q", n.text)
	case n.isPredicate():
		t, err := s.test(n, at)
		if err != nil {
			return err
		}
		return give([]byte([]string{no: "false", unknown: "null", yes: "true"}[t]), at.loose)
	case n.priority() == prefix:
		return s.sign(n, at, give)
	case n.priority() < prefix:
		return s.arithmetic(n, at, give)
	}
	unwraps := !s.strict && (n.op == opKey || n.op == opMembers || n.op == opFilter || n.op == opMethod && n.text != "type" && n.text != "size")
	return s.run(n.left, at, func(item []byte, loose bool) error {
		a := access{search: s, node: n, at: at, loose: loose, to: give}
		if unwraps && jsonb.KindOf(item) == jsonb.Array {
			return eachChild(item, a.apply)
		}
		return a.apply(item)
	})
}

// eachChild visits an array's elements or an object's values.
func eachChild(v []byte, visit func([]byte) error) error {
	switch jsonb.KindOf(v) {
	case jsonb.Array:
		for element := range jsonb.Elements(v) {
			if err := visit(element); err != nil {
				return err
			}
		}
	case jsonb.Object:
		for _, value := range jsonb.Members(v) {
			if err := visit(value); err != nil {
				return err
			}
		}
	default:
	}
	return nil
}

// access is an accessor that is applied to the items on its left.
type access struct {
	*search
	node  *node
	at    place
	loose bool
	to    receiver
}

func (a access) give(item []byte) error { return a.to(item, a.loose) }

// lacks returns an error of structure, where the mode has those.
func (a access) lacks(code sqlerr.Code, format string, args ...any) error {
	if !a.strict || a.loose {
		return nil
	}
	return sqlerr.New(code, format, args...)
}

func (a access) apply(item []byte) error {
	if err := a.spend(1 + len(item)/64); err != nil {
		return err
	}
	switch n, kind := a.node, jsonb.KindOf(item); {
	case n.op == opKey && kind != jsonb.Object:
		return a.lacks(sqlerr.JSONMemberNotFound, "jsonpath member accessor can only be applied to an object")
	case n.op == opKey:
		if v := jsonb.Field(item, []byte(n.text), true); v != nil {
			return a.give(v)
		}
		return a.lacks(sqlerr.JSONMemberNotFound, "JSON object does not contain key %q", n.text)
	case n.op == opMembers && kind != jsonb.Object:
		return a.lacks(sqlerr.JSONObjectNotFound, "jsonpath wildcard member accessor can only be applied to an object")
	case n.op == opMembers, n.op == opElements && kind == jsonb.Array:
		return eachChild(item, a.give)
	case (n.op == opElements || n.op == opSubscripts) && kind != jsonb.Array && a.strict:
		return a.lacks(sqlerr.JSONArrayNotFound, "jsonpath array accessor can only be applied to an array")
	case n.op == opElements:
		return a.give(item)
	case n.op == opSubscripts && kind != jsonb.Array:
		return a.subscripts([][]byte{item})
	case n.op == opSubscripts:
		return a.subscripts(slices.Collect(jsonb.Elements(item)))
	case n.op == opDescendants:
		return a.descend(item, 0)
	case n.op == opFilter:
		if t, err := a.test(n.right, place{current: item, last: a.at.last, loose: a.loose}); t != yes {
			return err
		}
		return a.give(item)
	}
	return a.method(item)
}

func (a access) descend(item []byte, level int) error {
	first, last := a.node.levels[0], a.node.levels[1]
	if err := a.spend(1 + len(item)/64); err != nil {
		return err
	}
	if level >= first || first == lastLevel && last == lastLevel && level > 0 && jsonb.KindOf(item) < jsonb.Array {
		// PostgreSQL forgets an error that it has not raised, if the starting item has others to try.
		forgets := a.at.silent && level == 0 && jsonb.KindOf(item) >= jsonb.Array
		if err := a.to(item, true); err != nil && (!forgets || !Suppressible(err)) {
			return err
		}
	}
	if level >= last {
		return nil
	}
	return eachChild(item, func(child []byte) error { return a.descend(child, level+1) })
}

func (a access) subscripts(elements [][]byte) error {
	at := place{current: a.at.current, last: len(elements) - 1, loose: a.loose, silent: a.at.silent}
	for _, r := range a.node.ranges {
		from, err := a.subscript(r[0], at)
		to := from
		if err == nil && r[1] != nil {
			to, err = a.subscript(r[1], at)
		}
		if err == nil && (from < 0 || from > to || to > at.last) {
			err = a.lacks(sqlerr.InvalidJSONSubscript, "jsonpath array subscript is out of bounds")
		}
		for i := max(from, 0); err == nil && i <= min(to, at.last); i++ {
			err = a.give(elements[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *search) subscript(n *node, at place) (int, error) {
	items, err := s.items(n, at, false)
	if err != nil {
		return 0, err
	}
	if d, ok := onlyNumber(items); ok {
		if i, ok := d.Trunc(0).Int64(); ok && i == int64(int32(i)) {
			return int(i), nil
		}
	}
	return 0, sqlerr.New(sqlerr.InvalidJSONSubscript, "jsonpath array subscript is not a single number within the range of integer")
}

func numberOf(item []byte) (numeric.Decimal, bool) {
	d, err := numeric.Parse(item)
	return d, err == nil
}

func onlyNumber(items [][]byte) (numeric.Decimal, bool) {
	if len(items) != 1 {
		return numeric.Decimal{}, false
	}
	return numberOf(items[0])
}

func (a access) method(item []byte) error {
	d, isNumber := numberOf(item)
	switch name, kind := a.node.text, jsonb.KindOf(item); {
	case name == "type":
		return a.give([]byte(quoted(kind.String())))
	case name == "size" && kind == jsonb.Array:
		return a.give(strconv.AppendInt(nil, int64(jsonb.Len(item)), 10))
	case name == "size" && a.strict:
		return a.lacks(sqlerr.JSONArrayNotFound, "jsonpath item method .size() can only be applied to an array")
	case name == "size":
		return a.give([]byte("1"))
	case name == "double":
		if kind == jsonb.String {
			d, isNumber = numberOf(jsonb.Unquote(item))
			d = numeric.FromFloat64(d.Float64())
		}
		isNumber = isNumber && d.IsFinite() && !math.IsInf(d.Float64(), 0)
	case name == "abs":
		d = d.Abs()
	case name == "floor":
		d = d.Floor()
	default:
		d = d.Ceil()
	}
	if !isNumber {
		return sqlerr.New(sqlerr.NonNumericJSONItem, "jsonpath item method .%s() can only be applied to a numeric value", a.node.text)
	}
	return a.give(d.AppendText(nil))
}

func (s *search) sign(n *node, at place, give receiver) error {
	items, err := s.items(n.right, at, true)
	for i := 0; err == nil && i < len(items); i++ {
		d, ok := numberOf(items[i])
		if !ok {
			return sqlerr.New(sqlerr.JSONNumberNotFound, "operand of unary jsonpath operator %s is not a numeric value", n.op)
		}
		if n.op == "-" {
			d = d.Neg()
		}
		err = give(d.AppendText(nil), at.loose)
	}
	return err
}

func (s *search) arithmetic(n *node, at place, give receiver) error {
	left, err := s.items(n.left, at, true)
	if err != nil {
		return err
	}
	right, err := s.items(n.right, at, true)
	if err != nil {
		return err
	}
	x, leftOK := onlyNumber(left)
	y, rightOK := onlyNumber(right)
	switch {
	case !leftOK || !rightOK:
		return sqlerr.New(sqlerr.SingletonJSONItemRequired, "an operand of jsonpath operator %s is not a single numeric value", n.op)
	case n.op == "+":
		x, err = x.Add(y).Checked()
	case n.op == "-":
		x, err = x.Sub(y).Checked()
	case n.op == "*":
		x, err = x.Mul(y).Checked()
	case n.op == "/":
		x, err = x.Div(y)
	default:
		x, err = x.Mod(y)
	}
	if err != nil {
		return err
	}
	return give(x.AppendText(nil), at.loose)
}
