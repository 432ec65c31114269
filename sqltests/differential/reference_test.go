package differential

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/builtin"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/bind"
)

// documented returns what docs/builtins.md sets as code before its list of differences, and whether each has the mark †.
func documented(t *testing.T) map[string]bool {
	page, err := os.ReadFile("../../docs/builtins.md")
	if err != nil {
		t.Fatal(err)
	}
	text := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(string(page), "")
	text = text[strings.Index(text, "## Types"):strings.Index(text, "## Differences")]
	names := map[string]bool{}
	for _, m := range regexp.MustCompile("`([^`]+)`(†?)").FindAllStringSubmatch(text, -1) {
		name := strings.ReplaceAll(m[1], `\|`, "|")
		if names[name] = m[2] != ""; strings.HasPrefix(name, "json_") {
			names["jsonb"+name[len("json"):]] = false
		}
	}
	return names
}

// The page's words that are in no registry.
var (
	parsedForms = strings.Fields(`coalesce nullif greatest least pg_typeof trim grouping json_to_record json_to_recordset jsonb_to_record
		jsonb_to_recordset`)
	otherWords = strings.Fields("json_ jsonb_ element_time")
	// refused are registered only to say what to use instead.
	refused = strings.Fields("current_time setseed")
)

func TestReferenceIsComplete(t *testing.T) {
	page := documented(t)
	all := slices.Concat(builtinNames(), aggs.Names(), parsedForms, each(bind.WindowFunctions(), func(s funcs.Signature) string { return s.Name }))
	for _, name := range all {
		if _, ok := page[name]; !ok && !slices.Contains(refused, name) && name[0] != '_' {
			t.Errorf("docs/builtins.md lacks %s", name)
		}
	}
	for name := range page {
		_, notType := types.Lookup(name, nil)
		if regexp.MustCompile(`^[a-z0-9_]+$`).MatchString(name) && notType != nil &&
			!slices.Contains(slices.Concat(all, otherWords, builtin.Registry().Names()), name) {
			t.Errorf("docs/builtins.md has %s, which does not exist", name)
		}
	}
}

// checkCoverage fails for a documented function that the generator would never write,
// unless the page marks it as one that PostgreSQL 15 lacks.
func checkCoverage(t *testing.T, g *grammar) {
	written := strings.Join(slices.Concat(each(g.forms, func(f form) string { return f.text }), slices.Concat(aggregates...), rarities,
		orderedCalls, rankingCalls), "\n")
	for name, ours := range documented(t) {
		if !slices.Contains(slices.Concat(builtinNames(), aggs.Names()), name) &&
			!slices.ContainsFunc(bind.WindowFunctions(), func(s funcs.Signature) bool { return s.Name == name }) {
			continue
		}
		generated := slices.ContainsFunc(g.forms, func(f form) bool { return f.name == name }) ||
			regexp.MustCompile(`\b`+regexp.QuoteMeta(name)+`[(|»]`).MatchString(written)
		if generated == ours {
			t.Errorf("%s: generated is %t, and so is its mark † in docs/builtins.md", name, generated)
		}
	}
}
