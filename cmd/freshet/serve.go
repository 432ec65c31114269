package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"

	"github.com/spf13/cobra"

	"github.com/freshet-sql/freshet/cmd/freshet/script"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/core/access"
	"github.com/freshet-sql/freshet/pgwire"
)

const defaultData = "freshet-data"

type serveFlags struct {
	guardFlags
	listen, clock, init, files, data, http, logFormat string
	memory                                            bool
	maxMemory, cluster                                string
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve PostgreSQL clients and the web console",
		Long: `Serve PostgreSQL clients as user freshet, database freshet. Until that user has a password,
the server listens only on loopback, and asks for none. The address of --http has the web console,
POST /streams/NAME, /metrics and /healthz.

Data is kept in ./freshet-data, and survives any crash. Ctrl-C or SIGTERM stops the server.`,
		Example: `  freshet serve
  freshet serve --listen 127.0.0.1:0 --init app.sql --files ./data
  freshet serve --memory --clock manual --http off
  freshet serve --listen 0.0.0.0:5433 --password-file secret --log-format json`,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return serve(cmd.Context(), f, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:5433", "listen on this `ADDRESS`; port 0 picks a free one, and beyond loopback it takes a password")
	f.declare(flags)
	flags.StringVar(&f.data, "data", "", "keep data in `DIR`, which is made if need be (default \"./"+defaultData+"\")")
	flags.BoolVar(&f.memory, "memory", false, "keep data in memory, and lose it when the server stops")
	flags.StringVar(&f.cluster, "cluster", "", "join the cluster that keeps its data in the NATS servers at this `URL`, or at several with commas between")
	flags.StringVar(&f.maxMemory, "max-memory", "", "the `SIZE`, such as 2GB, of the state that all queries may keep; past it the largest is paused (default no limit)")
	flags.StringVar(&f.clock, "clock", "real", "the `CLOCK`: real, or manual, which starts at 2000-01-01 and moves with ADVANCE CLOCK")
	flags.StringVar(&f.init, "init", "", "run this `FILE` of SQL before admitting clients, and print its rows; a restart skips what has taken effect")
	flags.StringVar(&f.files, "files", "", "let statements read and write files under `DIR`; without it, none")
	flags.StringVar(&f.http, "http", "", "serve HTTP on this `ADDRESS`, or off (default \""+defaultHTTP+"\", or a free port if that is in use)")
	flags.StringVar(&f.logFormat, "log-format", "text", "write logs in this `FORMAT`: text or json")
	completeFlags(cmd, map[string]cobra.CompletionFunc{
		"clock": choices("real", "manual"), "log-format": choices("text", "json"), "http": choices("off", defaultHTTP),
		"listen": cobra.NoFileCompletions, "data": folders, "files": folders, "init": files("sql"),
	})
	return cmd
}

func (f serveFlags) engineOptions(logs io.Writer) (o core.Options, err error) {
	switch {
	case f.data != "" && f.memory:
		return o, errors.New("give --data or --memory, not both; FRESHET_DATA and FRESHET_MEMORY count too")
	case f.clock != "real" && f.clock != "manual":
		return o, fmt.Errorf("--clock is real or manual, not %q", f.clock)
	}
	switch f.logFormat {
	case "text":
		o.Logger = slog.New(slog.NewTextHandler(logs, nil))
	case "json":
		o.Logger = slog.New(slog.NewJSONHandler(logs, nil))
	default:
		return o, fmt.Errorf("--log-format is text or json, not %q", f.logFormat)
	}
	if f.maxMemory != "" {
		var ok bool
		if o.MaxMemory, ok = option.Size(cql.Option{Value: f.maxMemory}); !ok || o.MaxMemory == 0 {
			return o, fmt.Errorf("--max-memory is a size such as 512MB or 2GB, not %q", f.maxMemory)
		}
	}
	o.ManualClock = f.clock == "manual"
	if !f.memory && f.cluster == "" {
		o.Data = cmp.Or(f.data, defaultData)
	}
	if f.files != "" {
		if o.Files, err = core.FilesUnder(f.files); err != nil {
			return o, fmt.Errorf("--files: %w", err)
		}
	}
	return o, f.checkCluster()
}

func serve(ctx context.Context, f serveFlags, stdout, stderr io.Writer) (err error) {
	options, err := f.engineOptions(stderr)
	if err != nil {
		return err
	}
	guard, err := f.load()
	if err != nil {
		return err
	}
	var source script.Source
	if f.init != "" {
		if source, err = readScript(f.init); err != nil {
			return err
		}
	}
	// Clients that come early wait in the listener's queue until the script has run.
	listener, err := listen(f.listen)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // The server may have closed it.
	log := options.Logger
	web, err := listenHTTP(f.http, log)
	if err != nil {
		return err
	} else if web != nil {
		defer func() { _ = web.Close() }() // Likewise.
	}
	engine, closeEngine, err := f.openEngine(ctx, options, listener.Addr())
	if err != nil {
		return err
	}
	defer func() {
		if failure := closeEngine(); failure != nil {
			err = errors.Join(err, fmt.Errorf("%w: %w", errStopping, failure))
		}
	}()
	if err := guard.setPassword(ctx, engine, log); err != nil {
		return err
	}
	runner := script.New(engine, source, script.Options{Format: script.Table, Stdout: stdout, Stderr: stderr, Shared: true, Once: !f.memory})
	defer runner.Close()
	if err := runner.Run(ctx); err != nil {
		return err
	}

	if err := access.MayListen(engine.Catalog().Roles(), f.listen); err != nil {
		return err
	}
	if access.Exposed(f.listen) && guard.tls == nil {
		log.Warn("listening beyond loopback without TLS, so statements and rows cross the network in the clear; give --tls-cert and --tls-key")
	}
	page := ""
	if web != nil {
		server, err := startConsole(engine, web, cmp.Or(f.http, defaultHTTP), guard, log)
		if err != nil {
			return err
		}
		defer server.Close()
		page = server.URL()
	}
	server := pgwire.Start(engine, listener, pgwire.Options{Log: log, TLS: guard.tls})
	defer server.Close()
	kept := cmp.Or(options.Data, "memory and is lost when the server stops")
	if f.cluster != "" {
		kept = "NATS"
	}
	log.Info("ready; data is kept in "+kept,
		"listen", listener.Addr().String(), "http", cmp.Or(page, "off"), "clock", f.clock, "version", version())
	if err := printWelcome(stdout, listener.Addr(), page); err != nil {
		return err
	}
	if err := runner.Follow(ctx); err != nil && ctx.Err() == nil {
		log.Error("stopped printing the script's subscriptions", "error", err)
	}
	<-ctx.Done()
	log.Info("shutting down")
	return nil
}

func listen(address string) (net.Listener, error) {
	listener, err := pgwire.Listen(address)
	if errors.Is(err, errAddressInUse) {
		return nil, inUse(address, "--listen")
	}
	return listener, err
}

func inUse(address, flag string) error {
	return fmt.Errorf("%s is in use, perhaps by another freshet; stop that, or choose a port with %s (127.0.0.1:0 picks a free one)", address, flag)
}

// printWelcome says how to connect, and where the console is if there is one.
func printWelcome(w io.Writer, address net.Addr, page string) error {
	host, port, err := net.SplitHostPort(address.String())
	if page != "" {
		page = "or open the console:\n\n    " + page + "\n\n"
	}
	if err == nil {
		_, err = fmt.Fprintf(w, "Connect with:\n\n    psql -h %s -p %s -U freshet freshet\n\n%s", host, port, page)
	}
	return err
}
