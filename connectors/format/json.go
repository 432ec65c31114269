package format

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
)

// maxNames bounds the member names that a block remembers.
const maxNames = 4096

// errSyntax stands for any fault in an object's syntax, until CheckObject says which.
var errSyntax = sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type json")

// ColumnName returns a name from a file as SQL would fold it, so that it needs no quotes.
func ColumnName(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.ToValidUTF8(name, "?")), "_"))
}

// members finds the columns of objects' members.
type members struct {
	byName, byFoldedName map[string]target
	// last has the members of the last object, which the next is likely to repeat.
	last []member
	// objects counts those that have been begun.
	objects int64
}

// target is the column of a name, or nil if it has none.
type target struct {
	*column
	// folded is set if the name differs from the column's in case or spaces.
	folded bool
}

type member struct {
	// lead is all that lies between the value before, or the brace, and this one.
	lead []byte
	target
}

func (m *members) index(columns []column) {
	m.byName, m.byFoldedName = map[string]target{}, map[string]target{}
	for i := len(columns) - 1; i >= 0; i-- {
		c := &columns[i]
		if c.Member == "" {
			c.Member = c.Name
		}
		m.byName[c.Member], m.byFoldedName[ColumnName(c.Member)] = target{column: c}, target{c, true}
	}
}

func (m *members) find(name []byte) target {
	t, ok := m.byName[string(name)]
	if !ok {
		if t = m.byFoldedName[ColumnName(string(name))]; len(m.byName) < maxNames {
			m.byName[string(name)] = t
		}
	}
	return t
}

// CheckObject returns an error unless text is one JSON object.
func CheckObject(text []byte) error {
	if err := jsonb.Validate(text); err != nil {
		return err
	}
	if kind := jsonb.KindOf(text); kind != jsonb.Object {
		return sqlerr.New(sqlerr.InvalidParameterValue, "expected a JSON object, but found a JSON %s", kind)
	}
	return nil
}

// parseObjects parses a block of JSON.
func (b *block) parseObjects() {
	// owed is the line breaks that the rows so far are taken to end in, but have not shown.
	owed, counted, limit := 0, 0, 0
	account := func(at int) {
		b.skipLines(b.rows.N, b.countLines(counted, at)-owed)
		owed, counted = 0, at
	}
	for at := 0; at < len(b.data) && b.fault == nil; {
		if b.layout.separates(b.data[at]) {
			at++
			continue
		}
		if at >= limit {
			limit = b.layout.limit(b.data, at)
		}
		account(at)
		next, bad := b.parseObject(b.data[:limit], at)
		if bad.err == nil {
			owed = 1
		} else {
			b.refuse(bad, 0)
		}
		if at = next; b.layout != Spread {
			counted = at
		}
	}
	account(len(b.data))
}

// parseObject adds a row for the object at start, or else says what is wrong with it.
// It returns where to go on. data must have slack.
func (b *block) parseObject(data []byte, start int) (int, fault) {
	b.makeRoom(1)
	next, bad := b.parseMembers(data, start)
	if bad.err == nil {
		return next, bad
	}
	b.clearNulls(b.rows.N, b.rows.N+1)
	next = valueEnd(data, start)
	text := data[start:next]
	if b.o.Recode != nil && !utf8.Valid(text) {
		if recoded, ok := b.o.Recode(text); ok {
			if _, bad = b.parseObject(append(make([]byte, 0, len(recoded)+slack), recoded...), 0); bad.err != nil {
				bad.row = text
			}
			return next, bad
		}
	}
	if err := CheckObject(text); err != nil {
		if bad = (fault{err: err}); b.layout != Spread {
			next = len(data)
		}
	}
	bad.row = bytes.TrimRight(data[start:next], jsonSpace)
	return next, bad
}

