package cql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/keyword"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// bailout is the panic that ends a parse.
type bailout struct{ err *sqlerr.Error }

// raise ends the parse. An error without a position points at the current token.
func (p *parser) raise(err *sqlerr.Error) { panic(bailout{err.At(p.loc().Pos())}) }

func (p *parser) errorAt(at Node, code sqlerr.Code, format string, args ...any) {
	p.raise(sqlerr.New(code, format, args...).At(at.Pos()))
}

// unsupported refuses what PostgreSQL has and Freshet lacks.
func (p *parser) unsupported(at Node, what, hint string) {
	p.raise(sqlerr.Unsupported(what, hint).At(at.Pos()))
}

// refuse calls unsupported if the next tokens are keys.
func (p *parser) refuse(hint string, keys ...string) {
	if p.tok.key == keys[0] && p.isSeq(keys...) {
		p.unsupported(p.loc(), strings.ToUpper(strings.Join(keys, " ")), hint)
	}
}

// failHint reports a syntax error at the current token.
func (p *parser) failHint(format string, args ...any) {
	err := sqlerr.New(sqlerr.SyntaxError, "syntax error at end of input")
	if p.tok.kind != endToken {
		err = errorNear("syntax error", p.lex.src[p.tok.start:p.tok.end])
	}
	p.raise(err.WithHint(format, args...))
}

// fail reports a syntax error at the current token, where something else was
// expected. The hint names the likely mistake if there is one.
func (p *parser) fail(expected string) {
	if p.tok.key == "`" {
		p.failHint(`Backticks are MySQL's. Quote a name with double quotes, "name", or read MySQL's grammar after SET dialect = 'mysql'.`)
	}
	if p.bareAlias.kind == wordToken && p.bareAlias.end == p.prevEnd {
		if word, ok := p.misspelt(p.bareAlias); ok {
			p.failHint("Did you mean %s instead of %q?", word, p.lex.src[p.bareAlias.start:p.bareAlias.end])
		}
	}
	if word, ok := p.misspelt(p.tok); ok {
		p.failHint("Did you mean %s?", word)
	}
	p.failHint("Expected %s.", expected)
}

// misspelt finds a keyword that would have been right here, and that t resembles.
func (p *parser) misspelt(t token) (string, bool) {
	if t.category != keyword.Unreserved || len(t.key) < 3 {
		return "", false
	}
	var words []string
	for _, key := range p.tried {
		if word := strings.ToLower(key); isLetter(word[0]) && word != t.key {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	word, ok := sqlerr.Nearest(t.key, words)
	return spell(word), ok
}

// spell writes a keyword or a symbol for a hint.
func spell(key string) string {
	if key != "" && isLetter(key[0]) {
		return strings.ToUpper(key)
	}
	return fmt.Sprintf("%q", key)
}

// alternatives writes "A, B or C".
func alternatives[T ~string](keys []T) string {
	words := make([]string, len(keys))
	for i, key := range keys {
		words[i] = spell(string(key))
	}
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
