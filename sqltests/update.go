package sqltests

import (
	"strconv"
	"strings"
)

// edit replaces the bytes of a file from start up to end.
type edit struct {
	start, end int
	text       string
}

// replaceResults returns the edit that gives a query other results. It keeps
// the line ending that the record has.
func (r *record) replaceResults(file string, lines []string) edit {
	ending := "\n"
	if strings.HasPrefix(file[r.header.end:], "\r\n") {
		ending = "\r\n"
	}
	var text strings.Builder
	if !r.divided {
		text.WriteString(ending + divider)
	}
	for _, l := range lines {
		text.WriteString(ending + l)
	}
	return edit{r.resultsStart, r.end, text.String()}
}

// replaceCount returns the edit that gives a statement another count.
func (r *record) replaceCount(count int64) edit {
	old := words(r.header)[2]
	start := r.header.start + strings.Index(r.header.text, old)
	return edit{start, start + len(old), strconv.FormatInt(count, 10)}
}

// apply makes edits, which are in the file's order.
func apply(file string, edits []edit) []byte {
	var out []byte
	at := 0
	for _, e := range edits {
		out = append(append(out, file[at:e.start]...), e.text...)
		at = e.end
	}
	return append(out, file[at:]...)
}