func (b *block) parseMembers(data []byte, at int) (int, fault) {
	if data[at] != '{' {
		return 0, fault{err: errSyntax}
	}
	m, filled := &b.members, 0
	m.objects++
	at++
	for i := 0; ; i = min(i+1, maxNames) {
		if i == len(m.last) || !bytes.HasPrefix(data[at:], m.last[i].lead) {
			if end := jsonb.SkipSpace(data, at); end < len(data) && data[end] == '}' {
				b.finishObject(filled)
				return end + 1, fault{}
			}
			if err := b.learnMember(i, data, at); err != nil {
				return 0, fault{err: err}
			}
		}
		t, start := m.last[i].target, jsonb.SkipSpace(data, at+len(m.last[i].lead))
		if start == len(data) {
			return 0, fault{err: errSyntax}
		}
		c := t.column
		switch {
		case c == nil:
		case c.filledBy != m.objects:
			c.filledBy, c.folded = m.objects, t.folded
			filled++
		case t.folded && !c.folded:
			c = nil // the column's very name counts for more
		case c.out != nil && len(c.out.Nulls) > 0:
			c.folded, c.out.Nulls[b.rows.N] = t.folded, false
		default:
			c.folded = t.folded
		}
		if at = b.quickMember(c, data, start); at > 0 {
			continue
		}
		at = valueEnd(data, start)
		if err := b.storeMember(c, data[start:at]); err != nil {
			return 0, fault{err: err, column: c, value: bytes.Trim(data[start:at], `"`)}
		}
	}
}

// learnMember reads the name of an object's member number i, which follows position at.
func (b *block) learnMember(i int, data []byte, at int) error {
	start := jsonb.SkipSpace(data, at)
	if i > 0 {
		if start == len(data) || data[start] != ',' {
			return errSyntax
		}
		start = jsonb.SkipSpace(data, start+1)
	}
	if start == len(data) || data[start] != '"' {
		return errSyntax
	}
	end := valueEnd(data, start)
	colon := jsonb.SkipSpace(data, end)
	if colon == len(data) || data[colon] != ':' || jsonb.Validate(data[start:end]) != nil {
		return errSyntax
	}
	m, name := &b.members, jsonb.Unquote(data[start:end])
	t := m.find(name)
	if t.column == nil && b.o.Stranger != nil {
		return b.o.Stranger(string(name))
	}
	if i == len(m.last) {
		m.last = append(m.last, member{})
	}
	m.last[i] = member{append(m.last[i].lead[:0], data[at:colon+1]...), t}
	return nil
}

// finishObject ends a row, of which some columns have been filled.
func (b *block) finishObject(filled int) {
	for i := 0; filled < len(b.columns) && i < len(b.columns); i++ {
		if c := &b.columns[i]; c.filledBy != b.members.objects && c.out != nil {
			c.set(b.rows.N, types.Null)
			c.absent = append(c.absent, int32(b.rows.N))
		}
	}
	b.rows.N++
}

// quickMember reads the value at start by its column's quick path. It returns the
// value's end, or 0 if it declines.
func (b *block) quickMember(c *column, data []byte, start int) int {
	padded, quoted := data[:cap(data)], data[start] == '"'
	var word int64
	var end int
	switch {
	case quoted && (c == nil || c.path == textPath || c.path == skipPath):
		end = start + 1
		for more := 8; more == 8 && end < len(data); end += more {
			more = plainBytes(load(padded, int32(end)), '\\'*ones, '"'*ones)
		}
		switch text := padded[start+1 : end]; {
		case end >= len(data) || data[end] != '"':
			return 0
		case c == nil || c.out == nil:
			return end + 1
		case int64(len(text)) > c.quick.limit:
			return 0
		default:
			word, end = c.out.Store(text), end+1
		}
	case c == nil || c.path < integerPath || quoted != (c.path >= datePath):
		return 0
	case quoted:
		word, end = c.quickWord((*window)(padded[start+1:]), b.o.Time.Zone)
		if end += start + 2; end == start+2 || end > len(data) || data[end-1] != '"' {
			return 0
		}
	default:
		word, end = c.quickWord((*window)(padded[start:]), nil)
		if end += start; end == start || end >= len(data) || data[end-1] == '.' || !endsScalar(data[end]) {
			return 0
		}
	}
	c.words[b.rows.N] = word
	return end
}

// storeMember checks a value, and gives it to c if that is a column that is kept.
func (b *block) storeMember(c *column, text []byte) (err error) {
	if err := jsonb.Validate(text); err != nil || c == nil || c.out == nil {
		return err
	}
	var v types.Value
	switch kind := jsonb.KindOf(text); {
	case c.Parse != nil && kind == jsonb.String:
		if b.text, err = jsonb.AppendText(b.text[:0], text); err == nil {
			v, err = c.Parse(b.held, b.text)
		}
	case c.Parse != nil && kind != jsonb.Null && !c.AlwaysParse:
		v, err = c.Parse(b.held, text)
	default:
		v, err = types.FromJSON(b.held, c.Type, text, b.o.Time.Zone.Location())
	}
	if err == nil {
		c.set(b.rows.N, v)
	}
	return err
}
