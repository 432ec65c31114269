package script

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/secret"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// quoteReach is how many characters of a long line are shown around an error.
const quoteReach = 60

// Error is a statement's failure, as a compiler would report it.
type Error struct {
	place place
	cause *sqlerr.Error
}

// Error returns file:line:column and the message, then the line with a caret,
// and any detail and hint.
func (e *Error) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: ERROR: %s (SQLSTATE %s)\n%s%s",
		e.place, e.cause.Message, e.cause.Code, e.place.quote(), remarks(e.cause.Detail, e.cause.Hint, e.cause.Where)), "\n")
}

func (e *Error) Unwrap() error { return e.cause }

// locate places an error at its position, or else at its statement's start.
func (s Source) locate(err error, start int) *Error {
	if located, ok := errors.AsType[*Error](err); ok {
		return located
	}
	cause := sqlerr.From(err)
	if cause.Position > 0 && cause.Position <= len(s.Text)+1 {
		start = cause.Position - 1
	}
	return &Error{s.place(start), cause}
}

// place is a point in a script, with the text of its line on either side.
type place struct {
	name          string
	line          int
	before, after string
}

func (s Source) place(offset int) place {
	// The end of the input is shown after its last word, not on an empty line.
	offset = min(offset, len(strings.TrimRight(s.Text, " \t\r\n")))
	text := secret.SQL(s.Text)
	head := text[:offset]
	after, _, _ := strings.Cut(text[offset:], "\n")
	return place{s.Name, 1 + strings.Count(head, "\n"), head[strings.LastIndexByte(head, '\n')+1:], strings.TrimSuffix(after, "\r")}
}

func (p place) String() string {
	return fmt.Sprintf("%s:%d:%d", p.name, p.line, 1+utf8.RuneCountInString(p.before))
}

// quote returns the line, and under it a caret.
func (p place) quote() string {
	before := strings.ReplaceAll(p.before, "\t", " ")
	if chars := []rune(before); len(chars) > quoteReach {
		before = "..." + string(chars[len(chars)-quoteReach:])
	}
	return fmt.Sprintf("  %s%s\n  %s^\n", before, clipped(p.after, quoteReach), strings.Repeat(" ", displayWidth(before)))
}

// clipped returns the first n characters of a line.
func clipped(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			text = text[:i] + "..."
			break
		}
	}
	return strings.ReplaceAll(text, "\t", " ")
}

func remarks(detail, hint, where string) string {
	var lines strings.Builder
	for _, r := range []struct{ label, text string }{{"DETAIL", detail}, {"HINT", hint}, {"CONTEXT", where}} {
		if r.text != "" {
			lines.WriteString(r.label + ": " + r.text + "\n")
		}
	}
	return lines.String()
}
