package pgwire

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	wire "github.com/jackc/pgproto3/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/engine/core/access"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

func codeOf(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	if e, ok := errors.AsType[*sqlerr.Error](err); ok {
		return string(e.Code)
	}
	return fmt.Sprint(err)
}

const admitted = "<nil>"

// signIn connects as if from an address, which only the server's end is told.
func signIn(t *testing.T, s *Server, from, settings, password string) error {
	t.Helper()
	config, err := pgx.ParseConfig("host=127.0.0.1 dbname=freshet sslmode=disable " + settings)
	must(t, err)
	config.Password = password
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		s.running.Go(newConn(s, remote{far, net.TCPAddrFromAddrPort(netip.MustParseAddrPort(from))}).serve)
		return near, nil
	}
	conn, err := pgx.ConnectConfig(t.Context(), config)
	if err == nil {
		t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	}
	return err
}

type remote struct {
	net.Conn
	address net.Addr
}

func (r remote) RemoteAddr() net.Addr { return r.address }

const here, elsewhere = "127.0.0.1:1", "192.0.2.1:1"

func TestWhoMaySignIn(t *testing.T) {
	s := startServer(t, Options{})
	login(t, s, "CREATE USER ann PASSWORD 'pässⅨ'; CREATE USER bare; CREATE ROLE team PASSWORD 'x'",
		// The verifier of the password "pencil", with the salt of RFC 7677.
		"CREATE USER hashed PASSWORD 'SCRAM-SHA-256$4096:W22ZaJ0SNY7soEsUEjb6gQ==$WG5d8oPm3OtcPnkdi4Uo7BkeZkBFzpcXkuLmtbsT4qY=:wfPLwcE6nTWhTAmQ7tl2KeoiWGPlZqQxSrmfPwDl2dU='")
	expect := func(from, user, password, want string) {
		t.Helper()
		overWire := signIn(t, s, from, "user="+user, password)
		direct := s.core.SignIn(user, password, netip.MustParseAddrPort(from).Addr())
		if codeOf(overWire) != want || codeOf(direct) != want {
			t.Errorf("%s from %s with %q: %v and %v, want %s", user, from, password, overWire, direct, want)
		}
	}
	expect(here, "freshet", "", admitted)
	expect(here, "bare", "anything", admitted)
	expect(here, "ann", "", "28P01")
	expect(here, "missing", "", "28000")
	expect(here, "team", "x", "28000")
	expect(elsewhere, "ann", "pässIX", admitted)
	expect(elsewhere, "hashed", "pencil", admitted)
	for _, user := range []string{"freshet", "bare", "ann", "team", "missing"} {
		expect(elsewhere, user, "wrong", "28P01")
	}

	for i, want := range []bool{false, false, true} {
		if replaced, err := s.core.SetPassword(t.Context(), fmt.Sprint("first", i/2)); err != nil || replaced != want {
			t.Errorf("password %d: %v, %v", i, replaced, err)
		}
	}
	expect(elsewhere, "freshet", "first1", admitted)
	for _, user := range []string{"freshet", "bare", "missing"} {
		expect(here, user, "", "28P01")
	}
}

func TestListeningBeyondLoopbackTakesAPassword(t *testing.T) {
	engine := startServer(t, Options{}).core
	open := engine.Catalog().Roles()
	_, err := engine.SetPassword(t.Context(), "first")
	must(t, err)
	for address, loopback := range map[string]bool{
		"127.0.0.1:0": true, "[::1]:0": true, "localhost:0": true, ":0": false, "0.0.0.0:0": false, "[::]:0": false, "example.com:0": false,
	} {
		if err := access.MayListen(open, address); (err == nil) != loopback || err != nil && !strings.Contains(err.Error(), "FRESHET_PASSWORD") {
			t.Errorf("%s: %v", address, err)
		}
		must(t, access.MayListen(engine.Catalog().Roles(), address))
	}
}

func selfSigned(t *testing.T) *tls.Config {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	leaf, err := x509.ParseCertificate(der)
	must(t, err)
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}}}
}

func TestTLS(t *testing.T) {
	s := startServer(t, Options{TLS: selfSigned(t)})
	login(t, s, "CREATE USER ann PASSWORD 'x'", stream, "GRANT SELECT ON s TO ann")
	if err := signIn(t, s, elsewhere, "user=ann", "x"); codeOf(err) != "28000" {
		t.Errorf("in the clear: %v", err)
	}
	for _, binding := range []string{"require", "disable"} {
		conn, err := pgx.Connect(t.Context(), s.URL()+"?user=ann&password=x&sslmode=require&channel_binding="+binding)
		must(t, err)
		// A statement that waits has the connection watched, which must leave TLS usable.
		for range 2 {
			_, err = conn.Exec(t.Context(), "SUBSCRIBE s WITH (timeout = '70 milliseconds')")
			must(t, err)
		}
		must(t, conn.Close(t.Context()))
	}
	p := dial(t, s)
	p.send(&wire.SSLRequest{}, startupMessage())
	p.expect("FATAL 08P01; EOF")
}

