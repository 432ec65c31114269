package main

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/cmd/freshet/script"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

var rewriteManual = flag.Bool("rewrite-manual", false, "put what the examples print into the manual")

// example matches an sql block and the text block, if any, that shows its output.
// A comment before it marks one that needs a server or a file, which is only parsed.
var example = regexp.MustCompile("(?s)(<!-- not run -->\n+)?```sql\n(.*?)```\n(?:\n```text\n(.*?)```\n)?")

// TestManual runs each page's examples in order, on a fresh engine with the
// manual clock.
func TestManual(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found %d pages: %v", len(pages), err)
	}
	for _, page := range append(pages, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) { checkPage(t, page) })
	}
}

func checkPage(t *testing.T, page string) {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	engine, err := core.Open(core.Options{ManualClock: true})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = engine.Close() }()
	rewritten := example.ReplaceAllStringFunc(string(text), func(block string) string {
		parts := example.FindStringSubmatch(block)
		sql, want := parts[2], parts[3]
		if parts[1] != "" {
			if _, err := cql.Parse(sql); err != nil {
				t.Errorf("%s\n%v", sql, err)
			}
			return block
		}
		got := printed(t, engine, sql, strings.HasPrefix(want, "ERROR"))
		if want == "" || slices.Equal(cells(got), cells(want)) {
			return block
		}
		if !*rewriteManual {
			t.Errorf("%s\nprints\n%s\nand the page has\n%s", sql, got, want)
		}
		return "```sql\n" + sql + "```\n\n```text\n" + got + "```\n"
	})
	if *rewriteManual {
		if err := os.WriteFile(page, []byte(rewritten), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// printed returns the tables that some statements print, or else their error.
func printed(t *testing.T, engine *core.Core, sql string, mayFail bool) string {
	var out, notices strings.Builder
	runner := script.New(engine, script.Source{Name: "example", Text: sql},
		script.Options{Format: script.Table, Stdout: &out, Stderr: &notices})
	err := runner.Run(t.Context())
	runner.Close()
	if e, ok := errors.AsType[*sqlerr.Error](err); ok && mayFail {
		return "ERROR:  " + e.Message + "\n"
	} else if err != nil {
		t.Errorf("%s\n%v", sql, err)
	}
	return regexp.MustCompile(`(?m) +$`).ReplaceAllString(strings.TrimRight(out.String(), "\n"), "") + "\n"
}

var decoration = regexp.MustCompile(`^([-+]*|\(\d+ rows?\))$`)

// cells returns the lines of tables, without their padding, rules and row counts.
func cells(tables string) []string {
	var lines []string
	for line := range strings.Lines(tables) {
		if line = strings.Join(strings.Fields(line), " "); !decoration.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}
