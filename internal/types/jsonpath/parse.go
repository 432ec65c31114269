package jsonpath

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/regex"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
)

const (
	lastLevel = math.MaxInt32
	// maxTokens bounds a path, and so the depth of its tree.
	maxTokens = 10_000
	word      = `(?:[^\s?%$.\[\]{}()|&!=<>@#,*:+/\\"-]|\\.)+`
	exponent  = `(?:[eE][+-]?\d+)?`
)

var (
	tokenPattern = regexp.MustCompile(`^(?s:(?:0|[1-9]\d*)(?:\.\d*)?` + exponent + `|\.\d+` + exponent +
		`|\$?"(?:[^"\\]|\\.)*"|\$?` + word + `|&&|\|\||\*\*|[=!<>]=|<>|.)`)
	wordPattern = regexp.MustCompile(`^` + word + `$`)
	escapes     = regexp.MustCompile(`(?s)\\x[[:xdigit:]]{2}|\\.|[\x00-\x1f]`)
	methods     = []string{"type", "size", "abs", "floor", "ceiling", "double"}
)

// parser reads by recursive descent. After its first error it sees only the end.
type parser struct {
	token, rest string
	err         error
	tokens      int
	// filters and subscripts count those that are open.
	filters, subscripts int
}

// Parse reads a path.
func Parse(text string) (*Path, error) {
	p := &parser{rest: text}
	if p.next(); p.token == "" && p.err == nil {
		return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type jsonpath: "%s"`, text)
	}
	path := &Path{strict: !p.accept("lax") && p.accept("strict")}
	path.root = p.operation(1)
	p.expect("")
	return path, p.err
}

func (p *parser) next() (taken string) {
	taken, p.rest = p.token, strings.TrimLeft(p.rest, " \t\n\r\f")
	p.token = tokenPattern.FindString(p.rest)
	p.rest = p.rest[len(p.token):]
	if strings.Contains(p.token, `\x00`) && !strings.Contains(p.token, `\\x00`) {
		p.fail(sqlerr.New(sqlerr.UntranslatableCharacter, "a jsonpath cannot hold a zero byte"))
	}
	if p.tokens++; p.tokens > maxTokens {
		p.fail(sqlerr.New(sqlerr.StatementTooComplex, "a jsonpath can have at most %d tokens", maxTokens))
	}
	return taken
}

func (p *parser) fail(err error) { p.token, p.rest, p.err = "", "", cmp.Or(p.err, err) }

func (p *parser) require(ok bool) {
	switch {
	case ok:
	case p.token == "":
		p.fail(sqlerr.New(sqlerr.SyntaxError, "syntax error at end of jsonpath input"))
	default:
		p.fail(sqlerr.New(sqlerr.SyntaxError, `syntax error at or near "%s" of jsonpath input`, p.token))
	}
}

func (p *parser) accept(token string) bool {
	found := strings.EqualFold(p.token, token)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(token string) { p.require(p.accept(token)) }

// checked returns n, which must be a predicate or must not.
func (p *parser) checked(n *node, predicate bool) *node {
	p.require(n.isPredicate() == predicate)
	return n
}

// operation reads operands with the infix operators of a priority or more between them.
func (p *parser) operation(least int) *node {
	left := p.signed()
	for {
		symbol := op(strings.NewReplacer("<>", "!=", "starts", string(opStarts)).Replace(strings.ToLower(p.token)))
		priority := priorities[symbol]
		if symbol == opLikeRegex {
			priority = comparing
		}
		if priority < least {
			return left
		}
		left = &node{op: symbol, left: p.checked(left, priority < comparing)}
		switch p.next(); symbol {
		case opLikeRegex:
			p.pattern(left)
		case opStarts:
			p.expect("with")
			p.require(len(p.token) > 1 && (p.token[0] == '"' || p.token[0] == '$'))
			left.right = p.primary()
		default:
			left.right = p.checked(p.operation(priority+1), priority < comparing)
		}
	}
}

func (p *parser) pattern(n *node) {
	written := ""
	if n.text = p.quoted(); p.accept("flag") {
		written = p.quoted()
	}
	has := func(flag rune) bool { return strings.ContainsRune(written, flag) }
	n.flags = strings.Map(func(flag rune) rune {
		if has(flag) {
			return flag
		}
		return -1
	}, "ismxq")
	flags := map[[2]bool]string{{false, false}: "p", {false, true}: "n", {true, false}: "s", {true, true}: "w"}[[2]bool{has('s'), has('m')}]
	switch {
	case strings.Trim(written, "ismxq") != "":
		p.fail(sqlerr.New(sqlerr.SyntaxError, "unrecognized flag character in like_regex: %q", written))
	case has('q'):
		flags = "q"
	case has('x'):
		p.fail(sqlerr.Unsupported(`the flag "x" of like_regex`, "Write the pattern without spaces and comments."))
	}
	if has('i') {
		flags += "i"
	}
	var err error
	if n.regex, err = regex.Compile(n.text, flags); err != nil {
		p.fail(err)
	}
}

func (p *parser) signed() *node {
	if p.token != "+" && p.token != "-" {
		return p.accessors(p.primary())
	}
	n := &node{op: op(p.next())}
	n.right = p.checked(p.signed(), false)
	if d, ok := numberOf([]byte(n.right.text)); ok && n.right.op == opConstant {
		if n.op == "-" {
			n.right.text = d.Neg().String()
		}
		return n.right
	}
	return n
}

func (p *parser) enclosed() *node {
	p.expect("(")
	n := p.operation(1)
	p.expect(")")
	return n
}

func (p *parser) primary() *node {
	switch t := p.token; {
	case t == "(":
		n := p.enclosed()
		if n.isPredicate() && p.accept("is") {
			p.expect("unknown")
			return &node{op: opUnknown, left: n}
		}
		return n
	case p.accept("!"):
		p.require(p.token == "(" || strings.EqualFold(p.token, "exists"))
		return &node{op: opNot, right: p.checked(p.primary(), true)}
	case p.accept("exists"):
		return &node{op: opExists, right: p.checked(p.enclosed(), false)}
	case t == "@" && p.filters == 0:
		p.fail(sqlerr.New(sqlerr.SyntaxError, "@ is not allowed in root expressions"))
	case strings.EqualFold(t, "last") && p.subscripts == 0:
		p.fail(sqlerr.New(sqlerr.SyntaxError, "LAST is allowed only in array subscripts"))
	case t == "$" || t == "@" || strings.EqualFold(t, "last"):
		return &node{op: op(strings.ToLower(p.next()))}
	case t == "true" || t == "false" || t == "null":
		return &node{op: opConstant, text: p.next()}
	case strings.HasPrefix(t, "$"):
		p.token = t[1:]
		return &node{op: opVariable, text: p.name()}
	case strings.HasPrefix(t, `"`):
		return &node{op: opConstant, text: quoted(p.quoted())}
	default:
		d, ok := numberOf([]byte(t))
		p.require(ok && d.IsFinite())
		p.next()
		return &node{op: opConstant, text: d.String()}
	}
	return &node{op: opRoot}
}

