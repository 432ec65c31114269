// Package mysql reads MySQL's grammar into package cql's syntax tree, spelling
// out MySQL's meaning where PostgreSQL's differs. Where that depends on types it
// calls the functions of schema mysql, which the planner knows.
//
// TiDB's parser reads queries, writes and CREATE TABLE. Package cql reads the
// windows in them, and every other statement but for the queries that it holds.
// It is not API.
package mysql

import (
	"io"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Script reads the statements of a text one at a time.
type Script struct {
	text, delimiter string
	off             int
}

// NewScript starts at the beginning of text.
func NewScript(text string) *Script { return &Script{text: text, delimiter: ";"} }

// Offset returns where the next statement will be looked for.
func (s *Script) Offset() int { return s.off }

// MoveTo sets the Offset.
func (s *Script) MoveTo(offset int) { s.off = offset }

// Next returns the next statement, or [io.EOF] after the last.
func (s *Script) Next() (parsed cql.Parsed, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.err
		default:
			panic(r)
		}
	}()
	for s.off < len(s.text) {
		if ts := s.split(); ts != nil {
			r := &reader{text: s.text, at: ts[0].pos()}
			statement := r.statement(ts)
			return cql.Parsed{Statement: statement, Start: ts[0].start, End: ts[len(ts)-1].end, Params: r.params}, nil
		}
	}
	return parsed, io.EOF
}

// failure is the panic that ends the reading of a statement.
type failure struct{ err *sqlerr.Error }

func fail(pos int, err *sqlerr.Error) { panic(failure{err.At(pos)}) }

var errTooDeep = sqlerr.New(sqlerr.StatementTooComplex, "the statement is nested or chained more than %d deep", cql.MaxDepth)

// reader reads one statement.
type reader struct {
	text string
	// at is the position of what is being read, as far as it is known.
	at, depth int
	// params is the highest parameter so far, and marks the number of ? so far.
	params, marks int
	// shares is set if the tree may have a node in several places, and so be far
	// larger than its text.
	shares bool
	// draft is what TiDB's parser was last given.
	draft *draft
	// aliases are the expressions that unqualified names stand for.
	aliases map[string]cql.Expr
	// qualifier, in ON DUPLICATE KEY UPDATE, is the table of unqualified columns.
	qualifier string
}

func (r *reader) loc() cql.Loc { return cql.Loc(r.at) }

// refuse fails if the statement has something that Freshet lacks.
func (r *reader) refuse(has bool, what, hint string) {
	if has {
		fail(r.at, sqlerr.Unsupported(what, hint))
	}
}

func (r *reader) statement(ts tokens) cql.Statement {
	if skipped := r.skipped(ts); skipped != nil {
		return skipped
	}
	switch ts.key(0) {
	case "select", "with", "(", "insert", "replace", "update", "delete":
		return r.read(ts)
	}
	if definesColumns(ts) {
		return r.read(ts)
	}
	return r.native(ts)
}

// definesColumns reports whether ts is CREATE TABLE with neither a query nor a connector.
func definesColumns(ts tokens) bool {
	if !ts.starts("create", "table") && !ts.starts("create", "temporary", "table") {
		return false
	}
	open := ts.find("(")
	return ts.find("select") == len(ts) && ts.key(open-1) != "with" && !ts[min(ts.closing(open)+1, len(ts)):].starts("with", "(")
}

// skipped returns the stand-in for a statement with which a dump manages a MySQL
// server, or nil.
func (r *reader) skipped(ts tokens) *cql.Skipped {
	s := &cql.Skipped{Loc: r.loc(), Tag: strings.ToUpper(ts.key(0))}
	switch last := len(ts) - 1; ts.key(0) {
	case "lock", "unlock", "use":
		return s
	case "set":
		if ts.key(1) == "autocommit" && ts.key(last) == "0" {
			s.Warning = "autocommit stays on: a transaction starts with BEGIN"
		}
		harmless := []string{"@", "autocommit", "character_set_client", "foreign_key_checks", "unique_checks", "sql_log_bin"}
		if ts[0].versioned || slices.Contains(harmless, ts.key(1)) || ts.key(1) == "names" && strings.HasPrefix(ts.key(2), "utf8") {
			return s
		}
	case "alter":
		if s.Tag += " " + strings.ToUpper(ts.key(1)); ts.key(1) == "database" || ts.key(1) == "table" && ts.key(last) == "keys" {
			return s
		}
	case "create", "drop":
		kind := ts.key(kindAt(ts))
		switch s.Tag += " " + strings.ToUpper(kind); {
		case kind == "database" && (ts.key(0) == "create" || ts[0].versioned):
			return s
		case kind == "trigger" || kind == "procedure" || kind == "event" || kind == "function" && ts.key(1) == "definer":
			s.Warning = s.Tag + " is skipped: MySQL's stored programs do not run here"
			return s
		}
	}
	return nil
}

// kindAt returns the place of the word that says what CREATE creates, after any
// ALGORITHM, DEFINER and SQL SECURITY.
func kindAt(ts tokens) int {
	if first := ts.key(1); first != "algorithm" && first != "definer" && first != "sql" {
		return 1
	}
	return min(ts.find("view"), ts.find("trigger"), ts.find("procedure"), ts.find("function"), ts.find("event"))
}
