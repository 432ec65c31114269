// Package session runs the statements of one connection as PostgreSQL would. It
// decides what each statement means for the session's transaction, settings,
// prepared statements and cursors, and leaves data and definitions to package
// core. It is not API.
//
// A text becomes a [Statement]; a statement with its arguments is a [Portal];
// and a portal's rows are pulled, as column chunks.
//
// Every error is a *sqlerr.Error, and a method that returns one has already
// aborted the transaction. A panic ends its statement alone.
package session

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/core/access"
	"github.com/freshet-sql/freshet/engine/core/activity"
	"github.com/freshet-sql/freshet/engine/session/settings"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Options say who a session is for.
type Options struct {
	// User and Database are "freshet" if they are empty. It is for the caller to check
	// the user's password.
	User, Database string
	// PID is what pg_backend_pid() gives.
	PID int32
	// Settings are the client's other start-up parameters.
	Settings map[string]string
	Client   Client
	// Connection is nil for a session within the process.
	Connection *Connection
}

// Client is the other end of a session.
type Client interface {
	// Notice passes on a message that does not fail its statement.
	Notice(sqlerr.Notice)
	// CopyIn starts COPY FROM STDIN. The reader is not used once the statement has ended.
	CopyIn(binary bool, columns int) (io.Reader, error)
	// CopyOut starts COPY TO STDOUT.
	CopyOut(binary bool, columns int) (CopyWriter, error)
	// Flush is called before the session waits for a subscription's next rows.
	Flush() error
}

// CopyWriter takes the output of COPY TO.
type CopyWriter interface {
	// WriteRows takes rows that lie back to back, and where each ends.
	WriteRows(data []byte, ends []int) error
	// Close is called after the last row, and not after a failure.
	Close() error
}

// Setting is a setting's name and value.
type Setting = settings.Setting

// Session is the state of one connection. It is for one goroutine at a time.
type Session struct {
	core     *core.Core
	client   Client
	login    catalog.RoleID
	pid      int32
	settings *settings.Settings
	output   funcs.Env
	activity *activity.Entry

	transaction
	statements map[string]*Statement
	portals    []*Portal // oldest first
	// opened counts the portals so far, and active is the one at work.
	opened int64
	active *Portal
}

// New starts a session, which must be closed.
func New(c *core.Core, o Options) (*Session, error) {
	if o.Database != "" && o.Database != catalog.Database {
		return nil, sqlerr.New(sqlerr.InvalidCatalogName, "database %q does not exist", o.Database).
			WithHint("The only database is %q.", catalog.Database)
	}
	user, err := access.Login(c.Catalog().Roles(), cmp.Or(o.User, catalog.Database))
	if err != nil {
		return nil, err
	}
	s := &Session{core: c, client: o.Client, login: user.ID, pid: o.PID, statements: map[string]*Statement{}}
	if s.settings, err = settings.New(user.Name, user.Superuser, o.Settings); err != nil {
		return nil, err
	}
	if err := s.permitRole(cmp.Or(s.settings.Values().Role, settings.NoRole)); err != nil {
		return nil, err
	}
	s.txn = c.NewTxn()
	s.join(user.Name, o.Connection)
	return s, nil
}

// Close rolls back what is pending, and ends cursors and subscriptions.
func (s *Session) Close() {
	s.activity.Leave()
	s.rollback()
	s.closePortals(func(*Portal) bool { return true })
}

// Changes returns the settings that the client must be told of: all that it
// follows at first, and then those that have changed.
func (s *Session) Changes() []Setting { return s.settings.Changes() }

// Env returns what writing values as text depends on, as it is now.
func (s *Session) Env() *funcs.Env {
	s.output = s.newEnv(context.Background())
	return &s.output
}

func (s *Session) newEnv(ctx context.Context) funcs.Env {
	return funcs.Env{Zone: s.settings.Values().Zone, Now: s.core.Now() / 1000, Context: ctx, Session: facts{s}}
}

var (
	errIdle              = sqlerr.New("57P05", "terminating connection due to idle-session timeout")
	errIdleInTransaction = sqlerr.New("25P03", "terminating connection due to idle-in-transaction timeout")
	errTimeout           = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to statement timeout")
)

// IdleLimit returns how long the session may wait for its next statement, or 0
// for no limit, and the error that then ends it.
func (s *Session) IdleLimit() (time.Duration, *sqlerr.Error) {
	if s.inBlock {
		return s.settings.Values().IdleInTransactionTimeout, errIdleInTransaction
	}
	return s.settings.Values().IdleTimeout, errIdle
}

// settle is deferred by each entry point. It turns a panic into an error, and
// has an error abort the transaction.
func (s *Session) settle(ctx context.Context, err *error) {
	s.active = nil
	if r := recover(); r != nil {
		*err = sqlerr.Recovered(r)
	}
	if *err == nil {
		return
	}
	failure := sqlerr.From(*err)
	if cause, ok := errors.AsType[*sqlerr.Error](context.Cause(ctx)); ok && failure.Code == sqlerr.QueryCanceled {
		failure = cause
	}
	*err = failure
	s.Fail()
}

// refuse is settle for an entry point that can neither panic nor be cancelled.
func (s *Session) refuse(err error) error {
	if err != nil {
		s.Fail()
	}
	return err
}

func (s *Session) notify(notices ...sqlerr.Notice) {
	for _, n := range notices {
		if v := s.settings.Values(); v.Notices || n.Warning && v.Warnings {
			s.client.Notice(n)
		}
	}
}

func (s *Session) warn(code sqlerr.Code, message string) {
	s.notify(sqlerr.Notice{Warning: true, Code: code, Message: message})
}

// placeless returns an error whose position is in another statement's text
// without that position.
func placeless(err error) error {
	if err == nil {
		return nil
	}
	e := *sqlerr.From(err)
	e.Position = 0
	return &e
}
