package sqltests

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/pgwire"
)

// link is one file's connection, and its server unless that was given.
type link struct {
	options Options
	conn    *pgconn.PgConn
	engine  *core.Core
	server  *pgwire.Server
}

func (l *link) connect(ctx context.Context) (err error) {
	url := l.options.URL
	if url == "" {
		if err := l.startServer(); err != nil {
			return err
		}
		url = l.server.URL() + "?sslmode=disable"
	}
	if l.conn, err = dial(ctx, url, l.options); err != nil {
		return errors.Join(err, l.disconnect(ctx))
	}
	return nil
}

func (l *link) disconnect(ctx context.Context) (err error) {
	if l.conn != nil {
		_ = l.conn.Close(ctx) // It has nothing more to say.
	}
	if l.server != nil {
		l.server.Close()
		err = l.engine.Close()
	}
	*l = link{options: l.options}
	return err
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

func (l *link) startServer() error {
	listener, err := pgwire.Listen("127.0.0.1:0")
	if err != nil {
		return err
	}
	o := l.options.engine
	o.ManualClock, o.Files, o.Detached = true, core.AnyFile(), l.options.Init != ""
	if l.engine, err = core.Open(o); err != nil {
		_ = listener.Close() // The first error is the one to tell.
		return err
	}
	l.server = pgwire.Start(l.engine, listener, pgwire.Options{})
	return nil
}
