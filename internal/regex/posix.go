package regex

import (
	"strings"
	"unicode/utf8"
)

// syntax is the language of a pattern. POSIX's two are read by rewriting them as advanced patterns.
type syntax uint8

const (
	advanced syntax = iota
	basic
	extended
)

// rewritten returns a pattern as an advanced one.
func (s syntax) rewritten(pattern string) string {
	var out []byte
	// operand is set where a quantifier may follow, and opening where ^ anchors a basic pattern.
	operand, opening := false, true
	for s != advanced && pattern != "" {
		var token string
		token, pattern = nextToken(pattern)
		if s == basic {
			token = basicToken(token, operand, opening, pattern == "" || strings.HasPrefix(pattern, `\)`))
		} else if token == "?" && !operand {
			token = "^?" // It has no operand, and is never part of (? or *?.
		} else if token[0] == '\\' {
			token = literal(token[1:])
		}
		out = append(out, token...)
		operand, opening = !strings.Contains("(|^*+?", token) || s == basic && token == "*", token == "("
	}
	return string(out) + pattern
}

// nextToken cuts off a character, an escaped one, or a bracket expression, whose backslashes it doubles.
func nextToken(pattern string) (token, rest string) {
	_, end := utf8.DecodeRuneInString(pattern)
	switch pattern[0] {
	case '\\':
		_, size := utf8.DecodeRuneInString(pattern[1:])
		end += size
	case '[':
		rest = strings.TrimPrefix(strings.TrimPrefix(pattern[1:], "^"), "]")
		for rest != "" && rest[0] != ']' {
			if _, after, closed := strings.Cut(rest, ":]"); closed && strings.HasPrefix(rest, "[:") {
				rest = after
			} else {
				rest = rest[1:]
			}
		}
		rest = strings.TrimPrefix(rest, "]")
		return strings.ReplaceAll(pattern[:len(pattern)-len(rest)], `\`, `\\`), rest
	}
	return pattern[:end], pattern[end:]
}

func basicToken(token string, operand, opening, closing bool) string {
	switch {
	case token == `\(` || token == `\)` || token == `\{` || token == `\}`:
		return token[1:]
	case token == `\<`:
		return `\m`
	case token == `\>`:
		return `\M`
	case len(token) == 2 && token[0] == '\\' && token[1] >= '1' && token[1] <= '9':
		return token + "(?#)" // It has one digit.
	case token[0] == '\\':
		return literal(token[1:])
	case strings.Contains("(){}|+?", token), token == "*" && !operand, token == "^" && !opening, token == "$" && !closing:
		return literal(token)
	}
	return token
}

// literal returns an atom for a character. For none it returns a lone backslash, which is an error.
func literal(char string) string {
	if c, _ := utf8.DecodeRuneInString(char); char != "" && isAlphanumeric(c) {
		return char
	}
	return `\` + char
}
