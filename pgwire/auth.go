package pgwire

import (
	"crypto/tls"
	"crypto/x509"
	"net/netip"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"github.com/freshet-sql/freshet/engine/core/access"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	msgPassword = 'p'
	// boundMechanism also proves that both ends see the same certificate.
	boundMechanism = access.Mechanism + "-PLUS"
)

// encrypt answers a request for TLS. Deadlines are still set on the socket beneath.
func (c *conn) encrypt() error {
	// What came before the handshake could be anyone's, and would pass for encrypted.
	if c.in.r.Buffered() > 0 {
		return sqlerr.New(sqlerr.ProtocolViolation, "received unencrypted data after SSL request")
	}
	c.out.buf = append(c.out.buf, 'S')
	c.out.flush()
	secured := tls.Server(c.socket, c.server.options.TLS)
	if err := secured.Handshake(); err != nil {
		c.server.options.Log.Warn("TLS handshake failed", "client", c.socket.RemoteAddr(), "error", err)
		return err
	}
	c.in.r.Reset(secured)
	c.out.socket, c.encrypted = secured, true
	return nil
}

// bindingOf returns what ties a password's proof to a server's certificate. It is empty
// if the certificate's algorithm has none, or if clients may see different ones.
func bindingOf(config *tls.Config) scram.ChannelBinding {
	if config == nil || len(config.Certificates) != 1 || config.Certificates[0].Leaf == nil {
		return scram.ChannelBinding{}
	}
	binding, _ := scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{config.Certificates[0].Leaf}})
	return binding
}

func (c *conn) client() netip.AddrPort {
	address, _ := netip.ParseAddrPort(c.socket.RemoteAddr().String()) // A pipe has none.
	return address
}

// authenticate has the client prove that it is a user, if it must.
func (c *conn) authenticate(user string) error {
	from := c.client().Addr().Unmap()
	if c.server.options.TLS != nil && !c.encrypted && !from.IsLoopback() {
		return sqlerr.New(sqlerr.InvalidAuthorization, "this server takes only TLS from other machines").WithHint("Connect with sslmode=require, or stricter.")
	}
	roles := c.server.core.Catalog().Roles()
	if credentials := access.Challenge(roles, user, from); credentials != nil {
		if err := c.exchange(user, *credentials); err != nil {
			return err
		}
		// The name may have passed to another role while the client took its time.
		if now := c.server.core.Catalog().Roles().Named(user); now == nil || now.Verifier != roles.Named(user).Verifier {
			return access.Refused(user)
		}
	}
	_, err := access.Login(roles, user)
	return err
}

// exchange runs SCRAM, which names no user of its own in this protocol.
func (c *conn) exchange(user string, credentials scram.StoredCredentials) error {
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return credentials, nil })
	if err != nil {
		return err
	}
	conversation, offered := server.NewConversation(), []string{access.Mechanism}
	if c.encrypted && c.server.binding.IsSupported() {
		conversation, offered = server.NewConversationWithChannelBinding(c.server.binding), []string{boundMechanism, access.Mechanism}
	}
	var first pgproto3.SASLInitialResponse
	if err := c.ask(&pgproto3.AuthenticationSASL{AuthMechanisms: offered}, &first); err != nil {
		return err
	}
	if !slices.Contains(offered, first.AuthMechanism) || strings.HasPrefix(string(first.Data), "p=") != (first.AuthMechanism == boundMechanism) {
		return sqlerr.New(sqlerr.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	}
	challenge, err := conversation.Step(string(first.Data))
	if err != nil {
		return sqlerr.New(sqlerr.ProtocolViolation, "malformed SCRAM message") // The cause would quote it.
	}
	var proof pgproto3.SASLResponse
	if err := c.ask(&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)}, &proof); err != nil {
		return err
	}
	signature, err := conversation.Step(string(proof.Data))
	if err != nil || !conversation.Valid() {
		return access.Refused(user)
	}
	c.out.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	return nil
}

// ask sends one message of an exchange, and reads the answer, which must be short.
func (c *conn) ask(question pgproto3.BackendMessage, answer pgproto3.FrontendMessage) error {
	c.out.send(question)
	c.out.flush()
	header, err := c.in.read(headerSize)
	if err != nil {
		return err
	}
	size := bodySize(header[1:])
	switch {
	case header[0] == msgTerminate:
		return errGone // It has no password to give.
	case header[0] != msgPassword || size < 0 || size > maxStartupPacket:
		return sqlerr.New(sqlerr.ProtocolViolation, "expected a SASL response")
	}
	body, err := c.in.read(size)
	if err != nil {
		return err
	}
	return decode(answer, body)
}
