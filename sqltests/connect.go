package sqltests

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/pgwire"
)

// connect returns a connection for one file, and what ends it and its server.
func connect(ctx context.Context, o Options) (conn *pgconn.PgConn, disconnect func(), err error) {
	url, stop := o.URL, func() {}
	if url == "" {
		if url, stop, err = startServer(); err != nil {
			return nil, nil, err
		}
	}
	if conn, err = dial(ctx, url, o); err != nil {
		stop()
		return nil, nil, err
	}
	return conn, func() {
		_ = conn.Close(ctx) // The verdict is in.
		stop()
	}, nil
}

func dial(ctx context.Context, url string, o Options) (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	if o.URL == "" {
		clear(config.RuntimeParams) // PGTZ and PGOPTIONS must not change a file's answers.
	}
	ctx, cancel := context.WithTimeout(ctx, o.Timeout)
	defer cancel()
	return pgconn.ConnectConfig(ctx, config)
}

func startServer() (url string, stop func(), err error) {
	listener, err := pgwire.Listen("127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	engine, err := core.Open(core.Options{ManualClock: true, Files: core.AnyFile()})
	if err != nil {
		_ = listener.Close() // The first error is the one to tell.
		return "", nil, err
	}
	server := pgwire.Start(engine, listener, pgwire.Options{})
	return server.URL() + "?sslmode=disable", func() {
		server.Close()
		_ = engine.Close() // Its data is thrown away.
	}, nil
}
