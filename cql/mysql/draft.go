package mysql

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// draft is a statement as TiDB's parser is given it: on one line but for its
// strings, without comments, and with something else for what that parser lacks.
type draft struct {
	text []byte
	// source has the tokens that were written, and starts where each is in text.
	source tokens
	starts []int
	// windows are named by the partition or index hint that stands for them.
	windows map[string]*cql.Windowed
	// params has the number of each parameter, by where it was written.
	params map[int]int
	// tables is how many tokens have been searched for the names of tables.
	tables int
}

func (d *draft) write(t token, text string) {
	if n := len(d.source); n > 0 && d.source[n-1].end != t.start {
		d.text = append(d.text, ' ')
	}
	d.source, d.starts = append(d.source, t), append(d.starts, len(d.text))
	d.text = append(d.text, text...)
}

// token returns the token at an offset of the text.
func (d *draft) token(offset int) token {
	return d.source[max(sort.SearchInts(d.starts, offset+1)-1, 0)]
}

// missingTypes has a stand-in for each column type that TiDB's parser lacks.
var missingTypes = map[string]string{
	"uuid": "char(36)", "inet4": "text", "inet6": "text", "geometry": "blob", "point": "blob", "linestring": "blob", "polygon": "blob",
	"multipoint": "blob", "multilinestring": "blob", "multipolygon": "blob", "geometrycollection": "blob",
}

var parameter = regexp.MustCompile(`^\$\d{1,9}$`)

func (r *reader) write(ts tokens) *draft {
	d, table := &draft{windows: map[string]*cql.Windowed{}, params: map[int]int{}}, ts.key(0) == "create"
	if table { // what follows the columns is about storage
		ts = ts[:min(ts.closing(ts.find("("))+1, len(ts))]
	}
	for i := 0; i < len(ts); i++ {
		t := ts[i]
		text := r.text[t.start:t.end]
		if t.isName() {
			if err := types.CheckText(funcs.Bytes(text)); err != nil {
				fail(t.pos(), sqlerr.From(err))
			}
		}
		switch {
		case t.key == "[":
			text, i = r.lift(d, ts, i)
		case t.key == "?":
			r.marks++
			d.params[t.start] = r.marks
		case t.key[0] == '$' && parameter.MatchString(t.key):
			d.params[t.start], _ = strconv.Atoi(t.key[1:])
			text = "?"
		case !table:
		case t.key == "collate":
			text, i = " ", i+1
		case t.key == "character" && ts.key(i+1) == "set" && ts.key(i+2) != "binary":
			text, i = " ", i+2
		case t.key == "spatial":
			text = " "
		case missingTypes[t.key] != "" && ts[i-1].isName() && (ts.key(i-2) == "," || ts.key(i-2) == "("):
			text = missingTypes[t.key]
		}
		d.write(t, text)
	}
	return d
}

// lift reads the brackets that start at token i. It returns what stands for them,
// and the place of their last token. A partition goes before an alias, and an
// index hint after one.
func (r *reader) lift(d *draft, ts tokens, i int) (string, int) {
	end := i
	for ts.key(end) == "[" {
		end = min(end+ts[end:].find("]")+1, len(ts))
	}
	r.at = ts[i].pos()
	before := i - 2
	for ts.key(before) == "." {
		before -= 2
	}
	r.refuse(ts.key(i-1) == ")" || ts.key(before) == ")" || ts.key(before) == "as" && ts.key(before-1) == ")",
		"a window on a subquery in MySQL's grammar", "Make the subquery a view, and put the window on its name.")
	name := "window " + strconv.Itoa(len(d.windows))
	d.windows[name] = r.windowed(ts[i:end])
	if startsTable(ts.key(before)) {
		return " PARTITION (`" + name + "`) ", end - 1
	}
	return " USE INDEX (`" + name + "`) ", end - 1
}

func startsTable(before string) bool {
	return slices.Contains([]string{"from", "join", "straight_join", ",", "(", "into", "update"}, before)
}

// parse has TiDB's parser read some tokens.
func (r *reader) parse(ts tokens) ast.StmtNode {
	ts.checkDepth()
	r.draft = r.write(ts)
	r.at = ts[0].pos()
	statement, err := parseOne(funcs.String(r.draft.text))
	if err != nil {
		r.syntaxError(err)
	}
	return statement
}

// parseOne guards against the parser's values, which panic past MySQL's limits.
func parseOne(text string) (statement ast.StmtNode, err error) {
	defer func() {
		if recover() != nil {
			err = sqlerr.New(sqlerr.NumericValueOutOfRange, "a number has more digits than MySQL allows")
		}
	}()
	return parser.New().ParseOneStmt(text, "", "")
}

// near finds in a syntax error the rest of the text, or its start and its length.
var near = regexp.MustCompile(`(?s)^line \d+ column \d+ near "(.*)"[^"]*?(?:\(total length (\d+)\))?$`)

func (r *reader) syntaxError(err error) {
	m := near.FindStringSubmatch(strings.TrimSpace(err.Error()))
	if m == nil {
		fail(r.at, sqlerr.New(sqlerr.SyntaxError, "%v", err))
	}
	rest, err := strconv.Atoi(m[2])
	if err != nil {
		rest = len(m[1])
	}
	d := r.draft
	failed, pos := sqlerr.New(sqlerr.SyntaxError, "syntax error at end of input"), d.source[len(d.source)-1].end+1
	if rest > 0 {
		t := d.token(len(d.text) - rest)
		failed, pos = sqlerr.New(sqlerr.SyntaxError, `syntax error at or near "%.60s"`, strings.ToValidUTF8(r.text[t.start:t.end], "?")), t.pos()
	}
	fail(pos, failed.WithHint("The dialect is MySQL's. SET dialect = 'postgres' goes back."))
}
