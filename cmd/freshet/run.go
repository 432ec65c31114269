package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/freshet-sql/freshet/cmd/freshet/script"
	"github.com/freshet-sql/freshet/engine/core"
)

// interruptGrace is how long an interrupted script gets to stop by itself. One
// that is blocked on a pipe never does.
const interruptGrace = 300 * time.Millisecond

func runCommand() *cobra.Command {
	var sql, dialect string
	format := script.Table
	cmd := &cobra.Command{
		Use:   "run {FILE.sql | - | -c SQL}",
		Short: "Run a script, with no server",
		Long: `Run a script in memory, with no server. It may read any file, and /dev/stdin.

The rows of queries go to standard output, and notices to standard error. The first error ends
the script with status 1. A SUBSCRIBE prints what later statements and sources give it, and at
the end the streams are closed.`,
		Example: `  freshet run report.sql
  freshet run --format csv -c "ISTREAM(SELECT window_start, count(*)
    FROM read_stream('trades.csv', time => 'ts') [RANGE 1 DAY SLIDE 1 DAY])"
  cat trades.csv | freshet run --format json -c "SELECT * FROM read_file('/dev/stdin')"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			o := script.Options{
				Format: format, Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
				Settings: map[string]string{"dialect": dialect},
				Progress: term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb",
			}
			source, err := chooseScript(cmd, args, sql)
			if err != nil {
				return err
			}
			if len(args) == 1 && args[0] == "-" {
				o.Stdin = nil
			}
			return run(cmd.Context(), source, o)
		},
	}
	cmd.RunE = interruptible(cmd.RunE)
	cmd.Flags().StringVarP(&sql, "command", "c", "", "run this `SQL` in place of a file")
	cmd.Flags().StringVar(&dialect, "dialect", "postgres", "start in this `grammar`: postgres or mysql")
	cmd.Flags().Var(&format, "format", "print rows as a table, as csv with a header line, or as json with an object on each line")
	cmd.ValidArgsFunction = files("sql")
	completeFlags(cmd, map[string]cobra.CompletionFunc{
		"format": choices("table", "csv", "json"), "dialect": choices("postgres", "mysql"), "command": cobra.NoFileCompletions,
	})
	return cmd
}

// interruptible makes a command return soon after a signal, whatever it waits for.
func interruptible(f func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		done := make(chan error, 2)
		defer context.AfterFunc(cmd.Context(), func() {
			time.AfterFunc(interruptGrace, func() { done <- cmd.Context().Err() })
		})()
		go func() { done <- f(cmd, args) }()
		return <-done
	}
}

func chooseScript(cmd *cobra.Command, args []string, sql string) (script.Source, error) {
	given := cmd.Flags().Changed("command")
	switch {
	case len(args) == 0 && (given || sql != ""):
		return script.Source{Name: "<command>", Text: sql}, nil
	case len(args) != 1 || given:
		return script.Source{}, usageError(cmd, "run needs one script: a file, - for standard input, or -c SQL")
	case args[0] == "-":
		text, err := io.ReadAll(cmd.InOrStdin())
		return script.Source{Name: "<stdin>", Text: string(text)}, err
	}
	return readScript(args[0])
}

func readScript(path string) (script.Source, error) {
	text, err := os.ReadFile(path)
	return script.Source{Name: path, Text: string(text)}, err
}

func run(ctx context.Context, source script.Source, o script.Options) (err error) {
	engine, err := core.Open(core.Options{Files: core.AnyFile()})
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, engine.Close()) }()
	runner := script.New(engine, source, o)
	defer runner.Close()
	if err := runner.Run(ctx); err != nil {
		return err
	}
	return runner.Finish(ctx)
}
