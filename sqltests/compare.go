package sqltests

import (
	"cmp"
	"crypto/md5" //nolint:gosec // The file format names this checksum.
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const (
	nullText  = "NULL"
	emptyText = "(empty)"
	// maxDiffLines keeps one large failure from hiding the others.
	maxDiffLines = 60
)

var hashPattern = regexp.MustCompile(`^\d+ values hashing to [0-9a-f]{32}$`)

// result is a query's rows in each of the layouts that a file may use.
type result struct {
	rows, values []string
	hash         string
}

func newResult(rows [][]string, mode sortMode) result {
	if mode == rowSort {
		slices.SortFunc(rows, slices.Compare)
	}
	var res result
	for _, row := range rows {
		res.rows = append(res.rows, visible(strings.Join(row, " ")))
		res.values = append(res.values, row...)
	}
	if mode == valueSort {
		slices.Sort(res.values)
	}
	sum := md5.New() //nolint:gosec // See the import.
	for i, value := range res.values {
		sum.Write([]byte(value + "\n"))
		res.values[i] = visible(value)
	}
	res.hash = fmt.Sprintf("%d values hashing to %x", len(res.values), sum.Sum(nil))
	return res
}

// visible returns text as a line of a file. A blank one would end the record.
func visible(text string) string {
	return cmp.Or(collapse(text), emptyText)
}

func (r *record) hashed() bool {
	return len(r.results) == 1 && hashPattern.MatchString(r.results[0])
}

// expected returns the record's lines in the order in which they are compared.
func (r *record) expected() []string {
	if r.sort == rowSort && !r.byValue() || r.sort == valueSort {
		return slices.Sorted(slices.Values(r.results))
	}
	return r.results
}

// byValue reports whether the record plainly has one value on each line.
func (r *record) byValue() bool {
	return r.sort == valueSort || !r.hashed() && slices.ContainsFunc(r.results, func(text string) bool {
		return len(strings.Fields(text)) < r.columns
	})
}

func (r *record) matches(res result) bool {
	if r.hashed() {
		return r.results[0] == res.hash
	}
	return slices.Equal(r.expected(), r.lines(res)) || r.columns > 0 && slices.Equal(r.results, res.values)
}

// lines returns res in the record's own layout.
func (r *record) lines(res result) []string {
	switch {
	case r.hashed():
		return []string{res.hash}
	case r.byValue():
		return res.values
	case r.sort == rowSort:
		return slices.Sorted(slices.Values(res.rows))
	}
	return res.rows
}

// updated returns the lines that should replace the record's results.
func (r *record) updated(res result) []string {
	if r.threshold > 0 && len(res.values) > r.threshold {
		return []string{res.hash}
	}
	return r.lines(res)
}

// diff shows how got differs from want, with a few equal lines around.
func diff(want, got []string) string {
	unified := udiff.Unified("expected", "actual", terminated(want), terminated(got))
	lines := strings.Split(strings.TrimSuffix(unified, "\n"), "\n")
	if more := len(lines) - maxDiffLines; more > 0 {
		lines = append(lines[:maxDiffLines], fmt.Sprintf("... and %d more lines", more))
	}
	return strings.Join(lines, "\n")
}

func terminated(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
