package sqlerr

import "strings"

// maxSuggested bounds the quadratic comparison; no name is this long.
const maxSuggested = 256

// Nearest returns the candidate that the fewest edits turn name into, ignoring
// letter case. It reports false if even that one differs in half its letters.
// Among equals the first in sort order wins.
func Nearest(name string, candidates []string) (string, bool) {
	if len(name) > maxSuggested {
		return "", false
	}
	typed := []rune(strings.ToLower(name))
	best, least := "", len(typed)/2+1
	for _, c := range candidates {
		d := distance(typed, []rune(strings.ToLower(c)))
		if d < least || d == least && c < best {
			best, least = c, d
		}
	}
	return best, best != ""
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			replace := old[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
