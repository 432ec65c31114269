package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/freshet-sql/freshet/sqltests"
)

func testCommand() *cobra.Command {
	var o sqltests.Options
	cmd := &cobra.Command{
		Use:   "test PATH...",
		Short: "Check queries against golden files",
		Long: `Run golden files in the sqllogictest format, and show a diff for each wrong answer.

A folder stands for the .slt and .test files under it. Each file gets a fresh engine with the
manual clock. A file is a series of records such as these, with a blank line after each:

  statement ok
  CREATE STREAM s (v integer)

  query
  SELECT count(*) FROM s
  ----
  0`,
		Example: `  freshet test tests/
  freshet test --init app.sql tests/alerts.slt
  freshet test --update tests/`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, "test needs a file or a folder")
			}
			files, err := sqltests.Find(args...)
			if err != nil {
				return err
			}
			return test(cmd.Context(), files, o, cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&o.Update, "update", false, "rewrite the expected rows and counts that differ")
	cmd.Flags().StringVar(&o.Init, "init", "", "run this `FILE` of SQL before each golden file, with connectors detached")
	cmd.Flags().StringVar(&o.URL, "url", "", "use the server at this postgres:// `URL` in place of a fresh engine")
	cmd.ValidArgsFunction = files("slt", "test")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"init": files("sql"), "url": cobra.NoFileCompletions})
	return cmd
}

func test(ctx context.Context, files []string, o sqltests.Options, out io.Writer) error {
	failed := 0
	for _, path := range files {
		report, err := sqltests.Run(ctx, path, o)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil || len(report.Failures) > 0 {
			failed++
		}
		if _, err := io.WriteString(out, verdict(path, report, err)); err != nil {
			return err
		}
	}
	if _, err := fmt.Fprintf(out, "%d of %d files passed\n", len(files)-failed, len(files)); err != nil || failed == 0 {
		return err
	}
	return errReported
}

// verdict returns a file's failures, and a line that sums it up.
func verdict(path string, report sqltests.Report, err error) string {
	if err != nil {
		return fmt.Sprintf("%v\nFAIL  %s\n", err, path)
	}
	var failures strings.Builder
	for _, f := range report.Failures {
		failures.WriteString(f.String() + "\n\n")
	}
	word, counts := "ok  ", fmt.Sprintf("%d passed", report.Passed)
	if n := len(report.Failures); n > 0 {
		word, counts = "FAIL", fmt.Sprintf("%s, %d failed", counts, n)
	}
	if report.Skipped > 0 {
		counts += fmt.Sprintf(", %d not run", report.Skipped)
	}
	if report.Updated > 0 {
		counts += fmt.Sprintf(", %d updated", report.Updated)
	}
	return fmt.Sprintf("%s%s  %s (%s)\n", failures.String(), word, path, counts)
}
