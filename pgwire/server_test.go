package pgwire

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	wire "github.com/jackc/pgproto3/v2"
)

const stream = "CREATE STREAM s (v integer)"

func TestStartupRefused(t *testing.T) {
	s := startServer(t, Options{})
	for _, c := range []struct {
		send wire.FrontendMessage
		want string
	}{
		{startupMessage("user", "ann"), "FATAL 28000"},
		{startupMessage("user", ""), "FATAL 28000"},
		{startupMessage("database", "other"), "AuthenticationOk; FATAL 3D000"},
		{startupMessage("TimeZone", "Nowhere"), "AuthenticationOk; FATAL 22023"},
		{framed("", "\x00\x02\x00\x00"), "FATAL 0A000"},
		{framed("", "\x00\x03\x00\x00user\x00freshet"), "FATAL 08P01"},
		{framed("", "\x00\x03\x00\x00"), "FATAL 08P01"},
		{raw("GET / HTTP/1.1\r\n\r\n"), "FATAL 08P01"},
	} {
		p := dial(t, s)
		p.send(c.send)
		p.expect(c.want + "; EOF")
		must(t, p.socket.Close())
	}
	s.awaitSessions(t, 0)
}

func TestStartup(t *testing.T) {
	p := dial(t, startServer(t, Options{}))
	for _, request := range (messages{&wire.GSSEncRequest{}, &wire.SSLRequest{}}) {
		p.send(request)
		answer := make([]byte, 1)
		if _, err := io.ReadFull(p.socket, answer); err != nil || answer[0] != 'N' {
			t.Fatalf("%T: %q, %v", request, answer, err)
		}
	}
	p.send(startupMessage("application_name", "app", "options", "-c TimeZone=Asia/Tokyo"))
	got := p.untilReady()
	for _, want := range []string{"AuthenticationOk", "application_name=app", "TimeZone=Asia/Tokyo", "client_encoding=UTF8", "BackendKeyData"} {
		if !slices.Contains(got, want) {
			t.Errorf("no %s in %v", want, got)
		}
	}
}

func TestNegotiation(t *testing.T) {
	p := dial(t, startServer(t, Options{}))
	p.send(framed("", "\x00\x03\x00\x07user\x00freshet\x00_pq_.x\x00on\x00\x00"))
	want := framed("v", "\x00\x03\x00\x00\x00\x00\x00\x01_pq_.x\x00")
	got := make([]byte, len(want))
	if _, err := io.ReadFull(p.socket, got); err != nil || raw(got) != want {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
	p.untilReady()
}

func TestStartupTimeout(t *testing.T) {
	dial(t, startServer(t, Options{StartupTimeout: time.Millisecond})).expect("EOF")
}

func TestConnectionLimit(t *testing.T) {
	s := startServer(t, Options{MaxConnections: 1})
	first, second := login(t, s), dial(t, s)
	second.send(startupMessage())
	second.expect("FATAL 53300; EOF")
	must(t, second.socket.Close())
	first.send(&wire.Terminate{})
	first.expect("EOF")
	login(t, s)
}

func subscribed(t *testing.T, s *Server) *peer {
	t.Helper()
	p := login(t, s, stream)
	p.send(query("COPY (SUBSCRIBE s) TO STDOUT (FORMAT csv)"))
	p.expect("CopyOutResponse")
	return p
}

func requestCancel(t *testing.T, s *Server, key wire.BackendKeyData) {
	t.Helper()
	p := dial(t, s)
	p.send(&wire.CancelRequest{ProcessID: key.ProcessID, SecretKey: key.SecretKey})
	p.expect("EOF")
}

func TestCancel(t *testing.T) {
	s := startServer(t, Options{})
	p := subscribed(t, s)
	requestCancel(t, s, wire.BackendKeyData{ProcessID: p.key.ProcessID, SecretKey: p.key.SecretKey + 1})
	login(t, s, "INSERT INTO s VALUES (7)")
	p.expect(`Data "1,2000-01-01 00:00:00+00,+,7\n"`)

	requestCancel(t, s, p.key)
	p.expect("ERROR 57014; Ready I")

	requestCancel(t, s, p.key) // Nothing is running, so it must not hit what runs next.
	p.send(query("SELECT count(*) FROM s"))
	p.expect(counted("1"))
}

func TestPipelineBehindASubscription(t *testing.T) {
	s := startServer(t, Options{})
	p := login(t, s, stream)
	p.send(parse("SUBSCRIBE s WITH (timeout = '100 milliseconds')"), bind, execute)
	p.expect("ParseComplete; BindComplete")
	p.send(syncing, query("SELECT count(*) FROM s"))
	p.untilReady()
	p.expect(counted("0"))
}

func TestVanishedSubscriber(t *testing.T) {
	s := startServer(t, Options{})
	must(t, subscribed(t, s).socket.Close())
	s.awaitSessions(t, 0)
	login(t, s, "DROP STREAM s")
}

func TestVanishedWriterCommitsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		send messages
		want string
	}{
		"copy":           {messages{query("COPY t FROM STDIN"), data("1\n2\n")}, "CopyInResponse"},
		"half a message": {messages{query("COPY t FROM STDIN"), data("1\n"), framed("d", "2\n3\n")[:7]}, "CopyInResponse"},
		"before Sync":    {messages{parse("INSERT INTO t VALUES (1)"), bind, execute, &wire.Flush{}}, "ParseComplete; BindComplete; INSERT 0 1"},
		"transaction":    {messages{query("BEGIN; INSERT INTO t VALUES (1)")}, "BEGIN; INSERT 0 1; Ready T"},
	} {
		t.Run(name, func(t *testing.T) {
			s := startServer(t, Options{})
			p := login(t, s, "CREATE TABLE t (v integer)")
			p.send(c.send...)
			p.expect(c.want)
			must(t, p.socket.Close())
			s.awaitSessions(t, 0)
			p = login(t, s)
			p.send(count)
			p.expect(counted("0"))
		})
	}
}

func TestShutdown(t *testing.T) {
	s := startServer(t, Options{})
	idle, subscriber, copying, stalled := login(t, s), subscribed(t, s), login(t, s), login(t, s)
	copying.send(query("COPY s FROM STDIN"), data("1\n"))
	copying.expect("CopyInResponse")
	stalled.send(query("SELECT repeat('x', 1000) FROM generate_series(1, 1000000)"))
	stalled.expect("Columns repeat:25:0")
	s.Close()
	for _, p := range []*peer{idle, subscriber, copying} {
		p.expect("FATAL 57P01; EOF")
	}
}

func TestLargeMessages(t *testing.T) {
	p := login(t, startServer(t, Options{}))
	text := strings.Repeat("0123456789", 300_000)
	p.send(query("SELECT '" + text + "' AS v"))
	if got := p.untilReady(); got[1] != `Row "`+text+`"` {
		t.Errorf("the value came back changed, in %d bytes", len(got[1]))
	}
}
