// Freshet is a continuous-query SQL engine that speaks PostgreSQL's protocol.
// This package holds its flags and wiring; "freshet help" lists the commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/freshet-sql/freshet/cmd/freshet/script"
)

const (
	statusFailed = 1
	// statusInterrupted is what a shell reports for a process ended by Ctrl-C.
	statusInterrupted = 130
)

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("failed")

// errStopping is a failure of its own, which the signal that asked to stop does not explain.
var errStopping = errors.New("could not stop cleanly, so the next start recovers from the log")

func main() { os.Exit(execute()) }

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.

	err := rootCommand().ExecuteContext(ctx)
	_, located := errors.AsType[*script.Error](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && !errors.Is(err, errStopping):
		return statusInterrupted
	case located:
		fmt.Fprintln(os.Stderr, err)
	case !errors.Is(err, errReported):
		fmt.Fprintln(os.Stderr, "freshet:", err)
	}
	return statusFailed
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "freshet",
		Short: "Continuous SQL queries over streams of events",
		Long: `Freshet runs continuous SQL queries over streams of events, and speaks PostgreSQL's protocol.

Each flag is also an environment variable: --listen is FRESHET_LISTEN. The flag wins.`,
		Example: `  freshet serve
  freshet run -c "SELECT count(*) FROM read_file('trades.csv')"
  freshet test tests/
  source <(freshet completion bash)`,
		SilenceErrors:     true,
		SilenceUsage:      true,
		Version:           version(),
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return readEnvironment(cmd.Flags()) },
	}
	root.SetVersionTemplate(versionLine())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, err.Error()) })
	root.AddCommand(serveCommand(), runCommand(), testCommand(), versionCommand())
	return root
}

func usageError(cmd *cobra.Command, problem string) error {
	return fmt.Errorf("%s\nSee '%s --help'", problem, cmd.CommandPath())
}

// readEnvironment gives each flag that was left out its variable's value.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Annotations[cobra.FlagSetByCobraAnnotation] != nil {
			return // FRESHET_VERSION is a likely name for something else.
		}
		name := "FRESHET_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !f.Changed && err == nil {
			if err = f.Value.Set(value); err != nil {
				err = fmt.Errorf("invalid value %q of %s: %w", value, name, err)
			}
		}
	})
	return err
}
