package mysql

import (
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// token is a word, something in quotes, or one other character.
type token struct {
	// key is a word in lower case, a symbol, or the quote that opens the token.
	key        string
	start, end int
	// versioned is set inside /*!40101 … */, which MySQL reads as code.
	versioned bool
}

func (t token) pos() int { return t.start + 1 }

func (t token) isName() bool { return t.key == "`" || t.key != "" && isWordByte(t.key[0]) }

func isWordByte(c byte) bool {
	return c >= 0x80 || c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// tokens is a statement, or a part of one.
type tokens []token

// key returns the key of token i, or "" if there is none.
func (ts tokens) key(i int) string {
	if i < 0 || i >= len(ts) {
		return ""
	}
	return ts[i].key
}

// starts reports whether the first tokens have the given keys.
func (ts tokens) starts(keys ...string) bool {
	for i, key := range keys {
		if ts.key(i) != key {
			return false
		}
	}
	return true
}

// find returns the place of the first token that has a key, or len(ts).
func (ts tokens) find(key string) int {
	for i, t := range ts {
		if t.key == key {
			return i
		}
	}
	return len(ts)
}

// closing returns the place of the parenthesis that closes token i, or len(ts).
func (ts tokens) closing(i int) int {
	for depth := 0; i < len(ts); i++ {
		if depth += nesting(ts[i].key); depth == 0 {
			break
		}
	}
	return i
}

func nesting(key string) int {
	switch key {
	case "(":
		return 1
	case ")":
		return -1
	}
	return 0
}

// split reads the tokens up to the next delimiter, and moves past that.
func (s *Script) split() tokens {
	var ts tokens
	for versioned := false; s.off < len(s.text); {
		rest, n, key := s.text[s.off:], 1, ""
		switch c := rest[0]; {
		case c <= ' ':
		case strings.HasPrefix(rest, s.delimiter):
			s.off += len(s.delimiter)
			return ts
		case c == '#' || strings.HasPrefix(rest, "--") && (len(rest) == 2 || rest[2] <= ' '):
			n = lineLength(rest)
		case strings.HasPrefix(rest, "/*!"):
			n, versioned = len(rest)-len(strings.TrimLeft(rest[3:], "0123456789")), true
		case versioned && strings.HasPrefix(rest, "*/"):
			n, versioned = 2, false
		case strings.HasPrefix(rest, "/*"):
			if n = strings.Index(rest[2:], "*/") + 4; n < 4 {
				fail(s.off+1, sqlerr.New(sqlerr.SyntaxError, "unterminated /* comment"))
			}
		case c == '\'' || c == '"' || c == '`':
			if n, key = quotedLength(rest), rest[:1]; n < 0 {
				fail(s.off+1, sqlerr.New(sqlerr.SyntaxError, "unterminated quoted string"))
			}
		case isWordByte(c):
			for n < len(rest) && isWordByte(rest[n]) && !strings.HasPrefix(rest[n:], s.delimiter) {
				n++
			}
			key = strings.ToLower(rest[:n])
		default:
			key = rest[:1]
		}
		if key == "delimiter" && ts == nil {
			n, key = s.setDelimiter(rest), ""
		}
		if key != "" {
			ts = append(ts, token{key, s.off, s.off + n, versioned})
		}
		s.off += n
	}
	return ts
}

// setDelimiter obeys a DELIMITER line of MySQL's client, and returns its length.
func (s *Script) setDelimiter(text string) int {
	n := lineLength(text)
	words := strings.Fields(text[:n])
	if len(words) < 2 {
		fail(s.off+1, sqlerr.New(sqlerr.SyntaxError, "DELIMITER needs a delimiter"))
	}
	s.delimiter = words[1]
	return n
}

func lineLength(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	return len(line)
}

// quotedLength returns the length of the quoted text that starts text, or -1.
func quotedLength(text string) int {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote != '`', text[i] == quote && i+1 < len(text) && text[i+1] == quote:
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return -1
}

// maxChain bounds the tokens that lie on one path down a tree.
const maxChain = 100 * cql.MaxDepth

// checkDepth keeps from TiDB's parser what would exhaust its stack. The members
// of a list lie side by side, but those of FROM make a chain.
func (ts tokens) checkDepth() {
	type level struct {
		base int
		from bool
	}
	levels, chain := []level{{}}, 0
	for _, t := range ts {
		top := &levels[len(levels)-1]
		switch chain++; t.key {
		case "(":
			levels = append(levels, level{chain, top.from})
		case ")":
			if len(levels) > 1 {
				levels, chain = levels[:len(levels)-1], top.base
			}
		case "from", "update", "using", "delete":
			top.from = true
		case "select", "where", "set":
			top.from = false
		case ",":
			if !top.from {
				chain = top.base
			}
		}
		if chain > maxChain || len(levels) > cql.MaxDepth {
			fail(t.pos(), errTooDeep)
		}
	}
}
