package pgwire

import (
	"encoding/binary"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	wire "github.com/jackc/pgproto3/v2"
	"github.com/jackc/pgx/v5"
	"go.uber.org/goleak"

	"github.com/freshet-sql/freshet/engine/core"
)

// patience is how long a test waits for something that should come at once.
const patience = 30 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startServer(t testing.TB, o Options) *Server {
	t.Helper()
	return serveEngine(t, core.Options{ManualClock: true}, o)
}

func serveEngine(t testing.TB, options core.Options, o Options) *Server {
	t.Helper()
	engine, err := core.Open(options)
	must(t, err)
	listener, err := Listen("127.0.0.1:0")
	must(t, err)
	s := Start(engine, listener, o)
	t.Cleanup(func() {
		s.Close()
		must(t, engine.Close())
	})
	return s
}

// eventually waits for a condition that another goroutine brings about.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting until", what)
		}
	}
}

func (s *Server) awaitSessions(t *testing.T, n int) {
	t.Helper()
	eventually(t, fmt.Sprint(n, " sessions are left"), func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(s.conns) == n
	})
}

func connectPgx(t testing.TB, s *Server) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.URL())
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

// peer is a client that works message by message, with a codec other than the server's.
type peer struct {
	t        *testing.T
	socket   net.Conn
	frontend *wire.Frontend
	key      wire.BackendKeyData
}

func dial(t *testing.T, s *Server) *peer {
	t.Helper()
	socket, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.listener.Addr().String())
	must(t, err)
	must(t, socket.SetDeadline(time.Now().Add(patience)))
	t.Cleanup(func() { _ = socket.Close() })
	return &peer{t: t, socket: socket, frontend: wire.NewFrontend(wire.NewChunkReader(socket), socket)}
}

func startupMessage(pairs ...string) *wire.StartupMessage {
	msg := &wire.StartupMessage{ProtocolVersion: wire.ProtocolVersionNumber, Parameters: map[string]string{"user": "freshet"}}
	for i := 0; i < len(pairs); i += 2 {
		msg.Parameters[pairs[i]] = pairs[i+1]
	}
	return msg
}

func login(t *testing.T, s *Server, setup ...string) *peer {
	t.Helper()
	p := dial(t, s)
	p.send(startupMessage())
	p.untilReady()
	for _, sql := range setup {
		p.send(query(sql))
		if got := strings.Join(p.untilReady(), "; "); strings.Contains(got, "ERROR") {
			t.Fatalf("%s: %s", sql, got)
		}
	}
	return p
}

func query(sql string) *wire.Query { return &wire.Query{String: sql} }

// raw is bytes to send as they are.
type raw string

func (raw) Frontend()                           {}
func (raw) Decode([]byte) error                 { return nil }
func (r raw) Encode(dst []byte) ([]byte, error) { return append(dst, r...), nil }

func framed(kind, body string) raw {
	return raw(string(binary.BigEndian.AppendUint32([]byte(kind), uint32(lengthSize+len(body)))) + body)
}

// send sends messages in one write.
func (p *peer) send(messages ...wire.FrontendMessage) {
	p.t.Helper()
	var buf []byte
	for _, msg := range messages {
		var err error
		buf, err = msg.Encode(buf)
		must(p.t, err)
	}
	_, err := p.socket.Write(buf)
	must(p.t, err)
}

// receive returns the next message in brief, or EOF.
func (p *peer) receive() string {
	msg, err := p.frontend.Receive()
	switch m := msg.(type) {
	case nil:
		return strings.TrimPrefix(err.Error(), "unexpected ")
	case *wire.BackendKeyData:
		p.key = *m
	case *wire.ReadyForQuery:
		return "Ready " + string(m.TxStatus)
	case *wire.CommandComplete:
		return string(m.CommandTag)
	case *wire.ErrorResponse:
		return strings.TrimSuffix(fmt.Sprintf("%s %s at %d", m.Severity, m.Code, m.Position), " at 0")
	case *wire.NoticeResponse:
		return m.Severity + " " + m.Code
	case *wire.ParameterStatus:
		return m.Name + "=" + m.Value
	case *wire.ParameterDescription:
		return fmt.Sprint("Parameters ", m.ParameterOIDs)
	case *wire.RowDescription:
		text := "Columns"
		for _, f := range m.Fields {
			text += fmt.Sprintf(" %s:%d:%d", f.Name, f.DataTypeOID, f.Format)
		}
		return text
	case *wire.DataRow:
		text := "Row"
		for _, v := range m.Values {
			if v == nil {
				text += " NULL"
			} else {
				text += fmt.Sprintf(" %q", v)
			}
		}
		return text
	case *wire.CopyData:
		return fmt.Sprintf("Data %q", m.Data)
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", msg), "*pgproto3.")
}

func (p *peer) untilReady() (got []string) {
	p.t.Helper()
	for {
		msg := p.receive()
		if got = append(got, msg); strings.HasPrefix(msg, "Ready") {
			return got
		}
		if strings.HasPrefix(msg, "FATAL") || msg == "EOF" || strings.HasPrefix(msg, "read ") {
			p.t.Fatal("never ready:", got)
		}
	}
}

// expect reads as many messages as want has between semicolons.
func (p *peer) expect(want string) {
	p.t.Helper()
	var got []string
	for w := range strings.SplitSeq(want, "; ") {
		if got = append(got, p.receive()); got[len(got)-1] != w {
			p.t.Fatalf("got  %s\nwant %s", strings.Join(got, "; "), want)
		}
	}
}
