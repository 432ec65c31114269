package pgwire

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/freshet-sql/freshet/engine/session"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	// A start-up packet begins with a protocol version, or with one of these.
	cancelCode = 1234<<16 | 5678
	sslCode    = 1234<<16 | 5679
	gssCode    = 1234<<16 | 5680
	codeSize   = 4

	maxStartupPacket = 10_000
	// extensionPrefix marks the parameters that ask for protocol extensions.
	extensionPrefix = "_pq_."
)

var errStartupLayout = sqlerr.New(sqlerr.ProtocolViolation, "invalid startup packet layout: expected terminator as last byte")

// startup opens the session. It returns io.EOF for a connection that came only
// to cancel another's statement.
func (c *conn) startup() error {
	timeout := time.AfterFunc(c.server.options.StartupTimeout, func() { c.end(errGone) })
	defer timeout.Stop()
	began := time.Now()
	asked := map[uint32]bool{}
	for {
		code, body, err := c.readStartup()
		switch {
		case err != nil:
			return err
		case code == sslCode && !asked[code] && c.server.options.TLS != nil:
			asked[sslCode], asked[gssCode] = true, true
			if err := c.encrypt(); err != nil {
				return err
			}
		case (code == sslCode || code == gssCode) && !asked[code]:
			asked[code] = true
			c.out.buf = append(c.out.buf, 'N')
			c.out.flush()
		case code == cancelCode:
			if len(body) > codeSize {
				c.server.cancel(int32(binary.BigEndian.Uint32(body)), body[codeSize:])
			}
			return io.EOF
		case code>>16 == pgproto3.ProtocolVersion30>>16:
			// The time that a node of a cluster takes to learn the roles is not the client's.
			left := c.server.options.StartupTimeout - time.Since(began)
			timeout.Stop()
			if err := c.server.core.CatchUp(c.server.life); err != nil {
				return err
			}
			timeout.Reset(left)
			return c.open(code, body)
		default:
			return sqlerr.New(sqlerr.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0 to 3.0", code>>16, uint16(code))
		}
	}
}

func (c *conn) readStartup() (code uint32, body []byte, err error) {
	length, err := c.in.read(lengthSize)
	if err != nil {
		return 0, nil, err
	}
	size := bodySize(length)
	if size < codeSize || size > maxStartupPacket {
		return 0, nil, sqlerr.New(sqlerr.ProtocolViolation, "invalid length of startup packet")
	}
	if body, err = c.in.read(size); err != nil {
		return 0, nil, err
	}
	return binary.BigEndian.Uint32(body), body[codeSize:], nil
}

// parseParameters reads names and values up to an empty name. pgproto3 does this
// only for the versions it knows, and any 3.x must be negotiated down.
func parseParameters(body string) (map[string]string, error) {
	parameters := map[string]string{}
	for body != "\x00" {
		name, rest, _ := strings.Cut(body, "\x00")
		value, rest, ended := strings.Cut(rest, "\x00")
		if name == "" || !ended {
			return nil, errStartupLayout
		}
		parameters[name], body = value, rest
	}
	return parameters, nil
}

func (c *conn) open(version uint32, body []byte) error {
	settings, err := parseParameters(string(body))
	if err != nil {
		return err
	}
	c.negotiate(version, settings)
	user, database := settings["user"], cmp.Or(settings["database"], settings["user"])
	delete(settings, "user")
	delete(settings, "database")
	if user == "" {
		return sqlerr.New(sqlerr.InvalidAuthorization, "no PostgreSQL user name specified in startup packet")
	}
	if err := c.authenticate(user); err != nil {
		return err
	}
	_, _ = rand.Read(c.secret[:]) // It never fails.
	if err := c.server.admit(c); err != nil {
		return err
	}
	c.out.send(&pgproto3.AuthenticationOk{})
	c.session, err = session.New(c.server.core, session.Options{
		User: user, Database: database, PID: c.pid, Settings: settings, Client: client{c}, Connection: c.connection(),
	})
	if err != nil {
		return err
	}
	c.sendChanges()
	c.out.send(&pgproto3.BackendKeyData{ProcessID: uint32(c.pid), SecretKey: c.secret[:]})
	c.ready()
	return nil
}

// negotiate declines later versions and all extensions, which it takes out of
// the parameters.
func (c *conn) negotiate(version uint32, parameters map[string]string) {
	var extensions []string
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if strings.HasPrefix(name, extensionPrefix) {
			extensions = append(extensions, name)
			delete(parameters, name)
		}
	}
	if version != pgproto3.ProtocolVersion30 || extensions != nil {
		// Despite the field's name, libpq expects the major version in it too.
		c.out.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: extensions})
	}
}
