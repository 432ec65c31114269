package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/freshet-sql/freshet/cmd/freshet/script"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/core/access"
	"github.com/freshet-sql/freshet/pgwire"
)

const defaultData = "freshet-data"

type serveFlags struct {
	guardFlags
	listen, clock, init, files, data, http string
	memory                                 bool
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve PostgreSQL clients",
		Long: `Serve PostgreSQL clients as user freshet, database freshet. Until that user has a password,
the server listens only on loopback, and asks for none.

Data is kept in ./freshet-data, and survives any crash. Ctrl-C or SIGTERM stops the server.`,
		Example: `  freshet serve
  freshet serve --listen 127.0.0.1:0 --init app.sql --files ./data
  freshet serve --clock manual`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return serve(cmd.Context(), f, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:5433", "listen on this `ADDRESS`; port 0 picks a free one, and beyond loopback it takes a password")
	f.declare(flags)
	flags.StringVar(&f.data, "data", "", "keep data in `DIR`, which is made if need be (default \"./"+defaultData+"\")")
	flags.BoolVar(&f.memory, "memory", false, "keep data in memory, and lose it when the server stops")
	flags.StringVar(&f.clock, "clock", "real", "the `CLOCK`: real, or manual, which starts at 2000-01-01 and moves with ADVANCE CLOCK")
	flags.StringVar(&f.init, "init", "", "run this `FILE` of SQL before admitting clients, and print its rows; a restart skips what has taken effect")
	flags.StringVar(&f.files, "files", "", "let statements read and write files under `DIR`; without it, none")
	flags.StringVar(&f.http, "http", "off", "the web console's `ADDRESS`; this version has none, and takes only off")
	return cmd
}

func (f serveFlags) engineOptions() (o core.Options, err error) {
	switch {
	case f.data != "" && f.memory:
		return o, errors.New("give --data or --memory, not both; FRESHET_DATA and FRESHET_MEMORY count too")
	case f.http != "off":
		return o, fmt.Errorf("this version has no web console to serve on %q; --http takes only off", f.http)
	case f.clock != "real" && f.clock != "manual":
		return o, fmt.Errorf("--clock is real or manual, not %q", f.clock)
	}
	o.ManualClock = f.clock == "manual"
	if !f.memory {
		o.Data = cmp.Or(f.data, defaultData)
	}
	if f.files != "" {
		if o.Files, err = core.FilesUnder(f.files); err != nil {
			return o, fmt.Errorf("--files: %w", err)
		}
	}
	return o, nil
}

func serve(ctx context.Context, f serveFlags, stdout, stderr io.Writer) (err error) {
	options, err := f.engineOptions()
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
	log := slog.New(slog.NewTextHandler(stderr, nil))
	options.Logger = log
	engine, err := core.Open(options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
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
	server := pgwire.Start(engine, listener, pgwire.Options{Log: log, TLS: guard.tls})
	defer server.Close()
	log.Info("ready; data is kept in "+cmp.Or(options.Data, "memory and is lost when the server stops"), "listen", listener.Addr(), "clock", f.clock, "version", version())
	if err := printConnectLine(stdout, listener.Addr()); err != nil {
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
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use, perhaps by another freshet; stop that, or choose a port with --listen (127.0.0.1:0 picks a free one)", address)
	}
	return listener, err
}

func printConnectLine(w io.Writer, address net.Addr) error {
	host, port, err := net.SplitHostPort(address.String())
	if err == nil {
		_, err = fmt.Fprintf(w, "Connect with:\n\n    psql -h %s -p %s -U freshet freshet\n\n", host, port)
	}
	return err
}