func TestAuthenticationGoesWrong(t *testing.T) {
	s := startServer(t, Options{})
	login(t, s, "CREATE USER ann PASSWORD 'x'")
	first := &wire.SASLInitialResponse{AuthMechanism: access.Mechanism, Data: []byte("n,,n=,r=abc")}
	for _, c := range []struct {
		send messages
		want string
	}{
		{messages{query("SELECT 1")}, "FATAL 08P01"},
		{messages{&wire.PasswordMessage{Password: "x"}}, "FATAL 08P01"},
		{messages{raw("p\x7f\x00\x00\x00")}, "FATAL 08P01"},
		{messages{&wire.SASLInitialResponse{AuthMechanism: boundMechanism, Data: first.Data}}, "FATAL 08P01"},
		{messages{&wire.SASLInitialResponse{AuthMechanism: access.Mechanism, Data: []byte("n,")}}, "FATAL 08P01"},
		{messages{first, &wire.SASLResponse{Data: []byte("c=biws,r=abc,p=")}}, "AuthenticationSASLContinue; FATAL 28P01"},
	} {
		p := dial(t, s)
		p.send(append(messages{startupMessage("user", "ann")}, c.send...)...)
		p.expect("AuthenticationSASL; " + c.want + "; EOF")
		must(t, p.socket.Close())
	}
}

func TestSigningInTimesOut(t *testing.T) {
	s := startServer(t, Options{StartupTimeout: 100 * time.Millisecond, TLS: selfSigned(t)})
	_, err := s.core.SetPassword(t.Context(), "x")
	must(t, err)
	silent, handshaking := dial(t, s), dial(t, s)
	silent.send(startupMessage())
	handshaking.send(&wire.SSLRequest{})
	for _, p := range []*peer{silent, handshaking} {
		_, err := io.ReadAll(p.socket)
		must(t, err)
	}
}

func TestLosingAPrivilegeStopsWhatIsUnderWay(t *testing.T) {
	s := startServer(t, Options{})
	admin := login(t, s, stream, "CREATE TABLE t (k int PRIMARY KEY); INSERT INTO t VALUES (1); CREATE USER ann; GRANT ALL ON s, t TO ann")
	do := func(sql string) {
		admin.send(query(sql))
		admin.untilReady()
	}
	ann, err := pgx.Connect(t.Context(), s.URL()+"?user=ann")
	must(t, err)
	defer ann.Close(t.Context())
	expect := func(want, sql string, args ...any) {
		t.Helper()
		if _, err := ann.Exec(t.Context(), sql, args...); codeOf(err) != want {
			t.Errorf("%s: %v, want %s", sql, err, want)
		}
	}
	prepared := func(want string) {
		t.Helper()
		for range 3 { // by when their plans are kept
			expect(want, "SELECT k FROM t WHERE k = $1", 1)
			expect(want, "INSERT INTO s VALUES ($1)", 1)
		}
	}
	prepared(admitted)
	expect(admitted, "DECLARE c CURSOR WITH HOLD FOR SUBSCRIBE s")
	do("REVOKE ALL ON s, t FROM ann; INSERT INTO s VALUES (2)")
	prepared("42501")
	expect("42501", "FETCH c")

	expect("42501", "SET ROLE freshet")
	expect("42501", "SELECT set_config('role', 'freshet', false)")
	expect("42501", "SELECT pg_cancel_backend($1)", admin.key.ProcessID)
	expect("42501", "SELECT pg_terminate_backend($1)", admin.key.ProcessID)
	if _, err := pgx.Connect(t.Context(), s.URL()+"?user=ann&role=freshet"); codeOf(err) != "42501" {
		t.Errorf("a role at start-up: %v", err)
	}
	var seen string
	must(t, ann.QueryRow(t.Context(), "SELECT query FROM pg_stat_activity WHERE usename = 'freshet'").Scan(&seen))
	if seen != "<insufficient privilege>" {
		t.Errorf("another's statement: %s", seen)
	}

	do("CREATE ROLE team; GRANT ALL ON s, t TO team; GRANT team TO ann")
	expect(admitted, "SET ROLE team")
	prepared(admitted)
	do("REVOKE team FROM ann")
	prepared("42501")
	expect(admitted, "RESET ROLE")
	do("GRANT ALL ON s, t TO PUBLIC; DROP ROLE ann; CREATE USER ann SUPERUSER")
	prepared("42501")
}

func TestPasswordsAreNeverShown(t *testing.T) {
	s := startServer(t, Options{})
	admin, watcher := connectPgx(t, s), connectPgx(t, s)
	for _, sql := range []string{
		"CREATE USER ann PASSWORD 'hunter2'", "ALTER USER ann PASSWORD'hunter2'", `ALTER USER ann PASSWORD E'\'hunter2'`,
		"ALTER USER ann PASSWORD /* new */ $x$hunter2$x$", "ALTER USER ann PASSWORD 'a'\n'hunter2'", "ALTER USER ann PASSWORD 'hunter2",
		"ALTER USER ann PASSWORD hunter2", `ALTER USER ann PASSWORD "hunter2"`,
	} {
		_, err := admin.Exec(t.Context(), sql)
		var shown string
		must(t, watcher.QueryRow(t.Context(), "SELECT concat(json_agg(a), (SELECT json_agg(r) FROM pg_authid r)) FROM pg_stat_activity a").Scan(&shown))
		if shown += fmt.Sprintf("%#v", err); strings.Contains(shown, "hunter2") || strings.Contains(shown, "SCRAM") {
			t.Errorf("%s: %s", sql, shown)
		}
	}
}
