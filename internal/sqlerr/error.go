// Package sqlerr is the error that users see: a SQLSTATE, a message, and where
// they apply a position, a detail and a hint, as PostgreSQL reports them.
package sqlerr

import (
	"context"
	"errors"
	"fmt"
)

// Error is a failure of a statement. The With methods return copies, so an
// Error may be shared.
type Error struct {
	Code    Code
	Message string
	Detail  string
	Hint    string
	// Where says what was being done, such as the line of a COPY.
	Where string
	// Position is the byte of the statement's text at fault, counted from 1,
	// or 0 if there is none. The wire protocol sends it in characters.
	Position int
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unsupported returns the error for SQL that Freshet does not run.
func Unsupported(what, hint string) *Error {
	return &Error{Code: FeatureNotSupported, Message: what + " is not supported", Hint: hint}
}

// From returns err as an *Error. An error without a SQLSTATE becomes a
// cancellation if a context ended, and an internal error otherwise.
func From(err error) *Error {
	var e *Error
	switch {
	case errors.As(err, &e):
		return e
	case errors.Is(err, context.Canceled):
		return New(QueryCanceled, "canceling statement due to user request")
	case errors.Is(err, context.DeadlineExceeded):
		return New(QueryCanceled, "canceling statement due to statement timeout")
	}
	return &Error{Code: InternalError, Message: err.Error()}
}

// Recovered returns the error for a value caught by recover. Code that cannot
// return an error panics with an *Error when it meets a limit; any other value
// is a bug.
func Recovered(value any) *Error {
	if e, ok := value.(*Error); ok {
		return e
	}
	return New(InternalError, "internal error: %v", value).
		WithHint("This is a bug in Freshet. Please report it with the statement that caused it.")
}

func (e *Error) Error() string { return e.Message }

// SQLState returns the five-character code.
func (e *Error) SQLState() string { return string(e.Code) }

// At returns e placed at a position, unless it already has one.
func (e *Error) At(position int) *Error {
	c := *e
	if c.Position == 0 {
		c.Position = position
	}
	return &c
}

// WithHint returns e with a suggestion of what to do.
func (e *Error) WithHint(format string, args ...any) *Error {
	c := *e
	c.Hint = fmt.Sprintf(format, args...)
	return &c
}

// WithDetail returns e with further facts.
func (e *Error) WithDetail(format string, args ...any) *Error {
	c := *e
	c.Detail = fmt.Sprintf(format, args...)
	return &c
}

// WithWhere returns e with what was being done when it arose.
func (e *Error) WithWhere(format string, args ...any) *Error {
	c := *e
	c.Where = fmt.Sprintf(format, args...)
	return &c
}

// Suggest returns e with a hint that names the candidate nearest to a
// misspelt name, if one is near enough.
func (e *Error) Suggest(name string, candidates []string) *Error {
	if nearest, ok := Nearest(name, candidates); ok {
		return e.WithHint("Did you mean %q?", nearest)
	}
	return e
}

// Notice is a message that accompanies a statement without failing it.
type Notice struct {
	// Warning is set for a WARNING, and clear for a NOTICE.
	Warning bool
	Code    Code
	Message string
	Detail  string
	Hint    string
}
