// Package nats reads and writes the streams of NATS JetStream. It is not API.
package nats

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const exampleURL = "nats://host:4222"

// server is how to reach and sign in to NATS.
type server struct {
	url     string
	options []nats.Option
	// timeout bounds a connection's start, and each request.
	timeout time.Duration
}

// newServer takes the options url, user, password, token, credentials, timeout and those of TLS.
func newServer(s *option.Set, resolve option.Resolver) *server {
	v := &server{timeout: option.Read(s, "timeout", 10*time.Second, option.Timeout)}
	// The engine tries again itself, from what it has committed. Without a handler
	// the client would print errors that it also returns.
	v.options = []nats.Option{
		nats.Name("freshet"), nats.Timeout(v.timeout), nats.NoReconnect(),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}
	if o, ok := s.Need("url", exampleURL); ok {
		if v.url = o.Value; slices.ContainsFunc(strings.Split(v.url, ","), badURL) {
			s.Fail(sqlerr.New(sqlerr.InvalidParameterValue, `option "url" is not a NATS URL`).At(o.ValueLoc.Pos()).
				WithHint("Write %s, or tls:// for TLS, with commas between the servers of a cluster.", exampleURL))
		}
	}
	user, named := s.Take("user")
	if password, _ := s.Take("password"); named {
		v.options = append(v.options, nats.UserInfo(user.Value, password.Value))
	}
	if token, ok := s.Take("token"); ok {
		v.options = append(v.options, nats.Token(token.Value))
	}
	if credentials := option.PEM(s, "credentials", resolve); credentials != nil {
		v.options = append(v.options, nats.UserCredentialBytes(credentials))
	}
	if config := option.TLS(s, resolve); config != nil {
		v.options = append(v.options, nats.Secure(config))
	}
	return v
}

func badURL(text string) bool {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "nats://" + text
	}
	u, err := url.Parse(text)
	return err != nil || u.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme)
}

// dial connects. The caller closes Conn(), which never reconnects.
func (v *server) dial(more ...jetstream.JetStreamOpt) (jetstream.JetStream, error) {
	conn, err := nats.Connect(v.url, v.options...)
	if err != nil {
		return nil, failure(err)
	}
	js, err := jetstream.New(conn, append(more, jetstream.WithDefaultTimeout(v.timeout))...)
	if err != nil {
		conn.Close()
		return nil, failure(err)
	}
	return js, nil
}

// failure gives an error of the client its SQLSTATE.
func failure(err error) error {
	var known *sqlerr.Error
	switch {
	case err == nil || errors.As(err, &known):
		return err
	case errors.Is(err, nats.ErrAuthorization):
		return sqlerr.New(sqlerr.InvalidAuthorization, "NATS refused the sign-in: %v", err).
			WithHint("Check the options user and password, token, or credentials.")
	case errors.Is(err, context.DeadlineExceeded):
		return sqlerr.New(sqlerr.ConnectionFailure, "NATS did not answer in time").
			WithHint("It does not answer a request that the user has no permission for. If it is only slow, raise the option timeout.")
	case errors.Is(err, nats.ErrNoResponders), errors.Is(err, jetstream.ErrJetStreamNotEnabled):
		return sqlerr.New(sqlerr.UnableToConnect, "JetStream does not answer: %v", err).WithHint("Start nats-server with --jetstream.")
	}
	return sqlerr.New(sqlerr.UnableToConnect, "cannot reach NATS: %v", err)
}
