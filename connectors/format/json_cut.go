package format

import (
	"bytes"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/types/jsonb"
)

// Layout says how JSON objects lie on lines.
type Layout uint8

// The layouts.
const (
	// OnLines is JSON Lines. No object spans lines, so a broken one spoils only its own.
	OnLines Layout = iota
	// Spread objects may be indented over many lines, and be the elements of an array.
	Spread
)

const jsonSpace = " \t\r\n"

var errOpenArray = badFormat("the JSON array does not end").WithHint("The data may have been cut short.")

// LayoutOf returns the layout of JSON that starts with some text. A first line that
// is left open is merely broken if another object starts the next.
func LayoutOf(text []byte) Layout {
	line, rest, ended := bytes.Cut(bytes.TrimLeft(text, jsonSpace), []byte("\n"))
	switch line = bytes.TrimRight(line, jsonSpace); {
	case bytes.HasPrefix(line, []byte("[")):
		return Spread
	case !ended || line[0] != '{':
		return OnLines
	case line[len(line)-1] == '[' || bytes.ContainsAny(line[len(line)-1:], "{,") && !bytes.HasPrefix(rest, []byte("{")):
		return Spread
	}
	return OnLines
}

// nesting is how far a scan has got into a JSON value. It checks nothing.
type nesting struct {
	depth           int
	quoted, escaped bool
}

// scan returns the end of the value, which is past i, or -1 if data ends first.
func (n *nesting) scan(data []byte, i int) int {
	for start := i; i < len(data); i++ {
		switch c := data[i]; {
		case n.escaped:
			n.escaped = false
		case n.quoted:
			if n.escaped, n.quoted = c == '\\', c != '"' && c != '\n'; !n.quoted && n.depth == 0 {
				return i + 1
			}
		case c == '"':
			n.quoted = true
		case c == '{' || c == '[':
			n.depth++
		case n.depth == 0 && endsScalar(c):
			return max(i, start+1)
		case c == '}' || c == ']':
			if n.depth--; n.depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

func endsScalar(c byte) bool { return c == ',' || c == '}' || c == ']' || jsonb.IsSpace(c) }

// valueEnd returns the end of the JSON value at i, or of the data.
func valueEnd(data []byte, i int) int {
	if end := new(nesting).scan(data, i); end >= 0 {
		return end
	}
	return len(data)
}

// separates reports whether c may stand between two objects.
func (l Layout) separates(c byte) bool {
	const recordSeparator = 0x1e // of RFC 7464
	return jsonb.IsSpace(c) || c == ',' || c == recordSeparator || l == Spread && (c == '[' || c == ']')
}

// wholeObjects is wholeRows for JSON.
func (c *cutter) wholeObjects(data []byte) (end int) {
	if c.layout == OnLines {
		if i := bytes.LastIndexByte(data[c.scanned:], '\n'); i >= 0 {
			end = c.scanned + i + 1
		}
		c.scanned = len(data)
		return end
	}
	for ; c.scanned < len(data); end = c.scanned {
		if first := data[c.scanned]; !c.inValue && Spread.separates(first) {
			c.inArray = first == '[' || c.inArray && first != ']'
			c.scanned++
			continue
		}
		c.scanned = c.nesting.scan(data, c.scanned)
		if c.inValue = c.scanned < 0; c.inValue {
			c.scanned = len(data)
			break
		}
	}
	return end
}

// Objects returns the objects at the start of some JSON as rows, so that a
// caller can work out their columns. A row's one field is the object's text.
func Objects(data []byte, layout Layout, recode func([]byte) ([]byte, bool)) []Record {
	var records []Record
	for at, line := 0, 0; at < len(data); {
		next := at + 1
		if !layout.separates(data[at]) {
			next = valueEnd(data[:layout.limit(data, at)], at)
			text := data[at:next]
			if recode != nil && !utf8.Valid(text) {
				if recoded, ok := recode(text); ok {
					text = recoded
				}
			}
			records = append(records, Record{Fields: []string{string(text)}, Offset: at, Line: line, Broken: CheckObject(text) != nil})
		}
		at, line = next, line+bytes.Count(data[at:next], []byte("\n"))
	}
	return records
}

// limit returns the position that the object at i cannot pass.
func (l Layout) limit(data []byte, i int) int {
	if l != Spread {
		if n := bytes.IndexByte(data[i:], '\n'); n >= 0 {
			return i + n
		}
	}
	return len(data)
}
