package sqltests

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	byteOrderMark = "\uFEFF"
	divider       = "----"
)

var (
	sqlstatePattern = regexp.MustCompile(`^\(([0-9A-Z]{5})\)$`)
	typesPattern    = regexp.MustCompile(`^[A-Z?]+$`)
)

// line is a line of a file, without its ending.
type line struct {
	text   string
	number int
	// start and end are the offsets of text in the file.
	start, end int
}

func (l line) blank() bool { return strings.TrimSpace(l.text) == "" }

func (l line) comment() bool {
	text := strings.TrimSpace(l.text)
	// A line of SQL may begin with one of jsonb's operators.
	return strings.HasPrefix(text, "#") && !strings.HasPrefix(text, "#>") && !strings.HasPrefix(text, "#-")
}

// expectation is what kind of answer a record asks for.
type expectation int

const (
	wantSuccess expectation = iota
	wantCount
	wantError
	wantRows
)

// sortMode says in what order a query's result is compared.
type sortMode string

const (
	noSort    sortMode = "nosort"
	rowSort   sortMode = "rowsort"
	valueSort sortMode = "valuesort"
)

// record is one piece of SQL and the answer expected of it.
type record struct {
	header line
	sql    string
	want   expectation

	count    int64
	sqlstate string
	pattern  *regexp.Regexp

	// columns is the number of type letters, or 0 if there are none.
	columns   int
	sort      sortMode
	label     string
	threshold int
	divided   bool
	results   []string
	// resultsStart and end are the offsets between which the results lie, with
	// the line ending before them.
	resultsStart, end int
}

func splitLines(text string) []line {
	var lines []line
	at := len(text) - len(strings.TrimPrefix(text, byteOrderMark))
	for raw := range strings.Lines(text[at:]) {
		bare := strings.TrimSuffix(strings.TrimSuffix(raw, "\n"), "\r")
		lines = append(lines, line{text: bare, number: len(lines) + 1, start: at, end: at + len(bare)})
		at += len(raw)
	}
	return lines
}

// parse reads the records of a file. Its errors begin with path:line.
func parse(path, text string) ([]record, error) {
	var records []record
	threshold := 0
	for lines := splitLines(text); len(lines) > 0; {
		first, n := lines[0], 1
		var err error
		switch {
		case first.blank() || strings.HasPrefix(strings.TrimSpace(first.text), "#"):
		case words(first)[0] == "hash-threshold":
			threshold, err = parseThreshold(words(first))
		default:
			for n < len(lines) && !lines[n].blank() {
				n++
			}
			r := record{header: first, threshold: threshold, sort: noSort}
			if err = r.parseHeader(); err == nil {
				err = r.parseBody(lines[1:n])
			}
			records = append(records, r)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, first.number, err)
		}
		lines = lines[n:]
	}
	return records, nil
}

// words returns the words of a line up to any comment.
func words(l line) []string {
	text, _, _ := strings.Cut(l.text, "#")
	return strings.Fields(text)
}

func parseThreshold(words []string) (int, error) {
	if len(words) == 2 {
		if n, err := strconv.Atoi(words[1]); err == nil && n >= 0 {
			return n, nil
		}
	}
	return 0, errors.New("hash-threshold needs a number of values")
}

func (r *record) parseHeader() error {
	w := words(r.header)
	switch {
	case w[0] != "statement" && w[0] != "query":
		return fmt.Errorf("expected statement, query or hash-threshold, found %q", w[0])
	case len(w) > 1 && w[1] == "error":
		_, rest, _ := strings.Cut(r.header.text, "error")
		return r.parseError(strings.TrimSpace(rest), w[2:])
	case w[0] == "query":
		return r.parseQuery(w[1:])
	case len(w) == 2 && w[1] == "ok":
		return nil
	case len(w) == 3 && w[1] == "count":
		n, err := strconv.ParseInt(w[2], 10, 64)
		if err != nil || n < 0 {
			return fmt.Errorf("statement count needs a number of rows, found %q", w[2])
		}
		r.want, r.count = wantCount, n
		return nil
	}
	return errors.New("expected ok, count N or error after statement")
}

func (r *record) parseError(rest string, words []string) (err error) {
	r.want = wantError
	if len(words) == 1 && sqlstatePattern.MatchString(words[0]) {
		r.sqlstate = strings.Trim(words[0], "()")
		return nil
	}
	r.pattern, err = regexp.Compile(rest)
	return err
}

func (r *record) parseQuery(words []string) error {
	r.want = wantRows
	if len(words) > 0 && typesPattern.MatchString(words[0]) {
		r.columns, words = len(words[0]), words[1:]
	}
	if len(words) == 0 {
		return nil
	}
	r.sort = sortMode(words[0])
	if r.sort != noSort && r.sort != rowSort && r.sort != valueSort {
		return fmt.Errorf("expected nosort, rowsort or valuesort, found %q", words[0])
	}
	if len(words) > 2 {
		return fmt.Errorf("unexpected %q after the label", words[2])
	}
	if len(words) == 2 {
		r.label = words[1]
	}
	return nil
}

func (r *record) parseBody(lines []line) error {
	var sql []string
	for _, l := range lines {
		r.end = l.end
		switch {
		case r.divided:
			r.results = append(r.results, collapse(l.text))
			continue
		case strings.TrimSpace(l.text) == divider:
			r.divided = true
		case !l.comment():
			sql = append(sql, l.text)
		}
		r.resultsStart = l.end
	}
	if len(sql) == 0 {
		return errors.New("the record has no SQL")
	}
	if r.divided && r.want != wantRows {
		return errors.New("only a query is followed by " + divider + " and rows")
	}
	r.sql = strings.Join(sql, "\n")
	return nil
}

// collapse trims text and makes each run of white space one space.
func collapse(text string) string {
	return strings.Join(strings.Fields(text), " ")
}
