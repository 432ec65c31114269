package console

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/netip"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/session"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	maxSessions = 1000
	// application is the application_name of each request's session.
	application = "freshet http"
	// firstPID keeps the sessions' process IDs apart from those of the wire, which count from 1.
	firstPID = 1 << 30
)

var (
	errCanceled   = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to user request")
	errTerminated = sqlerr.New(sqlerr.AdminShutdown, "terminating connection due to administrator command")
)

// open signs a request in, and starts its session. The context ends when another
// session cancels this one. Unless there is an error, done must be called.
func (s *Server) open(r *http.Request, client session.Client) (_ context.Context, _ *session.Session, done func(), _ error) {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // One that does not parse is not on loopback.
	user, err := s.signIn(r, peer.Addr())
	if err != nil {
		return nil, nil, nil, err
	}
	ctx, cancel := context.WithCancelCause(r.Context())
	release := func() {
		cancel(nil)
		s.sessions.Add(-1)
	}
	if s.sessions.Add(1) > maxSessions {
		release()
		return nil, nil, nil, sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already").
			WithDetail("The server takes %d HTTP requests at a time.", maxSessions)
	}
	ses, err := session.New(s.core, session.Options{
		User: user, PID: firstPID | s.opened.Add(1)&(firstPID-1), Client: client,
		Settings:   map[string]string{"application_name": application},
		Connection: &session.Connection{Client: peer, Cancel: func() { cancel(errCanceled) }, Terminate: func() { cancel(errTerminated) }},
	})
	if err != nil {
		release()
		return nil, nil, nil, err
	}
	ses.Idle()
	return ctx, ses, func() {
		ses.Close()
		release()
	}, nil
}

// signIn returns the user of a request's Basic authorization, if the wire would admit it.
func (s *Server) signIn(r *http.Request, from netip.Addr) (string, error) {
	user, password, given := r.BasicAuth()
	if !given && r.Header.Get("Authorization") != "" {
		return "", sqlerr.New(sqlerr.InvalidAuthorization, "only Basic authorization is understood").WithHint("Send a role and its password.")
	}
	if user = cmp.Or(user, catalog.Database); proxied(r) {
		from = netip.Addr{}
	}
	err := s.core.SignIn(user, password, from)
	switch {
	case err == nil:
		return user, nil
	case !given:
		return "", sqlerr.New(sqlerr.InvalidAuthorization, "a role and its password are needed").WithHint("With curl, add --user ROLE:PASSWORD.")
	}
	s.options.Log.Warn("refused an HTTP sign-in", "user", user, "client", r.RemoteAddr, "error", err)
	return "", err
}

// noCopy is a session's client that has no COPY, and no use for notices.
type noCopy struct{}

func (noCopy) Notice(sqlerr.Notice) {}

func (noCopy) Flush() error { return nil }

func (noCopy) CopyIn(bool, int) (io.Reader, error) {
	return nil, sqlerr.Unsupported("COPY FROM STDIN in the console", `Use psql's \copy, or POST the rows to /streams/NAME.`)
}

func (noCopy) CopyOut(bool, int) (session.CopyWriter, error) {
	return nil, sqlerr.Unsupported("COPY TO STDOUT in the console", "Run the query or the SUBSCRIBE by itself.")
}
