// Package sqltests runs golden files: SQL with the answers expected of it, in
// the sqllogictest format. It decides what a file means and whether an answer
// matches, and reaches the engine only over the wire, as a client would.
//
// The package is not API; the file format and the command "freshet test" are.
package sqltests

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/engine/core"
)

const defaultTimeout = 30 * time.Second

// Options says how files are run.
type Options struct {
	// URL names a server to use as it is. Without one, each file gets a fresh
	// engine with the manual clock.
	URL string
	// Init is the path of a script to run before each file.
	Init string
	// Update rewrites wrong results and counts instead of reporting them.
	Update bool
	// Timeout limits each record. Zero means 30 seconds.
	Timeout time.Duration

	// engine is how a fresh engine keeps its data.
	engine core.Options
	// between, if set, is called after each record, and may replace the connection.
	between func(ctx context.Context, l *link, sql string, a answer) error
}

// Failure is a record that did not get the answer it expects.
type Failure struct {
	Path string
	Line int
	SQL  string
	// Problem is a line that says what is wrong, then any diff or error.
	Problem string
}

// String returns the failure as path:line, with the SQL and details indented.
func (f Failure) String() string {
	summary, details, _ := strings.Cut(f.Problem, "\n")
	body := strings.TrimSuffix(f.SQL+"\n"+details, "\n")
	return fmt.Sprintf("%s:%d: %s\n    %s", f.Path, f.Line, summary, strings.ReplaceAll(body, "\n", "\n    "))
}

// Report is the outcome of one file.
type Report struct {
	// Passed counts the updated records too. Skipped ones follow a failure that
	// leaves them without meaning.
	Passed, Updated, Skipped int
	Failures                 []Failure
}

// Find returns the files that paths name. A folder stands for the files under
// it that end in .slt or .test, of which there must be one.
func Find(paths ...string) ([]string, error) {
	var files []string
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, root)
			continue
		}
		before := len(files)
		err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			if ext := filepath.Ext(path); err == nil && !entry.IsDir() && (ext == ".slt" || ext == ".test") {
				files = append(files, filepath.Join(root, path))
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", root, err)
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s holds no .slt or .test files", root)
		}
	}
	return files, nil
}

// Run runs one file. An error means that it could not be read, started or
// rewritten; wrong answers are in the report.
func Run(ctx context.Context, path string, o Options) (Report, error) {
	o.Timeout = cmp.Or(o.Timeout, defaultTimeout)
	data, err := os.ReadFile(path)
	if err != nil {
		return Report{}, err
	}
	c := checker{text: string(data), update: o.Update, labels: map[string]string{}}
	records, err := parse(path, c.text)
	if err != nil {
		return Report{}, err
	}
	l := &link{options: o}
	if err := l.connect(ctx); err != nil {
		return Report{}, err
	}
	defer func() { _ = l.disconnect(ctx) }() // The verdict is in.
	if err := runInit(ctx, l.conn, o); err != nil {
		return Report{}, err
	}

	var report Report
	for i := range records {
		r := &records[i]
		a, err := ask(ctx, l.conn, r.sql, o.Timeout)
		if err == nil && o.between != nil {
			err = o.between(ctx, l, r.sql, a)
		}
		if ctx.Err() != nil {
			return report, ctx.Err()
		}
		failure := Failure{Path: path, Line: r.header.number, SQL: r.sql}
		if err != nil {
			failure.Problem = err.Error()
		} else if failure.Problem = c.check(r, a); failure.Problem == "" {
			report.Passed++
			continue
		}
		report.Failures = append(report.Failures, failure)
		if err != nil || a.failure != nil && (r.want == wantSuccess || r.want == wantCount) {
			report.Skipped = len(records) - i - 1
			break
		}
	}
	if report.Updated = len(c.edits); report.Updated == 0 {
		return report, nil
	}
	return report, os.WriteFile(path, apply(c.text, c.edits), 0o600)
}

func runInit(ctx context.Context, conn *pgconn.PgConn, o Options) error {
	if o.Init == "" {
		return nil
	}
	data, err := os.ReadFile(o.Init)
	if err != nil {
		return err
	}
	script := strings.TrimPrefix(string(data), byteOrderMark)
	a, err := ask(ctx, conn, script, o.Timeout)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", o.Init, err)
	case a.failure == nil:
		return nil
	case a.failure.Position == 0:
		return fmt.Errorf("%s: %s", o.Init, describe(a.failure))
	}
	chars := []rune(script)
	before := string(chars[:min(int(a.failure.Position)-1, len(chars))])
	return fmt.Errorf("%s:%d: %s", o.Init, 1+strings.Count(before, "\n"), describe(a.failure))
}