// quoted reads a string, whose escapes are JavaScript's.
func (p *parser) quoted() string {
	p.require(len(p.token) > 1 && p.token[0] == '"')
	text, err := jsonb.Parse(nil, escapes.ReplaceAllFunc([]byte(cmp.Or(p.next(), `""`)), func(escape []byte) []byte {
		switch last := escape[len(escape)-1]; {
		case len(escape) == len(`\x00`) && escape[1] == 'x':
			return append([]byte(`\u00`), escape[2:]...)
		case last == 'v' || last < ' ':
			s := quoted(strings.Replace(string(last), "v", "\v", 1))
			return []byte(s[1 : len(s)-1])
		case strings.IndexByte(`"\/bfnrtu`, last) >= 0:
			return escape
		}
		return escape[1:]
	}))
	if err != nil {
		p.fail(err)
		return ""
	}
	return string(jsonb.Unquote(text))
}

func (p *parser) name() string {
	if wordPattern.MatchString(p.token) {
		p.token = `"` + p.token + `"`
	}
	return p.quoted()
}

func (p *parser) accessors(n *node) *node {
	for {
		switch {
		case p.accept("."):
			n = p.member(n)
		case p.accept("?"):
			p.filters++
			n = &node{op: opFilter, left: n, right: p.checked(p.enclosed(), true)}
			p.filters--
		case p.accept("["):
			n = p.elements(n)
			p.expect("]")
		default:
			return n
		}
	}
}

func (p *parser) member(of *node) *node {
	switch {
	case p.accept("*"):
		return &node{op: opMembers, left: of}
	case p.accept("**"):
		n := &node{op: opDescendants, left: of, levels: [2]int{0, lastLevel}}
		if p.accept("{") {
			first := p.level()
			if n.levels = [2]int{first, first}; p.accept("to") {
				n.levels[1] = p.level()
			}
			p.expect("}")
		}
		return n
	}
	bare, name := strings.ToLower(p.token), p.name()
	if p.token != "(" {
		return &node{op: opKey, left: of, text: name}
	}
	if bare == "datetime" || bare == "keyvalue" {
		p.fail(sqlerr.Unsupported("the jsonpath method "+bare+"()", "Cast the result in SQL, or use jsonb_each."))
	}
	p.require(slices.Contains(methods, bare))
	p.expect("(")
	p.expect(")")
	return &node{op: opMethod, left: of, text: bare}
}

func (p *parser) level() int {
	if p.accept("last") {
		return lastLevel
	}
	n, err := strconv.ParseInt(p.token, 10, 32)
	p.require(err == nil)
	p.next()
	return int(n)
}

func (p *parser) elements(of *node) *node {
	if p.accept("*") {
		return &node{op: opElements, left: of}
	}
	n := &node{op: opSubscripts, left: of}
	p.subscripts++
	for more := true; more; more = p.accept(",") {
		r := [2]*node{p.checked(p.operation(1), false)}
		if p.accept("to") {
			r[1] = p.checked(p.operation(1), false)
		}
		n.ranges = append(n.ranges, r)
	}
	p.subscripts--
	return n
}
