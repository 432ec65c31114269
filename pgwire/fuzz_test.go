package pgwire

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"testing"
	"time"

	wire "github.com/jackc/pgproto3/v2"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/core/access"
)

// scripted is a client that says all it has to say, hangs up, and has read everything.
type scripted struct {
	net.Conn
	said  io.Reader
	heard bytes.Buffer
}

func (s *scripted) Read(p []byte) (int, error)     { return s.said.Read(p) }
func (s *scripted) Write(p []byte) (int, error)    { return s.heard.Write(p) }
func (*scripted) Close() error                     { return nil }
func (*scripted) RemoteAddr() net.Addr             { return &net.TCPAddr{IP: net.IPv6loopback} }
func (s *scripted) LocalAddr() net.Addr            { return s.RemoteAddr() }
func (*scripted) SetReadDeadline(time.Time) error  { return nil }
func (*scripted) SetWriteDeadline(time.Time) error { return nil }

func encoded(t testing.TB, list ...wire.FrontendMessage) (data []byte) {
	for _, msg := range list {
		var err error
		data, err = msg.Encode(data)
		must(t, err)
	}
	return data
}

// FuzzMessages gives its input to a server as all that a client sends, or as what follows
// a start-up with or without a password. The server must log no internal error, answer in
// messages that another codec reads, and let go of the session.
func FuzzMessages(f *testing.F) {
	const fromTheStart, signedIn, signingIn = 0, 1, 2
	bind := &wire.Bind{PreparedStatement: "p", ParameterFormatCodes: []int16{1, 0}, Parameters: [][]byte{{0, 0, 0, 1}, []byte("x")}, ResultFormatCodes: []int16{1}}
	f.Add(uint8(fromTheStart), encoded(f, &wire.SSLRequest{}, startupMessage("options", "-c TimeZone=UTC"), query("SELECT 1"), &wire.Terminate{}))
	f.Add(uint8(fromTheStart), encoded(f, &wire.CancelRequest{ProcessID: 1, SecretKey: 2}))
	f.Add(uint8(signingIn), encoded(f, &wire.SASLInitialResponse{AuthMechanism: access.Mechanism, Data: []byte("n,,n=,r=a")}, &wire.SASLResponse{Data: []byte("c=biws,r=a,p=AA==")}))
	for _, sql := range []string{"INSERT INTO t VALUES ($1, $2)", "SELECT $1::int, $2::text FROM generate_series(1, 3)"} {
		f.Add(uint8(signedIn), encoded(f, &wire.Parse{Name: "p", Query: sql}, &wire.Describe{ObjectType: 'S', Name: "p"}, bind, &wire.Describe{ObjectType: 'P'},
			&wire.Execute{MaxRows: 1}, &wire.Flush{}, &wire.Execute{}, &wire.Close{ObjectType: 'S', Name: "p"}, &wire.Sync{}))
	}
	for _, oid := range []uint32{1700, 1007, 1186, 3802, 1184} { // numeric, integer[], interval, jsonb, timestamptz
		f.Add(uint8(signedIn), encoded(f, &wire.Parse{Query: "SELECT $1", ParameterOIDs: []uint32{oid}},
			&wire.Bind{ParameterFormatCodes: []int16{1}, Parameters: [][]byte{make([]byte, 16)}}, &wire.Execute{}, &wire.Sync{}))
	}
	f.Add(uint8(signedIn), encoded(f, query("COPY t FROM STDIN"), &wire.CopyData{Data: []byte("1\tx\n")}, &wire.CopyDone{}, query("COPY t TO STDOUT")))
	f.Add(uint8(signedIn), encoded(f, query("BEGIN; COPY t FROM STDIN"), &wire.CopyFail{Message: "no"}, &wire.FunctionCall{Function: 1}, query("ROLLBACK")))

	engine, err := core.Open(core.Options{ManualClock: true, MaxMemory: 64 << 20})
	must(f, err)
	f.Cleanup(func() { must(f, engine.Close()) })
	converse := func(t testing.TB, data []byte) {
		var log bytes.Buffer
		s := &Server{core: engine, conns: map[int32]*conn{}, options: Options{
			Log: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelError})), MaxConnections: 1, StartupTimeout: patience,
		}}
		var stop context.CancelFunc
		s.life, stop = context.WithTimeout(t.Context(), time.Second) // for a statement that would run for ever
		defer stop()
		client := &scripted{said: bytes.NewReader(data)}
		newConn(s, client).serve()
		if log.Len() > 0 || len(s.conns)+len(engine.Activity().Backends()) > 0 {
			t.Fatalf("%d sessions are left, and the log says: %s", len(s.conns), &log)
		}
		checkAnswers(t, client.heard.Bytes())
	}
	// The table takes no row, so that it does not grow from one input to the next.
	converse(f, encoded(f, startupMessage(), query("CREATE TABLE t (k int CHECK (false), v text); CREATE USER u; GRANT SELECT, INSERT ON t TO u; "+
		"CREATE USER ann PASSWORD 'x'")))
	f.Fuzz(func(t *testing.T, start uint8, data []byte) {
		switch start % 3 {
		case signedIn:
			data = append(encoded(t, startupMessage("user", "u", "database", "freshet")), data...)
		case signingIn:
			data = append(encoded(t, startupMessage("user", "ann")), data...)
		}
		converse(t, data)
	})
}

func checkAnswers(t testing.TB, heard []byte) {
	heard = bytes.TrimLeft(heard, "N") // the refusals of encryption are no messages
	for len(heard) > 0 {
		if len(heard) < headerSize || bodySize(heard[1:]) < 0 || headerSize+bodySize(heard[1:]) > len(heard) {
			t.Fatalf("not a whole message: %q", heard)
		}
		message := heard[:headerSize+bodySize(heard[1:])]
		// That codec lacks NegotiateProtocolVersion.
		if _, err := wire.NewFrontend(wire.NewChunkReader(bytes.NewReader(message)), nil).Receive(); err != nil && message[0] != 'v' {
			t.Fatalf("%q: %v", message, err)
		}
		heard = heard[len(message):]
	}
}
