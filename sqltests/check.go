package sqltests

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// checker judges the answers to one file's records.
type checker struct {
	text   string
	update bool
	edits  []edit
	// labels holds the hash of the first result under each label.
	labels map[string]string
}

// check returns what is wrong with an answer, or nothing. When updating, a
// wrong result or count becomes an edit; an error never does, since a query
// that has begun to fail is not a new expectation.
func (c *checker) check(r *record, a answer) string {
	switch {
	case r.want == wantError:
		return r.checkError(a.failure)
	case a.failure != nil:
		return "unexpected error\n" + describe(a.failure)
	case r.want == wantRows:
		return c.checkRows(r, a)
	case r.want == wantCount && a.count != r.count:
		if !c.update {
			return fmt.Sprintf("expected a count of %d, got %d", r.count, a.count)
		}
		c.edits = append(c.edits, r.replaceCount(a.count))
	}
	return ""
}

func (r *record) checkError(e *pgconn.PgError) string {
	switch {
	case e == nil:
		return "expected an error, but the statement succeeded"
	case r.pattern == nil && e.Code != r.sqlstate:
		return fmt.Sprintf("expected error %s, got another\n%s", r.sqlstate, describe(e))
	case r.pattern != nil && !slices.ContainsFunc([]string{e.Message, e.Detail, e.Hint}, r.pattern.MatchString) &&
		!r.pattern.MatchString(strings.Join([]string{e.Message, e.Detail, e.Hint}, " ")):
		return fmt.Sprintf("expected an error matching %q, got another\n%s", r.pattern, describe(e))
	}
	return ""
}

func (c *checker) checkRows(r *record, a answer) string {
	if r.columns > 0 && a.columns != r.columns {
		return fmt.Sprintf("expected %d columns, got %d", r.columns, a.columns)
	}
	res := newResult(a.rows, r.sort)
	if r.label != "" {
		first, seen := c.labels[r.label]
		switch {
		case !seen:
			c.labels[r.label] = res.hash
		case first != res.hash:
			return "the result differs from the first one labelled " + r.label
		}
		if !r.divided {
			return ""
		}
	}
	switch {
	case r.matches(res):
	case c.update:
		c.edits = append(c.edits, r.replaceResults(c.text, r.updated(res)))
	default:
		return "wrong result\n" + diff(r.expected(), r.lines(res))
	}
	return ""
}
