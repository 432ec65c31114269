package engine

import (
	"context"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Error is a failure, with the fields that PostgreSQL would report.
type Error struct {
	// Code is the SQLSTATE, such as "42P01" for a relation that does not exist.
	Code    string
	Message string
	Detail  string
	Hint    string
	// Where says what was being done, such as which line of a file was being read.
	Where string
	// Position is the byte of the SQL text at fault, counted from 1, or 0.
	Position int

	cause error
}

// Error returns the message and the code.
func (e *Error) Error() string { return e.Message + " (SQLSTATE " + e.Code + ")" }

// Unwrap returns the context's error if that ended the statement, or the error of
// the caller's own Scanner or Valuer.
func (e *Error) Unwrap() error { return e.cause }

// Notice is a message that accompanies a statement without failing it.
type Notice struct {
	// Severity is "NOTICE" or "WARNING".
	Severity string
	Code     string
	Message  string
	Detail   string
	Hint     string
}

func exported(err error) error { return exportedIn(context.Background(), err) }

func exportedIn(ctx context.Context, err error) error {
	if _, done := err.(*Error); done || err == nil { //nolint:errorlint // one that is wrapped is not yet what callers are promised
		return err
	}
	e := sqlerr.From(err)
	out := &Error{Code: string(e.Code), Message: e.Message, Detail: e.Detail, Hint: e.Hint, Where: e.Where, Position: e.Position}
	if e.Code == sqlerr.QueryCanceled {
		out.cause = ctx.Err()
	}
	return out
}

// foreign wraps the error of a caller's own method.
func foreign(err error) error {
	if err == nil {
		return nil
	}
	return &Error{Code: string(sqlerr.DataException), Message: err.Error(), cause: err}
}

// located exports the error of one value, and says which.
func located(err error, where string) error {
	e := *exported(err).(*Error) //nolint:errorlint // exported returns nothing else
	e.Where = where
	return &e
}
